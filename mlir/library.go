package mlir

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/graphfold/graphfold/capi"
)

// A Library is machine code loaded into this process. It needs no context, has
// its own namespace of symbols, and is safe for concurrent use.
type Library struct {
	mu  sync.Mutex
	jit *capi.JIT // nil once closed
}

// Load loads object files from [Module.Compile]. They may call each other and the C and math
// libraries. A symbol that one needs and cannot find is reported by Lookup.
func Load(objects ...[]byte) (*Library, error) {
	jit, err := capi.LoadObjects(objects)
	if err != nil {
		return nil, fmt.Errorf("cannot load the object file: %w", err)
	}
	return &Library{jit: jit}, nil
}

// Lookup returns the address of a function or global, valid until Close.
func (l *Library) Lookup(name string) (unsafe.Pointer, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.jit == nil {
		return nil, errors.New("the library is closed")
	}
	address, err := l.jit.Lookup(name)
	if err != nil {
		return nil, fmt.Errorf("cannot look up %s: %w", name, err)
	}
	return address, nil
}

// Call runs a function that takes up to six pointers and returns nothing. It
// cannot check the signature. The memory passed must hold no Go pointers.
func (l *Library) Call(name string, args ...unsafe.Pointer) error {
	var registers [6]unsafe.Pointer
	if copy(registers[:], args) < len(args) {
		return fmt.Errorf("cannot call %s with more than %d arguments", name, len(registers))
	}
	function, err := l.Lookup(name)
	if err == nil {
		capi.CallWithPointers(function, registers)
	}
	return err
}

// Close frees the code, which must no longer be running.
func (l *Library) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.jit == nil {
		return nil
	}
	jit := l.jit
	l.jit = nil
	return jit.Destroy()
}
