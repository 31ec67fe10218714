package plot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/picture"
	"github.com/graphfold/graphfold/internal/rt"
)

// maxElements bounds the time and the memory of one picture.
const maxElements = 1 << 27

// A reader checks and computes tensors. After its first error it does nothing.
type reader struct {
	ctx context.Context
	err error
}

// shape returns the shape of a tensor, which must fit and be of a size that can be drawn.
func (r *reader) shape(name string, t *fold.Tensor, wanted string, fits func(shape []int) bool) []int {
	if r.err == nil && t == nil {
		r.err = fault.Type("%s must be a tensor, not nil", name)
	} else if r.err == nil {
		r.err = t.Err()
	}
	if r.err != nil {
		return nil
	}
	shape, elements := t.Shape(), 1.0
	for _, size := range shape {
		elements *= float64(size)
	}
	switch written := strings.ReplaceAll(fmt.Sprint(shape), " ", ", "); {
	case !fits(shape):
		r.err = fault.Value("%s must have the shape %s, not %s", name, wanted, written)
	case elements > maxElements:
		r.err = fault.Value("%s has the shape %s, and a picture takes at most %d numbers; draw a slice of it", name, written, maxElements)
	}
	return shape
}

// isColumn allows the axis of size 1 that a model's output often has.
func isColumn(shape []int) bool { return len(shape) == 1 || len(shape) == 2 && shape[1] == 1 }

// column checks that a tensor has a number for each of so many items.
func (r *reader) column(name string, t *fold.Tensor, item string, counts ...int) {
	wanted := strings.ReplaceAll(fmt.Sprint(counts), " ", "] or [") + ", a number for each " + item
	r.shape(name, t, wanted, func(shape []int) bool { return isColumn(shape) && slices.Contains(counts, shape[0]) })
}

func (r *reader) floats(name string, t *fold.Tensor) (elements []float64) {
	if r.err == nil && t.DType().IsComplex() {
		r.err = fault.Type("%s must be real, not %s; draw the real part or the magnitude", name, t.DType())
	} else if r.err == nil {
		elements, r.err = t.Float64s(r.ctx)
	}
	return elements
}

func (r *reader) integers(name string, t *fold.Tensor) (elements []int64) {
	if r.err == nil && (t.DType().IsFloat() || t.DType().IsComplex()) {
		r.err = fault.Type("%s must be integers, not %s", name, t.DType())
	} else if r.err == nil {
		elements, r.err = t.Int64s(r.ctx)
	}
	return elements
}

// space also returns the number of positions.
func (r *reader) space(positions *fold.Tensor, v View) (picture.Space, int) {
	shape := r.shape("positions", positions, "[N, 2] or [N, 3]", func(shape []int) bool {
		return len(shape) == 2 && (shape[1] == 2 || shape[1] == 3)
	})
	elements := r.floats("positions", positions)
	if r.err == nil {
		const bytesToDraw = 48 // a point's place in the view, and its rank or its normal
		r.err = rt.CheckFits(bytesToDraw * int64(shape[0]))
	}
	if r.err != nil {
		return picture.Space{}, 0
	}
	return picture.Space{Positions: elements, Dimensions: shape[1], View: v.Angles, Up: v.Up, ZLabel: v.ZLabel}, shape[0]
}

func (r *reader) series(s Series) picture.Series {
	x, y := "x", "y"
	if s.Name != "" {
		x, y = fmt.Sprintf("the x of %q", s.Name), fmt.Sprintf("the y of %q", s.Name)
	}
	r.shape(y, s.Y, "[N], as one series", isColumn)
	line := picture.Series{Name: s.Name, Y: r.floats(y, s.Y)}
	if s.X != nil {
		r.column(x, s.X, "y", len(line.Y))
		line.X = r.floats(x, s.X)
	}
	return line
}
