package graphstore

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func wantEntries(t *testing.T, dir string, count int) {
	t.Helper()
	if entries := must(os.ReadDir(dir)); len(entries) != count {
		t.Errorf("the folder has %v, want %d entries", entries, count)
	}
}

// childPath tells a test that it runs in a process of its own, and on which path.
const childPath = "GF_TEST_STORE"

func child(t *testing.T, path string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), must(os.Executable()), "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), childPath+"="+path)
	return command
}

func TestKilledWriter(t *testing.T) {
	if path := os.Getenv(childPath); path != "" {
		must(0, Write(context.Background(), nil, path, several(), func(done, total int64) {
			if done > total/2 {
				fmt.Println("half")
				must(io.ReadAll(os.Stdin))
			}
		}))
	}
	old := written(t, sample())
	for _, path := range []string{old, old + "-new"} {
		dir, writer := filepath.Dir(path), child(t, path)
		output := must(writer.StdoutPipe())
		must(writer.StdinPipe())
		must(0, writer.Start())
		must(bufio.NewReader(output).ReadString('\n'))
		must(0, Write(t.Context(), nil, old, sample(), nil))
		wantEntries(t, dir, 2) // The draft of a living writer stays.
		must(0, writer.Process.Kill())
		if err := writer.Wait(); err == nil {
			t.Fatal("the writer finished")
		}
		wantStore(t, old, sample())
		if _, err := Open(old + "-new"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v", err)
		}
		must(0, Write(t.Context(), nil, old, sample(), nil))
		wantEntries(t, dir, 1)
	}
}

// failsToGrow writes a small store, and a large one in its place and beside it.
func failsToGrow(t *testing.T, dir string, cause error) {
	old := filepath.Join(dir, "old")
	must(0, Write(t.Context(), nil, old, sample(), nil))
	for _, path := range []string{old, old + "-new"} {
		err := Write(t.Context(), nil, path, several(), nil)
		if failure, ok := errors.AsType[*fs.PathError](err); !ok || failure.Path != path || !errors.Is(err, cause) {
			t.Errorf("got %v", err)
		}
		wantStore(t, old, sample())
		wantEntries(t, dir, 1)
	}
}

const smallDisk = 512 << 10

func TestFullDisk(t *testing.T) {
	const cannotMount = 77
	if dir := os.Getenv(childPath); dir != "" {
		if unix.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprint("size=", smallDisk)) != nil {
			syscall.Exit(cannotMount)
		}
		failsToGrow(t, dir, unix.ENOSPC)
		return
	}
	command := child(t, t.TempDir())
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER, Unshareflags: unix.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if output, err := command.CombinedOutput(); command.ProcessState == nil || command.ProcessState.ExitCode() == cannotMount {
		t.Skipf("this user cannot mount a small disk in a namespace: %v", err)
	} else if err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestLimitOnFileSizes(t *testing.T) {
	if dir := os.Getenv(childPath); dir != "" {
		must(0, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: smallDisk, Max: smallDisk}))
		failsToGrow(t, dir, unix.EFBIG)
	} else if output, err := child(t, t.TempDir()).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestOnlyAStoreIsReplaced(t *testing.T) {
	file, other, annotated := filepath.Join(t.TempDir(), "file"), t.TempDir(), written(t, sample())
	for _, path := range []string{file, filepath.Join(other, manifestFile), filepath.Join(annotated, "notes.txt")} {
		must(0, os.WriteFile(path, []byte(`{"format": "mine"}`), 0o600))
	}
	for path, cause := range map[string]string{file: "is not a store", other: "is not a store", t.TempDir(): "is not a store", annotated: `holds "notes.txt"`} {
		wantRefusal(t, Write(t.Context(), nil, path, several(), nil), path, cause)
	}
	wantStore(t, annotated, sample())

	late := filepath.Join(t.TempDir(), "late")
	wantRefusal(t, Write(t.Context(), nil, late, sample(), func(_, _ int64) { must(0, os.WriteFile(late, nil, 0o600)) }), "is not a store")
	wantEntries(t, filepath.Dir(late), 1)
}

func TestReplacingKeepsLinkAndPermissions(t *testing.T) {
	path := written(t, sample())
	must(0, errors.Join(os.Symlink(path, path+".link"), os.Chmod(path, 0o750), os.Remove(filepath.Join(path, orderFile))))
	must(0, Write(t.Context(), nil, path+".link/", several(), nil))
	if wantStore(t, path, several()); must(os.Stat(path)).Mode().Perm() != 0o750 {
		t.Error("the permissions changed")
	}
}

func TestInstallInSteps(t *testing.T) {
	path := written(t, sample())
	draft := filepath.Join(t.TempDir(), "new")
	if err := installInSteps(draft, path, true); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	wantStore(t, path, sample())
	must(0, Write(t.Context(), nil, draft, several(), nil))
	must(0, installInSteps(draft, path, true))
	wantStore(t, path, several())
	wantEntries(t, filepath.Dir(path), 1)
}

func TestWritersAndReadersAtOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store")
	var all sync.WaitGroup
	for range 3 {
		all.Go(func() {
			for range 4 {
				if err := Write(t.Context(), nil, path, sample(), nil); err != nil {
					t.Error(err)
				}
				for range 10 {
					wantStore(t, path, sample())
				}
			}
		})
	}
	all.Wait()
	wantEntries(t, filepath.Dir(path), 1)
}
