package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/compile"
	"github.com/graphfold/graphfold/internal/driver"
	"github.com/graphfold/graphfold/internal/rt/mpi"
	"github.com/graphfold/graphfold/internal/store"
	"github.com/graphfold/graphfold/python"
)

var devices = []string{compile.CPU, compile.CUDA, compile.Emulated}

type runFlags struct {
	device, dump  string
	threads       int
	explain, tf32 bool
}

func runCommand() *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use:   "run [flags] SCRIPT [ARG...]",
		Short: "Run a Python script",
		Long:  "Run a Python script that imports graphfold. Everything after SCRIPT goes to the script.\nIt is no sandbox: the script runs with your own rights.",
		Example: `  gf run examples/pagerank.py edges.txt
  gf run --threads 4 --explain --dump ir examples/demo.py
  mpiexec -n 2 gf run examples/distributed_heat.py`,
		ValidArgsFunction: scriptThenFiles,
		RunE: func(command *cobra.Command, args []string) error {
			return leave(command.Context(), flags.run(command, args))
		},
	}
	set := command.Flags()
	set.SetInterspersed(false)
	set.StringVar(&flags.device, "device", "", "run on this `DEVICE`: cpu, cuda or emulated (default GF_DEVICE, or cpu)")
	set.BoolVar(&flags.tf32, "tf32", false, "let float32 matrix products on a GPU round their operands to 10 bits")
	set.IntVar(&flags.threads, "threads", 0, "use up to `N` threads (default GF_THREADS, or one a core)")
	set.StringVar(&flags.dump, "dump", "", "write each compiled program, at each stage, into `DIR`")
	set.BoolVar(&flags.explain, "explain", false, "describe each compiled program on standard error")
	completeWith(command, "device", devices...)
	completeFolder(command, "dump")
	return command
}

func (f *runFlags) run(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("name the script to run")
	}
	options, err := f.options(command)
	if err != nil {
		return err
	}
	ctx := fold.WithOptions(command.Context(), options)
	if _, err := driver.Settings(ctx); err != nil {
		return failure(err)
	}
	if _, err := store.Default(); err != nil {
		return failure(err)
	}
	if f.dump != "" {
		if err := os.MkdirAll(f.dump, 0o777); err != nil {
			return failure(fmt.Errorf("--dump: %w", err))
		}
	}
	status, err := python.Run(ctx, python.Script{Path: args[0], Args: args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	return exit{status, err}
}

// leave ends this process's part in a job of several ranks. A failure ends the others too, which may be waiting for it.
func leave(ctx context.Context, outcome error) error {
	end, ok := errors.AsType[exit](outcome)
	if !ok || !mpi.Launched() {
		return outcome
	}
	return exit{status: mpi.Finish(ctx, end.status, end.cause)}
}

func (f *runFlags) options(command *cobra.Command) (fold.Options, error) {
	options := fold.Options{Threads: f.threads, Device: f.device, TF32: f.tf32, DumpDir: f.dump}
	if f.explain {
		options.Explain = os.Stderr
	}
	if command.Flags().Changed("threads") && f.threads < 1 {
		return options, fmt.Errorf("--threads is %d; it must be at least 1", f.threads)
	}
	if command.Flags().Changed("device") && !slices.Contains(devices, f.device) {
		return options, fmt.Errorf("--device is %q; it must be cpu, cuda or emulated", f.device)
	}
	return options, nil
}
