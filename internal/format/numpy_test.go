package format

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/draft"
)

func TestIntegersWiden(t *testing.T) {
	for descr, c := range map[string]struct{ stored, want any }{
		"|i1": {int8(-3), []int32{-3}},
		"<i2": {int16(-300), []int32{-300}},
		">i2": {[]byte{1, 0}, []int32{256}},
		"<u2": {uint16(math.MaxUint16), []int32{math.MaxUint16}},
		"<u4": {uint32(math.MaxUint32), []int64{math.MaxUint32}},
		"<u8": {uint64(math.MaxInt64), []int64{math.MaxInt64}},
	} {
		wantEqual(t, c.want, must(Load(t.Context(), tempFile(t, "a.npy.gz", gzipped(rawNPY(descr, nil, c.stored))))).Array.Data)
	}
}

func TestFortranOrderOfRankThree(t *testing.T) {
	content := strings.Replace(rawNPY("<i4", []int{2, 3, 2}, []int32{0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}), "False", "True ", 1)
	wantEqual(t, []int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, must(Load(t.Context(), tempFile(t, "a.npy", content))).Array.Data)
}

func TestNumPyRefusals(t *testing.T) {
	archive := rawNPZ("a", intsNPY(1))
	wantRefusals(t, "a.npy", loadFile, []refusal{
		{"1 2 3\n", 0, "signature"},
		{intsNPY(1)[:20], 0, "cut short"},
		{intsNPY(1) + "x", 0, "more data follows"},
		{npyMagic + "\x04\x00", 0, "format 4.0"},
		{npyMagic + "\x02\x00\xff\xff\xff\xff", 0, "implausible"},
		{strings.Replace(intsNPY(1), "'<i8'", "[(  )", 1), 0, "structured"},
		{rawNPY("<i8", []int{-1}, []byte{}), 0, "lacks a valid"},
		{rawNPY("<i8", []int{1 << 32, 1 << 32}, []byte{}), 0, "impossible"},
		{rawNPY("|O", nil, []byte{}), 0, "pickled"},
		{rawNPY("<c32", nil, [4]int64{}), 0, "not supported"},
		{rawNPY("<M8[s]", nil, int64(0)), 0, "dtype"},
		{rawNPY("<u8", nil, uint64(1<<63)), 0, "does not fit"},
		{strings.ReplaceAll(archive, "a.npy", "a.pkl"), 0, "weights as safetensors"},
		{archive[:len(archive)-9], 0, "damaged"},
		{rawNPZ("a", intsNPY(1), "a", intsNPY(2)), 0, "two arrays"},
	})
}

func TestFalsePromiseAllocatesNothing(t *testing.T) {
	liar := rawNPY("<f8", []int{1 << 30}, []float64{1})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	wantRefusals(t, "a", loadFile, []refusal{{liar, 0, "cut short"}, {gzipped(liar), 0, "cut short"}, {rawNPZ("a", liar), 0, "cut short"}})
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 16<<20 {
		t.Errorf("allocated %d bytes", used)
	}
}

// blockNPZ is sparseNPZ with the values in blocks.
func blockNPZ(shape []int, indptr, indices string) string {
	return rawNPZ("format", rawNPY("|S3", nil, []byte("bsr")), "shape", intsNPY(2, 3),
		"data", rawNPY("<i8", shape, []int64{5, 7}), "indptr", indptr, "indices", indices)
}

var sparseArchives = []string{
	blockNPZ([]int{2, 1, 1}, intsNPY(0, 1, 2), intsNPY(1, 2)),
	rawNPZ("format", rawNPY("|S3", nil, []byte("dia")), "shape", intsNPY(2, 3), "offsets", intsNPY(-1, 1),
		"data", rawNPY("<i8", []int{2, 4}, []int64{0, 9, 9, 9, 9, 5, 7, 9})),
	sparseNPZ("csr", "indptr", intsNPY(0, 1, 2), "indices", intsNPY(1, 2)),
	sparseNPZ("csc", "indptr", intsNPY(0, 0, 1, 2), "indices", intsNPY(0, 1)),
	sparseNPZ("coo", "row", intsNPY(0, 1), "col", intsNPY(1, 2)),
	gzipped(sparseNPZ("coo", "coords", rawNPY("<i4", []int{2, 2}, []int32{0, 1, 1, 2}))),
}

func TestMatricesFromNumPy(t *testing.T) {
	for _, content := range append(sparseArchives, rawNPY("<f4", []int{2, 3}, []float32{0, 5, 0, 0, 0, 7})) {
		wantEqual(t, []float64{50, 700}, multiply(must(ReadMatrix(t.Context(), tempFile(t, "a", content))), 1, 10, 100))
	}
}

func TestEdgeIndex(t *testing.T) {
	want := &Edges{Src: []int64{0, 1, 3}, Dst: []int64{1, 3, 0}, NumSrc: 4, NumDst: 4, IDs: []int64{0, 1, 2, 3}}
	columns := rawNPY("<i8", []int{2, 3}, []int64{0, 1, 3, 1, 3, 0})
	for _, content := range []string{columns, rawNPY("<f8", []int{3, 2}, []float64{0, 1, 1, 3, 3, 0})} {
		wantEqual(t, want, graphOf(t, tempFile(t, "a.npy", content), false))
	}
	wantEqual(t, &Edges{
		Src: []int64{0, 1, 3, 1, 3, 0}, Dst: []int64{1, 3, 0, 0, 1, 3}, Weight: []float64{7, 8, 9, 7, 8, 9},
		NumSrc: 5, NumDst: 5, IDs: []int64{0, 1, 2, 3, 4},
	}, graphOf(t, tempFile(t, "a.npz", rawNPZ("edge_index", columns, "edge_weight", intsNPY(7, 8, 9), "num_nodes", intsNPY(5))), true))
}

