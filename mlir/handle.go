package mlir

import (
	"fmt"
	"sync"
	"sync/atomic"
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

	// erased holds the raw handles of IR erased from Go. An entry goes when MLIR
	// hands out its address again.
	mu     sync.Mutex
	erased map[any]struct{}
}

func (s *scope) markErased(raw any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.erased == nil {
		s.erased = map[any]struct{}{}
	}
	s.erased[raw] = struct{}{}
}

func (s *scope) markLive(raw any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.erased, raw)
}

func (s *scope) isErased(raw any) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, erased := s.erased[raw]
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
	s.markLive(raw)
	return node[Raw]{raw, s}
}

func (n node[Raw]) live(what string) Raw {
	switch {
	case n.scope == nil:
		misuse("use of a nil %s", what)
	case n.scope.closed.Load():
		misuse("use of a handle (%s) whose module is closed", what)
	case n.scope.isErased(n.raw):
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
