package cpu

import (
	"maps"
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/bilinear"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A pairing is one item with some consecutive rows of a dense fold: as many as leave the work on them in registers.
type pairing struct {
	*dense
	first, slot mlir.Value
	// has says which of the rows have the item.
	has tensor
	// lazy says that all the work is narrow, and so gains nothing from stages.
	lazy bool
}

// window returns some lanes of a batch's tensor in memory.
func window(b std.Builder, t tensor, first mlir.Value, lanes int64) tensor {
	m := *t.tile.(*memory)
	m.start, m.window = sum(b, m.start, first), lanes
	return tensor{t.Type, &m}
}

// bind gives the values that the fold reads from its row for some consecutive rows.
func (d *dense) bind(b std.Builder, first mlir.Value, rows int64) {
	for _, v := range d.ofRow {
		if d.tensors[v] = window(b, d.across[v], first, rows); v.Type().IsIndex() {
			d.indices[v] = consecutive(b, first, rows, mlir.Value{}).load(b, d.across[v].tile.(*memory).buffer)
		}
	}
}

// of returns the part that belongs to the pairing, of a tensor with a value for each item and row.
func (p pairing) of(b std.Builder, all tensor) tensor {
	return window(b, all.part(b, all.Shape, scale(b, p.slot, p.rows)), p.first, p.batch)
}

// eachItem does for all rows what products have not. With weigh, it leaves out the linear states, and stores what that returns.
func (d *dense) eachItem(b std.Builder, weigh func(b std.Builder, p pairing) (places, values []tensor)) {
	tensors, indices := maps.Clone(d.tensors), maps.Clone(d.indices)
	d.batch = min(d.rows, interleaved*d.Lanes)
	b.Loop(b.Index(0), b.Index(d.rows), d.batch, func(b std.Builder, first mlir.Value) {
		d.bind(b, first, d.batch)
		b.Loop(b.Index(0), d.count, 1, func(b std.Builder, slot mlir.Value) {
			p := pairing{dense: d, first: first, slot: slot, lazy: weigh != nil}
			state, values := p.combine(b)
			// The next state goes by way of scratch, also since LLVM would make a slow masked store of it.
			places := d.scratchFor(state)
			if weigh != nil {
				morePlaces, moreValues := weigh(b, p)
				places, values = append(places, morePlaces...), append(values, moreValues...)
			}
			d.assign(b, places, values)
			d.assign(b, state, places[:len(state)])
		})
	})
	d.batch, d.tensors, d.indices = d.rows, tensors, indices
}

// combine emits the item and its combining, and returns the parts of the state with their next values.
func (p *pairing) combine(b std.Builder) (state, next []tensor) {
	place := tensor{p.low.Type, &uniform{b.IndexCast(p.slot, b.Context().I32())}}
	past := func(bound tensor) tensor { return applied(b, gftensor.Sub, place, window(b, bound, p.first, p.batch)) }
	// One comparison, of two sign bits at once, stays next to each use. LLVM would pack the result of two into bytes.
	signs := applied(b, gftensor.And, applied(b, gftensor.Not, past(p.low)), past(p.high))
	p.has = applied(b, gftensor.Less, signs, tensor{place.Type, &uniform{b.Integer(b.Context().I32(), 0)}})
	needed := p.Needed(p.lazy)
	emit := func(block mlir.Block) {
		for _, op := range edit.Body(block) {
			if needed[op.Result(0)] {
				p.itemOp(std.On(b.At(op.Location())), op)
			}
		}
	}
	p.indices[p.Item.Argument(0)] = single(b.Add(p.start, p.slot))
	emit(p.Item)
	for i, whole := range p.state {
		p.tensors[p.Combine.Argument(i)] = window(b, whole, p.first, p.batch)
		p.tensors[p.Combine.Argument(len(p.state)+i)] = p.tensors[p.Item.Terminator().Operand(i)]
	}
	p.accumulating = true
	emit(p.Combine)
	p.accumulating = false
	for i, v := range p.Combine.Terminator().Operands() {
		if _, linear := p.Linear[i]; !linear || !p.lazy {
			old := p.tensors[p.Combine.Argument(i)]
			state, next = append(state, old), append(next, applied(b, gftensor.Where, p.has, p.tensors[v], old))
		}
	}
	return state, next
}

func (p pairing) itemOp(b std.Builder, op mlir.Operation) {
	result := op.Result(0)
	switch dot, isDot := p.Dots[op]; {
	case isDot:
		p.tensors[result] = squeezed(p.scaled(b, p.of(b, p.scores[op]), dot.Masks), gftensor.TypeOf(result).Shape)
	case p.lazy && launches.IsLongChain(op):
		// Alone in a loop, more of its steps overlap.
		p.tensors[op.Operand(0)] = p.inMemory(b, p.tensors[op.Operand(0)])
		p.tensors[result] = p.stage(b, p.tensorOp(b, op))
	case p.lazy && gfkernel.Stage.Is(op):
		p.tensors[result] = p.tensors[op.Operand(0)]
	case p.lazy && gftensor.OpOf(op) == gftensor.Reshape && differInUnitAxes(gftensor.TypeOf(op.Operand(0)).Shape, gftensor.TypeOf(result).Shape):
		p.tensors[result] = squeezed(p.tensors[op.Operand(0)], gftensor.TypeOf(result).Shape)
	default:
		p.op(b, op)
	}
	if result.Type().IsIndex() && p.DependenceOf(result) == bilinear.OnBoth {
		// The number of an edge that a row lacks may be out of range.
		safe, has := slices.Clone(p.indices[result].each), only(b, p.has)
		for row, number := range safe {
			safe[row] = b.Select(b.Pick(has, int64(row)), number, b.Index(0))
		}
		p.indices[result] = index{each: safe}
	}
}
