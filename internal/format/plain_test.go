package format

import (
	"bufio"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/testextent"
)

// An outcome is all that a caller can tell of a read. Floats are bits, so that the sign of a zero counts.
type outcome struct {
	Edges        Edges
	Weight, Imag []uint64
	Reading      Reading
	Error        string
}

// readWith returns also how many lines took the fast path.
func readWith(content string, plan blockPlan) (result outcome, plain int) {
	s := &source{reader: bufio.NewReader(strings.NewReader(content)), size: int64(len(content)), plan: plan}
	var p pairs
	var edges *Edges
	err := s.recognise()
	if err == nil && s.lines != nil {
		err = p.read(s, nil)
		plain = s.lines.plain
	}
	if err == nil {
		edges, err = p.asGraph(false)
	}
	if err != nil {
		return outcome{Error: err.Error()}, plain
	}
	bitsOf := func(values []float64) (bits []uint64) {
		for _, value := range values {
			bits = append(bits, math.Float64bits(value))
		}
		return bits
	}
	return outcome{*edges, bitsOf(edges.Weight), bitsOf(edges.Imag), edges.Reading, ""}, plain
}

// wantSamePaths compares the general path with the fast one, for blocks of each size, and returns the most lines that the latter took.
func wantSamePaths(t testing.TB, content string, sizes ...int) (want outcome, plain int) {
	t.Helper()
	want, _ = readWith(content, blockPlan{size: bufferSize})
	for _, size := range sizes {
		got, count := readWith(content, blockPlan{size, 1 + size%3})
		if plain = max(plain, count); !reflect.DeepEqual(want, got) {
			wantEqual(t, want, got)
		}
	}
	return want, plain
}

// A dialect is a kind of file: what comes before its rows, and a plain row. COUNT stands for the number of rows.
type dialect struct{ head, row string }

var dialects = []dialect{
	{"", "12 3"},
	{"# Nodes: 9 Edges: COUNT\n", "12\t345678901\t-0.5"},
	{"source,target,weight\n", "1,2,1.5e-3"},
	{"from;to;cost\n", "1;2;0,25"},
	{"", "1|2|7"},
	{"\"\",\"to\",\"from\",\"w\",\"note\"\n", `"1", 2,"3","0,5",a b`},
	{"sep=\t\ntype\tsrc\tdst\tlabel\n", "x y\t1\t2\t"},
	{"type src dst time\n", "  x  1   2 2001-01-01"},
	{realGeneral + "20 30 COUNT\n", "20 30 1.5D+02"},
	{banner + "coordinate pattern symmetric\n20 20 COUNT\n", "2 1"},
	{banner + "coordinate integer skew-symmetric\n20 20 COUNT\n", "1 2 -7"},
	{banner + "coordinate complex hermitian\n20,20,COUNT\n", "2,1,0.5,-2"},
	{banner + "array real general\n1 COUNT\n", ".5"},
	{banner + "array complex general\nCOUNT 1\n", "0 1."},
	{"source,target\n", "Ann Lee,東京"},
	{"", "a.example/a/rather/long/name \"b c\" 0.5"},
	{"to\tfrom\n", "Zoe\u0308\tb"},
}

// around puts a text between runs of plain rows, beyond those that decide the layout.
func (d dialect) around(text, lineEnd string) string {
	const before, after = sampleRows + 3*shortestRun, 3 * shortestRun
	row := d.row + lineEnd
	head := strings.ReplaceAll(d.head, "COUNT", strconv.Itoa(before+after+strings.Count(text, "\n")))
	return head + strings.Repeat(row, before) + text + strings.Repeat(row, after)
}

func TestPlainRowsTakeTheFastPath(t *testing.T) {
	for _, d := range dialects {
		for _, lineEnd := range []string{"\n", "\r\n", "\r", " \n"} {
			got, plain := wantSamePaths(t, d.around("", lineEnd), 1, 64, 101)
			if got.Error != "" || plain < 5*shortestRun {
				t.Errorf("%q: %d lines took the fast path, with the error %q", d.row+lineEnd, plain, got.Error)
			}
		}
	}
}

var oddCells = strings.Split("|0|1|21|31|-0|+1|-1|007|1.0|1,0|1.234|1,234|1.|1,|.|-|e1|1e|1e+|1e999|1e-999|4.9e-324|1e00000001|nan|inf|0x1|1_0|--1|\u22121"+
	"|9007199254740993|9223372036854775807|9223372036854775808|18446744073709551617|0.00000000000000000000123|123456789012345678901.5"+
	"|\"|\"\"|\"1\"|\" 1\"|\"1\"\"\"|\"1\"2|#|# c|%|//|a|a\"b|\u00a0|\ufeff1|\x00|\x1a|\f|\r|\n|\n\n| |\t|,|;|1 2|source|a #b|a\u00a0|\u3000a|\xeb|```", "|")

// Each cell of a row is replaced in turn, and each fault must come out the same, with the same line.
func TestFastPathAgreesOnOddRows(t *testing.T) {
	cells, count := regexp.MustCompile(`[^ \t,;|]+|$`), 0
	for _, d := range dialects {
		for _, at := range cells.FindAllStringIndex(d.row+" ", -1) {
			for i, odd := range oddCells {
				row := (d.row + " ")[:at[0]] + odd + d.row[min(at[1], len(d.row)):]
				if count++; count%7 != 0 && !testextent.AtLeast(testextent.CI) {
					continue
				}
				if wantSamePaths(t, d.around(row+"\n", "\n"), 500+i); t.Failed() {
					t.Fatalf("in the row %q after %q", row, d.head)
				}
			}
		}
	}
}

