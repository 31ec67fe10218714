package cpu

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A tiler emits a loop that has been cut into phases.
type tiler struct {
	*emitter
	*loop
	// folder owns the state, if there is one.
	folder *folder
	// stored holds, for the items of the current tile in order, the values that cross phases.
	stored map[mlir.Value]tensor
	// first and count are those of the current tile's items.
	first, count mlir.Value
}

// tiles runs the items [begin, end) of a loop a tile at a time. It emits nothing, and reports false, if that gains nothing.
func (e *emitter) tiles(b std.Builder, l *loop, f *folder, begin, end mlir.Value) bool {
	if e.Tile == 0 || e.batch > 1 || !l.cut(e.Schedule) {
		return false
	}
	t := tiler{emitter: e, loop: l, folder: f, stored: map[mlir.Value]tensor{}}
	b.Loop(begin, end, e.Tile, func(b std.Builder, first mlir.Value) {
		t.first, t.count = first, b.Min(b.Sub(end, first), b.Index(e.Tile))
		for phase := range l.last + 1 {
			ops := slices.DeleteFunc(slices.Clone(l.ops), func(op mlir.Operation) bool { return l.phase[op] != phase })
			if phase%2 == 0 {
				b.Loop(b.Index(0), t.count, 1, func(b std.Builder, slot mlir.Value) { t.item(b, phase, ops, slot) })
				continue
			}
			for _, op := range ops {
				t.tileOp(std.On(b.At(op.Location())), op)
			}
		}
	})
	return true
}

// storage returns room for a value of each item, and for the whole groups and vectors that ops on tiles work in.
func (t *tiler) storage(v mlir.Value) tensor {
	if _, ok := t.stored[v]; !ok {
		one := gftensor.TypeOf(v)
		buffer := t.allocate(one.DType, (t.Tile+maxGroupRows)*one.Shape.Elements()+interleaved*t.Lanes)
		t.stored[v] = tensor{one, &memory{buffer: buffer, dtype: one.DType, interleaved: 1}}
	}
	return t.stored[v]
}

// provide binds a value for the current phase, once, unless the phase computes it.
func (t *tiler) provide(b std.Builder, v mlir.Value, phase int, slot mlir.Value, provided map[mlir.Value]bool) {
	own, computed := t.phaseOf(v)
	switch original := t.resolve(v); {
	case original != v:
		t.provide(b, original, phase, slot, provided)
		t.tensors[v] = t.tensors[original]
	case provided[v]:
	case t.isFree(v):
		for _, operand := range v.DefiningOp().Operands() {
			t.provide(b, operand, phase, slot, provided)
		}
		t.op(std.On(b.At(v.Location())), v.DefiningOp())
		for _, result := range v.DefiningOp().Results() {
			provided[result] = true
		}
	case computed && own != phase:
		t.tensors[v] = t.stored[v].part(b, t.stored[v].Shape, slot)
	}
	provided[v] = true
}

// item emits a phase that goes item by item, for the item in one slot of the tile.
func (t *tiler) item(b std.Builder, phase int, ops []mlir.Operation, slot mlir.Value) {
	at, provided := b.Add(t.first, slot), map[mlir.Value]bool{}
	t.indices[t.index] = single(at)
	provide := func(values ...mlir.Value) {
		for _, v := range values {
			t.provide(b, v, phase, slot, provided)
		}
	}
	store := func(v mlir.Value) tensor {
		place := t.storage(v).part(b, gftensor.TypeOf(v).Shape, slot)
		t.copy(b, place, t.tensors[v])
		return place
	}
	if t.folder != nil {
		t.folder.prefetch(b, at, phase/2, t.last/2+1)
	}
	changing := edit.Where(t.updated, func(updated int) bool { return updated == phase })
	for _, i := range changing {
		if t.tensors[t.carried[i]] = t.folder.state[i]; t.crosses[t.carried[i]] {
			store(t.carried[i])
		}
	}
	for _, op := range ops {
		provide(reads(op)...)
		t.accumulating = op.Block() != t.index.Block()
		t.op(std.On(b.At(op.Location())), op)
		t.accumulating = false
		for _, result := range op.Results() {
			if t.crosses[result] {
				t.tensors[result] = store(result)
			}
		}
	}
	for _, op := range t.ops {
		for _, v := range t.tileOperands(op) {
			if _, done := t.stored[v]; t.phase[op] == phase+1 && !t.isComputed(v) && !done && !t.readsInPlace(op, v) {
				provide(v)
				store(v)
			}
		}
	}
	if len(changing) > 0 {
		next := edit.Pick(t.next, changing)
		provide(next...)
		t.folder.commit(b, edit.Pick(t.folder.state, changing), t.lookUp(next))
	}
}

// tileOperands returns the operands that an op takes for a whole tile.
func (t *tiler) tileOperands(op mlir.Operation) []mlir.Value {
	switch {
	case !t.tiled[op], gfkernel.Fold.Is(op):
		return nil
	case gfkernel.Accumulate.Is(op):
		return edit.Map(reads(op), t.resolve)
	}
	return []mlir.Value{t.resolve(op.Operand(0))}
}

// readsInPlace reports whether a product's operand is consecutive rows of a buffer already.
func (t *tiler) readsInPlace(op mlir.Operation, v mlir.Value) bool {
	load, entry := v.DefiningOp(), gftensor.OpOf(op)
	return (entry == nil || entry == gftensor.Matmul) && gfkernel.Load.Is(load) && load.NumOperands() > 1 && load.Operand(1) == t.index
}

func (t *tiler) tileOp(b std.Builder, op mlir.Operation) {
	x := edit.Map(t.tileOperands(op), func(v mlir.Value) tensor {
		if one := gftensor.TypeOf(v); t.readsInPlace(op, v) {
			return t.place(b, one, v.DefiningOp().Operands()[:1]).part(b, one.Shape, t.first)
		}
		return t.stored[v]
	})
	vectors := func() extent { return extent{t.Tile * leading(x[0]), scale(b, t.count, leading(x[0]))} }
	switch entry := gftensor.OpOf(op); {
	case gfkernel.Fold.Is(op):
		t.sharedFold(b, op)
	case gfkernel.Accumulate.Is(op):
		t.addOuterToTotal(b, op.Operand(1), x[0], x[1], vectors())
	case entry == gftensor.Matmul:
		t.provide(b, op.Operand(1), t.phase[op], mlir.Value{}, map[mlir.Value]bool{})
		t.multiply(b, vectors(), x[0], t.inMemory(b, t.tensors[op.Operand(1)]), t.storage(op.Result(0)))
	default:
		from, to := x[0].tile.(*memory).buffer, t.storage(op.Result(0)).tile.(*memory).buffer
		lanes := t.Lanes * interleaved
		if x[0].Shape.Elements() == 1 { // A usual row has few vectors' worth of edges.
			lanes /= 2
		}
		b.Loop(b.Index(0), scale(b, t.count, x[0].Shape.Elements()), lanes, func(b std.Builder, at mlir.Value) {
			b.Store(entry.Lower(b, []mlir.Value{b.Load(from, at, lanes)}, x[0].DType), to, at)
		})
	}
}
