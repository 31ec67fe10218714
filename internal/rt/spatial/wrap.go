package spatial

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/graphfold/graphfold/internal/rt"
)

const (
	// faceTolerance keeps a point on a face of its cell from being wrapped by rounding.
	faceTolerance = 1e-9
	// mostOverhang is how many cells away wrapping may leave a point, by rounding.
	mostOverhang = 2
)

// A problem is a radius query that has been checked, with its points wrapped.
type problem[T Float] struct {
	Query[T]
	sides  []side[T]    // as Query.sides gives them
	wraps  []*rt.Buffer // by side; nil without cells
	cutoff cutoff[T]
	cells  []cell[T]
	// All wrapped fractional coordinates lie in [-overhang, 1+overhang].
	overhang float64
	images   int // of all cells
}

// Wrap makes the checks of NewIndex that need no index, and returns the same
// wraps, which are nil without cells.
func Wrap[T Float](ctx context.Context, q Query[T]) (sourceWraps, destinationWraps []int32, err error) {
	var temporary arena
	defer temporary.free()
	p, err := newProblem(ctx, q, &temporary)
	if err != nil || q.Cells == nil {
		return nil, nil, err
	}
	for i, buffer := range p.wraps {
		if sourceWraps = slices.Clone(rt.View[int32](buffer)); i == 0 {
			destinationWraps = sourceWraps
		}
		buffer.Free()
	}
	return sourceWraps, destinationWraps, nil
}

// newProblem keeps the wrapped coordinates in temporary.
func newProblem[T Float](ctx context.Context, q Query[T], temporary *arena) (p *problem[T], err error) {
	p = &problem[T]{Query: q}
	if p.sides, err = p.Query.sides(ctx); err != nil {
		return nil, err
	}
	p.wraps = make([]*rt.Buffer, len(p.sides))
	if p.cutoff, err = newCutoff[T](q.Cutoff, q.Dimensions); err != nil || q.Cells == nil {
		return p, err
	}
	if p.cells, err = newCells(q.Cells, q.Periodic, q.Dimensions); err != nil {
		return nil, err
	}
	for i := range p.sides {
		if p.wraps[i], err = p.wrapSide(ctx, &p.sides[i], temporary); err != nil {
			return nil, err
		}
	}
	return p, p.countImages()
}

// cellOf returns the cell of a label, or nil.
func cellOf[T Float](cells []cell[T], label int64) *cell[T] {
	switch {
	case len(cells) == 1:
		return &cells[0]
	case label >= 0 && label < int64(len(cells)):
		return &cells[label]
	}
	return nil
}

// wrapSide replaces the coordinates of s with wrapped ones, and returns the wraps.
func (p *problem[T]) wrapSide(ctx context.Context, s *side[T], temporary *arena) (*rt.Buffer, error) {
	if s.Labels == nil && s.count > 0 && len(p.cells) != 1 {
		return nil, badInput("%d cells need batch labels, to say which is whose", len(p.cells))
	}
	buffer, wraps, err := rt.Make[int32](int64(len(s.Coordinates)))
	if err != nil {
		return nil, err
	}
	_, wrapped := allocate[T](temporary, len(wraps))
	if temporary.err != nil {
		return nil, temporary.err
	}
	var mu sync.Mutex
	dims := p.Dimensions
	err = inBlocks(ctx, p.Threads, s.count, pointsPerBlock, func(begin, end int) error {
		clear(wraps[begin*dims : end*dims])
		copy(wrapped[begin*dims:end*dims], s.Coordinates[begin*dims:])
		var label int64
		var most float64
		for i := begin; i < end; i++ {
			if s.Labels != nil {
				label = s.Labels[i]
			}
			c := cellOf(p.cells, label)
			if c == nil {
				return badInput("%s %d has the batch label %d, which has no cell: there are %d cells", s.name, i, label, len(p.cells))
			}
			overhang, fits := c.wrap(wrapped[i*dims:][:dims], wraps[i*dims:][:dims])
			if !fits {
				return badInput("%s %d, %v, is more than %d cells away from its cell", s.name, i, s.Coordinates[i*dims:][:dims], math.MaxInt32)
			}
			if !(overhang <= mostOverhang) {
				return badInput("%s %d, %v, is too far from its cell to be wrapped into it in %T", s.name, i, s.Coordinates[i*dims:][:dims], T(0))
			}
			if overhang > most {
				most = overhang
			}
		}
		mu.Lock()
		defer mu.Unlock()
		p.overhang = max(p.overhang, most)
		return nil
	})
	s.Coordinates = wrapped
	return buffer, err
}

// wrap moves a point into the cell and sets its wraps, which start as 0. It
// returns how far outside the point stays, and whether the wraps fit in an int32.
func (c *cell[T]) wrap(point []T, wraps []int32) (overhang float64, fits bool) {
	moves := false
	for i := range c.axes {
		axis := &c.axes[i]
		least, most := fractions(axis.dual, point, point)
		if least >= 0 && most <= 1 {
			continue
		}
		overhang = max(overhang, -least, most-1)
		if middle := least/2 + most/2; !(middle >= -faceTolerance && middle <= 1+faceTolerance) {
			whole := math.Floor(middle)
			if !(math.Abs(whole) <= math.MaxInt32) {
				return 0, false
			}
			wraps[axis.index], moves = int32(whole), true
		}
	}
	if !moves {
		return overhang, true
	}
	for a := range point {
		var sum T
		for b, whole := range wraps {
			sum += T(T(whole) * c.vectors[b*len(point)+a])
		}
		point[a] -= sum
	}
	overhang = 0
	for i := range c.axes {
		least, most := fractions(c.axes[i].dual, point, point)
		overhang = max(overhang, -least, most-1)
	}
	return overhang, true
}
