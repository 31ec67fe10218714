package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/mlir"
)

// HoistRowInvariants moves what does not depend on the edge out of each
// gf_iter.reduce. The moved work also runs for rows with no edge, which is
// harmless: it is pure, never traps, and reaches a result only through an edge.
var HoistRowInvariants = mlir.Pass{
	Name: "gf-hoist-row-invariants", Anchor: "builtin.module",
	Doc: "Compute what depends on the destination alone once per row",
	Run: once(gfiter.Reduce.Name, hoistRowInvariants),
}

func hoistRowInvariants(reduce mlir.Operation, r *mlir.Rewriter) (bool, error) {
	var hoisted []mlir.Operation
	for _, op := range reduce.Region(0).First().Operations() {
		varies := slices.ContainsFunc(op.Operands(), func(v mlir.Value) bool { return definedIn(reduce, v) })
		if !varies && !gfiter.Yield.Is(op) {
			r.Move(op)
			hoisted = append(hoisted, op)
		}
	}
	if names := summary(hoisted); names != "" {
		r.ModifyInPlace(reduce.Parent(), func() { note(reduce.Parent(), "hoisted to once per row: %s", names) })
	}
	return len(hoisted) > 0, nil
}
