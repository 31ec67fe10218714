package cells

import (
	"github.com/graphfold/graphfold/internal/rt/cellindex"
	"github.com/graphfold/graphfold/internal/triton/internal/tile"
	"github.com/graphfold/graphfold/mlir/std"
)

// bridged is the longest gap between two runs that joins them. Testing that many candidates costs less than starting a run.
const bridged = 16

// A finder builds Count or Fill.
type finder struct {
	*kernel
	// These are the parameters.
	dimensions, scale, reach, slack, sources, steps, excludeSelf, cells value
	axes                                                                [3]value
	rowKeys, centres, sourceKeys                                        value
	duals, limits, firstImages, shifts, counts, partials                value
	groups, runOffsets, runs                                            value

	label value
	// next is the number of each row's next run, as an i32.
	next *tile.Variable
}

// An image is what each row searches at one time, where it has one left.
type image struct{ number, unshifted, live value }

func (k *kernel) runs() {
	f := &finder{kernel: k}
	f.declare()
	if k.LabelBytes > 0 {
		f.label = k.load(f.rowKeys, k.Scale(k.row, k.Words()), k.live)
	}
	first := k.I64(0)
	if !k.Periodic {
		first = k.Scale(k.row, k.MostRuns())
	} else if k.Step == cellindex.Fill {
		first = k.Plus(k.load(f.partials, k.program, everywhere), k.load(f.counts, k.row, k.live))
	}
	first = k.Resize(first, k.i32)
	if f.next = k.variable(first); k.Periodic {
		f.eachImage(f.searchImage)
	} else {
		f.searchImage(image{k.I64(0), everywhere, k.live})
	}
	if k.Step == cellindex.Count {
		count := k.Resize(f.next.Value, k.i64)
		k.store(f.counts, k.row, k.sumBefore(count), k.live)
		k.store(f.partials, k.program, k.Reduce(count, std.Builder.Add, k.lanes), everywhere)
		return
	}
	group := k.Scale(k.row, 2)
	k.store(f.groups, k.row, k.Resize(group, k.i32), k.live)
	k.store(f.runOffsets, group, first, k.live)
	k.store(f.runOffsets, k.Plus(group, k.I64(1)), f.next.Value, k.live)
}

func (f *finder) declare() {
	buffers := []buffer{{&f.rowKeys, f.i64}, {&f.centres, f.real}, {&f.sourceKeys, f.i64}}
	if f.Periodic {
		buffers = append(buffers, []buffer{{&f.duals, f.f64}, {&f.limits, f.f64}, {&f.firstImages, f.i64}, {&f.shifts, f.real}, {&f.counts, f.i64}, {&f.partials, f.i64}}...)
	}
	if f.Step == cellindex.Fill {
		buffers = append(buffers, []buffer{{&f.groups, f.i32}, {&f.runOffsets, f.i32}, {&f.runs, f.i64}}...)
	}
	f.start(f.Rows(), []*value{
		new(value), &f.dimensions, &f.axes[0], &f.axes[1], &f.axes[2], &f.scale, &f.reach, &f.slack, &f.sources, &f.steps, &f.excludeSelf, &f.cells,
	}, buffers...)
}

// eachImage visits the images that can come within reach of each row.
func (f *finder) eachImage(visit func(image)) {
	cell, _ := f.cellOf(f.label, f.cells)
	// choices returns the first image along an axis, how many there are, and the most that the tables have.
	choices := func(axis value) (first, count, limit value) {
		row := f.at(cell, f.dimensions, axis)
		least, most := f.fractions(f.centres, f.dimensions, f.duals, row)
		margin := f.load(f.limits, f.Scale(row, 2), everywhere)
		limit = f.floor(f.load(f.limits, f.Plus(f.Scale(row, 2), f.I64(1)), everywhere))
		first = f.Minus(f.I64(0), f.min(limit, f.floor(f.sub(f.add(f.number(1), margin), least))))
		last := f.min(limit, f.floor(f.add(most, margin)))
		return first, f.Resize(f.max(f.Plus(f.Minus(last, first), f.I64(1)), f.I64(1)), f.i32), limit
	}
	// A cell has fewer than 2^31 images, and 64 bits would be slow to divide.
	images := f.variable(f.Resize(f.oneIf(f.live), f.i32))
	f.repeat(f.dimensions, func(axis value) {
		_, count, _ := choices(axis)
		f.Set(images, f.Times(images.Value, count))
	})
	f.repeat(f.Reduce(images.Value, std.Builder.Max, f.lanes), func(i value) {
		var next image
		f.Scope(func() {
			rest, number, moves := f.variable(i), f.variable(f.I64(0)), f.variable(f.I64(0))
			f.repeat(f.dimensions, func(axis value) {
				first, count, limit := choices(axis)
				whole := f.Plus(first, f.Resize(f.Op("arith.remui", rest.Value, count), f.i64))
				f.Set(rest, f.Op("arith.divui", rest.Value, count))
				f.Set(number, f.at(number.Value, f.Plus(f.Scale(limit, 2), f.I64(1)), f.Plus(whole, limit)))
				f.Set(moves, f.or(moves.Value, whole))
			})
			next = image{f.Plus(f.load(f.firstImages, cell, everywhere), number.Value), f.Equal(moves.Value, f.I64(0)), f.Less(i, images.Value)}
		})
		visit(next)
	})
}

