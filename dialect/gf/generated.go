package gf

import (
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/dialect/internal/check"
	"github.com/graphfold/graphfold/dialect/internal/generated"
	"github.com/graphfold/graphfold/mlir"
)

// The generated relations. The edges of a Stencil and a Radius have no numbers:
// an apply on one takes only Tagged edge fields, and has no results for each edge.
var (
	Ranges = generated.Ranges.Declare("gf.ranges", RelationType,
		"Destination i receives from the offsets[i+1] - offsets[i] sources from firsts[i] on: all pairs, a triangle, or blocks of those. "+
			"Edges are numbered in that order or, with origins, as origins[source] + i.")
	Stencil = generated.Stencil.Declare("gf.stencil", RelationType,
		"Destination i, of class c = classes[i], receives from i + deltas[p], with the tag taps[p], for p from offsets[c] to offsets[c+1]. "+
			"A class is the cells of a grid that lie alike to its borders; spans has, for each place in a line, how many cells from there on share one.")
	Ranked = generated.Ranked.Declare("gf.ranked", RelationType,
		"Each destination i receives from the k sources from position i * k on, such as its nearest in order.")
	Radius = generated.Radius.Declare("gf.radius", RelationType,
		"Destination rows[s], at centres[s], receives from the candidates within the cutoff, in no order. They are the runs from run_offsets[groups[s]] "+
			"to the next offset. A run is begin, end, image and self: the positions from begin to end in sources and in each axis of coordinates, "+
			"without s if self is 1. images is a shift and a tag for each image, or nothing. work is the running count of candidates, and capacity the most of a row.")
)

// Tagged is an edge field that follows from each edge's tag.
var Tagged = &mlir.OpDef{
	Name: "gf.tagged",
	Doc: "An edge field that is never stored: the row of a table at each edge's tag. That is its tap in a gf.stencil, " +
		"its image in a gf.radius, or its element of tags if those are given.",
	Operands: []mlir.ValueDef{{Name: "table", Type: gftensor.RowTensor}, {Name: "tags", Type: gftensor.IndexVector, Optional: true}},
	Results:  []mlir.ValueDef{{Name: "field", Type: gftensor.RowTensor}},
	Traits:   mlir.Pure,
	Verify: func(op mlir.Operation) error {
		return check.Types("a result", op.Results(), "its table is", mlir.TypesOf(op.Operands()[:1]))
	},
}
