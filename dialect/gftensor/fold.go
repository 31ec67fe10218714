package gftensor

import (
	"slices"

	"github.com/graphfold/graphfold/mlir"
)

// Folds never change a value's bits: x + 0 stays, since it turns -0 into 0.
func (op *Op) foldOperation(operation mlir.Operation, constants []mlir.Attribute) []mlir.FoldResult {
	result := operation.Result(0)
	if op.fold != nil {
		if same := op.fold(operation); !same.IsNil() && same.Type() == result.Type() {
			return []mlir.FoldResult{{Value: same}}
		}
	}
	if len(constants) == 0 || !constants[len(constants)-1].IsSplat() {
		return nil
	}
	last := literalOf(constants[len(constants)-1])
	switch {
	case op.evaluate != nil && constants[0].IsSplat():
		// Rounding a float64 result to float32 is exact for these ops, and integers wrap around.
		return []mlir.FoldResult{{Attr: splat(result.Type(), op.evaluate(literalOf(constants[0]), last))}}
	case (op == Broadcast || op == Reshape || op == Transpose || op == Slice) && !TypeOf(result).Shape.IsDynamic():
		return []mlir.FoldResult{{Attr: splat(result.Type(), last)}}
	case (op == Mul || op == Div) && last.Float == 1 && operation.Operand(0).Type() == result.Type():
		return []mlir.FoldResult{{Value: operation.Operand(0)}}
	}
	return nil
}

// foldUnchangedType offers the operand, which stands for the result if it has the same type.
func foldUnchangedType(operation mlir.Operation) mlir.Value { return operation.Operand(0) }

// foldReshape also undoes a reshape that goes there and back.
func foldReshape(operation mlir.Operation) mlir.Value {
	input := operation.Operand(0)
	if inner := input.DefiningOp(); inner.Is(operation.Name()) && input.Type() != operation.Result(0).Type() {
		if from := inner.Operand(0); TypeOf(from).Shape.Elements() > 0 {
			return from
		}
	}
	return input
}

// foldTranspose drops a transpose that moves no axis, or that undoes another.
func foldTranspose(operation mlir.Operation) mlir.Value {
	input, axes := operation.Operand(0), operation.Attr("axes").I64s()
	if slices.IsSorted(axes) {
		return input
	}
	if inner := input.DefiningOp(); inner.Is(operation.Name()) && slices.Equal(inner.Attr("axes").I64s(), inverse(axes)) {
		return inner.Operand(0)
	}
	return mlir.Value{}
}

func foldEqualChoices(operation mlir.Operation) mlir.Value {
	if chosen := operation.Operand(1); chosen == operation.Operand(2) {
		return chosen
	}
	return mlir.Value{}
}

func materializeConstant(b mlir.Builder, value mlir.Attribute, t mlir.Type) mlir.Operation {
	if !value.IsSplat() || value.Type() != t || !StaticTensor.Accepts(t) {
		return mlir.Operation{}
	}
	return Constant.def.Create(b, nil, []mlir.Type{t}, map[string]mlir.Attribute{"value": value})
}
