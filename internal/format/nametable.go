package format

import (
	"bytes"
	"hash/fnv"
	"maps"
	"math/bits"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// nameTable numbers names in the order in which they first appear.
type nameTable struct {
	numbers map[string]int64
	// limit, unless 0, bounds bytes, the memory that the table comes to. Past it, further names are only counted in excess.
	limit, bytes int64
	excess       *nameSample
}

// nameCost is the memory of a name, with what ranked makes of it and the collector's slack.
func nameCost(name []byte) int64 { return 160 + 2*int64(len(name)) }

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
	name = norm.NFC.Bytes(name) // macOS may write an accent apart from its letter
	if number, ok := t.numbers[string(name)]; ok {
		return number
	}
	if t.excess == nil && t.limit > 0 && t.bytes+nameCost(name) > t.limit {
		t.excess = &nameSample{costs: map[uint64]int64{}}
	}
	if t.excess != nil {
		t.excess.add(name)
		return 0
	}
	if t.numbers == nil {
		t.numbers = map[string]int64{}
	}
	number := int64(len(t.numbers))
	t.numbers[string(name)], t.bytes = number, t.bytes+nameCost(name)
	took(nameCost(name))
	return number
}

func (t *nameTable) checkFits() error {
	if t.excess == nil {
		return nil
	}
	return &TooManyNames{t.bytes + t.excess.estimate()}
}

// ranked returns the names in ascending order, and the rank of each number from intern. Both are nil if there are none.
func (t *nameTable) ranked() (names []string, ranks []int64) {
	if len(t.numbers) == 0 {
		return nil, nil
	}
	names, ranks = slices.AppendSeq(newSlice[string](len(t.numbers))[:0], maps.Keys(t.numbers)), newSlice[int64](len(t.numbers))
	slices.Sort(names)
	for rank, name := range names {
		ranks[t.numbers[name]] = int64(rank)
	}
	return names, ranks
}

// A nameSample estimates the cost of distinct names from those whose hash starts with so many zeros.
type nameSample struct {
	zeros int
	costs map[uint64]int64
}

func (s *nameSample) add(name []byte) {
	const capacity, golden = 4096, 0x9e3779b97f4a7c15
	hash := fnv.New64a()
	_, _ = hash.Write(name) // It never fails.
	if key := hash.Sum64() * golden; bits.LeadingZeros64(key) >= s.zeros {
		s.costs[key] = nameCost(name)
	}
	if len(s.costs) > capacity {
		s.zeros++
		maps.DeleteFunc(s.costs, func(key uint64, _ int64) bool { return bits.LeadingZeros64(key) < s.zeros })
	}
}

// estimate adds an eighth, which is over five standard deviations.
func (s *nameSample) estimate() (total int64) {
	for _, cost := range s.costs {
		total += cost << s.zeros
	}
	return total + total/8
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
