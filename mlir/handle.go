package mlir

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/graphfold/graphfold/capi"
)

func misuse(format string, args ...any) {
	panic("mlir: " + fmt.Sprintf(format, args...))
}

func checkIndex(what string, i, n int) {
	if i < 0 || i >= n {
		misuse("%s %d is out of range: there are %d", what, i, n)
	}
}

func mapSlice[A, B any](items []A, f func(A) B) []B {
	mapped := make([]B, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

func sequence[T any](n int, at func(int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = at(i)
	}
	return items
}

// uniqued is a handle to something that a context owns.
type uniqued[Raw comparable] struct {
	raw Raw
	ctx *Context
}

// newUniqued maps null to the nil handle.
func newUniqued[Raw comparable](c *Context, raw Raw) uniqued[Raw] {
	var null Raw
	if raw == null {
		return uniqued[Raw]{}
	}
	return uniqued[Raw]{raw, c}
}

func (u uniqued[Raw]) live(what string) Raw {
	if u.ctx == nil {
		misuse("use of a nil %s", what)
	}
	if u.ctx.closed.Load() {
		misuse("use of a handle (%s) whose context is closed", what)
	}
	return u.raw
}

func (u uniqued[Raw]) liveIn(c *Context, what string) Raw {
	raw := u.live(what)
	if u.ctx != c {
		misuse("use of a handle (%s) from another context", what)
	}
	return raw
}

// A scope tracks the life of the IR in one module.
type scope struct {
	ctx       *Context
	closed    atomic.Bool
	rewriting atomic.Int32 // patterns now running

	// erased holds the IR erased from Go. An entry goes when MLIR hands out its
	// address again.
	mu     sync.Mutex
	erased map[identity]struct{}
}

// An identity is the address of a piece of IR, with its kind in the low bits, which alignment leaves free.
// Every use of a handle looks one up, and an integer is the fastest key.
type identity uintptr

func identify[Raw comparable](raw Raw) identity {
	address := *(*identity)(unsafe.Pointer(&raw)) // each raw handle is a struct of one pointer
	switch any(&raw).(type) {
	case *capi.Value:
		return address | 1
	case *capi.Block:
		return address | 2
	case *capi.Region:
		return address | 3
	}
	return address
}

func (s *scope) markErased(id identity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.erased == nil {
		s.erased = map[identity]struct{}{}
	}
	s.erased[id] = struct{}{}
}

func (s *scope) markLive(id identity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.erased, id)
}

func (s *scope) isErased(id identity) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, erased := s.erased[id]
	return erased
}

// node is a handle to a piece of IR.
type node[Raw comparable] struct {
	raw   Raw
	scope *scope
}

// newNode maps null to the nil handle.
func newNode[Raw comparable](s *scope, raw Raw) node[Raw] {
	var null Raw
	if raw == null {
		return node[Raw]{}
	}
	s.markLive(identify(raw))
	return node[Raw]{raw, s}
}

func (n node[Raw]) live(what string) Raw {
	switch {
	case n.scope == nil:
		misuse("use of a nil %s", what)
	case n.scope.closed.Load():
		misuse("use of a handle (%s) whose module is closed", what)
	case n.scope.isErased(identify(n.raw)):
		misuse("use of an erased %s", what)
	}
	return n.raw
}

func (n node[Raw]) liveIn(s *scope, what string) Raw {
	raw := n.live(what)
	if n.scope != s {
		misuse("use of a handle (%s) from another module", what)
	}
	return raw
}
