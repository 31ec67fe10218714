package conformance

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

// carrying is a loop whose state starts as two 5 by 5 variables. The body also gets a third.
func carrying(name string, body func(a, b, p tensor) []tensor) loopCase {
	return loopCase{name: name, at: normals(fold.Float64, []int{5, 5}, []int{5, 5}, []int{5, 5}), f: func(loop looper, n int, v []tensor) []tensor {
		return loop(recording, v[:2], n, func(_ context.Context, s []tensor) []tensor { return body(s[0], s[1], v[2]) })
	}}
}

// Each of these goes wrong if a step writes a buffer that is still to be read.
func TestLoopsCarryTheirState(t *testing.T) {
	backwards := fold.Span{Step: -1}
	checkLoops(t, stepCounts,
		carrying("all unchanged", func(a, b, _ tensor) []tensor { return list(a, b) }),
		carrying("one unchanged", func(a, b, _ tensor) []tensor { return list(a.Mul(b).Sin(), b) }),
		carrying("swapped", func(a, b, _ tensor) []tensor { return list(b, a) }),
		carrying("shifted", func(a, b, p tensor) []tensor { return list(b, a.Mul(p).Add(b).Sin()) }),
		carrying("old state duplicated", func(_, b, _ tensor) []tensor { return list(b, b) }),
		carrying("new state duplicated", func(a, b, _ tensor) []tensor { c := a.Mul(b).Cos(); return list(c, c) }),
		carrying("replaced by an outer tensor", func(a, b, p tensor) []tensor { return list(p, a.Add(b).Sin()) }),
		carrying("replaced by an invariant", func(a, b, p tensor) []tensor { return list(p.Matmul(p).Tanh(), a.Add(b).Sin()) }),
		carrying("replaced by a constant", func(a, b, _ tensor) []tensor { return list(fold.Ones(a.DType(), 5, 5), a.Add(b).Sin()) }),
		carrying("transposed", func(a, b, p tensor) []tensor { return list(a.T(), b.T().Add(a).Mul(p).Sin()) }),
		carrying("reversed and rolled", func(a, b, _ tensor) []tensor {
			return list(a.Index(backwards).Add(a).Sin(), fold.Concat(list(b.Slice(0, 1, 5), a.Slice(0, 0, 1)), 0))
		}),
		carrying("reshaped and broadcast", func(a, b, _ tensor) []tensor {
			return list(a.Reshape(25).Reshape(5, 5), a.Index(1).Add(b.Mean()).Sin().BroadcastTo(5, 5))
		}),
		carrying("multiplied", func(a, b, p tensor) []tensor { return list(a.Matmul(b).Mul(0.3).Tanh(), p.Matmul(b).Softmax(1)) }),
		carrying("normalised", func(a, b, p tensor) []tensor {
			c := a.Add(p)
			return list(c.Div(c.Norm()), b.Cumsum(0, false).Sub(c.Max()).Mul(0.2))
		}),
	)
}

func TestLoopsAmongOtherWork(t *testing.T) {
	at := normals(fold.Float64, []int{7}, []int{7}, []int{})
	bent := func(p tensor) loopBody {
		return func(_ context.Context, s []tensor) []tensor { return list(s[0].Add(p).Sin()) }
	}
	checkLoops(t, stepCounts,
		diffusion(square, fold.Float64, 3),
		diffusion(unevenGraph(20, 20, 150, false), fold.Float32, 17),
		loopCase{name: "one tensor starts two and is closed over", at: at[:1], f: func(loop looper, n int, v []tensor) []tensor {
			x := v[0].Cos()
			return append(loop(recording, list(x, x), n, func(_ context.Context, s []tensor) []tensor {
				return list(s[0].Mul(x).Sin(), s[1].Add(s[0]).Cos())
			}), x.Add(1))
		}},
		loopCase{name: "a result is unused", at: at, f: func(loop looper, n int, v []tensor) []tensor {
			return loop(recording, v, n, func(_ context.Context, s []tensor) []tensor {
				return list(s[0].Add(s[1]).Sin(), s[1].Mul(0.9), s[2].Add(s[0].Sum()))
			})[:1]
		}},
		loopCase{name: "a gradient arrives after three steps", at: at[:2], f: func(loop looper, n int, v []tensor) []tensor {
			zero := fold.Zeros(fold.Float64, 7)
			return list(loop(recording, list(zero, zero, zero), n, func(_ context.Context, s []tensor) []tensor {
				return list(s[1].Sin(), s[2].Sin(), s[2].Add(v[1]).Sin())
			})[0].Add(v[0]))
		}},
		loopCase{name: "in sequence and side by side", at: at, f: func(loop looper, n int, v []tensor) []tensor {
			a, b := loop(recording, v[:1], n, bent(v[2])), loop(recording, v[:1], n+1, bent(v[2]))
			return append(loop(recording, a, n, bent(b[0].Mul(v[1]))), a[0])
		}},
		loopCase{name: "nested", at: at, f: func(loop looper, n int, v []tensor) []tensor {
			return loop(recording, v[:2], n, func(ctx context.Context, s []tensor) []tensor {
				return list(loop(ctx, s[:1], (n+1)%4, bent(s[1].Mul(v[2])))[0], s[1].Add(s[0]).Cos())
			})
		}},
		loopCase{name: "nested, the inner loop invariant", at: at, f: func(loop looper, n int, v []tensor) []tensor {
			return loop(recording, v[:1], n, func(ctx context.Context, s []tensor) []tensor {
				return list(loop(ctx, v[1:2], 3, bent(v[2]))[0].Add(s[0]).Sin())
			})
		}},
		loopCase{name: "three deep, the innermost reads the outermost", at: at, f: func(loop looper, n int, v []tensor) []tensor {
			return loop(recording, v[:1], 2, func(ctx context.Context, outer []tensor) []tensor {
				return loop(ctx, v[1:2], n, func(ctx context.Context, middle []tensor) []tensor {
					return loop(ctx, middle, 2, bent(outer[0].Mul(v[2])))
				})
			})
		}},
		loopCase{name: "empty state", at: normals(fold.Float64, []int{3}, []int{0, 3}, []int{3, 0}), f: func(loop looper, n int, v []tensor) []tensor {
			return loop(recording, v, n, func(_ context.Context, s []tensor) []tensor {
				return list(s[0].Add(s[1].Sum(fold.Along(0))).Sin(), s[1].Mul(s[0]), s[1].T())
			})
		}},
		loopCase{name: "a detached step", at: at[:2], rough: true, f: func(loop looper, n int, v []tensor) []tensor {
			return loop(recording, v, n, func(_ context.Context, s []tensor) []tensor {
				return list(s[0].Mul(s[1].Detach()).Sin(), s[0].Detach())
			})
		}},
	)
}

