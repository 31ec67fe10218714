package compile

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/store"
	"github.com/graphfold/graphfold/internal/tritonworker"
)

// tritonOutputs is the kind of Triton's results in the store.
const tritonOutputs store.Kind = "triton"

type loadedKey struct {
	device *rt.Device
	kernel [sha256.Size]byte
}

// loaded has the kernels that are ready on a device. Programs that differ often have kernels in common.
var loaded = recent[loadedKey, atomic.Pointer[rt.DeviceKernel]]{limit: 2048}

// LoadKernel makes a kernel ready on a device, through Triton and the cache if the device runs binaries.
func LoadKernel(ctx context.Context, device *rt.Device, kernel *rt.TileKernel) (*rt.DeviceKernel, error) {
	text, err := json.Marshal(kernel)
	if err != nil {
		return nil, err
	}
	known := loaded.at(loadedKey{device, sha256.Sum256(text)})
	if ready := known.Load(); ready != nil {
		return ready, nil
	}
	if err := keep(kernel.Name, text); err != nil {
		return nil, err
	}
	if c := device.Capabilities(); c.Device != Emulated {
		output, err := byTriton(ctx, kernel, c.Arch)
		if err != nil {
			return nil, err
		}
		kernel = new(*kernel)
		kernel.Binary = output.Binary
	}
	ready, err := device.Load(ctx, kernel)
	known.Store(ready)
	return ready, err
}

// keep writes a kernel to the folder that GF_KEEP_KERNELS names, if any.
func keep(name string, text []byte) error {
	dir := os.Getenv("GF_KEEP_KERNELS")
	if dir == "" {
		return nil
	}
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name+".json"), text, 0o666)
	}
	if err != nil {
		return fmt.Errorf("GF_KEEP_KERNELS: %w", err)
	}
	return nil
}

// byTriton compiles a kernel, unless the store has the result.
func byTriton(ctx context.Context, kernel *rt.TileKernel, arch string) (output tritonworker.Output, err error) {
	disk, err := store.Default()
	if err != nil {
		return output, err
	}
	if disk == nil || store.Build() == "" {
		return tritonworker.Compile(ctx, kernel, arch)
	}
	version, err := tritonworker.Version(ctx)
	if err != nil {
		return output, err
	}
	// The build stands for the options that the worker gives Triton.
	key := fmt.Sprintf("%s\n%s\n%s\n%d %d\n%s", store.Build(), version, arch, kernel.Warps, kernel.Stages, kernel.TTIR)
	if data, ok := disk.Get(tritonOutputs, key); ok && json.Unmarshal(data, &output) == nil && output.Binary != nil {
		return output, nil
	}
	if output, err = tritonworker.Compile(ctx, kernel, arch); err != nil {
		return output, err
	}
	if data, err := json.Marshal(output); err == nil {
		_ = disk.Put(tritonOutputs, key, data) // A full or read-only disk only costs the next process a compilation.
	}
	return output, nil
}
