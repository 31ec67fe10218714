// Package gf is the gf dialect: which graph, and which computation on it.
// Nothing here says in what order edges are visited or where values live.
package gf

import (
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/dialect/internal/check"
	"github.com/graphfold/graphfold/mlir"
)

// Dialect is the gf dialect.
var Dialect = &mlir.Dialect{
	Name: "gf", Doc: "Relations, reducers and message passing.",
	Types: []*mlir.TypeDef{RelationType},
	Ops:   []*mlir.OpDef{Relation, Reducer, Apply, Yield},
}

// RelationType is the type of a set of edges from sources to destinations.
var RelationType = &mlir.TypeDef{Name: "gf.relation", Doc: "A set of edges from sources to destinations."}

// Relation is a stored graph.
var Relation = &mlir.OpDef{
	Name: "gf.relation",
	Doc: "A stored graph: destination i receives from sources[offsets[i]:offsets[i+1]]. With order, " +
		"the edge at position p is edge order[p] of the edge fields. The arrays must have been checked.",
	Operands: []mlir.ValueDef{
		{Name: "num_src", Type: mlir.AnyIndex},
		{Name: "offsets", Type: gftensor.IndexVector},
		{Name: "sources", Type: gftensor.IndexVector},
		{Name: "order", Type: gftensor.IndexVector, Optional: true},
	},
	Results: []mlir.ValueDef{{Name: "relation", Type: RelationType.Constraint()}},
	Traits:  mlir.Pure,
	Verify:  func(op mlir.Operation) error { return check.Indices(op.Operands()[1:]) },
}

// Yield ends the regions of Reducer and Apply.
var Yield = check.Yield("gf.yield", "gf.reducer", "gf.apply")
