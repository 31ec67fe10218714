package tritonworker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/graphfold/graphfold/internal/rt"
)

// The fake workers are shell scripts that stand where Python would.
const (
	greets  = `echo '{"triton": "3.6.0"}' >&3` + "\n"
	replies = `echo "{\"image\": \"AQID\", \"assembly\": \"$$\", \"warps\": 8, \"shared_bytes\": 64}" >&3` + "\n"
	serves  = greets + "while read -r line; do\n" + replies + "done\n"
)

var anyKernel = &rt.TileKernel{Name: "k", TTIR: "text", Warps: 4}

func writeScript(t *testing.T, path, body string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte("#!/bin/sh\n"+body), 0o755)); err != nil {
		t.Fatal(err)
	}
	return path
}

func testPool(t *testing.T, size int, maxIdle time.Duration) *pool {
	p := newPool(size, maxIdle)
	t.Cleanup(func() { p.take([]string{"matches no worker, so all are stopped"}) })
	return p
}

func fake(t *testing.T, body string) *pool {
	t.Setenv(pythonVariable, writeScript(t, filepath.Join(t.TempDir(), "python"), body))
	return testPool(t, 2, time.Minute)
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q: %v", part, err)
		}
	}
}

// served returns the process that served a kernel.
func served(t *testing.T, p *pool) string {
	t.Helper()
	out, err := p.compile(t.Context(), anyKernel, "sm_90")
	if err != nil {
		t.Error(err)
	}
	return out.Assembly
}

