package cpu

import (
	"maps"
	"math"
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

// pack computes the values that products take of each item, and returns whether those of the linear states are finite.
func (d *dense) pack(b std.Builder) (finite mlir.Value) {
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
		return finite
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
				flat := d.reshape(b, place, gftensor.Shape{t.Shape.Elements()})
				whole := d.reduce(b, gftensor.ReduceSum, flat, []int64{0}, gftensor.Type{DType: t.DType})
				total = []mlir.Value{b.Add(total[0], only(b, cast(b, whole, gftensor.Float64)))}
			}
		}
		return total
	})[0]
	d.batch, d.Schedule = d.rows, inside
	return b.Less(b.Abs(total), b.Like(total, math.Inf(1)))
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

// scaled applies some factors to a narrow tensor.
func (e *emitter) scaled(b std.Builder, t tensor, factors []bilinear.Factor) tensor {
	zero := tensor{t.Type, &uniform{literal(b, t.DType, gftensor.Literal{})}}
	for _, factor := range factors {
		operands := []tensor{t, e.tensors[factor.Narrow]}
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

// multiplyTerms updates the linear states by products. Each item's weight takes in the decay of all that follow it.
func (d *dense) multiplyTerms(b std.Builder) {
	decays, weights := map[int]tensor{}, map[int][]tensor{}
	number := func(t gftensor.Type, x float64) tensor {
		return tensor{t, &uniform{literal(b, t.DType, gftensor.Literal{Float: x})}}
	}
	zeros, ones := map[int]tensor{}, map[int]tensor{}
	for _, i := range d.linearStates() {
		t := heads(d.state[i].Type)
		if zeros[i], ones[i] = number(t, 0), number(t, 1); len(d.Linear[i].Decay) > 0 {
			decays[i] = d.batched(t, denseItems, d.rows)
		}
		weights[i] = edit.Map(d.Linear[i].Terms, func(bilinear.Term) tensor { return d.batched(t, denseItems, d.rows) })
	}
	of := func(b std.Builder, all tensor, slot mlir.Value) tensor {
		return all.part(b, all.Shape, scale(b, slot, d.rows))
	}
	d.eachItem(b, func(b std.Builder, p pairing) (places, values []tensor) {
		for _, i := range d.linearStates() {
			store := func(all tensor, factors []bilinear.Factor, otherwise tensor) {
				places, values = append(places, p.of(b, all)), append(values, applied(b, gftensor.Where, p.has, d.scaled(b, ones[i], factors), otherwise))
			}
			if decay, ok := decays[i]; ok {
				store(decay, d.Linear[i].Decay, ones[i])
			}
			for k, term := range d.Linear[i].Terms {
				store(weights[i][k], term.Factors, zeros[i])
			}
		}
		return places, values
	})
	for _, i := range d.linearStates() {
		state := d.state[i]
		if decay, ok := decays[i]; ok {
			later := d.stage(b, ones[i])
			b.Loop(b.Index(0), d.count, 1, func(b std.Builder, n mlir.Value) {
				slot := b.Sub(d.count, b.Add(n, b.Index(1)))
				places := edit.Map(weights[i], func(all tensor) tensor { return of(b, all, slot) })
				values := edit.Map(places, func(weight tensor) tensor { return times(b, weight, later) })
				d.assign(b, append(places, later), append(values, times(b, later, of(b, decay, slot))))
			})
			d.copy(b, state, times(b, state, later))
		}
		count, width := heads(state.Type).Shape.Elements(), state.Shape[len(state.Shape)-1]
		for k, term := range d.Linear[i].Terms {
			items := d.packed[packing{term.Wide, d.Combine.Argument(i).Type()}]
			repeat(b, count, func(b std.Builder, head mlir.Value) {
				product{
					emitter: d.emitter, rows: extent{most: width}, depth: extent{denseItems, d.count}, columns: d.rows, adds: true,
					lhs: items.from(b, scale(b, head, width)), rowStride: 1, depthStride: packedStride(state.Type),
					rhs: weights[i][k].from(b, scale(b, head, d.rows)), rhsStride: count * d.rows,
					result: state.from(b, scale(b, head, width*d.rows)), resultStride: d.rows,
				}.emit(b)
			})
		}
	}
}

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
