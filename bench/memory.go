package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"strconv"

	"github.com/graphfold/graphfold/fold"
)

const mebibyte = 1 << 20

// A footprint is in bytes.
type footprint struct{ Peak, Limit int }

// measureMemory returns the peak resident size of repeated calls beyond that of an idle process, and
// its limit: 1.5 times the inputs, results, graph and transpose, plus 64 MiB. It needs a process of its own.
func measureMemory(ctx context.Context, w workload) (f footprint, err error) {
	if err := fold.Ones(fold.Float32, 100).Exp().Realize(ctx); err != nil {
		return f, err
	}
	idle, err := resident("VmRSS")
	if err != nil {
		return f, err
	}
	in, err := w.instantiate(ctx)
	if err != nil {
		return f, err
	}
	indices := 2*len(in.offsets) + 3*len(in.sources) + w.model.found // The transpose keeps the edge order too.
	in.offsets, in.sources = nil, nil
	debug.FreeOSMemory()
	const resetPeak = "5"
	if err := os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0); err != nil {
		return f, err
	}
	for range 2 { // Compiling may use up the first turn.
		if _, err := in.turn(ctx); err != nil {
			return f, err
		}
	}
	bytes, err := in.tensorBytes(ctx)
	if err != nil {
		return f, err
	}
	peak, err := resident("VmHWM")
	return footprint{peak - idle, (bytes+4*indices)*3/2 + 64*mebibyte}, err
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
