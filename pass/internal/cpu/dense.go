package cpu

import (
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/bilinear"
)

const (
	// denseVectors of rows go through a shared fold together or, if it has no products, as many as leave it in registers.
	denseVectors, narrowVectors = 8, 2
	// denseItems go through its products at once.
	denseItems = 64
)

// A dense fold is a shared one with a row in each lane. All lanes take the same item, so
// nothing is gathered and no lanes are added up, and what is bilinear becomes matrix products.
type dense struct {
	*folder
	*bilinear.Fold
	// rows is the count of lanes.
	rows int64
	// begins and ends are buffers of each row's bounds, and low and high have those among the current items.
	begins, ends mlir.Value
	low, high    tensor
	// across has, with a lane for each row, the values of ofRow: those that the fold reads from its row.
	ofRow  []mlir.Value
	across map[mlir.Value]tensor
	// start and count are the current items'.
	start, count mlir.Value
	packed       map[packing]tensor
	scores       map[mlir.Operation]tensor
}

// lane copies the elements of a value in memory to one lane of a batch's, or back.
func lane(b std.Builder, plain, batched tensor, number mlir.Value, back bool) {
	one, all := plain.tile.(*memory), batched.tile.(*memory)
	repeat(b, plain.Shape.Elements(), func(b std.Builder, i mlir.Value) {
		at, across := sum(b, one.start, i), sum(b, all.start, scale(b, i, all.interleaved), number)
		if back {
			b.Store(b.Load(all.buffer, across, 1), one.buffer, at)
		} else {
			b.Store(b.Load(one.buffer, at, 1), all.buffer, across)
		}
	})
}

// denseFold runs a shared fold for the current tile of rows.
func (t *tiler) denseFold(b std.Builder, op mlir.Operation, found *bilinear.Fold) {
	outer, i64 := t.Schedule, b.Context().I64()
	d := &dense{folder: &folder{emitter: t.emitter}, Fold: found, rows: min(denseVectors*t.Lanes, 64), packed: map[packing]tensor{}, scores: map[mlir.Operation]tensor{}}
	products := len(d.Dots)+len(d.Linear) > 0
	if !products {
		d.rows = min(narrowVectors*t.Lanes, d.rows)
	}
	var fixed []mlir.Value
	d.across = map[mlir.Value]tensor{}
	for _, v := range reads(op) {
		if found.DependenceOf(v) == 0 {
			fixed = append(fixed, v)
			continue
		}
		held := gftensor.Type{DType: gftensor.Int64}
		if v.Type().IsTensor() {
			held = gftensor.TypeOf(v)
		}
		d.ofRow, d.across[v] = append(d.ofRow, v), t.batched(held, 1, d.rows)
	}
	d.begins, d.ends = t.allocate(gftensor.Int64, d.rows), t.allocate(gftensor.Int64, d.rows)
	b.Loop(b.Index(0), t.count, d.rows, func(b std.Builder, first mlir.Value) {
		// A lane past the last row repeats that.
		b.Loop(b.Index(0), b.Index(d.rows), 1, func(b std.Builder, number mlir.Value) {
			t.enterRow(b, b.Min(b.Add(first, number), b.Sub(t.count, b.Index(1))), reads(op))
			for _, v := range d.ofRow {
				if v.Type().IsTensor() {
					lane(b, t.inMemory(b, t.tensors[v]), d.across[v], number, false)
				} else {
					b.Store(b.IndexCast(t.indices[v].each[0], i64), d.across[v].tile.(*memory).buffer, number)
				}
			}
			for i, bounds := range []mlir.Value{d.begins, d.ends} {
				b.Store(b.IndexCast(t.indices[op.Operand(i)].each[0], i64), bounds, number)
			}
		})
		t.enterRow(b, first, fixed)
		d.bind(b, b.Index(0), d.rows)
		if t.batch, t.Unroll = d.rows, 1; !products {
			t.Unroll = outer.Unroll
		}
		d.folder = t.newFolder(b, op)
		d.run(b)
		t.batch, t.Schedule = 1, outer
		b.Loop(first, b.Min(b.Add(first, b.Index(d.rows)), t.count), 1, func(b std.Builder, slot mlir.Value) {
			for i, result := range op.Results() {
				lane(b, t.storage(result).part(b, d.state[i].Shape, slot), d.state[i], b.Sub(slot, first), true)
			}
		})
	})
}

// run takes the items from the first that any row has to the last.
func (d *dense) run(b std.Builder) {
	none := []mlir.Value{b.Index(1 << 62), b.Index(0)}
	extent := b.For(b.Index(0), b.Index(d.rows), b.Index(1), none, func(b std.Builder, row mlir.Value, extent []mlir.Value) []mlir.Value {
		return widened(b, extent, single(row).load(b, d.begins).each[0], single(row).load(b, d.ends).each[0], none)
	})
	d.takeItems = func(b std.Builder, begin, end mlir.Value) {
		b.Loop(begin, end, denseItems, func(b std.Builder, start mlir.Value) { d.take(b, start, b.Min(b.Sub(end, start), b.Index(denseItems))) })
	}
	if begin := b.Min(extent[0], extent[1]); d.Block > 0 && d.rounds() {
		d.Block *= 4 // Setting the state aside is dear here, and products add in blocks of their own.
		d.blocks(b, begin, extent[1])
	} else {
		d.takeItems(b, begin, extent[1])
	}
}

// widened returns an extent that also covers a range, unless that is empty.
func widened(b std.Builder, extent []mlir.Value, begin, end mlir.Value, none []mlir.Value) []mlir.Value {
	hasItems := b.Less(begin, end)
	return []mlir.Value{b.Min(extent[0], b.Select(hasItems, begin, none[0])), b.Max(extent[1], b.Select(hasItems, end, none[1]))}
}

// take joins up to denseItems items to the state.
func (d *dense) take(b std.Builder, start, count mlir.Value) {
	ctx := b.Context()
	within := func(bounds mlir.Value) tensor {
		v := b.Sub(b.Load(bounds, b.Index(0), d.rows), b.Widen(b.IndexCast(start, ctx.I64()), d.rows))
		v = b.Op("arith.trunci", std.WithElem(v.Type(), ctx.I32()), b.Min(b.Max(v, b.Like(v, 0)), b.Like(v, denseItems)))
		return d.stage(b, tensor{gftensor.Type{DType: gftensor.Int32}, &uniform{v}})
	}
	d.start, d.count, d.low, d.high = start, count, within(d.begins), within(d.ends)
	total := d.pack(b)
	if d.multiplyDots(b); len(d.Linear) > 0 {
		d.multiplyTerms(b, total)
	} else {
		d.eachItem(b, nil)
	}
}
