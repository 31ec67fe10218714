package spatial

import (
	"cmp"
	"math"
	"slices"
)

const (
	// pointsPerBin is the least mean, which ties a grid's memory to its points.
	pointsPerBin = 4
	// sampleSize is the most points that shape a grid.
	sampleSize = 256
)

// A ruler cuts one axis into bins. The first and last are unbounded, so any
// ruler is sound, and outliers need not stretch it.
type ruler struct {
	axis          int
	origin, scale float64
	bins          int
}

// bin never decreases as the coordinate grows.
func (r *ruler) bin(coordinate float64) int {
	scaled := (coordinate - r.origin) * r.scale
	if !(scaled > 0) {
		return 0
	}
	if scaled >= float64(r.bins) {
		return r.bins - 1
	}
	return int(scaled)
}

// A grid numbers the bins of one batch from first on, the last ruler fastest.
type grid struct {
	rulers [3]ruler
	first  int
}

func (g *grid) bins() int { return g.rulers[0].bins * g.rulers[1].bins * g.rulers[2].bins }

func (g *grid) number(i, j, k int) int {
	return g.first + (i*g.rulers[1].bins+j)*g.rulers[2].bins + k
}

// An extent is where most points lie on an axis.
type extent struct {
	axis           int
	origin, length float64
}

// newGrid covers the bulk of a batch, on its widest axes, with bins no narrower than reach.
func newGrid[T Float](coordinates []T, dims int, ids []int32, s span, reach float64) grid {
	g := grid{rulers: [3]ruler{{bins: 1}, {bins: 1}, {bins: 1}}}
	if s.size() <= leafSize {
		return g
	}
	extents := sampleExtents(coordinates, dims, ids, s)
	slices.SortStableFunc(extents, func(a, b extent) int { return cmp.Compare(b.length, a.length) })
	extents = extents[:min(dims, 3)]
	budget := float64(s.size() / pointsPerBin)
	// The margin keeps a bin's reach from touching a fourth bin by rounding.
	width := max(reach*1.0001, extents[0].length/budget, 1e-300)
	binsOf := func(e extent) float64 { return max(math.Ceil(e.length/width), 1) }
	for ; ; width *= 1.1 {
		total := 1.0
		for _, e := range extents {
			total *= binsOf(e)
		}
		if total <= budget {
			break
		}
	}
	for i, e := range extents {
		g.rulers[2-i] = ruler{e.axis, e.origin, 1 / width, int(binsOf(e))}
	}
	return g
}

func sampleExtents[T Float](coordinates []T, dims int, ids []int32, s span) []extent {
	sample := make([]float64, min(s.size()/16+16, sampleSize))
	stride, tail := s.size()/len(sample), len(sample)/16
	extents := make([]extent, dims)
	for a := range extents {
		for i := range sample {
			sample[i] = float64(coordinates[idAt(ids, s.begin+i*stride+scramble(i, stride))*dims+a])
		}
		slices.Sort(sample)
		low, high := sample[tail], sample[len(sample)-1-tail]
		margin := (high - low) / 2
		low, high = max(low-margin, sample[0]), min(high+margin, sample[len(sample)-1])
		extents[a] = extent{a, low, min(high-low, math.MaxFloat64)}
	}
	return extents
}
