package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// CutStages decides which pointwise values of a launch are kept and which are
// computed where they are read. It keeps those that would be computed again and
// again: one read in an inner loop, one that is broadcast, and one that several
// stages read. Reductions and stores end a stage by themselves.
var CutStages = mlir.Pass{
	Name: "gf-cut-stages", Anchor: "builtin.module",
	Doc: "Cut each kernel into stages, so that no value is computed twice",
	Run: edit.Once(gfkernel.Launch.Name, cutStages),
}

func cutStages(launch mlir.Operation, r *mlir.Rewriter) (bool, error) {
	var ops []mlir.Operation
	launch.Walk(func(op mlir.Operation) { ops = append(ops, op) })
	// sink maps an op that is computed on demand to the op whose loop computes it.
	sink := map[mlir.Operation]mlir.Operation{}
	var staged []mlir.Operation
	for _, op := range slices.Backward(ops) {
		entry := gftensor.OpOf(op)
		if entry == nil || entry.Kind != gftensor.Pointwise {
			continue
		}
		if reader, only := onlySink(op, sink); only {
			sink[op] = reader
			continue
		}
		value := op.Result(0)
		stage := std.On(r.After(op).At(op.Location())).Op(gfkernel.Stage.Name, value.Type(), value)
		r.ReplaceAllUses(value, stage)
		r.ModifyInPlace(stage.DefiningOp(), func() { stage.DefiningOp().SetOperand(0, value) })
		sink[op], staged = stage.DefiningOp(), append(staged, op)
	}
	return len(staged) > 0, nil
}

// onlySink returns the op in whose loop each element of op's result is wanted exactly once, if there is one.
func onlySink(op mlir.Operation, sinks map[mlir.Operation]mlir.Operation) (sink mlir.Operation, only bool) {
	elements := gftensor.TypeOf(op.Result(0)).Shape.Elements()
	for _, user := range op.Result(0).Users() {
		reader, onDemand := sinks[user]
		if !onDemand {
			reader = user
		}
		widens := (onDemand || user.Is("gf_tensor.broadcast")) && gftensor.TypeOf(user.Result(0)).Shape.Elements() > elements
		if user.Block() != op.Block() || widens || !sink.IsNil() && reader != sink {
			return mlir.Operation{}, false
		}
		sink = reader
	}
	return sink, true
}
