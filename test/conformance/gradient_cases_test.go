package conformance

import (
	"math"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

// onBothBackends checks a program against worked values, which so check the reference too.
func onBothBackends(t *testing.T, name string, program func() []tensor, want ...[]float64) {
	for _, options := range []fold.Options{native, reference} {
		parallel(t, func(t *testing.T) {
			got := computeAll(t, options, program()...)
			if len(got) != len(want) {
				t.Fatalf("got %d tensors, want %d", len(got), len(want))
			}
			for i := range want {
				if !(tolerance{relative: 1e-6}).check(t, got[i], want[i]) {
					t.Logf("that is in tensor %d: %v", i, got[i])
				}
			}
		}, "%s/%s", name, options.Backend)
	}
}

func gradientsOfSum(y tensor, x ...tensor) []tensor { return must(fold.Grad(y.Sum(), x)) }

// withGradients returns y and the gradients of its sum.
func withGradients(y tensor, x ...tensor) []tensor {
	return append([]tensor{y}, gradientsOfSum(y, x...)...)
}

// intoRows has an edge into each of some rows, all from one source.
func intoRows(numDst int, rows ...int) *fold.Graph {
	return must(fold.FromCOO(make([]int, len(rows)), rows, fold.NumSrc(1), fold.NumDst(numDst)))
}

// reduceEdges reduces tensors that have a row for each edge.
func reduceEdges(graph *fold.Graph, reducer fold.Reducer, messages ...tensor) tensor {
	fields := fold.Data{}
	for i, message := range messages {
		fields[string(rune('a'+i))] = message
	}
	kernel := &fold.MessagePassing{Reducer: reducer, EdgeTuple: func(_, _, edge fold.Fields) (all []tensor) {
		for _, name := range edge.Names() {
			all = append(all, edge.Get(name))
		}
		return all
	}}
	all := must(kernel.CallTuple(fold.Inputs{Graph: graph, Edge: fields}))
	return all[len(all)-1]
}

type values = []float64

// These are figures published by Tiga (Mingyuan Chi, Apache-2.0).
func TestPublishedGradients(t *testing.T) {
	a := must(fold.FromCSR([]int{0, 2, 3, 5}, []int{0, 2, 1, 0, 1}))
	weightedSum := func(graph *fold.Graph, x, w tensor) func() []tensor {
		return func() []tensor {
			v := tracked(x, w)
			return withGradients(must((&fold.MessagePassing{Edge: weighted}).Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": v[0]}, Edge: fold.Data{"w": v[1]}})), v...)
		}
	}
	reduced := func(graph *fold.Graph, reducer fold.Reducer, x tensor) func() []tensor {
		return func() []tensor {
			x := x.RequiresGrad()
			return withGradients(must((&fold.MessagePassing{Reducer: reducer, Edge: copied}).Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": x}})), x)
		}
	}
	onBothBackends(t, "two sources", weightedSum(must(fold.FromCSR([]int{0, 2, 3, 3}, []int{0, 1, 1}, fold.NumSrc(2))), vector(2, 3), vector(4, 5, 2)),
		values{23, 6, 0}, values{4, 7}, values{2, 3, 3})
	onBothBackends(t, "column of weights", weightedSum(a, fold.FromSlice([]float32{1, 2, 3, 4, 5, 6}, 3, 2), fold.FromSlice([]float32{.5, 1, 2, 1.5, .25}, 5, 1)),
		values{5.5, 7, 6, 8, 2.25, 4}, values{2, 2, 2.25, 2.25, 1, 1}, values{3, 11, 7, 3, 7})
	onBothBackends(t, "node function", func() []tensor {
		v := tracked(vector(1, 2, 3), vector(2, 3, 4, 5, 6), vector(.1, .2, .3))
		kernel := &fold.MessagePassing{Edge: weighted, Node: func(dst fold.Fields, total tensor) tensor { return total.Add(dst.Get("b")) }}
		return withGradients(must(kernel.Call(fold.Inputs{Graph: a, Src: fold.Data{"x": v[0]}, Edge: fold.Data{"w": v[1]}, Dst: fold.Data{"b": v[2]}})), v...)
	}, values{11.1, 8.2, 17.3}, values{7, 10, 3}, values{1, 3, 2, 1, 2}, values{1, 1, 1})
	onBothBackends(t, "mean", reduced(a, fold.Mean(0), vector(1, 2, 4)), values{2.5, 2, 1.5}, values{1, 1.5, .5})
	onBothBackends(t, "sum and count", reduced(a, customMean, vector(1, 2, 4)), values{2.5, 2, 1.5}, values{1, 1.5, .5})
	onBothBackends(t, "product", reduced(must(fold.FromCSR([]int{0, 2, 2, 5}, []int{0, 1, 0, 1, 2})), fold.Prod(), vector(2, 3, 5)),
		values{6, 1, 30}, values{18, 12, 6})
	onBothBackends(t, "softmax", func() []tensor {
		scores := vector(1000, 999, 998).RequiresGrad()
		kernel := &fold.MessagePassing{Reducer: fold.OnlineSoftmax(), EdgeTuple: func(src, _, _ fold.Fields) []tensor { return []tensor{src.Get("s"), src.Get("v")} }}
		return withGradients(must(kernel.Call(fold.Inputs{Graph: a, Src: fold.Data{"s": scores, "v": fold.FromSlice([]float32{1, 0, 0, 2, 3, 1}, 3, 2)}})), scores)
	}, values{1.2384058, .1192029, 0, 2, .7310586, .5378829}, values{-.5115927, .1966119, .3149807})
}

func TestGradientsOfHardRows(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	gaps, third := intoRows(4, 0, 0, 2), 1./3
	for _, c := range []struct {
		name     string
		graph    *fold.Graph
		reducer  fold.Reducer
		messages []tensor
		want     []values
	}{
		{"empty rows, sum", gaps, fold.Sum(), []tensor{vector(-4, -1, 6)}, []values{{-5, 0, 6, 0}, {1, 1, 1}}},
		{"empty rows, mean", gaps, fold.Mean(0), []tensor{vector(-4, -1, 6)}, []values{{-2.5, 0, 6, 0}, {.5, .5, 1}}},
		{"empty rows, max", gaps, fold.Max(0), []tensor{vector(-4, -1, 6)}, []values{{-1, 0, 6, 0}, {0, 1, 1}}},
		{"two tied", intoRows(1, 0, 0, 0), fold.Max(0), []tensor{vector(5, 5, 2)}, []values{{5}, {.5, .5, 0}}},
		{"a maximum that equals empty", intoRows(1, 0, 0), fold.Max(0), []tensor{vector(0, -1)}, []values{{0}, {1, 0}}},
		{"three tied", intoRows(1, 0, 0, 0, 0), fold.Min(0), []tensor{vector(2, 2, 5, 2)}, []values{{2}, {third, third, 0, third}}},
		{"three tied, custom", intoRows(1, 0, 0, 0, 0), customMax, []tensor{vector(5, 5, 2, 5)}, []values{{5}, {third, third, 0, third}}},
		{"three tied, with a position", intoRows(1, 0, 0, 0, 0), fold.Custom(fold.Rules{
			Identity: identity(0, math.Inf(-1)),
			Lift:     func(m []tensor) []fold.Operand { return results(m[1].AsType(fold.Int32), m[0]) },
			Combine: func(l, r []tensor) []fold.Operand {
				return results(fold.Where(r[1].Greater(l[1]), r[0], l[0]), l[1].Maximum(r[1]))
			},
		}), []tensor{vector(5, 5, 2, 5), vector(0, 1, 2, 3)}, []values{{5}, {third, third, 0, third}, {0, 0, 0, 0}}},
		{"tied at -inf", intoRows(1, 0, 0), fold.Max(0), []tensor{vector(-inf, -inf)}, []values{{math.Inf(-1)}, {.5, .5}}},
		{"a NaN wins", gaps, fold.Max(0), []tensor{vector(1, nan, 2)}, []values{{math.NaN(), 0, 2, 0}, {0, 1, 1}}},
		{"zero factors", intoRows(2, 0, 0, 0, 1, 1, 1), fold.Prod(), []tensor{vector(2, 0, 3, 0, 0, 3)}, []values{{0, 0}, {0, 6, 0, 0, 0, 0}}},
		// The gradient of the values is the weights.
		{"masked softmax", intoRows(2, 0, 0, 1, 1), fold.OnlineSoftmax(), []tensor{vector(-inf, 0, -inf, -inf), vector(inf, 2, nan, 4)},
			[]values{{2, 0}, {0, 0, 0, 0}, {0, 1, 0, 0}}},
		{"one masked head", intoRows(1, 0, 0), fold.OnlineSoftmax(), []tensor{vector(-inf, 7, -inf, 7).Reshape(2, 2), vector(1, 2, 3, 4).Reshape(2, 2)},
			[]values{{0, 3}, {0, -.5, 0, .5}, {0, .5, 0, .5}}},
		{"large scores", intoRows(1, 0, 0), fold.OnlineSoftmax(), []tensor{vector(1e8, 1e8), vector(1, 3)}, []values{{2}, {-.5, .5}, {.5, .5}}},
		{"the largest scores", intoRows(1, 0, 0), fold.OnlineSoftmax(), []tensor{vector(-3e38, 3e38), vector(1, 3)}, []values{{3}, {0, 0}, {0, 1}}},
		{"edge order", intoRows(2, 1, 0, 1, 1), composed, []tensor{vector(2, 7, 3, 5), vector(1, 9, 10, 100)},
			[]values{{9, 165}, {0, 0, 5, 13}, {15, 1, 5, 1}}},
	} {
		for _, message := range c.messages {
			data(message)
		}
		onBothBackends(t, c.name, func() []tensor {
			v := tracked(c.messages...)
			return withGradients(reduceEdges(c.graph, c.reducer, v...), v...)
		}, c.want...)
	}
}

func TestGradientsOnHardGraphs(t *testing.T) {
	call := func(graph *fold.Graph, reducer fold.Reducer, x, w tensor) func() []tensor {
		return func() []tensor {
			v := tracked(x, w)
			kernel := &fold.MessagePassing{Reducer: reducer, Edge: weighted}
			return withGradients(must(kernel.Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": v[0]}, Edge: fold.Data{"w": v[1]}})), v...)
		}
	}
	for _, reducer := range []fold.Reducer{fold.Sum(), fold.Mean(0), fold.Max(0)} {
		onBothBackends(t, "no edges, "+reducer.String(), call(must(fold.FromCSR([]int{0, 0, 0}, []int{})), reducer, vector(1, 2), vector()),
			values{0, 0}, values{0, 0}, values{})
	}
	twice := must(fold.FromCSR([]int{0, 3}, []int{2, 1, 2}))
	onBothBackends(t, "parallel edges, sum", call(twice, fold.Sum(), vector(10, 20, 30), vector(1, 5, 3)), values{220}, values{0, 5, 4}, values{30, 20, 30})
	onBothBackends(t, "parallel edges, max", call(twice, fold.Max(0), vector(10, 20, 30), vector(1, 5, 3)), values{100}, values{0, 5, 0}, values{0, 20, 0})
	onBothBackends(t, "direction", call(must(fold.FromCOO([]int{0}, []int{1})), fold.Sum(), vector(10, 20), vector(2)), values{0, 20}, values{2, 0}, values{10})
	onBothBackends(t, "caller's edge order", call(must(fold.FromCOO([]int{0, 1, 0}, []int{1, 0, 0})), fold.Sum(), vector(1, 10), vector(2, 3, 5)),
		values{35, 2}, values{7, 3}, values{1, 10, 1})
}

func TestWorkedSecondDerivatives(t *testing.T) {
	onBothBackends(t, "product", func() (hessian []tensor) {
		x := vector(0, 0, 3).RequiresGrad()
		gradient := gradientsOfSum(reduceEdges(intoRows(1, 0, 0, 0), fold.Prod(), x), x)[0]
		for _, unit := range []tensor{vector(1, 0, 0), vector(0, 1, 0), vector(0, 0, 1)} {
			hessian = append(hessian, must(fold.Grad(gradient, []tensor{x}, fold.GradOutput(unit)))...)
		}
		return hessian
	}, values{0, 3, 0}, values{3, 0, 0}, values{0, 0, 0})

	onBothBackends(t, "masked softmax", func() []tensor {
		inf := float32(math.Inf(1))
		v := tracked(vector(-inf, 0, -inf, -inf), vector(1, 2, 3, 4))
		g := gradientsOfSum(reduceEdges(intoRows(2, 0, 0, 1, 1), fold.OnlineSoftmax(), v...).Pow(2), v...)
		return gradientsOfSum(g[0].Add(g[1]), v...)
	}, values{0, 0, 0, 0}, values{0, 2, 0, 0})

	onBothBackends(t, "training on forces", func() []tensor {
		v := tracked(vector(0, 2), vector(3))
		spring := &fold.MessagePassing{Edge: func(src, dst, _ fold.Fields) tensor {
			return src.Get("x").Sub(dst.Get("x")).Abs().Sub(1).Pow(2).Mul(v[1]).Div(2)
		}}
		energy := must(spring.Call(fold.Inputs{Graph: must(fold.FromCOO([]int{0}, []int{1})), NData: fold.Data{"x": v[0]}}))
		return withGradients(gradientsOfSum(energy, v[0])[0].Neg().Pow(2).Sum(), v...)
	}, values{18}, values{-36, 36}, values{12})

	// The mixed derivative of x to the power y is 1 / x there.
	onBothBackends(t, "power of 0", func() []tensor {
		v := tracked(vector(2, 4), vector(0, 0))
		return gradientsOfSum(gradientsOfSum(v[0].Pow(v[1]), v[0])[0], v[1])
	}, values{.5, .25})
}

// The score of the first edge has an infinite slope.
func TestAStateThatIsOnlyComparedHasNoGradient(t *testing.T) {
	best := fold.Custom(fold.Rules{
		Identity: identity(-1, 0),
		Lift:     func(m []tensor) []fold.Operand { return results(m[0].Sqrt(), m[1]) },
		Combine: func(l, r []tensor) []fold.Operand {
			better := r[0].Greater(l[0])
			return results(fold.Where(better, r[0], l[0]), fold.Where(better, r[1], l[1]))
		},
		Finalize: func(s []tensor) []fold.Operand { return results(s[1]) },
	})
	onBothBackends(t, "value of the best", func() []tensor {
		v := tracked(vector(0, 4, 1), vector(5, 6, 7))
		return withGradients(reduceEdges(intoRows(1, 0, 0, 0), best, v...).Add(v[0].Sum()), v...)
	}, values{11}, values{1, 1, 1}, values{0, 1, 0})
}

// Work on one node alone is hoisted out of the edges, and must still count only where there is an edge.
func TestUnusedNodesContributeNothing(t *testing.T) {
	inf := math.Inf(1)
	x, w := values{1, 2, -1, .5, inf, inf}, floats(fold.Float32, values{.1, .2, -.3, .4}, 2, 2)
	for name, edge := range map[string]func(x, y, w tensor) tensor{
		"source":      func(x, _, w tensor) tensor { return x.Matmul(w).Tanh() },
		"destination": func(x, y, w tensor) tensor { return y.Matmul(w).Tanh().Mul(x) },
		"both": func(x, y, w tensor) tensor {
			return fold.Concat([]tensor{x, y}, 0).Matmul(fold.Concat([]tensor{w, w}, 0)).Tanh()
		},
	} {
		on := func(nodes int) study {
			graph := must(fold.FromCOO([]int{0, 1, 1, 0, 0, 1, 0, 1}, []int{0, 0, 0, 0, 1, 1, 1, 1}, fold.NumSrc(nodes), fold.NumDst(nodes)))
			return study{at: []tensor{floats(fold.Float32, x[:2*nodes], nodes, 2), w}, order: 2, f: func(v []tensor) []tensor {
				kernel := &fold.MessagePassing{Edge: func(src, dst, _ fold.Fields) tensor { return edge(src.Get("x"), dst.Get("x"), v[1]) }}
				return []tensor{must(kernel.Call(fold.Inputs{Graph: graph, NData: fold.Data{"x": v[0]}}))}
			}}
		}
		parallel(t, func(t *testing.T) {
			want := on(2).values(t, reference)
			for _, perNode := range []int{0, 1, 3} {
				want[perNode] = append(want[perNode], 0, 0)
			}
			on(3).compare(t, on(3).values(t, native), want)
			on(3).compare(t, on(3).values(t, reference), want)
		}, "%s", name)
	}
}

// The wanted slopes are PyTorch's.
func TestSlopesAtKinks(t *testing.T) {
	for name, c := range map[string]struct {
		f    unaryOp
		want values
	}{
		"relu":       {tensor.Relu, values{0, 0, 1, 1}},
		"abs":        {tensor.Abs, values{-1, 0, 1, 1}},
		"leaky_relu": {func(x tensor) tensor { return x.LeakyRelu(0.25) }, values{.25, .25, 1, 1}},
		"elu":        {tensor.Elu, values{1 / math.E, 1, 1, 1}},
		"maximum":    {func(x tensor) tensor { return x.Maximum(0) }, values{0, .5, 1, 1}},
		"minimum":    {func(x tensor) tensor { return x.Minimum(0) }, values{1, .5, 0, 0}},
		"clamp":      {func(x tensor) tensor { return x.Clamp(0, 1) }, values{0, 1, 1, 1}},
		"max":        {func(x tensor) tensor { return x.Mul(x).Max() }, values{-2. / 3, 0, 2. / 3, 2. / 3}},
		"power 0":    {func(x tensor) tensor { return x.Pow(0.0) }, values{0, 0, 0, 0}},
		"base 0":     {func(x tensor) tensor { return fold.Pow(0, x.Add(1)) }, values{0, 0, 0, 0}},
		"norm":       {func(x tensor) tensor { return x.Unsqueeze(1).Norm(fold.Along(1)) }, values{-1, 0, 1, 1}},
	} {
		onBothBackends(t, name, func() []tensor {
			x := vector(-1, 0, 1, 1).RequiresGrad()
			return gradientsOfSum(c.f(x), x)
		}, c.want)
	}
}

func TestSlopesOfAtan2AtAnyScale(t *testing.T) {
	onBothBackends(t, "slopes times the scale", func() []tensor {
		scale := vector(1, 1e-30, 1e30, 1, 1)
		at := tracked(vector(3, 3e-30, -3e30, 0, 1), vector(4, -4e-30, 4e30, 0, float32(math.Inf(1))))
		slopes := gradientsOfSum(at[0].Atan2(at[1]), at...)
		return []tensor{slopes[0].Mul(scale), slopes[1].Mul(scale)}
	}, values{.16, -.16, .16, 0, 0}, values{-.12, -.12, .12, 0, 0})
	onBothBackends(t, "second derivatives", func() []tensor {
		at := tracked(vector(3, 0), vector(4, 0))
		return gradientsOfSum(gradientsOfSum(at[0].Atan2(at[1]), at...)[0], at...)
	}, values{-24. / 625, 0}, values{-7. / 625, 0})
}

// The wanted slopes are PyTorch's.
func TestSlopesAtNaN(t *testing.T) {
	nan := float32(math.NaN())
	onBothBackends(t, "clamp", func() []tensor {
		at := tracked(vector(nan, 0, 0, 2, -2), vector(-1, nan, -1, nan, -1), vector(1, 1, nan, 1, nan))
		return gradientsOfSum(at[0].Clamp(at[1], at[2]), at...)
	}, values{0, 0, 0, 0, 0}, values{0, 0, 0, 0, 0}, values{0, 0, 0, 1, 0})
	onBothBackends(t, "abs, relu, leaky_relu, maximum and minimum", func() []tensor {
		x := tracked(vector(nan), vector(nan), vector(nan), vector(nan), vector(nan))
		return gradientsOfSum(x[0].Abs().Add(x[1].Relu()).Add(x[2].LeakyRelu(0.25)).Add(x[3].Maximum(0)).Add(x[4].Minimum(0)), x...)
	}, values{0}, values{1}, values{.25}, values{1}, values{1})
}

func TestBadIndicesAreNamed(t *testing.T) {
	const wide = 4294967297
	_, badCSR := fold.FromCSR([]int{0, 3, 2}, []int{0, 0, 0})
	_, wideID := fold.FromCOO([]int64{wide}, []int64{0}, fold.NumSrc(3), fold.NumDst(3))
	ctx, index := fold.WithOptions(t.Context(), native), fold.FromSlice([]int64{wide - 1}).Add(1)
	typed := &fold.MessagePassing{Edge: func(_, _, edge fold.Fields) tensor { return vector(1, 2, 3).Gather(edge.Get("kind").Add(1)) }}
	wideKind := must(typed.Call(fold.Inputs{Graph: intoRows(1, 0), Edge: fold.Data{"kind": fold.FromSlice([]int64{wide - 1})}})).Realize(ctx)
	for name, c := range map[string]struct {
		err  error
		want string
	}{
		"row_ptr": {badCSR, "position 2"}, "source": {wideID, "4294967297"}, "edge field": {wideKind, "4294967297"},
		"gather": {vector(1, 2, 3).Gather(index).Realize(ctx), "4294967297"}, "segment_sum": {vector(1).SegmentSum(index, 3).Realize(ctx), "4294967297"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("%s: got the error %v, want one with %q", name, c.err, c.want)
		}
	}
}
