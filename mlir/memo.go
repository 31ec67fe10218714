package mlir

// A TypeMemo remembers a function of types, which never change. That spares a
// verifier most of its calls into C. It is safe for concurrent use.
type TypeMemo[V any] struct {
	Of func(Type) V
}

type memoKey struct {
	memo any
	Type
}

// Get returns Of(t).
func (m *TypeMemo[V]) Get(t Type) V {
	// A host program may end its context, and reuse the addresses, unseen.
	if t.IsNil() || t.Context().hosted {
		return m.Of(t)
	}
	known, ok := t.ctx.memos.Load(memoKey{m, t})
	if !ok {
		known = m.Of(t)
		t.ctx.memos.Store(memoKey{m, t}, known)
	}
	return known.(V)
}
