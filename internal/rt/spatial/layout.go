package spatial

import (
	"context"

	"github.com/graphfold/graphfold/internal/rt"
)

// crowded is the most points of a bin that gets no tree.
const crowded = 2 * leafSize

// A layout is one side of a radius graph, sorted by label and then by bin. A
// grid makes even points quick, and trees in its crowded bins bound the rest.
type layout[T Float] struct {
	cloud[T]
	memory        arena
	rows, centres *rt.Buffer // behind ids and coordinates
	wraps         *rt.Buffer // nil without cells
	batches       batches
	grids         []grid  // by batch
	bounds        []T     // [batches, 2, D], with cells only
	starts        []int32 // the first position of each bin, and then N
	// pieces has the first position of each leaf and of each other bin with points, and then N.
	pieces []int32
}

func newLayout[T Float](ctx context.Context, p *problem[T], s side[T]) (*layout[T], error) {
	var temporary arena
	defer temporary.free()
	l := &layout[T]{cloud: cloud[T]{dims: p.Dimensions}}
	var order []int32
	l.batches, order = groupByLabel(s.Labels, s.count, &temporary)
	l.rows, l.ids = allocate[int32](&l.memory, s.count)
	l.centres, l.coordinates = allocate[T](&l.memory, s.count*l.dims)
	for _, err := range []error{temporary.err, l.memory.err} {
		if err != nil {
			return nil, err
		}
	}
	l.grids = make([]grid, len(l.batches))
	err := forBlocks(ctx, p.Threads, len(l.grids), blockSize(len(l.grids), 256), func(begin, end int) {
		for b := begin; b < end; b++ {
			l.grids[b] = newGrid(s.Coordinates, l.dims, order, l.batches[b].span, p.cutoff.reach)
		}
	})
	if err != nil {
		return nil, err
	}
	if err := l.sort(ctx, p.Threads, s.Coordinates, order, &temporary); err != nil {
		return nil, err
	}
	if err := l.cutIntoPieces(ctx, p.Threads); err != nil || p.Cells == nil {
		return l, err
	}
	l.bounds = make([]T, 2*len(l.batches)*l.dims)
	return l, forBlocks(ctx, p.Threads, len(l.batches), blockSize(len(l.batches), 256), func(begin, end int) {
		for b := begin; b < end; b++ {
			l.batchBox(b).enclose(l.points(l.batches[b].span))
		}
	})
}

func (l *layout[T]) batchBox(b int) box[T] { return l.bounds[2*b*l.dims : 2*(b+1)*l.dims] }

// sort is a stable counting sort, so how it is shared out does not show.
func (l *layout[T]) sort(ctx context.Context, threads int, coordinates []T, order []int32, temporary *arena) error {
	n, bins := len(l.ids), 0
	for b := range l.grids {
		l.grids[b].first = bins
		bins += l.grids[b].bins()
	}
	const mostShares = 8 // Each counts all the bins.
	shares := min(threads, mostShares, n/pointsPerBlock+1)
	share := n/shares + 1
	_, keys := allocate[int32](temporary, n)
	_, counts := allocate[int32](temporary, shares*bins)
	if temporary.err != nil {
		return temporary.err
	}
	if _, l.starts = allocate[int32](&l.memory, bins+1); l.memory.err != nil {
		return l.memory.err
	}
	clear(counts)
	err := forBlocks(ctx, threads, n, share, func(begin, end int) {
		own := counts[begin/share*bins:][:bins]
		for b := l.batches.at(begin); begin < end; b++ {
			stop := min(end, l.batches[b].end)
			countBins(&l.grids[b], coordinates, l.dims, order, span{begin, stop}, keys, own)
			begin = stop
		}
	})
	if err != nil {
		return err
	}
	var total int32
	for bin := range bins {
		l.starts[bin] = total
		for i := bin; i < len(counts); i += bins {
			counts[i], total = total, total+counts[i]
		}
	}
	l.starts[bins] = total
	// Only ids are scattered: reading coordinates out of order is cheaper than writing them so.
	err = forBlocks(ctx, threads, n, share, func(begin, end int) {
		ids, next := l.ids, counts[begin/share*bins:][:bins]
		for i, key := range keys[begin:end] {
			ids[next[key]] = int32(idAt(order, begin+i))
			next[key]++
		}
	})
	if err != nil {
		return err
	}
	return forBlocks(ctx, threads, n, pointsPerBlock, func(begin, end int) {
		l.fetch(span{begin, end}, coordinates, l.dims)
	})
}

func countBins[T Float](g *grid, coordinates []T, dims int, order []int32, s span, keys, counts []int32) {
	slow, middle, fast := &g.rulers[0], &g.rulers[1], &g.rulers[2]
	for i := s.begin; i < s.end; i++ {
		p := coordinates[idAt(order, i)*dims:]
		key := g.number(slow.bin(float64(p[slow.axis])), middle.bin(float64(p[middle.axis])), fast.bin(float64(p[fast.axis])))
		keys[i] = int32(key)
		counts[key]++
	}
}

func (l *layout[T]) bin(number int) span { return span{int(l.starts[number]), int(l.starts[number+1])} }

func (l *layout[T]) cutIntoPieces(ctx context.Context, threads int) error {
	var roots []span
	bins := len(l.starts) - 1
	for number := range bins {
		if s := l.bin(number); s.size() > crowded {
			roots = append(roots, s)
		}
	}
	if err := l.plant(ctx, threads, roots, &l.memory); err != nil {
		return err
	}
	l.pieces = make([]int32, 1, bins+1)
	for number := range bins {
		if s := l.bin(number); s.size() > crowded {
			l.pieces = l.appendLeafEnds(l.pieces, nodeAt(s.begin))
		} else if s.size() > 0 {
			l.pieces = append(l.pieces, int32(s.end))
		}
	}
	return nil
}

// byAxis returns the coordinates as Index.Coordinates holds them.
func (l *layout[T]) byAxis(ctx context.Context, threads int) (*rt.Buffer, error) {
	n, dims := len(l.ids), l.dims
	buffer, axes, err := rt.Make[T](int64(dims) * int64(n+Padding))
	if err != nil {
		return nil, err
	}
	for a := range dims {
		clear(axes[a*(n+Padding)+n:][:Padding])
	}
	return buffer, forBlocks(ctx, threads, n, pointsPerBlock, func(begin, end int) {
		points := l.points(span{begin, end})
		for a := range dims {
			axis := axes[a*(n+Padding):][begin:end]
			for i := range axis {
				axis[i] = points[i*dims+a]
			}
		}
	})
}
