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
	// patience is how long a thread waits awake. Waking one that sleeps takes about as long, and a loop's kernels come sooner.
	patience = 200 * time.Microsecond
)

// A job is one call of Parallel.
type job struct {
	ctx        context.Context
	n, threads int64
	// work is dropped at the end, since the board outlives that.
	work func(begin, end int64)
	// next is the first item that no thread has taken, and left counts those not yet finished or given up.
	next, left atomic.Int64
	// seats counts the helpers that may still join.
	seats atomic.Int64
	done  chan struct{}
}

var (
	// board has the latest job.
	board atomic.Pointer[job]
	// waiting counts the helpers that watch it.
	waiting atomic.Int64
)

// drain takes runs of items until none is left. They start long, which keeps memory
// streaming, and shrink toward the end, so that the threads finish together.
func (j *job) drain() {
	for {
		length := min(max((j.n-j.next.Load())/(3*j.threads), 1), longestRun)
		cancelled := j.ctx.Err() != nil
		if cancelled {
			length = j.n
		}
		begin := j.next.Add(length) - length
		if begin >= j.n {
			return
		}
		end := min(begin+length, j.n)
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
		if j.seats.Add(-1) >= 0 {
			j.drain()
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

// Parallel covers the items [0, n) with calls of work, on up to the given number of goroutines,
// the caller's among them. It returns early if ctx is cancelled, but never while a call is running.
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
	j := &job{ctx: ctx, n: n, threads: int64(threads), work: work, done: make(chan struct{})}
	j.left.Store(n)
	j.seats.Store(helpers)
	board.Store(j)
	for range helpers - waiting.Load() {
		go help(j)
	}
	if j.drain(); !await(func() bool { return j.left.Load() == 0 }) {
		<-j.done
	}
	j.work = nil
	return ctx.Err()
}
