package load

import (
	"bytes"
	"os"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/resident"
	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/testextent"
)

// usage is what the process holds.
type usage struct{ KiB, Mappings, Files, Threads int }

func measure() usage {
	for range 3 { // Cleanups run after a collection, and leave more to collect.
		runtime.GC()
		time.Sleep(20 * time.Millisecond)
	}
	rt.ReturnUnused()
	debug.FreeOSMemory()
	rt.TrimHeap()
	return usage{
		int(must(resident.Now()) >> 10), bytes.Count(must(os.ReadFile("/proc/self/maps")), []byte("\n")),
		len(must(os.ReadDir("/proc/self/fd"))), len(must(os.ReadDir("/proc/self/task"))),
	}
}

// endure runs some steps to fill the caches, and requires that the rest hold on to next to nothing.
func endure(t *testing.T, warming, steps int, step func(i int)) {
	var before usage
	for i := range steps {
		if i == warming {
			before = measure()
		}
		step(i)
	}
	after := measure()
	t.Logf("after %d: %+v; after %d: %+v", warming, before, steps, after)
	// Go starts a thread whenever the others are in C, and each has a few mappings.
	threads := after.Threads - before.Threads
	if after.KiB > before.KiB+8<<10 || after.Mappings > before.Mappings+32+4*max(threads, 0) || after.Files > before.Files || threads > runtime.GOMAXPROCS(0)+4 {
		t.Error("the process grew")
	}
}

func TestManyCallsHoldNothing(t *testing.T) {
	const nodes, width = 1024, 16 // The results are large enough for the pool.
	kernel, graph := &fold.MessagePassing{Edge: product}, ring(nodes)
	x := fold.Full(fold.Float32, 2, nodes, width).RequiresGrad()
	endure(t, 1000, sized(5000, 100_000, 100_000), func(i int) {
		out := call(kernel, graph, x)
		if i%4 == 0 {
			out = must(fold.Grad(out.Sum(), []tensor{x}))[0]
		}
		if got := total(out); got != 4*nodes*width {
			t.Fatalf("call %d gave %v", i, got)
		}
	})
}

func TestManyCompilationsHoldNothing(t *testing.T) {
	testextent.Slow(t, "filling the cache of 512 programs takes half a minute")
	t.Setenv("GF_CACHE", "off")
	graph := ring(4)
	// The cache of programs is full after 512, and the much smaller objects of single kernels after 2,048.
	endure(t, sized(0, 550, 2100), sized(0, 700, 4100), func(i int) {
		rows, columns := 2+i%50, 2+i/50
		kernel := &fold.MessagePassing{Edge: func(src, _, _ fold.Fields) tensor { return src.Get("x").Index(rows-1, columns-1) }}
		data := make([]float32, 4*rows*columns)
		data[len(data)-1] = float32(i)
		out := call(kernel, graph, fold.FromSlice(data, 4, rows, columns))
		got := must(out.Float64s(compiled))[2]
		if execution, _ := out.Execution(); got != float64(i) || execution.CacheHit || execution.Backend != "cpu-llvm" {
			t.Fatalf("program %d gave %v in %+v", i, got, execution)
		}
	})
}
