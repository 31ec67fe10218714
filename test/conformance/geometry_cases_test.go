package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

func pointsOf(dimensions int, coordinates ...float32) tensor {
	return fold.FromSlice(coordinates, len(coordinates)/dimensions, dimensions)
}

func builtInField(name string) func(_, _, edge fold.Fields) tensor {
	return func(_, _, edge fold.Fields) tensor { return edge.Get(name) }
}

func summed(g *fold.Graph, edge func(src, dst, edge fold.Fields) tensor, x tensor) tensor {
	in := fold.Inputs{Graph: g}
	if x != nil {
		in.Src = fold.Data{"x": x}
	}
	return must((&fold.MessagePassing{Edge: edge}).Call(in))
}

func distances(g *fold.Graph) tensor {
	return must((&fold.MessagePassing{Edge: builtInField("distance")}).Messages(fold.Inputs{Graph: g}))[0]
}

// The first four cases are figures published by Tiga (Mingyuan Chi, Apache-2.0).
func TestWorkedGeometryCases(t *testing.T) {
	t.Parallel()
	onBothBackends(t, "distance times x", func() []tensor {
		v := tracked(pointsOf(2, 0, 0, .3, 0, .8, 0), vector(2, 3, 5))
		y := summed(pointSet{positions: v[0], cutoff: 0.6}.graph(), func(src, _, edge fold.Fields) tensor { return edge.Get("distance").Mul(src.Get("x")) }, v[1])
		return append([]tensor{y}, must(fold.Grad(y, v, fold.GradOutput(vector(1, 2, 3))))...)
	}, []float64{.9, 3.1, 1.5}, []float64{-7, 0, -12, 0, 19, 0}, []float64{.6, 1.8, 1})
	onBothBackends(t, "summed displacement", func() []tensor {
		return []tensor{summed(pointSet{positions: pointsOf(2, 0, 0, .5, 0, 2, 0), cutoff: 0.75}.graph(), builtInField("displacement"), nil)}
	}, []float64{.5, 0, -.5, 0, 0, 0})
	onBothBackends(t, "periodic stencil", func() []tensor {
		in := fold.Inputs{Graph: must(fold.Stencil([]int{5, 5}, fold.Taps{}, true)), NData: fold.Data{"x": fold.Arange(25).AsType(fold.Float32)}}
		y := must((&fold.MessagePassing{Reducer: fold.Mean(0), Edge: copied}).Call(in))
		return []tensor{y.Index(12), y.Index(0)}
	}, []float64{12}, []float64{6})
	onBothBackends(t, "ring", func() []tensor {
		x := vector(0, 1, 2, 3, 4, 5, 6, 7).RequiresGrad()
		return withGradients(summed(must(fold.Stencil([]int{8}, fold.Offsets([]int{-1}, []int{0}, []int{1}), true)), copied, x), x)
	}, []float64{8, 3, 6, 9, 12, 15, 18, 13}, slices.Repeat([]float64{3}, 8))

	onBothBackends(t, "distance 0", func() []tensor {
		x := pointsOf(2, 0, 0, 0, 0, 3, 4).RequiresGrad()
		byRow := summed(pointSet{positions: x, cutoff: 6}.graph(), func(src, _, edge fold.Fields) tensor { return edge.Get("distance").Mul(src.Get("x")) }, vector(1, 0, 0))
		slopes := gradientsOfSum(byRow, x)[0]
		return []tensor{slopes, gradientsOfSum(slopes.Index(0, 0), x)[0]}
	}, []float64{-.6, -.8, 0, 0, .6, .8}, []float64{.128, -.096, 0, 0, -.128, .096})
	onBothBackends(t, "training on forces", func() []tensor {
		v := tracked(pointsOf(1, 0, 2), vector(3))
		energy := summed(pointSet{positions: v[0], cutoff: 3}.graph(), func(_, _, edge fold.Fields) tensor {
			return edge.Get("distance").Sub(1).Pow(2).Mul(v[1]).Div(4) // Each pair has two edges.
		}, nil)
		return withGradients(gradientsOfSum(energy, v[0])[0].Pow(2).Sum(), v[1], v[0])
	}, []float64{18}, []float64{12}, []float64{-36, 36})
	onBothBackends(t, "knn among duplicates", func() []tensor {
		return []tensor{summed(pointSet{positions: pointsOf(1, 5, 5, 5, 9), nearest: true, k: 1}.graph(), copied, fold.Arange(4))}
	}, []float64{1, 0, 0, 0})
}

