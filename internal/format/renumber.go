package format

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// renumber replaces each id in lists by its rank among all of them, and returns
// the distinct ids in ascending order.
func renumber(lists ...[]int64) []int64 {
	low, high, count := int64(math.MaxInt64), int64(math.MinInt64), 0
	var merging sync.Mutex
	inParts(lists, func(part []int64) {
		least, greatest := slices.Min(part), slices.Max(part)
		merging.Lock()
		defer merging.Unlock()
		low, high, count = min(low, least), max(high, greatest), count+len(part)
	})
	// Unsigned, the difference is right even where the signed one overflows.
	if span := uint64(high - low); count > 0 && span < 32*uint64(count) {
		return renumberByBits(lists, low, span+1)
	}
	return renumberByHash(lists)
}

// renumberByBits is for ids within [low, low+span). A bit for each keeps the table in the cache.
func renumberByBits(lists [][]int64, low int64, span uint64) []int64 {
	used := newSlice[atomic.Uint64](int(span/64 + 1))
	inParts(lists, func(part []int64) {
		for _, id := range part {
			if offset := uint64(id - low); used[offset/64].Load()>>(offset%64)&1 == 0 {
				used[offset/64].Or(1 << (offset % 64))
			}
		}
	})
	before := newSlice[int64](len(used) + 1)
	for i := range used {
		before[i+1] = before[i] + int64(bits.OnesCount64(used[i].Load()))
	}
	ids := newSlice[int64](int(before[len(used)]))[:0]
	for i := range used {
		for set := used[i].Load(); set != 0; set &= set - 1 {
			ids = append(ids, low+int64(64*i+bits.TrailingZeros64(set)))
		}
	}
	if low == 0 && uint64(len(ids)) == span {
		return ids
	}
	inParts(lists, func(part []int64) {
		for i, id := range part {
			offset := uint64(id - low)
			part[i] = before[offset/64] + int64(bits.OnesCount64(used[offset/64].Load()&(1<<(offset%64)-1)))
		}
	})
	return ids
}

// renumberByHash numbers the ids of each list as they come, and then ranks the distinct ones.
func renumberByHash(lists [][]int64) []int64 {
	distinct := make([][]int64, len(lists))
	var numbering errgroup.Group
	for i, list := range lists {
		numbering.Go(func() error {
			return withMemory(func() error { distinct[i] = numberAsSeen(list); return nil })
		})
	}
	unwindIf(numbering.Wait())
	count := 0
	for _, list := range distinct {
		count += len(list)
	}
	need[int64](count)
	ids := slices.Concat(distinct...)
	slices.Sort(ids)
	ids = slices.Compact(ids)
	inParts(distinct, func(part []int64) {
		for i, id := range part {
			rank, _ := slices.BinarySearch(ids, id)
			part[i] = int64(rank)
		}
	})
	for i, ranks := range distinct {
		relabel(lists[i:i+1], ranks)
	}
	return ids
}

// numberAsSeen replaces each id by its place in the result. Unlike a map, its table lets the cache misses of successive ids overlap.
func numberAsSeen(list []int64) (distinct []int64) {
	type slot struct{ id, count int64 } // of distinct ids up to this one; 0 if the slot is free
	slots, seed := make([]slot, 16), rand.Uint64()
	find := func(id int64) *slot {
		high, low := bits.Mul64(uint64(id)^seed, 0x9e3779b97f4a7c15)
		for at, _ := bits.Mul64((high^low)*0x9e3779b97f4a7c15, uint64(len(slots))); ; at = (at + 1) & uint64(len(slots)-1) {
			if s := &slots[at]; s.id == id || s.count == 0 {
				return s
			}
		}
	}
	for i, id := range list {
		s := find(id)
		if s.count == 0 {
			distinct = appendDoubling(distinct, id)
			*s = slot{id, int64(len(distinct))}
		}
		if list[i] = s.count - 1; 3*len(distinct) > len(slots) {
			full := slots
			slots = newSlice[slot](2 * len(full))
			for _, s := range full {
				if s.count != 0 {
					*find(s.id) = s
				}
			}
		}
	}
	return distinct
}

func relabel(lists [][]int64, labels []int64) {
	inParts(lists, func(part []int64) {
		for i, number := range part {
			part[i] = labels[number]
		}
	})
}

// inParts visits the lists in parts that are not empty, on several goroutines.
func inParts(lists [][]int64, visit func(part []int64)) {
	const least = 1 << 16
	var visiting sync.WaitGroup
	for _, list := range lists {
		for part := range slices.Chunk(list, max(len(list)/runtime.GOMAXPROCS(0)+1, least)) {
			visiting.Go(func() { visit(part) })
		}
	}
	visiting.Wait()
}
