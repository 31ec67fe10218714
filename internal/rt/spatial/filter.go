package spatial

import (
	"math"

	"github.com/graphfold/graphfold/internal/rt"
)

// A filter applies the edge test to the candidates of a slot and returns how many
// pass. If edges is not nil, it gets source<<32 | tag for each.
type filter func(slot int, edges []uint64) int

func (r *radius[T]) threadCount() int { return r.threads }

// newFilter returns a filter for one goroutine, which must keep x alive.
func (r *radius[T]) newFilter(x *Index) filter {
	const tile = 256
	dims, stride, limit := int(x.Dimensions), int(x.NumSrc)+Padding, r.cutoff.squared
	groups, offsets, runs := rt.View[int32](x.Groups), rt.View[int32](x.RunOffsets), rt.View[int32](x.Runs)
	axes := rt.View[T](x.Coordinates)
	shifts, tags := make([]T, dims), []int32{0}
	if x.Shifts != nil {
		shifts, tags = r.shifts, rt.View[int32](x.Tags)
	}
	scratch := make([]T, tile)
	return func(slot int, edges []uint64) (count int) {
		centre := r.destinations.point(slot)
		for i := int(offsets[groups[slot]]); i < int(offsets[groups[slot]+1]); i++ {
			run := runs[i*runWidth:][:runWidth]
			for begin, end := int(run[runBegin]), int(run[runEnd]); begin < end; begin += tile {
				sums := scratch[:min(end-begin, tile)]
				clear(sums)
				for a, shift := range shifts[int(run[runImage])*dims:][:dims] {
					addSquares(sums, axes[a*stride+begin:], centre[a], shift)
				}
				if own := slot - begin; run[runSelf] != 0 && own >= 0 && own < len(sums) {
					sums[own] = T(math.NaN())
				}
				if edges == nil {
					count += countWithin(sums, limit)
					continue
				}
				for j, sum := range sums {
					if sum <= limit {
						edges[count] = uint64(r.sources.ids[begin+j])<<32 | uint64(tags[run[runImage]])
						count++
					}
				}
			}
		}
		return count
	}
}

func addSquares[T Float](sums, sources []T, centre, shift T) {
	for j, source := range sources[:len(sums)] {
		d := (source - centre) + shift
		sums[j] += T(d * d)
	}
}

func countWithin[T Float](sums []T, limit T) (count int) {
	for _, sum := range sums {
		count += oneIf(sum <= limit)
	}
	return count
}
