package dataio_test

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/dataio"
	"github.com/graphfold/graphfold/internal/shareddata"
)

func TestReadAtoms(t *testing.T) {
	ctx, path := t.Context(), tempFile(t, "0\n\n1\nLattice=\"2 0 0 1 3 0 0 0 4\" pbc=\"T T F\"\nC 0.1 2 3\n")
	got := must(dataio.ReadPoints(ctx, path, dataio.PointOptions{Frame: new(1), DType: fold.Float64}))
	wantEqual(t, []float64{0.1, 2, 3}, must(fold.Values[float64](ctx, got.Positions)))
	wantEqual(t, []float64{2, 0, 0, 1, 3, 0, 0, 0, 4}, must(fold.Values[float64](ctx, got.Cell)))
	wantEqual(t, []any{[]int{1, 3}, []int{3, 3}, []bool{true, true, false}, []string{"C"}, true},
		[]any{got.Positions.Shape(), got.Cell.Shape(), got.PBC, got.Species, got.Faces == nil})
	wantEqual(t, []int{0, 3}, must(dataio.ReadPoints(ctx, path, dataio.PointOptions{Frame: new(0)})).Positions.Shape())
}

func TestReadMesh(t *testing.T) {
	got := must(dataio.ReadPoints(t.Context(), shareddata.Path(t, "points/spot_control_mesh.obj"), dataio.PointOptions{}))
	// A closed surface with no handle has 2N - 4 triangles.
	wantEqual(t, []any{[]int{188, 3}, fold.Float32, []int{372, 3}, fold.Int64, true},
		[]any{got.Positions.Shape(), got.Positions.DType(), got.Faces.Shape(), got.Faces.DType(), got.Cell == nil && got.PBC == nil && got.Species == nil})
}

func TestReadPointsErrors(t *testing.T) {
	for _, c := range []struct {
		path  string
		dtype fold.DType
		kind  error
		cause string
	}{
		{tempFile(t, "0\n\n0\n\n"), 0, fold.ErrValue, "has 2 frames"},
		{tempFile(t, "v 0 0 0\nv 1\n"), 0, fold.ErrValue, ".txt:2: a point needs"},
		{tempFile(t, "v 0 0 1e300\n"), 0, fold.ErrValue, "coordinate 1e+300 is too large for float32"},
		{tempFile(t, "v 0 0 0\n"), fold.Int32, fold.ErrType, "float dtype"},
		{"absent.xyz", 0, fs.ErrNotExist, "absent.xyz"},
	} {
		_, err := dataio.ReadPoints(t.Context(), c.path, dataio.PointOptions{DType: c.dtype})
		if !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("got %v, want %q", err, c.cause)
		}
	}
}
