package compile

import (
	"container/list"
	"sync"
)

// recent maps keys to values, and forgets the one unused for longest when it has more than limit.
type recent[K comparable, V any] struct {
	limit int

	mu    sync.Mutex
	byKey map[K]*list.Element
	order list.List // of *keyed, the last used in front
}

type keyed[K, V any] struct {
	key   K
	value V
}

// at returns the value of a key, which starts out zero.
func (r *recent[K, V]) at(key K) *V {
	r.mu.Lock()
	defer r.mu.Unlock()
	element, ok := r.byKey[key]
	if !ok {
		if r.byKey == nil {
			r.byKey = map[K]*list.Element{}
		}
		element = r.order.PushFront(&keyed[K, V]{key: key})
		r.byKey[key] = element
	}
	r.order.MoveToFront(element)
	if r.order.Len() > r.limit {
		delete(r.byKey, r.order.Remove(r.order.Back()).(*keyed[K, V]).key)
	}
	return &element.Value.(*keyed[K, V]).value
}
