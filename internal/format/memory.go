package format

import (
	"unsafe"

	"github.com/graphfold/graphfold/internal/rt"
)

// Go cannot survive an allocation that fails, so a reader asks before it makes anything as large as its file,
// and now and then as it takes memory in small pieces. A refusal unwinds the reader, as far as withMemory.
type noMemory struct{ error }

// withMemory returns the error of some reading, or the rt.ErrOutOfMemory that stopped it.
func withMemory(read func() error) (err error) {
	defer func() {
		switch stopped := recover().(type) {
		case nil:
		case noMemory:
			err = stopped.error
		default:
			panic(stopped)
		}
	}()
	return read()
}

func unwindIf(refusal error) {
	if refusal != nil {
		panic(noMemory{refusal})
	}
}

// need comes before n elements are allocated.
func need[T any](n int) { unwindIf(rt.CheckFits(int64(n) * int64(unsafe.Sizeof(*new(T))))) }

// took comes after about so many bytes were allocated in small pieces, or written for the first time.
func took(bytes int64) { unwindIf(rt.CheckTaken(bytes)) }

// tookInput is took for what some bytes of a file typically become.
func tookInput(bytes int) { took(4 * int64(bytes)) }

func newSlice[T any](n int) []T {
	need[T](n)
	return make([]T, n)
}

// withCapacity copies items. Unlike slices.Grow, it does not touch fresh pages.
func withCapacity[T any](items []T, capacity int) []T {
	return append(newSlice[T](capacity)[:0], items...)
}

// appendDoubling is append with less copying: append grows big slices by a quarter.
func appendDoubling[T any](items []T, item T) []T {
	if len(items) == cap(items) {
		items = withCapacity(items, 2*len(items)+1)
	}
	return append(items, item)
}

// extend is appendDoubling for several items.
func extend[T any](items []T, more ...T) []T {
	if len(items)+len(more) > cap(items) {
		items = withCapacity(items, 2*len(items)+len(more))
	}
	return append(items, more...)
}
