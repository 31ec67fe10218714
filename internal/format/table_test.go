package format

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func readTableFile(path string) (*Table, error) { return ReadTable(context.Background(), path, nil) }

func vector[T any](name string, values ...T) NamedArray {
	return NamedArray{name, Array{[]int{len(values)}, append([]T{}, values...)}}
}

// asSaved returns text with each line end and encoding that a system may give it.
func asSaved(text string) []string {
	wide := "\xff\xfe"
	for _, c := range text {
		wide += string([]byte{byte(c), byte(c >> 8)})
	}
	return []string{text, byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), gzipped(text), wide}
}

var numberSpellings = []string{
	"1.5,-2\n300,0.25\n4,5",
	"a,b\n1.5,-2\n300,0.25\n4,5\n\x1a",
	"1.5 -2\n 3D+02\t0.25 # note\n\n4   5\n",
	"a b\tc d\n1.5\t-2\n3e2\t.25\n4\t5\n",
	"1,5;\u22122;\n300;0,25;\n4;5;\n;;\n;;\n",
	"Results,\n,\n1.5,-2\n300,0.25\n4,5\n",
	",\na,b\n1.5,-2\n,\na,b\n300,0.25\n4,5\n",
	"1,5 -2\n300 0,25\n4 5\n",
	"sep=:\n1.5:-2\n300:0.25\n4:5\n",
	"1.5, -2,\n300 , 0.25\n4,\u00a05,,\n",
	"\"a\nA\",\"b\"\n\"1,5\",\"-2\"\n\"300\",\"0,25\"\n\"4\",\"5\"\n",
	"Run 7 of 2024\n\n# it's 5\" wide\na|b\n1.5|-2\n#9|9\n300|0.25\na|b\n4|5\n",
	"Results,,\nMade by Ann, Bob\n\na,b,\n1.5,-2,\n300,0.25,\n4,5,\n",
	"My results\n1.5,-2\n300,0.25\n4,5\n",
	"```csv\n1.5,-2\n300,0.25\n4,5\n```\n",
	",a,b\n0,1.5,-2\n1,300,0.25\n2,4,5\n",
	",0,1\n7,1.5,-2\n3,300,0.25\n9,4,5\n",
	"\"\",\"a\",\"b\"\n\"p\",1.5,-2\n\"q\",300,0.25\n\"r\",4,5\n",
	"# a b\n1.500000e+00 -2.0e+00\n3.0e+02 2.5e-01\n4.0e+00 5.0e+00\n",
}

func TestTableOfNumbersInEverySpelling(t *testing.T) {
	for _, text := range numberSpellings {
		for _, content := range asSaved(text) {
			got, err := loadFile(tempFile(t, "a.csv", content))
			if err != nil {
				t.Fatalf("%q: %v", content, err)
			}
			if want := (&Array{[]int{3, 2}, []float64{1.5, -2, 300, 0.25, 4, 5}}); !reflect.DeepEqual(want, got.Array) {
				t.Errorf("%q gives %v", content, got.Array)
			}
		}
	}
}

func TestTableTypesAndShapes(t *testing.T) {
	for content, want := range map[string]Array{
		"0,1\n2,9007199254740993\n": {[]int{2, 2}, []int64{0, 1, 2, 1<<53 + 1}},
		"x\n1\n2\n":                 {[]int{2}, []int64{1, 2}},
		"sep=;\nx\n1,5\n2\n":        {[]int{2}, []float64{1.5, 2}},
		"1.0,nan,-inf\n":            {[]int{1, 3}, []float64{1, math.NaN(), math.Inf(-1)}},
		"TRUE\nfalse\n":             {[]int{2}, []bool{true, false}},
		"True,2\n":                  {[]int{1, 2}, []int64{1, 2}},
		"1,234;1\n2;0,5\n":          {[]int{2, 2}, []float64{1.234, 1, 2, 0.5}},
		"1,234\t1\n2\t0,5\n":        {[]int{2, 2}, []float64{1.234, 1, 2, 0.5}},
	} {
		wantEqual(t, &want, must(loadFile(tempFile(t, "a", content))).Array)
	}
}

