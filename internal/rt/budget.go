package rt

import (
	"fmt"
	"math/bits"
	"sync"
	"weak"
)

// A Budget bounds the memory of paged work. A quarter of it is for buffers that stay in memory between launches, and the rest for
// the work of the moment. It is safe for concurrent use; runs under one budget take turns.
type Budget struct {
	Bytes int64
	// Dir is the folder for what does not fit. The default is $TMPDIR, or /var/tmp.
	Dir string

	turn sync.Mutex
	mu   sync.Mutex
	// resident has the sizes of the buffers that it has put in memory.
	resident map[weak.Pointer[Buffer]]int64
}

// DefaultBudget returns the budget of work on data that is too large for memory, when none was given.
var DefaultBudget = sync.OnceValue(func() *Budget { return &Budget{Bytes: physicalMemory() / 2} })

func (b *Budget) residentShare() int64 { return b.Bytes / 4 }

// Working returns the bytes that the work of the moment may take.
func (b *Budget) Working() int64 { return b.Bytes - b.residentShare() }

// TooSmall returns the error for work that needs so many working bytes.
func (b *Budget) TooSmall(work string, working int64) error {
	enough := int64(1) << min(bits.Len64(uint64(working+working/2)), 62)
	return fmt.Errorf("%w: a memory budget of %s is too small for %s; %s would do", ErrOutOfMemory, formatBytes(b.Bytes), work, formatBytes(enough))
}

// formatBytes writes a count in the largest binary unit that divides it.
func formatBytes(n int64) string {
	for i, unit := range []string{"TiB", "GiB", "MiB", "KiB"} {
		if shift := 40 - 10*i; n > 0 && n%(1<<shift) == 0 {
			return fmt.Sprint(n>>shift, unit)
		}
	}
	return fmt.Sprint(n, "B")
}

// Alloc returns a buffer to fill with WriteAt: in memory while the resident share has room, and otherwise spilled. A nil budget has no bound.
func (b *Budget) Alloc(size int64) (*Buffer, error) {
	if b == nil || size <= tinyBytes {
		return Alloc(size)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if size > b.residentShare() || !b.hasRoom(size) {
		return b.Spill(size)
	}
	buffer, err := Alloc(size)
	if err == nil {
		b.resident[weak.Make(buffer)] = size
	}
	return buffer, err
}

// admit counts a buffer in memory as resident, if there is room for it.
func (b *Budget) admit(buffer *Buffer) bool {
	if buffer.Size() <= tinyBytes {
		return true
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	fits := buffer.Size() <= b.residentShare() && b.hasRoom(buffer.Size())
	if fits {
		b.resident[weak.Make(buffer)] = buffer.Size()
	}
	return fits
}

// holds reports whether a buffer is one of the resident ones.
func (b *Budget) holds(buffer *Buffer) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, ok := b.resident[weak.Make(buffer)]
	return ok
}

// hasRoom looks for dead buffers before it refuses one that is worth a collection.
func (b *Budget) hasRoom(size int64) bool {
	const worthCollecting = 4 << 20
	if b.residentBytes()+size > b.residentShare() && size >= worthCollecting {
		buffers.collectNow()
	}
	return b.residentBytes()+size <= b.residentShare()
}

func (b *Budget) residentBytes() (total int64) {
	if b.resident == nil {
		b.resident = map[weak.Pointer[Buffer]]int64{}
	}
	for pointer, size := range b.resident {
		if pointer.Value() == nil {
			delete(b.resident, pointer)
		} else {
			total += size
		}
	}
	return total
}

// forget stops counting a buffer that is about to be freed.
func (b *Budget) forget(buffer *Buffer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.resident, weak.Make(buffer))
}
