package cells

import (
	"github.com/graphfold/graphfold/internal/rt/cellindex"
	"github.com/graphfold/graphfold/internal/triton/internal/tile"
)

// A search looks for a key among the sorted ones from begin to end, which are i32.
type search struct {
	sought     key
	begin, end value
}

// bisect gives each search the first position whose key does not precede its own. None may
// cover 2^steps positions. As many as fit in registers advance together, so that their loads are under way at once.
func (k *kernel) bisect(keys, steps value, searches []search) (found []value) {
	const mostWords = 16
	if half := len(searches) / 2; int64(len(searches))*k.Words() > mostWords {
		return append(k.bisect(keys, steps, searches[:half]), k.bisect(keys, steps, searches[half:])...)
	}
	k.Scope(func() {
		var positions []*tile.Variable
		for _, s := range searches {
			positions = append(positions, k.variable(s.begin))
		}
		one, steps := k.Int(k.i32, 1), k.Resize(steps, k.i32)
		k.repeat(steps, func(step value) {
			stride := k.Op("arith.shli", one, k.Minus(k.Minus(steps, one), step))
			for i, s := range searches {
				next := k.Plus(positions[i].Value, stride)
				within := k.atMost(next, s.end)
				passed := k.And(within, k.precedes(k.loadKey(keys, k.Minus(next, one), within), s.sought))
				k.Set(positions[i], k.Select(passed, next, positions[i].Value))
			}
		})
		for _, position := range positions {
			found = append(found, position.Value)
		}
	})
	return found
}

// merge moves each key past those that precede it in the other stretches. Keys differ, so each gets a place of its own.
func (k *kernel) merge() {
	var count, lengthBits, keys, merged value
	k.start(k.Rows(), []*value{&count, &lengthBits}, buffer{&keys, k.i64}, buffer{&merged, k.i64})
	own, stretch := k.loadKey(keys, k.row, k.live), k.Op("arith.shrsi", k.row, lengthBits)
	startOf := func(stretch value) value { return k.min(k.Op("arith.shli", stretch, lengthBits), count) }
	first := k.And(stretch, k.I64(-cellindex.MergeWays))
	var searches []search
	for way := int64(1); way < cellindex.MergeWays; way++ {
		other := k.Plus(first, k.And(k.Plus(stretch, k.I64(way)), k.I64(cellindex.MergeWays-1)))
		searches = append(searches, search{own, k.Resize(startOf(other), k.i32), k.Resize(startOf(k.Plus(other, k.I64(1))), k.i32)})
	}
	place := k.Plus(startOf(first), k.Minus(k.row, startOf(stretch)))
	for i, position := range k.bisect(keys, k.Plus(lengthBits, k.I64(1)), searches) {
		place = k.Plus(place, k.Resize(k.Minus(position, searches[i].begin), k.i64))
	}
	k.storeKey(merged, place, own)
}

func (k *kernel) arrange() {
	var count, dimensions, keys, positions, ids, centres, coordinates value
	k.start(k.Rows(), []*value{&count, &dimensions},
		buffer{&keys, k.i64}, buffer{&positions, k.real}, buffer{&ids, k.i32}, buffer{&centres, k.real}, buffer{&coordinates, k.real})
	id := k.Resize(k.load(keys, k.at(k.row, k.I64(k.Words()), k.I64(k.Words()-1)), k.live), k.i32)
	k.store(ids, k.row, id, k.live)
	k.repeat(dimensions, func(axis value) {
		coordinate := k.load(positions, k.at(k.Resize(id, k.i64), dimensions, axis), k.live)
		k.store(centres, k.at(k.row, dimensions, axis), coordinate, k.live)
		k.store(coordinates, k.at(axis, count, k.row), coordinate, k.live)
	})
}