func TestLoopsIndexByTheirState(t *testing.T) {
	const nodes = 8
	at := normals(fold.Float64, []int{nodes, 3}, []int{nodes, 3})
	indexed := func(name string, body func(x, index, table tensor) tensor) loopCase {
		return loopCase{name: name, at: at, f: func(loop looper, n int, v []tensor) []tensor {
			return loop(recording, list(v[0], fold.Arange(nodes)), n, func(_ context.Context, s []tensor) []tensor {
				return list(body(s[0], s[1], v[1]).Mul(0.5).Sin(), s[1].Mul(s[1]).Add(fold.Arange(nodes)).Add(3).Mod(nodes))
			})
		}}
	}
	checkLoops(t, stepCounts,
		indexed("gather", func(x, index, table tensor) tensor { return x.Gather(index).Add(table.Gather(index)) }),
		indexed("segment sum", func(x, index, table tensor) tensor { return x.Add(table).SegmentSum(index, nodes) }),
		indexed("one row", func(x, index, table tensor) tensor { return x.Add(table.Gather(index.Index(3))) }),
		indexed("argmax", func(x, _, table tensor) tensor { return x.Add(table.Gather(x.ArgMax(fold.Along(1)))) }),
		indexed("typed edges", func(x, index, table tensor) tensor {
			src, _ := square.Edges()
			kernel := &fold.MessagePassing{Reducer: fold.Mean(1), Edge: func(src, dst, edge fold.Fields) tensor {
				return table.Gather(edge.Get("kind")).Mul(src.Get("x")).Add(x.Gather(dst.Get("kind")))
			}}
			return must(kernel.Call(fold.Inputs{Graph: square, NData: fold.Data{"x": x, "kind": index}, Edge: fold.Data{"kind": index.Gather(src)}}))
		}),
	)
}

func TestLoopsWithEveryReducer(t *testing.T) {
	var cases []loopCase
	for i, r := range reductions {
		if !exhaustive && i%5 != 2 {
			continue
		}
		at := normals(fold.Float64, []int{square.NumSrc(), 3}, []int{square.NumEdges(), 3}, []int{3})
		cases = append(cases, loopCase{name: r.name, at: at, f: func(loop looper, n int, v []tensor) []tensor {
			return loop(recording, list(v[0], v[2]), n, func(_ context.Context, s []tensor) []tensor {
				kernel := &fold.MessagePassing{Reducer: r.reducer(s[1]), EdgeTuple: func(src, dst, edge fold.Fields) []tensor {
					return r.messages(src.Get("x").Mul(edge.Get("w")), dst.Get("x").Add(edge.Get("w")))
				}}
				out := must(kernel.CallTuple(fold.Inputs{Graph: square, NData: fold.Data{"x": s[0]}, Edge: fold.Data{"w": v[1]}}))[0]
				x := s[0].Add(out.Reshape(square.NumDst(), -1).Mean(fold.Along(1), fold.KeepDims()).Mul(0.05).Tanh())
				return list(x, s[1].Add(x.Mean()).Sin())
			})
		}})
	}
	checkLoops(t, []int{5, 0, 2}, cases...)
}

