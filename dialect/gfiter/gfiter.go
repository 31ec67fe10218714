// Package gfiter is the gf_iter dialect: the order in which a relation, or the
// rows of a tensor, are visited. Reducers are inlined, each read of a field is
// an explicit gather, and work sits in the outermost loop that it can. Values
// are still tensors.
package gfiter

import (
	"errors"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/dialect/internal/check"
	"github.com/graphfold/graphfold/mlir"
)

// Dialect is the gf_iter dialect.
var Dialect = &mlir.Dialect{
	Name: "gf_iter", Doc: "Traversals of rows and of their edges.",
	Types: []*mlir.TypeDef{SpaceType},
	Ops: []*mlir.OpDef{
		CompressedRows, Ranges, Stencil, Ranked, Neighbourhoods, Rows, Blocks, Single,
		Traverse, Reduce, Scan, Gather, Lookup, Position, Tag, Yield,
	},
}

// SpaceType is the type of what a traversal visits.
var SpaceType = &mlir.TypeDef{Name: "gf_iter.space", Doc: "Rows, each with a sequence of edges."}

var spaceResult = []mlir.ValueDef{{Name: "space", Type: SpaceType.Constraint()}}

// The spaces.
var (
	CompressedRows = &mlir.OpDef{
		Name: "gf_iter.compressed_rows",
		Doc:  "Row i has the edges at positions offsets[i] to offsets[i+1], in that order; see gf.relation.",
		Operands: []mlir.ValueDef{
			{Name: "offsets", Type: gftensor.IndexVector},
			{Name: "sources", Type: gftensor.IndexVector},
			{Name: "order", Type: gftensor.IndexVector, Optional: true},
		},
		Results: spaceResult, Traits: mlir.Pure,
		Verify: func(op mlir.Operation) error { return check.Indices(op.Operands()) },
	}
	Rows = &mlir.OpDef{
		Name: "gf_iter.rows", Doc: "count rows with no edges.",
		Operands: []mlir.ValueDef{{Name: "count", Type: mlir.AnyIndex}},
		Results:  spaceResult, Traits: mlir.Pure,
	}
	Blocks = &mlir.OpDef{
		Name: "gf_iter.blocks", Doc: "Cuts count items into rows of size items. An item is its own source and edge.",
		Operands:   []mlir.ValueDef{{Name: "count", Type: mlir.AnyIndex}},
		Properties: []mlir.PropertyDef{{Name: "size", Constraint: mlir.AnyIntAttr}},
		Results:    spaceResult, Traits: mlir.Pure,
		Verify: func(op mlir.Operation) error {
			if size := op.Attr("size").Int(); size < 1 || size > 1<<30 {
				return errors.New("needs a size from 1 to 2^30")
			}
			return nil
		},
	}
	Single = &mlir.OpDef{
		Name: "gf_iter.single", Doc: "One row with count items, or with none. Its traversal's results have no axis of rows.",
		Operands: []mlir.ValueDef{{Name: "count", Type: mlir.AnyIndex, Optional: true}},
		Results:  spaceResult, Traits: mlir.Pure,
	}
)

var insideTraversal = []string{"gf_iter.traverse", "gf_iter.reduce", "gf_iter.scan"}

// Yield ends the regions of Traverse, Reduce and Scan.
var Yield = check.Yield("gf_iter.yield", insideTraversal...)
