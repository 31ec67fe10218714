package lower

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/internal/triton/internal/tile"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

func (e *emitter) tensorOp(operation mlir.Operation) *tensor {
	op, t, x, p := gftensor.OpOf(operation), gftensor.TypeOf(operation.Result(0)), e.lookUp(operation.Operands()), gftensor.ParamsOf(operation)
	switch {
	case t.Shape.Elements() == 0:
		return uniform(t, e.zero(t.DType))
	case op.Kind == gftensor.Pointwise:
		return e.pointwise(op, t, x...)
	case op.Kind == gftensor.Reduction:
		return e.reduce(op, t, x[0], p.Axes)
	case op.Kind == gftensor.Mark:
		return x[len(x)-1]
	}
	switch op {
	case gftensor.Constant:
		return uniform(t, e.literal(t.DType, p.Value))
	case gftensor.Iota:
		return derived(t, 0, nil, func(at place) tile.Value { return e.Resize(e.linear(at, t.Shape), e.Context().I64()) })
	case gftensor.Broadcast:
		return e.view(t, e.keep(x[0]), func(at place) place { return at })
	case gftensor.Reshape:
		return e.reshape(x[0], t)
	case gftensor.Transpose:
		return e.view(t, x[0], func(at place) place {
			moved := make(place, len(at))
			for i, axis := range p.Axes {
				moved[axis] = at[i]
			}
			return moved
		})
	case gftensor.Slice:
		return e.slice(x[0], t, p.Axes[0], p.Start, p.Step)
	case gftensor.Spread:
		return e.inserted(uniform(t, e.zero(t.DType)), x[0], t, p.Axes[0], p.Start, p.Step)
	case gftensor.Concat:
		return e.inserted(x[0], x[1], t, p.Axes[0], x[0].Shape[p.Axes[0]], 1)
	case gftensor.Gather:
		return e.gather(x[0], x[1], t)
	case gftensor.Matmul:
		return e.matmul(x[0], x[1], t)
	case gftensor.OuterSum:
		return e.outerSum(x[0], x[1], t, scope{})
	case gftensor.SegmentSum:
		return e.segmentSum(x[0], x[1], t)
	case gftensor.Cumsum:
		return e.cumsum(x[0], p.Axes[0], p.Step < 0)
	}
	panic("gf_tensor." + op.Name + " has no lowering inside a kernel")
}

func (e *emitter) pointwise(op *gftensor.Op, t gftensor.Type, operands ...*tensor) *tensor {
	for i, x := range operands {
		if x.Shape.Elements() < t.Shape.Elements() {
			operands[i] = e.keep(x)
		}
	}
	return derived(t, op.Cost, operands, func(at place) tile.Value {
		values := make([]tile.Value, len(operands))
		for i, x := range operands {
			values[i] = e.read(x, at)
		}
		if op == gftensor.Cast {
			return e.cast(values[0], operands[0].DType, t.DType)
		}
		return e.Map(func(b std.Builder, x []mlir.Value) mlir.Value { return op.Lower(b, x, t.DType) }, values...)
	})
}

func (e *emitter) cast(v tile.Value, from, to gftensor.DType) tile.Value {
	if gftensor.Halves.Has(from) {
		v = e.Convert("arith.bitcast", v, from.MLIR(e.Context()))
	}
	if v.Value = gftensor.Cast.Lower(e.Std, []mlir.Value{v.Value}, to); gftensor.Halves.Has(to) {
		v.Value = e.Std.Bits(v.Value)
	}
	return v
}

// view has the elements of another tensor, at other places.
func (e *emitter) view(t gftensor.Type, input *tensor, move func(place) place) *tensor {
	return derived(t, min(input.cost, 1), []*tensor{input}, func(at place) tile.Value { return e.read(input, move(at)) })
}

func (e *emitter) slice(input *tensor, t gftensor.Type, axis, start, step int64) *tensor {
	return e.view(t, input, func(at place) place {
		c, limit := at[axis], int64(unbounded)
		if start == 0 && step == 1 {
			return at
		} else if c.limit <= t.Shape[axis] {
			limit = input.Shape[axis]
		}
		return at.with(axis, e.coordinate(e.Op("arith.addi", e.number(start), e.Op("arith.muli", c.Value, e.number(stepOf(step, t.Shape[axis])))), limit))
	})
}

