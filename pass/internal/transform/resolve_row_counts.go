package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// ResolveRowCounts traces each count of rows back to where it comes from, so
// that no tensor is computed, or kept from fusing, for its size alone.
var ResolveRowCounts = mlir.Pass{
	Name: "gf-resolve-row-counts", Anchor: "builtin.module", DependsOn: []string{"tensor", "arith"},
	Doc: "State the row counts of computed tensors in terms of the arguments",
	Run: edit.Once("tensor.dim", func(dim mlir.Operation, r *mlir.Rewriter) (bool, error) {
		tensor, axis := dim.Operand(0), dim.Operand(1).DefiningOp()
		if tensor.IsArgument() || !gftensor.RowTensor.Accepts(tensor.Type()) || !axis.Is("arith.constant") || axis.Attr("value").Int() != 0 {
			return false, nil
		}
		r.ReplaceOp(dim, rowsOf(r.Builder, tensor))
		return true, nil
	}),
}

// storedRelation returns the gf.relation behind a value, or nil.
func storedRelation(relation mlir.Value) mlir.Operation {
	op := relation.DefiningOp()
	for gf.Reversible.Is(op) {
		op = op.Operand(0).DefiningOp()
	}
	if !gf.Relation.Is(op) {
		return mlir.Operation{}
	}
	return op
}

// rowsOf returns the leading size of a dynamic tensor.
func rowsOf(b mlir.Builder, tensor mlir.Value) mlir.Value {
	op := tensor.DefiningOp()
	compressed := func(arrays []mlir.Value, perRow bool) mlir.Value {
		if perRow {
			return std.On(b).Add(rowsOf(b, arrays[0]), std.On(b).Index(-1))
		}
		return rowsOf(b, arrays[1])
	}
	switch entry := tensorOpOf(tensor); {
	case entry != nil && op.NumOperands() > len(entry.Operands):
		return op.Operand(len(entry.Operands))
	case entry != nil:
		return rowsOf(b, op.Operand(slices.IndexFunc(op.Operands(), edit.IsDynamic)))
	case gf.Map.Is(op):
		return op.Operand(0)
	case (gf.Apply.Is(op) || gf.Scan.Is(op)) && !storedRelation(op.Operand(0)).IsNil():
		rows, _, _ := gf.Parts(op, op.Results())
		if gf.Scan.Is(op) {
			rows = gf.Scan.Group(op, "initial")
		}
		return compressed(storedRelation(op.Operand(0)).Operands()[1:], tensor.Index() < len(rows))
	case gfiter.Traverse.Is(op):
		switch space, kind := op.Operand(0).DefiningOp(), gfiter.KindsOf(op)[tensor.Index()]; {
		case kind == gfiter.Partial:
		case gfiter.CompressedRows.Is(space):
			return compressed(space.Operands(), kind == gfiter.PerRow)
		case gfiter.Rows.Is(space) || kind == gfiter.PerEdge:
			return space.Operand(0)
		}
	}
	return gftensor.Builder{Builder: b}.Rows(tensor)
}
