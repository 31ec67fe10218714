package lower

import (
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/triton/internal/tile"
	"github.com/graphfold/graphfold/internal/triton/internal/tt"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// memory is a tensor of each member, in row-major order.
type memory struct {
	gftensor.Type
	start tile.Value
	// exists masks the members that have one.
	exists tile.Value
}

// memoryAt returns the part of a buffer that a load or store names: all of it, or a row.
func (e *emitter) memoryAt(t gftensor.Type, operands []mlir.Value) memory {
	if len(operands) == 1 {
		return memory{Type: t, start: e.buffers[operands[0]].pointer}
	}
	return e.rowOf(t, e.buffers[operands[0]].pointer, e.indices[operands[1]], e.live)
}

func (e *emitter) rowOf(t gftensor.Type, rows, row, exists tile.Value) memory {
	return memory{t, e.Offset(rows, e.Scale(row, t.Shape.Elements())), exists}
}

// address keeps a row's start apart from the offsets in it, so that Triton sees which lanes are adjacent and aligned.
func (e *emitter) address(m memory, at place) (pointer, mask tile.Value) {
	return e.Offset(m.start, e.linear(at, m.Shape)), e.And(m.exists, e.inside(at, m.Shape))
}

func (e *emitter) load(m memory, at place) tile.Value {
	v := e.Load(e.address(m, at))
	if m.DType == gftensor.Bool {
		return e.Binary(std.Builder.NotEqual, v, e.Like(v, 0))
	}
	return v
}

func (e *emitter) write(m memory, at place, v tile.Value) {
	if m.DType == gftensor.Bool {
		v = e.Convert("arith.extui", v, stored(e.Context(), m.DType))
	}
	pointer, mask := e.address(m, at)
	e.Store(pointer, v, mask)
}

// reader returns the tensor that is in memory now.
func (e *emitter) reader(m memory) *tensor {
	return &tensor{Type: m.Type, members: tile.Union(m.start.Axes, m.exists.Axes), cost: 1, depth: 1, memory: &m, at: func(at place) tile.Value { return e.load(m, at) }}
}

func (e *emitter) store(op mlir.Operation) {
	value := e.tensors[op.Operand(0)]
	m := e.memoryAt(value.Type, op.Operands()[1:])
	e.ownParts(e.cutFor(value, e.members), func(at place) { e.write(m, at, e.read(value, at)) })
}

func (e *emitter) lookup(op mlir.Operation) *tensor {
	t, from, row := gftensor.TypeOf(op.Result(0)), e.buffers[op.Operand(0)], e.only(e.tensors[op.Operand(1)])
	exists := e.Below(row, e.Op("arith.divui", from.length, e.I64(max(t.Shape.Elements(), 1))))
	return e.reader(e.rowOf(t, from.pointer, e.OrZero(exists, row), exists))
}

// scratchAlignment keeps each value in scratch aligned for wide accesses.
const scratchAlignment = 64

// claimScratch finds a program's own part of the scratch. A first version has none, and only counts.
func (e *emitter) claimScratch(all, program tile.Value) {
	if e.Scratch == 0 {
		e.scratch = e.Convert("tt.bitcast", program, tt.Pointer(e.Context().IntType(8)))
		return
	}
	e.scratch = e.Offset(all, e.Scale(program, e.Scratch))
}

// allocate returns scratch for a tensor of each of some members.
func (e *emitter) allocate(t gftensor.Type, members []*tile.Axis) memory {
	start := e.Convert("tt.bitcast", e.Offset(e.scratch, e.I64(e.scratchUsed)), tt.Pointer(stored(e.Context(), t.DType)))
	e.scratchUsed += (tile.Volume(members)*t.Shape.Elements()*t.DType.Bytes() + scratchAlignment - 1) / scratchAlignment * scratchAlignment
	member := e.I64(0)
	for _, a := range members {
		member = e.Plus(e.Scale(member, a.Size), e.Range(a, member.Elem()))
	}
	return e.rowOf(t, start, member, tile.Value{})
}

// fenced runs writes to memory that other threads of the program have read before, and will read after.
func (e *emitter) fenced(writes func()) {
	e.Barrier()
	writes()
	e.Barrier()
}

// copy writes a tensor to scratch that it does not read.
func (e *emitter) copy(to memory, t *tensor) {
	c := e.cutFor(t, to.start.Axes)
	e.fenced(func() { e.eachPart(c, e.first(c), func(at place) { e.write(to, at, e.read(t, at)) }) })
}

// spill computes a tensor into new scratch.
func (e *emitter) spill(t *tensor) memory {
	m := e.allocate(t.Type, t.members)
	e.copy(m, t)
	return m
}
