package spatial

import (
	"cmp"
	"maps"
	"slices"
	"sort"
)

// A span is the positions [begin, end).
type span struct{ begin, end int }

func (s span) size() int { return s.end - s.begin }

// A batch is the points of one label. It is never empty.
type batch struct {
	span
	label int64
}

// batches are sorted by label and cover all positions.
type batches []batch

// groupByLabel returns the batches of n points, and the id at each position,
// ascending within a batch. The ids are nil if the points are in order already.
func groupByLabel(labels []int64, n int, temporary *arena) (found batches, ids []int32) {
	if labels == nil && n > 0 {
		return batches{{span: span{0, n}}}, nil
	}
	if slices.IsSorted(labels) {
		for i, label := range labels {
			if i == 0 || label != labels[i-1] {
				found = append(found, batch{span{i, i}, label})
			}
			found[len(found)-1].end++
		}
		return found, nil
	}
	if _, ids = allocate[int32](temporary, n); ids == nil {
		return nil, nil
	}
	next := map[int64]int{}
	for _, label := range labels {
		next[label]++
	}
	begin := 0
	for _, label := range slices.Sorted(maps.Keys(next)) {
		end := begin + next[label]
		found = append(found, batch{span{begin, end}, label})
		next[label], begin = begin, end
	}
	for id, label := range labels {
		ids[next[label]] = int32(id)
		next[label]++
	}
	return found, ids
}

// at returns the number of the batch that holds a position.
func (bs batches) at(position int) int {
	return sort.Search(len(bs), func(b int) bool { return bs[b].end > position })
}

// labelled returns the number of the batch with a label.
func (bs batches) labelled(label int64) (int, bool) {
	return slices.BinarySearchFunc(bs, label, func(b batch, label int64) int { return cmp.Compare(b.label, label) })
}

// idAt reads a list of ids from groupByLabel.
func idAt(ids []int32, position int) int {
	if ids == nil {
		return position
	}
	return int(ids[position])
}
