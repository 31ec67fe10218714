package lower

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/internal/triton/internal/tile"
)

// A coordinate is the positions that some lanes have along one axis of a tensor.
type coordinate struct {
	tile.Value
	id int
	// limit is above every position, and none is negative, unless it is unbounded.
	limit int64
	// along is set if the positions count the lanes of that axis from 0.
	along *tile.Axis
}

const unbounded = math.MaxInt64

// A place has a coordinate for each axis of a tensor.
type place []*coordinate

func (e *emitter) coordinate(v tile.Value, limit int64) *coordinate {
	e.coordinates++
	return &coordinate{Value: v, id: e.coordinates, limit: limit}
}

// number returns a constant in the type of coordinates.
func (e *emitter) number(n int64) tile.Value { return e.Like(e.origin.Value, n) }

// counting returns the coordinate of a new axis.
func (e *emitter) counting(size int64) *coordinate {
	if size == 1 {
		return e.origin
	}
	a := e.NewAxis(size)
	c := e.coordinate(e.Range(a, e.origin.Elem()), size)
	c.along = a
	return c
}

// whole returns a place that covers a shape.
func (e *emitter) whole(shape gftensor.Shape) place {
	at := make(place, len(shape))
	for i, size := range shape {
		at[i] = e.counting(launches.PowerOfTwo(size))
	}
	return at
}

func (at place) axes() (all []*tile.Axis) {
	for _, c := range at {
		all = tile.Union(all, c.Axes)
	}
	return all
}

// with returns the place that has another coordinate along one axis.
func (at place) with(axis int64, c *coordinate) place {
	return slices.Replace(slices.Clone(at), int(axis), int(axis)+1, c)
}

// project returns the place that another reads in a shape which broadcasts to its own.
func (e *emitter) project(at place, shape gftensor.Shape) place {
	at = slices.Clone(at[len(at)-len(shape):])
	for i, size := range shape {
		if size == 1 {
			at[i] = e.origin
		}
	}
	return at
}

// inside returns the mask of the lanes of a place that are in a shape.
func (e *emitter) inside(at place, shape gftensor.Shape) (mask tile.Value) {
	for i, c := range at {
		if c.limit > shape[i] {
			mask = e.And(mask, e.Below(c.Value, e.number(shape[i])))
		}
	}
	return mask
}

// linear returns the row-major positions of a place. Those of lanes that are outside the shape wrap around.
func (e *emitter) linear(at place, shape gftensor.Shape) tile.Value {
	position := e.origin.Value
	for i, c := range at {
		position = e.Op("arith.addi", position, e.Op("arith.muli", c.Value, e.number(shape[i+1:].Elements())))
	}
	return position
}

// A cut divides a shape into parts of one size.
type cut struct{ shape, part gftensor.Shape }

// cutOf returns the parts of up to some elements, and up to some along each axis. Later axes stay whole longest.
func cutOf(shape gftensor.Shape, elements, longest int64) cut {
	c := cut{shape, make(gftensor.Shape, len(shape))}
	for i, size := range slices.Backward(shape) {
		c.part[i] = max(min(launches.PowerOfTwo(size), elements, longest), 1)
		elements /= c.part[i]
	}
	return c
}

func (c cut) along(axis int) int64 { return (c.shape[axis] + c.part[axis] - 1) / c.part[axis] }

func (c cut) parts() int64 {
	n := int64(1)
	for axis := range c.shape {
		n *= c.along(axis)
	}
	return n
}

// first returns the place of the first part.
func (e *emitter) first(c cut) place { return e.whole(c.part) }

// moved returns the place of the part of a number, from that of the first.
func (e *emitter) moved(c cut, first place, part tile.Value) place {
	at, part := slices.Clone(first), e.Resize(part, e.origin.Elem())
	for axis := range slices.Backward(at) {
		if n := c.along(axis); n > 1 {
			start := e.Scale(e.Op("arith.remui", part, e.number(n)), c.part[axis])
			at[axis], part = e.coordinate(e.Plus(start, first[axis].Value), n*c.part[axis]), e.Op("arith.divui", part, e.number(n))
		}
	}
	return at
}

// eachPart visits the parts of a cut in order. All have the axes of the given first one.
func (e *emitter) eachPart(c cut, first place, visit func(place)) {
	if n := c.parts(); n == 1 {
		visit(first)
	} else if n > 1 {
		e.loop(e.I64(0), e.I64(n), e.I64(1), func(part tile.Value) { visit(e.moved(c, first, part)) })
	}
}

// ownParts visits the parts of an output that this program writes, of those that share its rows.
func (e *emitter) ownParts(c cut, visit func(place)) {
	first := e.first(c)
	if e.mostParts = max(e.mostParts, c.parts()); e.Spread == 0 {
		e.eachPart(c, first, visit)
		return
	}
	id, _ := e.Program(1)
	e.loop(id, e.I64(c.parts()), e.I64(e.Spread), func(part tile.Value) { visit(e.moved(c, first, part)) })
}