var tableTexts = map[string][]NamedArray{
	"id,name,ok,x\n1,New York,true,\n2,\" a,\"\"b\"\"\n\nc\",False,#N/A\n3,Zo\xeb,TRUE,0.5\n": {
		vector[int64]("id", 1, 2, 3), vector("name", "New York", " a,\"b\"\n\nc", "Zoë"), vector("ok", true, false, true),
		vector("x", math.NaN(), math.NaN(), 0.5)},
	"5.1,setosa\n4.9,NA\n":                 {vector("0", 5.1, 4.9), vector("1", "setosa", "NA")},
	"city,land\nSan José,Costa Rica\n":     {vector("city", "San José"), vector("land", "Costa Rica")},
	"city\nSan José\nLa Paz\n":             {vector("city", "San José", "La Paz")},
	"id,tags\n1,a;b\n2,c;d\n":              {vector[int64]("id", 1, 2), vector("tags", "a;b", "c;d")},
	"name;x\nann, jr;1,5\nbob, sr;2,5\n":   {vector("name", "ann, jr", "bob, sr"), vector("x", 1.5, 2.5)},
	",x\n0,7\n1,8\n":                       {vector[int64]("x", 7, 8)},
	",x\n5,7\n1,8\n":                       {vector[int64]("index", 5, 1), vector[int64]("x", 7, 8)},
	"# x y\n1 2\n":                         {vector[int64]("x", 1), vector[int64]("y", 2)},
	"x\n1\n\"\"\n2\n":                      {vector("x", 1, math.NaN(), 2)},
	"id\n1\n99999999999999999999\n":        {vector("id", "1", "99999999999999999999")},
	"id,n\n9007199254740993,1\n,2\n":       {vector("id", "9007199254740993", ""), vector[int64]("n", 1, 2)},
	"v,x\n\"1,2\",0.5\n1.2.3,1\n2.0,1.5\n": {vector("v", "1,2", "1.2.3", "2.0"), vector("x", 0.5, 1, 1.5)},
	"a,b\n,\n1,x\n\n,\n2,y\n,\n":           {vector("a", math.NaN(), 1, math.NaN(), 2), vector("b", "", "x", "", "y")},
	"a\tb\n1\t2\n\t\n3\t4\n":               {vector("a", 1, math.NaN(), 3), vector("b", 2, math.NaN(), 4)},
	",,\n1,2,3\n,\n4,5,6\n":                {vector("0", math.NaN(), 1, 4), vector("1", math.NaN(), 2, 5), vector("2", math.NaN(), 3, 6)},
	"a,b\n0 0,0\n":                         {vector("a", "0 0"), vector[int64]("b", 0)},
	"a,b\n":                                {vector[float64]("a"), vector[float64]("b")},
}

func TestReadTable(t *testing.T) {
	for content, want := range tableTexts {
		got, err := readTableFile(tempFile(t, "a.txt", content))
		if err != nil {
			t.Fatalf("%q: %v", content, err)
		}
		wantEqual(t, want, got.Columns)
	}
	path := tempFile(t, "a.csv", "a,1\nb,2\n")
	wantEqual(t, []NamedArray{vector("a", "b"), vector[int64]("1", 2)}, must(ReadTable(t.Context(), path, new(true))).Columns)
	path = tempFile(t, "a.csv", "a\nb\n")
	wantEqual(t, []NamedArray{vector("0", "a", "b")}, must(ReadTable(t.Context(), path, new(false))).Columns)
}

var badTables = []refusal{
	{"", 0, "empty"},
	{"# nothing\n,,\n", 0, "no rows"},
	{"1,2\n3,4\n5\n", 3, "has 1 columns, but line 1 has 2"},
	{"1,2\n3,4,5\n6,7,8\n", 2, "has 3 columns, but line 1 has 2"},
	{"a,b,c\n1,2\n3,4\n", 2, "has 2 columns, but line 1 has 3"},
	{"1,x\n3,4\n5,6\n", 1, "a header or a damaged row"},
	{"0,1\n0.5,1.5\n", 1, "column numbers that pandas writes"},
	{"land,2019,2020\nMali,1,2\n", 1, "header of years"},
	{"1 2\n2\n", 1, "more numbers than those below it"},
	{"x,y\nm,s\n1,2\n3,4\n", 1, "a title or the header"},
	{"x\n1,5\n2,25\n", 2, "decimal comma"},
	{"a\tb\n1,234\t1\n", 2, "ambiguous"},
	{"a;b\n1,5;1\n2;0.5\n", 3, "disagree on the decimal mark"},
	{"a,b\n1,\"1,234.5\"\n", 2, "formatted for display"},
	{"a;b\n1;1.234,5\n", 2, "formatted for display"},
	{"a;b\n1;1\u00a0234\n", 2, "formatted for display"},
	{"1,(2.25)\n", 1, "formatted for display"},
	{"1,2.25-\n", 1, "formatted for display"},
	{"1,１．５\n", 1, "formatted for display"},
	{"a,b\n1,1e999\n", 2, "does not fit"},
	{"a,b\n1,\"x\n2,y\n", 2, "never closed"},
	{"\"x\n", 1, "never closed"},
	{"a,b\n1,2\n3,\"x\"y\n", 3, "follows the closing quote"},
	{"a,b\n1,2\n3,\x00\n", 3, "binary data"},
	{"tag,n\ngo,1\n#rust,2\n", 3, "a comment or a row"},
}

