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

// mostRuns is the limit for one index, whose runs then take two gigabytes.
const mostRuns = 1 << 27

// A radius is the part of an Index that depends on the type of its coordinates.
type radius[T Float] struct {
	destinations, sources *layout[T]
	cutoff                cutoff[T]
	excludeSelf           bool
	threads               int
	cells                 []cell[T] // without their vectors
	overhang              float64
	shifts                []T // Index.Shifts; nil without cells
}

// NewIndex builds the index of a radius graph.
func NewIndex[T Float](ctx context.Context, q Query[T]) (*Index, error) {
	var temporary arena
	defer temporary.free()
	p, err := newProblem(ctx, q, &temporary)
	if err != nil {
		return nil, err
	}
	r := &radius[T]{cutoff: p.cutoff, excludeSelf: q.ExcludeSelf && q.Sources == nil, threads: p.Threads, cells: p.cells, overhang: p.overhang}
	for i, s := range p.sides {
		if r.sources, err = newLayout(ctx, p, s); err != nil {
			return nil, err
		}
		if r.sources.wraps = p.wraps[i]; i == 0 {
			r.destinations = r.sources
		}
	}
	temporary.free()
	x := new(Index)
	if q.Cells != nil {
		if err := p.tabulateImages(ctx, x); err != nil {
			return nil, err
		}
		r.shifts = rt.View[T](x.Shifts)
		for b := range r.cells {
			r.cells[b].vectors = nil
		}
	}
	if err := r.fill(ctx, x); err != nil {
		return nil, err
	}
	return x, nil
}

func (r *radius[T]) transpose(ctx context.Context, x *Index) (t *Index, err error) {
	t = &Index{Shifts: x.Shifts, Images: x.Images}
	if x.Tags != nil {
		if t.Tags, err = oppositeTags(r.cells, len(rt.View[int32](x.Tags))); err != nil {
			return nil, err
		}
	}
	if r.sources == r.destinations {
		r.describe(t)
		t.Groups, t.Work, t.RunOffsets, t.Runs = x.Groups, x.Work, x.RunOffsets, x.Runs
		t.Coordinates, t.Capacity = x.Coordinates, x.Capacity
		return t, nil
	}
	reversed := *r
	reversed.destinations, reversed.sources = r.sources, r.destinations
	return t, reversed.fill(ctx, t)
}

// describe sets the fields of x that take no work.
func (r *radius[T]) describe(x *Index) {
	x.typed = r
	x.Rows, x.Centres, x.DestinationWraps = r.destinations.rows, r.destinations.centres, r.destinations.wraps
	x.Sources, x.SourceWraps = r.sources.rows, r.sources.wraps
	x.NumSrc, x.NumDst, x.Dimensions = int64(len(r.sources.ids)), int64(len(r.destinations.ids)), int64(r.sources.dims)
	x.SquaredCutoff = float64(r.cutoff.squared)
}

// A part is the groups of a block of pieces, with what precedes them in the index.
type part struct {
	groups              []group
	runs                *rt.Buffer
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
			if p.runs != nil {
				p.runs.Free()
			}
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
		parts[begin/size], err = f.findPart(ctx, span{begin, end}, &runs)
		return err
	})
	if err != nil {
		return err
	}
	return joinParts(ctx, r.threads, parts, x)
}

// findPart searches for a block of pieces, and adds the number of its runs to total.
func (f *runFinder[T]) findPart(ctx context.Context, pieces span, total *atomic.Int64) (part, error) {
	const usualRuns = 9
	f.runs, f.groups = slices.Grow(f.runs[:0], usualRuns*runWidth*pieces.size()), make([]group, 0, pieces.size())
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
	runs, err := rt.Copy(f.runs)
	return part{groups: f.groups, runs: runs}, err
}

// joinParts sets the Groups, Work, RunOffsets, Runs and Capacity of x.
func joinParts(ctx context.Context, threads int, parts []part, x *Index) error {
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
	if x.Runs, runs = allocate[int32](&memory, sum.offset*runWidth); memory.err != nil {
		return memory.err
	}
	work[sum.slot], offsets[sum.group] = sum.work, int32(sum.offset)
	return forBlocks(ctx, threads, len(parts), 1, func(i, _ int) {
		p := &parts[i]
		copy(runs[p.offset*runWidth:], rt.View[int32](p.runs))
		slot, offset, done := p.slot, int32(p.offset), p.work
		for j, g := range p.groups {
			offsets[p.group+j], offset = offset, offset+g.runs
			for ; slot < int(g.end); slot++ {
				groups[slot], work[slot], done = int32(p.group+j), done, done+g.candidates
			}
		}
	})
}
