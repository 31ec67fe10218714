package format

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// renumber replaces each id in lists by its rank among all of them, and returns
// the distinct ids in ascending order.
func renumber(lists ...[]int64) []int64 {
	low, high, count := int64(math.MaxInt64), int64(math.MinInt64), 0
	for _, list := range lists {
		for _, id := range list {
			low, high = min(low, id), max(high, id)
		}
		count += len(list)
	}
	// Unsigned, the difference is right even where the signed one overflows.
	if span := uint64(high - low); count > 0 && span < 2*uint64(count) {
		return renumberByTable(lists, low, int(span)+1)
	}
	ranks := map[int64]int64{}
	for _, list := range lists {
		for _, id := range list {
			ranks[id] = 0
		}
	}
	ids := slices.Sorted(maps.Keys(ranks))
	for rank, id := range ids {
		ranks[id] = int64(rank)
	}
	relabel(lists, func(id int64) int64 { return ranks[id] })
	return ids
}

// renumberByTable is the fast path, for ids within [low, low+span).
func renumberByTable(lists [][]int64, low int64, span int) []int64 {
	ranks := make([]int64, span)
	for _, list := range lists {
		for _, id := range list {
			ranks[id-low] = 1
		}
	}
	var ids []int64
	for offset, used := range ranks {
		if used != 0 {
			ranks[offset] = int64(len(ids))
			ids = append(ids, low+int64(offset))
		}
	}
	if low != 0 || len(ids) != span {
		relabel(lists, func(id int64) int64 { return ranks[id-low] })
	}
	return ids
}

func relabel(lists [][]int64, label func(int64) int64) {
	for _, list := range lists {
		for i, id := range list {
			list[i] = label(id)
		}
	}
}

// nameTable numbers names in the order in which they first appear.
type nameTable struct{ numbers map[string]int64 }

func (t *nameTable) intern(name []byte) int64 {
	if number, ok := t.numbers[string(name)]; ok {
		return number
	}
	if !utf8.Valid(name) {
		return t.intern(fromWindows1252(name))
	}
	if noBreakSpace := []byte("\u00a0"); bytes.Contains(name, noBreakSpace) {
		return t.intern(bytes.ReplaceAll(name, noBreakSpace, []byte(" ")))
	}
	if t.numbers == nil {
		t.numbers = map[string]int64{}
	}
	number := int64(len(t.numbers))
	t.numbers[string(name)] = number
	return number
}

// renumber replaces the numbers from intern by the names' ranks, and returns the
// names in ascending order.
func (t *nameTable) renumber(lists ...[]int64) []string {
	names := slices.Sorted(maps.Keys(t.numbers))
	ranks := make([]int64, len(names))
	for rank, name := range names {
		ranks[t.numbers[name]] = int64(rank)
	}
	relabel(lists, func(number int64) int64 { return ranks[number] })
	return names
}

// fromWindows1252 decodes the encoding in which Excel saves CSV on Western
// systems. Its five unassigned bytes keep their value, so that names stay distinct.
func fromWindows1252(text []byte) []byte {
	decoded := make([]byte, 0, 2*len(text))
	for _, b := range text {
		c := charmap.Windows1252.DecodeByte(b)
		if c == utf8.RuneError {
			c = rune(b)
		}
		decoded = utf8.AppendRune(decoded, c)
	}
	return decoded
}
