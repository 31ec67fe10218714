package rt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
)

// A backing has the bytes of a buffer that starts on disk.
type backing struct {
	mu sync.Mutex
	// from is nil until make has run.
	from io.ReaderAt
	make func(context.Context, *Budget) (*Buffer, error)
}

// OnDisk returns a buffer whose bytes are read as they are needed. The reader must be safe for concurrent use.
// It is asked only for whole elements, so it can check them, and it must do so for the indices of a graph.
func OnDisk(size int64, from io.ReaderAt) *Buffer { return backed(size, &backing{from: from}) }

// Deferred returns a buffer on disk that a function makes at its first use, within the budget of that use. The budget may be nil.
func Deferred(size int64, make func(context.Context, *Budget) (*Buffer, error)) *Buffer {
	return backed(size, &backing{make: make})
}

func backed(size int64, disk *backing) *Buffer {
	b := new(Buffer)
	b.away.Store(&residence{size: size, disk: disk})
	return b
}

func (d *backing) reader(ctx context.Context, budget *Budget) (io.ReaderAt, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.from == nil {
		made, err := d.make(ctx, budget)
		if err != nil {
			return nil, err
		}
		d.from, d.make = made, nil
	}
	return d.from, nil
}

// disk returns the backing of a buffer that has not been fetched, or nil.
func (b *Buffer) disk() *backing {
	r := b.away.Load()
	if r == nil || r.disk == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.onHost {
		return nil
	}
	return r.disk
}

// IsOnDisk reports whether b is on disk alone, so that it has no View before a Fetch.
func (b *Buffer) IsOnDisk() bool { return b.disk() != nil }

// Prepare makes a Deferred buffer now, and does nothing to any other.
func (b *Buffer) Prepare(ctx context.Context, budget *Budget) (err error) {
	if d := b.disk(); d != nil {
		_, err = d.reader(ctx, budget)
	}
	return err
}

// ReadAt copies bytes of b from wherever it is. One on disk stays there.
func (b *Buffer) ReadAt(to []byte, offset int64) (int, error) {
	defer runtime.KeepAlive(b)
	if offset < 0 || offset > b.Size()-int64(len(to)) {
		return 0, fmt.Errorf("%d bytes from %d on are outside a buffer of %d", len(to), offset, b.Size())
	}
	if d := b.disk(); d != nil {
		return len(to), d.read(to, offset)
	}
	if err := b.Fetch(); err != nil {
		return 0, err
	}
	return copy(to, b.data[offset:]), nil
}

func (d *backing) read(to []byte, offset int64) error {
	from, err := d.reader(context.Background(), nil)
	if err != nil || len(to) == 0 {
		return err
	}
	n, err := from.ReadAt(to, offset)
	if n == len(to) && errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// WriteAt fills a part of a new buffer, from Alloc or from a Budget, before anything else reads that part.
func (b *Buffer) WriteAt(from []byte, offset int64) (int, error) {
	defer runtime.KeepAlive(b)
	if offset < 0 || offset > b.Size()-int64(len(from)) {
		return 0, fmt.Errorf("%d bytes from %d on are outside a buffer of %d", len(from), offset, b.Size())
	}
	if file := b.spillFile(); file != nil {
		return file.WriteAt(from, offset)
	} else if b.IsOnDisk() {
		return 0, errors.New("a buffer that reads a file cannot be written")
	}
	return copy(b.data[offset:], from), nil
}

// Section returns a buffer on disk that reads some bytes of b, and keeps b alive.
func (b *Buffer) Section(offset, size int64) *Buffer {
	return Deferred(size, func(ctx context.Context, budget *Budget) (*Buffer, error) {
		return OnDisk(size, io.NewSectionReader(b, offset, size)), b.Prepare(ctx, budget)
	})
}
