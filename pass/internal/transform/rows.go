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

func tensorOpOf(v mlir.Value) *gftensor.Op {
	if v.IsArgument() {
		return nil
	}
	return gftensor.OpOf(v.DefiningOp())
}

// keepsRows reports whether each row of a tensor op's result is a function of that row of its dynamic operands.
func keepsRows(op mlir.Operation) bool {
	entry, result := gftensor.OpOf(op), gftensor.TypeOf(op.Result(0)).Shape
	switch entry {
	case gftensor.Reshape:
		return entry.KeepsRows(gftensor.TypeOf(op.Operand(0)).Shape, result)
	case gftensor.Cumsum:
		return result.IsDynamic() && gftensor.ParamsOf(op).Axes[0] > 0
	}
	return result.IsDynamic() && entry != gftensor.Resample
}

// gather returns one row of a tensor. That of a tensor which merely repeats,
// counts or reshapes is made in place, so the whole need never exist.
func gather(b mlir.Builder, tensor, index mlir.Value) mlir.Value {
	if tagged := tensor.DefiningOp(); gf.Tagged.Is(tagged) {
		return gather(b, tagged.Operand(0), std.On(b).Op(gfiter.Tag.Name, index.Type(), append([]mlir.Value{index}, tagged.Operands()[1:]...)...))
	}
	if entry := tensorOpOf(tensor); (entry == gftensor.Iota || entry == gftensor.Broadcast || entry == gftensor.Reshape) && keepsRows(tensor.DefiningOp()) {
		return rowOf(b, tensor.DefiningOp(), index, func(v mlir.Value) mlir.Value { return gather(b, v, index) })
	}
	return std.On(b).Op(gfiter.Gather.Name, gftensor.TypeOf(tensor).Row().MLIR(b.Context()), tensor, index)
}

func gatherAll(b mlir.Builder, tensors []mlir.Value, index mlir.Value) []mlir.Value {
	return edit.Map(tensors, func(tensor mlir.Value) mlir.Value { return gather(b, tensor, index) })
}

func position(b mlir.Builder, index mlir.Value) mlir.Value {
	return std.On(b).Op(gfiter.Position.Name, gftensor.Type{DType: gftensor.Int64}.MLIR(b.Context()), index)
}

// rowOf builds a tensor op again without its axis of rows, given the row of each dynamic operand.
func rowOf(b mlir.Builder, whole mlir.Operation, index mlir.Value, row func(mlir.Value) mlir.Value) mlir.Value {
	op, p := gftensor.OpOf(whole), gftensor.ParamsOf(whole)
	switch op {
	case gftensor.Iota:
		return position(b, index)
	case gftensor.Resample:
		return resampledRow(gftensor.Builder{Builder: b}, whole, index)
	}
	operands := edit.Map(whole.Operands()[:len(op.Operands)], func(v mlir.Value) mlir.Value {
		switch t := gftensor.TypeOf(v); {
		case t.Shape.IsDynamic():
			return row(v)
		case op.Broadcasts() && len(t.Shape) == len(p.Shape): // Its leading size is 1.
			return gftensor.Reshape.Build(b, gftensor.Params{Shape: t.Row().Shape}, v)
		}
		return v
	})
	if op.Shaped {
		p.Shape = p.Shape[1:]
	}
	p.Axes = edit.Map(slices.DeleteFunc(p.Axes, func(axis int64) bool { return axis == 0 }), func(axis int64) int64 { return axis - 1 })
	return op.Build(b, p, operands...)
}

func resampledRow(b gftensor.Builder, resample mlir.Operation, index mlir.Value) mlir.Value {
	input, start, step, gap := resample.Operand(0), resample.Operand(1), resample.Operand(2), resample.Operand(3)
	at := b.Add(start, b.Mul(position(b.Builder, index), step))
	if !edit.IsConstant(gap) || gftensor.ParamsOf(gap.DefiningOp()).Value.Int != 1 {
		quotient := b.Apply("floordiv", at, gap)
		at = b.Where(b.Equal(b.Mul(quotient, gap), at), quotient, b.Scalar(gftensor.Int64, -1))
	}
	return std.On(b.Builder).Op(gfiter.Lookup.Name, gftensor.TypeOf(input).Row().MLIR(b.Context()), input, at)
}
