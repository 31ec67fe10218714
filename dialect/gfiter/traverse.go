package gfiter

import (
	"cmp"
	"errors"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/dialect/internal/check"
	"github.com/graphfold/graphfold/mlir"
)

// Traverse visits the rows of a space.
var Traverse = &mlir.OpDef{
	Name: "gf_iter.traverse",
	Doc: "Runs row for each row of the space, in any order, and stacks what it yields. " +
		"The region may use outer tensors of static shape whole, and gathers from the others.",
	Operands:   []mlir.ValueDef{{Name: "space", Type: SpaceType.Constraint()}},
	Results:    []mlir.ValueDef{{Name: "results", Type: gftensor.AnyTensor, Variadic: true}},
	Properties: check.Description,
	Regions:    []mlir.RegionDef{{Name: "row", Terminator: "gf_iter.yield"}},
	Traits:     mlir.Pure | mlir.RecursiveEffects,
	Verify:     verifyTraverse,
}

// Reduce combines a value from each edge of the current row.
var Reduce = &mlir.OpDef{
	Name: "gf_iter.reduce",
	Doc: "Runs edge for each edge of the current row, with its source and its number, and combines what it " +
		"yields. The identity must be the unit of combine, since a lowering may use it many times.",
	Operands:   []mlir.ValueDef{{Name: "identity", Type: gftensor.StaticTensor, Variadic: true}},
	Results:    []mlir.ValueDef{{Name: "state", Type: gftensor.StaticTensor, Variadic: true}},
	Properties: []mlir.PropertyDef{check.Commutative},
	Regions:    []mlir.RegionDef{{Name: "edge", Terminator: "gf_iter.yield"}, {Name: "combine", Terminator: "gf_iter.yield"}},
	Traits:     mlir.Pure | mlir.RecursiveEffects,
	Parents:    []string{"gf_iter.traverse"},
	Verify: func(op mlir.Operation) error {
		return check.Accumulation(op, op.Operands(), "edge", 2, "gf_iter.gather", "gf_iter.position", "gf_iter.yield")
	},
}

// Gather reads one row of a tensor.
var Gather = &mlir.OpDef{
	Name: "gf_iter.gather", Doc: "The row of a tensor at the current row, source or edge, which the tensor must have.",
	Operands: []mlir.ValueDef{{Name: "tensor", Type: gftensor.RowTensor}, {Name: "index", Type: mlir.AnyIndex}},
	Results:  []mlir.ValueDef{{Name: "row", Type: gftensor.StaticTensor}},
	Traits:   mlir.Pure,
	Parents:  []string{"gf_iter.traverse", "gf_iter.reduce"},
	Verify: func(op mlir.Operation) error {
		row := gftensor.TypeOf(op.Operand(0)).Row().MLIR(op.Context())
		return cmp.Or(checkIndex(op.Operand(1)), check.Types("a result", op.Results(), "one row is", []mlir.Type{row}))
	},
}

// Position is an index as a value.
var Position = &mlir.OpDef{
	Name: "gf_iter.position", Doc: "The number of the current row, source or edge.",
	Operands: []mlir.ValueDef{{Name: "index", Type: mlir.AnyIndex}},
	Results:  []mlir.ValueDef{{Name: "position", Type: check.Position}},
	Traits:   mlir.Pure,
	Parents:  []string{"gf_iter.traverse", "gf_iter.reduce"},
	Verify:   func(op mlir.Operation) error { return checkIndex(op.Operand(0)) },
}

func checkIndex(index mlir.Value) error {
	if owner := index.Block().Parent(); !index.IsArgument() || !owner.Is("gf_iter.traverse") && !owner.Is("gf_iter.reduce") {
		return errors.New("needs the index of the current row, source or edge")
	}
	return nil
}

func verifyTraverse(op mlir.Operation) error {
	ctx, space, row := op.Context(), op.Operand(0).DefiningOp(), op.Region(0)
	if !CompressedRows.Is(space) && !Rows.Is(space) && !Blocks.Is(space) && !Single.Is(space) {
		return errors.New("needs a space that an op of gf_iter defines")
	}
	hasEdges := !Rows.Is(space) && space.NumOperands() > 0
	for _, inner := range row.First().Operations() {
		if Reduce.Is(inner) && !hasEdges {
			return inner.Errorf("is in a traversal of rows that have no edges")
		}
	}
	stacked := mlir.TypesOf(check.Yielded(row))
	if !Single.Is(space) {
		for i, t := range gftensor.TypesOf(check.Yielded(row)) {
			stacked[i] = t.Rows(gftensor.Dynamic).MLIR(ctx)
		}
	}
	return cmp.Or(
		check.Types("row arguments", row.First().Arguments(), "it gets", []mlir.Type{ctx.Index()}),
		check.Types("results", op.Results(), "its yield gives", stacked),
		check.Body("row", row, "gf_iter.reduce", "gf_iter.gather", "gf_iter.position", "gf_iter.yield"),
	)
}
