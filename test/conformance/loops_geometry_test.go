package conformance

import (
	"context"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/nn"
)

// A search makes a graph of the points x, with other points and a cell to hand.
type search = func(ctx context.Context, x, others, cell tensor) *fold.Graph

func within(cutoff float64, options func(others, cell tensor) fold.RadiusOptions) search {
	return func(ctx context.Context, x, others, cell tensor) *fold.Graph {
		return must(fold.Radius(ctx, x, cutoff, options(others, cell)))
	}
}

func reversed(s search) search {
	return func(ctx context.Context, x, others, cell tensor) *fold.Graph {
		return must(s(ctx, x, others, cell).Transpose())
	}
}

const movingPoints = 14

// drifting moves points, candidates and a cell far enough that the edges change at each step.
// Every graph must have as many destinations as there are points.
func drifting(name string, graph search, reducer string) loopCase {
	at := list(scattered(movingPoints, 3), data(fold.Rand(fold.Float64, 5, movingPoints, 3)), skewedCell, fold.Randn(fold.Float64, 1, 3))
	r := reductionNamed(reducer)
	return loopCase{name: name, at: at, f: func(loop looper, n int, v []tensor) []tensor {
		return loop(recording, append(v[:3:3], fold.Zeros(fold.Float64, movingPoints)), n, func(ctx context.Context, s []tensor) []tensor {
			g := graph(ctx, s[0], s[1], s[2])
			kernel := &fold.MessagePassing{Reducer: r.reducer(v[3]), EdgeTuple: func(src, _, edge fold.Fields) []tensor {
				return r.messages(edge.Get("displacement").Mul(v[3]), src.Get("x").Mul(edge.Get("distance")))
			}}
			out := must(kernel.CallTuple(fold.Inputs{Graph: g, Src: fold.Data{"x": s[0]}}))
			moved := s[0].Add(out[len(out)-1].Mul(0.01).Sin()).Add(fold.Randn(fold.Float64, 9, movingPoints, 3).Mul(0.03))
			return list(moved, s[1].Mul(0.97), s[2].Mul(1.013), s[3].Add(g.InDegree()))
		})
	}}
}

func TestGraphsMadeFromTheState(t *testing.T) {
	labels := wholeNumbers(cycled(movingPoints, 1, 0, 1))
	open := within(0.55, func(_, _ tensor) fold.RadiusOptions { return fold.RadiusOptions{} })
	candidates := within(0.5, func(others, _ tensor) fold.RadiusOptions {
		return fold.RadiusOptions{Neighbours: fold.Neighbours{Candidates: others}}
	})
	periodic := within(0.47, func(_, cell tensor) fold.RadiusOptions { return fold.RadiusOptions{Periodic: cell} })
	nearest := func(among func(others tensor) fold.Neighbours) search {
		return func(ctx context.Context, x, others, _ tensor) *fold.Graph {
			return must(fold.KNN(ctx, x, 3, among(others)))
		}
	}
	knn := nearest(func(tensor) fold.Neighbours { return fold.Neighbours{} })
	cases := []loopCase{
		drifting("radius", open, "sum"),
		drifting("periodic, ordered", periodic, "affine maps"),
		drifting("knn", knn, "max"),
		drifting("candidates, transposed", reversed(candidates), "prod"),
		drifting("batches", within(0.7, func(_, _ tensor) fold.RadiusOptions {
			return fold.RadiusOptions{Neighbours: fold.Neighbours{Batch: labels}}
		}), "mean"),
	}
	if exhaustive {
		cases = append(cases,
			drifting("candidates", candidates, "softmax"),
			drifting("periodic, transposed", reversed(periodic), "min"),
			drifting("candidates, transposed, ordered", reversed(candidates), "affine maps"),
			drifting("a fixed slab", within(0.6, func(_, _ tensor) fold.RadiusOptions {
				return fold.RadiusOptions{Periodic: data(skewedCell.Sum(fold.Along(0))), PBC: fold.FromSlice([]bool{true, false, true})}
			}), "custom max"),
			drifting("a cell for each label", within(0.5, func(_, cell tensor) fold.RadiusOptions {
				return fold.RadiusOptions{Neighbours: fold.Neighbours{Batch: labels, IncludeSelf: true}, Periodic: fold.Stack(list(cell, cell.T()), 0)}
			}), "sum"),
			drifting("only the cell moves", func(ctx context.Context, _, _, cell tensor) *fold.Graph {
				return periodic(ctx, scattered(movingPoints, 3), nil, cell)
			}, "sum"),
			drifting("only the candidates move", func(ctx context.Context, _, others, _ tensor) *fold.Graph {
				return candidates(ctx, scattered(movingPoints, 3), others, nil)
			}, "sum"),
			drifting("nothing moves", func(ctx context.Context, _, _, _ tensor) *fold.Graph {
				return open(ctx, scattered(movingPoints, 3), nil, nil)
			}, "sum"),
			drifting("labels from the state", within(0.7, func(others, _ tensor) fold.RadiusOptions {
				return fold.RadiusOptions{Neighbours: fold.Neighbours{Batch: others.Index(fold.Span{}, 0).Mul(3).AsType(fold.Int64)}}
			}), "sum"),
			drifting("no edges", within(1e-9, func(_, _ tensor) fold.RadiusOptions { return fold.RadiusOptions{} }), "max"),
			drifting("knn, transposed", reversed(knn), "sum"),
			drifting("knn among candidates in batches, ordered", nearest(func(others tensor) fold.Neighbours {
				return fold.Neighbours{Candidates: others, Batch: labels, CandidateBatch: labels}
			}), "affine maps"),
		)
	}
	checkLoops(t, []int{5, 0, 1, 10}, cases...)
}

