package conformance

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/nn"
	"github.com/graphfold/graphfold/internal/testdevice"
)

// pairwise studies a function of each source's k and v, and each destination's q, whose rows have the given shapes.
func pairwise(g *fold.Graph, d fold.DType, order int, q, k, v []int, reducer fold.Reducer, edge func(q, k, v tensor) []tensor) study {
	at := normals(d, append([]int{g.NumDst()}, q...), append([]int{g.NumSrc()}, k...), append([]int{g.NumSrc()}, v...))
	return study{at: at, order: order, rough: true, f: func(x []tensor) []tensor {
		return must((&fold.MessagePassing{Reducer: reducer, EdgeTuple: func(src, dst, _ fold.Fields) []tensor {
			return edge(dst.Get("q"), src.Get("k"), src.Get("v"))
		}}).CallTuple(fold.Inputs{Graph: g, Dst: fold.Data{"q": x[0]}, Src: fold.Data{"k": x[1], "v": x[2]}}))
	}}
}

func attending(q, k, v tensor) []tensor {
	return []tensor{dot(q, k).Div(math.Sqrt(float64(q.Shape()[len(q.Shape())-1]))), v}
}

func attention(g *fold.Graph, d fold.DType, order int, row ...int) study {
	return pairwise(g, d, order, row, row, row, fold.OnlineSoftmax(), attending)
}

// withRows returns x with a value in the rows from one up to another.
func withRows(x tensor, from, to int, value float64) tensor {
	values, width := plainValues(x), len(plainValues(x))/x.Shape()[0]
	for i := from * width; i < to*width; i++ {
		values[i] = value
	}
	return floats(x.DType(), values, x.Shape()...)
}

func allFinite(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
}

// One program serves all these, so each costs only its run.
func TestAttentionAtEveryCountOfRows(t *testing.T) {
	t.Parallel()
	graphs := []*fold.Graph{
		must(fold.Dense(1, 1)), must(fold.Dense(31, 65)), must(fold.Dense(513, 3)), must(fold.Dense(3, 257)), must(fold.Triangular(33)),
		must(fold.CuSeqlens([]int{0, 0, 1, 64, 64, 129}, true)),
		must(fold.Cat(must(fold.Dense(0, 40)), must(fold.Dense(5, 3)), must(fold.Dense(70, 0)), must(fold.Triangular(0)), must(fold.Triangular(9)), must(fold.Dense(0, 70)))),
	}
	if exhaustive {
		graphs = append(graphs, must(fold.Dense(511, 32)), must(fold.Dense(1025, 5)), must(fold.Dense(33, 513)), must(fold.Triangular(257)),
			must(fold.CuSeqlens([]int{0, 63, 95, 96, 160}, false)), must(must(fold.Triangular(65)).Transpose()))
	}
	for i, g := range graphs {
		parallel(t, func(t *testing.T) { attention(g, fold.Float32, 1, 6).check(t, native) }, "graph %d", i)
	}
}

func TestAttentionAtEveryShape(t *testing.T) {
	t.Parallel()
	g, cpus := must(fold.CuSeqlens([]int{0, 2, 35}, true)), narrowCPUs(t)
	for i, c := range []struct {
		d       fold.DType
		order   int
		q, k, v []int
	}{
		{fold.Float32, 1, []int{3, 33}, []int{1, 33}, []int{3, 5}},
		{fold.Float64, 1, []int{257}, []int{257}, []int{31}},
		{fold.Float64, 2, []int{2, 5}, []int{2, 5}, []int{2, 7}},
		{fold.Float32, 1, []int{513}, []int{513}, []int{257}},
		{fold.Float32, 1, []int{2, 64}, []int{64}, []int{2, 65}},
		{fold.Float32, 1, []int{2, 2, 8}, []int{2, 1, 8}, []int{2, 2, 3}},
		{fold.Float32, 1, []int{3, 1, 9}, []int{1, 2, 9}, []int{3, 2, 6}},
		{fold.Float32, 1, []int{4}, []int{4}, []int{2, 32}},
		{fold.Float16, 1, []int{2, 32}, []int{2, 32}, []int{2, 9}},
		{fold.BFloat16, 1, []int{63}, []int{63}, []int{16}},
	}[:scaled(2, 10)] {
		parallel(t, func(t *testing.T) {
			pairwise(g, c.d, c.order, c.q, c.k, c.v, fold.OnlineSoftmax(), attending).check(t, fold.Options{Backend: "native", CPU: cpus[i%len(cpus)]})
		}, "%v/%v/%v/%v", c.d, c.q, c.k, c.v)
	}
}

