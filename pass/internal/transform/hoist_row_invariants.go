package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// HoistRowInvariants moves what does not depend on the edge out of each loop
// over edges. The moved work also runs for rows with no edge, which is harmless:
// it is pure, never traps, and reaches a result only through an edge.
var HoistRowInvariants = mlir.Pass{
	Name: "gf-hoist-row-invariants", Anchor: "builtin.module",
	Doc: "Compute what depends on the destination alone once per row",
	Run: func(module mlir.Operation, _ mlir.Options) error {
		return mlir.ApplyOnce(module,
			mlir.Pattern{Root: gfiter.Reduce.Name, Rewrite: hoistRowInvariants}, mlir.Pattern{Root: gfiter.Scan.Name, Rewrite: hoistRowInvariants})
	},
}

func hoistRowInvariants(loop mlir.Operation, r *mlir.Rewriter) (bool, error) {
	var hoisted []mlir.Operation
	for _, op := range edit.Body(loop.Region(0).First()) {
		if !slices.ContainsFunc(op.Operands(), func(v mlir.Value) bool { return edit.DefinedIn(loop, v) }) {
			r.Move(op)
			hoisted = append(hoisted, op)
		}
	}
	if names := edit.Summary(hoisted); names != "" {
		r.ModifyInPlace(loop.Parent(), func() { edit.Note(loop.Parent(), "hoisted to once per row: %s", names) })
	}
	return len(hoisted) > 0, nil
}
