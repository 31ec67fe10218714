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
		tensor := dim.Operand(0)
		if tensor.IsArgument() && !edit.IsLoop(tensor.Block().Parent()) || !gftensor.RowTensor.Accepts(tensor.Type()) || !edit.IsIndex(dim.Operand(1), 0) {
			return false, nil
		}
		r.ReplaceOp(dim, rowsOf(r.Builder, tensor))
		return true, nil
	}),
}

// rowsOf returns the leading size of a dynamic tensor. One that a loop carries keeps its size.
func rowsOf(b mlir.Builder, tensor mlir.Value) mlir.Value {
	if loop, sources := sourcesOf(tensor); len(sources) > 0 && (sources[0].IsArgument() || !edit.DefinedIn(loop, sources[0])) {
		return rowsOf(b, sources[0])
	}
	op := tensor.DefiningOp()
	h := host{Builder: std.On(b), length: func(array mlir.Value) mlir.Value { return rowsOf(b, array) }}
	var how walk
	var operands []mlir.Value
	var kind gfiter.Kind
	switch entry := tensorOpOf(tensor); {
	case entry != nil && op.NumOperands() > len(entry.Operands):
		return op.Operand(len(entry.Operands))
	case entry != nil:
		return rowsOf(b, op.Operand(slices.IndexFunc(op.Operands(), edit.IsDynamic)))
	case gf.Pop.Is(op) && op.NumOperands() > 1:
		return op.Operand(1)
	case gf.Halo.Is(op) || gf.HaloSum.Is(op):
		return op.Operand(2)
	case gf.AllReduce.Is(op):
		return rowsOf(b, op.Operand(0))
	case gf.Map.Is(op):
		return op.Operand(0)
	case gf.Apply.Is(op) || gf.Scan.Is(op):
		rows, _, _ := gf.Parts(op, op.Results())
		if gf.Scan.Is(op) {
			rows = gf.Scan.Group(op, "initial")
		}
		if kind = gfiter.PerEdge; tensor.Index() < len(rows) {
			kind = gfiter.PerRow
		}
		var space *mlir.OpDef
		if space, operands = resolveRelation(op.Operand(0)); space != nil {
			how = walks[space.Name]
		}
	case gfiter.Traverse.Is(op):
		h.space, kind = op.Operand(0).DefiningOp(), gfiter.KindsOf(op)[tensor.Index()]
		how, operands = walks[h.space.Name()], h.space.Operands()
	}
	switch {
	case kind == gfiter.PerRow && how.rows != nil:
		return how.rows(h, operands)
	case kind == gfiter.PerEdge && how.edges != nil:
		return how.edges(h, operands)
	}
	return gftensor.Builder{Builder: b}.Rows(tensor)
}
