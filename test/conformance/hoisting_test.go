package conformance

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

// A layer is an edge function of both ends, an edge's weight, and a matrix with a row for each feature of both ends.
type layer struct {
	name    string
	reducer fold.Reducer
	edge    func(x, y, e, w tensor) tensor
	// note is what explain() says of the work that leaves the loop over edges.
	note string
}

func joined(parts ...tensor) tensor { return fold.Concat(parts, -1) }

// upper is the part of a layer's matrix that one end meets.
func upper(w tensor) tensor { return w.Slice(0, 0, w.Shape()[0]/2) }

var layers = []layer{
	{"concat of both ends", fold.Sum(), func(x, y, _, w tensor) tensor { return joined(x, y).Matmul(w).Tanh() }, "hoisted to once per node"},
	{"sum of products", fold.Sum(), func(x, y, e, w tensor) tensor { return x.Mul(y).Matmul(upper(w)).Mul(e).Neg().Add(w.Index(0)) }, "sunk to once per row"},
	{"work of the source", fold.Max(0), func(x, y, _, _ tensor) tensor { return x.Tanh().Exp().Mul(y) }, "hoisted to once per source"},
	{"max of an edge convolution", fold.Max(0), func(x, y, _, w tensor) tensor { return joined(y, x.Sub(y)).Matmul(w) }, "split: the product of a concat"},
	{"mean of a concat", fold.Mean(0.5), func(x, y, e, w tensor) tensor { return joined(x.Mul(e), y).Matmul(w) }, "sunk to once per row"},
}

func (l layer) study(kernel *fold.MessagePassing, g *fold.Graph, d fold.DType, order, width int) study {
	at := normals(d, []int{g.NumSrc(), width}, []int{g.NumDst(), width}, []int{g.NumEdges()}, []int{2 * width, width})
	at[3] = data(at[3].Div(math.Sqrt(float64(width))))
	return study{at: at, order: order, rough: true, f: func(v []tensor) []tensor {
		kernel.Reducer, kernel.Edge = l.reducer, func(src, dst, edge fold.Fields) tensor {
			return l.edge(src.Get("x"), dst.Get("y"), edge.Get("e"), v[3])
		}
		return must(kernel.CallTuple(fold.Inputs{Graph: g, Src: fold.Data{"x": v[0]}, Dst: fold.Data{"y": v[1]}, Edge: fold.Data{"e": v[2]}}))
	}}
}

func checkExplained(t *testing.T, kernel *fold.MessagePassing, note string) {
	t.Helper()
	if text := must(kernel.Explain(fold.WithOptions(t.Context(), native))); !strings.Contains(text, note) {
		t.Errorf("the explanation lacks %q:\n%s", note, text)
	}
}

func TestWorkThatLeavesTheLoopOverEdges(t *testing.T) {
	t.Parallel()
	for _, l := range layers[:scaled(3, 5)] {
		for _, c := range []struct {
			g            *fold.Graph
			d            fold.DType
			order, width int
		}{{bipartite, fold.Float32, 1, 33}, {shuffled, fold.Float64, 2, 9}, {must(fold.Dense(9, 4)), fold.Float32, 1, 257}}[:scaled(1, 3)] {
			parallel(t, func(t *testing.T) {
				kernel := new(fold.MessagePassing)
				s := l.study(kernel, c.g, c.d, c.order, c.width)
				want := s.values(t, reference)
				s.compare(t, s.values(t, native), want)
				checkExplained(t, kernel, l.note)
			}, "%s/%d", l.name, c.width)
		}
	}
}

// The last source and the second destination have no edge.
func TestNodesWithNoEdgesMayHoldAnything(t *testing.T) {
	t.Parallel()
	for _, l := range layers[:scaled(3, 5)] {
		parallel(t, func(t *testing.T) {
			s := l.study(new(fold.MessagePassing), bipartite, fold.Float32, 1, 33)
			want := s.values(t, reference)
			for _, value := range []float64{math.Inf(1), math.NaN()} {
				s.at[0], s.at[1] = withRows(s.at[0], bipartite.NumSrc()-1, bipartite.NumSrc(), value), withRows(s.at[1], 1, 2, value)
				s.compare(t, s.values(t, native), want)
			}
		}, "%s", l.name)
	}
}

func TestASumOfNoProductsIsZeroForAnyMatrix(t *testing.T) {
	t.Parallel()
	const width = 33
	s := layers[1].study(new(fold.MessagePassing), bipartite, fold.Float32, 0, width)
	s.at[3] = withRows(s.at[3], 0, 2, math.NaN())
	exactly.check(t, s.values(t, native)[0][width:2*width], make([]float64, width))
}

func graphOfRule(n, edges int, ends func(e int) (src, dst int)) *fold.Graph {
	src, dst := make([]int, edges), make([]int, edges)
	for e := range edges {
		src[e], dst[e] = ends(e)
	}
	return must(fold.FromCOO(src, dst, fold.NumSrc(n), fold.NumDst(n)))
}

// A winner's gradient needs the same bits over the transposed graph, whose class may be another.
func TestLargeGraphsOfEachClass(t *testing.T) {
	t.Parallel()
	const n = 1 << 16
	offsets := []int{0}
	for offsets[len(offsets)-1] < n {
		offsets = append(offsets, offsets[len(offsets)-1]+len(offsets)%4)
	}
	highest := layer{reducer: fold.Max(0), edge: func(x, y, _, w tensor) tensor { return dot(x.Matmul(upper(w)), y) }}
	for _, c := range []struct {
		class string
		graph *fold.Graph
	}{
		{"idle_sources", graphOfDegrees(n, false, slices.Repeat([]int{0, 3, 9}, 100)...)},
		{"near_sources", graphOfRule(n, 2*n, func(e int) (int, int) { return (e/2 + e%2) % n, e / 2 })},
		{"thin_ranges", must(fold.CuSeqlens(offsets, true))},
		{"usual", graphOfRule(n, 2*n, func(e int) (int, int) { return e * e / 7 % n, e / 2 })},
	}[:scaled(1, 4)] {
		parallel(t, func(t *testing.T) {
			kernel := new(fold.MessagePassing)
			s := highest.study(kernel, c.graph, fold.Float32, 1, 8)
			want := s.values(t, reference)
			s.compare(t, s.values(t, native), want)
			checkExplained(t, kernel, "graph class: "+c.class)
			s.checkThreads(t)
		}, "%s", c.class)
	}
}