func TestBadTables(t *testing.T) {
	wantRefusals(t, "a.csv", readTableFile, append([]refusal{
		{"a,a\n1,2\n", 1, `both named "a"`},
		{intsNPY(1), 0, "an array file"},
	}, badTables...))
	wantRefusals(t, "a.csv", loadFile, append([]refusal{
		{"a,b\n", 1, "no numbers follow"},
		{"1,2\n3,\nx,5\n6,7\n8,9\n", 2, "column 2 has no value"},
		{"a,b\n1,2\n,\n3,4\n", 3, "column 1 has no value"},
		{"a,b\n1,train\n", 2, "read_table reads columns of text"},
		{"1\n99999999999999999999\n", 2, "does not fit in int64"},
		{"9007199254740993,0.5\n", 1, "would be rounded"},
		{gitLFSPointer + "github.com/spec/v1\nsize 12\n", 0, "git lfs pull"},
	}, badTables...))
}

func TestTableBeyondItsSample(t *testing.T) {
	long := strings.Repeat("line\n", 3*sampleRows)
	wantEqual(t, []NamedArray{vector("a\n"+long, long), vector[int64]("n", 1)},
		must(readTableFile(tempFile(t, "a.csv", "\"a\n"+long+"\",n\n\""+long+"\",1\n"))).Columns)
	rows := "a,b\n" + strings.Repeat("1,2\n", 20000)
	columns := must(readTableFile(tempFile(t, "a.csv", rows+"0.5,x\n"))).Columns
	wantEqual(t, vector("a", append(slices.Repeat([]float64{1}, 20000), 0.5)...), columns[0])
	wantEqual(t, vector("b", append(slices.Repeat([]string{"2"}, 20000), "x")...), columns[1])
	wantEqual(t, []int{2, 300000}, must(loadFile(tempFile(t, "a.csv", strings.Repeat(strings.Repeat("1.25,", 300000)+"\n", 2)))).Array.Shape)
}

// FuzzTable checks that columns agree in length, that Load has the same numbers, and that what was read survives being written.
func FuzzTable(f *testing.F) {
	for _, text := range numberSpellings {
		f.Add([]byte(text))
	}
	for text := range tableTexts {
		f.Add([]byte(text))
	}
	for _, bad := range badTables {
		f.Add([]byte(bad.content))
	}
	path := filepath.Join(f.TempDir(), "a.csv")
	f.Fuzz(func(t *testing.T, content []byte) {
		check(t, os.WriteFile(path, content, 0o600))
		_, identifyErr := Identify(t.Context(), path)
		loaded, loadErr := loadFile(path)
		table, err := readTableFile(path)
		for _, err := range []error{identifyErr, loadErr, err} {
			if err != nil && !errors.As(err, new(*Error)) {
				t.Fatalf("untyped error %#v", err)
			}
		}
		if err != nil {
			return
		}
		if last := table.Columns[len(table.Columns)-1]; loadErr == nil {
			all, column := must(loaded.Array.reals()), must(last.reals())
			for row, value := range column {
				wantEqual(t, value, all[(row+1)*len(all)/len(column)-1])
			}
		}
		check(t, os.WriteFile(path, encoded(t, must(EncodeTable(table.Columns, ','))), 0o600))
		again, err := readTableFile(path)
		check(t, err)
		wantEqual(t, table.Columns, again.Columns)
	})
}

// FuzzTextCells checks that any text comes back as it was, and that no cell starts as a formula does.
func FuzzTextCells(f *testing.F) {
	f.Add(" ", "0", "0", uint8(7))
	for i, text := range awkwardTexts {
		f.Add(text, awkwardTexts[(i+1)%len(awkwardTexts)], "plain", uint8(i))
		f.Add("name", text, text, uint8(i+1))
	}
	path := filepath.Join(f.TempDir(), "a")
	f.Fuzz(func(t *testing.T, name, first, second string, choice uint8) {
		columns := []NamedArray{vector(name, first, second), vector("n", -1.5, 2), vector("t", second, name)}
		columns = [][]NamedArray{columns, columns[:1], {columns[2], columns[0]}}[choice%3]
		separator, extension := ",\t"[choice/3%2], []string{".csv", ".tsv"}[choice/3%2]
		encode, err := EncodeTable(columns, separator)
		if err != nil {
			return
		}
		content := encoded(t, encode)
		check(t, os.WriteFile(path+extension, content, 0o600))
		table, err := readTableFile(path + extension)
		check(t, err)
		wantEqual(t, columns, table.Columns)
		reader := csv.NewReader(bytes.NewReader(content))
		reader.Comma = rune(separator)
		for _, text := range slices.Concat(must(reader.ReadAll())...) {
			if text != "-1.5" && text != "" && strings.Contains("=+-@\t\r", text[:1]) {
				t.Errorf("the cell %q starts a formula", text)
			}
		}
	})
}

var awkwardTexts = []string{
	"=1+1", "+x", "-x", "@SUM(A1)", "\tx", "\rx", " =x", "'=x", "''-1", "'quoted", "007", "1e5", "nan", "TRUE", "NA", "#N/A", "", " ", "a b",
	"a,b", "a;b", "a|b", `"`, "a\r\nb", "#tag", "# note", "// x", "sep=;", byteOrderMark + "x", "東京", "x\x1a", "1,5", "1 2", "(12)", "1,234.5",
}
