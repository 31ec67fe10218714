package rt

import (
	"errors"
	"sync/atomic"
	"unsafe"
)

// Alignment is the alignment of buffers, in bytes.
const Alignment = 64

// offHeapBytes is the size from which a buffer comes from the pool.
const offHeapBytes = 64 << 10

// ErrOutOfMemory is wrapped by the error of an allocation that cannot be had.
var ErrOutOfMemory = errors.New("out of memory")

// A Buffer is a run of bytes, on the host, on devices, on disk or on several. Its memory is reused once
// the Buffer is unreachable, so keep it alive (runtime.KeepAlive) while using a view of it.
type Buffer struct {
	data   []byte
	lease  *lease
	inline [1]uint64
	// users and home, the device of the allocation if any, belong to the run that allocated the buffer.
	users int
	home  *Device
	// away is nil for a buffer that has only been on the host.
	away atomic.Pointer[residence]
	// owner keeps borrowed memory valid.
	owner    any
	exposure atomic.Uint32
	holders  atomic.Int32
}

// Alloc returns a buffer of the given size, with arbitrary contents.
func Alloc(size int64) (*Buffer, error) {
	b := new(Buffer)
	if err := b.allocate(size); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *Buffer) allocate(size int64) error {
	switch {
	case size < 0:
		return errNoMemory(size, errors.New("the size overflows"))
	case guarding():
		return b.allocateGuarded(size)
	case size <= 8:
		b.data = unsafe.Slice((*byte)(unsafe.Pointer(&b.inline)), 8)[:size]
	case size < offHeapBytes:
		raw, err := MakeSlice[byte](size + Alignment)
		if err != nil {
			return err
		}
		skip := int64(-uintptr(unsafe.Pointer(&raw[0])) % Alignment)
		b.data = raw[skip : skip+size]
	default:
		return buffers.lend(b, size)
	}
	return nil
}

// Element is a type that buffers hold; uint16 is the bits of a 16-bit float.
type Element interface {
	bool | uint16 | int32 | int64 | float32 | float64
}

// Make returns a buffer for n elements and a view of it to fill.
func Make[T Element](n int64) (*Buffer, []T, error) {
	width := int64(unsafe.Sizeof(*new(T)))
	b, err := Alloc(saturatingProduct(n, width))
	if err != nil {
		return nil, nil, err
	}
	return b, View[T](b), nil
}

// Copy returns a new buffer that holds values.
func Copy[T Element](values []T) (*Buffer, error) {
	b, view, err := Make[T](int64(len(values)))
	copy(view, values)
	return b, err
}

// View returns the elements of b without copying them. One that a device may have made needs a Fetch first.
func View[T Element](b *Buffer) []T { return As[T](b.Bytes()) }

// Bytes is View for bytes.
func (b *Buffer) Bytes() []byte {
	if b.data == nil && b.away.Load() != nil {
		panic("rt: a buffer on a device or on disk is read without Fetch")
	}
	return b.data
}

// As returns the memory of a slice as elements of another type, as many as fit. Neither type may hold pointers.
func As[To, From any](s []From) []To {
	n := uintptr(len(s)) * unsafe.Sizeof(*new(From)) / unsafe.Sizeof(*new(To))
	if n == 0 && s != nil {
		return []To{}
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}

// Size returns the length of b in bytes.
func (b *Buffer) Size() int64 {
	if r := b.away.Load(); r != nil {
		return r.size
	}
	return int64(len(b.data))
}

// Truncate shortens b, which has only been on the host, to its first bytes. Its memory stays as large.
func (b *Buffer) Truncate(size int64) { b.data = b.data[:size:len(b.data)] }

// Free gives the memory back now. Nothing may use b or its views afterwards.
func (b *Buffer) Free() {
	if file := b.spillFile(); file != nil {
		_ = file.Close() // Nothing will read what it holds.
	}
	b.keepOnly(nil)
	b.freeOnHost()
}

func (b *Buffer) freeOnHost() {
	if b.lease != nil {
		buffers.takeBack(b.lease)
	}
	b.freeGuarded()
	b.data, b.lease = nil, nil
}

func (b *Buffer) address() uint64 {
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(b.Bytes()))))
}