func awaitEnd(t *testing.T, pid string) {
	t.Helper()
	if _, err := strconv.Atoi(pid); err != nil {
		t.Fatalf("%q is no process", pid)
	}
	for range 3000 {
		if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("process %s still runs", pid)
}

func TestAWorkerThatFailsGivesAClearError(t *testing.T) {
	for name, c := range map[string]struct {
		body    string
		missing bool
		want    []string
	}{
		"no Triton":     {`echo '{"error": "cannot import triton"}' >&3`, true, []string{"scripts/setup-triton", pythonVariable, "cannot import triton"}},
		"older":         {`echo '{"triton": "3.5.1"}' >&3`, true, []string{"no usable Triton 3.6", "it has Triton 3.5.1"}},
		"newer":         {`echo '{"triton": "3.60.0"}' >&3`, true, []string{"it has Triton 3.60.0"}},
		"not Python":    {"echo 'bad option' >&2; exit 2", true, []string{"exit status 2", "bad option"}},
		"dies":          {greets + "read -r line; echo 'Assertion failed' >&2; kill -KILL $$", false, []string{"kernel k for sm_90", "died (signal: killed)", "Assertion failed"}},
		"dies midway":   {greets + `read -r line; printf '{"image": "AQ' >&3; exit 3`, false, []string{"died (exit status 3)"}},
		"babbles":       {greets + "read -r line; echo nonsense >&3; read -r line", false, []string{"cannot be read"}},
		"gives nothing": {greets + "read -r line; echo '{}' >&3; read -r line", false, []string{"no binary"}},
		"rejects":       {greets + `read -r line; echo 'error: bad op'; seq 100000; echo '{"error": "it failed"}' >&3; read -r line`, false, []string{"rejected it: it failed", "error: bad op", "11\n    ..."}},
	} {
		t.Run(name, func(t *testing.T) {
			p, temporary := fake(t, c.body), t.TempDir()
			t.Setenv("TMPDIR", temporary)
			_, err := p.compile(t.Context(), anyKernel, "sm_90")
			wantError(t, err, c.want...)
			if errors.Is(err, ErrMissing) != c.missing {
				t.Errorf("ErrMissing should be %v in: %v", c.missing, err)
			}
			if left, _ := os.ReadDir(temporary); len(left) > 0 {
				t.Errorf("it left %v", left)
			}
		})
	}
}

func TestAHungWorkerIsStoppedWithItsChildren(t *testing.T) {
	p := fake(t, greets+`read -r line; sleep 600 & echo "child $!"; wait`)
	if _, err := p.find(t.Context()); err != nil {
		t.Fatal(err)
	}
	t.Setenv(timeoutVariable, "1s")
	_, err := p.compile(t.Context(), anyKernel, "sm_90")
	wantError(t, err, "no answer in 1s", timeoutVariable)
	_, child, _ := strings.Cut(fmt.Sprint(err), "child ")
	awaitEnd(t, child)
}

func TestACancelledCompileReturns(t *testing.T) {
	p := fake(t, greets+"sleep 600")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := p.compile(ctx, anyKernel, "sm_90"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	p := fake(t, serves)
	_, err := p.compile(t.Context(), anyKernel, "hopper")
	wantError(t, err, `"hopper" is no GPU architecture`)
	_, err = p.compile(t.Context(), &rt.TileKernel{Name: "k", Warps: 3}, "sm_90")
	wantError(t, err, "3 warps")
	t.Setenv(timeoutVariable, "soon")
	_, err = p.compile(t.Context(), anyKernel, "sm_90")
	wantError(t, err, timeoutVariable+` is "soon"`)
}

func TestAWorkerOutlivesARejectionAndIsReplacedAfterDeath(t *testing.T) {
	p := fake(t, greets+`while read -r line; do case $line in
		*sm_80*) echo "complaint $((n += 1))"; echo '{"error": "no"}' >&3;;
		*sm_86*) exit 1;;
		*) `+replies+`;; esac; done`)
	first := served(t, p)
	for n := 1; n <= 2; n++ {
		_, err := p.compile(t.Context(), anyKernel, "sm_80")
		if want := fmt.Sprintf("rejected it: no\n    complaint %d", n); !strings.HasSuffix(fmt.Sprint(err), want) {
			t.Errorf("%q does not end in %q", err, want)
		}
	}
	if again := served(t, p); again != first {
		t.Errorf("process %s took over from %s", again, first)
	}
	_, err := p.compile(t.Context(), anyKernel, "sm_86")
	wantError(t, err, "died")
	if served(t, p) == first {
		t.Error("a dead process answered")
	}
}

func TestThePoolIsBounded(t *testing.T) {
	p := fake(t, serves)
	var mutex sync.Mutex
	var group sync.WaitGroup
	seen := map[string]bool{}
	for range 16 {
		group.Go(func() {
			pid := served(t, p)
			mutex.Lock()
			defer mutex.Unlock()
			seen[pid] = true
		})
	}
	group.Wait()
	if len(seen) > 2 {
		t.Errorf("a pool of 2 used %v", seen)
	}
}

func TestAnIdleWorkerEnds(t *testing.T) {
	fake(t, serves)
	awaitEnd(t, served(t, testPool(t, 1, time.Millisecond)))
}

func TestAWorkerEndsWithItsParent(t *testing.T) {
	const role = "GF_TEST_WORKER_PARENT"
	if os.Getenv(role) != "" {
		fmt.Println(served(t, shared))
		time.Sleep(time.Minute)
		return
	}
	// This one pays no heed to the end of its input, like a Triton that is busy.
	fake(t, greets+"read -r line\n"+replies+"exec sleep 600")
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), role+"=1")
	out, err := parent.StdoutPipe()
	if err = errors.Join(err, parent.Start()); err != nil {
		t.Fatal(err)
	}
	pid, err := bufio.NewReader(out).ReadString('\n')
	if err = errors.Join(err, parent.Process.Kill()); err != nil {
		t.Fatal(err)
	}
	_ = parent.Wait() // It was killed.
	awaitEnd(t, strings.TrimSpace(pid))
}

func TestWhereTritonIsLookedFor(t *testing.T) {
	cache, path := t.TempDir(), t.TempDir()
	t.Setenv("XDG_CACHE_HOME", cache)
	t.Setenv("PATH", path)
	t.Setenv(pythonVariable, "")
	p := testPool(t, 1, time.Minute)
	finds := func(want string) {
		t.Helper()
		if got, err := p.find(t.Context()); err != nil || got != (Installation{want, "3.6.0"}) {
			t.Errorf("found %v, %v; want %s", got, err, want)
		}
	}
	_, err := p.find(t.Context())
	wantError(t, err, "scripts/setup-triton", "no python3 on the PATH")

	writeScript(t, filepath.Join(path, "python3"), `echo '{"triton": "2.1.0"}' >&3`)
	finds(writeScript(t, filepath.Join(path, "python"), serves))
	finds(writeScript(t, filepath.Join(cache, "graphfold/triton/bin/python"), serves))

	chosen := filepath.Join(t.TempDir(), "chosen")
	t.Setenv(pythonVariable, chosen)
	_, err = p.find(t.Context())
	wantError(t, err, chosen, "no such file")
	finds(writeScript(t, chosen, serves))
}