func TestArrayGraphRefusals(t *testing.T) {
	edge := func(source, target int64) string { return rawNPY("<i8", []int{2, 1}, []int64{source, target}) }
	wantRefusals(t, "a", readDirected, []refusal{
		{intsNPY(1, 2), 0, "found shape [2]"},
		{rawNPY("<i8", []int{2, 2}, []int64{0, 1, 2, 3}), 0, "rows or columns"},
		{rawNPY("<f4", []int{2, 1}, []float32{0, 0.5}), 0, "0.5 at position 1"},
		{edge(0, -1), 0, "-1 at position 1"},
		{edge(0, 4294967297), 0, "node 4294967297"},
		{rawNPZ("edge_index", edge(0, 3), "x", intsNPY(1, 2, 3)), 0, "there are 3 nodes"},
		{rawNPZ("edge_index", edge(0, 1), "edge_weight", intsNPY(1, 2)), 0, "2 values for 1 edges"},
		{rawNPZ("other", edge(0, 1)), 0, `"other"`},
		{sparseNPZ("lil"), 0, "tocsr"},
		{sparseNPZ("dia", "offsets", intsNPY(1)), 0, "a row for each of 1 offsets"},
		{sparseNPZ("bsr"), 0, "blocks that tile"},
		{blockNPZ([]int{1, 1, 2}, intsNPY(0, 1, 1), intsNPY(0)), 0, "blocks that tile"},
		{blockNPZ([]int{2, 1, 1}, intsNPY(0, 1, 1), intsNPY(0)), 0, "2 blocks for 1 indices"},
		{blockNPZ([]int{1, 2, 1}, intsNPY(0, 1), intsNPY(3)), 0, "block column 3 at position 0"},
		{sparseNPZ("csr"), 0, `"indptr" is missing`},
		{sparseNPZ("csr", "indptr", intsNPY(0, 3, 2), "indices", intsNPY(0, 0)), 0, "position 2"},
		{sparseNPZ("csr", "indptr", intsNPY(0, 2), "indices", intsNPY(0, 0)), 0, "has 2 elements"},
		{sparseNPZ("csr", "indptr", intsNPY(0, 1, 9), "indices", intsNPY(0, 0)), 0, "from 0 to 2"},
		{sparseNPZ("coo", "row", intsNPY(0, 1), "col", intsNPY(0, 3)), 0, "column 3 at position 1"},
		{sparseNPZ("coo", "row", intsNPY(0), "col", intsNPY(0)), 0, "pair up"},
	})
}

func TestSaveRoundTrip(t *testing.T) {
	members := []NamedArray{
		{"z", Array{[]int{2, 1}, []float32{1.5, float32(math.NaN())}}},
		{"scalar", Array{[]int{}, []float64{math.Inf(-1)}}},
		{"empty", Array{[]int{2, 0}, []int32{}}},
		{"long", Array{[]int{20000}, append(make([]int64, 19999), math.MinInt64)}},
		{"layer/mask", Array{[]int{2}, []bool{true, false}}},
		{"名前", Array{[]int{3}, []string{"東京𝔸", "", "a"}}},
	}
	path := filepath.Join(t.TempDir(), "saved")
	check(t, SaveNPZ(path, members))
	wantEqual(t, &Contents{Members: members}, must(Load(t.Context(), path)))
	for _, member := range members {
		check(t, draft.Write(path, must(npyWriter(member.Array))))
		wantEqual(t, &Contents{Array: &member.Array}, must(Load(t.Context(), path)))
	}
}

func saveOne(path string, array Array) error { return SaveNPZ(path, []NamedArray{{"a", array}}) }

func TestFailedSaveLeavesTheOldFile(t *testing.T) {
	path := tempFile(t, "a.npy", "old")
	one := Array{Data: []int32{1}}
	wantRefusal(t, saveOne(path, Array{[]int{3}, []int32{1}}), 0, "needs 3 elements")
	wantRefusal(t, saveOne(path, Array{Data: []uint8{1}}), 0, "[]uint8")
	wantRefusal(t, SaveNPZ(path, []NamedArray{{"a", one}, {"a", one}}), 0, "repeated")
	if err := draft.Write(path, func(io.Writer) error { return io.ErrShortWrite }); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
	wantEqual(t, "old", string(must(os.ReadFile(path))))
	wantEqual(t, 1, len(must(os.ReadDir(filepath.Dir(path)))))

	homeless := filepath.Join(t.TempDir(), "absent", "a.npy")
	if err, ok := errors.AsType[*fs.PathError](saveOne(homeless, one)); !ok || err.Path != homeless || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestSaveKeepsLinkAndPermissions(t *testing.T) {
	path, array := tempFile(t, "a.npy", "old"), Array{[]int{1}, []int32{1}}
	check(t, os.Symlink(path, path+".link"))
	check(t, saveOne(path+".link", array))
	wantEqual(t, &array, &must(Load(t.Context(), path)).Members[0].Array)
	wantEqual(t, fs.FileMode(0o600), must(os.Stat(path)).Mode())
}
