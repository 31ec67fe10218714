package gfiter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/dialect/internal/check"
	"github.com/graphfold/graphfold/mlir"
)

// Traverse visits the rows of a space.
var Traverse = &mlir.OpDef{
	Name: "gf_iter.traverse",
	Doc: "Runs row for each row of the space, in any order, and stacks what it yields. " +
		"The region may use outer tensors of static shape whole, and gathers from the others. " +
		"kinds says of each result whether it has a row for each \"row\", the default; for each \"edge\"; " +
		"or for each of some blocks of rows, with the \"partial\" sum of the value there, in f64.",
	Operands:   []mlir.ValueDef{{Name: "space", Type: SpaceType.Constraint()}},
	Results:    []mlir.ValueDef{{Name: "results", Type: gftensor.AnyTensor, Variadic: true}},
	Properties: append([]mlir.PropertyDef{{Name: "kinds", Constraint: mlir.ArrayOf(mlir.AnyStringAttr), Optional: true}}, check.Description...),
	Regions:    []mlir.RegionDef{{Name: "row", Terminator: "gf_iter.yield"}},
	Traits:     mlir.Pure | mlir.RecursiveEffects,
	Verify:     verifyTraverse,
}

// A Kind says what the rows of a traversal's result stand for.
type Kind string

// The kinds of result.
const (
	PerRow  Kind = "row"
	PerEdge Kind = "edge"
	Partial Kind = "partial"
)

// KindsOf returns the kind of each result of a traversal.
func KindsOf(traverse mlir.Operation) []Kind {
	attr := traverse.Attr("kinds")
	if attr.IsNil() {
		return slices.Repeat([]Kind{PerRow}, traverse.NumResults())
	}
	var kinds []Kind
	for _, name := range attr.Elements() {
		kinds = append(kinds, Kind(name.Str()))
	}
	return kinds
}

// ResultType returns the type of a result of this kind, from that of the value that a traversal of the space yields.
func (k Kind) ResultType(space, yielded mlir.Value) mlir.Type {
	t := gftensor.TypeOf(yielded)
	if k == PerRow && Single.Is(space.DefiningOp()) {
		return yielded.Type()
	} else if k == Partial {
		t.DType = gftensor.Float64
	}
	return t.Rows(gftensor.Dynamic).MLIR(yielded.Context())
}

// IsLoop reports whether op is a Reduce or a Scan.
func IsLoop(op mlir.Operation) bool { return op.Is("gf_iter.reduce") || op.Is("gf_iter.scan") }

// IsStream reports whether v is a result of a loop that stands for a value of every edge.
func IsStream(v mlir.Value) bool {
	return IsLoop(v.DefiningOp()) && v.Index() >= v.DefiningOp().NumOperands()
}

var inEdge = []string{"gf_iter.gather", "gf_iter.lookup", "gf_iter.position", "gf_iter.tag", "gf_iter.yield"}

// Reduce combines a value from each edge of the current row.
var Reduce = &mlir.OpDef{
	Name: "gf_iter.reduce",
	Doc: "Runs edge for each edge of the current row, with its source and its number, and combines what it " +
		"yields. The identity must be the unit of combine, since a lowering may use it many times. What edge " +
		"yields after the state is a stream: the traversal may yield it, as a result for each edge or as a partial sum.",
	Operands:   []mlir.ValueDef{{Name: "identity", Type: gftensor.StaticTensor, Variadic: true}},
	Results:    []mlir.ValueDef{{Name: "state", Type: gftensor.StaticTensor, Variadic: true}},
	Properties: []mlir.PropertyDef{check.Commutative},
	Regions:    []mlir.RegionDef{{Name: "edge", Terminator: "gf_iter.yield"}, {Name: "combine", Terminator: "gf_iter.yield"}},
	Traits:     mlir.Pure | mlir.RecursiveEffects,
	Parents:    []string{"gf_iter.traverse"},
	Verify: func(op mlir.Operation) error {
		return check.Accumulation(op, op.Operands(), "edge", 2, inEdge...)
	},
}

// Scan carries a state through the edges of the current row.
var Scan = &mlir.OpDef{
	Name: "gf_iter.scan",
	Doc: "Runs edge for each edge of the current row, in order or in reverse, with its source, its number and the state. " +
		"edge yields the next state, and then streams as in gf_iter.reduce.",
	Operands:   []mlir.ValueDef{{Name: "initial", Type: gftensor.StaticTensor, Variadic: true}},
	Results:    []mlir.ValueDef{{Name: "state", Type: gftensor.StaticTensor, Variadic: true}},
	Properties: []mlir.PropertyDef{check.Reverse},
	Regions:    []mlir.RegionDef{{Name: "edge", Terminator: "gf_iter.yield"}},
	Traits:     mlir.Pure | mlir.RecursiveEffects,
	Parents:    []string{"gf_iter.traverse"},
	Verify:     func(op mlir.Operation) error { return check.Recurrence(op, op.Operands(), "edge", 2, inEdge...) },
}