// countedEdges counts in the compiled filter, forward and backward, and asserts that the graph's own list agrees.
func countedEdges(t *testing.T, g *fold.Graph) int {
	t.Helper()
	x := data(fold.Ones(fold.Float32, g.NumSrc())).RequiresGrad()
	got := computeAll(t, native, withGradients(summed(g, copied, x), x)...)
	src, dst := g.Edges()
	in, out := make([]float64, g.NumDst()), make([]float64, g.NumSrc())
	sources := plainValues(src)
	for e, row := range plainValues(dst) {
		in[int(row)]++
		out[int(sources[e])]++
	}
	exactly.check(t, got[0], in)
	exactly.check(t, got[1], out)
	exactly.check(t, plainValues(g.InDegree()), in)
	exactly.check(t, plainValues(g.OutDegree()), out)
	if g.NumEdges() != len(sources) {
		t.Errorf("the graph counts %d edges and lists %d", g.NumEdges(), len(sources))
	}
	return len(sources)
}

func TestWorkedEdgeCounts(t *testing.T) {
	t.Parallel()
	pair, alone := pointsOf(2, 0, 0, 3, 4), pointsOf(3, .25, .5, .75)
	for name, c := range map[string]struct {
		pointSet
		want int
	}{
		"no hidden cap":           {pointSet{positions: fold.Arange(40).Reshape(40, 1), cutoff: 100}, 1560},
		"on the boundary":         {pointSet{positions: pair, cutoff: 5}, 2},
		"on the boundary, wide":   {pointSet{positions: pair.AsType(fold.Float64), cutoff: 5}, 2},
		"on the boundary, select": {pointSet{positions: pair, cutoff: 5, uphill: true}, 1},
		"on a metric's boundary":  {pointSet{positions: pair, cutoff: 3.5, taxicab: true}, 2},
		"just short":              {pointSet{positions: pair, cutoff: float64(math.Nextafter32(5, 0))}, 0},
		"infinite cutoff":         {pointSet{positions: pair, cutoff: math.Inf(1)}, 2},
		"coincident at 0":         {pointSet{positions: pointsOf(2, 1, 1, 1, 1, 1, 2)}, 2},
		"faces of a cube":         {pointSet{positions: alone, periodic: vector(1, 1, 1), cutoff: 1.1}, 6},
		"faces on the boundary":   {pointSet{positions: alone, periodic: vector(1, 1, 1), cutoff: 1}, 6},
		"edges of a cube":         {pointSet{positions: alone, periodic: vector(1, 1, 1), cutoff: 1.5}, 18},
	} {
		parallel(t, func(t *testing.T) {
			if got := countedEdges(t, c.graph()); got != c.want {
				t.Errorf("got %d edges, want %d", got, c.want)
			}
		}, "%s", name)
	}
}

// On a lattice whose spacing is rounded, many pairs lie within a rounding of the cutoff.
func TestEveryPathAgreesOnTheBoundary(t *testing.T) {
	t.Parallel()
	const side, spacing = 7, 0.1
	sites := wholeNumbers(slices.Concat(lattice(3, func(int) (int, int) { return -2, side - 3 })...)).Reshape(-1, 3)
	for _, d := range []fold.DType{fold.Float32, fold.Float64}[:scaled(1, 2)] {
		for _, periodic := range []tensor{nil, floats(d, []float64{side * spacing, 0, 0, spacing, side * spacing, 0, 0, 0, side * spacing}, 3, 3)} {
			parallel(t, func(t *testing.T) {
				for _, squared := range []float64{1, 2, 3, 9} {
					p := pointSet{positions: data(sites.AsType(d).Mul(spacing)), periodic: periodic, cutoff: spacing * math.Sqrt(squared)}
					g := p.graph()
					count := countedEdges(t, g)
					exactly.check(t, plainValues(g.InDegree()), plainValues(g.OutDegree()))
					inside, outside := p, p
					inside.cutoff, outside.cutoff = p.cutoff*0.999, p.cutoff*1.001
					if low, high := inside.graph().NumEdges(), outside.graph().NumEdges(); count < low || count > high || low == high {
						t.Errorf("there are %d edges at %g, %d just inside and %d just outside", count, p.cutoff, low, high)
					}
				}
			}, "%s/periodic %t", d, periodic != nil)
		}
	}
}

func TestNearestNeighboursComeNearestFirst(t *testing.T) {
	t.Parallel()
	onBothBackends(t, "ties", func() []tensor {
		g := pointSet{positions: pointsOf(1, 0), candidates: pointsOf(1, 3, -1, 2, 1, -2), nearest: true, k: 4}.graph()
		sources := must((&fold.MessagePassing{Edge: copied}).Messages(fold.Inputs{Graph: g, Src: fold.Data{"x": fold.Arange(5)}}))
		return append(sources, distances(g))
	}, []float64{1, 3, 2, 4}, []float64{1, 1, 2, 2})
}
