// Package tritonworker has Triton compile TTIR. Triton has an MLIR of its own and aborts on some
// inputs, so it runs in other processes. No GPU is needed.
package tritonworker

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"time"

	"github.com/graphfold/graphfold/internal/rt"
)

// ErrMissing is wrapped by the error of a machine that has no usable Triton.
var ErrMissing = errors.New("no usable Triton " + release)

// An Output is what Triton made of a kernel.
type Output struct {
	Binary *rt.Binary
	// Assembly is PTX or AMDGCN.
	Assembly string
	// Registers and SpilledBytes are those of one thread.
	Registers, SpilledBytes int
	// SkippedPasses are optimizations of Triton's that would have broken the kernel.
	SkippedPasses []string
}

// An Installation is a Python that has the right Triton.
type Installation struct {
	Python, Version string
}

var shared = newPool(runtime.GOMAXPROCS(0), 30*time.Second)

// Compile compiles a kernel for an architecture such as sm_90 or gfx942. Concurrent calls
// use up to GOMAXPROCS processes, which end when they have been idle for a while.
func Compile(ctx context.Context, kernel *rt.TileKernel, arch string) (Output, error) {
	return shared.compile(ctx, kernel, arch)
}

// Find returns the Triton that Compile uses.
func Find(ctx context.Context) (Installation, error) { return shared.find(ctx) }

// Version returns the version of that Triton.
func Version(ctx context.Context) (string, error) {
	found, err := Find(ctx)
	return found.Version, err
}

// A request and a reply are the messages of worker.py.
type request struct {
	Folder string `json:"folder"`
	File   string `json:"file"`
	Name   string `json:"name"`
	Arch   string `json:"arch"`
	Warps  int    `json:"warps"`
	Stages int    `json:"stages"`
}

type reply struct {
	Error         string   `json:"error"`
	Triton        string   `json:"triton"`
	Image         []byte   `json:"image"`
	Assembly      string   `json:"assembly"`
	Warps         int      `json:"warps"`
	SharedBytes   int64    `json:"shared_bytes"`
	Registers     int      `json:"registers"`
	SpilledBytes  int      `json:"spilled_bytes"`
	SkippedPasses []string `json:"skipped_passes"`
}

var archPattern = regexp.MustCompile(`^(sm_[1-9][0-9]{1,2}|gfx[0-9]{1,2}[0-9a-f]{2})$`)

func (p *pool) compile(ctx context.Context, kernel *rt.TileKernel, arch string) (Output, error) {
	if !archPattern.MatchString(arch) {
		return Output{}, fmt.Errorf("%q is no GPU architecture: they look like sm_80, sm_90, sm_100 or gfx942", arch)
	}
	if kernel.Warps > 32 || bits.OnesCount(uint(kernel.Warps)) != 1 {
		return Output{}, fmt.Errorf("kernel %s has %d warps, which is no power of two up to 32", kernel.Name, kernel.Warps)
	}
	var answer reply
	err := p.use(ctx, func(w *process) (err error) {
		if answer, err = w.compile(ctx, kernel, arch); err != nil {
			return fmt.Errorf("compiling kernel %s for %s: %w", kernel.Name, arch, err)
		}
		return nil
	})
	if err != nil {
		return Output{}, err
	}
	return Output{
		Binary:   &rt.Binary{Arch: arch, Image: answer.Image, Warps: answer.Warps, SharedBytes: answer.SharedBytes},
		Assembly: answer.Assembly, Registers: answer.Registers, SpilledBytes: answer.SpilledBytes, SkippedPasses: answer.SkippedPasses,
	}, nil
}

func (p *pool) find(ctx context.Context) (found Installation, err error) {
	err = p.use(ctx, func(w *process) error {
		found = w.Installation
		return nil
	})
	return found, err
}

func (w *process) compile(ctx context.Context, kernel *rt.TileKernel, arch string) (reply, error) {
	const file = "kernel.ttir"
	folder, err := os.MkdirTemp("", "gf-triton-")
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	if folder, err = filepath.Abs(folder); err != nil {
		return reply{}, err
	}
	if err := os.WriteFile(filepath.Join(folder, file), []byte(kernel.TTIR), 0o600); err != nil {
		return reply{}, err
	}
	answer, err := w.ask(ctx, &request{folder, file, kernel.Name, arch, kernel.Warps, max(kernel.Stages, 1)})
	switch {
	case err != nil:
		return reply{}, err
	case answer.Error != "":
		return reply{}, fmt.Errorf("the Triton worker rejected it: %s%s", answer.Error, w.diagnostics())
	case len(answer.Image) == 0 || answer.Warps <= 0:
		return reply{}, errors.New("the Triton worker answered with no binary")
	}
	return answer, nil
}
