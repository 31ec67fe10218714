package fold_test

import (
	"context"
	"errors"
	"math"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/graphfold/graphfold/fold"
)

var compiled = fold.WithOptions(background, fold.Options{Backend: "native"})

func backend(x tensor) string {
	execution, _ := x.Execution()
	return execution.Backend
}

// The composite functions and dtype rules are shared by all back ends, so only
// values worked out elsewhere can check them.
func TestValuesAndDTypes(t *testing.T) {
	matrix := fold.FromSlice([]float32{1, 5, 5, -2, 0, 4}, 2, 3)
	ints, bools := fold.FromSlice([]int32{3, -4, math.MaxInt32}), fold.FromSlice([]bool{true, false, true})
	for _, c := range []struct {
		name  string
		x     tensor
		dtype fold.DType
		shape []int
		want  []float64
	}{
		{"number takes the tensor's type", fold.Ones(fold.Float64, 1).Mul(0.1), fold.Float64, []int{1}, []float64{0.1}},
		{"integer meets a float", fold.Arange(2).Add(0.5), fold.Float32, []int{2}, []float64{0.5, 1.5}},
		{"integer meets float64", fold.Arange(2).Add(fold.Ones(fold.Float64)), fold.Float64, []int{2}, []float64{1, 2}},
		{"int32 meets int64", ints.Add(fold.Arange(3)), fold.Int64, []int{3}, []float64{3, -3, math.MaxInt32 + 2}},
		{"integer division", fold.Arange(3).Div(2), fold.Float32, []int{3}, []float64{0, 0.5, 1}},
		{"exact comparison", fold.FromSlice([]int64{1<<24 + 1}).Greater(1<<24 + 0.5), fold.Bool, []int{1}, []float64{1}},
		{"comparison out of range", ints.Less(int64(1) << 40), fold.Bool, []int{3}, []float64{1, 1, 1}},
		{"product of masks", bools.Mul(bools.Not()), fold.Bool, []int{3}, []float64{0, 0, 0}},
		{"sum of int32", ints.Abs().Sum(), fold.Int64, []int{}, []float64{math.MaxInt32 + 7}},
		{"sum of bools", bools.Sum(), fold.Int64, []int{}, []float64{2}},
		{"mean of integers", fold.Arange(4).Mean(), fold.Float32, []int{}, []float64{1.5}},
		{"mean, keeping axes", matrix.Mean(fold.Along(0), fold.KeepDims()), fold.Float32, []int{1, 3}, []float64{-0.5, 2.5, 4.5}},
		{"argmax takes the first", matrix.ArgMax(fold.Along(-1)), fold.Int64, []int{2}, []float64{1, 2}},
		{"argmax of rows", matrix.ArgMax(fold.Along(0)), fold.Int64, []int{3}, []float64{0, 0, 0}},
		{"argmax of all", matrix.Neg().ArgMax(), fold.Int64, []int{}, []float64{3}},
		{"argmax finds NaN", fold.FromSlice([]float64{1, math.NaN(), 9}).ArgMax(), fold.Int64, []int{}, []float64{1}},
		{"norm", fold.FromSlice([]int32{3, 4}).Norm(), fold.Float32, []int{}, []float64{5}},
		{"softmax", fold.FromSlice([]float64{1000, 1000 + math.Log(3)}).Softmax(0), fold.Float64, []int{2}, []float64{0.25, 0.75}},
		{"log softmax", fold.FromSlice([]float64{0, -800}).LogSoftmax(0), fold.Float64, []int{2}, []float64{0, -800}},
		{"whole powers", matrix.Max(fold.Along(1)).Pow(3).Add(matrix.Min().Pow(-2)), fold.Float32, []int{2}, []float64{125.25, 64.25}},
		{"power zero", fold.Arange(2).Pow(0), fold.Int64, []int{2}, []float64{1, 1}},
		{"number on the left", fold.Sub(10, fold.Arange(2)), fold.Int64, []int{2}, []float64{10, 9}},
		{"one limit", matrix.Clamp(nil, 1), fold.Float32, []int{2, 3}, []float64{1, 1, 1, -2, 0, 1}},
		{"where of numbers", fold.Where(bools, 1, 0.5), fold.Float32, []int{3}, []float64{1, 0.5, 1}},
		{"outer product", fold.Arange(2).Unsqueeze(1).Mul(fold.Arange(3)), fold.Int64, []int{2, 3}, []float64{0, 0, 0, 0, 1, 2}},
	} {
		got, err := c.x.Float64s(compiled)
		if err != nil || backend(c.x) != "cpu-llvm" || c.x.DType() != c.dtype || !cmp.Equal(c.x.Shape(), c.shape) || !cmp.Equal(got, c.want, cmpopts.EquateApprox(1e-12, 0)) {
			t.Errorf("%s: got %v = %v (%v) on %q, want %v%v = %v", c.name, c.x, got, err, backend(c.x), c.dtype, c.shape, c.want)
		}
	}
}

