package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/compile"
	"github.com/graphfold/graphfold/internal/driver"
	"github.com/graphfold/graphfold/internal/rt/cuda"
	"github.com/graphfold/graphfold/internal/rt/mpi"
	"github.com/graphfold/graphfold/internal/tritonworker"
	"github.com/graphfold/graphfold/internal/version"
	"github.com/graphfold/graphfold/llvmbuild"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/python"
)

// A checkup gives one line of the report. Its error means that programs cannot run.
type checkup struct {
	name string
	run  func(context.Context) (string, error)
}

func fact(text string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return text, nil }
}

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Show what was found on this machine, and compile a test kernel", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			status := python.ExitSuccess
			for _, c := range []checkup{
				{"Graphfold", fact(version.Number)},
				{"LLVM", fact(mlir.LLVMVersion())},
				{"MLIR tools", fact(describeTools())},
				{"CPU", fact(describeCPU())},
				{"Settings", describeSettings},
				{"Cache", describeCache},
				{"Test kernel", runTestKernel},
				{"GPU", fact(describeGPU())},
				{"Triton", describeTriton},
				{"MPI", describeMPI},
			} {
				text, err := c.run(command.Context())
				if err != nil {
					text, status = "FAILED: "+unplaced(err).Error(), python.ExitFailure
				}
				fmt.Printf("%-12s %s\n", c.name, text)
			}
			return exit{status: status}
		},
	}
}

func describeTools() string {
	var path string
	installation, err := llvmbuild.Find()
	if err == nil {
		path, err = installation.Tool("mlir-opt")
	}
	if err != nil {
		return "missing, which matters only for building and for the tests: " + err.Error()
	}
	return path
}

func describeCPU() string {
	cpu, vectorBits := compile.Host()
	features := slices.DeleteFunc([]string{"sse4.2", "avx", "avx2", "fma", "avx512f", "neon", "sve"},
		func(name string) bool { return !mlir.HostTarget().HasFeature(name) })
	return fmt.Sprintf("%s, %d-bit vectors (%s)", cpu, vectorBits, strings.Join(features, " "))
}

// describeGPU reports no error, since the other devices work without a GPU.
func describeGPU() string {
	provider, err := cuda.Open()
	if errors.Is(err, cuda.ErrNoDevice) {
		return "missing, which matters only for the device cuda; that needs an NVIDIA GPU and its driver: " + err.Error()
	} else if err != nil {
		return "unusable: " + err.Error()
	}
	gpu, c := provider.(*cuda.Provider), provider.Capabilities()
	free, total, err := gpu.Memory()
	if err != nil {
		return "unusable: " + err.Error()
	}
	return fmt.Sprintf("%s, %s, %d processors, %d of %d MiB free, driver for CUDA %s", c.Model, c.Arch, c.Processors, free>>20, total>>20, gpu.DriverVersion())
}

func describeTriton(ctx context.Context) (string, error) {
	found, err := tritonworker.Find(ctx)
	if errors.Is(err, tritonworker.ErrMissing) {
		return "missing, which matters only for the device cuda and for showing PTX: " + err.Error(), nil
	}
	return found.Version + ", through " + found.Python, err
}

func describeMPI(context.Context) (string, error) {
	text, err := mpi.Describe()
	if errors.Is(err, mpi.ErrMissing) {
		return "missing, which matters only for running on several ranks: " + err.Error(), nil
	}
	return text, err
}

func describeSettings(ctx context.Context) (string, error) {
	options, err := driver.Settings(ctx)
	text := fmt.Sprintf("back end %s, threads %d", options.Backend, options.Threads)
	if options.CPU != "" {
		text += ", code for " + options.CPU
	}
	return text, err
}

func runTestKernel(ctx context.Context) (string, error) {
	// A kernel from disk would not test the compiler.
	if err := os.Setenv("GF_CACHE", "off"); err != nil {
		return "", err
	}
	graph, err := fold.FromCSR([]int{0, 2, 3, 5}, []int{0, 2, 1, 0, 1})
	if err != nil {
		return "", err
	}
	kernel := fold.MessagePassing{Edge: func(src, _, _ fold.Fields) *fold.Tensor { return src.Get("x") }}
	out, err := kernel.Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": fold.FromSlice([]float32{1, 2, 4})}})
	if err != nil {
		return "", err
	}
	got, err := out.Float64s(fold.WithOptions(ctx, fold.Options{Backend: driver.Native}))
	if err != nil {
		return "", err
	}
	if want := []float64{5, 2, 3}; !slices.Equal(got, want) {
		return "", fmt.Errorf("it gave %v, not %v", got, want)
	}
	execution, _ := out.Execution()
	return fmt.Sprintf("correct on %s, compiled in %d ms", execution.Backend, execution.CompileTime.Milliseconds()), nil
}
