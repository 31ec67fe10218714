package spatial

import (
	"context"
	"math"
	"sync"

	"github.com/graphfold/graphfold/internal/rt"
)

// A forest is points sorted by label, with a tree on each batch larger than a leaf.
// Points of fewer than three dimensions are padded with zeros, which changes no distance.
type forest[T Float] struct {
	cloud[T]
	batches batches
}

// Nearest returns the k nearest sources of each destination as int32 [NumDst, k]:
// nearest first, with ties going to the lower source. The query must have no cells.
func Nearest[T Float](ctx context.Context, q Query[T], k int) (*rt.Buffer, error) {
	sides, err := q.sides(ctx)
	switch {
	case err != nil:
		return nil, err
	case q.Cells != nil:
		return nil, badInput("nearest neighbours cannot be periodic")
	case k < 0:
		return nil, badInput("k must not be negative, and is %d", k)
	case k == 0 || sides[0].count == 0:
		return rt.Alloc(0)
	}
	var temporary arena
	defer temporary.free()
	forests := make([]*forest[T], len(sides))
	for i, s := range sides {
		if forests[i], err = newForest(ctx, s, q.Dimensions, q.Threads, &temporary); err != nil {
			return nil, err
		}
	}
	job := &nearest[T]{destinations: forests[0], sources: forests[len(forests)-1], k: k, excludeSelf: q.ExcludeSelf && q.Sources == nil}
	if err := job.checkEnough(q.Destinations.Labels != nil); err != nil {
		return nil, err
	}
	buffer, result, err := rt.Make[int32](int64(sides[0].count) * int64(k))
	if err != nil {
		return nil, err
	}
	job.result = result
	for _, f := range forests {
		if err == nil {
			err = f.plantBatches(ctx, q.Threads, &temporary)
		}
	}
	if err == nil {
		err = job.run(ctx, q.Threads, q.Dimensions)
	}
	if err != nil {
		buffer.Free()
		return nil, err
	}
	return buffer, nil
}

func newForest[T Float](ctx context.Context, s side[T], dims, threads int, memory *arena) (*forest[T], error) {
	f := &forest[T]{cloud: cloud[T]{dims: max(dims, 3)}}
	var order []int32
	f.batches, order = groupByLabel(s.Labels, s.count, memory)
	_, f.ids = allocate[int32](memory, s.count)
	if _, f.coordinates = allocate[T](memory, s.count*f.dims); memory.err != nil {
		return nil, memory.err
	}
	return f, forBlocks(ctx, threads, s.count, pointsPerBlock, func(begin, end int) {
		for position := begin; position < end; position++ {
			f.ids[position] = int32(idAt(order, position))
		}
		f.fetch(span{begin, end}, s.Coordinates, dims)
	})
}

func (f *forest[T]) plantBatches(ctx context.Context, threads int, memory *arena) error {
	var roots []span
	for _, b := range f.batches {
		if b.size() > leafSize {
			roots = append(roots, b.span)
		}
	}
	return f.plant(ctx, threads, roots, memory)
}

// leafStarts returns the first position of each leaf and of each batch with no tree, and then N.
func (f *forest[T]) leafStarts() []int32 {
	starts := []int32{0}
	for _, b := range f.batches {
		if b.size() > leafSize {
			starts = f.appendLeafEnds(starts, nodeAt(b.begin))
		} else {
			starts = append(starts, int32(b.end))
		}
	}
	return starts
}

// A nearest is one call of Nearest.
type nearest[T Float] struct {
	destinations, sources *forest[T]
	k                     int
	excludeSelf           bool
	result                []int32
}

// wanted is how many neighbours to find. A point is searched for like any other, and dropped afterwards.
func (n *nearest[T]) wanted() int { return n.k + oneIf(n.excludeSelf) }

func (n *nearest[T]) sourcesOf(label int64) span {
	if b, found := n.sources.batches.labelled(label); found {
		return n.sources.batches[b].span
	}
	return span{}
}

func (n *nearest[T]) checkEnough(labelled bool) error {
	for _, b := range n.destinations.batches {
		eligible := n.sourcesOf(b.label).size() - oneIf(n.excludeSelf)
		switch id := n.destinations.ids[b.begin]; {
		case n.k <= eligible:
		case labelled:
			return badInput("k = %d is too large: position %d, with the batch label %d, has only %d possible neighbours", n.k, id, b.label, eligible)
		default:
			return badInput("k = %d is too large: each position has only %d possible neighbours", n.k, eligible)
		}
	}
	return nil
}

// run answers a leaf of destinations at a time, since its points want the same sources.
func (n *nearest[T]) run(ctx context.Context, threads, dims int) error {
	starts := n.destinations.leafStarts()
	// A ball with this many points on average seldom has too few.
	k := float64(n.wanted())
	margin := math.Pow((k+2*math.Sqrt(k)+1)/k, 2/float64(dims))
	searchers := sync.Pool{New: func() any { return &searcher[T]{nearest: n, margin: T(margin)} }}
	return inBlocks(ctx, threads, len(starts)-1, blockSize(len(starts), 64), func(begin, end int) error {
		s := searchers.Get().(*searcher[T])
		defer searchers.Put(s)
		for i := begin; i < end && ctx.Err() == nil; i++ {
			leaf := span{int(starts[i]), int(starts[i+1])}
			s.batch = n.sourcesOf(n.destinations.batches[n.destinations.batches.at(leaf.begin)].label)
			switch {
			case s.batch.size() <= max(leafSize, 2*n.wanted()):
				s.searchAll(leaf)
			case dims <= 3:
				s.searchBalls(leaf)
			default:
				s.searchTreeOrAll(leaf)
			}
		}
		return ctx.Err()
	})
}

// write stores the sorted neighbours of the destination at a position.
func (n *nearest[T]) write(position int, sorted []neighbour[T]) {
	id := n.destinations.ids[position]
	row, skipped := n.result[int(id)*n.k:][:n.k], 0
	for i := range row {
		if n.excludeSelf && sorted[i].id == id {
			skipped = 1
		}
		row[i] = sorted[i+skipped].id
	}
}
