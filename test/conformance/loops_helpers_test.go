package conformance

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

// stepCounts straddle the segments between checkpoints, whose length is about the square root of the count.
var stepCounts = []int{5, 0, 1, 2, 3, 4, 9, 10, 17}

// recording is the context in which the tests make loops.
var recording = fold.WithOptions(context.Background(), native)

type loopBody = func(ctx context.Context, state []tensor) []tensor

// A looper takes n steps. All of them give the same result.
type looper func(ctx context.Context, initial []tensor, n int, body loopBody) []tensor

func asStep(body loopBody) fold.Step {
	return func(ctx context.Context, state []tensor) ([]tensor, error) { return body(ctx, state), nil }
}

func asCondition(holds func(state []tensor) tensor) fold.Condition {
	return func(_ context.Context, state []tensor) (tensor, error) { return holds(state), nil }
}

func list(tensors ...tensor) []tensor { return tensors }

func counter(n int) tensor { return fold.FromSlice([]int64{int64(n)}).Reshape() }

func repeated(ctx context.Context, initial []tensor, n int, body loopBody) []tensor {
	return must(fold.Repeat(ctx, initial, n, asStep(body)))
}

// countedDown ends by its condition, long before a limit that no memory could be set aside for.
func countedDown(ctx context.Context, initial []tensor, n int, body loopBody) []tensor {
	return must(fold.While(ctx, append(list(counter(n)), initial...),
		asCondition(func(s []tensor) tensor { return s[0].Greater(0) }),
		asStep(func(ctx context.Context, s []tensor) []tensor { return append(list(s[0].Sub(1)), body(ctx, s[1:])...) }),
		1<<50))[1:]
}

func stoppedAtLimit(ctx context.Context, initial []tensor, n int, body loopBody) []tensor {
	always := asCondition(func([]tensor) tensor { return fold.Full(fold.Bool, true) })
	return must(fold.While(ctx, initial, always, asStep(body), n, fold.StopAtLimit()))
}

func unrolled(ctx context.Context, state []tensor, n int, body loopBody) []tensor {
	for range n {
		state = body(ctx, state)
	}
	return slices.Clone(state)
}

var loopKinds = []struct {
	name string
	loop looper
}{{"repeat", repeated}, {"while", countedDown}, {"stop", stoppedAtLimit}}

// A loopCase is a function of some variables, with a loop of n steps in it.
type loopCase struct {
	name string
	at   []tensor
	f    func(loop looper, n int, v []tensor) []tensor
	// byHand, if set, takes the place of f where the loop is unrolled.
	byHand func(loop looper, n int, v []tensor) []tensor
	rough  bool
}

func (c loopCase) study(loop looper, n, order int) study {
	return study{at: c.at, order: order, rough: c.rough, f: func(v []tensor) []tensor { return c.f(loop, n, v) }}
}

// check compares the compiled loop with the reference, with finite differences and with the unrolled steps.
func (c loopCase) check(t *testing.T, loop looper, n, order int, options ...fold.GradOption) {
	t.Helper()
	s := c.study(loop, n, order)
	s.grad = options
	s.check(t, native)
	if c.byHand != nil {
		c.f = c.byHand
	}
	orders, _ := c.study(unrolled, n, order).record(c.at, order)
	got, want := s.values(t, native), [][]float64{}
	for i, x := range slices.Concat(orders...) {
		// A loop gives zeros for some gradients that its unrolled steps never reach.
		if x == nil {
			want = append(want, make([]float64, len(got[i])))
		} else if want = append(want, plainValues(x)); got[i] == nil {
			got[i] = make([]float64, len(want[i]))
		}
	}
	s.compare(t, got, want)
}

// checkLoops runs each case at every count. The everyday run gives each one kind of loop, and the first order.
func checkLoops(t *testing.T, counts []int, cases ...loopCase) {
	t.Parallel()
	for i, c := range cases {
		for k, kind := range loopKinds {
			if !exhaustive && i%len(loopKinds) != k {
				continue
			}
			order := 1
			if exhaustive && i%2 == k {
				order = 2
			}
			parallel(t, func(t *testing.T) {
				for _, n := range counts {
					if !t.Run(fmt.Sprint(n, " steps"), func(t *testing.T) { c.check(t, kind.loop, n, order) }) {
						return
					}
				}
			}, "%s/%s", c.name, kind.name)
		}
	}
}

// gathered reduces a function of x at both ends of each edge.
func gathered(graph *fold.Graph, reducer fold.Reducer, x tensor, message func(src, dst tensor, edge fold.Fields) tensor) tensor {
	kernel := &fold.MessagePassing{Reducer: reducer, Edge: func(src, dst, edge fold.Fields) tensor { return message(src.Get("x"), dst.Get("x"), edge) }}
	return must(kernel.Call(fold.Inputs{Graph: graph, NData: fold.Data{"x": x}}))
}

// diffusion is a loop on a stored graph, with a parameter for each edge and one for each feature.
func diffusion(graph *fold.Graph, d fold.DType, width int) loopCase {
	at := normals(d, []int{graph.NumSrc(), width}, []int{graph.NumEdges()}, []int{width})
	return loopCase{name: "diffusion", at: at, f: func(loop looper, n int, v []tensor) []tensor {
		kernel := &fold.MessagePassing{
			Reducer: fold.Mean(0),
			Edge: func(src, dst, edge fold.Fields) tensor {
				return src.Get("x").Sub(dst.Get("x")).Mul(edge.Get("w")).Sin()
			},
			Node: func(dst fold.Fields, flow tensor) tensor { return dst.Get("x").Add(flow.Mul(v[2]).Mul(0.25)) },
		}
		return loop(recording, list(v[0], v[2].Sum()), n, func(_ context.Context, s []tensor) []tensor {
			x := must(kernel.Call(fold.Inputs{Graph: graph, NData: fold.Data{"x": s[0]}, Edge: fold.Data{"w": v[1]}}))
			return list(x, s[1].Mul(0.5).Add(x.Mul(s[0]).Mean()))
		})
	}}
}
