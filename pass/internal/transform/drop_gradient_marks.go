package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// DropGradientMarks needs every gradient to have been derived. It leaves no
// gf_tensor.detach, gf_tensor.known, gf.root or gf.reversible, and so lets what only
// stood for a derivative die.
var DropGradientMarks = mlir.Pass{
	Name: "gf-drop-gradient-marks", Anchor: "builtin.module",
	Doc: "Remove the ops that only steer gradients",
	Run: func(module mlir.Operation, _ mlir.Options) (err error) {
		module.Walk(func(op mlir.Operation) {
			if gftensor.Grad.Is(op) {
				err = op.Errorf("has not been derived; run gf-tensor-vjp first")
			}
		})
		if err != nil {
			return err
		}
		// An outer root goes last, with what is in its regions.
		for _, root := range slices.Backward(edit.All(module, gf.Root.Is)) {
			for i, result := range root.Results() {
				result.ReplaceAllUsesWith(root.Operand(i))
			}
			root.Erase()
		}
		return mlir.ApplyOnce(module, passOn("gf_tensor.detach", 0), passOn("gf_tensor.known", 1), passOn(gf.Reversible.Name, 0))
	},
}

func passOn(root string, operand int) mlir.Pattern {
	return mlir.Pattern{Root: root, Rewrite: func(op mlir.Operation, r *mlir.Rewriter) (bool, error) {
		r.ReplaceOp(op, op.Operand(operand))
		return true, nil
	}}
}
