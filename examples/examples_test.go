package examples_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/shareddata"
	"github.com/graphfold/graphfold/internal/testdevice"
	"github.com/graphfold/graphfold/internal/testextent"
	"github.com/graphfold/graphfold/python"
)

var backend = testdevice.Backend("")

func run(t *testing.T, path string, args ...string) string {
	t.Helper()
	var output strings.Builder
	ctx := fold.WithOptions(t.Context(), fold.Options{Backend: "auto"})
	if status, err := python.Run(ctx, python.Script{Path: path, Args: args, Stdout: &output, Stderr: &output}); err != nil || status != python.ExitSuccess {
		t.Fatalf("%s: status %d, %v:\n%s", path, status, err, &output)
	}
	return output.String()
}

func TestExamplesRunCompiledAndAreCorrect(t *testing.T) {
	for path, wanted := range map[string][]string{
		"demo.py": {"backend: " + backend, "cache hit True", "correct: "},
		"custom_reducer.py": {
			"variance: [5.0, 9.0, 0.0], gradient [-4.5, -0.5, 0.5, 4.5] on " + backend,
			"moving average: [6.125, 3.0, 0.0], gradient [0.5625, 0.125, 0.25, 0.75] on " + backend,
		},
	} {
		output := run(t, path)
		for _, want := range wanted {
			if !strings.Contains(output, want) {
				t.Errorf("%s: want %q in:\n%s", path, want, output)
			}
		}
	}
}

func wantAccuracy(t *testing.T, least float64, path string, args ...string) {
	t.Helper()
	output := picture(t, []string{"epoch", "training", "validation", "test"}, path, args...)
	match := regexp.MustCompile(`mean test accuracy: ([0-9.]+)% on ` + backend).FindStringSubmatch(output)
	if match == nil || strings.Contains(output, "warning") {
		t.Fatalf("%s printed:\n%s", path, output)
	}
	if accuracy, _ := strconv.ParseFloat(match[1], 64); accuracy < least {
		t.Errorf("%s: want at least %v%%:\n%s", path, least, output)
	}
}

func TestNetworksLearnTheGeneratedGraph(t *testing.T) {
	wantAccuracy(t, 90, "gcn.py", "--epochs", "40")
	wantAccuracy(t, 90, "gat.py", "--epochs", "40")
}

func TestNetworksReachThePublishedAccuracyOnCora(t *testing.T) {
	testextent.Slow(t, "training on Cora takes long")
	testdevice.CPUOnly(t, "training on Cora is too much for an evaluator")
	cora, seeds := shareddata.Path(t, "cora/cora.npz"), "2"
	if testextent.AtLeast(testextent.Full) {
		seeds = "10"
	}
	wantAccuracy(t, 80.5, "gcn.py", cora, "--seeds", seeds)
	wantAccuracy(t, 81, "gat.py", cora, "--seeds", seeds)
}
