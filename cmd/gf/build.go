package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/graphfold/graphfold/internal/ahead"
	"github.com/graphfold/graphfold/internal/cpulevel"
	"github.com/graphfold/graphfold/internal/driver"
	"github.com/graphfold/graphfold/python"
)

const runtimeArchive = "libgraphfold_rt.a"

func buildCommand() *cobra.Command {
	job := &ahead.Job{Notes: os.Stderr}
	command := &cobra.Command{
		Use:   "build [flags] SCRIPT FUNCTION...",
		Short: "Compile functions of a script into a shared library for C",
		Long: `Compile functions of a script into a shared library with a C header, which needs no LLVM, Go or Python to run.

The script is imported. Beside each FUNCTION it defines FUNCTION_example, a dict with an example of each argument:
a tensor, a stored graph, an int or a float. Leading sizes and numbers stay dynamic, and sizes that are equal in
the example must be equal in each call. Whatever else the function reaches, such as weights, goes into the library.`,
		Example: `  # In model.py:  forward_example = {"graph": graph, "x": gf.zeros([5, 16], requires_grad=True)}
  gf build model.py forward --grad -o out/libmodel.so
  cc main.c -Iout -Lout -lmodel -Wl,-rpath,"$PWD/out"`,
		ValidArgsFunction: scriptThenFiles,
		RunE:              func(command *cobra.Command, args []string) error { return build(command, job, args) },
	}
	set := command.Flags()
	set.StringVarP(&job.Output, "output", "o", "", "write the library to `FILE`, and for libNAME.so the header NAME.h beside it (default libSCRIPT.so)")
	set.BoolVar(&job.Grad, "grad", false, "add FUNCTION_grad, for the examples that are made with requires_grad=True")
	set.StringVar(&job.CPU, "cpu", "", "compile for `LEVEL`: x86-64, x86-64-v2, x86-64-v3 or x86-64-v4 (default GF_CPU, or this machine's)")
	completeWith(command, "cpu", cpulevel.Names()...)
	return command
}

func build(command *cobra.Command, job *ahead.Job, args []string) (err error) {
	if len(args) < 2 {
		return errors.New("name the script, and one or more of its functions")
	}
	script := args[0]
	job.Functions, job.CPU = args[1:], cmp.Or(job.CPU, os.Getenv("GF_CPU"), ahead.BestCPU())
	job.Output = cmp.Or(job.Output, "lib"+strings.TrimSuffix(filepath.Base(script), filepath.Ext(script))+".so")
	if err := job.Check(); err != nil {
		return err
	}
	if _, err := driver.Settings(command.Context()); err != nil {
		return failure(err)
	}
	if job.Runtime, err = findRuntime(); err != nil {
		return failure(err)
	}
	if job.Compiler, err = findCompiler(); err != nil {
		return failure(err)
	}
	status, err := python.Run(ahead.WithJob(command.Context(), job), python.Script{Path: script, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	if err == nil && status == python.ExitSuccess {
		fmt.Printf("wrote %s and %s, for %s\n", job.Output, job.Header(), job.CPU)
	}
	return exit{status, err}
}

func findRuntime() (string, error) {
	path := os.Getenv("GF_RUNTIME")
	if path == "" {
		self, err := os.Executable()
		if err != nil {
			return "", err
		}
		path = filepath.Join(filepath.Dir(self), "..", "lib", runtimeArchive)
	}
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("the runtime for libraries is missing (%w); `scripts/build runtime` makes %s, and GF_RUNTIME can name it", err, runtimeArchive)
	}
	return filepath.Abs(path)
}

func findCompiler() ([]string, error) {
	words := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CC")), "cc"))
	path, err := exec.LookPath(words[0])
	if err != nil {
		return nil, fmt.Errorf("linking needs a C compiler (%w); install gcc or clang, or name one in CC", err)
	}
	words[0], err = filepath.Abs(path)
	return words, err
}
