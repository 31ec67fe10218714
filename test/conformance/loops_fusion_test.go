package conformance

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

// solverLike returns a random body of products, sums and updates, which tempt a compiler to fuse and to write in place.
// Its state is two vectors on a graph, one vector of a size of its own, and a scalar.
func solverLike(seed int, graph *fold.Graph) loopBody {
	return func(_ context.Context, s []tensor) []tensor {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 2))}
		vectors, others, scalars := list(s[0], s[1]), list(s[2]), list(s[3])
		// recent favours what was made last, so that most of the work is used.
		recent := func(all []tensor) tensor { return all[max(g.IntN(len(all)), g.IntN(len(all)))] }
		for range 14 {
			a, b, other, scale := recent(vectors), recent(vectors), recent(others), recent(scalars)
			switch g.IntN(7) {
			case 0, 1:
				vectors = append(vectors, a.Add(b.Mul(scale)).Mul(0.5))
			case 2:
				vectors = append(vectors, gathered(graph, fold.Mean(0.5), a, func(src, dst tensor, _ fold.Fields) tensor { return src.Sub(dst.Mul(scale)) }).Mul(0.5))
			case 3:
				vectors = append(vectors, a.Index(fold.Span{Step: -1}).Add(b.Index(0)).Mul(0.5))
			case 4:
				others = append(others, other.Add(scale).Cos())
			default:
				total := pick(g, a.Mul(b).Mean(), a.Mul(a).Mean(), a.Max(), other.Mul(scale).Mean(), a.Greater(9).Not().Sum().Div(graph.NumDst()).AsType(a.DType()))
				scalars = append(scalars, total.Add(scale).Cos())
			}
		}
		return list(vectors[len(vectors)-1], recent(vectors), others[len(others)-1], scalars[len(scalars)-1])
	}
}

// The two sizes are equal at first, which the compiled loop must not rely on.
func TestRandomSolverLikeLoops(t *testing.T) {
	t.Parallel()
	for seed := range scaled(4, 24) {
		parallel(t, func(t *testing.T) {
			for _, sizes := range [][2]int{{37, 37}, {37, 5}, {3, 70}, {1, 1}, {20_011, 20_011}} {
				n := sizes[0]
				graph := must(fold.Stencil([]int{n}, fold.Taps{}, seed%4 == 0))
				if seed%2 == 1 {
					graph = unevenGraph(n, n, 4*n, true)
				}
				c := loopCase{at: normals(fold.Float64, []int{n}, []int{n}, sizes[1:], []int{}), rough: true, f: func(loop looper, n int, v []tensor) []tensor {
					return loop(recording, v, n, solverLike(seed, graph))
				}}
				t.Run(fmt.Sprint(sizes), func(t *testing.T) { c.check(t, loopKinds[seed%3].loop, 3, seed/3%2) })
			}
		}, "seed%d", seed)
	}
}

// A loop may write over its own state, but never over the tensors that it started from or closed over.
func TestLoopsLeaveTheirInputsAlone(t *testing.T) {
	t.Parallel()
	x := data(fold.Arange(5000).AsType(fold.Float32))
	want := plainValues(x)
	for n := range 8 {
		parallel(t, func(t *testing.T) {
			start := x.Mul(2)
			s := repeated(recording, list(x, start, x), n, func(_ context.Context, s []tensor) []tensor { return list(s[0].Add(1), s[2].Add(s[1]), x) })
			again := repeated(recording, s[:1], n, func(_ context.Context, s []tensor) []tensor { return list(s[0].Sub(1)) })
			got := computeAll(t, native, again[0], s[0].Sub(n), s[1].Div(n+2), s[2], start.Div(2))
			for _, each := range append(got, plainValues(x)) {
				exactly.check(t, each, want)
			}
		}, "%d steps", n)
	}
}