// decayed keeps a sum in which each edge shrinks all before it.
var decayed = fold.Custom(fold.Rules{
	Identity: identity(1, 0),
	Combine:  func(l, r []tensor) []fold.Operand { return results(l[0].Mul(r[0]), l[1].Mul(r[0]).Add(r[1])) },
	Finalize: func(s []tensor) []fold.Operand { return results(s[1]) },
})

func TestOtherFoldsOverSharedSources(t *testing.T) {
	t.Parallel()
	g, wide, three := must(fold.CuSeqlens([]int{0, 1, 70}, true)), []int{9}, []int{3}
	for name, s := range map[string]study{
		"max of a dot": pairwise(g, fold.Float32, 1, []int{2, 37}, []int{2, 37}, nil, fold.Max(0), func(q, k, _ tensor) []tensor { return []tensor{dot(q, k)} }),
		"min of a long dot": pairwise(must(fold.Dense(33, 9)), fold.Float32, 1, []int{300}, []int{300}, nil, fold.Min(0), func(q, k, v tensor) []tensor {
			return []tensor{dot(q, k).Add(v)}
		}),
		"decay": pairwise(g, fold.Float64, 1, wide, wide, wide, decayed, func(q, k, v tensor) []tensor {
			return []tensor{k.Index(0).Sigmoid(), v.Mul(dot(q, k))}
		}),
		"decay to nothing": pairwise(must(fold.Dense(600, 5)), fold.Float32, 0, wide, wide, wide, decayed, func(q, k, v tensor) []tensor {
			return []tensor{dot(q, k).Add(6).Clamp(0, 1), v}
		}),
		"N bodies": pairwise(must(fold.Dense(67, 35)), fold.Float64, scaled(1, 2), three, three, nil, fold.Sum(), func(q, k, mass tensor) []tensor {
			d := k.Sub(q)
			return []tensor{d.Mul(mass).Mul(dot(d, d).Add(0.1).Pow(-1.5))}
		}),
		"max of a cosine": pairwise(g, fold.Float32, 1, wide, wide, nil, fold.Max(0), func(q, k, _ tensor) []tensor {
			return []tensor{dot(q.Div(q.Norm()), k.Div(k.Norm()))}
		}),
		"a row's repeated factor": pairwise(g, fold.Float32, 1, nil, wide, wide, fold.Sum(), func(q, k, v tensor) []tensor {
			return []tensor{v.Mul(q.Tanh().BroadcastTo(9)), fold.Where(q.Greater(0).BroadcastTo(9), k, 0)}
		}),
		"a row's repeated mask in a dot": pairwise(g, fold.Float32, 1, wide, wide, wide, fold.Sum(), func(q, k, v tensor) []tensor {
			return []tensor{v.Mul(dot(fold.Where(q.Sum().Greater(0).BroadcastTo(9), k, 0), q))}
		}),
		"masked NaN weights": pairwise(g, fold.Float32, 0, nil, nil, wide, fold.Sum(), func(q, k, v tensor) []tensor {
			return []tensor{fold.Where(q.Greater(k), v.Mul(q.Sub(k).Log()), 0)}
		}),
		"mean of signed terms": pairwise(g, fold.Float32, 1, wide, wide, wide, fold.Mean(0), func(q, k, v tensor) []tensor {
			return []tensor{v.Div(dot(q, k).Abs().Add(1)).Neg().Add(fold.Where(dot(q, k).Greater(0), k, 0))}
		}),
	} {
		if exhaustive || name == "max of a dot" || name == "decay" || name == "N bodies" || strings.HasPrefix(name, "a row's") {
			parallel(t, func(t *testing.T) { s.check(t, native) }, "%s", name)
		}
	}
}

func TestAttentionWithEdgeFieldsAndDropout(t *testing.T) {
	t.Parallel()
	for i, g := range []*fold.Graph{must(fold.CuSeqlens([]int{0, 1, 1, 67}, true)), must(must(fold.Dense(35, 66)).Transpose())}[:scaled(1, 2)] {
		n := []int{g.NumDst(), g.NumSrc(), g.NumSrc(), g.NumEdges()}
		s := study{at: normals(fold.Float32, []int{n[0], 2, 8}, []int{n[1], 2, 8}, []int{n[2], 2, 8}, []int{n[3], 2}), order: 1, f: func(x []tensor) []tensor {
			return must((&fold.MessagePassing{Reducer: fold.OnlineSoftmax(), EdgeTuple: func(src, dst, edge fold.Fields) []tensor {
				bias, kept := edge.Get("bias"), nn.Dropout(fold.Ones(fold.Float32, 2, 1), 0.3, fold.NewStream(5))
				return []tensor{fold.Where(bias.Less(-0.5), math.Inf(-1), dot(dst.Get("q"), src.Get("k")).Add(bias)), src.Get("v").Mul(kept)}
			}}).CallTuple(fold.Inputs{Graph: g, Dst: fold.Data{"q": x[0]}, Src: fold.Data{"k": x[1], "v": x[2]}, Edge: fold.Data{"bias": x[3]}}))
		}}
		parallel(t, func(t *testing.T) { s.check(t, native) }, "graph %d", i)
	}
}

