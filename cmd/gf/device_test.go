package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/rt/cuda/cudatest"
	"github.com/graphfold/graphfold/internal/tritonworker"
)

// emulate runs an example on the emulated device, and returns the number in the one group of a pattern.
func emulate(t *testing.T, pattern, example string, args ...string) float64 {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("../../examples", example))
	if err != nil {
		t.Fatal(err)
	}
	command := gf(t, "", "run --device emulated")
	command.Args = append(append(command.Args, path), args...)
	output, err := command.CombinedOutput()
	match := regexp.MustCompile(pattern).FindSubmatch(output)
	if err != nil || match == nil {
		t.Fatalf("got %v, and want %q in:\n%s", err, pattern, output)
	}
	figure, err := strconv.ParseFloat(string(match[1]), 64)
	if err != nil {
		t.Fatal(err)
	}
	return figure
}

func TestAGCNLearnsOnTheEmulatedDevice(t *testing.T) {
	t.Parallel()
	if accuracy := emulate(t, `mean test accuracy: ([0-9.]+)% on emulated`, "gcn.py", "--epochs", "40"); accuracy < 90 {
		t.Errorf("the accuracy is %v%%", accuracy)
	}
}

func TestCGConvergesOnTheEmulatedDevice(t *testing.T) {
	t.Parallel()
	const rows = 200
	matrix := "%%MatrixMarket matrix coordinate real symmetric\n" + fmt.Sprintln(rows, rows, 2*rows-1) + "1 1 2.01\n"
	for i := 2; i <= rows; i++ {
		matrix += fmt.Sprintln(i, i, 2.01) + fmt.Sprintln(i, i-1, -1)
	}
	path := filepath.Join(t.TempDir(), "chain.mtx")
	if err := os.WriteFile(path, []byte(matrix), 0o600); err != nil {
		t.Fatal(err)
	}
	if residual := emulate(t, `status: converged\nsteps: \d+ on emulated\nrelative residual: (.*)\n`, "solve_matrix.py", path); residual > 1e-8 {
		t.Errorf("the residual is %v", residual)
	}
}

// The mock runs no kernel, so this follows the way from a script to a launch, and no value.
func TestCUDAGoesThroughTritonAndTheCache(t *testing.T) {
	if _, err := tritonworker.Find(t.Context()); errors.Is(err, tritonworker.ErrMissing) {
		t.Skip(err)
	}
	cudatest.Install(t)
	t.Setenv("GF_CACHE", "on")
	t.Setenv("GF_CACHE_DIR", t.TempDir())
	script := kernelScript + "print(out.execution['cache_hit'], out.execution['kernels'], '.target sm_' in out.generated_code('ptx'))\n"
	for _, c := range []struct{ line, want string }{
		{"GF_TRITON_PYTHON=absent run --device cuda script.py", "scripts/setup-triton"},
		{"run --device cuda script.py", "cuda-triton\nFalse"},
		{"run --device cuda script.py", "cuda-triton\nTrue"},
		{"cache", "triton"},
	} {
		if output, err := gf(t, script, c.line).CombinedOutput(); !strings.Contains(string(output), c.want) || strings.HasSuffix(string(output), "False\n") {
			t.Errorf("gf %s gave %v, and want %q in:\n%s", c.line, err, c.want, output)
		}
	}
}
