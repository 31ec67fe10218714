package compile

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/dialect"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/triton"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass"
)

// Under the name gf-opt the test binary is that command, with one more pass.
func TestMain(m *testing.M) {
	mlir.RegisterPass(mlir.Pass{Name: "test-panic", Run: func(mlir.Operation, mlir.Options) error { panic("planted") }})
	if os.Args[0] == "gf-opt" {
		pass.Register()
		triton.Register()
		os.Exit(mlir.OptMain(os.Args, append(dialect.All(), triton.Dialects()...)...))
	}
	m.Run()
}

var advice = regexp.MustCompile(`(?s)^internal compiler error: .*\nTo see it again, run: (gf-opt) (\S+) "(.*)"$`)

// checkReplay runs the command that an error gives. Both must say what is wanted.
func checkReplay(t *testing.T, err error, wanted ...string) {
	t.Helper()
	if err == nil || !advice.MatchString(err.Error()) {
		t.Fatalf("the error gives no command: %v", err)
	}
	self, _ := os.Executable()
	output, status := (&exec.Cmd{Path: self, Args: advice.FindStringSubmatch(err.Error())[1:]}).CombinedOutput()
	if exit, _ := errors.AsType[*exec.ExitError](status); exit == nil || exit.ExitCode() != 1 {
		t.Errorf("gf-opt ended with %v", status)
	}
	for _, want := range wanted {
		if !strings.Contains(err.Error(), want) || !strings.Contains(string(output), want) {
			t.Errorf("%q is not both in\n%v\nand in\n%s", want, err, output)
		}
	}
}

// unbuffered verifies, but the stage kernel cannot take it.
const unbuffered = `
func.func @main(%n: index) -> tensor<?xf32> {
  %0 = tensor.empty(%n) : tensor<?xf32> loc("model.py":7:1)
  return %0 : tensor<?xf32>
}`

func TestAFailedPassLeavesAReproducer(t *testing.T) {
	emulated, err := OpenDevice(Emulated)
	if err != nil {
		t.Fatal(err)
	}
	source := parsed(unbuffered).Source
	for name, job := range map[string]Job{"cpu": {Source: source}, "device": {Source: source, Device: emulated}, "paged": {Source: source, Tasks: pass.Paged}} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("TMPDIR", t.TempDir())
			_, err := job.Compile(t.Context())
			checkReplay(t, err, "model.py:7:1", "cannot be put in a buffer")
		})
	}
}

func failing(passes string, work func(*unit) error) error {
	_, err := with(parsed(unbuffered), func(u *unit) (any, error) {
		return nil, replayable(u.Module, passes, func() error { return work(u) })
	})
	return err
}

func TestAPanicLeavesAReproducer(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	checkReplay(t, failing("test-panic", func(u *unit) error { return u.RunPipeline("test-panic") }), "panic: planted", "reproducer_test.go")
	checkReplay(t, failing("test-panic", func(*unit) error { panic("planted") }), "panic: planted")
}

func TestAMistakeOfTheUserLeavesNoReproducer(t *testing.T) {
	dir, mistake := t.TempDir(), fault.Value("too wide")
	t.Setenv("TMPDIR", dir)
	err := failing("cse", func(*unit) error { return mistake })
	if files, _ := os.ReadDir(dir); err == nil || err.Error() != mistake.Error() || len(files) > 0 {
		t.Errorf("got %v and the files %v", err, files)
	}
}

func TestTheErrorSurvivesAReproducerThatCannotBeWritten(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	_, err := parsed(unbuffered).Compile(t.Context())
	if err == nil || !strings.Contains(err.Error(), "cannot be put in a buffer") || !strings.Contains(err.Error(), "No reproducer could be written") {
		t.Errorf("got %v", err)
	}
}
