package fold

import (
	"context"

	"github.com/graphfold/graphfold/internal/driver"
)

// An Execution describes the run that gave a tensor its value.
//
//	Backend                        string         "cpu-llvm", "cuda-triton", "emulated" or "reference"
//	CacheHit                       bool           the code was compiled before, by this process or another
//	CompileTime, RunTime           time.Duration
//	Kernels                        int            the count of those in the program
//	PeakBytes                      int64          the most that results and temporaries took at once
//	Pages, ReadBytes, WrittenBytes int64          the work on disk of a run within a Budget
type Execution = driver.Execution

// CacheInfo counts the Hits and Misses of the kernel cache.
type CacheInfo = driver.CacheInfo

// Execution tells how the tensor was computed. It reports false for one that
// is still pending, or was given as data. It waits for the work on a device.
func (t *Tensor) Execution() (Execution, bool) {
	if t.Err() == nil {
		if run, ok := t.node.State().Origin.(*driver.Run); ok {
			e, _ := run.Measured() // A read of the tensor reports what failed.
			return e, true
		}
	}
	return Execution{}, false
}

func (t *Tensor) inspect(ctx context.Context, show func(*driver.Run) (string, error)) (string, error) {
	if err := t.Err(); err != nil {
		return "", err
	}
	run, err := driver.RunOf(ctx, t.node)
	if err != nil {
		return "", placed(err)
	}
	text, err := show(run)
	return text, placed(err)
}

// MLIR returns the tensor's program at the top level.
func (t *Tensor) MLIR(ctx context.Context, verify bool) (string, error) {
	return t.inspect(ctx, func(run *driver.Run) (string, error) { return run.Source(verify) })
}

// GeneratedCode returns the code of the tensor's program; kind is "llvm" or "asm", or on a device "ptx".
func (t *Tensor) GeneratedCode(ctx context.Context, kind string) (string, error) {
	return t.inspect(ctx, func(run *driver.Run) (string, error) { return run.Code(ctx, kind) })
}

func (k *MessagePassing) inspect(ctx context.Context, show func(*driver.Run) (string, error)) (string, error) {
	run, err := k.watch.Last(ctx)
	if err != nil {
		return "", placed(err)
	}
	text, err := show(run)
	return text, placed(err)
}

// IR returns the program of the last call at a stage: "domain", "iter", "kernel" and on a device "task",
// each also with the prefix "gf.", or on a device "ttir", also "gf.kernel.ttir". For a stage that the call did not
// go through, the error is an ErrKey that lists those it did.
func (k *MessagePassing) IR(ctx context.Context, stage string) (string, error) {
	return k.inspect(ctx, func(run *driver.Run) (string, error) { return run.IR(stage) })
}

// Code returns the generated code of the last call; kind is "llvm" or "asm", or on a device "ptx".
func (k *MessagePassing) Code(ctx context.Context, kind string) (string, error) {
	return k.inspect(ctx, func(run *driver.Run) (string, error) { return run.Code(ctx, kind) })
}

// Explain describes the last call: its relation and reducer, what was fused and
// hoisted, and the schedule with its reasons. Once a gradient has been taken
// through the call, it also says what that saves and recomputes.
func (k *MessagePassing) Explain(ctx context.Context) (string, error) {
	text, err := k.watch.Explain(ctx)
	return text, placed(err)
}

// CacheInfo counts the compiled runs of the kernel's calls.
func (k *MessagePassing) CacheInfo() CacheInfo { return k.watch.CacheInfo() }
