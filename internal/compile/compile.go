// Package compile takes a module through the passes and LLVM to loaded kernels
// and a plan, caches the result in memory and on disk, and shows the program at each stage.
package compile

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/dialect"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/service"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass"
)

// Stages lists the stages that users can look at, in order.
func Stages() []string { return []string{"domain", "iter", "kernel"} }

// A Job is something to compile. Each method works in a context of its own, so
// jobs run side by side and leave no IR behind.
type Job struct {
	// Source builds a module, at any stage, whose function @main is the program.
	Source func(*mlir.Context) (*mlir.Module, error)
	// CPU is LLVM's name for the target; empty is the host.
	CPU string
}

// Code is a compiled program. Its machine code is freed once it is unreachable.
type Code struct{ rt.Executable }

// Kernels counts the program's launches.
func (c *Code) Kernels() int { return len(c.Plan.Kernels) }

// A unit is a module on its way down.
type unit struct {
	*mlir.Module
	target target
	// stage is empty until the module has been verified.
	stage string
}

// with runs f on the job's module. A panic is a fault of the compiler's, and becomes an error.
func with[T any](j Job, f func(u *unit) (T, error)) (result T, err error) {
	t, err := targetFor(j.CPU)
	if err != nil {
		return result, err
	}
	pass.Register()
	ctx := mlir.NewContext(dialect.All()...)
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
	return f(&unit{Module: module, target: t})
}

// lowerTo verifies the module at each stage and, in tests, after each pass of ours.
func (u *unit) lowerTo(last string) error {
	all := append(Stages(), "cpu", "llvm")
	for _, stage := range all[slices.Index(all, u.stage)+1 : slices.Index(all, last)+1] {
		if err := u.step(stage); err != nil {
			return err
		}
	}
	return nil
}

func (u *unit) step(stage string) error {
	pipeline, err := pass.Pipeline(cmp.Or(u.stage, stage), stage, u.target.vectorBits)
	if err != nil {
		return err
	}
	if u.stage = stage; pipeline == "" {
		return u.Verify()
	}
	passes, err := u.Context().NewPassManager(pipeline)
	if err != nil {
		return err
	}
	defer passes.Close()
	passes.VerifyEach = testing.Testing() && stage != "llvm"
	// Code generation verifies the last stage.
	if err := passes.Run(u.Module); err != nil || stage == "llvm" {
		return blameSchedule(err)
	}
	return u.Verify()
}

// main lowers the module to the cpu stage, and returns its host code.
func (u *unit) main() (mlir.Operation, error) {
	if err := u.lowerTo("cpu"); err != nil {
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
	Plan    *rt.Plan `json:"plan"`
	Objects [][]byte `json:"objects"`
}

func (j Job) image() (image, error) {
	return with(j, func(u *unit) (im image, err error) {
		main, err := u.main()
		if err != nil {
			return im, err
		}
		if im.Plan, err = extractPlan(main); err != nil {
			return im, err
		}
		im.Objects, err = u.compileKernels(main, im.Plan.Kernels)
		return im, err
	})
}

// Compile returns the program, ready to run.
func (j Job) Compile() (*Code, error) {
	im, err := j.image()
	if err != nil {
		return nil, err
	}
	return im.load()
}

func (im image) load() (*Code, error) {
	c := &Code{rt.Executable{Plan: im.Plan, Services: service.All}}
	if len(c.Plan.Kernels) == 0 {
		return c, nil
	}
	library, err := mlir.Load(im.Objects...)
	if err != nil {
		return nil, err
	}
	runtime.AddCleanup(c, func(library *mlir.Library) { _ = library.Close() }, library)
	for _, name := range c.Plan.Kernels {
		address, err := library.Lookup(name)
		if err != nil {
			return nil, err
		}
		c.Executable.Kernels = append(c.Executable.Kernels, rt.Kernel{Address: address})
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

// Explain describes each kernel from the notes that the passes left on it.
func (j Job) Explain() (string, error) {
	return with(j, func(u *unit) (string, error) {
		if err := u.lowerTo("kernel"); err != nil {
			return "", err
		}
		lines := []string{fmt.Sprintf("target: %s, %d-bit vectors", u.target.CPU, u.target.vectorBits)}
		kernels := 0
		u.Operation().Walk(func(op mlir.Operation) {
			if gfkernel.Launch.Is(op) {
				lines = append(lines, explainLaunch(op, kernels)...)
				kernels++
			}
		})
		return strings.Join(lines, "\n") + "\n", nil
	})
}

func explainLaunch(launch mlir.Operation, number int) []string {
	title := "tensor operations"
	if label := launch.Attr("label"); !label.IsNil() {
		title = label.Str()
	}
	if file, line, _ := launch.Location().Position(); file != "" {
		title += fmt.Sprintf(" (%s:%d)", file, line)
	}
	lines := []string{fmt.Sprintf("kernel %d: %s", number, title)}
	if notes := launch.Attr("notes"); !notes.IsNil() {
		for _, note := range notes.Elements() {
			lines = append(lines, "  "+note.Str())
		}
	}
	// The last note gives the reasons for the schedule.
	return slices.Insert(lines, max(len(lines)-1, 1), "  schedule: "+gfkernel.ScheduleOf(launch).String())
}
