package rt

import (
	"runtime"
	"runtime/debug"
	"testing"
	"unsafe"
)

func faults(address unsafe.Pointer) (faulted bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { faulted = recover() != nil }()
	*(*byte)(address)++
	return false
}

func TestGuardPagesTouchTheBuffer(t *testing.T) {
	defer SetGuard(Unguarded)
	for _, size := range []int{0, 1, 12, 4096, 70_000} {
		for side, outside := range map[Guard]int{GuardEnd: size, GuardStart: -1} {
			SetGuard(side)
			b, err := Alloc(int64(size))
			if err != nil {
				t.Fatal(err)
			}
			if size > 0 && (faults(unsafe.Pointer(&b.data[0])) || faults(unsafe.Add(unsafe.Pointer(&b.data[0]), size-1))) {
				t.Errorf("guard %d: a buffer of %d bytes cannot be written", side, size)
			}
			if size > 0 && !faults(unsafe.Add(unsafe.Pointer(&b.data[0]), outside)) {
				t.Errorf("guard %d: byte %d of %d can be written", side, outside, size)
			}
			runtime.KeepAlive(b)
		}
	}
}
