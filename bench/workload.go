package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"time"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/format"
)

const nodes = 131_072

// A workload reduces w * x over a graph whose sources are uniformly random.
type workload struct {
	name    string
	nodes   int
	skewed  bool // 90% of rows have 8 edges, 9% 64 and 1% 256; otherwise all have 16
	width   int  // 0 for scalars
	reducer string
	target  float64 // the ratio to reach, or 0
}

var workloads = []workload{
	{"spmm16", nodes, false, 16, "sum", 1.5},
	{"spmm64", nodes, true, 64, "sum", 3},
	{"spmm64-large", 8 * nodes, true, 64, "sum", 3},
	{"max64", nodes, true, 64, "max", 4},
	{"spmv", nodes, false, 0, "sum", 0},
	{"spmv-large", 8 * nodes, true, 0, "sum", 0},
	{"spmm3", nodes, true, 3, "sum", 0},
	{"spmm24", nodes, true, 24, "sum", 0},
	{"spmm100", nodes, true, 100, "sum", 0},
	{"spmm300", nodes, true, 300, "sum", 0},
}

func (w workload) degree(rng *rand.Rand) int {
	switch percentile := rng.IntN(100); {
	case !w.skewed:
		return 16
	case percentile < 90:
		return 8
	case percentile < 99:
		return 64
	}
	return 256
}

// An instance is a workload with its data.
type instance struct {
	offsets, sources []int32
	kernel           *fold.MessagePassing
	inputs           fold.Inputs
}

func (w workload) instantiate() (*instance, error) {
	rng := rand.New(rand.NewPCG(1, 2))
	in := &instance{offsets: []int32{0}}
	for range w.nodes {
		for range w.degree(rng) {
			in.sources = append(in.sources, rng.Int32N(int32(w.nodes)))
		}
		in.offsets = append(in.offsets, int32(len(in.sources)))
	}
	graph, err := fold.FromCSR(in.offsets, in.sources)
	shape := []int{w.nodes}
	if w.width > 0 {
		shape = append(shape, w.width)
	}
	in.inputs = fold.Inputs{
		Graph: graph,
		Src:   fold.Data{"x": fold.Randn(fold.Float32, 1, shape...)},
		Edge:  fold.Data{"w": fold.Randn(fold.Float32, 2, len(in.sources))},
	}
	in.kernel = &fold.MessagePassing{
		Name: w.name, Reducer: map[string]fold.Reducer{"sum": fold.Sum(), "max": fold.Max(0)}[w.reducer],
		Edge: func(src, _, edge fold.Fields) *fold.Tensor { return edge.Get("w").Mul(src.Get("x")) },
	}
	return in, err
}

// call is what is timed: the public call, on a fresh expression, up to a realized result.
func (in *instance) call(ctx context.Context) (*fold.Tensor, error) {
	out, err := in.kernel.Call(in.inputs)
	if err != nil {
		return nil, err
	}
	return out, out.Realize(ctx)
}

// seconds times some calls, after one that warms the caches.
func (in *instance) seconds(ctx context.Context, repeats int) ([]float64, error) {
	var times []float64
	for range repeats + 1 {
		start := time.Now()
		if _, err := in.call(ctx); err != nil {
			return nil, err
		}
		times = append(times, time.Since(start).Seconds())
	}
	return times[1:], nil
}

// save writes the inputs, and our result for the peers to check, into a folder.
func (in *instance) save(ctx context.Context, folder string) error {
	out, err := in.call(ctx)
	if err != nil {
		return err
	}
	if execution, _ := out.Execution(); execution.Backend != "cpu-llvm" {
		return fmt.Errorf("the kernel ran on the back end %q", execution.Backend)
	}
	arrays := []format.NamedArray{
		{Name: "offsets", Array: format.Array{Shape: []int{len(in.offsets)}, Data: in.offsets}},
		{Name: "sources", Array: format.Array{Shape: []int{len(in.sources)}, Data: in.sources}},
	}
	for name, t := range map[string]*fold.Tensor{"x": in.inputs.Src["x"], "w": in.inputs.Edge["w"], "result": out} {
		values, err := fold.Values[float32](ctx, t)
		if err != nil {
			return err
		}
		arrays = append(arrays, format.NamedArray{Name: name, Array: format.Array{Shape: t.Shape(), Data: values}})
	}
	return format.SaveNPZ(filepath.Join(folder, "workload.npz"), arrays)
}
