package conformance

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

func vector(values ...float32) tensor { return fold.FromSlice(values) }

func weighted(src, _, edge fold.Fields) tensor { return edge.Get("w").Mul(src.Get("x")) }
func copied(src, _, _ fold.Fields) tensor      { return src.Get("x") }
func edgeValue(_, _, edge fold.Fields) tensor  { return edge.Get("w") }

// The first four cases are figures published by Tiga (Mingyuan Chi, Apache-2.0).
func TestWorkedCases(t *testing.T) {
	a := must(fold.FromCSR([]int{0, 2, 3, 5}, []int{0, 2, 1, 0, 1}))
	gaps := must(fold.FromCOO([]int{0, 0, 0}, []int{0, 0, 2}, fold.NumDst(4)))
	edgeless := must(fold.FromCSR([]int{0, 0, 0}, []int{}))
	parallel := must(fold.FromCSR([]int{0, 3}, []int{2, 1, 2}))
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, c := range []struct {
		name    string
		graph   *fold.Graph
		reducer fold.Reducer
		edge    func(src, dst, edge fold.Fields) tensor
		x, w, b tensor
		want    []float64
	}{
		{name: "two sources", graph: must(fold.FromCSR([]int{0, 2, 3, 3}, []int{0, 1, 1}, fold.NumSrc(2))),
			edge: weighted, x: vector(2, 3), w: vector(4, 5, 2), want: []float64{23, 6, 0}},
		{name: "node function", graph: a, edge: weighted, x: vector(1, 2, 3), w: vector(2, 3, 4, 5, 6), b: vector(.1, .2, .3), want: []float64{11.1, 8.2, 17.3}},
		{name: "column of weights", graph: a, edge: weighted, x: fold.FromSlice([]float32{1, 2, 3, 4, 5, 6}, 3, 2),
			w: fold.FromSlice([]float32{.5, 1, 2, 1.5, .25}, 5, 1), want: []float64{5.5, 7, 6, 8, 2.25, 4}},
		{name: "mean", graph: a, reducer: fold.Mean(0), edge: copied, x: vector(1, 2, 4), want: []float64{2.5, 2, 1.5}},
		{name: "empty rows, sum", graph: gaps, edge: edgeValue, w: vector(-4, -1, 6), want: []float64{-5, 0, 6, 0}},
		{name: "empty rows, mean", graph: gaps, reducer: fold.Mean(0), edge: edgeValue, w: vector(-4, -1, 6), want: []float64{-2.5, 0, 6, 0}},
		{name: "empty rows, max", graph: gaps, reducer: fold.Max(0), edge: edgeValue, w: vector(-4, -1, 6), want: []float64{-1, 0, 6, 0}},
		{name: "empty takes no part", graph: gaps, reducer: fold.Min(-9), edge: edgeValue, w: vector(-4, -1, 6), want: []float64{-4, -9, 6, -9}},
		{name: "a row of -inf is not empty", graph: gaps, reducer: fold.Max(7), edge: edgeValue, w: vector(-inf, -inf, 1), want: []float64{math.Inf(-1), 7, 1, 7}},
		{name: "NaN first", graph: gaps, reducer: fold.Max(0), edge: edgeValue, w: vector(nan, 1, 2), want: []float64{math.NaN(), 0, 2, 0}},
		{name: "NaN last", graph: gaps, reducer: fold.Min(0), edge: edgeValue, w: vector(1, nan, 2), want: []float64{math.NaN(), 0, 2, 0}},
		{name: "no edges", graph: edgeless, reducer: fold.Mean(0), edge: weighted, x: vector(1, 2), w: vector(), want: []float64{0, 0}},
		{name: "no rows", graph: must(fold.FromCSR([]int{0}, []int{})), edge: copied, x: vector(), want: []float64{}},
		{name: "unread infinity", graph: must(fold.FromCSR([]int{0, 1, 1}, []int{1})), edge: weighted, x: vector(inf, 2), w: vector(3), want: []float64{6, 0}},
		{name: "parallel edges, sum", graph: parallel, edge: weighted, x: vector(10, 20, 30), w: vector(1, 5, 3), want: []float64{220}},
		{name: "parallel edges, max", graph: parallel, reducer: fold.Max(0), edge: weighted, x: vector(10, 20, 30), w: vector(1, 5, 3), want: []float64{100}},
		{name: "direction", graph: must(fold.FromCOO([]int{0}, []int{1})), edge: weighted, x: vector(10, 20), w: vector(2), want: []float64{0, 20}},
		{name: "caller's edge order", graph: must(fold.FromCOO([]int{0, 1, 0}, []int{1, 0, 0})), edge: weighted, x: vector(1, 10), w: vector(2, 3, 5), want: []float64{35, 2}},
		{name: "transpose keeps edge order", graph: must(must(fold.FromCOO([]int{1, 0, 0}, []int{0, 1, 0})).Transpose()),
			edge: weighted, x: vector(1, 10), w: vector(2, 3, 5), want: []float64{35, 2}},
		{name: "integer minimum", graph: gaps, reducer: fold.Min(99), edge: edgeValue, w: fold.FromSlice([]int64{-4, -1, 6}), want: []float64{-4, 99, 6, 99}},
		{name: "integer mean", graph: gaps, reducer: fold.Mean(0.5), edge: edgeValue, w: fold.FromSlice([]int32{-4, -1, 6}), want: []float64{-2.5, .5, 6, .5}},
		{name: "count of bools", graph: gaps, edge: edgeValue, w: fold.FromSlice([]bool{true, true, false}), want: []float64{2, 0, 0, 0}},
		{name: "any of bools", graph: gaps, reducer: fold.Max(false), edge: edgeValue, w: fold.FromSlice([]bool{false, true, false}), want: []float64{1, 0, 0, 0}},
	} {
		given := func(name string, x tensor) fold.Data {
			if x == nil {
				return nil
			}
			return fold.Data{name: x}
		}
		kernel := &fold.MessagePassing{Reducer: c.reducer, Edge: c.edge}
		if c.b != nil {
			kernel.Node = func(dst fold.Fields, aggregate tensor) tensor { return aggregate.Add(dst.Get("b")) }
		}
		for _, options := range []fold.Options{native, reference} {
			t.Run(c.name+"/"+options.Backend, func(t *testing.T) {
				out := must(kernel.Call(fold.Inputs{Graph: c.graph, Src: given("x", c.x), Dst: given("b", c.b), Edge: given("w", c.w)}))
				tolerance{relative: 1e-6}.check(t, compute(t, options, out), c.want)
			})
		}
	}
}

