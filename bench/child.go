package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
)

// inChild runs this program again, for a measure that needs a fresh process, and returns what that prints.
// Its cache is an empty one inside the folder.
func inChild[T any](folder string, args ...string) (answer T, err error) {
	cache, err := os.MkdirTemp(folder, "cache")
	if err != nil {
		return answer, err
	}
	self, err := os.Executable()
	if err != nil {
		return answer, err
	}
	child := exec.Command(self, append([]string{"-threads", strconv.Itoa(*threads)}, args...)...)
	child.Env, child.Stderr = append(os.Environ(), "GF_CACHE_DIR="+cache), os.Stderr
	text, err := child.Output()
	if err == nil {
		err = json.Unmarshal(text, &answer)
	}
	return answer, err
}

// runChild prints the measure that -memory-of or -first-of asks for.
func runChild(ctx context.Context, name string) (err error) {
	at := slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })
	if at < 0 {
		return fmt.Errorf("there is no workload named %q", name)
	}
	var answer any
	if *memoryOf != "" {
		answer, err = measureMemory(ctx, workloads[at])
	} else {
		answer, err = firstCall(ctx, workloads[at], flag.Arg(0))
	}
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(answer)
}

func firstCall(ctx context.Context, w workload, folder string) (seconds float64, err error) {
	in, err := w.load(ctx, folder)
	if err != nil {
		return 0, err
	}
	return in.sample(ctx, 1)
}