// bounds returns, as float64s, the least and the greatest coordinate that a source of an image can have on an axis.
func (f *finder) bounds(in image, axis value) (low, high value) {
	centre, shift := f.widened(f.load(f.centres, f.at(f.row, f.dimensions, axis), f.live)), f.number(0)
	if f.Periodic {
		shift = f.widened(f.load(f.shifts, f.at(in.number, f.dimensions, axis), in.live))
	}
	reach := f.asFloat(f.reach)
	reach = f.add(reach, f.mul(f.asFloat(f.slack), f.add(reach, f.abs(shift))))
	return f.sub(centre, f.add(shift, reach)), f.sub(centre, f.sub(shift, reach))
}

// searchImage adds the runs of one image. They come in the order of their positions, so none overlap when gaps are bridged.
func (f *finder) searchImage(in image) {
	first, last, widths := [2]value{f.I64(0), f.I64(0)}, [2]value{f.I64(0), f.I64(0)}, [2]int64{1, 1}
	for i := range first {
		if f.hasColumns(i) {
			low, high := f.bounds(in, f.axes[i])
			first[i], last[i], widths[i] = f.column(low, f.asFloat(f.scale)), f.column(high, f.asFloat(f.scale)), 3
		}
	}
	low, high := f.bounds(in, f.axes[2])
	if !f.Wide { // Rounding a bound passes no float32.
		low, high = f.Convert("arith.truncf", low, f.real), f.Convert("arith.truncf", high, f.real)
	}
	low, high = f.ordinal(low), f.ordinal(high)

	zero := f.Int(f.i32, 0)
	open := &openRun{f, in, f.variable(zero), f.variable(zero)}
	f.repeat(f.I64(widths[0]), func(across value) {
		var searches []search
		for i := range widths[1] {
			columns := [2]value{f.Plus(first[0], across), f.Plus(first[1], f.I64(i))}
			end := f.OrZero(f.And(in.live, f.atMost(columns[0], last[0]), f.atMost(columns[1], last[1])), f.Resize(f.sources, f.i32))
			const pastEveryID = 1 << 31
			searches = append(searches, search{f.key(f.label, columns, low, f.I64(0)), zero, end}, search{f.key(f.label, columns, high, f.I64(pastEveryID)), zero, end})
		}
		for found := f.bisect(f.sourceKeys, f.steps, searches); len(found) > 0; found = found[2:] {
			open.add(found[0], found[1])
		}
	})
	open.write(everywhere)
}

// An openRun is the last run of each row, which the next may yet extend. It starts empty.
type openRun struct {
	f          *finder
	in         image
	begin, end *tile.Variable
}

func (r *openRun) add(begin, end value) {
	f := r.f
	joins := f.And(f.Less(r.begin.Value, r.end.Value), f.atMost(f.Minus(begin, r.end.Value), f.Int(f.i32, bridged)))
	starts := f.And(f.Less(begin, end), f.not(joins))
	r.write(starts)
	f.Set(r.begin, f.Select(starts, begin, r.begin.Value))
	f.Set(r.end, f.Select(f.Less(begin, end), end, r.end.Value))
}

func (r *openRun) write(where value) {
	f := r.f
	where = f.And(where, f.Less(r.begin.Value, r.end.Value))
	if f.Step == cellindex.Fill {
		first := f.Scale(f.Resize(f.next.Value, f.i64), 2)
		f.store(f.runs, first, f.joined(r.end.Value, r.begin.Value), where)
		f.store(f.runs, f.Plus(first, f.I64(1)), f.joined(f.OrZero(r.in.unshifted, f.excludeSelf), r.in.number), where)
	}
	f.Set(f.next, f.Plus(f.next.Value, f.Resize(f.oneIf(where), f.i32)))
}