func TestFastPathAgreesAtTheLimits(t *testing.T) {
	d, padding := dialects[0], strings.Repeat(" ", maxLineLength-len("1 2"))
	whole := gzipped(d.around(strings.Repeat("1 2\r", 20000), "\n"))
	for content, cause := range map[string]string{
		d.around(padding+"1 2\r\n", "\n"):      "",
		d.around(padding+" 1 2\n", "\n"):       ":249: the line is longer",
		d.around("", "\n") + "3 4":             "",
		d.around("", "\n") + "3":               ":297: \"3\" has 1 values",
		whole[:len(whole)-20]:                  "cut short",
		dialects[9].around("", "\n") + "2 1\n": ":299: more than the 296",
	} {
		if got, _ := wantSamePaths(t, content, 7, 4096); !strings.Contains(got.Error, cause) || cause == "" && got.Error != "" {
			t.Errorf("got the error %q, want %q", got.Error, cause)
		}
	}
}

func TestFastPathAgreesOnManyNames(t *testing.T) {
	var text strings.Builder
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 5000 {
		if i%1000 == 0 {
			text.WriteString("source,target\n")
		}
		// Some differ only at the last byte that is cached, or beyond it.
		fmt.Fprintf(&text, "n%d,n%0*d\n", random.IntN(900), 22+random.IntN(3), random.IntN(300))
	}
	if got, plain := wantSamePaths(t, text.String(), 3000); len(got.Edges.Src) != 5000 || plain < 4000 {
		t.Errorf("got %d edges, %d by the fast path, and the error %q", len(got.Edges.Src), plain, got.Error)
	}
}

func TestScanKeepsToItsMemory(t *testing.T) {
	var text strings.Builder
	for e := range 8 * drainLength {
		fmt.Fprintf(&text, "%d %d %d.5\n", e, e/3, e)
	}
	path := tempFile(t, "graph", text.String())
	want := graphOf(t, path, false)
	for _, bytes := range []int64{0, 1 << 20, 3 << 20, 1 << 40} {
		var src []int64
		var weights []float64
		sink := &Sink{ParseBytes: bytes, Dst: func([]int64) {}, Weight: func(piece []float64) { weights = append(weights, piece...) }}
		sink.Src = func(piece []int64) {
			if src = append(src, piece...); len(piece) > drainLength {
				t.Errorf("got a piece of %d", len(piece))
			}
		}
		must(ScanGraph(t.Context(), path, false, sink))
		if !slices.Equal(want.Src, src) || !slices.Equal(want.Weight, weights) {
			t.Errorf("with %d bytes, the edges differ from those of ReadGraph", bytes)
		}
		if plan := planBlocks(sink); int64(plan.ahead*plan.size*blockCost) > bytes || bytes > 0 && plan.ahead == 0 {
			t.Errorf("with %d bytes, the plan is %+v", bytes, plan)
		}
	}
}

func FuzzFastPath(f *testing.F) {
	for i, d := range dialects {
		f.Add(d.row+"\n"+oddCells[i]+d.row+"\n", uint8(i), uint16(40*i))
	}
	f.Fuzz(func(t *testing.T, text string, kind uint8, size uint16) {
		wantSamePaths(t, dialects[int(kind)%len(dialects)].around(text, "\n"), 1+int(size)%2048)
	})
}

// wantSameReal reports whether scanReal took the whole text.
func wantSameReal(t testing.TB, text string) bool {
	t.Helper()
	preparePowers()
	got, end, _ := scanReal(append([]byte(text), make([]byte, blockPadding)...), 0, true)
	if end < 0 {
		return false
	}
	if want, err := parseReal([]byte(text[:end])); err != nil || math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%q: got %v, want %v, %v", text[:end], got, want, err)
	}
	return end == len(text)
}

func TestRealsAreCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		x := math.Float64frombits(random.Uint64N(math.Float64bits(math.MaxFloat64 / 2)))
		if random.IntN(2) == 0 {
			x = math.Ldexp(1+random.Float64(), random.IntN(80)-15) // where a tie has few digits
		}
		tie := new(big.Float).SetPrec(64).Add(big.NewFloat(x/2), big.NewFloat(math.Nextafter(x, math.Inf(1))/2))
		for _, text := range []string{
			fmt.Sprint(-x), fmt.Sprintf("%.*E", random.IntN(22), x), fmt.Sprintf("%.*f", random.IntN(25), random.Float64()/1000),
			tie.Text('e', 16), tie.Text('e', 17), tie.Text('e', 18), fmt.Sprintf("%de%d", random.Uint64()>>random.IntN(64), random.IntN(620)-340),
		} {
			if !wantSameReal(t, text) {
				t.Fatalf("%q was not scanned", text)
			}
		}
	}
}

func FuzzReal(f *testing.F) {
	for _, text := range []string{"-0", "1.5D+02", "9007199254740993", "0,000123456789012345678", "1.7976931348623157e308", "2.2250738585072011e-308"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { wantSameReal(t, text) })
}
