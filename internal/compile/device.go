package compile

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/rt/cuda"
	"github.com/graphfold/graphfold/internal/rt/emulated"
	"github.com/graphfold/graphfold/internal/service"
	"github.com/graphfold/graphfold/internal/triton"
	"github.com/graphfold/graphfold/pass"
)

// The names of the devices.
const (
	CPU      = "cpu"
	CUDA     = "cuda"
	Emulated = "emulated"
)

// devices opens each at its first use. The CPU shares the host's memory, and so is no rt.Device.
var devices = map[string]func() (*rt.Device, error){
	CPU: func() (*rt.Device, error) { return nil, nil },
	Emulated: sync.OnceValues(func() (*rt.Device, error) {
		arch := cmp.Or(os.Getenv("GF_EMULATED_ARCH"), emulated.DefaultArch)
		capabilities, err := emulated.CapabilitiesOf(arch)
		if err != nil {
			return nil, fault.Value("GF_EMULATED_ARCH is %q; it %v", arch, err)
		}
		return rt.NewDevice(emulated.New(emulated.As(capabilities))), nil
	}),
	CUDA: sync.OnceValues(func() (*rt.Device, error) {
		provider, err := cuda.Open()
		if err != nil {
			return nil, fault.Runtime("the device cuda cannot be used: %v; with no GPU, the device emulated runs the same kernels and shows their TTIR and PTX", err)
		}
		return rt.NewDevice(provider), nil
	}),
}

// OpenDevice returns the device of a name, which is nil for the CPU.
func OpenDevice(name string) (*rt.Device, error) {
	open, ok := devices[name]
	if !ok {
		return nil, fault.Value("there is no device %q; it must be cpu, cuda or emulated", name)
	}
	return open()
}

func (j Job) devicePipeline(from, to string) (string, error) {
	c := j.Device.Capabilities()
	return pass.DevicePipeline(from, to, pass.Device{Processors: c.Processors, WarpSize: c.WarpSize, SharedBytes: c.SharedBytes, Services: service.OnDevice})
}

// exportKernels returns each distinct kernel of the task stage, and changes the names of the launched functions to theirs.
func (u *unit) exportKernels(launched []string) (kernels []*rt.TileKernel, err error) {
	target := triton.Target{Arch: u.Device.Capabilities().Arch, TF32: u.TF32}
	passes := fmt.Sprintf("gf-lower-kernel-to-ttir{arch=%s tf32=%t},canonicalize,cse,canonicalize", target.Arch, target.TF32)
	for i, name := range launched {
		var kernel *rt.TileKernel
		if err := replayable(u.Module, passes, func() (err error) {
			kernel, err = triton.Export(u.Operation().LookupSymbol(name), target)
			return err
		}); err != nil {
			return nil, err
		}
		if launched[i] = kernel.Name; !slices.Contains(launched[:i], kernel.Name) {
			kernels = append(kernels, kernel)
		}
	}
	return kernels, nil
}

// eachKernel does something to kernels side by side, and returns the results in order.
func eachKernel[T any](ctx context.Context, kernels []*rt.TileKernel, do func(context.Context, *rt.TileKernel) (T, error)) ([]T, error) {
	results := make([]T, len(kernels))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, kernel := range kernels {
		group.Go(func() (err error) {
			results[i], err = do(ctx, kernel)
			return err
		})
	}
	return results, group.Wait()
}

func (im image) loadOn(ctx context.Context, device *rt.Device) (*Code, error) {
	loaded, err := eachKernel(ctx, im.Kernels, func(ctx context.Context, kernel *rt.TileKernel) (*rt.DeviceKernel, error) {
		return LoadKernel(ctx, device, kernel)
	})
	if err != nil {
		return nil, err
	}
	executable, err := device.Link(im.Plan, loaded, Services(device))
	if err != nil {
		return nil, err
	}
	return &Code{*executable}, nil
}

// TTIR returns the kernels of a job for a device: a module each, under a comment with its name.
func (j Job) TTIR() (string, error) {
	im, err := j.image()
	var text strings.Builder
	for _, kernel := range im.Kernels {
		fmt.Fprintf(&text, "// %s: %d warps, %d stages\n%s\n", kernel.Name, kernel.Warps, kernel.Stages, strings.TrimSpace(kernel.TTIR))
	}
	return text.String(), err
}

// PTX returns what Triton makes of the kernels of a job for a device, one after another. It needs no GPU.
func (j Job) PTX(ctx context.Context) (string, error) {
	im, err := j.image()
	if err != nil {
		return "", err
	}
	listings, err := eachKernel(ctx, im.Kernels, func(ctx context.Context, kernel *rt.TileKernel) (string, error) {
		output, err := byTriton(ctx, kernel, j.Device.Capabilities().Arch)
		return output.Assembly, err
	})
	return strings.Join(listings, "\n"), err
}
