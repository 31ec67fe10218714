package cpu

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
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

// A searcher emits one gf_kernel.search. Consecutive rows mostly have the same
// runs, so it copies their candidates together once, and each row filters those in one loop.
type searcher struct {
	*emitter
	centre tensor
	// These are inputs; shifts and tags are nil without images.
	sources, runs, coordinates, shifts, tags mlir.Value
	// staged has an element, or for the first two a row of stride, for each candidate.
	staged struct{ coordinates, shifts, sources, tags, selves mlir.Value }
	stride mlir.Value
}

func (e *emitter) search(b std.Builder, op mlir.Operation) {
	ctx, x := b.Context(), op.Operands()
	index := func(i int) mlir.Value { return e.indices[x[i]].each[0] }
	s := searcher{emitter: e, centre: e.inMemory(b, e.tensors[x[5]]), sources: e.buffers[x[6]], runs: e.buffers[x[7]], coordinates: e.buffers[x[8]]}
	s.stride = e.entry.And(e.entry.Add(index(3), e.entry.Index(2*searchLanes-1)), e.entry.Index(-searchLanes))
	hits := s.listOf(gftensor.Int32, e.entry.Add(s.stride, e.entry.Index(e.Lanes)))
	s.staged.coordinates, s.staged.sources = s.list(s.centre.DType, s.centre.Shape[0]), s.list(gftensor.Int32, 1)
	s.staged.tags, s.staged.selves = s.list(gftensor.Int32, 1), s.list(gftensor.Int32, 1)
	if len(x) > 9 {
		s.shifts, s.tags, s.staged.shifts = e.buffers[x[9]], e.buffers[x[10]], s.list(s.centre.DType, s.centre.Shape[0])
	}

	// held is the first and the end of the staged runs, and the count of their candidates.
	held := e.entry.Alloca(mlir.MemRefType([]int64{3}, ctx.Index()), cacheLine)
	e.entry.Store(e.entry.Index(-1), held, e.entry.Index(0))
	e.entry.Store(e.entry.Index(-1), held, e.entry.Index(1))
	field := func(i int64) mlir.Value { return b.Load(held, b.Index(i), 1) }
	b.If(b.Or(b.NotEqual(field(0), index(1)), b.NotEqual(field(1), index(2))), func(b std.Builder) {
		count := b.For(index(1), index(2), b.Index(1), []mlir.Value{b.Index(0)}, s.stageRun)[0]
		// What follows the last candidate is at no distance that passes.
		b.Store(b.Widen(literal(b, s.centre.DType, gftensor.Literal{Float: math.NaN()}), searchLanes), s.staged.coordinates, count)
		for i, v := range []mlir.Value{index(1), index(2), count} {
			b.Store(v, held, b.Index(int64(i)))
		}
	})
	count := s.filter(b, field(2), index(0), only(b, e.tensors[x[4]]), hits)
	// The first candidate pads the hits, so that their last batch is like any other.
	b.Store(b.Widen(b.Integer(ctx.I32(), 0), e.Lanes), hits, count)
	e.indices[op.Result(0)] = single(count)
	e.buffers[op.Result(1)], e.buffers[op.Result(2)], e.buffers[op.Result(3)] = hits, s.staged.sources, s.staged.tags
}

// readsOnlyHits reports whether a fold runs over the hits of a search, and takes nothing else by its item.
func readsOnlyHits(fold mlir.Operation) bool {
	search := fold.Operand(1).DefiningOp()
	return gfkernel.Search.Is(search) && !slices.ContainsFunc(fold.Region(0).First().Argument(0).Users(), func(user mlir.Operation) bool {
		return !gfkernel.LoadIndex.Is(user) || user.Operand(0) != search.Result(1)
	})
}

// list returns scratch for some values of each candidate.
func (s *searcher) list(d gftensor.DType, values int64) mlir.Value {
	return s.listOf(d, scale(s.entry, s.stride, values))
}

func (s *searcher) listOf(d gftensor.DType, length mlir.Value) mlir.Value {
	t := gftensor.Type{DType: d}.Rows(gftensor.Dynamic).Buffer(s.entry.Context())
	s.onHeap = append(s.onHeap, s.entry.Alloc(t, cacheLine, length))
	return s.onHeap[len(s.onHeap)-1]
}

// eachAxis runs a body on a value for each axis from the first on, in a loop past the first few.
func (s *searcher) eachAxis(b std.Builder, first int64, carried []mlir.Value, body func(b std.Builder, axis mlir.Value, carried []mlir.Value) []mlir.Value) []mlir.Value {
	axes := s.centre.Shape[0]
	for axis := first; axis < min(axes, unrolledAxes); axis++ {
		carried = body(b, b.Index(axis), carried)
	}
	if axes <= unrolledAxes {
		return carried
	}
	return b.For(b.Index(unrolledAxes), b.Index(axes), b.Index(1), carried, body)
}

