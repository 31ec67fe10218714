// Package record makes bundles. It watches programs run on the CPU or the reference, takes
// their results as the expected ones, and compiles the same programs for a GPU.
package record

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/bundle"
	"github.com/graphfold/graphfold/internal/compile"
	"github.com/graphfold/graphfold/internal/driver"
	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/rt/cellindex"
	"github.com/graphfold/graphfold/internal/rt/emulated"
	"github.com/graphfold/graphfold/internal/service"
	"github.com/graphfold/graphfold/internal/triton"
	"github.com/graphfold/graphfold/internal/tritonworker"
)

// sampledRows is how many rows of a large result a bundle keeps.
const sampledRows = 512

// A Recorder gathers cases. It is safe for concurrent use.
type Recorder struct {
	device *rt.Device

	mu      sync.Mutex
	cases   []*bundle.Case
	kernels map[string]*rt.TileKernel
	// index is a bundle's IndexKernels.
	index map[string]string
}

// target is a GPU that is only compiled for.
type target struct {
	rt.Provider
	arch string
}

func (t target) Capabilities() rt.Capabilities {
	const leastShared = 99 << 10 // of any GPU from sm_80 on
	c := t.Provider.Capabilities()
	if t.arch != c.Arch {
		c.Arch, c.SharedBytes = t.arch, leastShared
	}
	return c
}

// New returns a recorder for an architecture such as sm_90.
func New(arch string) *Recorder {
	return &Recorder{device: rt.NewDevice(target{emulated.New(), arch}), kernels: map[string]*rt.TileKernel{}, index: map[string]string{}}
}

// A Take is work to record.
type Take struct {
	Name string
	// Work realizes tensors under the context that it gets.
	Work func(context.Context) error
	// Tolerances has a bundle.Expected's for each float dtype.
	Tolerances map[gftensor.DType]float64
	// Generated is the first inputs of the case. An argument with the bytes of one of them is not stored.
	Generated []bundle.Input
}

// Record adds a case for each program with kernels that the work runs, and returns those.
func (r *Recorder) Record(ctx context.Context, take Take) (cases []*bundle.Case, err error) {
	err = take.Work(driver.WithTracer(ctx, func(trace driver.Trace) error {
		c, err := r.caseOf(take, trace)
		if err == nil && len(c.Plan.Kernels) > 0 {
			cases = append(cases, c)
		}
		return err
	}))
	if err == nil && len(cases) == 0 {
		err = errors.New("it ran no kernel")
	}
	if err != nil {
		return nil, fmt.Errorf("recording %s: %w", take.Name, err)
	}
	for i := 0; len(cases) > 1 && i < len(cases); i++ {
		cases[i].Name += fmt.Sprintf("/program %d", i+1)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cases = append(r.cases, cases...)
	return cases, nil
}

func (r *Recorder) caseOf(take Take, trace driver.Trace) (*bundle.Case, error) {
	defer runtime.KeepAlive(trace)
	if trace.Job.Device != nil {
		return nil, errors.New("expected results must come from the CPU or the reference")
	}
	trace.Job.Device = r.device
	plan, kernels, err := trace.Job.Export()
	if err != nil {
		return nil, err
	}
	c := &bundle.Case{Name: take.Name, Plan: plan, Inputs: slices.Clone(take.Generated)}
	for _, v := range trace.Arguments {
		argument := bundle.Argument{Size: v.Size}
		if v.Buffer != nil {
			if err := v.Buffer.Fetch(); err != nil {
				return nil, err
			}
			argument.Input = new(inputOf(c, v.Buffer))
		}
		c.Arguments = append(c.Arguments, argument)
	}
	for _, result := range trace.Results {
		e := bundle.Expected{DType: result.DType.String(), Rows: 1, Width: 1, Tolerance: take.Tolerances[result.DType]}
		if len(result.Shape) > 0 {
			e.Rows, e.Width = result.Shape[0], result.Shape[1:].Elements()
		}
		e.Keep(result.State().Data.Bytes(), sampledRows)
		c.Results = append(c.Results, e)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, kernel := range kernels {
		r.kernels[kernel.Name] = kernel
	}
	return c, r.addSearches(plan.Steps)
}

// addSearches adds the kernels that index points of any dimensions, if a step searches them.
func (r *Recorder) addSearches(steps []rt.Step) (err error) {
	for _, step := range steps {
		if step.Loop != nil {
			err = errors.Join(err, r.addSearches(step.Loop.Test), r.addSearches(step.Loop.Body))
		}
		if step.Ask == nil || step.Ask.Service != service.Radius {
			continue
		}
		wide := step.Ask.Operands[service.Destinations].Width == 8
		for _, which := range slices.Concat(cellindex.Kernels(1, wide), cellindex.Kernels(2, wide), cellindex.Kernels(4, wide)) {
			if r.index[which.String()] != "" {
				continue
			}
			kernel, err := triton.ExportCellKernel(which)
			if err != nil {
				return err
			}
			r.index[which.String()], r.kernels[kernel.Name] = kernel.Name, kernel
		}
	}
	return err
}

// inputOf returns the number of the input that has the buffer's bytes, and adds one if there is none.
func inputOf(c *bundle.Case, b *rt.Buffer) int {
	data, sum := b.Bytes(), bundle.Checksum(b)
	at := slices.IndexFunc(c.Inputs, func(in bundle.Input) bool {
		return in.Checksum == sum && (in.Draw != nil || in.Graph != nil || bytes.Equal(in.Data, data))
	})
	if at < 0 {
		at, c.Inputs = len(c.Inputs), append(c.Inputs, bundle.Input{Data: slices.Clone(data), Checksum: sum})
	}
	return at
}

// Bundle returns the cases so far. Without binaries it needs no Triton, and runs on the emulated device alone.
func (r *Recorder) Bundle(ctx context.Context, binaries bool) (b *bundle.Bundle, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	b = &bundle.Bundle{Cases: slices.Clone(r.cases), IndexKernels: maps.Clone(r.index)}
	for _, kernel := range r.kernels {
		b.Kernels = append(b.Kernels, new(*kernel))
	}
	slices.SortFunc(b.Cases, func(x, y *bundle.Case) int { return strings.Compare(x.Name, y.Name) })
	slices.SortFunc(b.Kernels, func(x, y *rt.TileKernel) int { return strings.Compare(x.Name, y.Name) })
	if !binaries {
		return b, nil
	}
	if b.Triton, err = tritonworker.Version(ctx); err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, kernel := range b.Kernels {
		group.Go(func() (err error) {
			kernel.Binary, err = compile.Binary(ctx, kernel, r.device.Capabilities().Arch)
			return err
		})
	}
	return b, group.Wait()
}