// springs moves points down the energy of springs between neighbours, whose stiffness is a parameter.
func springs(points tensor, cutoff float64) loopCase {
	with := func(forces func(g *fold.Graph, x, k tensor) tensor) func(looper, int, []tensor) []tensor {
		return func(loop looper, n int, v []tensor) []tensor {
			return loop(recording, v[:1], n, func(ctx context.Context, s []tensor) []tensor {
				g := must(fold.Radius(ctx, s[0], cutoff, fold.RadiusOptions{Periodic: floats(points.DType(), []float64{1, 1.1, 1.2}, 3)}))
				return list(s[0].Add(forces(g, s[0], v[1]).Mul(0.02)))
			})
		}
	}
	return loopCase{
		name: "springs", at: list(points, floats(points.DType(), []float64{0.8}, 1)),
		f: with(func(g *fold.Graph, x, k tensor) tensor {
			energy := gathered(g, fold.Sum(), x, func(_, _ tensor, edge fold.Fields) tensor {
				return edge.Get("distance").Sub(cutoff).Pow(2).Mul(k).Div(4)
			})
			return gradientsOfSum(energy, x)[0].Neg()
		}),
		byHand: with(func(g *fold.Graph, x, k tensor) tensor {
			return gathered(g, fold.Sum(), x, func(_, _ tensor, edge fold.Fields) tensor {
				return edge.Get("displacement").Mul(fold.Sub(1, fold.Div(cutoff, edge.Get("distance")))).Mul(k)
			})
		}),
	}
}

func TestDynamicsWithForcesFromGradients(t *testing.T) {
	checkLoops(t, []int{5, 0, 1, 10}, springs(scattered(12, 3), 0.45))
}

func TestDynamicsHaveTheSameBitsOnAnyThreads(t *testing.T) {
	t.Parallel()
	springs(data(fold.Rand(fold.Float32, 1, 8000, 3)), 0.08).study(repeated, 3, scaled(0, 1)).checkThreads(t)
}

// The factors are ones, so the gradient of each is the sum of its masks.
func TestDropoutOnGraphsMadeFromTheState(t *testing.T) {
	t.Parallel()
	const steps = 5
	program := func() []tensor {
		random := fold.NewStream(3)
		v := tracked(data(fold.Ones(fold.Float64, drawWidth)), data(fold.Ones(fold.Float64, drawWidth)))
		log := repeated(recording, list(scattered(drawWidth, 2), fold.Zeros(fold.Float64, steps, drawWidth)), steps, func(ctx context.Context, s []tensor) []tensor {
			kernel := &fold.MessagePassing{Edge: func(src, dst, _ fold.Fields) tensor { return nn.Dropout(src.Get("x"), 0.5, random).Mul(dst.Get("x")) }}
			g := must(fold.Radius(ctx, s[0], 0.3, fold.RadiusOptions{}))
			return list(s[0].Neg(), logged(s[1], must(kernel.Call(fold.Inputs{Graph: g, Src: fold.Data{"x": v[0]}, Dst: fold.Data{"x": v[1]}}))))
		})[1]
		return withGradients(log, v...)
	}
	all := program()
	got := computeAll(t, native, all...)
	checkRowsDiffer(t, got[0], drawWidth)
	exactly.check(t, got[2], plainValues(all[0].Sum(fold.Along(0))))
	exactly.check(t, plainValues(all[1].Sum()), plainValues(all[0].Sum()))
	agreeNearly(t, program)
}
