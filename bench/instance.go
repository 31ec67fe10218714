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

// An instance is a workload with its data.
type instance struct {
	workload
	offsets, sources []int32
	graph            *fold.Graph
	names            []string
	inputs           fold.Data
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

func (w workload) instantiate(ctx context.Context) (in *instance, err error) {
	rng := rand.New(rand.NewPCG(1, 2))
	in = &instance{workload: w, offsets: []int32{0}, sources: []int32{}, inputs: fold.Data{}}
	for range w.nodes {
		for range w.degree(rng) {
			in.sources = append(in.sources, rng.Int32N(int32(w.nodes)))
		}
		in.offsets = append(in.offsets, int32(len(in.sources)))
	}
	for seed, spec := range w.model.inputs(w.nodes, len(in.sources)) {
		t := fold.Rand(fold.Float32, uint64(seed), spec.shape...)
		if spec.deviation > 0 {
			t = fold.Randn(fold.Float32, uint64(seed), spec.shape...).Mul(spec.deviation)
		}
		if err := t.Realize(ctx); err != nil {
			return nil, err
		}
		if w.train {
			t = t.RequiresGrad()
		}
		in.names, in.inputs[spec.name] = append(in.names, spec.name), t
	}
	if in.graph, err = fold.FromCSR(in.offsets, in.sources); err != nil || w.model.prepare == nil {
		return in, err
	}
	for name, t := range w.model.prepare(in.graph) {
		if err := t.Realize(ctx); err != nil {
			return nil, err
		}
		in.inputs[name] = t
	}
	return in, nil
}

// call is what is timed: the public call, on a fresh expression, up to realized results.
func (in *instance) call(ctx context.Context) ([]*fold.Tensor, error) {
	out, err := in.model.forward(ctx, in.graph, in.inputs)
	if err != nil {
		return nil, err
	}
	results := []*fold.Tensor{out}
	if in.train {
		var inputs []*fold.Tensor
		for _, name := range in.names {
			inputs = append(inputs, in.inputs[name])
		}
		gradients, err := fold.Grad(out.Mul(out).Sum(), inputs)
		if err != nil {
			return nil, err
		}
		results = append(results, gradients...)
	}
	return results, fold.Realize(ctx, results...)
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

// save writes the inputs, and our results for the peers to check, into a folder.
func (in *instance) save(ctx context.Context, folder string) error {
	results, err := in.call(ctx)
	if err != nil {
		return err
	}
	tensors := fold.Data{}
	for i, result := range results {
		if execution, _ := result.Execution(); execution.Backend != "cpu-llvm" {
			return fmt.Errorf("the kernel ran on the back end %q", execution.Backend)
		}
		tensors[fmt.Sprint("result", i)] = result
	}
	for i, name := range in.names {
		tensors[fmt.Sprint("input", i)] = in.inputs[name]
	}
	arrays := []format.NamedArray{
		{Name: "offsets", Array: format.Array{Shape: []int{len(in.offsets)}, Data: in.offsets}},
		{Name: "sources", Array: format.Array{Shape: []int{len(in.sources)}, Data: in.sources}},
	}
	for name, t := range tensors {
		values, err := fold.Values[float32](ctx, t)
		if err != nil {
			return err
		}
		arrays = append(arrays, format.NamedArray{Name: name, Array: format.Array{Shape: t.Shape(), Data: values}})
	}
	return format.SaveNPZ(filepath.Join(folder, "workload.npz"), arrays)
}
