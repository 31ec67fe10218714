// Package combine recognises the simple ways in which a reducer combines two states.
// Capture and the passes both ask here, so capture can foretell what a gradient will store.
package combine

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
)

// Ops returns, for each value of the next state, the one op that makes it from its like in both states, or nil.
// args starts with the two states, and definition gives the op and the operands of a value, if it has them.
func Ops[V comparable](args, next []V, definition func(V) (*gftensor.Op, []V)) []*gftensor.Op {
	ops := make([]*gftensor.Op, len(next))
	for i, v := range next {
		if op, operands := definition(v); len(operands) == 2 && slices.Contains(operands, args[i]) && slices.Contains(operands, args[len(next)+i]) {
			ops[i] = op
		}
	}
	return ops
}

// OpsOf is Ops for a combine region.
func OpsOf(region mlir.Region) []*gftensor.Op {
	return Ops(region.First().Arguments(), region.First().Terminator().Operands(), func(v mlir.Value) (*gftensor.Op, []mlir.Value) {
		if v.IsArgument() {
			return nil, nil
		}
		return gftensor.OpOf(v.DefiningOp()), v.DefiningOp().Operands()
	})
}

// IsExtreme reports whether an op picks the larger or the smaller.
func IsExtreme(op *gftensor.Op) bool { return op == gftensor.Maximum || op == gftensor.Minimum }

// NeedsScan reports whether the gradient of floats that an op combines has to store each edge's state, unless their reducer has a share.
func NeedsScan(op *gftensor.Op) bool { return op != gftensor.Add && !IsExtreme(op) }
