package interp_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/graphfold/graphfold/python/internal/interp"
)

type outcome struct {
	Stdout, Stderr string
	Status         int
}

// runFile runs a script, after letting setup register modules.
func runFile(ctx context.Context, path string, setup func(*interp.Interpreter), args ...string) outcome {
	var stdout, stderr strings.Builder
	in := interp.New(interp.Config{Args: args, Stdout: &stdout, Stderr: &stderr})
	if setup != nil {
		setup(in)
	}
	status := in.RunFile(ctx, path)
	return outcome{stdout.String(), stderr.String(), status}
}

// runText runs text as script.py, and drops the folder from what it prints.
func runText(ctx context.Context, t *testing.T, text string, setup func(*interp.Interpreter)) outcome {
	t.Helper()
	folder := t.TempDir() + "/"
	if err := os.WriteFile(folder+"script.py", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	got := runFile(ctx, folder+"script.py", setup)
	got.Stdout, got.Stderr = strings.ReplaceAll(got.Stdout, folder, ""), strings.ReplaceAll(got.Stderr, folder, "")
	return got
}

func runCPython(t *testing.T, path string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	command := exec.Command("python3", append([]string{"-B", "-S", "-X", "utf8", "-W", "ignore", path}, args...)...)
	command.Stdout, command.Stderr = &stdout, &stderr
	var exit *exec.ExitError
	if err := command.Run(); err != nil && !errors.As(err, &exit) {
		t.Fatalf("the conformance test needs python3: %v", err)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

var reportPattern = regexp.MustCompile(`(?m)^(  File ".*|Traceback.*|The above.*|During handling.*|[\w.]+)`)

// skeleton keeps the frames and exception types of a report, whose other parts vary with CPython's version.
func skeleton(report string) string {
	return strings.Join(reportPattern.FindAllString(report, -1), "\n")
}

var headerPattern = regexp.MustCompile(`(?m)^-- (\S+) --\n`)

// extract writes the files of a txtar archive into folder and returns their names.
func extract(t *testing.T, archive, folder string) (names []string) {
	t.Helper()
	text, err := os.ReadFile(archive)
	if err != nil {
		t.Fatal(err)
	}
	bodies := headerPattern.Split(string(text), -1)[1:]
	for i, header := range headerPattern.FindAllStringSubmatch(string(text), -1) {
		path := filepath.Join(folder, header[1])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(bodies[i]), 0o600)); err != nil {
			t.Fatal(err)
		}
		names = append(names, header[1])
	}
	return names
}

// TestConformance runs each script in testdata under both interpreters. Files
// whose path starts with "helper" are only imported. A script must succeed
// unless its name starts with "fails".
func TestConformance(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatalf("no archives in testdata: %v", err)
	}
	for _, path := range archives {
		folder := t.TempDir()
		for _, name := range extract(t, path, folder) {
			if strings.HasPrefix(name, "helper") {
				continue
			}
			t.Run(filepath.Base(path)+"/"+name, func(t *testing.T) {
				t.Parallel()
				script := filepath.Join(folder, name)
				want, got := runCPython(t, script, "one", "2"), runFile(t.Context(), script, nil, "one", "2")
				if (want.Status != 0) != strings.HasPrefix(name, "fails") {
					t.Fatalf("python3 exits with %d:\n%s", want.Status, want.Stderr)
				}
				if got.Status != want.Status || skeleton(got.Stderr) != skeleton(want.Stderr) {
					t.Errorf("status %d and\n%s\nwant status %d and\n%s", got.Status, got.Stderr, want.Status, want.Stderr)
				}
				if diff := cmp.Diff(strings.Split(want.Stdout, "\n"), strings.Split(got.Stdout, "\n")); diff != "" {
					t.Errorf("stdout (-python3 +interp):\n%s", diff)
				}
			})
		}
	}
}
