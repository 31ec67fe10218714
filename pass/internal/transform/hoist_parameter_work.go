package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// HoistParameterWork moves what depends on parameters alone, such as the
// transpose of a weight in a gradient, from the rows of a traversal to before
// it. It needs row invariants hoisted, and leaves whole-tensor ops to be lowered.
var HoistParameterWork = mlir.Pass{
	Name: "gf-hoist-parameter-work", Anchor: "builtin.module",
	Doc: "Compute what depends on parameters alone once",
	Run: edit.Once(gfiter.Traverse.Name, hoistParameterWork),
}

// registerElements is the size of a value that is cheaper to leave to LLVM than to give a kernel.
const registerElements = 16

func hoistParameterWork(traverse mlir.Operation, r *mlir.Rewriter) (bool, error) {
	if gfiter.Single.Is(traverse.Operand(0).DefiningOp()) {
		return false, nil
	}
	var invariant []mlir.Operation
	var costly []mlir.Value
	fixed := map[mlir.Value]bool{}
	varies := func(v mlir.Value) bool { return !fixed[v] && edit.DefinedIn(traverse, v) }
	large := func(v mlir.Value) bool { return gftensor.TypeOf(v).Shape.Elements() > registerElements }
	for _, op := range edit.Body(traverse.Region(0).First()) {
		entry := gftensor.OpOf(op)
		if entry == nil || slices.ContainsFunc(op.Operands(), varies) {
			continue
		}
		invariant, fixed[op.Result(0)] = append(invariant, op), true
		free := entry == gftensor.Reshape || entry == gftensor.Broadcast || op.NumOperands() == 0
		if !free && (large(op.Result(0)) || slices.ContainsFunc(op.Operands(), large)) {
			costly = append(costly, op.Result(0))
		}
	}
	hoisted, _ := edit.Live(invariant, costly)
	for _, op := range hoisted {
		r.Move(op)
	}
	if names := edit.Summary(hoisted); names != "" {
		r.ModifyInPlace(traverse, func() { edit.Note(traverse, "hoisted to once: %s", names) })
	}
	return len(hoisted) > 0, nil
}
