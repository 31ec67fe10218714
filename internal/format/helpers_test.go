package format

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tempFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func graphOf(t testing.TB, path string, undirected bool) *Edges {
	t.Helper()
	edges, err := ReadGraph(t.Context(), path, undirected)
	check(t, err)
	return edges
}

// withoutReadings leaves how a file was read to the tests that compare a Reading by itself.
var withoutReadings = cmp.Options{
	cmpopts.IgnoreFields(Edges{}, "Reading"), cmpopts.IgnoreFields(Contents{}, "Reading"), cmpopts.IgnoreFields(Points{}, "Reading"),
}

func wantEqual(t testing.TB, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), withoutReadings); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantClose(t testing.TB, want, got float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 2e-7*math.Abs(want)) {
		t.Errorf("got %.12g, want %.12g", got, want)
	}
}

// wantRefusal checks that err is an *Error for the given line that mentions cause.
func wantRefusal(t testing.TB, err error, line int, cause string) {
	t.Helper()
	content, ok := errors.AsType[*Error](err)
	if !ok || content.Path == "" || content.Line != line || !strings.Contains(content.Cause, cause) {
		t.Errorf("got error %v, want line %d and %q", err, line, cause)
	}
}

// refusal is a file and the error that it must give.
type refusal struct {
	content string
	line    int
	cause   string
}

func wantRefusals[T any](t *testing.T, name string, read func(string) (T, error), cases []refusal) {
	for _, c := range cases {
		t.Run(c.cause, func(t *testing.T) {
			_, err := read(tempFile(t, name, c.content))
			wantRefusal(t, err, c.line, c.cause)
		})
	}
}

func readDirected(path string) (*Edges, error) { return ReadGraph(context.Background(), path, false) }

func gzipped(content string) string {
	var buffer bytes.Buffer
	w := gzip.NewWriter(&buffer)
	must(w.Write([]byte(content)))
	must(0, w.Close())
	return buffer.String()
}

// rawNPY builds a .npy file whose header need not tell the truth.
func rawNPY(descr string, shape []int, data any) string {
	return string(must(binary.Append(encodeNPYHeader(descr, shape, 64), binary.LittleEndian, data)))
}

func intsNPY(values ...int64) string { return rawNPY("<i8", []int{len(values)}, values) }

// rawNPZ builds a compressed archive from names and contents in turn.
func rawNPZ(members ...string) string {
	var buffer bytes.Buffer
	w := zip.NewWriter(&buffer)
	for i := 0; i < len(members); i += 2 {
		must(must(w.Create(members[i] + ".npy")).Write([]byte(members[i+1])))
	}
	must(0, w.Close())
	return buffer.String()
}

// sparseNPZ builds a SciPy archive of a 2 by 3 matrix with the values 5 and 7.
func sparseNPZ(storage string, indexMembers ...string) string {
	return rawNPZ(append(indexMembers,
		"format", rawNPY("|S3", nil, []byte(storage)), "shape", intsNPY(2, 3), "data", intsNPY(5, 7))...)
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

func readMatrixFile(path string) (*Edges, error) { return ReadMatrix(context.Background(), path) }

func loadFile(path string) (*Contents, error) { return Load(context.Background(), path) }
