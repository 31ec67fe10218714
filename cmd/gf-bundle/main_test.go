package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/bundle"
	"github.com/graphfold/graphfold/internal/bundle/record"
	"github.com/graphfold/graphfold/internal/rt/cuda"
	"github.com/graphfold/graphfold/internal/rt/cuda/cudatest"
	"github.com/graphfold/graphfold/internal/tritonworker"
)

// written returns the path of a bundle with a benchmark that is right, and a case that is wrong.
func written(t *testing.T, binaries bool) string {
	t.Helper()
	recorder, ctx := record.New("sm_90"), fold.WithOptions(t.Context(), fold.Options{Backend: "reference", Device: "cpu"})
	for _, name := range []string{"right", "wrong"} {
		work := func(ctx context.Context) error { return fold.FromSlice([]int32{1, 2, 3}).Mul(2).Realize(ctx) }
		if _, err := recorder.Record(ctx, record.Take{Name: name, Work: work}); err != nil {
			t.Fatal(err)
		}
	}
	b, err := recorder.Bundle(ctx, binaries)
	if errors.Is(err, tritonworker.ErrMissing) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	b.Cases[0].Benchmark = new(bundle.Benchmark)
	b.Cases[1].Results[0].Data[0]++
	path := filepath.Join(t.TempDir(), "bundle.zip")
	if err := b.Write(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func expect(t *testing.T, args []string, wanted ...string) {
	t.Helper()
	var out strings.Builder
	err := run(t.Context(), args, &out)
	for _, want := range wanted {
		if got := fmt.Sprintf("%serror: %v", &out, err); !strings.Contains(got, want) {
			t.Errorf("%v gave\n%s\nwithout %q", args, got, want)
		}
	}
}

func TestOnTheEmulatedDevice(t *testing.T) {
	path, saved := written(t, false), filepath.Join(t.TempDir(), "results.json")
	expect(t, []string{"-device", "emulated", "-skip", "wrong", path}, "| right | ", "1 passed and 0 failed on emulated", "error: <nil>")
	expect(t, []string{"-device", "emulated", "-json", saved, path}, "FAILED wrong: result 0: element 0 of row 0 is 2, and should be 3", "error: 1 of 2 cases failed")
	var got results
	text, err := os.ReadFile(saved)
	if err != nil || json.Unmarshal(text, &got) != nil || got.Failed != 1 || got.Cases[0].Launches != 1 || got.Cases[0].Timing == nil {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestWrongUse(t *testing.T) {
	path := written(t, false)
	t.Setenv(cuda.LibraryVariable, filepath.Join(t.TempDir(), "absent.so"))
	expect(t, nil, "name a bundle")
	expect(t, []string{path}, "pass -device emulated")
	expect(t, []string{"-device", "cpu", path}, `no device "cpu"`)
	expect(t, []string{"-repeats", "0", path}, "at least 1")
	expect(t, []string{"-only", "(", path}, "-only: ")
	expect(t, []string{"-device", "emulated", "-only", "neither", path}, "no case was run")
}

// The mock runs no kernel, so a result keeps what the runner filled it with.
func TestOnAMockOfTheDriver(t *testing.T) {
	path, mock := written(t, true), cudatest.Install(t)
	expect(t, []string{"-only", "right", path}, "FAILED right: result 0: element 0 of row 0 is -1, and should be 2", "1 failed on cuda")
	if !strings.Contains(mock.Launched(), "kernel_") {
		t.Errorf("the last launch was %q", mock.Launched())
	}
	const illegalAddress = 700
	mock.Set("fault", illegalAddress)
	expect(t, []string{path}, "0 passed and 1 failed", `the cases after "right" were not run`)
	cudatest.Install(t).Set("major", 8)
	expect(t, []string{path}, "scripts/make-bundles FOLDER sm_80")
}
