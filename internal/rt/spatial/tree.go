package spatial

import (
	"context"
	"math"
	"slices"
)

const (
	// leafSize is the most points of a leaf.
	leafSize = 32
	// leastLeaf is the fewest, as no split is more uneven than 1 to 3.
	leastLeaf = leafSize / 4
)

// A cloud is points in some order, with k-d trees over some spans of them.
type cloud[T Float] struct {
	dims        int
	coordinates []T     // [N, D] by position
	ids         []int32 // by position
	nodes       []node
	boxes       []T // [nodes, 2, D]
}

// A node of a tree is the points [begin, end).
type node struct {
	begin, end int32
	children   int32 // the first of two, or 0 in a leaf
	leastID    int32
}

// nodeAt numbers a root by its first position, and a pair of children by the
// position between them. Such positions are a leaf apart, so numbers never clash
// and threads need not agree on them.
func nodeAt(position int) int { return position / leastLeaf * 2 }

func (c *cloud[T]) points(s span) []T { return c.coordinates[s.begin*c.dims : s.end*c.dims] }

func (c *cloud[T]) point(position int) []T { return c.points(span{position, position + 1}) }

func (c *cloud[T]) box(n int) box[T] { return c.boxes[2*n*c.dims : 2*(n+1)*c.dims] }

func (n node) span() span { return span{int(n.begin), int(n.end)} }

// fetch fills in the points whose ids are set, from coordinates by id. It pads them with zeros to c.dims.
func (c *cloud[T]) fetch(s span, coordinates []T, dims int) {
	ids, points := c.ids[s.begin:s.end], c.points(s)
	if dims == 3 {
		from, to := triples(coordinates), triples(points)[:len(ids)]
		for i, id := range ids {
			p, q := &to[i], &from[id]
			p[0], p[1], p[2] = q[0], q[1], q[2]
		}
		return
	}
	clear(points)
	for i, id := range ids {
		for a, value := range coordinates[int(id)*dims:][:dims] {
			points[i*c.dims+a] = value
		}
	}
}

// plant builds a tree on each span, of more than leafSize points, and reorders them for it.
func (c *cloud[T]) plant(ctx context.Context, threads int, roots []span, memory *arena) error {
	if len(roots) == 0 {
		return nil
	}
	count := nodeAt(len(c.ids)) + 2
	if _, c.boxes = allocate[T](memory, 2*count*c.dims); memory.err != nil {
		return memory.err
	}
	c.nodes = make([]node, count)
	var level, upper []int
	for _, root := range roots {
		c.nodes[nodeAt(root.begin)] = node{begin: int32(root.begin), end: int32(root.end)}
		level = append(level, nodeAt(root.begin))
	}
	// Large nodes are split a level at a time, so that threads share one tree.
	isLarge := func(n int) bool { return c.nodes[n].span().size() > pointsPerBlock }
	for len(level) > 0 {
		err := forBlocks(ctx, threads, len(level), 1, func(i, _ int) {
			if isLarge(level[i]) {
				c.split(level[i])
			} else {
				c.grow(level[i])
			}
		})
		if err != nil {
			return err
		}
		var next []int
		for _, n := range level {
			if first := int(c.nodes[n].children); isLarge(n) {
				next, upper = append(next, first, first+1), append(upper, n)
			}
		}
		level = next
	}
	for _, n := range slices.Backward(upper) {
		c.inheritID(n)
	}
	return nil
}

func (c *cloud[T]) grow(n int) {
	if s := c.nodes[n].span(); s.size() <= leafSize {
		c.box(n).enclose(c.points(s))
		c.nodes[n].leastID = slices.Min(c.ids[s.begin:s.end])
		return
	}
	c.split(n)
	c.grow(int(c.nodes[n].children))
	c.grow(int(c.nodes[n].children) + 1)
	c.inheritID(n)
}

func (c *cloud[T]) inheritID(n int) {
	first := c.nodes[n].children
	c.nodes[n].leastID = min(c.nodes[first].leastID, c.nodes[first+1].leastID)
}

// split cuts a node in the middle of its box or, if that is uneven, at the median.
func (c *cloud[T]) split(n int) {
	s, bounds := c.nodes[n].span(), c.box(n)
	bounds.enclose(c.points(s))
	median := s.begin + s.size()/2
	cut := median
	if axis, length := bounds.widest(); length == 0 {
		slices.Sort(c.ids[s.begin:s.end]) // A search among duplicates wants the lowest ids together.
	} else if cut = c.partition(s, axis, bounds[axis]/2+bounds[c.dims+axis]/2); cut-s.begin < s.size()/4 {
		cut = c.selectAt(span{cut, s.end}, axis, median)
	} else if s.end-cut < s.size()/4 {
		cut = c.selectAt(span{s.begin, cut}, axis, median)
	}
	first := nodeAt(cut)
	c.nodes[n].children = int32(first)
	c.nodes[first] = node{begin: int32(s.begin), end: int32(cut)}
	c.nodes[first+1] = node{begin: int32(cut), end: int32(s.end)}
}

// selectAt reorders s so that no point before target lies beyond one from it on, and returns target.
func (c *cloud[T]) selectAt(s span, axis, target int) int {
	for s.begin < target && target < s.end {
		pivot := c.point(s.begin + scramble(s.begin+s.end, s.size()))[axis]
		cut := c.partition(s, axis, pivot)
		if cut == s.begin { // The pivot is the least value: set its equals aside.
			if cut = c.partition(s, axis, nextAbove(pivot)); cut >= target {
				break
			}
		}
		if cut <= target {
			s.begin = cut
		} else {
			s.end = cut
		}
	}
	return target
}

func nextAbove[T Float](value T) T {
	if isSingle[T]() {
		return T(math.Nextafter32(float32(value), float32(math.Inf(1))))
	}
	return T(math.Nextafter(float64(value), math.Inf(1)))
}

// partition moves the points below pivot to the front, with no branch, and returns where they end.
func (c *cloud[T]) partition(s span, axis int, pivot T) int {
	ids, below := c.ids[s.begin:s.end], 0
	if c.dims == 3 {
		points := triples(c.points(s))[:len(ids)]
		for i := range points {
			p, q := &points[i], &points[below]
			step := oneIf(p[axis] < pivot)
			p[0], p[1], p[2], q[0], q[1], q[2] = q[0], q[1], q[2], p[0], p[1], p[2]
			ids[i], ids[below] = ids[below], ids[i]
			below += step
		}
		return s.begin + below
	}
	for i := range ids {
		p, q := c.point(s.begin+i), c.point(s.begin+below)
		step := oneIf(p[axis] < pivot)
		for a := range p {
			p[a], q[a] = q[a], p[a]
		}
		ids[i], ids[below] = ids[below], ids[i]
		below += step
	}
	return s.begin + below
}

// appendLeafEnds appends where each leaf under a node ends.
func (c *cloud[T]) appendLeafEnds(ends []int32, n int) []int32 {
	if first := int(c.nodes[n].children); first != 0 {
		return c.appendLeafEnds(c.appendLeafEnds(ends, first), first+1)
	}
	return append(ends, c.nodes[n].end)
}
