package tritonworker

import (
	"context"
	"slices"
	"sync"
	"time"
)

// A pool lends out a bounded number of workers, and starts them on demand.
type pool struct {
	turns   chan struct{}
	maxIdle time.Duration

	mutex sync.Mutex
	idle  []*idler
}

type idler struct {
	worker *process
	// among is the interpreters that it was chosen from. They change with the environment.
	among  []string
	expiry *time.Timer
}

func newPool(size int, maxIdle time.Duration) *pool {
	return &pool{turns: make(chan struct{}, size), maxIdle: maxIdle}
}

// use lends a worker to a job.
func (p *pool) use(ctx context.Context, job func(*process) error) error {
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	pythons := candidates()
	w := p.take(pythons)
	if w == nil {
		var err error
		if w, err = startFirst(ctx, pythons); err != nil {
			return err
		}
	}
	defer p.keep(w, pythons)
	return job(w)
}

// take returns the worker that was used last, so that the others can expire, or nil.
func (p *pool) take(pythons []string) *process {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for len(p.idle) > 0 {
		last := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		last.expiry.Stop()
		if last.worker.alive() && slices.Equal(last.among, pythons) {
			return last.worker
		}
		last.worker.stop()
	}
	return nil
}

func (p *pool) keep(w *process, pythons []string) {
	if !w.alive() {
		w.stop()
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	entry := &idler{worker: w, among: pythons}
	entry.expiry = time.AfterFunc(p.maxIdle, func() { p.expire(entry) })
	p.idle = append(p.idle, entry)
}

func (p *pool) expire(entry *idler) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if at := slices.Index(p.idle, entry); at >= 0 {
		p.idle = slices.Delete(p.idle, at, at+1)
		entry.worker.stop()
	}
}
