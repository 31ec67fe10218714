package cpu

import (
	"math"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/bilinear"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A weighting has, for each item, head and row, the weight of each term of a linear state. That takes in
// the decay of the items that follow. later is the decay of all of them; it and decays are unset if there is none.
type weighting struct {
	weights       []tensor
	decays, later tensor
}

func filled(b std.Builder, t gftensor.Type, x float64) tensor {
	return tensor{t, &uniform{literal(b, t.DType, gftensor.Literal{Float: x})}}
}

// weigh updates the state but for its linear parts, and returns their weightings.
func (d *dense) weigh(b std.Builder) map[int]*weighting {
	all := map[int]*weighting{}
	for _, i := range d.linearStates() {
		room := func(bilinear.Term) tensor { return d.batched(heads(d.state[i].Type), denseItems, d.rows) }
		if all[i] = (&weighting{weights: edit.Map(d.Linear[i].Terms, room)}); len(d.Linear[i].Decay) > 0 {
			all[i].decays = room(bilinear.Term{})
		}
	}
	d.eachItem(b, func(b std.Builder, p pairing) (places, values []tensor) {
		store := func(place tensor, factors []bilinear.Factor, otherwise float64) {
			value := applied(b, gftensor.Where, p.has, d.scaled(b, filled(b, place.Type, 1), factors), filled(b, place.Type, otherwise))
			places, values = append(places, p.of(b, place)), append(values, value)
		}
		for _, i := range d.linearStates() {
			if len(d.Linear[i].Decay) > 0 {
				store(all[i].decays, d.Linear[i].Decay, 1)
			}
			for k, term := range d.Linear[i].Terms {
				store(all[i].weights[k], term.Factors, 0)
			}
		}
		return places, values
	})
	return all
}

// decay brings the decays into the weights, and adds all that products will take to a probe.
func (d *dense) decay(b std.Builder, w *weighting, probe tensor) {
	if w.decays.tile != nil {
		w.later = d.stage(b, filled(b, w.decays.Type, 1))
	}
	b.Loop(b.Index(0), d.count, 1, func(b std.Builder, n mlir.Value) {
		of := func(all tensor) tensor {
			return all.part(b, all.Shape, scale(b, b.Sub(d.count, b.Add(n, b.Index(1))), d.rows))
		}
		var places, values []tensor
		total := probe
		for _, weight := range edit.Map(w.weights, of) {
			if w.later.tile != nil {
				places, weight = append(places, weight), times(b, weight, w.later)
				values = append(values, weight)
			}
			total = applied(b, gftensor.Add, total, weight)
		}
		if w.later.tile != nil {
			places, values = append(places, w.later), append(values, times(b, w.later, of(w.decays)))
		}
		d.assign(b, append(places, probe), append(values, total))
	})
	if w.later.tile != nil {
		d.addInto(b, probe, w.later)
	}
}

// multiplyTerms updates the state, its linear parts by products, given the sum of the packed values. If a value or a weight is not finite, it goes item by item
// instead: in a product, what a mask leaves out would still meet its 0, and factors that overflow together may not do so in turn.
func (d *dense) multiplyTerms(b std.Builder, total mlir.Value) {
	var others []tensor
	for i, state := range d.state {
		if _, linear := d.Linear[i]; !linear {
			others = append(others, state)
		}
	}
	before, all := d.stageAll(b, others), d.weigh(b)
	for _, i := range d.linearStates() {
		probe := d.zeros(b, heads(d.state[i].Type))
		d.decay(b, all[i], probe)
		total = b.Add(total, d.sumOf(b, probe, probe.Shape.Elements()*d.rows))
	}
	b.IfElse(b.Rarely(b.Not(b.Less(b.Abs(total), b.Like(total, math.Inf(1))))), func(b std.Builder) {
		d.assign(b, others, before)
		d.eachItem(b, nil)
	}, func(b std.Builder) {
		for _, i := range d.linearStates() {
			d.addProducts(b, i, all[i])
		}
	})
}

// sumOf returns, in float64, the sum of some consecutive elements in memory. It is finite only if they all are.
func (e *emitter) sumOf(b std.Builder, first tensor, count int64) mlir.Value {
	defer func(batch int64) { e.batch = batch }(e.batch)
	flat := *first.tile.(*memory)
	e.batch, flat.interleaved = 1, 1
	all := tensor{gftensor.Type{Shape: gftensor.Shape{count}, DType: first.DType}, &flat}
	return only(b, cast(b, e.reduce(b, gftensor.ReduceSum, all, []int64{0}, gftensor.Type{DType: first.DType}), gftensor.Float64))
}

func (d *dense) addProducts(b std.Builder, i int, w *weighting) {
	state := d.state[i]
	if w.later.tile != nil {
		d.copy(b, state, times(b, state, w.later))
	}
	count, width := heads(state.Type).Shape.Elements(), state.Shape[len(state.Shape)-1]
	for k, term := range d.Linear[i].Terms {
		items := d.packed[packing{term.Wide, d.Combine.Argument(i).Type()}]
		repeat(b, count, func(b std.Builder, head mlir.Value) {
			product{
				emitter: d.emitter, rows: extent{most: width}, depth: extent{denseItems, d.count}, columns: d.rows, adds: true,
				lhs: items.from(b, scale(b, head, width)), rowStride: 1, depthStride: packedStride(state.Type),
				rhs: w.weights[k].from(b, scale(b, head, d.rows)), rhsStride: count * d.rows,
				result: state.from(b, scale(b, head, width*d.rows)), resultStride: d.rows,
			}.emit(b)
		})
	}
}
