package conformance

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/testdevice"
)

const (
	randomFunctions = 200
	maxDepth        = 6
)

var widths = []int{1, 3, 15, 16, 17, 64, 300}

// A problem is what random kernels run on.
type problem struct {
	dtype         fold.DType
	width         int
	sorted, large bool
}

var problems sync.Map // of func() fold.Inputs

// inputs returns a bipartite graph with its fields. A large one has enough work for many chunks.
func (p problem) inputs() fold.Inputs {
	made, _ := problems.LoadOrStore(p, sync.OnceValue(func() fold.Inputs {
		edges := 400
		if p.large {
			edges = 2_000_000 / (p.width + 12)
		}
		numSrc, numDst := edges/20+3, edges/12
		in := fold.Inputs{
			Graph: unevenGraph(numSrc, numDst, edges, p.sorted),
			Src:   fold.Data{"x": fold.Randn(p.dtype, 1, numSrc, p.width), "s": fold.Randn(p.dtype, 2, numSrc), "n": fold.RandInt(fold.Int32, 3, -3, 4, numSrc, p.width)},
			Dst:   fold.Data{"x": fold.Randn(p.dtype, 4, numDst, p.width), "s": fold.Randn(p.dtype, 5, numDst, 1)},
			Edge:  fold.Data{"x": fold.Randn(p.dtype, 6, edges, p.width), "s": fold.Randn(p.dtype, 7, edges), "n": fold.RandInt(fold.Int64, 8, -3, 4, edges)},
		}
		in.Dst["kind"], in.Edge["kind"] = fold.RandInt(fold.Int64, 12, 0, 7, numDst), fold.RandInt(fold.Int32, 13, 0, 7, edges)
		return in
	}))
	return made.(func() fold.Inputs)()
}

// randomStudy has the kernel of a seed, which is the same function at every width.
// If exact, all its messages have the same bits on every back end.
func randomStudy(seed int, p problem, exact bool) study {
	p.sorted = seed%5 < 3
	given := p.inputs()
	at := []tensor{given.Src["x"], given.Src["s"], given.Dst["x"], given.Dst["s"], given.Edge["x"], given.Edge["s"]}
	at = append(at, fold.Randn(p.dtype, 9, p.width), fold.Randn(p.dtype, 10, p.width, 7), fold.Randn(p.dtype, 11, 7, p.width))
	return study{at: at, rough: true, f: func(v []tensor) []tensor {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), dtype: p.dtype, down: v[7], up: v[8]}
		kernel := &fold.MessagePassing{
			Reducer: []fold.Reducer{fold.Sum(), fold.Mean(0.5), fold.Max(-1), fold.Min(2)}[seed%4],
			Edge: func(src, dst, edge fold.Fields) tensor {
				g.leaves = []tensor{src.Get("x"), src.Get("x"), src.Get("s"), dst.Get("x"), dst.Get("s"), edge.Get("x"), edge.Get("s"), v[6]}
				g.integers, g.kind = []tensor{src.Get("n"), edge.Get("n")}, edge.Get("kind")
				return g.float(1+seed%maxDepth, exact)
			},
		}
		if seed%7 < 3 {
			kernel.Node = func(dst fold.Fields, aggregate tensor) tensor {
				g.leaves, g.kind = []tensor{dst.Get("x"), dst.Get("s"), v[6]}, dst.Get("kind")
				g.integers = []tensor{dst.Get("x").AsType(fold.Int32)}
				return g.float(2, exact).Add(aggregate)
			}
		}
		return must(kernel.CallTuple(fold.Inputs{
			Graph: given.Graph,
			Src:   fold.Data{"x": v[0], "s": v[1], "n": given.Src["n"]},
			Dst:   fold.Data{"x": v[2], "s": v[3], "kind": given.Dst["kind"]},
			Edge:  fold.Data{"x": v[4], "s": v[5], "n": given.Edge["n"], "kind": given.Edge["kind"]},
		}))
	}}
}

func randomCall(seed, width int, large bool) tensor {
	s := randomStudy(seed, problem{dtype: []fold.DType{fold.Float32, fold.Float32, fold.Float64}[seed%3], width: width, large: large}, false)
	return s.f(s.at)[0]
}

func toleranceFor(x tensor) tolerance {
	if x.DType() == fold.Float64 {
		return tolerance{1e-12, 1e-12}
	}
	return tolerance{1e-4, 1e-5}
}

// The first functions run at one width each, or in a full run all at all widths.
// On a device they keep to one width each.
func TestRandomEdgeFunctions(t *testing.T) {
	t.Parallel()
	for seed := range scaled(42, randomFunctions) {
		for i, width := range widths {
			if (!exhaustive || testdevice.Name != "cpu") && (seed+seed/len(widths))%len(widths) != i {
				continue
			}
			t.Run(fmt.Sprintf("seed%d/width%d", seed, width), func(t *testing.T) {
				t.Parallel()
				small := func() tensor { return randomCall(seed, width, false) }
				agree(t, native, toleranceFor(small()), small)
				alone := compute(t, fold.Options{Backend: "native", Threads: 1}, randomCall(seed, width, true))
				for _, threads := range otherThreads() {
					if !sameBits(alone, compute(t, fold.Options{Backend: "native", Threads: threads}, randomCall(seed, width, true))) {
						t.Errorf("%d threads give other bits than one", threads)
					}
				}
			})
		}
	}
}

// A float32 function is exact, or a rounding could put the back ends on two sides of a kink.
func TestRandomGradients(t *testing.T) {
	t.Parallel()
	for seed := range scaled(8, 60) {
		p := problem{dtype: fold.Float64, width: widths[seed%len(widths)]}
		if seed%5 == 0 {
			p.dtype = fold.Float32
		}
		parallel(t, func(t *testing.T) {
			s := randomStudy(seed, p, p.dtype == fold.Float32)
			if s.order = 1; seed%maxDepth < 2 {
				s.order = 2
			}
			s.check(t, native)
			p.large = true
			large := randomStudy(seed, p, p.dtype == fold.Float32)
			large.order = s.order
			large.checkThreads(t)
		}, "seed%d/width%d", seed, p.width)
	}
}

func TestRandomEdgeFunctionsCoverEveryOp(t *testing.T) {
	t.Parallel()
	// No edge function records these; TestEveryOpHasASample finds them elsewhere.
	elsewhere := []string{"spread", "outer_sum", "resample", "known"}
	missing := slices.DeleteFunc(gftensor.Ops(), func(op *gftensor.Op) bool { return slices.Contains(elsewhere, op.Name) })
	for seed := 0; seed < randomFunctions && len(missing) > 0; seed++ {
		program := must(randomCall(seed, 3, false).MLIR(context.Background(), true))
		missing = slices.DeleteFunc(missing, func(op *gftensor.Op) bool { return strings.Contains(program, "gf_tensor."+op.Name+" ") })
	}
	for _, op := range missing {
		t.Errorf("no random function uses gf_tensor.%s", op.Name)
	}
}

func TestNarrowestCPU(t *testing.T) {
	testdevice.CPUOnly(t, aboutCPUs)
	t.Parallel()
	for seed := range scaled(14, 28) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			program := func() tensor { return randomCall(seed, widths[seed%len(widths)], false) }
			agree(t, fold.Options{Backend: "native", CPU: "x86-64"}, toleranceFor(program()), program)
		})
	}
}
