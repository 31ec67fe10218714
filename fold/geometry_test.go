package fold_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

func totalDistance(g *fold.Graph) tensor {
	kernel := &fold.MessagePassing{Edge: func(_, _, edge fold.Fields) tensor { return edge.Get("distance") }}
	return must(kernel.Call(fold.Inputs{Graph: g})).Sum()
}

func wantValues(t *testing.T, x tensor, want ...float64) {
	t.Helper()
	if got := must(x.Float64s(compiled)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAGraphKeepsThePositionsThatItWasMadeOf(t *testing.T) {
	x, box := matrix(1, 0, 1).RequiresGrad(), fold.FromSlice([]float32{3}).RequiresGrad()
	graphs := []*fold.Graph{
		must(fold.Radius(background, x, 2, options{})), must(fold.KNN(background, x, 1, among{})), must(fold.Radius(background, x, 2, options{Periodic: box})),
	}
	if err := fold.Assign(background, []tensor{x, box}, []tensor{matrix(1, 0, 9), ones(1)}); err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{2, 2, 6} {
		wantValues(t, totalDistance(graphs[i]), want)
	}
}

func TestAJittedFunctionSearchesAgain(t *testing.T) {
	for _, build := range []func(context.Context, tensor) (*fold.Graph, error){
		func(ctx context.Context, x tensor) (*fold.Graph, error) { return fold.Radius(ctx, x, 2, options{}) },
		func(ctx context.Context, x tensor) (*fold.Graph, error) { return fold.KNN(ctx, x, 1, among{}) },
	} {
		f := fold.Jit(func(ctx context.Context, args []tensor) ([]tensor, error) {
			kernel := &fold.MessagePassing{Edge: copied}
			return kernel.CallTuple(fold.Inputs{Graph: must(build(ctx, args[0])), Src: fold.Data{"x": fold.Arange(4)}})
		})
		wantValues(t, must(f.Call(background, matrix(1, 0, 1, 8, 9)))[0], 1, 0, 3, 2)
		wantValues(t, must(f.Call(background, matrix(1, 0, 8, 9, 1)))[0], 3, 2, 1, 0)
	}
}

func TestFieldsOfAMetricAndASelect(t *testing.T) {
	scale := fold.FromSlice([]float32{1, 2}).RequiresGrad()
	g := must(fold.Radius(background, matrix(1, 0, 10), 6, options{
		Neighbours: among{Candidates: matrix(1, 4, 7, 12)},
		Fields:     fold.Data{"scale": scale}, CandidateFields: fold.Data{"open": fold.FromSlice([]bool{true, true, false})},
		Metric: func(_, dst, edge fold.Fields) tensor { return edge.Get("distance").Mul(dst.Get("scale")) },
		Select: func(src, _, _ fold.Fields) tensor { return src.Get("open") },
	}))
	sources, _ := g.Edges()
	wantValues(t, sources, 0, 1)
	wantValues(t, totalDistance(g), 4+2*3)
	wantValues(t, must(fold.Grad(totalDistance(g), []tensor{scale}))[0], 4, 3)

	// The fields of the positions need not suit the candidates.
	g = must(fold.Radius(background, matrix(1, 0, 10), 6, options{
		Neighbours: among{Candidates: matrix(1, 4, 7, 12)}, Fields: fold.Data{"scale": scale},
		Select: func(_, dst, _ fold.Fields) tensor { return dst.Get("scale").Less(2) },
	}))
	wantValues(t, g.InDegree(), 1, 0)
}

// The metric admits images up to 40 cells away, and pairs that are filtered in several parts.
func TestAMetricThatReachesFar(t *testing.T) {
	shrunk := func(_, _, edge fold.Fields) tensor { return edge.Get("distance").Div(8) }
	wantValues(t, must(fold.Radius(background, matrix(1, 0.5), 5, options{Periodic: ones(1), Metric: shrunk})).InDegree(), 80)

	const n = 1100
	g := must(fold.Radius(background, fold.Arange(n).Reshape(n, 1), 0.25, options{
		Metric: shrunk, Fields: fold.Data{"id": fold.Arange(n)},
		Select: func(src, dst, _ fold.Fields) tensor { return src.Get("id").Less(dst.Get("id")) },
	}))
	wantValues(t, g.InDegree(), append([]float64{0, 1}, slices.Repeat([]float64{2}, n-2)...)...)
}

func TestACellWithNoPeriodicAxisHasGradientZero(t *testing.T) {
	for _, metric := range []func(_, _, edge fold.Fields) tensor{nil, func(_, _, edge fold.Fields) tensor { return edge.Get("distance") }} {
		box := ones(1).RequiresGrad()
		total := totalDistance(must(fold.Radius(background, matrix(1, 0, 3), 4, options{Periodic: box, PBC: fold.Zeros(fold.Bool), Metric: metric})))
		wantValues(t, total, 6)
		wantValues(t, must(fold.Grad(total, []tensor{box}))[0], 0)
	}
}

func TestAMetricWithACellForEachLabel(t *testing.T) {
	g := must(fold.Radius(background, matrix(1, 0, 0, 0), 10, options{
		Neighbours: among{Batch: labelsOf(1, 2, 0)}, Periodic: fold.FromSlice([]float32{1, 2, 1}, 3, 1, 1), PBC: fold.FromSlice([]bool{true, true, false}, 3, 1),
		Metric: func(_, _, edge fold.Fields) tensor { return edge.Get("distance").Div(2) },
	}))
	wantValues(t, g.InDegree(), 20, 0, 40)
}

func TestCoordinatesOfOtherTypes(t *testing.T) {
	whole := fold.FromSlice([]int64{0, 0, 3, 4}, 2, 2)
	for _, c := range []struct {
		positions, candidates tensor
		want                  fold.DType
	}{
		{whole, nil, fold.Float32}, {whole.AsType(fold.Float16), nil, fold.Float32},
		{whole.AsType(fold.Float64), whole, fold.Float64}, {whole, whole.AsType(fold.Float64), fold.Float64},
	} {
		total := totalDistance(must(fold.Radius(background, c.positions, 5, options{Neighbours: among{Candidates: c.candidates}})))
		if wantValues(t, total, 10); total.DType() != c.want {
			t.Errorf("the distances of %s are %s, want %s", c.positions, total.DType(), c.want)
		}
	}
}

func TestFlagsForEachLabelOfOneCell(t *testing.T) {
	o := options{Neighbours: among{Batch: labelsOf(1, 0)}, Periodic: ones(2), PBC: fold.FromSlice([]bool{true, true, false, true}, 2, 2)}
	g := must(fold.Radius(background, matrix(2, 0, 0, 5, 5), 1, o))
	wantValues(t, g.InDegree(), 2, 4)
	wantValues(t, totalDistance(g), 6)
}

func TestOnlyCallsThatNeedAListGetOne(t *testing.T) {
	for op, g := range map[string]*fold.Graph{
		"gf.radius": must(fold.Radius(background, threePoints, 1, options{})), "gf.stencil": must(fold.Stencil([]int{3}, fold.Taps{})),
		"gf.ranges": must(fold.Triangular(3)), "gf.ranked": must(fold.KNN(background, threePoints, 2, among{})),
	} {
		in := fold.Inputs{Graph: g, NData: fold.Data{"x": ones(3)}, Edge: fold.Data{"w": ones(g.NumEdges())}}
		plain := must(must((&fold.MessagePassing{Edge: copied}).Call(in)).MLIR(compiled, true))
		if !strings.Contains(plain, op) || strings.Contains(plain, "gf.relation %") {
			t.Errorf("a call that reads no edge field must run on %s:\n%s", op, plain)
		}
		weighted := must(must((&fold.MessagePassing{Edge: func(_, _, edge fold.Fields) tensor { return edge.Get("w") }}).Call(in)).MLIR(compiled, true))
		if numbered := op == "gf.ranges" || op == "gf.ranked"; strings.Contains(weighted, op) != numbered {
			t.Errorf("an edge field must leave a call on %s only if that numbers its edges:\n%s", op, weighted)
		}
	}
}
