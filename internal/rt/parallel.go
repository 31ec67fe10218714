package rt

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// longestRun bounds the items of one call, so that cancelling stays prompt.
	longestRun = 128
	// patience is how long a thread waits awake. Waking one that sleeps takes about as long, and the next job often comes sooner.
	patience = 200 * time.Microsecond
)

// A portion is the items that one thread begins with. It then mostly gets the same ones in each job, and finds their data in its caches.
type portion struct {
	// next is the first item that no thread has taken.
	next atomic.Int64
	end  int64
	_    [Alignment - 16]byte
}

// A job is one call of Parallel.
type job struct {
	ctx      context.Context
	portions []portion
	// work is dropped at the end, since the board outlives that.
	work func(begin, end int64)
	// left counts the items not yet finished or given up, and joined the helpers.
	left, joined atomic.Int64
	done         chan struct{}
}

var (
	// board has the latest job.
	board atomic.Pointer[job]
	// waiting counts the helpers that watch it.
	waiting atomic.Int64
)

// drain empties one portion, and then helps with the others.
func (j *job) drain(own int) {
	for i := range j.portions {
		j.empty(&j.portions[(own+i)%len(j.portions)])
	}
}

// empty takes runs of items from a portion. They start long, which keeps memory
// streaming, and shrink toward the end, so that the threads finish together.
func (j *job) empty(s *portion) {
	const parts = 4
	for s.next.Load() < s.end {
		length := min(max((s.end-s.next.Load())/parts, 1), longestRun)
		cancelled := j.ctx.Err() != nil
		if cancelled {
			length = s.end
		}
		begin := s.next.Add(length) - length
		if begin >= s.end {
			return
		}
		end := min(begin+length, s.end)
		if !cancelled {
			j.work(begin, end)
		}
		if j.left.Add(begin-end) == 0 {
			close(j.done)
		}
	}
}

// await reports whether something came to hold in time.
func await(holds func() bool) bool {
	const testsPerYield = 256
	for start := time.Now(); time.Since(start) < patience; runtime.Gosched() {
		for range testsPerYield {
			if holds() {
				return true
			}
		}
	}
	return false
}

// help joins a job, and each that follows soon after.
func help(j *job) {
	for {
		if own := int(j.joined.Add(1)); own < len(j.portions) {
			j.drain(own)
		}
		waiting.Add(1)
		await(func() bool { return board.Load() != j })
		waiting.Add(-1)
		// Looking after leaving the count misses no job that relied on it.
		last := j
		if j = board.Load(); j == last {
			return
		}
	}
}

// Parallel covers the items [0, n) with calls of work, on up to the given number of goroutines, the caller's among them.
// It returns early if ctx is cancelled, but never while a call is running. It shares out work as crew.c does, whose threads cannot run Go.
func Parallel(ctx context.Context, threads int, n int64, work func(begin, end int64)) error {
	helpers := min(int64(threads), n) - 1
	if helpers <= 0 {
		for begin := int64(0); begin < n; begin += longestRun {
			if err := ctx.Err(); err != nil {
				return err
			}
			work(begin, min(begin+longestRun, n))
		}
		return nil
	}
	j := &job{ctx: ctx, portions: make([]portion, helpers+1), work: work, done: make(chan struct{})}
	j.left.Store(n)
	for i := range helpers + 1 {
		j.portions[i].next.Store(n * i / (helpers + 1))
		j.portions[i].end = n * (i + 1) / (helpers + 1)
	}
	board.Store(j)
	for range helpers - waiting.Load() {
		go help(j)
	}
	if j.drain(0); !await(func() bool { return j.left.Load() == 0 }) {
		<-j.done
	}
	j.work = nil
	return ctx.Err()
}
