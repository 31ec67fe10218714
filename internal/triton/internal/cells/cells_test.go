package cells

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/rt/cellindex"
	"github.com/graphfold/graphfold/internal/rt/cuda"
	"github.com/graphfold/graphfold/internal/rt/cuda/cudatest"
	"github.com/graphfold/graphfold/internal/testextent"
	"github.com/graphfold/graphfold/internal/tritonworker"
)

var full = testextent.AtLeast(testextent.Full)

func needTriton(t *testing.T) {
	if _, err := tritonworker.Find(t.Context()); errors.Is(err, tritonworker.ErrMissing) {
		t.Skip(err)
	}
}

func TestTritonCompilesEveryKernel(t *testing.T) {
	needTriton(t)
	var all []cellindex.Kernel
	for _, k := range slices.Concat(cellindex.Kernels(4, false), cellindex.Kernels(4, true), cellindex.Kernels(2, false), cellindex.Kernels(2, true),
		cellindex.Kernels(1, false), cellindex.Kernels(1, true)) {
		if !slices.Contains(all, k) && (full || !slices.ContainsFunc(all, func(other cellindex.Kernel) bool { return other.Step == k.Step })) {
			all = append(all, k)
		}
	}
	for i, k := range all {
		t.Run(k.String(), func(t *testing.T) {
			kernel, err := Export(k)
			if err != nil {
				t.Fatal(err)
			}
			arches := []string{"sm_90"}
			if full {
				arches = append(arches, []string{"sm_80", "gfx942"}[i%2])
			}
			for _, arch := range arches {
				out, err := tritonworker.Compile(t.Context(), kernel, arch)
				if err != nil {
					t.Fatal(err)
				}
				if out.SpilledBytes > 0 {
					t.Errorf("it spills %d bytes on %s", out.SpilledBytes, arch)
				}
				t.Logf("%s: %d registers, %d shared bytes", arch, out.Registers, out.Binary.SharedBytes)
			}
		})
	}
}

// The mock runs no kernel, but the launcher checks each launch against the parameters of the real cubin.
func TestTheDriverTakesEachLaunch(t *testing.T) {
	needTriton(t)
	mock := cudatest.Install(t)
	provider, err := cuda.Open()
	if err != nil {
		t.Fatal(err)
	}
	device := rt.NewDevice(provider)
	builder := cellindex.NewBuilder(device, func(ctx context.Context, which cellindex.Kernel) (*rt.DeviceKernel, error) {
		kernel, err := Export(which)
		if err != nil {
			return nil, err
		}
		out, err := tritonworker.Compile(ctx, kernel, "sm_90")
		if kernel.Binary = out.Binary; err != nil {
			return nil, err
		}
		return device.Load(ctx, kernel)
	})
	positions, _ := rt.Copy([]float32{0.25, 0.5})
	cell, _ := rt.Copy([]float32{1})
	periodic, _ := rt.Copy([]bool{true})
	_, err = builder.Build(t.Context(), cellindex.Query{
		Dimensions: 1, Sides: []cellindex.Points{{Positions: rt.Value{Buffer: positions, Width: 4}}}, Cutoff: 0.3, Cells: cell, Periodic: periodic,
	})
	if launches := mock.Get("cuLaunchKernel"); err != nil || launches != 8 || !strings.HasPrefix(mock.Launched(), "radius_fill_periodic_") {
		t.Errorf("%d launches, the last being %s, and the error %v", launches, mock.Launched(), err)
	}
}