// The rows before a token, and the sequence after it, must not notice what it holds.
func TestNothingLeaksFromOtherTokens(t *testing.T) {
	t.Parallel()
	const width, bad, end = 6, 41, 50
	s := attention(must(fold.CuSeqlens([]int{0, end, 90}, true)), fold.Float32, 1, width)
	clean := s.values(t, reference)
	for _, value := range []float64{math.Inf(1), math.NaN()} {
		for field := range s.at {
			spoilt := s
			spoilt.at = slices.Clone(s.at)
			spoilt.at[field] = withRows(s.at[field], bad, bad+1, value)
			for i, got := range spoilt.values(t, native) {
				tol := near(fold.Float32, clean[i])
				// Earlier keys and values do get gradients from the spoilt rows.
				if !tol.check(t, got[end*width:], clean[i][end*width:]) || i < 2 && !tol.check(t, got[:bad*width], clean[i][:bad*width]) {
					t.Fatalf("that is in tensor %d, with %v in field %d", i, value, field)
				}
			}
		}
	}
}

func TestMaskedTokensMayHoldAnything(t *testing.T) {
	t.Parallel()
	row := []int{8}
	s := pairwise(must(fold.Dense(130, 35)), fold.Float32, 1, row, row, row, fold.OnlineSoftmax(), func(q, k, v tensor) []tensor {
		return []tensor{fold.Where(k.Index(0).Greater(50).Or(q.Index(0).Greater(1)), math.Inf(-1), dot(q, k)), v}
	})
	s.at[1] = withRows(s.at[1], 0, 70, 100)
	for _, value := range []float64{1, math.Inf(-1), math.NaN()} {
		s.at[2] = withRows(s.at[2], 60, 70, value)
		got := s.values(t, native)
		if s.compare(t, got, s.values(t, reference)); !allFinite(slices.Concat(got...)) {
			t.Errorf("a masked value of %v reaches a result or a gradient", value)
		}
	}
}

// Each row has one winner, so only its value has a gradient. A recomputed score that was a bit off would give 0 or infinity.
func TestGradientsOfHugeScores(t *testing.T) {
	t.Parallel()
	for _, width := range []int{6, 300}[:scaled(1, 2)] {
		s := attention(must(fold.Triangular(70)), fold.Float32, 1, width)
		s.at[0] = data(s.at[0].Mul(1e15))
		got, want := s.values(t, native), s.values(t, reference)
		for _, i := range []int{0, 3} {
			near(fold.Float32, want[i]).check(t, got[i], want[i])
		}
		if !allFinite(slices.Concat(got...)) {
			t.Errorf("width %d: a gradient is not finite", width)
		}
	}
}

func TestAttentionIsProductsWithTheSameBitsOnAnyThreads(t *testing.T) {
	t.Parallel()
	s := attention(must(fold.CuSeqlens([]int{0, 100, 101, 700, 1500}, true)), fold.Float32, 1, 6)
	if s.checkThreads(t); testdevice.Name != "cpu" {
		return // The rest is about the CPU's schedule.
	}
	var explained strings.Builder
	compute(t, fold.Options{Backend: "native", Explain: &explained}, s.f(s.at)[0])
	if !strings.Contains(explained.String(), "its dots and weighted sums are matrix products") {
		t.Errorf("attention does not run as products:\n%s", &explained)
	}
}

// A product would multiply the two divisors first, and that overflows.
func TestFactorsThatOverflowOnlyTogether(t *testing.T) {
	t.Parallel()
	s := pairwise(must(fold.Dense(3, 3)), fold.Float32, 0, nil, nil, []int{9}, fold.Sum(), func(q, _, v tensor) []tensor { return []tensor{v.Div(q).Div(q)} })
	s.at[0], s.at[2] = data(s.at[0].Mul(1e-20)), data(s.at[2].Mul(1e-30))
	s.check(t, native)
}
