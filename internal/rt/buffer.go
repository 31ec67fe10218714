package rt

import (
	"errors"
	"unsafe"
)

// Alignment is the alignment of buffers, in bytes.
const Alignment = 64

// offHeapBytes is the size from which a buffer comes from the pool.
const offHeapBytes = 64 << 10

// ErrOutOfMemory is wrapped by the error of an allocation that cannot be had.
var ErrOutOfMemory = errors.New("out of memory")

// A Buffer is a run of bytes. Its memory is reused once the Buffer is
// unreachable, so keep it alive (runtime.KeepAlive) while using a view of it.
type Buffer struct {
	data   []byte
	lease  *lease
	inline [1]uint64
	// users belongs to the run that allocated the buffer.
	users int
}

// Alloc returns a buffer of the given size, with arbitrary contents.
func Alloc(size int64) (*Buffer, error) {
	b := new(Buffer)
	switch {
	case size < 0:
		return nil, errNoMemory(size, errors.New("the size overflows"))
	case size <= 8:
		b.data = unsafe.Slice((*byte)(unsafe.Pointer(&b.inline)), 8)[:size]
	case size < offHeapBytes:
		raw := make([]byte, size+Alignment)
		skip := int64(-uintptr(unsafe.Pointer(&raw[0])) % Alignment)
		b.data = raw[skip : skip+size]
	default:
		if err := buffers.lend(b, size); err != nil {
			return nil, err
		}
	}
	return b, nil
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

// View returns the elements of b without copying them.
func View[T Element](b *Buffer) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b.data))), len(b.data)/int(unsafe.Sizeof(*new(T))))
}

// Size returns the length of b in bytes.
func (b *Buffer) Size() int64 { return int64(len(b.data)) }

// Truncate shortens b to its first bytes. Its memory stays as large.
func (b *Buffer) Truncate(size int64) { b.data = b.data[:size:len(b.data)] }

// Free gives the memory back now. Nothing may use b or its views afterwards.
func (b *Buffer) Free() {
	if b.lease != nil {
		buffers.takeBack(b.lease)
	}
	b.data, b.lease = nil, nil
}

func (b *Buffer) address() uint64 {
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(b.data))))
}
