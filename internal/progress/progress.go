// Package progress shows a bar for work that turns out to be long. Work reports to its context, which
// usually has nowhere to show it, and then the reports cost nothing.
package progress

import (
	"cmp"
	"context"
	"io"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	patience = 500 * time.Millisecond // work that ends sooner is never shown
	refresh  = 100 * time.Millisecond
)

// A line is the one line of a terminal that tasks take turns at.
type line struct {
	out      io.Writer
	patience time.Duration
	taken    atomic.Bool
}

type lineKey struct{}

// Show returns a context whose tasks are drawn on a terminal.
func Show(ctx context.Context, terminal io.Writer) context.Context {
	return context.WithValue(ctx, lineKey{}, &line{out: terminal, patience: patience})
}

// A Task counts work that is being shown. A nil Task counts nothing.
type Task struct {
	line           *line
	count          atomic.Int64
	timer          *time.Timer
	ended, cleared chan struct{}
}

// Start begins a task of so many bytes, or of 0 if that is unknown. The caller must call Done. A task
// that begins during another is not shown.
func Start(ctx context.Context, label string, total int64) *Task {
	return start(ctx, label, total, true)
}

// StartSteps is Start for a count of steps.
func StartSteps(ctx context.Context, label string, total int64) *Task {
	return start(ctx, label, total, false)
}

func start(ctx context.Context, label string, total int64, inBytes bool) *Task {
	l, _ := ctx.Value(lineKey{}).(*line)
	if l == nil || !l.taken.CompareAndSwap(false, true) {
		return nil
	}
	t := &Task{line: l, ended: make(chan struct{}), cleared: make(chan struct{})}
	t.timer = time.AfterFunc(l.patience, func() { t.draw(label, max(total, 0), inBytes) })
	return t
}

// draw keeps the bar up to date until the task ends. A failure to draw stops nothing.
func (t *Task) draw(label string, total int64, inBytes bool) {
	defer close(t.cleared)
	const unknown = -1
	bar := progressbar.NewOptions64(cmp.Or(total, unknown), progressbar.OptionSetWriter(t.line.out),
		progressbar.OptionShowCount(), progressbar.OptionShowBytes(inBytes), progressbar.OptionShowTotalBytes(total > 0),
		progressbar.OptionSetDescription(label), progressbar.OptionSetWidth(20), progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	ticks := time.NewTicker(refresh)
	defer ticks.Stop()
	for {
		count := t.count.Load()
		if total > 0 {
			count = min(count, total-1) // a full bar could no longer be cleared
		}
		_ = bar.Set64(count)
		select {
		case <-ticks.C:
		case <-t.ended:
			_ = bar.Clear()
			return
		}
	}
}

// Add counts more work as done. Any goroutine may call it.
func (t *Task) Add(n int64) {
	if t != nil {
		t.count.Add(n)
	}
}

// Set says how much is done in all.
func (t *Task) Set(done int64) {
	if t != nil {
		t.count.Store(done)
	}
}

// Done ends the task, and returns when its bar is gone. Call it once.
func (t *Task) Done() {
	if t == nil {
		return
	}
	close(t.ended)
	if !t.timer.Stop() {
		<-t.cleared
	}
	t.line.taken.Store(false)
}
