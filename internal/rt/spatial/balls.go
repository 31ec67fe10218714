package spatial

import (
	"math"
	"math/bits"
	"slices"
)

// balls is the state of the quick search in three dimensions. It guesses the
// radius that holds enough neighbours from the points before, collects all the
// sources within it with no branch, and sorts them. A ball with enough is exact
// however it was guessed; where guesses fail, the tree answers.
type balls[T Float] struct {
	// expected is a running mean of the squared distance of the last neighbour.
	expected T
	// shared lists the leaves near a leaf of destinations, and own those near one of its points.
	shared, own []leafBox[T]
	touched     []span32
	found       []neighbour[T]
	sorted      []neighbour[T]
	buckets     []int32
}

type span32 struct{ begin, end int32 }

type leafBox[T Float] struct {
	bounds [6]T
	span32
}

func (s *searcher[T]) searchBalls(leaf span) {
	const (
		attempts = 3
		// sharedMargin lets the guess grow within a leaf.
		sharedMargin = 1.5
	)
	var bounds [6]T
	box[T](bounds[:]).enclose(s.destinations.points(leaf))
	shared := s.expected * s.margin * sharedMargin
	var ok bool
	if s.shared, ok = s.gather(s.shared[:0], nodeAt(s.batch.begin), &bounds, shared); !ok {
		shared = -1
	}
	for position := leaf.begin; position < leaf.end; position++ {
		centre := (*[3]T)(s.destinations.point(position))
		var sorted []neighbour[T]
		radius := s.expected * s.margin
		for attempt := 0; attempt < attempts && radius > 1e-30 && radius < 1e30; attempt++ {
			leaves := s.shared
			if radius > shared {
				bounds = [6]T{centre[0], centre[1], centre[2], centre[0], centre[1], centre[2]}
				if s.own, ok = s.gather(s.own[:0], nodeAt(s.batch.begin), &bounds, radius); !ok {
					break
				}
				leaves = s.own
			}
			if count := s.collect(leaves, centre, radius); count >= s.wanted() {
				sorted = s.sortFound(count, radius)
				break
			}
			radius *= s.margin
		}
		if sorted == nil {
			s.searchTree(position, math.MaxInt)
			s.expected = s.best[len(s.best)-1].distance
			continue
		}
		s.write(position, sorted)
		s.expected += (sorted[s.wanted()-1].distance - s.expected) / 4
	}
}

// gather appends the leaves under a node that are within a squared radius of a
// box. It gives up if they are far more than a good guess would meet.
func (s *searcher[T]) gather(leaves []leafBox[T], n int, near *[6]T, radius T) ([]leafBox[T], bool) {
	b := (*[6]T)(s.sources.boxes[6*n:])
	x, y, z := min(near[3]-b[0], b[3]-near[0], 0), min(near[4]-b[1], b[4]-near[1], 0), min(near[5]-b[2], b[5]-near[2], 0)
	if T(x*x)+T(y*y)+T(z*z) > radius {
		return leaves, true
	}
	node := &s.sources.nodes[n]
	if node.children == 0 {
		return append(leaves, leafBox[T]{*b, span32{node.begin, node.end}}), len(leaves) < 96+s.k
	}
	leaves, ok := s.gather(leaves, int(node.children), near, radius)
	if !ok {
		return leaves, false
	}
	return s.gather(leaves, int(node.children)+1, near, radius)
}

// collect puts the sources within a squared radius in s.found, by position, and counts them.
func (s *searcher[T]) collect(leaves []leafBox[T], centre *[3]T, radius T) (count int) {
	s.touched = slices.Grow(s.touched[:0], len(leaves))[:len(leaves)]
	touched := s.touched[:touchedLeaves(s.touched, leaves, centre, radius)]
	s.found = slices.Grow(s.found[:0], len(touched)*leafSize)[:len(touched)*leafSize]
	points := triples(s.sources.coordinates)
	found := s.found
	var distances [leafSize]T
	for _, leaf := range touched {
		for within := measureLeaf(&distances, points[leaf.begin:leaf.end], centre, radius); within != 0; within &= within - 1 {
			i := bits.TrailingZeros(within)
			found[count] = neighbour[T]{distances[i], leaf.begin + int32(i)}
			count++
		}
	}
	return count
}

func touchedLeaves[T Float](touched []span32, leaves []leafBox[T], centre *[3]T, radius T) (count int) {
	cx, cy, cz := centre[0], centre[1], centre[2]
	for i := range leaves {
		b := &leaves[i].bounds
		x, y, z := min(cx-b[0], b[3]-cx, 0), min(cy-b[1], b[4]-cy, 0), min(cz-b[2], b[5]-cz, 0)
		touched[count] = leaves[i].span32
		count += oneIf(T(x*x)+T(y*y)+T(z*z) <= radius)
	}
	return count
}

// measureLeaf returns a bit for each point within a squared radius. Storing
// only those would make each address wait for the comparison before it.
func measureLeaf[T Float](distances *[leafSize]T, points [][3]T, centre *[3]T, radius T) (within uint) {
	cx, cy, cz := centre[0], centre[1], centre[2]
	sums := distances[:len(points)]
	for i := len(sums) - 1; i >= 0; i-- {
		p := &points[i]
		x, y, z := p[0]-cx, p[1]-cy, p[2]-cz
		sums[i] = T(x*x) + T(y*y) + T(z*z)
		within = 2*within + uint(oneIf(sums[i] <= radius))
	}
	return within
}

// sortFound returns the first count of s.found with their ids, the wanted ones
// first and in order. Buckets by distance leave little for an insertion sort to
// do; if ties or a poor guess crowd them, it returns nil.
func (s *searcher[T]) sortFound(count int, radius T) []neighbour[T] {
	found, size := s.found[:count], 3*s.wanted()+8
	s.buckets = slices.Grow(s.buckets[:0], size+1)[:size+1]
	s.sorted = slices.Grow(s.sorted[:0], count)[:count]
	buckets, sorted, ids := s.buckets, s.sorted, s.sources.ids
	clear(buckets)
	// Squaring again spreads the points of a ball more evenly.
	scale, top := 1/radius, T(size-1)
	for _, n := range found {
		share := n.distance * scale
		buckets[min(int(share*share*top), size)]++
	}
	var total, needed int32
	wanted := int32(s.wanted())
	for i, held := range buckets {
		buckets[i] = total
		needed += held & -int32(oneIf(total < wanted))
		total += held
	}
	for _, n := range found {
		share := n.distance * scale
		next := &buckets[min(int(share*share*top), size)]
		sorted[*next] = neighbour[T]{n.distance, ids[n.id]}
		*next++
	}
	moves := 16*int(wanted) + 64
	for i := 1; i < int(needed); i++ {
		n, j := sorted[i], i
		for ; j > 0 && n.before(sorted[j-1]); j-- {
			sorted[j] = sorted[j-1]
		}
		if sorted[j], moves = n, moves-(i-j); moves < 0 {
			return nil
		}
	}
	return sorted
}
