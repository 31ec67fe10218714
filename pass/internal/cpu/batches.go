package cpu

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// rowBatches returns the numbers of rows that go across the lanes at once, the largest first and 1 last.
func (e *emitter) rowBatches(row mlir.Block) []int64 {
	const narrower = 4
	switch {
	case e.Axis != gfkernel.Rows || e.Lanes == 1:
		return []int64{1}
	case slices.ContainsFunc(row.Operations(), gfkernel.LoadClass.Is) && e.Lanes >= 4*narrower:
		return []int64{e.Lanes, e.Lanes / narrower, 1}
	}
	return []int64{e.Lanes, 1}
}

func (e *emitter) rows(b std.Builder, row mlir.Block, begin, end mlir.Value) {
	class := slices.IndexFunc(row.Operations(), gfkernel.LoadClass.Is)
	switch batches := e.rowBatches(row); {
	case len(batches) > 1 && class >= 0:
		e.runs(b, row, e.buffers[row.Operations()[class].Operand(1)], begin, end)
	case len(batches) > 1:
		// Masked stores are slow on many CPUs, so the last rows go one at a time.
		tail := endOfBatches(b, begin, end, e.Lanes)
		b.Loop(begin, tail, e.Lanes, func(b std.Builder, i mlir.Value) { e.rowBatch(b, row, i, e.Lanes) })
		b.Loop(tail, end, 1, func(b std.Builder, i mlir.Value) { e.rowBatch(b, row, i, 1) })
	case !e.tiles(b, &loop{index: row.Argument(0), ops: edit.Body(row)}, nil, begin, end):
		b.Loop(begin, end, 1, func(b std.Builder, i mlir.Value) { e.rowBatch(b, row, i, 1) })
	}
}

func (e *emitter) rowBatch(b std.Builder, row mlir.Block, first mlir.Value, batch int64) {
	e.batch, e.indices[row.Argument(0)] = batch, consecutive(b, first, batch, mlir.Value{})
	e.block(b, row)
	e.batch = 1
}

// endOfBatches returns where the last whole batch of a range ends.
func endOfBatches(b std.Builder, begin, end mlir.Value, batch int64) mlir.Value {
	return b.Add(begin, b.And(b.Sub(end, begin), b.Index(-batch)))
}

// runs takes each run of rows of one class in the largest batches that fit in it. The last
// overlaps the one before: it stores the same values again, and adds only its new rows to the totals.
func (e *emitter) runs(b std.Builder, row mlir.Block, spans, begin, end mlir.Value) {
	period, batches := b.Max(b.Len(spans), b.Index(1)), e.rowBatches(row)
	inRange := func(b std.Builder, at []mlir.Value) mlir.Value { return b.Less(at[0], end) }
	b.While([]mlir.Value{begin, b.Op("arith.remsi", begin.Type(), begin, period)}, inRange, func(b std.Builder, at []mlir.Value) []mlir.Value {
		first, column := at[0], at[1]
		length := b.Min(single(column).load(b, spans).each[0], b.Sub(end, first))
		stop := b.Add(first, length)
		for i, batch := range batches {
			suits := b.LessEqual(b.Index(batch), length)
			if i > 0 {
				suits = b.And(suits, b.Less(length, b.Index(batches[i-1])))
			}
			b.Loop(first, b.Select(suits, stop, first), batch, func(b std.Builder, next mlir.Value) {
				start := b.Min(next, b.Sub(stop, b.Index(batch)))
				if batch > 1 {
					e.newRows = lanesFrom(b, b.Sub(next, start), batch)
				}
				e.rowBatch(b, row, start, batch)
				e.newRows = mlir.Value{}
			})
		}
		column = b.Add(column, length)
		return []mlir.Value{stop, b.Select(b.Less(column, period), column, b.Index(0))}
	})
}
