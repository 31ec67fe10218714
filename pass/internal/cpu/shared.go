package cpu

import (
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

const (
	// sharedItems are taken by each row of a tile while they are in the cache.
	sharedItems = 128
	// A row of more than longRow items takes them at once, since adding up that many blocks would lose precision.
	longRow = 256 * sharedItems
)

// enterRow binds some values for the row in one slot of the tile.
func (t *tiler) enterRow(b std.Builder, slot mlir.Value, values []mlir.Value) {
	t.indices[t.index] = single(b.Add(t.first, slot))
	provided := map[mlir.Value]bool{}
	for _, v := range values {
		t.provide(b, v, -1, slot, provided)
	}
}

// sharedFold runs a fold for a tile of rows that have many items in common, a
// block of items at a time. Blocks lie at fixed places, so a row's bits do not depend on its tile.
func (t *tiler) sharedFold(b std.Builder, op mlir.Operation) {
	if t.shared[op].AcrossRows() {
		t.denseFold(b, op, t.shared[op])
		return
	}
	enter := func(b std.Builder, slot mlir.Value, values []mlir.Value) (begin, end mlir.Value, state []tensor) {
		t.enterRow(b, slot, values)
		state = edit.Map(op.Results(), func(v mlir.Value) tensor { return t.storage(v).part(b, t.storage(v).Shape, slot) })
		return t.indices[op.Operand(0)].each[0], t.indices[op.Operand(1)].each[0], state
	}
	none := []mlir.Value{b.Index(1 << 62), b.Index(0)}
	extent := b.For(b.Index(0), t.count, b.Index(1), none, func(b std.Builder, slot mlir.Value, extent []mlir.Value) []mlir.Value {
		begin, end, state := enter(b, slot, op.Operands())
		t.assign(b, state, t.lookUp(op.Operands()[2:]))
		return widened(b, extent, begin, end, none)
	})
	b.Loop(b.And(extent[0], b.Index(-sharedItems)), extent[1], sharedItems, func(b std.Builder, first mlir.Value) {
		stop := b.Add(first, b.Index(sharedItems))
		b.Loop(b.Index(0), t.count, 1, func(b std.Builder, slot mlir.Value) {
			begin, end, state := enter(b, slot, reads(op))
			long, from := b.Less(b.Index(longRow), b.Sub(end, begin)), b.Max(begin, first)
			whole := b.Select(b.And(b.Equal(from, begin), b.Less(begin, stop)), end, from)
			to := b.Select(long, whole, b.Min(end, stop))
			b.If(b.Less(from, to), func(b std.Builder) {
				f := t.foldOver(b, op, from, to)
				f.update(b, state, f.state, mlir.Value{})
				t.assign(b, state, f.state)
			})
		})
	})
}
