package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime/debug"
	"strconv"

	"github.com/graphfold/graphfold/fold"
)

const mebibyte = 1 << 20

// memoryCell runs a workload in a process of its own, and returns what printMemory prints there.
func memoryCell(w workload) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	child := exec.Command(self, "-memory-of", w.name, "-threads", strconv.Itoa(*threads))
	child.Stderr = os.Stderr
	cell, err := child.Output()
	return string(cell), err
}

// printMemory prints the peak resident size of repeated calls beyond that of an
// idle process, and its limit: 1.5 times the inputs, results, graph and transpose, plus 64 MiB.
func printMemory(ctx context.Context, w workload) error {
	if err := fold.Ones(fold.Float32, 100).Exp().Realize(ctx); err != nil {
		return err
	}
	idle, err := resident("VmRSS")
	if err != nil {
		return err
	}
	in, err := w.instantiate(ctx)
	if err != nil {
		return err
	}
	indices := 2*len(in.offsets) + 3*len(in.sources) + w.model.found // The transpose keeps the edge order too.
	in.offsets, in.sources = nil, nil
	debug.FreeOSMemory()
	const resetPeak = "5"
	if err := os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0); err != nil {
		return err
	}
	if _, err := in.seconds(ctx, *repeats); err != nil {
		return err
	}
	tensors, err := in.call(ctx)
	if err != nil {
		return err
	}
	for _, t := range in.inputs {
		tensors = append(tensors, t)
	}
	bytes := 4 * indices
	for _, t := range tensors {
		size := 4
		for _, n := range t.Shape() {
			size *= n
		}
		bytes += size
	}
	peak, err := resident("VmHWM")
	fmt.Printf("%d of %d", (peak-idle)/mebibyte, bytes*3/2/mebibyte+64)
	return err
}

// resident returns a size in the process's status, in bytes.
func resident(field string) (int, error) {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, err
	}
	match := regexp.MustCompile(field + `:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return 0, fmt.Errorf("the process's status has no %s", field)
	}
	kibibytes, err := strconv.Atoi(string(match[1]))
	return kibibytes << 10, err
}
