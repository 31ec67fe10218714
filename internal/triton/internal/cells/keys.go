package cells

import (
	"math"

	"github.com/graphfold/graphfold/mlir/std"
)

// A key is words that compare in order. cellindex.Kernel.Words says what they hold.
type key []value

func (k *kernel) key(label value, columns [2]value, along, id value) (words key) {
	if !label.IsNil() {
		words = key{label}
	}
	if k.Wide {
		return append(words, columns[0], columns[1], along, id)
	}
	return append(words, k.joined(columns[0], columns[1]), k.joined(along, id))
}

func (k *kernel) loadKey(keys, position, mask value) (words key) {
	first := k.Offset(keys, k.Scale(k.Resize(position, k.i64), k.Words()))
	for i := range k.Words() {
		words = append(words, k.load(first, k.I64(i), mask))
	}
	return words
}

func (k *kernel) storeKey(keys, position value, words key) {
	first := k.Offset(keys, k.Scale(position, k.Words()))
	for i, word := range words {
		k.store(first, k.I64(int64(i)), word, k.live)
	}
}

func (k *kernel) precedes(x, y key) value {
	if len(x) == 1 {
		return k.Less(x[0], y[0])
	}
	return k.or(k.Less(x[0], y[0]), k.And(k.Equal(x[0], y[0]), k.precedes(x[1:], y[1:])))
}

// column numbers the column of a float64 coordinate. The number never falls as the coordinate grows. Columns are
// 1/scale wide near the origin, and far from it grow as the gaps between floats do, so that all numbers fit in a key.
func (k *kernel) column(coordinate, scale value) value {
	even := 23 // There are 2^even columns before they first widen.
	if k.Wide {
		even = 40
	}
	origin := math.Ldexp(1, even)
	// An infinite cutoff has the scale 0.
	distance := k.mul(k.min(k.abs(coordinate), k.number(math.MaxFloat64)), scale)
	steps := k.sub(k.Convert("arith.bitcast", k.add(distance, k.number(origin)), k.i64), k.I64(int64(math.Float64bits(origin))))
	number := k.Op("arith.shrsi", steps, k.I64(int64(52-even)))
	return k.Select(k.Less(k.mul(coordinate, scale), k.number(0)), k.sub(k.I64(-1), number), number)
}

// ordinal returns an i64 that is in the order of a coordinate, and the same for both zeros.
func (k *kernel) ordinal(coordinate value) value {
	size := k.Resize(k.Convert("arith.bitcast", k.abs(coordinate), k.Context().IntType(k.real.BitWidth())), k.i64)
	return k.Select(k.Less(coordinate, k.Like(coordinate, 0)), k.sub(k.I64(0), size), size)
}

// hasColumns reports whether the first or the second axis is cut into columns.
func (k *kernel) hasColumns(axis int) bool { return int64(axis) >= 2-k.Columns }

func (k *kernel) keys() {
	var count, dimensions, scale, firstPartial, positions, labels, keys, partials value
	var axes [3]value
	k.start(k.Rows(), []*value{&count, &dimensions, &axes[0], &axes[1], &axes[2], &scale, &firstPartial},
		buffer{&positions, k.real}, buffer{&labels, k.label}, buffer{&keys, k.i64}, buffer{&partials, k.i64})
	coordinate := func(axis value) value { return k.load(positions, k.at(k.row, dimensions, axis), k.live) }
	columns := [2]value{k.I64(0), k.I64(0)}
	for i := range columns {
		if k.hasColumns(i) {
			columns[i] = k.column(k.widened(coordinate(axes[i])), k.asFloat(scale))
		}
	}
	k.storeKey(keys, k.row, k.key(k.labelOf(labels), columns, k.ordinal(coordinate(axes[2])), k.row))

	bad := k.variable(k.I64(0))
	k.repeat(dimensions, func(axis value) {
		finite := k.Less(k.widened(k.abs(coordinate(axis))), k.number(math.Inf(1)))
		k.Set(bad, k.Select(finite, bad.Value, k.I64(1)))
	})
	k.report(partials, firstPartial, bad.Value)
}

// crowding has a program for each axis, and a pair of points for each lane.
func (k *kernel) crowding() {
	const pairs = 1024
	var dimensions, count, reach, positions, counts value
	k.start(pairs, []*value{&dimensions, &count, &reach}, buffer{&positions, k.real}, buffer{&counts, k.i64})
	sample := func(prime int64) value {
		point := k.Op("arith.remsi", k.Scale(k.Range(k.lanes, k.i64), prime), count)
		return k.widened(k.load(positions, k.at(point, dimensions, k.program), everywhere))
	}
	near := k.atMost(k.abs(k.sub(sample(2654435761), sample(2246822519))), k.asFloat(reach))
	k.store(counts, k.program, k.Reduce(k.oneIf(near), std.Builder.Add, k.lanes), everywhere)
}
