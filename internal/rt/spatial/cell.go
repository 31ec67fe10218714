package spatial

import (
	"math"
	"slices"
)

// A cell is the lattice of one label.
type cell[T Float] struct {
	vectors []T // [D, D]
	axes    []periodicAxis
	// Its images are the rows [firstImage, firstImage+images) of the tables, in
	// lexicographic order, which puts the zero image in the middle.
	firstImage, images int
}

// A periodicAxis is a cell vector along which points repeat.
type periodicAxis struct {
	index  int
	length float64
	// The product of dual and a point is its fractional coordinate.
	dual []float64
	// reach bounds the difference in fractional coordinates across an edge, and
	// most the number of whole vectors in its image.
	reach float64
	most  int
}

// newCells checks the cells of a query.
func newCells[T Float](vectors []T, periodic []bool, dims int) ([]cell[T], error) {
	count := len(vectors) / dims / dims
	if len(vectors) != count*dims*dims || len(periodic) != count*dims {
		return nil, badInput("%d numbers and %d periodicity flags do not make cells of %d dimensions", len(vectors), len(periodic), dims)
	}
	if i := firstNonFinite(vectors); i >= 0 {
		return nil, badInput("cell %d is not finite: coordinate %d of its vector %d is %v", i/dims/dims, i%dims, i/dims%dims, vectors[i])
	}
	cells := make([]cell[T], count)
	for b := range cells {
		cells[b].vectors = vectors[b*dims*dims:][:dims*dims]
		if axis := cells[b].findDuals(periodic[b*dims:][:dims]); axis >= 0 {
			return nil, badInput("cell %d is singular: its periodic vector %d, %v, is zero or depends on the others",
				b, axis, cells[b].vectors[axis*dims:][:dims])
		}
	}
	return cells, nil
}

// findDuals sets c.axes. It returns a periodic axis that makes the cell singular, or -1.
func (c *cell[T]) findDuals(periodic []bool) int {
	leastSine := 1e-10
	if isSingle[T]() {
		leastSine = 1e-6
	}
	dims := len(periodic)
	var directions [][]float64
	for a, repeats := range periodic {
		if repeats {
			direction, length := unit(c.vectors[a*dims:][:dims])
			if !(length > 1e-300 && length <= math.MaxFloat64) {
				return a
			}
			c.axes, directions = append(c.axes, periodicAxis{index: a, length: length}), append(directions, direction)
		}
	}
	// The other vectors say what is inside the cell, but may be zero or of no use.
	for a, repeats := range periodic {
		if direction, length := unit(c.vectors[a*dims:][:dims]); !repeats && length > 0 && len(c.axes) > 0 {
			if _, sine := unit(perpendicular(direction, directions)); sine > 0.01 {
				directions = append(directions, direction)
			}
		}
	}
	for i := len(c.axes) - 1; i >= 0; i-- {
		axis := &c.axes[i]
		normal, sine := unit(perpendicular(directions[i], slices.Concat(directions[:i], directions[i+1:])))
		height := dot(normal, directions[i]) * axis.length
		if !(sine > leastSine && height > 1e-300) {
			return axis.index
		}
		for a := range normal {
			normal[a] /= height
		}
		axis.dual = normal
	}
	return -1
}

// unit returns the direction and the length of a vector; a zero vector stays zero.
func unit[T Float](vector []T) (direction []float64, length float64) {
	direction = make([]float64, len(vector))
	for _, value := range vector {
		length = math.Hypot(length, float64(value))
	}
	for a, value := range vector {
		if length > 0 {
			direction[a] = float64(value) / length
		}
	}
	return direction, length
}

// perpendicular returns the part of a vector that is outside the span of others.
func perpendicular(vector []float64, others [][]float64) []float64 {
	var basis [][]float64
	reject := func(v []float64) []float64 {
		v = slices.Clone(v)
		for range 2 { // The second pass removes the rounding of the first.
			for _, b := range basis {
				along := dot(v, b)
				for a := range v {
					v[a] -= along * b[a]
				}
			}
		}
		return v
	}
	for _, other := range others {
		direction, _ := unit(reject(other))
		basis = append(basis, direction)
	}
	return reject(vector)
}

func dot(u, v []float64) (sum float64) {
	for a := range u {
		sum += float64(u[a] * v[a])
	}
	return sum
}

// fractions bounds the fractional coordinates of the points between two corners.
func fractions[T Float](dual []float64, low, high []T) (least, most float64) {
	var size float64
	for a, weight := range dual {
		from, to := float64(weight*float64(low[a])), float64(weight*float64(high[a]))
		if weight < 0 {
			from, to = to, from
		}
		least, most, size = least+from, most+to, size+math.Abs(from)+math.Abs(to)
	}
	rounding := size * float64(len(dual)) * 0x1p-52
	return least - rounding, most + rounding
}
