package mlir_test

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/graphfold/graphfold/llvmbuild"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/internal/toy"
)

const roleVariable = "MLIR_TEST_ROLE"

// TestMain lets the test binary stand in for a program built on the package.
func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "opt":
		toy.RegisterPasses()
		os.Exit(mlir.OptMain(os.Args, toy.Dialect))
	case "catch-interrupt":
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		interruptAfterCompiling()
		<-ctx.Done()
		stop()
		os.Exit(130)
	case "die-of-interrupt":
		interruptAfterCompiling()
		time.Sleep(time.Minute)
		os.Exit(0)
	}
	os.Exit(m.Run())
}

func interruptAfterCompiling() {
	_, err := mlir.NewContext().NewModule().Compile(mlir.CompileOptions{})
	check(err)
	check(syscall.Kill(os.Getpid(), syscall.SIGINT))
}

func self(role string, args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	return cmd
}

func run(cmd *exec.Cmd, input string) (string, error) {
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func TestInterrupt(t *testing.T) {
	fails(t, self("catch-interrupt").Run(), "exit status 130")
	if !signal.Ignored(os.Interrupt) { // as it is under a shell's &, and then in the child too
		fails(t, self("die-of-interrupt").Run(), "signal: interrupt")
	}
}

// testOptTool checks a tool that has mlir-opt's command line and knows toy.
func testOptTool(t *testing.T, tool func(args ...string) *exec.Cmd) {
	output, err := run(tool("--verify-roundtrip"), formatSample(t))
	equal(t, strings.TrimSpace(output), strings.TrimSpace(formatSample(t)))
	must(t, err)

	output, err = run(tool("--pass-pipeline=builtin.module(canonicalize,toy-pipeline{to=arith.addf})"), function(product))
	contains(t, output, "arith.addf %arg0, %arg1")
	must(t, err)

	output, err = run(tool(), function(`%a = toy.faulty {mode = "verify"} : () -> f32`))
	contains(t, output, "<stdin>:2:6: error: 'toy.faulty' op panic: runtime error: invalid memory address")
	fails(t, err, "exit status 1")
}

func TestOptMain(t *testing.T) {
	testOptTool(t, func(args ...string) *exec.Cmd { return self("opt", args...) })
	output, err := run(self("opt", "--toy-lower=to=arith.subf"), function(product))
	contains(t, output, "arith.subf")
	must(t, err)
	output, err = run(self("opt", "--help"), "")
	contains(t, output, "Merge, then lower")
	must(t, err)
}

func TestPlugin(t *testing.T) {
	if testing.Short() {
		t.Skip("a c-shared build compiles the shim again")
	}
	llvm, err := llvmbuild.Find()
	must(t, err)
	opt, err := llvm.Tool("mlir-opt")
	must(t, err)
	plugin := filepath.Join(t.TempDir(), "toy.so")
	if output, err := run(exec.Command("go", "build", "-buildvcs=false", "-buildmode=c-shared", "-o", plugin, "./testdata/toyplugin"), ""); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	testOptTool(t, func(args ...string) *exec.Cmd {
		return exec.Command(opt, append([]string{"--load-dialect-plugin=" + plugin, "--load-pass-plugin=" + plugin}, args...)...)
	})
}