func TestGraphViews(t *testing.T) {
	g := must(fold.FromCOO([]int{3, 0, 1, 0}, []int{1, 0, 1, 1}, fold.NumDst(3)))
	src, dst := g.Edges()
	rowPtr, colIdx := g.ResolveCSR()
	reversed := must(g.Transpose())
	reversedSrc, reversedDst := reversed.Edges()
	var got [][]int64
	for _, x := range []tensor{src, dst, rowPtr, colIdx, g.InDegree(), g.OutDegree(), reversedSrc, reversedDst, reversed.InDegree()} {
		got = append(got, must(fold.Values[int64](background, x)))
	}
	want := [][]int64{{3, 0, 1, 0}, {1, 0, 1, 1}, {0, 1, 4, 4}, {0, 3, 1, 0}, {1, 3, 0}, {2, 1, 0, 1}, {1, 0, 1, 1}, {3, 0, 1, 0}, {2, 1, 0, 1}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for graph, want := range map[*fold.Graph]string{
		g:                                      "Graph(num_src=4, num_dst=3, num_edges=4)",
		must(fold.FromCOO([]int{4}, []int{1})): "Graph(num_src=5, num_dst=5, num_edges=1)",
		must(fold.FromCSR([]int{0, 0, 1}, []int{0})): "Graph(num_src=2, num_dst=2, num_edges=1)",
		must(fold.FromCSR([]int{0, 1}, []int{6})):    "Graph(num_src=7, num_dst=1, num_edges=1)",
	} {
		if graph.String() != want {
			t.Errorf("got %v, want %s", graph, want)
		}
	}
}

func ring(n int) *fold.Graph {
	src, dst := make([]int, n), make([]int, n)
	for i := range n {
		src[i], dst[i] = (i+1)%n, i
	}
	return must(fold.FromCOO(src, dst))
}

func TestOnlyFeatureShapesAndDTypesCompileAgain(t *testing.T) {
	var scale float64
	kernel := &fold.MessagePassing{Edge: func(src, _, _ fold.Fields) tensor { return src.Get("x").Mul(scale).Add(int(scale)) }}
	run := func(nodes, width int, d fold.DType) bool {
		scale++
		kernel.Reducer = fold.Max(scale)
		out := must(kernel.Call(fold.Inputs{Graph: ring(nodes), Src: fold.Data{"x": fold.Ones(d, nodes, width)}})).Sum()
		if got, want := must(out.Item(compiled)), 2*scale*float64(nodes*width); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
		execution, _ := out.Execution()
		return execution.CacheHit
	}
	run(5, 23, fold.Float32)
	for _, nodes := range []int{1, 23, 20_000} {
		if !run(nodes, 23, fold.Float32) {
			t.Errorf("%d nodes compiled again", nodes)
		}
	}
	run(5, 24, fold.Float32)
	run(5, 23, fold.Float64)
	if info := kernel.CacheInfo(); info.Hits < 3 || info.Hits+info.Misses != 6 {
		t.Errorf("got %+v", info)
	}
}

func TestAutoCompilesAllButSmallTensors(t *testing.T) {
	t.Setenv("GF_BACKEND", "")
	call := must((&fold.MessagePassing{Edge: copied}).Call(fold.Inputs{Graph: triangle(), Src: fold.Data{"x": ones(3)}}))
	for x, want := range map[tensor]string{ones(4096).Exp(): "reference", ones(4097).Sum(): "cpu-llvm", call: "cpu-llvm"} {
		if err := x.Realize(background); err != nil || backend(x) != want {
			t.Errorf("%v ran on %q (%v), want %s", x, backend(x), err, want)
		}
	}
}

func TestLookingInside(t *testing.T) {
	kernel := &fold.MessagePassing{Name: "Gate", Edge: func(src, dst, _ fold.Fields) tensor { return src.Get("x").Mul(dst.Get("x").Tanh()) }}
	out := must(kernel.Call(fold.Inputs{Graph: triangle(), NData: fold.Data{"x": fold.Rand(fold.Float32, 1, 3, 64)}}))
	for range 2 { // before and after it has run
		for text, wanted := range map[string][]string{
			must(out.MLIR(compiled, true)):            {"gf.apply", "tensor<?x64xf32>"},
			must(kernel.IR(compiled, "gf.iter")):      {"gf_iter.traverse", "gf_iter.gather"},
			must(kernel.IR(compiled, "kernel")):       {"gf_kernel.launch", "gf_kernel.stage", "#gf_kernel.schedule"},
			must(out.GeneratedCode(compiled, "llvm")): {"define void @main_kernel0", " x float>"},
			must(kernel.Explain(compiled)): {
				"relation: stored, 3 sources, 3 destinations, 5 edges", "reducer: sum", "Gate (", "fold_test.go:",
				"fused: the edge function (tanh, mul)", "hoisted to once per row: tanh", "schedule: axis=features", "why: ",
			},
		} {
			for _, want := range wanted {
				if !strings.Contains(text, want) {
					t.Errorf("no %q in\n%s", want, text)
				}
			}
		}
		if err := out.Realize(compiled); err != nil {
			t.Fatal(err)
		}
	}
	if asm := must(kernel.Code(compiled, "asm")); runtime.GOARCH == "amd64" && !regexp.MustCompile(`(fmadd\d+|mul)ps`).MatchString(asm) {
		t.Errorf("no vector arithmetic in\n%s", asm)
	}
	check(t,
		refused(failure(kernel.IR(compiled, "task")), fold.ErrKey, "domain, iter, kernel"),
		refused(failure(kernel.Code(compiled, "ptx")), fold.ErrKey, "llvm, asm"),
	)
}

func TestCancelledWorkCanBeResumed(t *testing.T) {
	x := fold.Arange(10_000).Sum()
	ctx, cancel := context.WithCancel(compiled)
	cancel()
	if err := x.Realize(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if got := must(x.Item(compiled)); got != 49_995_000 {
		t.Errorf("got %v", got)
	}
}

func TestGoroutinesShareKernelsGraphsAndPendingTensors(t *testing.T) {
	const nodes = 30_000
	kernel, graph := &fold.MessagePassing{Edge: copied}, ring(nodes)
	for range 5 {
		shared := must(kernel.Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": ones(nodes, 8).Add(1)}}))
		var all sync.WaitGroup
		for i := range 8 {
			all.Go(func() {
				out := must(kernel.Call(fold.Inputs{Graph: must(graph.Transpose()), Src: fold.Data{"x": shared.Mul(i)}}))
				if got, err := out.Sum().Item(compiled); err != nil || got != float64(16*nodes*i) {
					t.Errorf("goroutine %d got %v (%v)", i, got, err)
				}
			})
		}
		all.Wait()
	}
}

func TestRandomDraws(t *testing.T) {
	normal, uniform, dice := fold.Randn(fold.Float64, 1, 100_000), fold.Rand(fold.Float32, 1, 100_000), fold.RandInt(fold.Int32, 1, 1, 7, 100_000)
	for i, c := range []struct {
		x    tensor
		want float64
	}{{normal.Mean(), 0}, {normal.Pow(2).Mean(), 1}, {uniform.Mean(), 0.5}, {uniform.Max(), 1}, {dice.Mean(), 3.5}, {dice.Min(), 1}, {dice.Max(), 6}} {
		if got := must(c.x.Item(background)); math.Abs(got-c.want) > 0.02 {
			t.Errorf("statistic %d is %v, want %v", i, got, c.want)
		}
	}
	draw := func(seed uint64) []float64 { return must(fold.Rand(fold.Float64, seed, 4).Float64s(background)) }
	if !cmp.Equal(draw(5), draw(5)) || cmp.Equal(draw(5), draw(6)) {
		t.Error("the values do not follow the seed")
	}
}

func TestAProductOverRowsServesAnyCountOfThem(t *testing.T) {
	for i, rows := range []int{3, 1, 5000} {
		x, y := fold.Full(fold.Float32, 2, rows, 7).RequiresGrad(), fold.Full(fold.Float32, 3, rows, 19)
		product := x.T().Matmul(y)
		slope := must(fold.Grad(product.Sum(), []tensor{x}))[0]
		if err := fold.Realize(compiled, product, slope); err != nil {
			t.Fatal(err)
		}
		got := []float64{must(product.Float64s(compiled))[7*19-1], must(slope.Float64s(compiled))[7*rows-1]}
		if execution, _ := product.Execution(); got[0] != float64(6*rows) || got[1] != 57 || i > 0 && !execution.CacheHit {
			t.Errorf("%d rows give %v, in %+v", rows, got, execution)
		}
	}
}
