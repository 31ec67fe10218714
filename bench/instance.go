package main

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/dataio"
	"github.com/graphfold/graphfold/internal/shareddata"
)

// An instance is a workload with its data.
type instance struct {
	workload
	offsets, sources []int32
	graph            *fold.Graph
	names            []string
	inputs           fold.Data
	// step is set if the model has a trainer.
	step *fold.Jitted
}

func (w workload) drawDegree(rng *rand.Rand) int {
	switch percentile := rng.IntN(100); {
	case !w.skewed:
		return cmp.Or(w.degree, 16)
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
		for range w.drawDegree(rng) {
			in.sources = append(in.sources, rng.Int32N(int32(w.nodes)))
		}
		in.offsets = append(in.offsets, int32(len(in.sources)))
	}
	given, err := in.readFile(ctx)
	if err != nil {
		return nil, err
	}
	if in.graph, err = fold.FromCSR(in.offsets, in.sources); err != nil {
		return nil, err
	}
	for seed, spec := range w.model.inputs(len(in.offsets)-1, len(in.sources)) {
		t := given[spec.name]
		if t == nil {
			t = spec.draw(uint64(seed))
		}
		if err := in.addInput(ctx, spec.name, t); err != nil {
			return nil, err
		}
	}
	if w.model.prepare != nil {
		prepared := w.model.prepare(in.graph, in.inputs)
		for _, t := range prepared {
			if err := t.Realize(ctx); err != nil {
				return nil, err
			}
		}
		maps.Copy(in.inputs, prepared)
	}
	if w.model.trainer != nil {
		in.step, err = w.model.trainer(in.graph, in.inputs, true)
	}
	return in, err
}

func (spec input) draw(seed uint64) *fold.Tensor {
	if spec.deviation > 0 {
		return fold.Randn(fold.Float32, seed, spec.shape...).Mul(spec.deviation)
	}
	return fold.Rand(fold.Float32, seed, spec.shape...)
}

func (in *instance) addInput(ctx context.Context, name string, t *fold.Tensor) error {
	err := t.Realize(ctx)
	if in.train {
		t = t.RequiresGrad()
	}
	in.names, in.inputs[name] = append(in.names, name), t
	return err
}

// readFile takes the graph from the workload's file, if it has one, and returns the file's arrays.
func (in *instance) readFile(ctx context.Context) (fold.Data, error) {
	if in.file == "" {
		return nil, nil
	}
	path, err := shareddata.Locate(in.file)
	if err != nil {
		return nil, err
	}
	if filepath.Ext(path) == ".obj" {
		points, err := dataio.ReadPoints(ctx, path, dataio.PointOptions{})
		if err != nil {
			return nil, err
		}
		return fold.Data{"positions": points.Positions}, nil
	}
	data, err := dataio.ReadGraph(ctx, path, dataio.GraphOptions{})
	if err != nil {
		return nil, err
	}
	offsets, sources := data.Graph.ResolveCSR()
	if err := in.setEdges(ctx, offsets, sources); err != nil || filepath.Ext(path) != ".npz" {
		return nil, err
	}
	return readArrays(ctx, path)
}

func (in *instance) setEdges(ctx context.Context, offsets, sources *fold.Tensor) error {
	var offsetsErr, sourcesErr error
	in.offsets, offsetsErr = fold.Values[int32](ctx, offsets.AsType(fold.Int32))
	in.sources, sourcesErr = fold.Values[int32](ctx, sources.AsType(fold.Int32))
	return cmp.Or(offsetsErr, sourcesErr)
}

// call is what is timed: the public call, on a fresh expression, up to realized results.
func (in *instance) call(ctx context.Context) ([]*fold.Tensor, error) {
	if in.step != nil {
		return in.step.Call(ctx)
	}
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

func elements(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// tensorBytes returns the size of the inputs and of a call's results.
func (in *instance) tensorBytes(ctx context.Context) (bytes int, err error) {
	tensors, err := in.call(ctx)
	for _, t := range slices.AppendSeq(tensors, maps.Values(in.inputs)) {
		bytes += int(t.DType().Bytes()) * elements(t.Shape())
	}
	return bytes, err
}
