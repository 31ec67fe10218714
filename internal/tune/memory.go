package tune

import (
	"encoding/json"
	"fmt"
	"math/bits"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/internal/compile"
	"github.com/graphfold/graphfold/internal/driver"
	"github.com/graphfold/graphfold/internal/relation"
	"github.com/graphfold/graphfold/internal/store"
)

const kind = store.Kind("schedule")

// A memory is the place on disk of one tuning's winner.
type memory struct {
	store *store.Store
	key   string
}

// memoryFor takes the key of a program, which has the graph's class. Sizes count by their power of two.
func memoryFor(program string, graph relation.Graph, options driver.Options, candidates []gfkernel.Forced) (memory, error) {
	disk, err := store.Default()
	if err != nil || store.Build() == "" {
		return memory{}, err
	}
	edges, err := graph.Count()
	numSrc, numDst := graph.Sizes()
	host, _ := compile.Host()
	sizes := []int{bits.Len64(uint64(numSrc)), bits.Len64(uint64(numDst)), bits.Len64(uint64(edges))}
	return memory{disk, fmt.Sprintf("%q %q %q %d %d %q %s", store.Build(), host, options.CPU, options.Threads, sizes, candidates, program)}, err
}

func (m memory) recall() (winner gfkernel.Forced, ok bool) {
	text, ok := m.store.Get(kind, m.key)
	return winner, ok && json.Unmarshal(text, &winner) == nil && winner.Check() == nil
}

func (m memory) keep(winner gfkernel.Forced) {
	if text, err := json.Marshal(winner); err == nil {
		_ = m.store.Put(kind, m.key, text) // Without a writable cache, the next process tunes again.
	}
}
