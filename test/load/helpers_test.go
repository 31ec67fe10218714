// Package load tries Graphfold at its limits, short of memory, under many goroutines, for long, and killed.
// See docs/load.md.
package load

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/testextent"
	"github.com/graphfold/graphfold/python"
)

type tensor = *fold.Tensor

var (
	huge     = testextent.AtLeast(testextent.Huge)
	compiled = fold.WithOptions(context.Background(), fold.Options{Backend: "native", Device: "cpu", Threads: 2})
)

// sized picks a count for the extent of this run.
func sized(everyday, inCI, ifHuge int) int {
	if huge {
		return ifHuge
	} else if testextent.AtLeast(testextent.CI) {
		return inCI
	}
	return everyday
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

const roleVariable = "LOAD_TEST_ROLE"

// roles are what the test binary does as a child.
var roles = map[string]func(args []string){
	"script": func(args []string) {
		os.Exit(must(python.Run(context.Background(), python.Script{Path: args[0], Args: args[1:], Stdout: os.Stdout, Stderr: os.Stderr})))
	},
	"values": readTooMuch,
	"writer": writeForEver,
}

func TestMain(m *testing.M) {
	if role := roles[os.Getenv(roleVariable)]; role != nil {
		role(os.Args[1:])
		return
	}
	os.Exit(m.Run())
}

// child returns a command for a role, under a ulimit such as "-d 1000000", which ends within ten minutes.
func child(t *testing.T, ulimit, role string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, "sh", append([]string{"-c", fmt.Sprintf(`ulimit %s && exec "$0" "$@"`, ulimit), must(os.Executable())}, args...)...)
	// Each thread takes addresses, so their number must not follow the machine.
	command.Env = append(os.Environ(), roleVariable+"="+role, "GOMAXPROCS=2", "MALLOC_ARENA_MAX=2", "GF_BACKEND=auto", "GF_DEVICE=cpu")
	return command
}

// outputs runs a command to its end.
func outputs(t *testing.T, command *exec.Cmd) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	command.Stdout, command.Stderr = &out, &errs
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	state := command.ProcessState
	t.Logf("%.1f s of CPU", (state.UserTime() + state.SystemTime()).Seconds())
	return out.String(), errs.String()[:min(errs.Len(), 4000)], state.ExitCode()
}

// ring returns the graph in which each node receives from the next.
func ring(nodes int) *fold.Graph {
	src, dst := make([]int, nodes), make([]int, nodes)
	for i := range nodes {
		src[i], dst[i] = (i+1)%nodes, i
	}
	return must(fold.FromCOO(src, dst))
}

func product(src, dst, _ fold.Fields) tensor { return src.Get("x").Mul(dst.Get("x")) }

func call(kernel *fold.MessagePassing, graph *fold.Graph, x tensor) tensor {
	return must(kernel.Call(fold.Inputs{Graph: graph, NData: fold.Data{"x": x}}))
}

// total returns the sum of a tensor, which compiled code must have given.
func total(x tensor) float64 {
	sum := x.Sum()
	value := must(sum.Item(compiled))
	if execution, _ := sum.Execution(); execution.Backend != "cpu-llvm" {
		panic("it ran on " + execution.Backend)
	}
	return value
}
