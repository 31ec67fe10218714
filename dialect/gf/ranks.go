package gf

import (
	"errors"
	"fmt"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/dialect/internal/check"
	"github.com/graphfold/graphfold/mlir"
)

// The kinds of a gf.all_reduce and, with the last two, of a gf.collective.
const (
	AllSum  = "sum"
	AllMax  = "max"
	AllSame = "same"
	Extend  = "halo"
	Return  = "halo_sum"
)

func haloOp(kind, doc string) *mlir.OpDef {
	return &mlir.OpDef{
		Name: "gf." + kind, Doc: doc,
		Operands: []mlir.ValueDef{{Name: "input", Type: gftensor.RowTensor}, {Name: "part", Type: ObjectType.Constraint()}, {Name: "rows", Type: mlir.AnyIndex}},
		Results:  []mlir.ValueDef{{Name: "result", Type: gftensor.RowTensor}},
		Traits:   mlir.Pure,
		Verify: func(op mlir.Operation) error {
			return CheckCollective(kind, gftensor.TypeOf(op.Operand(0)), gftensor.TypeOf(op.Result(0)))
		},
	}
}

// The ops in which all ranks of a job take part. Each rank must reach them in the same order, which the passes keep.
var (
	Halo = haloOp(Extend, "Extends a tensor of the sources that this rank owns by its ghosts: the rows of other ranks that its part reads. "+
		"rows counts both. Its adjoint is gf.halo_sum.")
	HaloSum   = haloOp(Return, "Returns the ghost rows of an extended tensor to their owners, who add them in the order of the ranks. rows counts the owned ones.")
	AllReduce = &mlir.OpDef{
		Name: "gf.all_reduce",
		Doc: "The sum or the max of a tensor over all ranks, with the same bits on each, or for same whether all have the same bits. " +
			"A sum is its own adjoint, and the others have no gradient.",
		Operands:   []mlir.ValueDef{{Name: "input", Type: gftensor.AnyTensor}},
		Results:    []mlir.ValueDef{{Name: "result", Type: gftensor.AnyTensor}},
		Properties: []mlir.PropertyDef{check.OneOf("kind", AllSum, AllMax, AllSame)},
		Traits:     mlir.Pure,
		Verify: func(op mlir.Operation) error {
			return CheckCollective(op.Attr("kind").Str(), gftensor.TypeOf(op.Operand(0)), gftensor.TypeOf(op.Result(0)))
		},
	}
	Collective = &mlir.OpDef{
		Name: "gf.collective", Doc: "A gf.halo, a gf.halo_sum or a gf.all_reduce from one buffer into another.",
		Operands:   []mlir.ValueDef{{Name: "from", Type: aBuffer}, {Name: "to", Type: aBuffer}, {Name: "part", Type: ObjectType.Constraint(), Optional: true}},
		Properties: []mlir.PropertyDef{check.OneOf("kind", AllSum, AllMax, AllSame, Extend, Return)},
		Effects:    []mlir.Effect{{Kind: mlir.Read, On: "from"}, {Kind: mlir.Write, On: "to"}, {Kind: mlir.Write}},
		Verify: func(op mlir.Operation) error {
			kind := op.Attr("kind").Str()
			if (kind == Extend || kind == Return) != (op.NumOperands() > 2) {
				return errors.New("needs a part if, and only if, it is of a halo")
			}
			if op.Operand(0) == op.Operand(1) {
				return errors.New("cannot write the buffer that it reads")
			}
			from, _ := gfkernel.Held(op.Operand(0).Type())
			to, _ := gfkernel.Held(op.Operand(1).Type())
			return CheckCollective(kind, from, to)
		},
	}
	aBuffer = mlir.TypeConstraint{Description: "the buffer of a tensor", Accepts: func(t mlir.Type) bool { _, ok := gfkernel.Held(t); return ok }}
)

// CheckCollective returns an error unless a kind of collective takes one type to another.
func CheckCollective(kind string, from, to gftensor.Type) error {
	switch {
	case kind == AllSame && !to.Equal(gftensor.Type{DType: gftensor.Bool}):
		return errors.New("must give one bool")
	case kind == AllSame:
	case !from.Equal(to):
		return errors.New("must keep the dtype and the shape of a row")
	case (kind == Extend || kind == Return) && !from.Shape.IsDynamic():
		return errors.New("needs a dynamic count of rows")
	case kind != Extend && !gftensor.Floats.Has(from.DType) && (kind == Return || !from.DType.IsInteger()):
		return fmt.Errorf("cannot combine elements of %s", from.DType)
	}
	return nil
}

// KindOf returns the kind of an op in which all ranks take part, and for any other "".
func KindOf(op mlir.Operation) string {
	switch {
	case Halo.Is(op):
		return Extend
	case HaloSum.Is(op):
		return Return
	case AllReduce.Is(op) || Collective.Is(op):
		return op.Attr("kind").Str()
	}
	return ""
}