// stepOf returns a step that fits a coordinate. One element may have any step.
func stepOf(step, elements int64) int64 {
	if elements <= 1 {
		return 1
	}
	return step
}

// inserted has the elements of a part at start, start + step, ... along an axis, and those of the rest elsewhere.
func (e *emitter) inserted(rest, part *tensor, t gftensor.Type, axis, start, step int64) *tensor {
	if part.Shape.Elements() == 0 {
		return e.view(t, rest, func(at place) place { return at })
	}
	return derived(t, 2, []*tensor{rest, part}, func(at place) tile.Value {
		from, to, step := e.number(start), at[axis].Value, stepOf(step, part.Shape[axis])
		if step < 0 {
			from, to, step = to, from, -step
		}
		offset, onStep := e.Op("arith.subi", to, from), tile.Value{}
		if step > 1 {
			onStep = e.And(e.Below(offset, e.number(t.Shape[axis])), e.Equal(e.Op("arith.remui", offset, e.number(step)), e.origin.Value))
			offset = e.Op("arith.divui", offset, e.number(step))
		}
		chosen := e.And(onStep, e.Below(offset, e.number(part.Shape[axis])))
		return e.Select(chosen, e.read(part, at.with(axis, e.coordinate(offset, unbounded))), e.read(rest, at))
	})
}

// rowNumber returns an index as a coordinate, brought into the range of a table.
func (e *emitter) rowNumber(index tile.Value, rows int64) *coordinate {
	index = e.Binary(std.Builder.Min, e.Binary(std.Builder.Max, index, e.Like(index, 0)), e.Like(index, rows-1))
	return e.coordinate(e.Resize(index, e.origin.Elem()), rows)
}

func (e *emitter) gather(table, index *tensor, t gftensor.Type) *tensor {
	table, index = e.keep(table), e.keep(index)
	return derived(t, 2, []*tensor{table, index}, func(at place) tile.Value {
		rank := len(index.Shape)
		return e.read(table, append(place{e.rowNumber(e.read(index, at[:rank]), table.Shape[0])}, at[rank:]...))
	})
}

func (e *emitter) reshape(input *tensor, t gftensor.Type) *tensor {
	from, to := launches.WithoutUnitAxes(input.Shape), launches.WithoutUnitAxes(t.Shape)
	switch {
	case slices.Equal(from, to):
	case input.memory != nil:
		return e.reader(memory{t, input.memory.start, input.memory.exists})
	case input.held != nil && isPadless(from) && isPadless(to):
		at := e.whole(t.Shape)
		return e.holding(t, input.members, held{at, e.Regroup(input.held.Value, input.held.axes(), at.axes())})
	}
	return e.view(t, input, func(at place) place {
		var long place
		for i, c := range at {
			if t.Shape[i] != 1 {
				long = append(long, c)
			}
		}
		long, moved := e.regrouped(long, to, from), slices.Repeat(place{e.origin}, len(input.Shape))
		for i, size := range input.Shape {
			if size != 1 {
				moved[i], long = long[0], long[1:]
			}
		}
		return moved
	})
}

// regrouped returns the place of the same row-major positions in another shape. Neither has an axis of one element.
func (e *emitter) regrouped(at place, shape, other gftensor.Shape) place {
	last, otherLast := len(shape)-1, len(other)-1
	switch {
	case len(at) == 0:
		return nil
	case shape[0] == other[0]:
		return append(place{at[0]}, e.regrouped(at[1:], shape[1:], other[1:])...)
	case shape[last] == other[otherLast]:
		return append(e.regrouped(at[:last], shape[:last], other[:otherLast]), at[last])
	}
	position, moved := e.linear(at, shape), make(place, len(other))
	for i, size := range slices.Backward(other) {
		moved[i], position = e.coordinate(e.Op("arith.remui", position, e.number(size)), size), e.Op("arith.divui", position, e.number(size))
	}
	return moved
}
