package cpu

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

const (
	// The order of a float sum follows from its shape and these alone, never from
	// the schedule, so that a recomputed sum has the same bits. For that reason too
	// it takes in no product unrounded.
	sumLanes   = 16
	termUnroll = 4
	// partialTerms pieces share an accumulator; several hide the latency of combining.
	partialTerms = 2
)

// reduce computes a reduction over static axes into scratch. Lanes follow the
// last axis: if that is reduced they hold terms, and otherwise results.
func (e *emitter) reduce(b std.Builder, op *gftensor.Op, input tensor, axes []int64, t gftensor.Type) tensor {
	var terms gftensor.Shape
	lastReduced := false
	for axis, size := range input.Shape {
		reduced := slices.Contains(axes, int64(axis))
		if reduced {
			terms = append(terms, size)
		}
		if size > 1 {
			lastReduced = reduced
		}
	}
	termWidth, resultWidth := e.width(), int64(1)
	switch rounds := op == gftensor.ReduceSum && t.DType.IsFloat(); {
	case !lastReduced || rounds && terms.Elements() <= gfkernel.SerialTerms:
		termWidth, resultWidth = 1, e.width()
	case rounds:
		termWidth = sumLanes
	}
	if op == gftensor.ReduceSum && t.DType == gftensor.Float32 && terms.Elements() > launches.MaxFloat32Terms {
		input = cast(b, input, gftensor.Float64)
	}
	result := e.scratch(t)
	termPieces := min(max(terms.Elements()/termWidth, 1), termUnroll)
	forEach(b, t.Shape, resultWidth, max(e.Unroll/termPieces, 1), func(kept *piece) {
		total := accumulator{emitter: e, op: op, dtype: input.DType, before: std.On(kept.b.Before(kept.b.Index(0).DefiningOp()))}
		forEach(kept.b, terms, termWidth, termUnroll, func(term *piece) {
			total.add(input, merge(kept, term, input.Shape, axes), max(kept.lanes(), term.lanes(), e.batch))
		})
		v := total.finish(kept.b, max(kept.lanes(), e.batch))
		result.tile.(*memory).write(kept, gftensor.Cast.Lower(kept.b, []mlir.Value{v}, t.DType))
	})
	return result
}

func cast(b std.Builder, t tensor, to gftensor.DType) tensor {
	return tensor{gftensor.Type{Shape: t.Shape, DType: to}, &pointwise{op: gftensor.Cast, operands: []tensor{t}, result: to, location: b.Location()}}
}

// merge returns the piece of a reduction's input that has the given result and term.
func merge(kept, term *piece, shape gftensor.Shape, reduced []int64) *piece {
	axes, keptAxes, termAxes := make([]coordinate, len(shape)), kept.axes, term.axes
	for axis := range axes {
		from := &keptAxes
		if slices.Contains(reduced, int64(axis)) {
			from = &termAxes
		}
		axes[axis], *from = (*from)[0], (*from)[1:]
	}
	return newPiece(term.b, shape, axes)
}

// An accumulator holds the partial results of one piece of a reduction.
type accumulator struct {
	*emitter
	op    *gftensor.Op
	dtype gftensor.DType
	// before inserts ahead of the loops over the terms.
	before   std.Builder
	partials []*partial
}

// A partial is a variable; LLVM keeps it in a register.
type partial struct {
	memory
	terms int
}

func (p *partial) get(b std.Builder) mlir.Value    { return p.at(newPiece(b, nil, nil)) }
func (p *partial) set(b std.Builder, v mlir.Value) { p.write(newPiece(b, nil, nil), v) }

func (a *accumulator) identity(b std.Builder) mlir.Value {
	return literal(b, a.dtype, a.op.Identity(a.dtype))
}

func (a *accumulator) combine(b std.Builder, x, y mlir.Value) mlir.Value {
	return a.op.Combine.Lower(b, widenAll(b, x, y), a.dtype)
}

// partialFor returns a partial of the given lanes, starting another when the last has had its share.
func (a *accumulator) partialFor(lanes int64) *partial {
	if n := len(a.partials); n == 0 || a.partials[n-1].interleaved != lanes || a.partials[n-1].terms == partialTerms {
		fresh := &partial{memory: memory{buffer: a.allocate(a.dtype, lanes), dtype: a.dtype, interleaved: lanes}}
		fresh.set(a.before, a.identity(a.before))
		a.partials = append(a.partials, fresh)
	}
	last := a.partials[len(a.partials)-1]
	last.terms++
	return last
}

func (a *accumulator) add(input tensor, p *piece, lanes int64) {
	into := a.partialFor(lanes)
	into.set(p.b, a.combine(p.b, into.get(p.b), input.read(p)))
}

// finish combines the partials, and halves them down to the given lanes.
func (a *accumulator) finish(b std.Builder, lanes int64) mlir.Value {
	if len(a.partials) == 0 {
		return a.identity(b)
	}
	narrow := func(v mlir.Value, to int64) mlir.Value {
		for half := std.Lanes(v) / 2; half >= to; half /= 2 {
			v = a.combine(b, b.Pick(v, span(0, half)...), b.Pick(v, span(half, half)...))
		}
		return v
	}
	slices.SortStableFunc(a.partials, func(x, y *partial) int { return int(y.interleaved - x.interleaved) })
	total := a.partials[0].get(b)
	for _, next := range a.partials[1:] {
		total = a.combine(b, narrow(total, next.interleaved), next.get(b))
	}
	return narrow(total, lanes)
}
