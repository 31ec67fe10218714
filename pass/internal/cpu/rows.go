package cpu

import (
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// The ops that work on rows at positions found at run time. No batch reaches them.

// part returns the i-th of the consecutive parts, of one shape, of a tensor in memory.
func (t tensor) part(b std.Builder, shape gftensor.Shape, i mlir.Value) tensor {
	m := *t.tile.(*memory)
	m.start = sum(b, m.start, scale(b, i, shape.Elements()))
	return tensor{gftensor.Type{Shape: shape, DType: t.DType}, &m}
}

// repeat runs a body for each number below n.
func repeat(b std.Builder, n int64, body func(b std.Builder, i mlir.Value)) {
	if n == 1 {
		body(b, b.Index(0))
	} else if n > 1 {
		b.Loop(b.Index(0), b.Index(n), 1, body)
	}
}

// only returns the element of a tensor that has one.
func only(b std.Builder, t tensor) mlir.Value {
	axes := make([]coordinate, len(t.Shape))
	for axis := range axes {
		axes[axis] = origin
	}
	return t.read(newPiece(b, t.Shape, axes))
}

// rowNumber returns an index of one element, brought into the range of a table.
func rowNumber(b std.Builder, index tensor, rows int64) mlir.Value {
	return b.Min(b.Max(b.IndexCast(only(b, index), b.Context().Index()), b.Index(0)), b.Index(rows-1))
}

func (e *emitter) gatherRows(b std.Builder, table, index tensor, t gftensor.Type) tensor {
	table, row := e.inMemory(b, table), table.Shape[1:]
	if index.Shape.Elements() == 1 {
		return tensor{t, table.part(b, row, rowNumber(b, index, table.Shape[0])).tile}
	}
	index, result := e.inMemory(b, index), e.scratch(t)
	repeat(b, index.Shape.Elements(), func(b std.Builder, i mlir.Value) {
		e.copy(b, result.part(b, row, i), table.part(b, row, rowNumber(b, index.part(b, nil, i), table.Shape[0])))
	})
	return result
}

// addRows adds each value to the row of a table in memory that its index names.
func (e *emitter) addRows(b std.Builder, table, values, index tensor) {
	values, index, row := e.inMemory(b, values), e.inMemory(b, index), table.Shape[1:]
	repeat(b, index.Shape.Elements(), func(b std.Builder, i mlir.Value) {
		e.addInto(b, table.part(b, row, rowNumber(b, index.part(b, nil, i), table.Shape[0])), values.part(b, row, i))
	})
}

// cumsum carries floats in float64, as the running sum of rows does.
func (e *emitter) cumsum(b std.Builder, input tensor, p gftensor.Params) tensor {
	input, axis := e.inMemory(b, input), p.Axes[0]
	carried := gftensor.Type{Shape: input.Shape[axis+1:], DType: input.DType}
	if input.DType.IsFloat() {
		carried.DType = gftensor.Float64
	}
	result, total, n := e.scratch(input.Type), e.scratch(carried), input.Shape[axis]
	repeat(b, input.Shape[:axis].Elements(), func(b std.Builder, line mlir.Value) {
		e.clear(b, total)
		repeat(b, n, func(b std.Builder, i mlir.Value) {
			if p.Step < 0 {
				i = b.Sub(b.Index(n-1), i)
			}
			i = b.Add(scale(b, line, n), i)
			e.addInto(b, total, input.part(b, carried.Shape, i))
			e.copy(b, result.part(b, carried.Shape, i), cast(b, total, input.DType))
		})
	})
	return result
}

func (e *emitter) lookup(b std.Builder, op mlir.Operation) tensor {
	t, buffer := gftensor.TypeOf(op.Result(0)), e.buffers[op.Operand(0)]
	result, row := e.zeros(b, t), b.IndexCast(only(b, e.tensors[op.Operand(1)]), b.Context().Index())
	rows := b.Div(b.Len(buffer), b.Index(max(t.Shape.Elements(), 1)))
	b.If(b.And(b.LessEqual(b.Index(0), row), b.Less(row, rows)), func(b std.Builder) {
		e.copy(b, result, e.place(b, t, op.Operands()[:1]).part(b, t.Shape, row))
	})
	return result
}
