package rt

import (
	"context"
	"sync"
	"sync/atomic"
)

// longestRun bounds the items of one call, so that cancelling stays prompt.
const longestRun = 128

// Parallel covers the items [0, n) with calls of work, on up to the given number
// of goroutines, the caller's among them. Runs start long, which keeps memory
// streaming, and shrink toward the end, so that the threads finish together.
// It returns early if ctx is cancelled, but never while a call is running.
func Parallel(ctx context.Context, threads int, n int64, work func(begin, end int64)) error {
	var next atomic.Int64
	drain := func() {
		for ctx.Err() == nil {
			length := min(max((n-next.Load())/int64(3*threads), 1), longestRun)
			begin := next.Add(length) - length
			if begin >= n {
				return
			}
			work(begin, min(begin+length, n))
		}
	}
	var helpers sync.WaitGroup
	for range min(int64(threads), n) - 1 {
		helpers.Go(drain)
	}
	drain()
	helpers.Wait()
	if next.Load() < n {
		return ctx.Err()
	}
	return nil
}
