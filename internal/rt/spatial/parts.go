package spatial

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/graphfold/graphfold/internal/rt"
)

// A part is the groups of a block of pieces, with what precedes them in the index.
type part struct {
	groups []group
	runs   []int32
	// own holds the runs, if they are not in the slab.
	own                 *rt.Buffer
	slot, group, offset int
	work                int64
}

// fill completes an index whose tables of images are set.
func (r *radius[T]) fill(ctx context.Context, x *Index) (err error) {
	defer runtime.KeepAlive(x)
	r.describe(x)
	if x.Coordinates, err = r.sources.byAxis(ctx, r.threads); err != nil {
		return err
	}
	pieces := len(r.destinations.pieces) - 1
	size := blockSize(pieces, 1024)
	parts := make([]part, (pieces+size-1)/size)
	defer func() {
		for _, p := range parts {
			if p.own != nil {
				p.own.Free()
			}
		}
	}()
	// Each part has its room in a slab, which becomes the index's runs if all fit.
	room := r.usualRuns() * runWidth
	slab, rooms, err := rt.Make[int32](int64(room * pieces))
	if err != nil {
		return err
	}
	defer func() {
		if x.Runs != slab {
			slab.Free()
		}
	}()
	var runs atomic.Int64
	finders := sync.Pool{New: func() any {
		dims := r.sources.dims
		return &runFinder[T]{radius: r, centres: make([]T, 2*dims), shift: make([]T, dims), unshifted: true}
	}}
	err = inBlocks(ctx, r.threads, pieces, size, func(begin, end int) (err error) {
		f := finders.Get().(*runFinder[T])
		defer finders.Put(f)
		parts[begin/size], err = f.findPart(ctx, span{begin, end}, rooms[room*begin:room*end], &runs)
		return err
	})
	if err != nil {
		return err
	}
	return joinParts(ctx, r.threads, parts, slab, x)
}

// usualRuns returns the most runs that a piece is likely to have: one for each adjacent row of bins. With images or trees it cannot tell, and gives 0.
func (r *radius[T]) usualRuns() int {
	if r.shifts != nil || r.sources.nodes != nil {
		return 0
	}
	return [...]int{1, 3, 9}[min(r.sources.dims, 3)-1]
}

// findPart searches for a block of pieces, and adds the number of its runs to total.
func (f *runFinder[T]) findPart(ctx context.Context, pieces span, room []int32, total *atomic.Int64) (part, error) {
	f.runs, f.groups = slices.Grow(f.runs[:0], 9*runWidth*pieces.size()), make([]group, 0, pieces.size())
	starts := f.destinations.pieces
	var current batch
	var found bool
	for i := pieces.begin; i < pieces.end; i++ {
		slots := span{int(starts[i]), int(starts[i+1])}
		if slots.begin >= current.end {
			current = f.destinations.batches[f.destinations.batches.at(slots.begin)]
			f.batch, found = f.sources.batches.labelled(current.label)
		}
		if !f.addPiece(slots, current.label, found) {
			return part{}, badInput("the cutoff gives point %d more than %d candidates for neighbours; check its units",
				f.destinations.ids[f.slots.begin], mostCandidates)
		}
		if total.Load()+int64(len(f.runs)/runWidth) > mostRuns {
			return part{}, fmt.Errorf("%w: the cutoff needs an index of more than %d runs of candidates", rt.ErrOutOfMemory, mostRuns)
		}
		if err := ctx.Err(); err != nil {
			return part{}, err
		}
	}
	total.Add(int64(len(f.runs) / runWidth))
	if len(f.runs) <= len(room) {
		return part{groups: f.groups, runs: room[:copy(room, f.runs)]}, nil
	}
	own, runs, err := rt.Make[int32](int64(len(f.runs)))
	copy(runs, f.runs)
	return part{groups: f.groups, runs: runs, own: own}, err
}

// joinParts sets the Groups, Work, RunOffsets, Runs and Capacity of x.
func joinParts(ctx context.Context, threads int, parts []part, slab *rt.Buffer, x *Index) error {
	var sum part
	for i := range parts {
		p := &parts[i]
		p.slot, p.group, p.offset, p.work = sum.slot, sum.group, sum.offset, sum.work
		for _, g := range p.groups {
			sum.work += int64(int(g.end)-sum.slot) * g.candidates
			sum.slot, sum.offset, x.Capacity = int(g.end), sum.offset+int(g.runs), max(x.Capacity, g.candidates)
		}
		sum.group += len(p.groups)
	}
	var memory arena
	var groups, offsets, runs []int32
	var work []int64
	x.Groups, groups = allocate[int32](&memory, sum.slot)
	x.Work, work = allocate[int64](&memory, sum.slot+1)
	x.RunOffsets, offsets = allocate[int32](&memory, sum.group+1)
	bytes := 4 * int64(sum.offset*runWidth)
	inPlace := 2*bytes > slab.Size() && !slices.ContainsFunc(parts, func(p part) bool { return p.own != nil })
	if inPlace {
		slab.Truncate(bytes)
		x.Runs, runs = slab, rt.View[int32](slab)
		for _, p := range parts { // Each moves down over those before it, so they take turns.
			copy(runs[p.offset*runWidth:], p.runs)
		}
	} else {
		x.Runs, runs = allocate[int32](&memory, sum.offset*runWidth)
	}
	if memory.err != nil {
		return memory.err
	}
	work[sum.slot], offsets[sum.group] = sum.work, int32(sum.offset)
	return forBlocks(ctx, threads, len(parts), 1, func(i, _ int) {
		p := &parts[i]
		if !inPlace {
			copy(runs[p.offset*runWidth:], p.runs)
		}
		slot, offset, done := p.slot, int32(p.offset), p.work
		for j, g := range p.groups {
			offsets[p.group+j], offset = offset, offset+g.runs
			for ; slot < int(g.end); slot++ {
				groups[slot], work[slot], done = int32(p.group+j), done, done+g.candidates
			}
		}
	})
}
