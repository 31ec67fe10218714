// Package driver gives recorded tensors their values: it cuts pending work into
// programs, picks the back end, runs them, and answers questions about what ran.
package driver

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/graphfold/graphfold/internal/compile"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/program"
	"github.com/graphfold/graphfold/internal/reference"
	"github.com/graphfold/graphfold/internal/rt"
)

// compiledBackend is the Backend of an Execution that ran compiled code on the CPU.
const compiledBackend = "cpu-llvm"

var deviceBackends = map[string]string{compile.CUDA: "cuda-triton", compile.Emulated: "emulated"}

// An Execution describes the run that gave a tensor its value.
type Execution struct {
	// Backend is "cpu-llvm", "cuda-triton", "emulated" or "reference".
	Backend string
	// CacheHit says that the code had been compiled before, by this process or by one that left it on disk.
	CacheHit    bool
	CompileTime time.Duration
	RunTime     time.Duration
	// Kernels counts those of the program; a loop may launch each many times.
	Kernels int
	// PeakBytes is the most memory that results and temporaries took at once.
	PeakBytes int64
	// Pages counts those of a run within a budget, which has also read and written so many bytes on disk.
	Pages, ReadBytes, WrittenBytes int64
}

// A Run is a program with how it ran; Backend is empty if it has not.
type Run struct {
	Execution
	program *program.Program
	// target is the program's job, but for its source.
	target compile.Job
	// budget is set for a paged run.
	budget *rt.Budget
	// span has the events before and after the work on a device.
	span []rt.Event
}

func (s scope) newRun(p *program.Program, device string) (*Run, error) {
	if p.Distributed() {
		return s.distributedRun(p, device)
	}
	opened, err := compile.OpenDevice(device)
	return &Run{program: p, target: compile.Job{CPU: s.CPU, Device: opened, TF32: s.TF32 && opened != nil}}, err
}

// Measured returns the Execution with the time of the work on a device, for whose end it waits.
func (r *Run) Measured() (Execution, error) {
	e := r.Execution
	if len(r.span) < 2 {
		return e, nil
	}
	took, err := r.span[1].Since(r.span[0])
	e.RunTime = max(e.RunTime, took)
	return e, err
}

// mark notes the start or the end of the work on a device.
func (r *Run) mark() error {
	if r.target.Device == nil {
		return nil
	}
	event, err := r.target.Device.Record()
	if err == nil {
		r.span = append(r.span, event)
	}
	return err
}

// Realize computes the values of the nodes. Work on a device may still be queued when it returns.
func Realize(ctx context.Context, nodes ...*expr.Node) error {
	s, err := compute(ctx, nodes)
	if err != nil {
		return err
	}
	return s.deliver(nodes)
}

// Read computes the values of the nodes, and brings them to the host.
func Read(ctx context.Context, nodes ...*expr.Node) error {
	err := Prepare(ctx, nodes...)
	for i := 0; i < len(nodes) && err == nil; i++ {
		err = nodes[i].State().Data.Fetch()
	}
	return err
}

func compute(ctx context.Context, nodes []*expr.Node) (scope, error) {
	s, err := settings(ctx)
	for i := 0; i < len(nodes) && err == nil; i++ {
		err = nodes[i].CheckReadable()
	}
	if err != nil {
		return s, err
	}
	s.Budget = (*Budget)(BudgetOf(ctx, nodes...))
	return s, s.realize(ctx, nodes)
}

func (s scope) realize(ctx context.Context, nodes []*expr.Node) error {
	shareDetached(nodes)
	pieces := s.segments(nodes)
	for i := range pieces {
		if err := s.run(ctx, pieces[i]); err != nil {
			return err
		}
		pieces[i] = segment{}
	}
	return nil
}

func (s scope) compiles(piece segment) bool {
	return s.Backend == Native || s.Backend == Auto && (piece.device != compile.CPU || !piece.isSmall())
}

func (s scope) run(ctx context.Context, piece segment) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	piece = piece.withoutMoves()
	piece, err := s.without(ctx, piece, slices.Concat(piece.reusable(), piece.indices()))
	if err != nil || len(piece.outputs) == 0 {
		return err
	}
	p, arguments, err := piece.abstract()
	if err != nil {
		return err
	}
	run, err := s.newRun(p, piece.device)
	if err != nil {
		return err
	}
	var results []*rt.Buffer
	if s.compiles(piece) {
		results, err = s.runCompiled(ctx, run, arguments)
	} else {
		start := time.Now()
		results, run.PeakBytes, err = reference.Evaluate(ctx, piece.steps, piece.outputs)
		run.Backend, run.RunTime = Reference, time.Since(start)
	}
	if err != nil {
		return err
	}
	for i, output := range piece.outputs {
		output.Settle(results[i], run)
	}
	for _, step := range expr.Nested(piece.steps) {
		if watch := watchOf(step); watch != nil {
			watch.ran(step.Call, run)
		}
		if step.Grad != nil && step.Begins() {
			for _, forward := range step.Grad.Steps {
				if watch := watchOf(forward); watch != nil {
					watch.ranBackward(step.Node, run)
				}
			}
		}
	}
	return run.trace(ctx, arguments, piece.outputs)
}

func (s scope) runCompiled(ctx context.Context, run *Run, arguments []rt.Value) ([]*rt.Buffer, error) {
	if err := s.page(run, arguments); err != nil {
		return nil, err
	}
	start, key := time.Now(), run.program.Key()
	code, hit, err := compile.Cached(ctx, key, run.job())
	if err != nil {
		return nil, err
	}
	if !hit {
		rt.TrimHeap() // The compiler leaves tens of megabytes.
		run.CompileTime = time.Since(start)
	}
	if err := s.report(run); err != nil {
		return nil, err
	}
	if err := run.mark(); err != nil {
		return nil, err
	}
	start = time.Now()
	outcome, err := code.RunWithin(ctx, arguments, s.Threads, run.budget)
	run.Pages, run.ReadBytes, run.WrittenBytes = outcome.Pages, outcome.ReadBytes, outcome.WrittenBytes
	run.Backend, run.CacheHit, run.RunTime = compiledBackend, hit, time.Since(start)
	run.Kernels, run.PeakBytes = code.Kernels(), outcome.PeakBytes
	if code.Device != nil && err == nil {
		run.Backend, err = deviceBackends[code.Device.Capabilities().Device], run.mark()
	}
	if failure, ok := errors.AsType[*rt.ServiceError](err); ok {
		err = placedAt(run.program.Places()[failure.Place], failure.Err)
	}
	return outcome.Results, err
}

// placedAt gives a mistake the place in the user's source that caused it.
func placedAt(site *expr.Site, err error) error {
	if mistake := (*fault.Error)(nil); errors.As(err, &mistake) {
		mistake.File, mistake.Line = site.Position()
	}
	return err
}

func (r *Run) job() compile.Job {
	job := r.target
	job.Source = r.program.Emit
	return job
}
