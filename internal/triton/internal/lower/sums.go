package lower

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/internal/triton/internal/tile"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

func combining(op *gftensor.Op, d gftensor.DType) tile.Combine {
	return func(b std.Builder, x, y mlir.Value) mlir.Value { return op.Lower(b, []mlir.Value{x, y}, d) }
}

// shallow returns a tensor that takes no lanes beyond those that it is read at.
func (e *emitter) shallow(t *tensor) *tensor {
	if t.depth > 1 {
		return e.keep(t)
	}
	return t
}

// reduction returns the tensor that combines, for each of its elements, a term at each place of a shape.
// With inOrder, the order of a float sum follows from that shape alone.
func (e *emitter) reduction(op *gftensor.Op, t gftensor.Type, operands []*tensor, terms gftensor.Shape, inOrder bool, term func(kept, at place) tile.Value) *tensor {
	const leastTerms = 8
	result, carried := derived(t, costly, operands, nil), t.DType
	if inOrder = inOrder && op == gftensor.ReduceSum && carried.IsFloat(); op == gftensor.ReduceSum && carried.IsFloat() && terms.Elements() > launches.MaxFloat32Terms {
		carried = gftensor.Float64
	}
	room := e.room(result.members)
	c, combine := cutOf(terms, max(room/launches.Padded(t.Shape), min(room, leastTerms)), unbounded), combining(op.Combine, carried)
	if inOrder {
		c = cutOf(terms, launches.TermsAtOnce, unbounded)
	}
	result.depth = c.part.Elements()
	result.at = func(kept place) (total tile.Value) {
		first, identity := e.first(c), e.literal(carried, op.Identity(carried))
		masked := func(at place) tile.Value {
			return e.Select(e.inside(at, terms), e.cast(term(kept, at), t.DType, carried), identity)
		}
		if c.parts() == 1 {
			total = masked(first)
		} else {
			e.Scope(func() {
				lanes := e.Declare(identity, slices.Concat(result.members, kept.axes(), first.axes())...)
				e.eachPart(c, first, func(at place) { e.Set(lanes, e.Binary(combine, lanes.Value, masked(at))) })
				total = lanes.Value
			})
		}
		for _, a := range slices.Backward(first.axes()) {
			if inOrder {
				total = e.SumInPairs(total, a)
			} else {
				total = e.Reduce(total, combine, a)
			}
		}
		return e.cast(total, carried, t.DType)
	}
	return result
}

func (e *emitter) reduce(op *gftensor.Op, t gftensor.Type, input *tensor, axes []int64) *tensor {
	input = e.shallow(input)
	var terms gftensor.Shape
	for _, axis := range axes {
		terms = append(terms, input.Shape[axis])
	}
	return e.reduction(op, t, []*tensor{input}, terms, true, func(kept, term place) tile.Value {
		at := slices.Clone(kept)
		for i, axis := range axes {
			at = slices.Insert(at, int(axis), term[i])
		}
		return e.read(input, at)
	})
}

// segmentSum compares each index with each row of the result.
func (e *emitter) segmentSum(values, index *tensor, t gftensor.Type) *tensor {
	values, index = e.keep(values), e.keep(index)
	return e.reduction(gftensor.ReduceSum, t, []*tensor{values, index}, index.Shape, true, func(kept, term place) tile.Value {
		named := e.Equal(e.rowNumber(e.read(index, term), t.Shape[0]).Value, kept[0].Value)
		return e.OrZero(named, e.read(values, slices.Concat(term, kept[1:])))
	})
}

// cumsum carries floats in float64. Each lane adds the lanes 1, 2, 4, ... before it, so the order follows from the shape alone.
func (e *emitter) cumsum(input *tensor, axis int64, reverse bool) *tensor {
	input = e.shallow(input)
	t, carried, n := input.Type, input.DType, input.Shape[axis]
	if carried.IsFloat() {
		carried = gftensor.Float64
	}
	line, sign := cutOf(gftensor.Shape{n}, launches.TermsAtOnce, unbounded), map[bool]int64{false: 1, true: -1}[reverse]
	running := func(at place, lanes *coordinate) tile.Value {
		v := e.OrZero(e.inside(at[axis:axis+1], line.shape), e.cast(e.read(input, at), t.DType, carried))
		for gap := int64(1); gap < line.part[0]; gap *= 2 {
			from := e.Minus(lanes.Value, e.number(sign*gap))
			earlier := e.Pick(v, lanes.Axes, []tile.Value{from})
			v = e.Select(e.Below(from, e.number(line.part[0])), e.Binary(std.Builder.Add, earlier, v), v)
		}
		return v
	}
	if line.parts() == 1 && e.fits(input) {
		at := e.whole(t.Shape)
		return e.holding(t, input.members, held{at, e.cast(running(at, at[axis]), carried, t.DType)})
	}
	m, others := e.allocate(t, input.members), slices.Clone(t.Shape)
	others[axis] = 1
	lines := cutOf(others, e.room(input.members)/line.part[0], unbounded)
	e.fenced(func() {
		e.eachPart(lines, e.first(lines), func(at place) {
			e.Scope(func() {
				before, first := e.Declare(e.zero(carried), slices.Concat(input.members, at.axes())...), e.first(line)
				e.loop(e.I64(0), e.I64(line.parts()), e.I64(1), func(part tile.Value) {
					last := line.part[0] - 1
					if reverse {
						part, last = e.Minus(e.I64(line.parts()-1), part), 0
					}
					at := at.with(axis, e.moved(line, first, part)[0])
					v := e.Binary(std.Builder.Add, before.Value, running(at, first[0]))
					e.write(m, at, e.cast(v, carried, t.DType))
					e.Set(before, e.Pick(v, first.axes(), []tile.Value{e.number(last)}))
				})
			})
		})
	})
	return e.reader(m)
}
