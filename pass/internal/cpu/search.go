package cpu

import (
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

const (
	// searchLanes candidates are filtered at once. A table packs the hits: few
	// CPUs have an instruction for that, and some that do run it slowly.
	searchLanes = 8
	packTable   = "gf_pack_lanes"
	// unrolledAxes is the most axes of a distance that take no loop.
	unrolledAxes = 8
)

// declarePackTable adds, before a kernel, the table that has for each mask the numbers of its lanes, in bytes.
func declarePackTable(b std.Builder, kernel mlir.Operation) mlir.Type {
	ctx, lanes := b.Context(), make([]int64, searchLanes<<searchLanes)
	shape, byte := []int64{int64(len(lanes))}, ctx.IntType(8)
	if kernel.LookupSymbol(packTable).IsNil() {
		for mask := range 1 << searchLanes {
			packed := lanes[mask*searchLanes:][:0]
			for lane := range int64(searchLanes) {
				if mask>>lane&1 == 1 {
					packed = append(packed, lane)
				}
			}
		}
		std.On(b.Before(kernel)).Do("memref.global", std.Attrs{
			"sym_name": ctx.StringAttr(packTable), "sym_visibility": ctx.StringAttr("private"), "constant": ctx.UnitAttr(),
			"type": mlir.TypeAttr(mlir.MemRefType(shape, byte)), "initial_value": mlir.DenseIntAttr(mlir.TensorType(shape, byte), lanes),
		})
	}
	return mlir.MemRefType(shape, byte)
}

// A searcher emits one gf_kernel.search.
type searcher struct {
	*emitter
	centre                            tensor
	cutoff, slot, table               mlir.Value
	runs, coordinates, shifts, tags   mlir.Value
	positionsOfHits, tagsOfHits, axis mlir.Value
}

func (e *emitter) search(b std.Builder, op mlir.Operation) {
	ctx, x := b.Context(), op.Operands()
	index := func(i int) mlir.Value { return e.indices[x[i]].each[0] }
	s := searcher{
		emitter: e, slot: index(0), cutoff: only(b, e.tensors[x[4]]), centre: e.inMemory(b, e.tensors[x[5]]),
		runs: e.buffers[x[6]], coordinates: e.buffers[x[7]],
	}
	list := func() mlir.Value {
		e.onHeap = append(e.onHeap, e.entry.Alloc(gfkernel.HitsType(ctx), cacheLine, e.entry.Add(index(3), e.entry.Index(searchLanes))))
		return e.onHeap[len(e.onHeap)-1]
	}
	s.positionsOfHits, s.tagsOfHits = list(), list()
	if len(x) > 8 {
		s.shifts, s.tags = e.buffers[x[8]], e.buffers[x[9]]
	}
	s.table = e.entry.OpWith("memref.get_global", std.Attrs{"name": ctx.SymbolRefAttr(packTable)}, declarePackTable(b, e.entry.Block().Parent()))
	s.axis = e.entry.Div(e.entry.Len(s.coordinates), e.entry.Index(s.centre.Shape[0]))
	count := b.For(index(1), index(2), b.Index(1), []mlir.Value{b.Index(0)}, s.run)[0]
	e.indices[op.Result(0)], e.buffers[op.Result(1)], e.buffers[op.Result(2)] = single(count), s.positionsOfHits, s.tagsOfHits
}

// run appends the hits of one run to the lists, and returns their new length.
func (s *searcher) run(b std.Builder, run mlir.Value, count []mlir.Value) []mlir.Value {
	ctx := b.Context()
	field := func(i int64) mlir.Value { return b.Load(s.runs, b.Add(scale(b, run, 4), b.Index(i)), 1) }
	begin, end, image, self := field(0), field(1), b.IndexCast(field(2), ctx.Index()), field(3)
	dropped := b.Widen(b.Select(b.Equal(self, b.Like(self, 0)), b.Like(self, -1), b.IndexCast(s.slot, ctx.I32())), searchLanes)
	// What the loop reads again and again is loaded here, since LLVM cannot tell that no store changes it.
	centre, shift := s.perAxis(b, s.centre), func(std.Builder, mlir.Value, int) mlir.Value { return mlir.Value{} }
	var tag mlir.Value
	if !s.shifts.IsNil() {
		shifts := tensor{s.centre.Type, &memory{buffer: s.shifts, dtype: s.centre.DType, interleaved: 1}}
		shift, tag = s.perAxis(b, shifts.part(b, s.centre.Shape, image)), b.Widen(b.Load(s.tags, image, 1), searchLanes)
	}
	lanes := b.IndexCast(b.Indices(span(0, searchLanes)), ctx.I32())
	return b.For(b.IndexCast(begin, ctx.Index()), b.IndexCast(end, ctx.Index()), b.Index(searchLanes), count, func(b std.Builder, at mlir.Value, count []mlir.Value) []mlir.Value {
		first := b.Widen(b.IndexCast(at, ctx.I32()), searchLanes)
		positions := b.Add(first, lanes)
		wanted := b.And(b.Less(positions, b.Widen(end, searchLanes)), b.NotEqual(positions, dropped))
		hits := b.And(wanted, b.LessEqual(s.squaredDistance(b, at, centre, shift), b.Widen(s.cutoff, searchLanes)))
		mask := b.Op("arith.extui", ctx.I64(), b.Op("llvm.bitcast", ctx.IntType(searchLanes), hits))
		packed := b.Load(s.table, scale(b, b.IndexCast(mask, ctx.Index()), searchLanes), searchLanes)
		b.Store(b.Add(first, b.Op("arith.extui", first.Type(), packed)), s.positionsOfHits, count[0])
		if !tag.IsNil() {
			b.Store(tag, s.tagsOfHits, count[0])
		}
		return []mlir.Value{b.Add(count[0], b.IndexCast(b.Math("ctpop", mask), ctx.Index()))}
	})
}

// A component gives a vector's element at an axis, whose number is known unless it is negative.
type component func(b std.Builder, axis mlir.Value, known int) mlir.Value

func (s *searcher) perAxis(b std.Builder, vector tensor) component {
	load := func(b std.Builder, axis mlir.Value) mlir.Value {
		return b.Widen(only(b, vector.part(b, nil, axis)), searchLanes)
	}
	var loaded []mlir.Value
	for axis := range min(vector.Shape[0], unrolledAxes) {
		loaded = append(loaded, load(b, b.Index(axis)))
	}
	return func(b std.Builder, axis mlir.Value, known int) mlir.Value {
		if known >= 0 {
			return loaded[known]
		}
		return load(b, axis)
	}
}

// squaredDistance rounds each step, in the order that the runtime's own test does, so that the two agree on every pair.
func (s *searcher) squaredDistance(b std.Builder, at mlir.Value, centre, shift component) (total mlir.Value) {
	square := func(b std.Builder, axis mlir.Value, known int) mlir.Value {
		d := b.Sub(b.Load(s.coordinates, b.Add(b.Mul(axis, s.axis), at), searchLanes), centre(b, axis, known))
		if moved := shift(b, axis, known); !moved.IsNil() {
			d = b.Add(d, moved)
		}
		return b.Mul(d, d)
	}
	axes := s.centre.Shape[0]
	total = square(b, b.Index(0), 0)
	for axis := int64(1); axis < min(axes, unrolledAxes); axis++ {
		total = b.Add(total, square(b, b.Index(axis), int(axis)))
	}
	if axes <= unrolledAxes {
		return total
	}
	return b.For(b.Index(unrolledAxes), b.Index(axes), b.Index(1), []mlir.Value{total}, func(b std.Builder, axis mlir.Value, total []mlir.Value) []mlir.Value {
		return []mlir.Value{b.Add(total[0], square(b, axis, -1))}
	})[0]
}
