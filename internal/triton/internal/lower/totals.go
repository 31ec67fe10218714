package lower

import (
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/internal/triton/internal/tile"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// A total is a block's own row of one of the launch's totals. One program adds to each element, so none needs an atomic.
type total struct {
	row memory
	cut cut
	// sum is set if it adds up in registers, at the place at.
	sum *tile.Variable
	at  place
}

// outerTerms returns the outer_sum that an accumulate absorbs, or nil.
func outerTerms(accumulate mlir.Operation) mlir.Operation {
	if terms := accumulate.Operand(0).DefiningOp(); launches.Absorbed(terms) && gftensor.OpOf(terms) == gftensor.OuterSum {
		return terms
	}
	return mlir.Operation{}
}

// cutOfTotal returns parts that suit all that is added to a total. The members are the terms of an outer sum, and so take no room in it.
func (e *emitter) cutOfTotal(buffer mlir.Value, shape gftensor.Shape) cut {
	elements, longest := e.tiling.Elements/2, int64(unbounded)
	for _, accumulate := range buffer.Users() {
		members := []*tile.Axis{e.rowAxis}
		if gfkernel.Fold.Is(accumulate.Parent()) {
			members = append(members, e.edgeAxis)
		}
		if outerTerms(accumulate).IsNil() {
			elements = min(elements, e.room(members))
		}
		longest = min(longest, e.room(members))
	}
	return cutOf(shape, elements, longest)
}

// withTotals runs the rows of a block, between clearing its totals and leaving them in memory.
func (e *emitter) withTotals(buffers []mlir.Value, block tile.Value, rows func()) {
	zero, room := e.zero(gftensor.Float64), e.tiling.Elements
	e.Scope(func() {
		for _, buffer := range buffers {
			held, _ := gfkernel.Held(buffer.Type())
			t := &total{row: e.rowOf(held.Row(), e.buffers[buffer].pointer, block, tile.Value{}), cut: e.cutOfTotal(buffer, held.Row().Shape)}
			if e.totals[buffer] = t; t.cut.parts() == 1 && t.cut.part.Elements() <= room {
				t.at, room = e.first(t.cut), room-t.cut.part.Elements()
				t.sum = e.Declare(zero, t.at.axes()...)
			} else {
				e.ownParts(t.cut, func(at place) { e.write(t.row, at, zero) })
			}
		}
		rows()
		for _, buffer := range buffers {
			if t := e.totals[buffer]; t.sum != nil {
				e.ownParts(t.cut, func(at place) { e.write(t.row, at, e.read(e.holding(t.row.Type, nil, held{t.at, t.sum.Value}), at)) })
			}
		}
	})
}

func (e *emitter) accumulate(op mlir.Operation) {
	t, value := e.totals[op.Operand(1)], gftensor.TypeOf(op.Operand(0))
	var terms func(at place) tile.Value
	if outer := outerTerms(op); !outer.IsNil() {
		x := e.lookUp(outer.Operands())
		sum := e.outerSum(x[0], x[1], value, e.scope)
		terms = func(at place) tile.Value { return e.cast(e.read(sum, at), value.DType, gftensor.Float64) }
	} else {
		each := e.shallow(e.tensors[op.Operand(0)])
		terms = func(at place) tile.Value {
			return e.Reduce(e.OrZero(e.live, e.cast(e.read(each, at), value.DType, gftensor.Float64)), std.Builder.Add, e.members...)
		}
	}
	if t.sum != nil {
		added := terms(t.at)
		e.Set(t.sum, e.Binary(std.Builder.Add, t.sum.Value, added))
		return
	}
	e.ownParts(t.cut, func(at place) {
		// Threads that have the same element all read it before one of them writes it.
		added := terms(at)
		e.Barrier()
		sum := e.Binary(std.Builder.Add, e.load(t.row, at), added)
		e.Barrier()
		e.write(t.row, at, sum)
	})
}
