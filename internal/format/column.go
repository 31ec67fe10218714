package format

// A column is one value for each entry of a file. It keeps them all, or hands them to a drain a piece at a time.
type column[T any] struct {
	items   []T
	drain   func([]T)
	drained int
}

// drainLength is the length of the pieces that a drain gets.
const drainLength = 8192

func (c *column[T]) len() int { return c.drained + len(c.items) }

func (c *column[T]) add(item T) {
	if c.drain != nil && len(c.items) == drainLength {
		c.flush()
	}
	c.items = appendDoubling(c.items, item)
}

// addAll takes an estimate of the final length, or 0. That spares copying, but is trusted only in proportion to the data.
func (c *column[T]) addAll(items []T, expected int) {
	const trust = 32
	if needed := len(c.items) + len(items); c.drain == nil && needed > cap(c.items) {
		for expected > trust*needed {
			expected /= trust / 2
		}
		if expected < needed+needed/4 {
			expected = 2 * needed
		}
		c.reserve(expected - len(c.items))
	}
	for c.drain != nil && len(c.items)+len(items) > drainLength {
		room := drainLength - len(c.items)
		c.items, items = append(c.items, items[:room]...), items[room:]
		c.flush()
	}
	c.items = append(c.items, items...)
}

func (c *column[T]) flush() {
	if len(c.items) > 0 {
		c.drain(c.items)
	}
	c.drained, c.items = c.len(), c.items[:0]
}

// reserve makes room for items that are known to come.
func (c *column[T]) reserve(n int) {
	if c.drain == nil && len(c.items)+n > cap(c.items) {
		c.items = withCapacity(c.items, len(c.items)+n)
	}
}
