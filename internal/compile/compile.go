// Package compile takes a module through the passes, and LLVM or Triton, to loaded kernels
// and a plan, caches the result in memory and on disk, and shows the program at each stage.
package compile

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/dialect"
	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/service"
	"github.com/graphfold/graphfold/internal/triton"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass"
)

// A Job is something to compile. Each method works in a context of its own, so
// jobs run side by side and leave no IR behind.
type Job struct {
	// Source builds a module, at any stage, whose function @main is the program.
	Source func(*mlir.Context) (*mlir.Module, error)
	// CPU is LLVM's name for the target; empty is the host.
	CPU string
	// Elsewhere says that the code is for another machine, so this one need not have that CPU.
	Elsewhere bool
	// Device, if set, is the target in place of the CPU, and TF32 lets its float32 products round their operands.
	Device *rt.Device
	TF32   bool
	// Tasks, if set, gives a program for the CPU a task stage.
	Tasks pass.Tasks
}

// Stages lists the stages in Graphfold's dialects, in order.
func (j Job) Stages() []string {
	if j.Device != nil || j.Tasks != "" {
		return []string{"domain", "iter", "kernel", "task"}
	}
	return []string{"domain", "iter", "kernel"}
}

// Code is a compiled program. Its machine code is freed once it is unreachable.
type Code struct{ rt.Executable }

// Kernels counts the program's launches.
func (c *Code) Kernels() int { return len(c.Plan.Kernels) }

// A unit is a module on its way down.
type unit struct {
	*mlir.Module
	Job
	target target
	// stage is empty until the module has been verified.
	stage string
}

// with runs f on the job's module. A panic is a fault of the compiler's, and becomes an error.
func with[T any](j Job, f func(u *unit) (T, error)) (result T, err error) {
	t, err := j.target()
	if err != nil {
		return result, err
	}
	pass.Register()
	ctx := mlir.NewContext(j.dialects()...)
	defer ctx.Close()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal compiler error: %v", cause)
		}
	}()
	module, err := j.Source(ctx)
	if err != nil {
		return result, err
	}
	return f(&unit{Module: module, Job: j, target: t})
}

func (j Job) dialects() []*mlir.Dialect {
	if j.Device != nil {
		return append(dialect.All(), triton.Dialects()...)
	}
	return dialect.All()
}

func (u *unit) pipeline(from, to string) (string, error) {
	if u.Device != nil {
		return u.devicePipeline(from, to)
	} else if u.Tasks != "" {
		return pass.TaskPipeline(from, to, u.Tasks, u.target.vectorBits)
	}
	return pass.Pipeline(from, to, u.target.vectorBits)
}

// lowerTo verifies the module at each stage and, in tests, after each pass of ours.
func (u *unit) lowerTo(last string) error {
	all := append(u.Stages(), "cpu", "llvm")
	for _, stage := range all[slices.Index(all, u.stage)+1 : slices.Index(all, last)+1] {
		if err := u.step(stage); err != nil {
			return err
		}
	}
	return nil
}

func (u *unit) step(stage string) error {
	pipeline, err := u.pipeline(cmp.Or(u.stage, stage), stage)
	if err != nil {
		return err
	}
	if u.stage = stage; pipeline == "" {
		return replayable(u.Module, "", u.Verify)
	}
	passes, err := u.Context().NewPassManager(pipeline)
	if err != nil {
		return err
	}
	defer passes.Close()
	passes.VerifyEach = testing.Testing() && stage != "llvm"
	before := u.Clone()
	defer before.Close()
	return replayable(before, pipeline, func() error {
		// Code generation verifies the last stage.
		if err := passes.Run(u.Module); err != nil || stage == "llvm" {
			return err
		}
		return u.Verify()
	})
}

// main lowers the module to the cpu or task stage, and returns its host code.
func (u *unit) main() (mlir.Operation, error) {
	stage := "cpu"
	if u.Device != nil {
		stage = "task"
	}
	if err := u.lowerTo(stage); err != nil {
		return mlir.Operation{}, err
	}
	main := u.Operation().LookupSymbol("main")
	if !main.Is("func.func") || len(main.Region(0).Blocks()) != 1 {
		return main, u.Operation().Errorf("needs a function @main of one block")
	}
	return main, nil
}

// An image is a compiled program before it is loaded.
type image struct {
	Plan    *rt.Plan         `json:"plan"`
	Objects [][]byte         `json:"objects,omitempty"`
	Kernels []*rt.TileKernel `json:"kernels,omitempty"`
}

func (j Job) image() (image, error) {
	return with(j, func(u *unit) (im image, err error) {
		main, err := u.main()
		if err != nil {
			return im, err
		}
		if im.Plan, err = extractPlan(main, j.Device != nil); err != nil {
			return im, err
		}
		if j.Device != nil {
			im.Kernels, err = u.exportKernels(im.Plan.Kernels)
		} else {
			im.Objects, err = u.compileKernels(main, im.Plan.Kernels)
		}
		return im, err
	})
}

// Compile returns the program, ready to run.
func (j Job) Compile(ctx context.Context) (*Code, error) {
	im, err := j.image()
	if err != nil {
		return nil, err
	}
	return im.load(ctx, j.Device)
}

func (im image) load(ctx context.Context, device *rt.Device) (*Code, error) {
	if device != nil {
		return im.loadOn(ctx, device)
	}
	c := &Code{rt.Executable{Plan: im.Plan, Services: service.All}}
	if len(c.Plan.Kernels) == 0 {
		return c, nil
	}
	library, err := mlir.Load(im.Objects...)
	if err != nil {
		return nil, err
	}
	runtime.AddCleanup(c, func(library *mlir.Library) { _ = library.Close() }, library)
	cpu := rt.CPU{Symbols: library.Lookup}
	for _, name := range c.Plan.Kernels {
		function, err := cpu.Compile(ctx, &rt.TileKernel{Name: name})
		if err != nil {
			return nil, err
		}
		c.Executable.Kernels = append(c.Executable.Kernels, function)
	}
	return c, nil
}

// SourceText returns the module as it was built.
func (j Job) SourceText(verify bool) (string, error) {
	if verify {
		return j.IR("domain", false)
	}
	return with(j, func(u *unit) (string, error) { return u.String(), nil })
}

// IR returns the module at a stage, with or without source locations.
func (j Job) IR(stage string, locations bool) (string, error) {
	return with(j, func(u *unit) (string, error) {
		if err := u.lowerTo(stage); err != nil {
			return "", err
		}
		return u.Print(mlir.PrintOptions{Locations: locations}), nil
	})
}

func (j Job) listing(print func(*mlir.Module, mlir.CompileOptions) (string, error)) (string, error) {
	return with(j, func(u *unit) (string, error) {
		main, err := u.main()
		if err != nil {
			return "", err
		}
		main.Erase()
		for _, op := range u.Body().Operations() {
			if isHostTask(op) {
				op.Erase()
			}
		}
		if err := u.lowerTo("llvm"); err != nil {
			return "", err
		}
		return print(u.Module, u.target.options())
	})
}

// LLVMIR returns the optimized LLVM IR of the kernels.
func (j Job) LLVMIR() (string, error) { return j.listing((*mlir.Module).LLVMIR) }

// Assembly returns the machine code of the kernels, as text.
func (j Job) Assembly() (string, error) { return j.listing((*mlir.Module).Assembly) }
