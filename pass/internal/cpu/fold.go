package cpu

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

const (
	// levels is how many states a long fold sets aside: one of blocks, one of
	// radix blocks, and one of all before.
	levels = 3
	radix  = 128
)

// A folder emits one gf_kernel.fold.
type folder struct {
	*emitter
	item, combine   mlir.Block
	identity, state []tensor
	// takeItems joins a range of items to the state.
	takeItems func(b std.Builder, begin, end mlir.Value)
	// adjoins says that the items before the range, from 0 on, can be computed too.
	adjoins bool
	// inPlace says that each element of the state depends on the old one at its position alone.
	inPlace bool
}

func (e *emitter) fold(b std.Builder, op mlir.Operation) {
	for i, result := range e.foldOver(b, op, e.indices[op.Operand(0)].each[0], e.indices[op.Operand(1)].each[0]).state {
		e.tensors[op.Result(i)] = result
	}
}

// newFolder starts a fold, with its state at the identity.
func (e *emitter) newFolder(b std.Builder, op mlir.Operation) *folder {
	f := &folder{emitter: e, item: op.Region(0).First(), combine: op.Region(1).First(), identity: e.lookUp(op.Operands()[2:])}
	f.state, f.inPlace, f.adjoins, f.takeItems = e.scratchFor(f.identity), isElementwise(f.combine), !op.Attr("adjoins").IsNil(), f.items
	e.assign(b, f.state, f.identity)
	return f
}

// foldOver runs a fold on a range of its items, and leaves the result as the folder's state.
func (e *emitter) foldOver(b std.Builder, op mlir.Operation, begin, end mlir.Value) *folder {
	if e.Axis == gfkernel.Edges {
		e.batch = e.Lanes
	}
	f := e.newFolder(b, op)
	switch {
	case e.Block == 0 || !f.rounds():
		f.items(b, begin, end)
	case f.isCheap():
		long := b.Less(b.Index(f.Block*f.stride()), b.Sub(end, begin))
		b.IfElse(b.Rarely(long), func(b std.Builder) { f.blocks(b, begin, end) }, func(b std.Builder) { f.items(b, begin, end) })
	default:
		f.blocks(b, begin, end)
	}
	if e.Axis == gfkernel.Edges {
		f.joinLanes(b)
	}
	return f
}

// isCheap reports whether a short row takes so little that the loop over blocks would show, and a second copy of its code would not.
func (f *folder) isCheap() bool {
	const cheap = 48
	var work int64
	for _, op := range slices.Concat(f.item.Operations(), f.combine.Operations()) {
		if entry := gftensor.OpOf(op); entry != nil {
			work += (entry.Work(gftensor.TypesOf(op.Operands()), gftensor.TypeOf(op.Result(0)).Shape) + f.width() - 1) / f.width()
		}
	}
	return work <= cheap
}

// stride returns how many items go at once.
func (f *folder) stride() int64 {
	if f.Axis == gfkernel.Edges {
		return f.batch
	}
	return 1
}

func isElementwise(combine mlir.Block) bool {
	ops := combine.Operations()
	for _, op := range ops[:len(ops)-1] {
		if entry := gftensor.OpOf(op); entry == nil || entry.Kind != gftensor.Pointwise && entry != gftensor.Constant {
			return false
		}
		for _, operand := range op.Operands() {
			if !slices.Equal(gftensor.TypeOf(operand).Shape, gftensor.TypeOf(op.Result(0)).Shape) {
				return false
			}
		}
	}
	return true
}

// rounds reports whether combining can lose precision, and so gains from blocks.
func (f *folder) rounds() bool {
	return slices.ContainsFunc(f.combine.Operations(), func(op mlir.Operation) bool {
		entry := gftensor.OpOf(op)
		return entry != nil && entry != gftensor.Maximum && entry != gftensor.Minimum && gftensor.TypeOf(op.Result(0)).DType.IsFloat()
	})
}

// update sets the state to combine(left, right), in the lanes of a mask if there is one.
func (f *folder) update(b std.Builder, left, right []tensor, mask mlir.Value) {
	for i, operand := range slices.Concat(left, right) {
		f.tensors[f.combine.Argument(i)] = operand
	}
	f.accumulating = true
	next := f.block(b, f.combine)
	f.accumulating = false
	for i, old := range f.state {
		next[i] = masked(b, mask, next[i], old)
	}
	f.commit(b, f.state, next)
}

// commit gives some of the state its next values, which may read the old ones.
func (f *folder) commit(b std.Builder, state, next []tensor) {
	if !f.inPlace {
		next = f.stageAll(b, next)
	}
	f.assign(b, state, next)
}

func (e *emitter) scan(b std.Builder, op mlir.Operation) {
	item, state := op.Region(0).First(), e.stageAll(b, e.lookUp(op.Operands()[2:]))
	begin, end := e.indices[op.Operand(0)].each[0], e.indices[op.Operand(1)].each[0]
	for i, t := range state {
		e.tensors[item.Argument(1+i)], e.tensors[op.Result(i)] = t, t
	}
	b.Loop(begin, end, 1, func(b std.Builder, i mlir.Value) {
		if !op.Attr("reverse").IsNil() {
			i = b.Sub(b.Add(begin, end), b.Add(i, b.Index(1)))
		}
		e.indices[item.Argument(0)] = single(i)
		e.assign(b, state, e.stageAll(b, e.block(b, item)))
	})
}

