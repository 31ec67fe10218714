package spatial

import (
	"context"
	"math"
	"unsafe"
)

// A side is the sources or the destinations of a query.
type side[T Float] struct {
	Points[T]
	name  string // of one point, for messages
	count int
}

// sides checks the points of q. It returns the destinations, and then the
// sources if they are other points.
func (q *Query[T]) sides(ctx context.Context) ([]side[T], error) {
	if q.Dimensions < 1 {
		return nil, badInput("positions need at least one coordinate, not %d", q.Dimensions)
	}
	q.Threads = max(q.Threads, 1)
	sides := []side[T]{{Points: q.Destinations, name: "position"}}
	if q.Sources != nil {
		sides = append(sides, side[T]{Points: *q.Sources, name: "candidate"})
	}
	for i := range sides {
		if err := sides[i].check(ctx, q.Dimensions, q.Threads); err != nil {
			return nil, err
		}
	}
	if a, b := sides[0], sides[len(sides)-1]; a.count > 0 && b.count > 0 && (a.Labels == nil) != (b.Labels == nil) {
		return nil, badInput("batch labels must be given for both the positions and the candidates, or for neither")
	}
	return sides, ctx.Err()
}

func (s *side[T]) check(ctx context.Context, dims, threads int) error {
	s.count = len(s.Coordinates) / dims
	switch {
	case len(s.Coordinates)%dims != 0:
		return badInput("%d coordinates do not make %ss of %d dimensions", len(s.Coordinates), s.name, dims)
	case s.count > math.MaxInt32:
		return badInput("%d %ss are too many; the limit is %d", s.count, s.name, math.MaxInt32)
	case s.Labels != nil && len(s.Labels) != s.count:
		return badInput("there are %d batch labels for %d %ss", len(s.Labels), s.count, s.name)
	}
	return inBlocks(ctx, threads, len(s.Coordinates), 4*pointsPerBlock, func(begin, end int) error {
		if i := firstNonFinite(s.Coordinates[begin:end]); i >= 0 {
			i += begin
			return badInput("%s %d is not finite: its coordinate %d is %v", s.name, i/dims, i%dims, s.Coordinates[i])
		}
		return nil
	})
}

func firstNonFinite[T Float](values []T) int {
	for i, value := range values {
		if value*0 != 0 {
			return i
		}
	}
	return -1
}

func isSingle[T Float]() bool { return unsafe.Sizeof(T(0)) == 4 }

// slackOf bounds, generously, the relative rounding error of a few operations in T.
func slackOf[T Float]() float64 {
	if isSingle[T]() {
		return 0x1p-21
	}
	return 0x1p-44
}

// A cutoff is the limit of the edge test.
type cutoff[T Float] struct {
	squared T
	// reach bounds the length of any displacement that passes, even by rounding or underflow.
	reach float64
}

func newCutoff[T Float](distance float64, dims int) (cutoff[T], error) {
	if !(distance >= 0) {
		return cutoff[T]{}, badInput("the cutoff must not be negative or NaN, and is %v", distance)
	}
	squared := T(T(distance) * T(distance))
	smallest := math.SmallestNonzeroFloat64
	if isSingle[T]() {
		smallest = math.SmallestNonzeroFloat32
	}
	reach := math.Sqrt(float64(squared)+float64(dims)*smallest) * (1 + float64(dims)*slackOf[T]())
	return cutoff[T]{squared, reach}, nil
}
