package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/dataio"
	"github.com/graphfold/graphfold/internal/format"
)

const (
	savedFile = "workload.npz"
	// checkedSteps is how long a trainer runs, without dropout, before the peers check it.
	checkedSteps = 3
)

// checked returns the results that the peers must reproduce.
func (in *instance) checked(ctx context.Context) (results []*fold.Tensor, err error) {
	if in.model.trainer == nil {
		return in.call(ctx)
	}
	step, err := in.model.trainer(in.graph, in.inputs, false)
	for i := 0; i < checkedSteps && err == nil; i++ {
		results, err = step.Call(ctx)
	}
	return results, err
}

// save writes the inputs, and our results for the peers to check, into a folder.
func (in *instance) save(ctx context.Context, folder string) error {
	results, err := in.checked(ctx)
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
		values, err := fold.Values[float32](ctx, t.AsType(fold.Float32))
		if err != nil {
			return err
		}
		arrays = append(arrays, format.NamedArray{Name: name, Array: format.Array{Shape: t.Shape(), Data: values}})
	}
	return format.SaveNPZ(filepath.Join(folder, savedFile), arrays)
}

// load returns the instance that was saved in a folder. Unlike drawing the inputs, it compiles nothing.
func (w workload) load(ctx context.Context, folder string) (*instance, error) {
	arrays, err := readArrays(ctx, filepath.Join(folder, savedFile))
	if err != nil {
		return nil, err
	}
	in := &instance{workload: w, inputs: fold.Data{}}
	if err := in.setEdges(ctx, arrays["offsets"], arrays["sources"]); err != nil {
		return nil, err
	}
	for i, spec := range w.model.inputs(len(in.offsets)-1, len(in.sources)) {
		if err := in.addInput(ctx, spec.name, arrays[fmt.Sprint("input", i)]); err != nil {
			return nil, err
		}
	}
	in.graph, err = fold.FromCSR(in.offsets, in.sources)
	return in, err
}

func readArrays(ctx context.Context, path string) (fold.Data, error) {
	contents, err := dataio.Load(ctx, path)
	if err != nil {
		return nil, err
	}
	arrays := fold.Data{}
	for _, member := range contents.Members {
		arrays[member.Name] = member.Tensor
	}
	return arrays, nil
}
