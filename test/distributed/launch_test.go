// Package distributed runs scripts and Go programs under a real mpiexec, and compares them with one process.
//
// No traffic leaves the machine: ranks talk through shared memory, or over the loopback of a network namespace of their own.
package distributed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/graphfold/graphfold/internal/testextent"
)

var (
	// scratch holds the command gf, and a cache of kernels that all jobs share.
	scratch string
	full    = testextent.AtLeast(testextent.Full)
)

func TestMain(m *testing.M) {
	if name := os.Getenv(asRank); name != "" {
		os.Exit(runRank(name))
	} else if manner := os.Getenv(asHost); manner != "" {
		os.Exit(runHost(manner))
	}
	var err error
	if scratch, err = os.MkdirTemp("", "gf-distributed-"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

var buildCommand = sync.OnceValue(func() error {
	if output, err := exec.Command("go", "build", "-o", filepath.Join(scratch, "gf"), "../../cmd/gf").CombinedOutput(); err != nil {
		return fmt.Errorf("building gf: %w\n%s", err, output)
	}
	return nil
})

// script returns the command line that runs one from testdata.
func script(t *testing.T, name string, args ...string) []string {
	t.Helper()
	if err := buildCommand(); err != nil {
		t.Fatal(err)
	}
	return append([]string{filepath.Join(scratch, "gf"), "run", filepath.Join("testdata", name)}, args...)
}

// need skips a test for want of something.
func need(t *testing.T, what string, err error) {
	t.Helper()
	if err != nil {
		t.Skipf("this needs %s: %v", what, err)
	}
}

// mpich returns a file of the MPICH that scripts/setup-mpi installs.
func mpich(t *testing.T, name string) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	path := filepath.Join(cache, "graphfold", "mpi", name)
	if err == nil {
		_, err = os.Stat(path)
	}
	need(t, "MPICH, from scripts/setup-mpi", err)
	return path
}

// A job is a launcher with its arguments, and the variables to set for it.
type job struct{ launcher, env []string }

// inMemory uses gforker, since hydra listens on every interface.
func inMemory(t *testing.T, ranks int) job {
	return job{
		launcher: []string{mpich(t, "bin/mpiexec.gforker"), "-n", strconv.Itoa(ranks)},
		env:      []string{"UCX_TLS=self,sm", "GF_MPI_LIBRARY=" + mpich(t, "lib/libmpi_abi.so.1")},
	}
}

// isolated returns what runs a command in a network of its own, and ends by printing the bytes that the loopback has carried.
func isolated(t *testing.T) []string {
	const inside = `ip link set lo up && hostname localhost && "$@" && sed -n 's/^ *lo: *\([0-9]*\).*/loopback: \1/p' /proc/self/net/dev`
	namespace := []string{"unshare", "--map-root-user", "--net", "--uts", "sh", "-c", inside, "sh"}
	need(t, "a network namespace, from unshare and ip", exec.Command(namespace[0], append(namespace[1:], "true")...).Run())
	return namespace
}

// overTCP has hydra treat the ranks as on different machines.
func overTCP(t *testing.T, ranks int) job {
	return job{
		launcher: append(isolated(t), mpich(t, "bin/mpiexec.hydra"), "-n", strconv.Itoa(ranks)),
		env:      []string{"MPIR_CVAR_NOLOCAL=1", "UCX_TLS=tcp,self", "UCX_NET_DEVICES=lo", "GF_MPI_LIBRARY=" + mpich(t, "lib/libmpi_abi.so.1")},
	}
}

// underOpenMPI is isolated, since that launcher listens on every interface.
func underOpenMPI(t *testing.T, ranks int) job {
	folder := os.Getenv("GF_TEST_OPENMPI")
	if folder == "" {
		t.Skip("this needs Open MPI, in the folder that GF_TEST_OPENMPI names")
	}
	return job{
		launcher: append(isolated(t), filepath.Join(folder, "bin/mpiexec"), "--allow-run-as-root", "--oversubscribe", "-n", strconv.Itoa(ranks)),
		env:      []string{"GF_MPI_LIBRARY=" + filepath.Join(folder, "lib/libmpi.so.40")},
	}
}

func (j job) with(env ...string) job { return job{j.launcher, slices.Concat(j.env, env)} }

// ownSharedMemory returns what gives a command a /dev/shm of its own, where the system allows that. An MPICH job
// that is aborted leaves a segment there, named after a process id, and a later job that gets the name cannot start.
var ownSharedMemory = sync.OnceValue(func() []string {
	namespace := []string{"unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs tmpfs /dev/shm && exec "$@"`, "sh"}
	if exec.Command(namespace[0], append(namespace[1:], "true")...).Run() != nil {
		return nil
	}
	return namespace
})

// run returns all that a job prints, and its exit status. One that hangs fails the test.
func (j job) run(t *testing.T, line ...string) (string, int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	line = slices.Concat(ownSharedMemory(), j.launcher, line)
	command := exec.CommandContext(ctx, line[0], line[1:]...)
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(os.Interrupt) }, 10*time.Second
	command.Env = slices.Concat(os.Environ(), []string{"GF_CACHE=", "GF_CACHE_DIR=" + filepath.Join(scratch, "cache"), "GF_BACKEND=", "GF_DEVICE=", "GF_THREADS=2"}, j.env)
	output, err := command.CombinedOutput()
	if ctx.Err() != nil || command.ProcessState == nil {
		t.Fatalf("the job did not end: %v\n%s", err, output)
	}
	return string(output), command.ProcessState.ExitCode()
}

// succeeds runs a job that must, and must print something.
func (j job) succeeds(t *testing.T, want string, line ...string) string {
	t.Helper()
	output, status := j.run(t, line...)
	if status != 0 || !strings.Contains(output, want) {
		t.Fatalf("want status 0 and %q, got %d:\n%s", want, status, output)
	}
	return output
}

// fails runs a job that must, and must print something.
func (j job) fails(t *testing.T, want string, line ...string) string {
	t.Helper()
	output, status := j.run(t, line...)
	if status == 0 || !strings.Contains(output, want) || strings.Contains(output, "goroutine ") {
		t.Fatalf("want a failure that says %q, got status %d:\n%s", want, status, output)
	}
	return output
}
