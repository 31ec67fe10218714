package cpu

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// A view has the elements of another tensor, at other positions.
type view struct {
	input tensor
	// move returns the positions in the input.
	move func(p *piece) *piece
}

func (t *view) at(p *piece) mlir.Value { return t.input.read(t.move(p)) }

// viewOf stages an input that is computed, since a view may be read many times.
func (e *emitter) viewOf(b std.Builder, input tensor, t gftensor.Type, move func(*piece) *piece) tensor {
	if _, computed := input.tile.(*pointwise); computed {
		input = e.stage(b, input)
	}
	return tensor{t, &view{input, move}}
}

func differInUnitAxes(x, y gftensor.Shape) bool {
	return slices.Equal(launches.WithoutUnitAxes(x), launches.WithoutUnitAxes(y))
}

// squeezed returns a tensor in a shape that differs in axes of one element, without storing it.
func squeezed(t tensor, shape gftensor.Shape) tensor {
	return tensor{gftensor.Type{Shape: shape, DType: t.DType}, &view{t, func(p *piece) *piece {
		moved, next := slices.Repeat([]coordinate{origin}, len(t.Shape)), 0
		for axis, size := range t.Shape {
			if size != 1 {
				next += slices.IndexFunc(shape[next:], func(size int64) bool { return size != 1 })
				moved[axis], next = p.axes[next], next+1
			}
		}
		return p.sibling(t.Shape, moved)
	}}}
}

// transposed returns the move from a transpose's result to its input.
func transposed(input gftensor.Shape, axes []int64) func(*piece) *piece {
	return func(p *piece) *piece {
		moved := make([]coordinate, len(axes))
		for i, axis := range axes {
			moved[axis] = p.axes[i]
		}
		return newPiece(p.b, input, moved)
	}
}

// strided returns the move from a slice to the whole.
func strided(whole gftensor.Shape, axis, start, step int64) func(*piece) *piece {
	return func(p *piece) *piece {
		moved := slices.Clone(p.axes)
		moved[axis] = coordinate{scale(p.b, p.axes[axis].counter, step), slices.Clone(p.axes[axis].offsets)}
		for lane, offset := range moved[axis].offsets {
			moved[axis].offsets[lane] = start + offset*step
		}
		return newPiece(p.b, whole, moved)
	}
}

// insert writes a part to a slice of a tensor in memory.
func (e *emitter) insert(b std.Builder, whole, part tensor, axis, start, step int64) {
	move := strided(whole.Shape, axis, start, step)
	forEach(b, part.Shape, e.width(), e.Unroll, func(p *piece) { whole.tile.(*memory).write(move(p), part.read(p)) })
}

func (e *emitter) concat(b std.Builder, lhs, rhs tensor, axis int64, t gftensor.Type) tensor {
	whole := e.scratch(t)
	e.insert(b, whole, lhs, axis, 0, 1)
	e.insert(b, whole, rhs, axis, lhs.Shape[axis], 1)
	return whole
}

// reshape goes through memory, where any shape of as many elements reads alike.
func (e *emitter) reshape(b std.Builder, t tensor, shape gftensor.Shape) tensor {
	switch t.tile.(type) {
	case *uniform, *counting:
	default:
		t = e.inMemory(b, t)
	}
	t.Shape = shape
	return t
}
