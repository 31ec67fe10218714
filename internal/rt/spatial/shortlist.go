package spatial

import (
	"math"
	"slices"
)

// A neighbour is a source and its squared distance.
type neighbour[T Float] struct {
	distance T
	id       int32
}

func (a neighbour[T]) before(b neighbour[T]) bool {
	return a.distance < b.distance || a.distance == b.distance && a.id < b.id
}

// A shortlist is a heap of the best neighbours so far, the worst on top.
type shortlist[T Float] []neighbour[T]

// reset returns a list of n places that any source would take.
func (s shortlist[T]) reset(n int) shortlist[T] {
	s = slices.Grow(s[:0], n)[:n]
	for i := range s {
		s[i] = neighbour[T]{T(math.Inf(1)), math.MaxInt32}
	}
	return s
}

func (s shortlist[T]) replaceWorst(n neighbour[T]) {
	hole := 0
	for child := 1; child < len(s); child = 2*hole + 1 {
		if child+1 < len(s) {
			left, right := s[child], s[child+1]
			child += oneIf(left.distance < right.distance) | oneIf(left.distance == right.distance)&oneIf(left.id < right.id)
		}
		if !n.before(s[child]) {
			break
		}
		s[hole], hole = s[child], child
	}
	s[hole] = n
}

// sort puts the nearest first, which ends the heap.
func (s shortlist[T]) sort() {
	for last := len(s) - 1; last > 0; last-- {
		worst := s[0]
		s[:last].replaceWorst(s[last])
		s[last] = worst
	}
}

// offer considers the points of a span, four at a time to overlap their sums.
func (s shortlist[T]) offer(c *cloud[T], sources span, centre []T) {
	for j, last := sources.begin, sources.end-1; j <= last; j += 4 {
		sums := fourDistances(centre, c.point(j), c.point(min(j+1, last)), c.point(min(j+2, last)), c.point(min(j+3, last)))
		for i, id := range c.ids[j:min(j+4, sources.end)] {
			if n := (neighbour[T]{sums[i], id}); n.before(s[0]) {
				s.replaceWorst(n)
			}
		}
	}
}

func fourDistances[T Float](centre, p, q, r, s []T) [4]T {
	p, q, r, s = p[:len(centre)], q[:len(centre)], r[:len(centre)], s[:len(centre)]
	var sumP, sumQ, sumR, sumS T
	for a, value := range centre {
		dp, dq, dr, ds := p[a]-value, q[a]-value, r[a]-value, s[a]-value
		sumP, sumQ, sumR, sumS = sumP+T(dp*dp), sumQ+T(dq*dq), sumR+T(dr*dr), sumS+T(ds*ds)
	}
	return [4]T{sumP, sumQ, sumR, sumS}
}
