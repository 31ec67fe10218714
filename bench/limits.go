package main

/*
#cgo CFLAGS: -O2
#include <stdint.h>
int64_t bench_multiply(int64_t steps, float *kept);
float bench_read(const float *data, int64_t count);
*/
import "C"

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/graphfold/graphfold/internal/rt"
)

const cacheLine = 64

// limits are what the machine can do on the benchmark's threads.
type limits struct {
	bytesPerSecond, flopsPerSecond float64
	// cacheBytes is the size of the largest cache, or 0 if that is unknown.
	cacheBytes float64
}

// A cost is the least work of a model's forward pass.
type cost struct {
	// flops counts a multiply-add of a product as 2, and nothing else. A product that can be taken once a node is.
	flops float64
	// gathered counts the floats that an edge reads from its source.
	gathered int
	// bytes, if set, takes the place of the inputs, results and graph, for a model that passes over them many times.
	bytes float64
}

func measureLimits() (limits, error) {
	const floatsPerThread, multiplySteps = 64 << 20, 10_000_000
	buffer, data, err := rt.Make[float32](floatsPerThread * int64(*threads))
	if err != nil {
		return limits{}, err
	}
	defer buffer.Free()
	clear(data) // Pages that were never written are all one page.
	return limits{
		bytesPerSecond: bestRate(func(thread int) int64 {
			C.bench_read((*C.float)(&data[thread*floatsPerThread]), floatsPerThread)
			return 4 * floatsPerThread
		}),
		flopsPerSecond: bestRate(func(int) int64 {
			factor := C.float(0.5)
			return int64(C.bench_multiply(multiplySteps, &factor))
		}),
		cacheBytes: largestCache(),
	}, nil
}

// bestRate returns the most work a second that all threads did together in several tries.
func bestRate(work func(thread int) int64) (best float64) {
	for range 20 {
		var group sync.WaitGroup
		var done atomic.Int64
		start := time.Now()
		for thread := range *threads {
			group.Go(func() { done.Add(work(thread)) })
		}
		group.Wait()
		best = max(best, float64(done.Load())/time.Since(start).Seconds())
	}
	return best
}

func largestCache() (bytes float64) {
	paths, _ := filepath.Glob("/sys/devices/system/cpu/cpu0/cache/index*/size") // The pattern is well formed.
	for _, path := range paths {
		var kibibytes int
		if text, err := os.ReadFile(path); err == nil {
			_, _ = fmt.Sscanf(string(text), "%dK", &kibibytes) // Another form counts as 0.
		}
		bytes = max(bytes, float64(kibibytes<<10))
	}
	return bytes
}

// A floor is the least time that a call could take, with the limit that sets it.
type floor struct {
	seconds float64
	limit   string
}

// floorOf counts each input, result and index once, and a gathered row again whenever it is likely to have left the cache.
func (l limits) floorOf(ctx context.Context, in *instance) (floor, error) {
	tensors, err := in.tensorBytes(ctx)
	nodes, edges := float64(len(in.offsets)-1), float64(len(in.sources))
	var c cost
	if in.model.cost != nil {
		c = in.model.cost(nodes, edges)
	}
	if c.bytes == 0 {
		c.bytes = float64(tensors) + 4*(nodes+edges)
	}
	var missed float64
	if row := float64(4 * c.gathered); nodes*row > l.cacheBytes {
		missed = (edges - nodes) * max(row, cacheLine) * (1 - l.cacheBytes/(nodes*row))
	}
	if in.train { // The backward pass gathers again, and takes two products for each.
		missed, c.flops = 2*missed, 3*c.flops
	}
	memory, arithmetic := (c.bytes+missed)/l.bytesPerSecond, c.flops/l.flopsPerSecond
	if arithmetic > memory {
		return floor{arithmetic, "FMA"}, err
	}
	return floor{memory, "memory"}, err
}
