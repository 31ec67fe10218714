// Tritoncheck compiles every kernel in a folder with the real Triton. Each NAME.json there is an rt.TileKernel.
//
//	go run ./test/tritoncheck [-arch sm_90] [-sample N] [-assembly DIR] DIR
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/rt/emulated"
	"github.com/graphfold/graphfold/internal/tritonworker"
)

type options struct {
	arch, assembly string
	sample         int
}

type outcome struct {
	name                       string
	err                        error
	registers, spilled, shared int64
	skipped                    []string
	took                       time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.arch, "arch", "sm_90", "the architecture to compile for")
	flag.IntVar(&o.sample, "sample", 0, "compile only this many kernels, evenly spaced")
	flag.StringVar(&o.assembly, "assembly", "", "write each kernel's PTX or AMDGCN into this folder")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: tritoncheck [-arch sm_90] [-sample N] [-assembly DIR] DIR")
		os.Exit(2)
	}
	if err := check(context.Background(), os.Stdout, flag.Arg(0), o); err != nil {
		fmt.Fprintln(os.Stderr, "tritoncheck:", err)
		os.Exit(1)
	}
}

func check(ctx context.Context, out io.Writer, folder string, o options) error {
	gpu, err := emulated.CapabilitiesOf(o.arch)
	if err != nil {
		return fmt.Errorf("-arch %w", err)
	}
	all, err := filepath.Glob(filepath.Join(folder, "*.json"))
	if err != nil || len(all) == 0 {
		return errors.Join(fmt.Errorf("%s holds no kernels", folder), err)
	}
	if o.assembly != "" {
		if err := os.MkdirAll(o.assembly, 0o755); err != nil {
			return err
		}
	}
	version, err := tritonworker.Version(ctx)
	if err != nil {
		return err
	}
	count := len(all)
	if o.sample > 0 {
		count = min(count, o.sample)
	}
	began := time.Now()
	outcomes := make([]outcome, count)
	turns := make(chan struct{}, runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for i := range outcomes {
		turns <- struct{}{}
		group.Go(func() {
			outcomes[i] = compile(ctx, all[i*len(all)/count], o, gpu.SharedBytes)
			<-turns
		})
	}
	group.Wait()

	var report strings.Builder
	var good []outcome
	for _, c := range outcomes {
		if c.err != nil {
			fmt.Fprintf(&report, "FAILED %s: %v\n", c.name, c.err)
		} else {
			good = append(good, c)
		}
	}
	fmt.Fprintf(&report, "Triton %s compiled %d of %d kernels for %s in %.1f s; the folder has %d\n",
		version, len(good), count, o.arch, time.Since(began).Seconds(), len(all))
	describeWorst(&report, good)
	if _, err := io.WriteString(out, report.String()); err != nil {
		return err
	}
	if len(good) < count {
		return fmt.Errorf("%d of %d kernels failed", count-len(good), count)
	}
	return nil
}

func compile(ctx context.Context, path string, o options, sharedLimit int64) (c outcome) {
	c.name = strings.TrimSuffix(filepath.Base(path), ".json")
	var kernel rt.TileKernel
	text, err := os.ReadFile(path)
	if c.err = cmp.Or(err, json.Unmarshal(text, &kernel)); c.err != nil {
		return c
	}
	began := time.Now()
	output, err := tritonworker.Compile(ctx, &kernel, o.arch)
	if c.err = err; err != nil {
		return c
	}
	c.took, c.skipped = time.Since(began), output.SkippedPasses
	c.registers, c.spilled, c.shared = int64(output.Registers), int64(output.SpilledBytes), output.Binary.SharedBytes
	if c.shared > sharedLimit {
		c.err = fmt.Errorf("it needs %d bytes of shared memory, and %s has %d", c.shared, o.arch, sharedLimit)
	} else if o.assembly != "" {
		c.err = os.WriteFile(filepath.Join(o.assembly, c.name+"."+o.arch+".s"), []byte(output.Assembly), 0o644)
	}
	return c
}

func describeWorst(report *strings.Builder, outcomes []outcome) {
	if len(outcomes) == 0 {
		return
	}
	worst := func(what string, of func(outcome) int64) {
		c := slices.MaxFunc(outcomes, func(a, b outcome) int { return cmp.Compare(of(a), of(b)) })
		fmt.Fprintf(report, "  most %-14s %7d  %s\n", what, of(c), c.name)
	}
	worst("registers", func(c outcome) int64 { return c.registers })
	worst("spilled bytes", func(c outcome) int64 { return c.spilled })
	worst("shared bytes", func(c outcome) int64 { return c.shared })
	worst("milliseconds", func(c outcome) int64 { return c.took.Milliseconds() })
	spilling := slices.DeleteFunc(slices.Clone(outcomes), func(c outcome) bool { return c.spilled == 0 })
	fmt.Fprintf(report, "  kernels that spill  %7d\n", len(spilling))
	for _, c := range outcomes {
		if len(c.skipped) > 0 {
			fmt.Fprintf(report, "  %s did without %s\n", c.name, strings.Join(c.skipped, " and "))
		}
	}
}
