package examples_test

import (
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/python"
)

func TestDemoRunsCompiledAndIsCorrect(t *testing.T) {
	var output strings.Builder
	ctx := fold.WithOptions(t.Context(), fold.Options{Backend: "auto"})
	status, err := python.Run(ctx, python.Script{Path: "demo.py", Stdout: &output, Stderr: &output})
	for _, want := range []string{"backend: cpu-llvm", "cache hit True", "correct: "} {
		if err != nil || status != python.ExitSuccess || !strings.Contains(output.String(), want) {
			t.Fatalf("status %d, %v; want %q in:\n%s", status, err, want, &output)
		}
	}
}
