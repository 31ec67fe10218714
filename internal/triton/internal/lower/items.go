package lower

import (
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/internal/triton/internal/tile"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// A span is a range of each row. The rows of a tile go through theirs in step, as far as the longest.
type span struct{ begin, length, longest tile.Value }

func (e *emitter) between(begin, end, live tile.Value) span {
	length := e.OrZero(live, e.Minus(end, begin))
	return span{begin, length, e.Reduce(length, std.Builder.Max, length.Axes...)}
}

func (e *emitter) spanOf(loop mlir.Operation) span {
	return e.between(e.indices[loop.Operand(0)], e.indices[loop.Operand(1)], e.live)
}

// steps visits the offsets from one to another in each row's span, with those of an axis at once.
func (e *emitter) steps(s span, lanes *tile.Axis, from, to tile.Value, visit func(offset, live tile.Value)) {
	e.loop(from, to, e.I64(lanes.Size), func(first tile.Value) {
		offset := e.Plus(first, e.Range(lanes, first.Elem()))
		visit(offset, e.Less(offset, s.length))
	})
}

// asItem runs a body for the live edges, with the item of a loop bound.
func (e *emitter) asItem(loop mlir.Operation, edges *tile.Axis, item, live tile.Value, body func()) {
	e.indices[loop.Region(0).First().Argument(0)] = item
	e.within(scope{tile.Union(e.members, []*tile.Axis{edges}), live}, body)
}

// items runs a body for the items of a loop from one offset to another.
func (e *emitter) items(loop mlir.Operation, s span, edges *tile.Axis, from, to tile.Value, body func()) {
	e.steps(s, edges, from, to, func(offset, live tile.Value) {
		if !loop.Attr("reverse").IsNil() {
			offset = e.Minus(e.Minus(s.length, e.I64(1)), offset)
		}
		e.asItem(loop, edges, e.Plus(s.begin, offset), live, body)
	})
}

// eachBlock visits the blocks of a fold's items. It gives each the function that runs a body for those.
func (e *emitter) eachBlock(fold mlir.Operation, edges *tile.Axis, visit func(eachItem func(body func()))) {
	if search := fold.Operand(1).DefiningOp(); gfkernel.Search.Is(search) {
		visit(func(body func()) { e.hits(search, fold, edges, body) })
		return
	}
	s, size := e.spanOf(fold), e.I64(launches.FoldBlock*edges.Size)
	e.loop(e.I64(0), s.longest, size, func(first tile.Value) {
		visit(func(body func()) {
			e.items(fold, s, edges, first, e.Binary(std.Builder.Min, e.Plus(first, size), s.longest), body)
		})
	})
}

// The operands of a search, and the fields of a run.
const (
	slotOperand, firstRun, endOfRuns, cutoffOperand, centreOperand, firstArray = 0, 1, 2, 4, 5, 6
	sourcesArray, runsArray, coordinatesArray, shiftsArray, tagsArray          = 0, 1, 2, 3, 4
	runBegin, runEnd, runImage, runSelf, runFields                             = 0, 1, 2, 3, 4
)

// hits runs a body for the candidates of a search. Those within the cutoff are live, and each is its own hit.
func (e *emitter) hits(search, fold mlir.Operation, edges *tile.Axis, body func()) {
	x, arrays := search.Operands(), search.Operands()[firstArray:]
	array := func(i int) buffer { return e.buffers[arrays[i]] }
	runs, cutoff := e.between(e.indices[x[firstRun]], e.indices[x[endOfRuns]], e.live), e.only(e.tensors[x[cutoffOperand]])
	distance := e.distances(e.keep(e.tensors[x[centreOperand]]), array(coordinatesArray))
	e.steps(runs, edges.Resized(1), e.I64(0), runs.longest, func(offset, exists tile.Value) {
		field := func(i int64) tile.Value {
			return e.loadIndex(array(runsArray), e.Plus(e.Scale(e.Plus(runs.begin, offset), runFields), e.I64(i)), exists)
		}
		candidates, tag := e.between(field(runBegin), field(runEnd), exists), e.I64(0)
		dropped := e.Select(e.Equal(field(runSelf), e.I64(0)), e.I64(-1), e.indices[x[slotOperand]])
		var shift *tensor
		if len(arrays) > shiftsArray {
			image := field(runImage)
			shift, tag = e.reader(e.rowOf(gftensor.TypeOf(x[centreOperand]), array(shiftsArray).pointer, image, exists)), e.loadIndex(array(tagsArray), image, exists)
		}
		e.lists[search.Result(1)] = func(item tile.Value) tile.Value { return item }
		e.lists[search.Result(2)] = func(hit tile.Value) tile.Value { return e.loadIndex(array(sourcesArray), hit, e.live) }
		e.lists[search.Result(3)] = func(tile.Value) tile.Value { return tag }
		e.steps(candidates, edges, e.I64(0), candidates.longest, func(offset, live tile.Value) {
			position := e.Plus(candidates.begin, offset)
			near := e.Binary(std.Builder.LessEqual, distance(shift, position, live), cutoff)
			e.asItem(fold, edges, position, e.And(live, near, e.Binary(std.Builder.NotEqual, position, dropped)), body)
		})
	})
}

// distances returns the function that gives the squared distances from each row's centre to some candidates.
// It rounds each step in the order that the runtime's own test does, so that the two agree on every pair.
func (e *emitter) distances(centre *tensor, coordinates buffer) func(shift *tensor, position, live tile.Value) tile.Value {
	const unrolledAxes = 8
	axes := centre.Shape[0]
	stride := e.Op("arith.divui", coordinates.length, e.I64(axes))
	var unrolled []place
	for axis := range min(axes, unrolledAxes) {
		unrolled = append(unrolled, place{e.coordinate(e.number(axis), axis+1)})
		e.read(centre, unrolled[axis]) // once, before the loops
	}
	return func(shift *tensor, position, live tile.Value) tile.Value {
		square := func(at place) tile.Value {
			start := e.Offset(coordinates.pointer, e.Times(e.Resize(at[0].Value, stride.Elem()), stride))
			d := e.Binary(std.Builder.Sub, e.read(centre, at), e.Load(e.Offset(start, position), live))
			if shift != nil {
				d = e.Binary(std.Builder.Sub, d, e.read(shift, at))
			}
			return e.Binary(std.Builder.Mul, d, d)
		}
		total := square(unrolled[0])
		for _, at := range unrolled[1:] {
			total = e.Binary(std.Builder.Add, total, square(at))
		}
		return e.carry(total, nil, e.I64(unrolledAxes), e.I64(axes), 1, func(total, axis tile.Value) tile.Value {
			return e.Binary(std.Builder.Add, total, square(place{e.coordinate(e.Resize(axis, e.origin.Elem()), axes)}))
		})
	}
}