// Gather reads one row of a tensor.
var Gather = &mlir.OpDef{
	Name: "gf_iter.gather", Doc: "The row at the current row, source or edge, of a tensor that has one for each and no more.",
	Operands: []mlir.ValueDef{{Name: "tensor", Type: gftensor.RowTensor}, {Name: "index", Type: mlir.AnyIndex}},
	Results:  []mlir.ValueDef{{Name: "row", Type: gftensor.StaticTensor}},
	Traits:   mlir.Pure,
	Parents:  insideTraversal,
	Verify: func(op mlir.Operation) error {
		return cmp.Or(checkIndex(op.Operand(1)), checkRow(op))
	},
}

// Lookup reads any row of a tensor.
var Lookup = &mlir.OpDef{
	Name: "gf_iter.lookup", Doc: "The row of a tensor at a computed position, or zeros if it has no such row.",
	Operands: []mlir.ValueDef{{Name: "tensor", Type: gftensor.RowTensor}, {Name: "position", Type: check.Position}},
	Results:  []mlir.ValueDef{{Name: "row", Type: gftensor.StaticTensor}},
	Traits:   mlir.Pure, Parents: insideTraversal, Verify: checkRow,
}

func checkRow(op mlir.Operation) error {
	return check.Types("a result", op.Results(), "one row is", []mlir.Type{gftensor.TypeOf(op.Operand(0)).Row().MLIR(op.Context())})
}

// Position is an index as a value.
var Position = &mlir.OpDef{
	Name: "gf_iter.position", Doc: "The number of the current row, source or edge.",
	Operands: []mlir.ValueDef{{Name: "index", Type: mlir.AnyIndex}},
	Results:  []mlir.ValueDef{{Name: "position", Type: check.Position}},
	Traits:   mlir.Pure,
	Parents:  insideTraversal,
	Verify:   func(op mlir.Operation) error { return checkIndex(op.Operand(0)) },
}

func checkIndex(index mlir.Value) error {
	if index.DefiningOp().Is("gf_iter.tag") {
		return nil
	}
	if owner := index.Block().Parent(); !index.IsArgument() || !slices.ContainsFunc(insideTraversal, owner.Is) {
		return errors.New("needs the index of the current row, source or edge")
	}
	return nil
}

func verifyTraverse(op mlir.Operation) error {
	ctx, space, row := op.Context(), op.Operand(0).DefiningOp(), op.Region(0)
	if !IsRelation(space) && !isOneOf(space, Rows, Blocks, Single) {
		return errors.New("needs a space that an op of gf_iter defines")
	}
	hasEdges := !Rows.Is(space) && space.NumOperands() > 0
	for _, inner := range row.First().Operations() {
		if IsLoop(inner) && !hasEdges {
			return inner.Errorf("is in a traversal of rows that have no edges")
		}
		if IsLoop(inner) && inner.NumRegions() > 0 && !inner.Region(0).IsEmpty() {
			if err := verifyEdgeUses(space, inner); err != nil {
				return err
			}
		}
		for _, result := range inner.Results() {
			if IsStream(result) && slices.ContainsFunc(result.Users(), func(user mlir.Operation) bool { return user != row.First().Terminator() }) {
				return inner.Errorf("has a stream that is used other than by its traversal's yield")
			}
		}
	}
	stacked, err := stackedTypes(op)
	return cmp.Or(
		err,
		check.Types("row arguments", row.First().Arguments(), "it gets", []mlir.Type{ctx.Index()}),
		check.Types("results", op.Results(), "its yield gives", stacked),
		check.Body("row", row, append([]string{"gf_iter.reduce", "gf_iter.scan"}, inEdge...)...),
	)
}

func stackedTypes(traverse mlir.Operation) ([]mlir.Type, error) {
	kinds := KindsOf(traverse)
	if len(kinds) != traverse.NumResults() {
		return nil, errors.New("needs a kind for each result")
	}
	var types []mlir.Type
	for i, v := range check.Yielded(traverse.Region(0)) {
		kind := PerRow
		if i < len(kinds) {
			kind = kinds[i]
		}
		switch {
		case kind != PerRow && kind != PerEdge && kind != Partial:
			return nil, fmt.Errorf("has a result of the kind %q, which is not row, edge or partial", kind)
		case kind == Partial && !gftensor.Floats.Has(gftensor.TypeOf(v).DType):
			return nil, errors.New("has a partial sum that is of neither f32 nor f64")
		case kind != Partial && IsStream(v) != (kind == PerEdge):
			return nil, errors.New("must yield a stream for each result of the kind edge, and none for the kind row")
		}
		types = append(types, kind.ResultType(traverse.Operand(0), v))
	}
	return types, nil
}
