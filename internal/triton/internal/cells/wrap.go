package cells

import (
	"math"

	"github.com/graphfold/graphfold/internal/rt/spatial"
)

// labelOf returns the label of each lane's point as an i64, or nothing if there are none.
func (k *kernel) labelOf(labels value) value {
	if k.LabelBytes == 0 {
		return value{}
	}
	return k.Resize(k.load(labels, k.row, k.live), k.i64)
}

// cellOf returns the cell of a label, and where there is one.
func (k *kernel) cellOf(label, cells value) (cell, exists value) {
	shared := k.Equal(cells, k.I64(1))
	if label.IsNil() {
		return k.I64(0), shared
	}
	own := k.Below(label, cells)
	return k.OrZero(own, label), k.or(shared, own)
}

// fractions bounds one fractional coordinate of each lane's point. dual is a row of duals.
// It rounds as package spatial does, so that the two wrap every point alike.
func (k *kernel) fractions(points, dimensions, duals, dual value) (least, most value) {
	k.Scope(func() {
		sum, size := k.variable(k.number(0)), k.variable(k.number(0))
		k.repeat(dimensions, func(a value) {
			term := k.mul(k.load(duals, k.at(dual, dimensions, a), everywhere), k.widened(k.load(points, k.at(k.row, dimensions, a), k.live)))
			k.Set(sum, k.add(sum.Value, term))
			k.Set(size, k.add(k.add(size.Value, k.abs(term)), k.abs(term)))
		})
		rounding := k.mul(k.mul(size.Value, k.Convert("arith.sitofp", dimensions, k.f64)), k.number(0x1p-52))
		least, most = k.sub(sum.Value, rounding), k.add(sum.Value, rounding)
	})
	return least, most
}

func (k *kernel) wrap() {
	var count, dimensions, cells, firstPartial, positions, labels, vectors, duals, wraps, wrapped, partials value
	k.start(k.Rows(), []*value{&count, &dimensions, &cells, &firstPartial}, buffer{&positions, k.real}, buffer{&labels, k.label},
		buffer{&vectors, k.real}, buffer{&duals, k.f64}, buffer{&wraps, k.i32}, buffer{&wrapped, k.real}, buffer{&partials, k.i64})
	cell, exists := k.cellOf(k.labelOf(labels), cells)
	// A coordinate that is not finite makes every fraction so, which fails the comparisons.
	good := k.variable(exists)
	k.repeat(dimensions, func(axis value) {
		least, most := k.fractions(positions, dimensions, duals, k.at(cell, dimensions, axis))
		middle := k.add(k.mul(least, k.number(0.5)), k.mul(most, k.number(0.5)))
		inside := k.And(k.atMost(k.number(-spatial.FaceTolerance), middle), k.atMost(middle, k.number(1+spatial.FaceTolerance)))
		fits := k.And(k.atMost(k.number(-math.MaxInt32), middle), k.Less(middle, k.number(math.MaxInt32+1)))
		k.store(wraps, k.at(k.row, dimensions, axis), k.Resize(k.floor(k.OrZero(k.And(fits, k.not(inside)), middle)), k.i32), k.live)
		k.Set(good, k.And(good.Value, fits))
	})
	k.Barrier()
	k.repeat(dimensions, func(a value) {
		moved := k.variable(k.Int(k.real, 0))
		k.repeat(dimensions, func(axis value) {
			times := k.Convert("arith.sitofp", k.load(wraps, k.at(k.row, dimensions, axis), k.live), k.real)
			k.Set(moved, k.add(moved.Value, k.mul(times, k.load(vectors, k.at(k.at(cell, dimensions, axis), dimensions, a), everywhere))))
		})
		own := k.at(k.row, dimensions, a)
		k.store(wrapped, own, k.sub(k.load(positions, own, k.live), moved.Value), k.live)
	})
	k.Barrier()
	overhang := k.variable(k.number(0))
	k.repeat(dimensions, func(axis value) {
		least, most := k.fractions(wrapped, dimensions, duals, k.at(cell, dimensions, axis))
		k.Set(overhang, k.max(overhang.Value, k.max(k.sub(k.number(0), least), k.sub(most, k.number(1)))))
	})
	worst := k.Select(k.And(good.Value, k.atMost(overhang.Value, k.number(spatial.MostOverhang))), overhang.Value, k.number(math.Inf(1)))
	k.report(partials, firstPartial, k.OrZero(k.live, k.Convert("arith.bitcast", worst, k.i64)))
}
