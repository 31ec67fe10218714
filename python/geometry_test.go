package python_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/shareddata"
	"github.com/graphfold/graphfold/python"
)

func TestPublicAtomsAndMeshes(t *testing.T) {
	var paths []string
	for _, name := range []string{
		"atoms/diamond.xyz", "atoms/Cd2I4O12.xyz", "atoms/water.xyz", "points/spot.obj", "points/spot_control_mesh.obj",
	} {
		paths = append(paths, shareddata.Path(t, name))
	}
	if status, output := run(t, auto, "testdata/public_points.py", paths...); status != python.ExitSuccess {
		t.Errorf("status %d:\n%s", status, output)
	}
}

const badGeometrySetUp = `import graphfold as gf
from math import inf, nan
radius, knn, stencil = gf.Graph.radius, gf.Graph.knn, gf.Graph.stencil
p, b = gf.tensor([[0.0, 0], [1, 0], [0, 2]]), gf.tensor([0, 0, 1])
`

func TestBadGeometryIsRefusedAtItsLine(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "bad.xyz", "2\n\nH 0 0 0\nH 0 x 0\n")
	place := fmt.Sprintf(`"script.py", line %d,`, strings.Count(badGeometrySetUp, "\n")+1)
	for _, c := range []struct{ code, class, cause string }{
		{`radius([[0, nan]], 1)`, "ValueError", "position 0 is not finite"},
		{`knn([[0, 0], [inf, 0]], 1)`, "ValueError", "position 1 is not finite"},
		{`radius(p, 1, candidates=[[0, -inf]])`, "ValueError", "candidate 0 is not finite"},
		{`radius(p, -1)`, "ValueError", "the cutoff is -1"},
		{`radius(p, nan)`, "ValueError", "the cutoff is NaN"},
		{`radius(p, "1")`, "TypeError", "cutoff must be a number, not str"},
		{`radius(p, 1, periodic=[[1, 1], [2, 2]])`, "ValueError", "singular"},
		{`radius(p, 1, periodic=[1, 0])`, "ValueError", "singular"},
		{`radius(p, 1, periodic=[1, nan])`, "ValueError", "cell 0 is not finite"},
		{`radius(p, 1e6, periodic=[1, 1])`, "ValueError", "periodic images"},
		{`radius(p, inf, periodic=[1, 1])`, "ValueError", "periodic images"},
		{`knn(p, 3)`, "ValueError", "k = 3 is too large"},
		{`knn(p, 1, batch=b)`, "ValueError", "position 2, with the batch label 1"},
		{`knn(p, -1)`, "ValueError", "k must not be negative"},
		{`knn(p, 1.0)`, "TypeError", "k must be an int"},
		{`radius("a.xyz", 1)`, "TypeError", "positions must be a tensor or nested lists, not str"},
		{`knn(None, 1)`, "TypeError", "positions must be a tensor or nested lists"},
		{`radius([1, 2], 1)`, "ValueError", "[points, dimensions]"},
		{`radius([[1, 2], [3]], 1)`, "ValueError", "positions[1] has length 1"},
		{`radius([[1j]], 1)`, "TypeError", "complex"},
		{`radius(p, 1, candidates=[[1, 2, 3]])`, "ValueError", "dimensions must agree"},
		{`knn(p, 1, candidates=p.astype(gf.float64))`, "TypeError", "candidates is float64"},
		{`radius(p, 1, exclude_self=1)`, "TypeError", "True or False"},
		{`radius(p, 1, periodic=True)`, "TypeError", "not bools"},
		{`radius(p, 1, periodic=[True, True])`, "TypeError", "not bools"},
		{`radius(p, 1, periodic=[1, 1, 1])`, "ValueError", "periodic has shape [3]"},
		{`radius(p, 1, periodic=gf.ones([2], gf.float64))`, "TypeError", "periodic is float64"},
		{`radius(p, 1, pbc=[True, False])`, "ValueError", "no box or cell"},
		{`radius(p, 1, periodic=[3, 3], pbc=[3.0, 3.0])`, "TypeError", "pbc must hold bools"},
		{`radius(p, 1, periodic=[3, 3], pbc=[True])`, "ValueError", "pbc has shape [1]"},
		{`radius(p, 1, periodic=[[[3, 0], [0, 3]]] * 2)`, "ValueError", "batch must say"},
		{`radius(p, 1, periodic=[[[3, 0], [0, 3]]] * 2, batch=[0, 1, 2])`, "ValueError", "label 2, which has no cell"},
		{`radius(p, 1, batch=[0, 1])`, "ValueError", "there are 3 positions"},
		{`radius(p, 1, batch=[0.5, 1, 1])`, "TypeError", "batch must hold int32 or int64"},
		{`radius(p, 1, batch=(b, b))`, "ValueError", "no candidates"},
		{`knn(p, 1, candidates=p, batch=b)`, "ValueError", "batch must be a pair"},
		{`knn(p, 1, candidates=p, batch=(b, b[:2]))`, "ValueError", "there are 3 candidates"},
		{`radius(p, 1, metric="l1")`, "TypeError", "metric must be a function"},
		{`radius(p, 1, metric=lambda s, d, e: e.displacement)`, "ValueError", "one value for an edge"},
		{`radius(p, 1, metric=lambda s, d, e: (1, 2))`, "TypeError", "one value, not 2"},
		{`radius(p, 1, select=lambda s, d, e: e.distance)`, "TypeError", "select must give a bool"},
		{`radius(p, 0, select=lambda s, d, e: s.kind > 0)`, "AttributeError", `no field "kind"`},
		{`radius(p, 1, select=lambda s, d, e: 1 / 0)`, "ZeroDivisionError", "division by zero"},
		{`radius(p, 1, fields={"k": b})`, "TypeError", "there is neither"},
		{`radius(p, 1, fields=b, select=lambda s, d, e: True)`, "TypeError", "fields must be a dict"},
		{`radius(p, 1, fields={"k": b[:2]}, select=lambda s, d, e: s.k > 0)`, "ValueError", `"k" has shape [2]`},
		{`gf.Graph.dense(-1)`, "ValueError", "sources is -1"},
		{`gf.Graph.dense(2, 2.0)`, "TypeError", "num_dst must be an int"},
		{`gf.Graph.triangular(2**40)`, "ValueError", "2^60 pairs"},
		{`gf.Graph.cu_seqlens([1, 2])`, "ValueError", "must start at 0"},
		{`gf.Graph.cu_seqlens([0, 3, 2])`, "ValueError", "offsets has 2 at position 2"},
		{`gf.Graph.cu_seqlens(3)`, "TypeError", "a list or a tensor of integers"},
		{`gf.Graph.regular(3, -1)`, "ValueError", "degree is -1"},
		{`gf.Graph.cat([1])`, "TypeError", "graphs[0] must be a gf.Graph"},
		{`gf.Graph.cat(gf.Graph.dense(2))`, "TypeError", "a list or tuple of graphs"},
		{`stencil([])`, "ValueError", "at least one axis"},
		{`stencil([2, -1])`, "ValueError", "dims has -1 at position 1"},
		{`stencil(gf.ones([2]))`, "TypeError", "dims[0] must be an int"},
		{`stencil([2, 2], [1, 0])`, "ValueError", "the grid has 2 axes"},
		{`stencil([2, 2], [(0.5, 1)])`, "TypeError", "offsets[0][0] must be an int"},
		{`stencil([2, 2], gf.stencil.moore)`, "TypeError", "gf.stencil.moore()"},
		{`stencil([2, 2], periodic=[True])`, "ValueError", "the grid has 2 axes"},
		{`stencil([2, 2], periodic=1)`, "TypeError", "periodic must be a bool"},
		{`gf.stencil.moore(-1)`, "ValueError", "cannot be negative"},
		{`gf.stencil.von_neumann(1.5)`, "TypeError", "radius must be an int"},
		{`gf.io.read_points("bad.xyz")`, "ValueError", "bad.xyz:4: "},
		{`gf.io.read_points("absent.ply")`, "FileNotFoundError", "'absent.ply'"},
		{`gf.io.read_points("bad.xyz", frame="last")`, "TypeError", "frame must be an int"},
		{`gf.io.read_points("bad.xyz", dtype=gf.int32)`, "TypeError", "float dtype"},
	} {
		status, output := run(t, auto, writeFile(t, "script.py", badGeometrySetUp+c.code+"\nprint('not refused')\n"))
		lines := strings.Split(strings.TrimSpace(output), "\n")
		last, innermost := lines[len(lines)-1], lines[max(len(lines)-3, 0)]
		if status != python.ExitFailure || !strings.HasPrefix(last, c.class+": ") || !strings.Contains(last, c.cause) ||
			!strings.Contains(innermost, place) || strings.Contains(output, ".go:") {
			t.Errorf("%s: want %s with %q, got status %d:\n%s", c.code, c.class, c.cause, status, output)
		}
	}
}
