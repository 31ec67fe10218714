package ttir

import (
	"unsafe"

	"github.com/graphfold/graphfold/internal/rt"
)

// The loops here serve the usual lanes: whole words in one allocation, with nothing to report.
// Each stops at the first other lane and returns its number, so that the general code goes on from there.

// quickWindow returns the window of the first lane and the pointer to its start, or nil if it does not suit.
func (a *access) quickWindow() (*window, int64) {
	argument := argumentOf(a.pointers.lanes[0])
	if uint(argument) >= uint(len(a.launch.windows)) || a.width < 4 {
		return nil, 0
	}
	w := &a.launch.windows[argument]
	if w.allocation == nil || w.cells != nil && 1<<w.cellShift != a.width {
		return nil, 0
	}
	return w, pointerTo(argument, 0)
}

func (a *access) loadQuickly(d, others []int64) int {
	switch w, start := a.quickWindow(); {
	case w == nil:
		return 0
	case w.cells != nil && a.width == 4:
		return loadWatched(a, w, rt.As[int32](w.data), start, d, others)
	case w.cells != nil:
		return loadWatched(a, w, rt.As[int64](w.data), start, d, others)
	case w.missing > 0:
		return 0
	case a.width == 4:
		return loadPlain(a, rt.As[int32](w.data), start, d, others)
	default:
		return loadPlain(a, rt.As[int64](w.data), start, d, others)
	}
}

func (a *access) storeQuickly(values []int64) int {
	switch w, start := a.quickWindow(); {
	case w == nil || w.cells == nil:
		return 0
	case a.width == 4:
		return storeWatched(a, w, rt.As[int32](w.data), start, values)
	default:
		return storeWatched(a, w, rt.As[int64](w.data), start, values)
	}
}

type word interface{ int32 | int64 }

// wordAt returns the number of the word at an offset. That of a misaligned or negative one is beyond any allocation.
func wordAt(offset int64, width uintptr) uint64 {
	return uint64(offset)/uint64(width) | uint64(offset)%uint64(width)<<60
}

func loadPlain[T word](a *access, memory []T, start int64, d, others []int64) int {
	pointers, masks, others := a.pointers.lanes[:len(d)], a.masks.lanes[:len(d)], others[:len(d)]
	for i := range d {
		if masks[i] == 0 {
			d[i] = others[i]
		} else if at := wordAt(pointers[i]-start, unsafe.Sizeof(T(0))); at < uint64(len(memory)) {
			d[i] = int64(memory[at])
		} else {
			return i
		}
	}
	return len(d)
}

func loadWatched[T word](a *access, w *window, memory []T, start int64, d, others []int64) int {
	pointers, masks, others := a.pointers.lanes[:len(d)], a.masks.lanes[:len(d)], others[:len(d)]
	t, cells, whole := a.launch.clock, w.cells[:len(memory)], w.missing == 0
	for i := range d {
		if masks[i] == 0 {
			d[i] = others[i]
			continue
		}
		at := wordAt(pointers[i]-start, unsafe.Sizeof(T(0)))
		if at >= uint64(len(memory)) {
			return i
		}
		c := &cells[at]
		if c.updated != 0 || t.races(c.stored) || c.stored == 0 && !whole {
			return i
		}
		if !t.foreign(c.loaded) {
			c.loaded = t.now
		}
		d[i] = int64(memory[at])
	}
	return len(d)
}

func storeWatched[T word](a *access, w *window, memory []T, start int64, values []int64) int {
	pointers, masks := a.pointers.lanes[:len(values)], a.masks.lanes[:len(values)]
	t, cells := a.launch.clock, w.cells[:len(memory)]
	for i, x := range values {
		if masks[i] == 0 {
			continue
		}
		at := wordAt(pointers[i]-start, unsafe.Sizeof(T(0)))
		if at >= uint64(len(memory)) {
			return i
		}
		c := &cells[at]
		if c.updated != 0 || t.races(c.stored) || t.races(c.loaded) {
			return i
		}
		c.stored, memory[at] = t.now, T(x)
	}
	return len(values)
}
