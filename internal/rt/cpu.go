package rt

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"
	"unsafe"
)

// CPU is the provider of this machine's processors. Its memory is the host's, so
// the executor hands it buffers as they are, and its work is done when a call returns.
type CPU struct {
	// Threads bounds the threads of a launch.
	Threads int
	// Symbols finds loaded machine code by name.
	Symbols func(name string) (unsafe.Pointer, error)
}

// hostMemory keeps the buffers alive that are known by their Address alone.
var hostMemory sync.Map

// Capabilities counts a thread as a processor.
func (c *CPU) Capabilities() Capabilities {
	return Capabilities{Device: "cpu", Model: runtime.GOARCH, Processors: int64(c.Threads)}
}

// Compile finds the machine code that has the kernel's name. The Function is a Kernel.
func (c *CPU) Compile(_ context.Context, kernel *TileKernel) (Function, error) {
	if c.Symbols == nil {
		return nil, errors.New("the CPU has no machine code loaded")
	}
	address, err := c.Symbols(kernel.Name)
	return Kernel{address}, err
}

// Allocate takes memory from where buffers do.
func (*CPU) Allocate(bytes int64) (Address, error) {
	if bytes >= 0 {
		bytes = max(bytes, Alignment) // A smaller buffer may not be aligned.
	}
	b, err := Alloc(bytes)
	if err != nil {
		return 0, err
	}
	hostMemory.Store(Address(b.address()), b)
	return Address(b.address()), nil
}

// Free gives back what Allocate returned.
func (*CPU) Free(address Address) {
	if b, ok := hostMemory.LoadAndDelete(address); ok {
		b.(*Buffer).Free()
	}
}

func hostBytes(address Address, size int) ([]byte, error) {
	if b, ok := hostMemory.Load(address); ok && len(b.(*Buffer).data) >= size {
		return b.(*Buffer).data[:size], nil
	}
	return nil, fmt.Errorf("no allocation of %d bytes starts at %#x", size, address)
}

// Upload copies to the start of an allocation.
func (*CPU) Upload(to Address, from []byte) error {
	target, err := hostBytes(to, len(from))
	copy(target, from)
	return err
}

// Download copies from the start of an allocation.
func (*CPU) Download(to []byte, from Address) error {
	source, err := hostBytes(from, len(to))
	copy(to, source)
	return err
}

// Launch runs grid[0] chunks of rows, of which a thread takes up to grid[1] at once. The arguments are the kernel's slots,
// and then the grid[0]+1 bounds of the chunks. It returns early if ctx is cancelled, but never while a call is running.
func (c *CPU) Launch(ctx context.Context, f Function, grid [2]int64, args []uint64) error {
	if err := ctx.Err(); err != nil || grid[0] == 0 {
		return err
	}
	kernel, bounds := f.(Kernel), args[int64(len(args))-grid[0]-1:]
	if grid[0] > 1 {
		return kernel.share(ctx, args, bounds, grid[1], c.Threads)
	}
	kernel.call(args, int64(bounds[0]), int64(bounds[1]))
	return nil
}

// Record returns the present moment.
func (*CPU) Record() (Event, error) { return Now(), nil }

// Now returns the event of a provider whose work is done when each call returns.
func Now() Event { return moment(time.Now()) }

type moment time.Time

func (moment) Wait() error { return nil }

func (m moment) Since(earlier Event) (time.Duration, error) {
	start, ok := earlier.(moment)
	if !ok {
		return 0, errors.New("the events are of different providers")
	}
	return time.Time(m).Sub(time.Time(start)), nil
}
