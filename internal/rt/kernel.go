package rt

/*
#include <stdint.h>
#cgo noescape gf_call_kernel
#cgo nocallback gf_call_kernel
static void gf_call_kernel(void *kernel, const uint64_t *slots, int64_t begin, int64_t end) {
	((void (*)(const uint64_t *, int64_t, int64_t))kernel)(slots, begin, end);
}
*/
import "C"

import "unsafe"

// A Kernel is the address of a C function
//
//	void kernel(const uint64_t *slots, int64_t begin, int64_t end)
//
// that computes the rows [begin, end). The slots hold its operands.
type Kernel struct{ Address unsafe.Pointer }

func (k Kernel) call(slots []uint64, begin, end int64) {
	C.gf_call_kernel(k.Address, (*C.uint64_t)(unsafe.SliceData(slots)), C.int64_t(begin), C.int64_t(end))
}
