package rt

import (
	"context"
	"sync"
	"sync/atomic"
)

// Parallel calls work(0) to work(n-1) on up to the given number of goroutines,
// the caller's among them. It returns early if ctx is cancelled, but never
// while a call is running.
func Parallel(ctx context.Context, threads int, n int64, work func(i int64)) error {
	var next atomic.Int64
	drain := func() {
		for ctx.Err() == nil {
			i := next.Add(1) - 1
			if i >= n {
				return
			}
			work(i)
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
