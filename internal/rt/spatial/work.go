package spatial

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/graphfold/graphfold/internal/rt"
)

// pointsPerBlock is the share of a pass over points that pays for handing it out.
const pointsPerBlock = 4096

// inBlocks covers [0, n) with calls of work on blocks of the given size. Of
// several failures it returns that of the first block, whatever the timing.
func inBlocks(ctx context.Context, threads, n, size int, work func(begin, end int) error) error {
	var (
		mu      sync.Mutex
		failure error
		limit   atomic.Int64 // the first block that failed
	)
	blocks := int64((n + size - 1) / size)
	limit.Store(blocks)
	err := rt.Parallel(ctx, threads, blocks, func(first, last int64) {
		for block := first; block < min(last, limit.Load()); block++ {
			err := ctx.Err()
			if begin := int(block) * size; err == nil {
				err = work(begin, min(begin+size, n))
			}
			if err != nil {
				mu.Lock()
				if block < limit.Load() {
					limit.Store(block)
					failure = err
				}
				mu.Unlock()
			}
		}
	})
	if failure != nil {
		return failure
	}
	return err
}

// forBlocks is inBlocks for work that cannot fail.
func forBlocks(ctx context.Context, threads, n, size int, work func(begin, end int)) error {
	return inBlocks(ctx, threads, n, size, func(begin, end int) error {
		work(begin, end)
		return nil
	})
}

// blockSize cuts n costly items into enough blocks to share out, of at most largest items.
func blockSize(n, largest int) int { return min(max(n/32, 1), largest) }

// An arena keeps buffers alive, and remembers the first allocation that failed.
type arena struct {
	buffers []*rt.Buffer
	err     error
}

// allocate returns n elements of arbitrary content, which are nil once a.err is set.
func allocate[E rt.Element](a *arena, n int) (*rt.Buffer, []E) {
	if a.err != nil {
		return nil, nil
	}
	buffer, view, err := rt.Make[E](int64(n))
	if a.err = err; err == nil {
		a.buffers = append(a.buffers, buffer)
	}
	return buffer, view
}

func (a *arena) free() {
	for _, buffer := range a.buffers {
		buffer.Free()
	}
	a.buffers = nil
}

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// scramble returns a fixed, evenly spread number in [0, n) for a seed.
func scramble(seed, n int) int {
	x := uint64(seed+1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>29) * 0xbf58476d1ce4e5b9
	return int((x >> 32) * uint64(n) >> 32)
}
