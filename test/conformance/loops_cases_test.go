package conformance

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

// settled takes steps until one changes nothing by more than a tolerance.
func settled(x tensor, tolerance any, step func(x tensor) tensor) tensor {
	return must(fold.While(recording, list(x, fold.Full(fold.Bool, true)), asCondition(func(s []tensor) tensor { return s[1] }),
		asStep(func(_ context.Context, s []tensor) []tensor {
			next := step(s[0])
			return list(next, next.Sub(s[0]).Abs().Greater(tolerance).Any())
		}), 1000))[0]
}

func TestZeroWeightsInPaths(t *testing.T) {
	t.Parallel()
	graph, inf := must(fold.FromCOO([]int{0, 1, 1, 0}, []int{1, 2, 2, 2}, fold.NumSrc(4), fold.NumDst(4))), float32(math.Inf(1))
	relax := &fold.MessagePassing{Reducer: fold.Min(inf), Edge: func(src, _, edge fold.Fields) tensor { return src.Get("x").Add(edge.Get("w")) }}
	onBothBackends(t, "distances", func() []tensor {
		w := vector(0, 5, 2, 4).RequiresGrad()
		distance := settled(vector(0, inf, inf, inf), 0, func(x tensor) tensor {
			return x.Minimum(must(relax.Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": x}, Edge: fold.Data{"w": w}})))
		})
		// The gradient of a distance marks the edges of its path.
		return list(distance, gradientsOfSum(distance.Index(2), w)[0])
	}, values{0, 0, 2, math.Inf(1)}, values{1, 0, 1, 0})
}

func TestPageRankWithADeadEnd(t *testing.T) {
	t.Parallel()
	graph := must(fold.FromCOO([]int{0}, []int{1}))
	onBothBackends(t, "rank", func() []tensor {
		degree, damping := graph.OutDegree(), floats(fold.Float64, []float64{0.85}, 1).RequiresGrad()
		rank := settled(fold.Full(fold.Float64, 0.5, 2), 1e-12, func(rank tensor) tensor {
			inflow := summed(graph, copied, rank.Div(degree.Maximum(1))).Add(fold.Where(degree.Equal(0), rank, 0).Mean())
			return inflow.Sub(0.5).Mul(damping).Add(0.5)
		})
		// The first rank is 1 / (2 + damping).
		return list(rank, gradientsOfSum(rank.Index(0), damping)[0])
	}, values{20. / 57, 37. / 57}, values{-400. / 57 / 57})
}

// Floats cannot tell these integers apart, and those of the extremes are also a reducer's identity.
func TestIntegerMessagesWithMinAndMax(t *testing.T) {
	t.Parallel()
	for d, top := range map[fold.DType]int64{fold.Int32: math.MaxInt32, fold.Int64: math.MaxInt64} {
		pool := []int64{top, -top - 1, top - 1, -top, top - 2, 0, -1, 1 - top}
		for name, best := range map[string]func([]int64) int64{"min": slices.Min[[]int64], "max": slices.Max[[]int64]} {
			parallel(t, func(t *testing.T) {
				for _, width := range []int{0, 17, 1, 3}[:scaled(2, 4)] {
					for _, empty := range []int64{top, -top - 1, 5}[:scaled(2, 3)] {
						checkIntegerMessages(t, d, map[string]func(any) fold.Reducer{"min": fold.Min, "max": fold.Max}[name](empty), width, pool,
							func(messages []int64) int64 {
								if len(messages) == 0 {
									return empty
								}
								return best(messages)
							})
					}
				}
			}, "%s/%s", d, name)
		}
	}
}

// checkIntegerMessages reduces fields from a pool of values, once and in a loop. A width of 0 means scalars.
func checkIntegerMessages(t *testing.T, d fold.DType, reducer fold.Reducer, width int, pool []int64, reduce func([]int64) int64) {
	t.Helper()
	graph := graphOfDegrees(12, false, 0, 1, 1, 2, 2, 3, 0, 17, 300, 1, 2, 1)
	src, dst := graph.Edges()
	from, to, nodes, columns := plainValues(src), plainValues(dst), graph.NumDst(), max(width, 1)
	want := make([]int64, nodes*columns)
	for i := range want {
		want[i] = pool[(i+i/len(pool))%len(pool)]
	}
	x := data(fold.FromSlice(want, []int{nodes, width}[:1+min(width, 1)]...).AsType(d))
	step := func(_ context.Context, s []tensor) []tensor {
		return list(gathered(graph, reducer, s[0], func(src, _ tensor, _ fold.Fields) tensor { return src }))
	}
	for _, loop := range []looper{unrolled, repeated} {
		next := make([]int64, len(want))
		for i := range next {
			var messages []int64
			for e := range from {
				if int(to[e]) == i/columns {
					messages = append(messages, want[int(from[e])*columns+i%columns])
				}
			}
			next[i] = reduce(messages)
		}
		want = next
		for _, options := range []fold.Options{reference, native} {
			out := loop(recording, list(x), 1, step)[0]
			if compute(t, options, out); out.DType() != d || !slices.Equal(must(out.Int64s(recording)), want) {
				t.Fatalf("%s, width %d: got %s %v, want %v", options.Backend, width, out.DType(), must(out.Int64s(recording)), want)
			} else if options.Backend == "native" {
				x = out
			}
		}
	}
}
