package lower

import (
	"cmp"
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/internal/triton/internal/tile"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// index computes a row, an edge or a bound, as i64.
func (e *emitter) index(op mlir.Operation) tile.Value {
	x := func(i int) tile.Value { return e.indices[op.Operand(i)] }
	switch {
	case gfkernel.LoadIndex.Is(op) && e.lists[op.Operand(0)] != nil:
		return e.lists[op.Operand(0)](x(1))
	case gfkernel.LoadIndex.Is(op):
		return e.loadIndex(e.buffers[op.Operand(0)], x(1), e.live)
	case gfkernel.LoadClass.Is(op):
		return e.loadIndex(e.buffers[op.Operand(0)], x(2), e.live)
	case gfkernel.Locate.Is(op):
		return e.locate(e.buffers[op.Operand(0)], x(1))
	case op.Is("arith.constant"):
		return e.I64(op.Attr("value").Int())
	}
	return e.Op(op.Name(), x(0), x(1))
}

func (e *emitter) loadIndex(from buffer, at, mask tile.Value) tile.Value {
	return e.Resize(e.Load(e.Offset(from.pointer, at), mask), e.Context().I64())
}

// locate finds the bits of an edge's row, from the highest. Those beyond the count of rows cost no load.
func (e *emitter) locate(offsets buffer, edge tile.Value) tile.Value {
	const bits = 40
	rows := e.Minus(offsets.length, e.I64(1))
	return e.carry(e.I64(0), tile.Union(edge.Axes, e.live.Axes), e.I64(0), e.I64(bits), 1, func(row, bit tile.Value) tile.Value {
		further := e.Plus(row, e.Op("arith.shrui", e.I64(1<<(bits-1)), bit))
		exists := e.And(e.live, e.Less(further, rows))
		return e.Select(e.And(exists, e.Binary(std.Builder.LessEqual, e.loadIndex(offsets, further, exists), edge)), further, row)
	})
}

// check refuses the launches that a device cannot run. It keeps no list of hits, so a search can only feed folds over all of them.
func check(launch mlir.Operation) (err error) {
	if launch.Attr("tiling").IsNil() {
		return launch.Errorf("has no tiling; run gf-select-kernel-tiling first")
	}
	launch.Walk(func(op mlir.Operation) {
		if gfkernel.Search.Is(op) && !onlyFolded(op) {
			err = cmp.Or(err, op.Errorf("must feed only commutative folds over all of its hits to run on a device"))
		}
	})
	return err
}

func onlyFolded(search mlir.Operation) bool {
	count, hits := search.Result(0), search.Result(1)
	all := func(v mlir.Value, test func(user mlir.Operation) bool) bool {
		return !slices.ContainsFunc(v.Users(), func(user mlir.Operation) bool { return !test(user) })
	}
	readsHit := func(user mlir.Operation) bool { return gfkernel.LoadIndex.Is(user) && user.Operand(0) == hits }
	atHit := func(user mlir.Operation) bool { return readsHit(user.Operand(1).DefiningOp()) }
	return all(count, func(fold mlir.Operation) bool {
		begin := fold.Operand(0).DefiningOp()
		return gfkernel.Fold.Is(fold) && !fold.Attr("commutative").IsNil() && begin.Is("arith.constant") && begin.Attr("value").Int() == 0 &&
			all(fold.Region(0).First().Argument(0), readsHit)
	}) && all(hits, func(read mlir.Operation) bool {
		return gfkernel.Fold.Is(read.Parent()) && read.Parent().Operand(1) == count && read.Operand(1) == read.Block().Argument(0) &&
			all(read.Result(0), func(user mlir.Operation) bool { return slices.Contains(search.Results()[2:], user.Operand(0)) })
	}) && all(search.Result(2), atHit) && all(search.Result(3), atHit)
}
