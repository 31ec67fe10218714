// Package emulated is a provider that runs the kernels of a GPU on the host, in the strict evaluator of package ttir.
package emulated

import (
	"context"
	"fmt"
	"sync"

	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/rt/ttir"
)

// A Provider is an rt.Provider. Its work is done when each call returns.
type Provider struct {
	heap         ttir.Heap
	limit        int64
	capabilities rt.Capabilities

	lock   sync.Mutex
	counts Counts
	// badFree is reported by the next Download or Record, since Free returns nothing.
	badFree error
}

// Counts is what a provider has done so far.
type Counts struct {
	Uploads, Downloads, Launches, Allocations int64
	UploadedBytes, DownloadedBytes            int64
	// LiveBytes is the memory that is allocated now.
	LiveBytes int64
}

// An Option changes a new provider.
type Option func(*Provider)

// MemoryLimit gives the device that many bytes in place of an H100's 80 GiB.
func MemoryLimit(bytes int64) Option { return func(p *Provider) { p.limit = bytes } }

// New returns a device with no memory allocated.
func New(options ...Option) *Provider {
	p := &Provider{limit: 80 << 30}
	p.capabilities, _ = CapabilitiesOf(DefaultArch)
	for _, option := range options {
		option(p)
	}
	return p
}

// Capabilities are a real GPU's, so that the compiler makes the kernels that it would get.
func (p *Provider) Capabilities() rt.Capabilities { return p.capabilities }

// Counts returns the totals so far.
func (p *Provider) Counts() Counts {
	p.lock.Lock()
	defer p.lock.Unlock()
	return p.counts
}

func (p *Provider) locked(f func()) {
	p.lock.Lock()
	defer p.lock.Unlock()
	f()
}

// Compile parses the kernel's TTIR.
func (p *Provider) Compile(_ context.Context, kernel *rt.TileKernel) (rt.Function, error) {
	parsed, err := ttir.Parse(kernel.TTIR)
	if err != nil {
		return nil, fmt.Errorf("the emulated device cannot compile %s: %w", kernel.Name, err)
	}
	if parsed.Name != kernel.Name {
		return nil, fmt.Errorf("the TTIR of kernel %s defines %s", kernel.Name, parsed.Name)
	}
	return parsed, nil
}

// Allocate returns memory that is poison until it is written.
func (p *Provider) Allocate(bytes int64) (rt.Address, error) {
	err := rt.CheckFits(bytes)
	p.locked(func() {
		if bytes < 0 || bytes > p.limit-p.counts.LiveBytes {
			err = fmt.Errorf("%w: cannot allocate %d bytes on the emulated device, where %d of %d are in use",
				rt.ErrOutOfMemory, bytes, p.counts.LiveBytes, p.limit)
		}
		if err == nil {
			p.counts.Allocations++
			p.counts.LiveBytes += bytes
		}
	})
	if err != nil {
		return 0, err
	}
	return rt.Address(p.heap.Allocate(bytes)), nil
}

// Free of an address that Allocate did not return, or a second time, fails the next Download or Record.
func (p *Provider) Free(address rt.Address) {
	size, err := p.heap.Free(uint64(address))
	p.locked(func() {
		if p.counts.LiveBytes -= size; err != nil {
			p.badFree = fmt.Errorf("on the emulated device: %w", err)
		}
	})
}

func (p *Provider) takeBadFree() (err error) {
	p.locked(func() { err, p.badFree = p.badFree, nil })
	return err
}

// Upload must stay within one allocation.
func (p *Provider) Upload(to rt.Address, from []byte) error {
	p.locked(func() { p.counts.Uploads++; p.counts.UploadedBytes += int64(len(from)) })
	if err := p.heap.Write(uint64(to), from); err != nil {
		return fmt.Errorf("cannot copy to the emulated device: %w", err)
	}
	return nil
}

// Download must stay within one allocation, and read only what was written.
func (p *Provider) Download(to []byte, from rt.Address) error {
	p.locked(func() { p.counts.Downloads++; p.counts.DownloadedBytes += int64(len(to)) })
	if err := p.heap.Read(to, uint64(from)); err != nil {
		return fmt.Errorf("cannot copy from the emulated device: %w", err)
	}
	return p.takeBadFree()
}

// Launch returns a *ttir.Error for a kernel that breaks a rule.
func (p *Provider) Launch(ctx context.Context, f rt.Function, grid [2]int64, args []uint64) error {
	kernel, ok := f.(*ttir.Kernel)
	if !ok {
		return fmt.Errorf("the emulated device cannot launch a %T", f)
	}
	p.locked(func() { p.counts.Launches++ })
	return kernel.Run(ctx, &p.heap, grid, args)
}

// Record reads the host's clock.
func (p *Provider) Record() (rt.Event, error) { return rt.Now(), p.takeBadFree() }
