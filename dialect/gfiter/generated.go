package gfiter

import (
	"errors"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/dialect/internal/generated"
	"github.com/graphfold/graphfold/mlir"
)

// The spaces of the generated relations.
var (
	Ranges = generated.Ranges.Declare("gf_iter.ranges", SpaceType,
		"Each row has consecutive sources, which neighbouring rows share, so that a tile of rows can take them a block at a time; see gf.ranges.")
	Stencil = generated.Stencil.Declare("gf_iter.stencil", SpaceType, "Each row has the taps of its class, in order; see gf.stencil.")
	Ranked  = generated.Ranked.Declare("gf_iter.ranked", SpaceType, "Each row has k edges, in order; see gf.ranked.")
	// Neighbourhoods has the operands at the positions below.
	Neighbourhoods = generated.Radius.Declare("gf_iter.neighbourhoods", SpaceType,
		"Rows go in the order of their cells. Each first filters its candidates, and has the hits as edges; see gf.radius.")
)

// The positions of the operands of Neighbourhoods. After these come the runs, the coordinates, and any shifts and tags.
const (
	Capacity      = generated.Capacity
	SquaredCutoff = generated.SquaredCutoff
	RowOrder      = generated.Rows
	Work          = generated.Work
	Groups        = generated.Groups
	RunOffsets    = generated.RunOffsets
	Centres       = generated.Centres
	SourceOrder   = generated.Sources
)

func isOneOf(op mlir.Operation, defs ...*mlir.OpDef) bool {
	return slices.ContainsFunc(defs, func(def *mlir.OpDef) bool { return def.Is(op) })
}

// IsRelation reports whether a space is that of a graph.
func IsRelation(space mlir.Operation) bool {
	return isOneOf(space, CompressedRows, Ranges, Stencil, Ranked, Neighbourhoods)
}

// Tag is the tag of the current edge.
var Tag = &mlir.OpDef{
	Name: "gf_iter.tag", Doc: "The tag of the current edge, as an index to gather at; see gf.tagged.",
	Operands: []mlir.ValueDef{{Name: "edge", Type: mlir.AnyIndex}, {Name: "tags", Type: gftensor.IndexVector, Optional: true}},
	Results:  []mlir.ValueDef{{Name: "tag", Type: mlir.AnyIndex}},
	Traits:   mlir.Pure, Parents: []string{"gf_iter.reduce", "gf_iter.scan"},
	Verify: func(op mlir.Operation) error {
		if edge := op.Operand(0); !edge.IsArgument() || edge.Block() != op.Block() || edge.Index() != 1 {
			return errors.New("needs the index of the current edge")
		}
		return nil
	},
}

// verifyEdgeUses checks that a loop asks of its edges only what they have: numbers, an order, or tags.
func verifyEdgeUses(space, loop mlir.Operation) error {
	numbered := !isOneOf(space, Stencil, Neighbourhoods)
	tagged := Stencil.Is(space) || Neighbourhoods.Is(space) && space.NumOperands() > generated.Shifts
	if Neighbourhoods.Is(space) && loop.Attr("commutative").IsNil() {
		return loop.Errorf("needs its edges in order, but those of %s have none", space.Name())
	}
	edge := loop.Region(0).First()
	if edge.NumArguments() < 2 {
		return nil // Its own verifier says so.
	}
	for _, user := range edge.Argument(1).Users() {
		switch own := user.Is("gf_iter.tag") && user.NumOperands() == 1; {
		case own && !tagged:
			return user.Errorf("needs tags, since the edges of %s have none", space.Name())
		case !own && !numbered:
			return user.Errorf("needs the number of an edge, but those of %s have none", space.Name())
		}
	}
	if !numbered && slices.Contains(KindsOf(loop.Parent()), PerEdge) {
		return loop.Parent().Errorf("has a result for each edge, but those of %s have no numbers", space.Name())
	}
	return nil
}