// stageRun appends the candidates of one run to those before, and returns their new count.
func (s *searcher) stageRun(b std.Builder, run mlir.Value, before []mlir.Value) []mlir.Value {
	ctx, axes := b.Context(), s.centre.Shape[0]
	field := func(i int64) mlir.Value { return b.Load(s.runs, b.Add(scale(b, run, 4), b.Index(i)), 1) }
	begin, end, image := b.IndexCast(field(0), ctx.Index()), b.IndexCast(field(1), ctx.Index()), b.IndexCast(field(2), ctx.Index())
	limit, self := b.Widen(field(1), searchLanes), b.Widen(field(3), searchLanes)
	length := b.Div(b.Len(s.coordinates), b.Index(axes))
	b.Loop(begin, end, searchLanes, func(b std.Builder, from mlir.Value) {
		to := b.Add(before[0], b.Sub(from, begin))
		positions := b.Add(b.Widen(b.IndexCast(from, ctx.I32()), searchLanes), b.IndexCast(b.Indices(span(0, searchLanes)), ctx.I32()))
		b.Store(b.MaskedLoad(s.sources, from, b.Less(positions, limit)), s.staged.sources, to)
		b.Store(b.Or(positions, b.Sub(self, b.Like(self, 1))), s.staged.selves, to)
		s.eachAxis(b, 0, nil, func(b std.Builder, axis mlir.Value, _ []mlir.Value) []mlir.Value {
			at := b.Add(b.Mul(axis, s.stride), to)
			b.Store(b.Load(s.coordinates, b.Add(b.Mul(axis, length), from), searchLanes), s.staged.coordinates, at)
			if !s.shifts.IsNil() {
				b.Store(b.Widen(b.Load(s.shifts, b.Add(scale(b, image, axes), axis), 1), searchLanes), s.staged.shifts, at)
			}
			return nil
		})
		if !s.tags.IsNil() {
			b.Store(b.Widen(b.Load(s.tags, image, 1), searchLanes), s.staged.tags, to)
		}
	})
	return []mlir.Value{b.Add(before[0], b.Sub(end, begin))}
}

// filter lists the staged candidates that are within the cutoff, and returns their count.
func (s *searcher) filter(b std.Builder, candidates, slot, cutoff, hits mlir.Value) mlir.Value {
	ctx, centre := b.Context(), s.stage(b, s.centre) // LLVM cannot tell that no store changes an input.
	table := s.entry.OpWith("memref.get_global", std.Attrs{"name": ctx.SymbolRefAttr(packTable)}, declarePackTable(b, s.entry.Block().Parent()))
	slot = b.Widen(b.IndexCast(slot, ctx.I32()), searchLanes)
	return b.For(b.Index(0), candidates, b.Index(searchLanes), []mlir.Value{b.Index(0), b.Like(slot, 0)}, func(b std.Builder, at mlir.Value, carried []mlir.Value) []mlir.Value {
		count, first := carried[0], carried[1]
		near := b.LessEqual(s.squaredDistance(b, centre, at), b.Widen(cutoff, searchLanes))
		passes := b.And(near, b.NotEqual(slot, b.Load(s.staged.selves, at, searchLanes)))
		mask := b.Op("arith.extui", ctx.I64(), b.Op("llvm.bitcast", ctx.IntType(searchLanes), passes))
		packed := b.Load(table, scale(b, b.IndexCast(mask, ctx.Index()), searchLanes), searchLanes)
		b.Store(b.Add(first, b.Op("arith.extui", first.Type(), packed)), hits, count)
		return []mlir.Value{b.Add(count, b.IndexCast(b.Math("ctpop", mask), ctx.Index())), b.Add(first, b.Like(first, searchLanes))}
	})[0]
}

// squaredDistance rounds each step, in the order that the runtime's own test does, so that the two agree on every pair.
// Negating each difference changes no square, and lets its load be an operand.
func (s *searcher) squaredDistance(b std.Builder, centre tensor, at mlir.Value) mlir.Value {
	square := func(b std.Builder, axis mlir.Value) mlir.Value {
		at := b.Add(b.Mul(axis, s.stride), at)
		d := b.Sub(b.Widen(only(b, centre.part(b, nil, axis)), searchLanes), b.Load(s.staged.coordinates, at, searchLanes))
		if !s.shifts.IsNil() {
			d = b.Sub(d, b.Load(s.staged.shifts, at, searchLanes))
		}
		return b.Mul(d, d)
	}
	return s.eachAxis(b, 1, []mlir.Value{square(b, b.Index(0))}, func(b std.Builder, axis mlir.Value, total []mlir.Value) []mlir.Value {
		return []mlir.Value{b.Add(total[0], square(b, axis))}
	})[0]
}
