package format

import (
	"hash/maphash"
	"slices"
)

// A span is the place of a name in a block: its start, and its length in the low bits.
const spanLengthBits = 24

func spanOf(start, end int) int64 { return int64(start)<<spanLengthBits | int64(end-start) }

func spanned(text []byte, span int64) []byte {
	return text[span>>spanLengthBits:][:span&(1<<spanLengthBits-1)]
}

// A nameCache remembers what a nameTable gave for short names. A look-up misses the processor's cache once,
// where a map's does three times, and the misses of a batch overlap.
type nameCache struct {
	slots []nameSlot
	used  int
	seed  maphash.Seed
}

// A shortName is padded with zeros, which no name has. That of a free slot is empty.
type shortName [24]byte

type nameSlot struct {
	name   shortName
	number int64
}

// number replaces each span by the table's number for its name.
func (c *nameCache) number(spans []int64, text []byte, table *nameTable) {
	if c.slots == nil {
		c.slots, c.seed = make([]nameSlot, 16), maphash.MakeSeed()
	}
	const batchLength = 64
	for batch := range slices.Chunk(spans, batchLength) {
		var names [batchLength]shortName
		var homes [batchLength]uint64
		var guesses [batchLength]nameSlot
		for i, span := range batch {
			copy(names[i][:], spanned(text, span))
			homes[i] = c.home(names[i])
		}
		for i := range batch {
			guesses[i] = c.slots[homes[i]]
		}
		for i, span := range batch {
			switch name := spanned(text, span); {
			case len(name) > len(shortName{}):
				batch[i] = table.intern(name)
			case guesses[i].name == names[i]:
				batch[i] = guesses[i].number
			default:
				slot := c.find(names[i])
				if slot.name[0] == 0 {
					*slot, c.used = nameSlot{names[i], table.intern(name)}, c.used+1
				}
				if batch[i] = slot.number; 2*c.used > len(c.slots) {
					c.grow()
				}
			}
		}
	}
}

func (c *nameCache) home(name shortName) uint64 {
	return maphash.Bytes(c.seed, name[:]) & uint64(len(c.slots)-1)
}

// find returns the name's slot, or the free one where it belongs.
func (c *nameCache) find(name shortName) *nameSlot {
	for at := c.home(name); ; at = (at + 1) & uint64(len(c.slots)-1) {
		if slot := &c.slots[at]; slot.name[0] == 0 || slot.name == name {
			return slot
		}
	}
}

func (c *nameCache) grow() {
	full := c.slots
	c.slots = newSlice[nameSlot](2 * len(full))
	for _, slot := range full {
		if slot.name[0] != 0 {
			*c.find(slot.name) = slot
		}
	}
}