func TestRandomLoopBodies(t *testing.T) {
	var cases []loopCase
	for seed := range scaled(4, 30) {
		width := widths[seed%len(widths)]
		at := normals(fold.Float64, []int{width}, []int{width}, []int{}, []int{width}, []int{width, 7}, []int{7, width})
		cases = append(cases, loopCase{name: fmt.Sprint("seed", seed), at: at, rough: true, f: func(loop looper, n int, v []tensor) []tensor {
			initial := list(v[0], v[1], v[2], fold.RandInt(fold.Int32, 1, -3, 4, width), counter(2))
			final := loop(recording, initial, n, func(_ context.Context, s []tensor) []tensor {
				g := &generator{
					Rand: rand.New(rand.NewPCG(uint64(seed), 1)), dtype: fold.Float64, seeded: true,
					leaves: list(s[0], s[1], s[2], v[3]), integers: s[3:], down: v[4], up: v[5], kind: s[4],
				}
				// An exact state cannot put the back ends on two sides of a jump.
				next := func() tensor { return g.float(g.IntN(4), true).Clamp(-3, 3).BroadcastTo(width) }
				return list(next(), pick(g, next(), s[0], s[1], v[3]), next().Max(),
					g.integer(2).Mod(5).AsType(fold.Int32).BroadcastTo(width), g.integer(1).Sum().Mod(7))
			})
			return append(final, final[0].Mul(v[0]))
		}})
	}
	checkLoops(t, []int{5, 0, 1, 10}, cases...)
}

func TestLoopsOfEveryDType(t *testing.T) {
	t.Parallel()
	dtypes := []fold.DType{fold.Bool, fold.Int32, fold.Int64, fold.Float16, fold.BFloat16, fold.Float32, fold.Float64, fold.Complex64, fold.Complex128}
	// All values are small whole numbers, which every dtype holds exactly.
	program := func(loop looper, n int) (all []tensor) {
		var initial []tensor
		for _, d := range dtypes {
			initial = append(initial, fold.Arange(19).Mod(3).AsType(d), counter(1).AsType(d))
		}
		final := loop(recording, initial, n, func(_ context.Context, s []tensor) (next []tensor) {
			for i, d := range dtypes {
				x, scalar := s[2*i], s[2*i+1]
				rolled := fold.Concat(list(x.Slice(0, 1, 19), x.Slice(0, 0, 1)), 0)
				switch d {
				case fold.Bool:
					next = append(next, rolled.Xor(scalar), scalar.Not())
				case fold.Complex64, fold.Complex128:
					next = append(next, rolled.Add(scalar), scalar.Mul(1i))
				default:
					next = append(next, fold.Where(s[0], rolled.Add(scalar), x), x.Max().Mod(3))
				}
			}
			return next
		})
		for i, x := range final {
			if x.DType() != dtypes[i/2] {
				t.Errorf("a %s became a %s", dtypes[i/2], x.DType())
			} else if i/2 >= 7 {
				all = append(all, x.Real().Mul(1000).Add(x.Imag()))
			} else {
				all = append(all, x)
			}
		}
		return all
	}
	for _, kind := range loopKinds[:scaled(1, 3)] {
		for _, n := range stepCounts {
			want := program(unrolled, n)
			for _, options := range []fold.Options{native, reference} {
				for i, got := range computeAll(t, options, program(kind.loop, n)...) {
					if !exactly.check(t, got, plainValues(want[i])) {
						t.Logf("that is in the %s of %d steps of %s on %s", dtypes[i/2], n, kind.name, options.Backend)
					}
				}
			}
		}
	}
}

func TestLoopGradientsInOtherDTypes(t *testing.T) {
	halved := func(d fold.DType) loopCase {
		return loopCase{name: d.String(), at: normals(d, []int{19}, []int{19}), f: func(loop looper, n int, v []tensor) []tensor {
			return loop(recording, v[:1], min(n, 3), func(_ context.Context, s []tensor) []tensor { return list(s[0].Mul(0.5).Add(v[1])) })
		}}
	}
	checkLoops(t, stepCounts, halved(fold.Float16), halved(fold.BFloat16),
		loopCase{name: "complex", at: normals(fold.Float64, []int{5}, []int{5}, []int{5}), f: func(loop looper, n int, v []tensor) []tensor {
			c := fold.Complex(v[2], v[0]).Mul(0.1)
			z := loop(recording, list(fold.Complex(v[0], v[1]).Mul(0.2)), n, func(_ context.Context, s []tensor) []tensor {
				return list(s[0].Mul(s[0].Conj().Add(0.5i)).Mul(0.5).Add(c))
			})[0]
			return list(z.Real(), z.Imag())
		}},
	)
}
