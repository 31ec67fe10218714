package cpu

import (
	"sync"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// maxPrefetchedLines of a row are asked for; the hardware follows a longer one.
const maxPrefetchedLines = 32

// prefetch asks for the rows that a later item gathers. Items run on into the
// following rows, so the distance holds across short ones. A loop of several phases
// gives each a share of the lines, so that memory stays busy through all of them.
func (f *folder) prefetch(b std.Builder, item mlir.Value, share, shares int) {
	var lines []func()
	for _, op := range f.item.Operations() {
		through := launches.GatheredThrough(op)
		if f.Prefetch == 0 || through.IsNil() {
			continue
		}
		// What an earlier fold of the row has read is in the cache.
		if read := [2]mlir.Value{op.Operand(0), through}; f.prefetcher[read] == nil {
			f.prefetcher[read] = f
		} else if f.prefetcher[read] != f {
			continue
		}
		indices, t := f.buffers[through], gftensor.TypeOf(op.Result(0))
		start := sync.OnceValue(func() mlir.Value {
			ahead := single(b.Min(b.Add(item, b.Index(f.Prefetch)), b.Add(b.Len(indices), b.Index(-1))))
			return scale(b, ahead.load(b, indices).each[0], t.Shape.Elements())
		})
		for _, offset := range lineOffsets(t) {
			lines = append(lines, func() { b.Prefetch(f.buffers[op.Operand(0)], b.Add(start(), b.Index(offset))) })
		}
	}
	end := func(share int) int { return (len(lines)*share + shares - 1) / shares }
	for _, ask := range lines[end(share):end(share+1)] {
		ask()
	}
}

// prefetchRow asks for the row that a later slot loads, where a launch updates rows that lie apart.
func (e *emitter) prefetchRow(b std.Builder, load mlir.Operation) {
	const distance = 24
	if load.Parent().Attr(launches.InPlaceAttr).IsNil() || load.NumOperands() < 2 || e.batch > 1 {
		return
	}
	through := load.Operand(1).DefiningOp()
	if !gfkernel.LoadIndex.Is(through) || through.Operand(1) != load.Block().Argument(0) {
		return
	}
	numbers, t := e.buffers[through.Operand(0)], gftensor.TypeOf(load.Result(0))
	ahead := single(b.Min(b.Add(e.indices[through.Operand(1)].each[0], b.Index(distance)), b.Add(b.Len(numbers), b.Index(-1))))
	start := scale(b, ahead.load(b, numbers).each[0], t.Shape.Elements())
	for _, offset := range lineOffsets(t) {
		b.Prefetch(e.buffers[load.Operand(0)], b.Add(start, b.Index(offset)))
	}
}

// lineOffsets returns an element in each cache line that a row may touch.
func lineOffsets(row gftensor.Type) []int64 {
	perLine := cacheLine / row.DType.Bytes()
	elements := min(row.Shape.Elements(), maxPrefetchedLines*perLine)
	var offsets []int64
	for offset := int64(0); offset < elements; offset += perLine {
		offsets = append(offsets, offset)
	}
	if elements > 0 && elements%perLine != 0 && perLine%elements != 0 {
		offsets = append(offsets, elements-1) // Such rows do not start on a line.
	}
	return offsets
}
