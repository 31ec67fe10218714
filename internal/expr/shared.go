package expr

import (
	"encoding/binary"
	"math"
	"sync"
	"sync/atomic"
)

// maxSharedAlgebras bounds those that are kept; beyond it all are forgotten.
const maxSharedAlgebras = 256

var sharedAlgebras = struct {
	sync.RWMutex
	byKey map[string]*Algebra
}{byKey: map[string]*Algebra{}}

// algebra is record, but a built-in reducer is recorded only once for some types of message.
func (r Reducer) algebra(messages []*Node) (*Algebra, error) {
	if r.Custom != nil {
		return r.record(typesOf(messages))
	}
	var room [96]byte
	key := append(append(room[:0], r.Name...), 0, byte(r.Empty.Natural))
	key = binary.AppendUvarint(binary.AppendVarint(key, r.Empty.Int), math.Float64bits(r.Empty.Float))
	for _, message := range messages {
		key = append(key, byte(message.DType), byte(len(message.Shape)))
		for _, size := range message.Shape {
			key = binary.AppendVarint(key, size)
		}
	}
	sharedAlgebras.RLock()
	a := sharedAlgebras.byKey[string(key)]
	sharedAlgebras.RUnlock()
	if a != nil {
		return a, nil
	}
	a, err := r.record(typesOf(messages))
	if err != nil {
		return nil, err
	}
	a.Shared = new(atomic.Value)
	sharedAlgebras.Lock()
	defer sharedAlgebras.Unlock()
	if len(sharedAlgebras.byKey) >= maxSharedAlgebras {
		clear(sharedAlgebras.byKey)
	}
	sharedAlgebras.byKey[string(key)] = a
	return a, nil
}
