package lower

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/internal/triton/internal/tile"
	"github.com/graphfold/graphfold/mlir/std"
)

const (
	// A product takes up to depthAtOnce terms in a step, or all of twice as many. Triton unrolls a step.
	depthAtOnce = 32
	// depthBlock terms add up apart from the others, which bounds the rounding of a long product.
	depthBlock = 1024
)

// A factor is an operand of a product: a tensor, and its place for a place of the result and one of the terms.
type factor struct {
	*tensor
	at func(kept, term place) place
}

// product returns the sum of x * y over a shape of terms, and over the members of a scope if it has any.
// A short one is a sum like any other. In a longer one terms add up in order, so the size of a step changes no bit.
func (e *emitter) product(t gftensor.Type, x, y factor, terms gftensor.Shape, over scope) *tensor {
	x.tensor, y.tensor = e.keep(x.tensor), e.keep(y.tensor)
	read := func(f factor, kept, term place) tile.Value { return e.read(f.tensor, f.at(kept, term)) }
	if !t.DType.IsFloat() || len(over.members) == 0 && launches.Padded(terms) < tile.LeastDepth {
		return e.reduction(gftensor.ReduceSum, t, []*tensor{x.tensor, y.tensor}, terms, true, func(kept, term place) tile.Value {
			return e.Binary(std.Builder.Mul, read(x, kept, term), read(y, kept, term))
		})
	}
	result := derived(t, costly, []*tensor{x.tensor, y.tensor}, nil)
	result.members = tile.Without(result.members, over.members...)
	result.at = func(kept place) tile.Value {
		origin := slices.Repeat(place{e.origin}, len(terms))
		left, right := tile.Union(x.members, over.members, x.at(kept, origin).axes()), tile.Union(y.members, over.members, y.at(kept, origin).axes())
		widest, batched := max(tile.Volume(left), tile.Volume(right)), len(tile.Union(left, right)) < len(left)+len(right)-len(over.members)
		step := e.stepOfProduct(terms, widest, len(over.members) > 0, batched && t.DType == gftensor.Float64)
		first, axes := e.first(step), tile.Union(result.members, kept.axes())
		add := func(total tile.Value, term place) tile.Value {
			counts := e.And(e.inside(term, terms), over.live)
			along := slices.Concat(over.members, first.axes())
			return e.Dot(e.OrZero(counts, read(x, kept, term)), e.OrZero(counts, read(y, kept, term)), total, along, e.tf32)
		}
		if step.parts() == 1 {
			return add(e.zero(t.DType), first)
		}
		e.Pipelined = e.Pipelined || !e.indivisible && 2*widest*step.part.Elements() <= e.tiling.Elements
		steps := func(begin, end tile.Value) tile.Value {
			return e.carry(e.zero(t.DType), axes, begin, end, 1, func(total, part tile.Value) tile.Value { return add(total, e.moved(step, first, part)) })
		}
		perBlock, all := depthBlock/step.part.Elements(), e.I64(step.parts())
		if len(terms) > 1 || terms.Elements() <= launches.MaxFloat32Terms {
			return steps(e.I64(0), all)
		}
		return e.carry(e.zero(t.DType), axes, e.I64(0), all, perBlock, func(total, part tile.Value) tile.Value {
			return e.Binary(std.Builder.Add, total, steps(part, e.Binary(std.Builder.Min, e.Plus(part, e.I64(perBlock)), all)))
		})
	}
	return result
}

// stepOfProduct returns the terms that go at once, where an operand has up to some elements for each.
// If those would be too few for a tt.dot, they go one by one.
func (e *emitter) stepOfProduct(terms gftensor.Shape, widest int64, overMembers, singly bool) cut {
	most := min(e.tiling.Elements/2/widest, 2*depthAtOnce)
	switch {
	case overMembers:
	case singly || widest*tile.LeastDepth > e.tiling.Elements:
		most = 1
	default:
		most = max(most, tile.LeastDepth)
	}
	if launches.Padded(terms) > most {
		most = min(most, depthAtOnce)
	}
	return cutOf(terms, most, unbounded)
}

// carry runs a loop that has one value of its own, over some axes, and returns its last.
func (e *emitter) carry(initial tile.Value, axes []*tile.Axis, begin, end tile.Value, step int64, next func(v, i tile.Value) tile.Value) (last tile.Value) {
	e.Scope(func() {
		v := e.Declare(initial, axes...)
		e.loop(begin, end, e.I64(step), func(i tile.Value) { e.Set(v, next(v.Value, i)) })
		last = v.Value
	})
	return last
}

func (e *emitter) matmul(lhs, rhs *tensor, t gftensor.Type) *tensor {
	last, batch := len(t.Shape)-1, len(rhs.Shape)-2
	return e.product(t,
		factor{lhs, func(kept, term place) place { return slices.Concat(kept[:last], term) }},
		factor{rhs, func(kept, term place) place { return slices.Concat(kept[:batch], term, kept[last:]) }},
		lhs.Shape[last:], scope{})
}

func (e *emitter) outerSum(lhs, rhs *tensor, t gftensor.Type, over scope) *tensor {
	return e.product(t,
		factor{lhs, func(kept, term place) place { return slices.Concat(term, kept[:1]) }},
		factor{rhs, func(kept, term place) place { return slices.Concat(term, kept[1:]) }},
		lhs.Shape[:len(lhs.Shape)-1], over)
}