func TestShortestPathsWithZeroWeights(t *testing.T) {
	graph := must(fold.FromCOO([]int{0, 1, 1, 0}, []int{1, 2, 2, 2}, fold.NumSrc(4), fold.NumDst(4)))
	inf := math.Inf(1)
	relax := &fold.MessagePassing{
		Reducer: fold.Min(inf),
		Edge:    func(src, _, edge fold.Fields) tensor { return src.Get("d").Add(edge.Get("w")) },
		Node:    func(dst fold.Fields, best tensor) tensor { return dst.Get("d").Minimum(best) },
	}
	distance := floats(fold.Float32, []float64{0, inf, inf, inf})
	for range 50 { // Nothing is read, so this also runs a long chain of pending calls.
		distance = must(relax.Call(fold.Inputs{Graph: graph, NData: fold.Data{"d": distance}, Edge: fold.Data{"w": vector(0, 5, 2, 4)}}))
	}
	exactly.check(t, compute(t, native, distance), []float64{0, 0, 2, inf})
	if info := relax.CacheInfo(); info.Misses > 1 || info.Hits+info.Misses != 50 {
		t.Errorf("50 equal steps gave %+v, want one compilation at most", info)
	}
}

func TestLongSumsStayAccurate(t *testing.T) {
	const edges = 30_000_000
	graph := must(fold.FromCSR([]int32{0, edges}, make([]int32, edges)))
	for _, width := range []int{1, 2} { // edges across lanes, and features
		for _, x := range []float32{1, 0.1} {
			field := fold.FromSlice(slices.Repeat([]float32{x}, width), 1, width)
			out := must((&fold.MessagePassing{Edge: copied}).Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": field}}))
			tol := tolerance{relative: 1e-6}
			if x != 1 {
				tol.relative = 4e-6 // Equal terms round alike, which is the worst case.
			}
			tol.check(t, compute(t, native, out), slices.Repeat([]float64{edges * float64(x)}, width))
		}
	}
	tolerance{relative: 1e-6}.check(t, compute(t, native, fold.Ones(fold.Float32, edges).Sum()), []float64{edges})
	tolerance{relative: 1e-6}.check(t, compute(t, native, fold.Ones(fold.Float32, 1, edges).Sum(fold.Along(1))), []float64{edges})
}

// Every length near a block or a carry of the blocked sum must count each edge once.
func TestBlockedSumsCountEveryEdge(t *testing.T) {
	var want []float64
	offsets := []int{0}
	for _, around := range []int{1, 128, 256, 1024, 128 * 128, 8 * 128 * 128, 128 * 128 * 128} {
		for _, length := range []int{around - 1, around, around + 1} {
			offsets, want = append(offsets, offsets[len(offsets)-1]+length), append(want, float64(length))
		}
	}
	graph := must(fold.FromCSR(offsets, make([]int32, offsets[len(offsets)-1]), fold.NumSrc(1)))
	for _, width := range []int{1, 5} {
		kernel := &fold.MessagePassing{Edge: copied, Node: func(_ fold.Fields, total tensor) tensor { return total.Max() }}
		out := must(kernel.Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": data(fold.Ones(fold.Float64, 1, width))}}))
		exactly.check(t, compute(t, native, out), want)
	}
}

func TestNothingIsStoredPerEdge(t *testing.T) {
	unpagedOnly(t, aboutPeaks)
	const nodes, width = 1000, 256
	kernel := &fold.MessagePassing{Edge: func(src, dst, _ fold.Fields) tensor {
		difference := src.Get("x").Sub(dst.Get("x"))
		return difference.Mul(difference.Mul(difference).Sum())
	}}
	out := must(kernel.Call(fold.Inputs{Graph: completeGraph(nodes), NData: fold.Data{"x": fold.Rand(fold.Float32, 1, nodes, width)}}))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	compute(t, native, out)
	runtime.ReadMemStats(&after)
	if execution, _ := out.Execution(); execution.PeakBytes != 4*nodes*width || execution.Kernels != 1 {
		t.Errorf("got %+v, want one kernel that allocates only its result", execution)
	}
	if grown := after.TotalAlloc - before.TotalAlloc; grown > 32<<20 {
		t.Errorf("the call took %d bytes of the Go heap", grown)
	}
}

func TestSeveralResults(t *testing.T) {
	kernel := &fold.MessagePassing{Edge: copied, NodeTuple: func(dst fold.Fields, total tensor) []tensor {
		return []tensor{total, total.Greater(dst.Get("x")), dst.Get("x"), fold.Full(fold.Int32, 7, 2), total}
	}}
	graph := must(fold.FromCSR([]int{0, 2, 3, 5}, []int{0, 2, 1, 0, 1}))
	for _, options := range []fold.Options{native, reference} {
		results := must(kernel.CallTuple(fold.Inputs{Graph: graph, NData: fold.Data{"x": vector(1, 2, 4)}}))
		for i, want := range [][]float64{{5, 2, 3}, {1, 0, 0}, {1, 2, 4}, {7, 7, 7, 7, 7, 7}, {5, 2, 3}} {
			exactly.check(t, compute(t, options, results[i]), want)
		}
	}
}
