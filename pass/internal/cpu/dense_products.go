package cpu

import (
	"maps"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/bilinear"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A packing is an item's value, repeated to fill the shape that a product takes.
type packing struct {
	value mlir.Value
	as    mlir.Type
}

// heads returns a type with one element for each vector along the last axis of another.
func heads(t gftensor.Type) gftensor.Type {
	return gftensor.Type{Shape: append(slices.Clone(t.Shape[:len(t.Shape)-1]), 1), DType: t.DType}
}

// packedStride keeps the values of successive items from sharing a set of the cache.
func packedStride(t gftensor.Type) int64 { return t.Shape.Elements() + cacheLine/t.DType.Bytes() }

func (d *dense) dotOps() []mlir.Operation {
	return slices.DeleteFunc(edit.Body(d.Item), func(op mlir.Operation) bool { _, ok := d.Dots[op]; return !ok })
}

func (d *dense) linearStates() []int { return slices.Sorted(maps.Keys(d.Linear)) }

// pack computes the values that products take of each item, and returns the sum of those of the linear states.
func (d *dense) pack(b std.Builder) mlir.Value {
	var all, added []packing
	for _, op := range d.dotOps() {
		all = append(all, packing{d.Dots[op].Item, op.Operand(0).Type()})
	}
	for _, i := range d.linearStates() {
		for _, term := range d.Linear[i].Terms {
			added = append(added, packing{term.Wide, d.Combine.Argument(i).Type()})
		}
	}
	if all = append(all, added...); len(all) == 0 {
		return mlir.Value{}
	}
	ops, _ := edit.Live(edit.Body(d.Item), edit.Map(all, func(p packing) mlir.Value { return p.value }))
	inside, zero := d.Schedule, literal(b, gftensor.Float64, gftensor.Literal{})
	d.batch, d.Unroll = 1, 8
	total := b.For(b.Index(0), d.count, b.Index(1), []mlir.Value{zero}, func(b std.Builder, slot mlir.Value, total []mlir.Value) []mlir.Value {
		d.indices[d.Item.Argument(0)] = single(b.Add(d.start, slot))
		for _, op := range ops {
			d.op(std.On(b.At(op.Location())), op)
		}
		for i, p := range all {
			if slices.Index(all, p) < i {
				continue
			}
			t, _ := gftensor.TypeFrom(p.as)
			buffer := d.allocate(t.DType, denseItems*packedStride(t))
			d.packed[p] = tensor{t, &memory{buffer: buffer, dtype: t.DType, interleaved: 1}}
			place := tensor{t, &memory{buffer: buffer, dtype: t.DType, start: scale(b, slot, packedStride(t)), interleaved: 1}}
			if d.copy(b, place, d.tensors[p.value]); slices.Contains(added, p) {
				total = []mlir.Value{b.Add(total[0], d.sumOf(b, place, t.Shape.Elements()))}
			}
		}
		return total
	})[0]
	d.batch, d.Schedule = d.rows, inside
	return total
}

// from returns the elements of a tensor in memory from a position on.
func (t tensor) from(b std.Builder, position mlir.Value) tensor { return t.part(b, nil, position) }

// multiplyDots gives each dot its scores: for each item, for each head, a lane for each row.
func (d *dense) multiplyDots(b std.Builder) {
	for _, op := range d.dotOps() {
		t := gftensor.TypeOf(op.Operand(0))
		count, width := heads(t).Shape.Elements(), t.Shape[len(t.Shape)-1]
		items, rows := d.packed[packing{d.Dots[op].Item, op.Operand(0).Type()}], d.tensors[d.Dots[op].Row]
		if !slices.Equal(rows.Shape, t.Shape) {
			rows = d.stage(b, tensor{t, &broadcast{rows}})
		}
		d.scores[op] = d.batched(heads(t), denseItems+maxGroupRows, d.rows)
		if width > depthBlock {
			d.clear(b, tensor{heads(t).Rows(denseItems + maxGroupRows), d.scores[op].tile})
		}
		repeat(b, count, func(b std.Builder, head mlir.Value) {
			product{
				emitter: d.emitter, rows: extent{denseItems, d.count}, depth: extent{most: width}, columns: d.rows, adds: width > depthBlock,
				lhs: items.from(b, scale(b, head, width)), rowStride: packedStride(t), depthStride: 1,
				rhs: rows.from(b, scale(b, head, width*d.rows)), rhsStride: d.rows,
				result: d.scores[op].from(b, scale(b, head, d.rows)), resultStride: count * d.rows,
			}.emit(b)
		})
	}
}

// firstColumn cuts a tensor's last axis, if it has one, to one element.
func firstColumn(t tensor) tensor {
	last := int64(len(t.Shape) - 1)
	if last < 0 || t.Shape[last] == 1 {
		return t
	}
	return tensor{heads(t.Type), &view{t, strided(t.Shape, last, 0, 1)}}
}

// scaled applies some factors to a narrow tensor.
func (e *emitter) scaled(b std.Builder, t tensor, factors []bilinear.Factor) tensor {
	zero := tensor{t.Type, &uniform{literal(b, t.DType, gftensor.Literal{})}}
	for _, factor := range factors {
		operands := []tensor{t, firstColumn(e.tensors[factor.Narrow])}
		switch {
		case factor.Op == gftensor.Neg:
			operands = operands[:1]
		case factor.Op == gftensor.Where && factor.Keeps:
			operands = []tensor{operands[1], t, zero}
		case factor.Op == gftensor.Where:
			operands = []tensor{operands[1], zero, t}
		}
		t = applied(b, factor.Op, operands...)
	}
	return t
}

func times(b std.Builder, x, y tensor) tensor { return applied(b, gftensor.Mul, x, y) }

// dotInOrder computes a dot for one row and one item, to the bits that a product of many would give.
func (e *emitter) dotInOrder(b std.Builder, op mlir.Operation, dot bilinear.Dot) tensor {
	t := gftensor.TypeOf(op.Operand(0))
	count, width := heads(t).Shape.Elements(), t.Shape[len(t.Shape)-1]
	whole := func(v mlir.Value, shape ...int64) tensor {
		x := e.tensors[v]
		if !slices.Equal(x.Shape, t.Shape) {
			x = tensor{t, &broadcast{x}}
		}
		return e.reshape(b, e.inMemory(b, x), shape)
	}
	score := e.matmul(b, whole(dot.Item, count, 1, width), whole(dot.Row, count, width, 1), gftensor.Type{Shape: gftensor.Shape{count, 1, 1}, DType: t.DType})
	return e.reshape(b, e.scaled(b, e.reshape(b, score, heads(t).Shape), dot.Masks), gftensor.TypeOf(op.Result(0)).Shape)
}
