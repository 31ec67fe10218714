package driver

import (
	"context"
	"fmt"
	"sync"

	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
)

// CacheInfo counts the compiled runs of a kernel.
type CacheInfo struct {
	// Hits found their code compiled; Misses had to compile it.
	Hits, Misses int
}

// A Watch follows the calls of one kernel, as their Observer. The zero value is ready.
type Watch struct {
	mu       sync.Mutex
	pending  *expr.Call // the last call, until it has run
	last     *Run
	headline string
	cache    CacheInfo
}

// Called notes a new call.
func (w *Watch) Called(call *expr.Call) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending, w.last = call, nil
	w.headline = describe(call)
}

func describe(call *expr.Call) string {
	g, indices := call.Graph, "int32"
	if g.Wide {
		indices = "int64"
	}
	return fmt.Sprintf("relation: stored, %d sources, %d destinations, %d edges, %s indices\nreducer: %s\n",
		g.NumSrc, g.NumDst, g.NumEdges, indices, call.Reducer)
}

func (w *Watch) ran(call *expr.Call, run *Run) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.pending == call {
		w.pending, w.last = nil, run
	}
	if run.CacheHit {
		w.cache.Hits++
	} else if run.Backend == CompiledBackend {
		w.cache.Misses++
	}
}

// CacheInfo returns the counts so far.
func (w *Watch) CacheInfo() CacheInfo {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.cache
}

// Last returns the run of the last call, and a description of its graph and reducer.
func (w *Watch) Last(ctx context.Context) (run *Run, headline string, err error) {
	w.mu.Lock()
	pending, run, headline := w.pending, w.last, w.headline
	w.mu.Unlock()
	if pending != nil {
		run, err = RunOf(ctx, pending.Results[0])
	} else if run == nil {
		err = fault.New(fault.ErrKey, "the kernel has not been called yet, so it has no stages; call it first")
	}
	return run, headline, err
}