// loop returns the item and its combining with the state, as one sequence.
func (f *folder) loop() *loop {
	l := &loop{
		index: f.item.Argument(0), ops: slices.Concat(edit.Body(f.item), edit.Body(f.combine)),
		carried: f.combine.Arguments()[:len(f.state)], next: f.combine.Terminator().Operands(), aliases: map[mlir.Value]mlir.Value{},
	}
	for i, yielded := range f.item.Terminator().Operands() {
		l.aliases[f.combine.Argument(len(f.state)+i)] = yielded
	}
	return l
}

// items joins the items [begin, end) to the state.
func (f *folder) items(b std.Builder, begin, end mlir.Value) {
	join := func(b std.Builder, at index) {
		f.indices[f.item.Argument(0)] = at
		f.update(b, f.state, f.block(b, f.item), at.mask)
	}
	if f.tiles(b, f.loop(), f, begin, end) {
		return
	}
	if f.stride() == 1 {
		b.Loop(begin, end, 1, func(b std.Builder, i mlir.Value) {
			f.prefetch(b, i, 0, 1)
			join(b, single(i))
		})
		return
	}
	joinSome := func(b std.Builder, first, mask mlir.Value) {
		f.indices[f.item.Argument(0)] = consecutive(b, first, f.batch, mlir.Value{})
		f.update(b, f.state, f.block(b, f.item), mask)
	}
	if readsOnlyHits(f.item.Parent()) {
		b.Loop(begin, end, f.batch, func(b std.Builder, i mlir.Value) { joinSome(b, i, b.Not(lanesFrom(b, b.Sub(end, i), f.batch))) })
		return
	}
	lastStart := b.Sub(end, b.Index(f.batch))
	tail := b.While([]mlir.Value{begin}, func(b std.Builder, i []mlir.Value) mlir.Value { return b.LessEqual(i[0], lastStart) },
		func(b std.Builder, i []mlir.Value) []mlir.Value {
			join(b, consecutive(b, i[0], f.batch, mlir.Value{}))
			return []mlir.Value{b.Add(i[0], b.Index(f.batch))}
		})[0]
	b.If(b.Less(tail, end), func(b std.Builder) {
		if !f.adjoins || !f.isCheap() {
			join(b, consecutive(b, tail, f.batch, end))
			return
		}
		// The last batch reaches back over items that are in the cache, which spares it all clamping.
		b.IfElse(b.Rarely(b.Less(lastStart, b.Index(0))), func(b std.Builder) { join(b, consecutive(b, tail, f.batch, end)) },
			func(b std.Builder) { joinSome(b, lastStart, lanesFrom(b, b.Sub(tail, lastStart), f.batch)) })
	})
}

// blocks is items for a sum that must stay accurate at any length. After each
// block of a long range the state is set aside, and those are merged like the
// digits of a counter. A short range is one block and pays only the test.
func (f *folder) blocks(b std.Builder, begin, end mlir.Value) {
	aside := make([]mlir.Value, len(f.state))
	for i, t := range f.state {
		aside[i] = f.allocate(t.DType, levels*t.Shape.Elements()*f.batch)
	}
	level := func(b std.Builder, n mlir.Value) []tensor {
		places := make([]tensor, len(f.state))
		for i, t := range f.state {
			places[i] = tensor{t.Type, &memory{buffer: aside[i], dtype: t.DType, start: scale(b, n, t.Shape.Elements()*f.batch), interleaved: f.batch}}
		}
		return places
	}
	size := f.Block * f.stride()
	b.Loop(begin, end, size, func(b std.Builder, start mlir.Value) {
		stop := b.Min(b.Add(start, b.Index(size)), end)
		f.takeItems(b, start, stop)
		b.If(b.Less(b.Index(size), b.Sub(end, begin)), func(b std.Builder) {
			b.If(b.Equal(start, begin), func(b std.Builder) {
				b.Loop(b.Index(0), b.Index(levels), 1, func(b std.Builder, n mlir.Value) { f.assign(b, level(b, n), f.identity) })
			})
			done, last := b.Div(b.Sub(stop, begin), b.Index(size)), b.Equal(stop, end)
			carries := func(blocks int64) mlir.Value {
				return b.Select(b.Or(last, b.Equal(b.And(done, b.Index(blocks-1)), b.Index(0))), b.Index(1), b.Index(0))
			}
			top := b.Add(carries(radix), carries(radix*radix))
			b.Loop(b.Index(0), b.Add(top, b.Index(1)), 1, func(b std.Builder, n mlir.Value) {
				f.update(b, level(b, n), f.state, mlir.Value{})
				f.assign(b, level(b, n), f.identity)
			})
			b.If(b.Not(last), func(b std.Builder) {
				f.assign(b, level(b, top), f.state)
				f.assign(b, f.state, f.identity)
			})
		})
	})
}

// joinLanes combines the states of a batch into one, and leaves the batch.
func (f *folder) joinLanes(b std.Builder) {
	pick := func(first, n int64) []tensor {
		parts := make([]tensor, len(f.state))
		for i, t := range f.state {
			parts[i] = tensor{t.Type, &picked{t, span(first, n)}}
		}
		return parts
	}
	// A batch keeps pieces of one position until it ends, even at one lane.
	lanes := f.Lanes
	f.Lanes = 1
	for f.batch > 1 {
		f.batch /= 2
		left, right := pick(0, f.batch), pick(f.batch, f.batch)
		f.state = f.scratchFor(f.state)
		f.update(b, left, right, mlir.Value{})
	}
	f.Lanes = lanes
}
