package cpu

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// An index is one row or item, or one for each member of a batch.
type index struct {
	// first is the index itself, or that of lane 0 if the lanes are consecutive.
	first mlir.Value
	// lanes is nil outside a batch. Every lane is in range, masked or not.
	lanes mlir.Value
	// mask, if set, has the consecutive lanes that exist.
	mask mlir.Value
}

// consecutive returns the batch of indices from first on, those before end if that is set.
func consecutive(b std.Builder, first mlir.Value, batch int64, end mlir.Value) index {
	if batch == 1 {
		return index{first: first}
	}
	i, steps := index{first: first}, b.Indices(span(0, batch))
	if !end.IsNil() {
		// Compared in 32 bits, the mask suits 32-bit data as it is.
		narrow := b.Context().I32()
		left := b.IndexCast(b.Min(b.Sub(end, first), b.Index(batch)), narrow)
		i.mask = b.Less(b.IndexCast(steps, narrow), b.Widen(left, batch))
		steps = b.Select(i.mask, steps, b.Like(steps, 0))
	}
	i.lanes = b.Add(b.Widen(first, batch), steps)
	return i
}

func (i index) value() mlir.Value {
	if i.lanes.IsNil() {
		return i.first
	}
	return i.lanes
}

// read returns buffer[i] for a buffer of one element a row.
func (i index) read(b std.Builder, buffer mlir.Value) mlir.Value {
	switch {
	case i.first.IsNil():
		return b.Gather(buffer, b.Index(0), i.lanes)
	case i.mask.IsNil():
		return b.Load(buffer, i.first, std.Lanes(i.value()))
	}
	return b.MaskedLoad(buffer, i.first, i.mask)
}

// load returns buffer[i] as an index. A masked lane gives 0, which is in range
// for whatever an existing lane indexes.
func (i index) load(b std.Builder, buffer mlir.Value) index {
	loaded := b.IndexCast(i.read(b, buffer), b.Context().Index())
	if i.lanes.IsNil() {
		return index{first: loaded}
	}
	return index{lanes: loaded}
}

// memory is a tile in a flat buffer, in row-major order.
type memory struct {
	buffer mlir.Value
	dtype  gftensor.DType
	// start is the position of the first element; nil is 0.
	start mlir.Value
	// interleaved is how many members of a batch have each element side by side.
	interleaved int64
	// rows, if its lanes are set, is the row of each member of a batch.
	rows index
	// streams makes writes skip the caches; they must be aligned to their size.
	streams bool
}

// place returns the part of a buffer that a load or store names: all of it, or a row.
func (e *emitter) place(b std.Builder, t gftensor.Type, operands []mlir.Value) tensor {
	m := &memory{buffer: e.buffers[operands[0]], dtype: t.DType, interleaved: 1}
	if len(operands) > 1 {
		if row := e.indices[operands[1]]; row.lanes.IsNil() {
			m.start = scale(b, row.first, t.Shape.Elements())
		} else {
			m.rows = row
		}
	}
	return tensor{t, m}
}

// address returns the position of a piece's lowest element, and each lane's distance from it.
func (m *memory) address(p *piece) (at mlir.Value, offsets []int64) {
	start, offsets := p.linear()
	lowest := slices.Min(offsets)
	for lane := range offsets {
		offsets[lane] -= lowest
	}
	return sum(p.b, m.start, scale(p.b, start, m.interleaved), p.b.Index(lowest*m.interleaved)), offsets
}

func (m *memory) at(p *piece) mlir.Value {
	b := p.b
	at, offsets := m.address(p)
	var v mlir.Value
	switch lanes, extent := p.lanes(), slices.Max(offsets)+1; {
	case !m.rows.lanes.IsNil() && p.shape.Elements() == 1:
		v = m.rows.read(b, m.buffer)
	case !m.rows.lanes.IsNil():
		v = b.Gather(m.buffer, at, scale(b, m.rows.lanes, p.shape.Elements()))
	case slices.Equal(offsets, span(0, lanes)):
		v = b.Load(m.buffer, at, lanes*m.interleaved)
	case extent == 1:
		v = b.Load(m.buffer, at, 1)
	case extent <= 2*lanes:
		v = b.Pick(b.Load(m.buffer, at, extent), offsets...)
	default:
		v = b.Gather(m.buffer, at, b.Indices(offsets))
	}
	if m.dtype == gftensor.Bool {
		return b.NotEqual(v, b.Like(v, 0))
	}
	return v
}

// write stores the elements at a piece that forEach gave, whose lanes are consecutive.
func (m *memory) write(p *piece, v mlir.Value) {
	b := p.b
	at, _ := m.address(p)
	lanes := p.lanes() * m.interleaved
	if !m.rows.lanes.IsNil() { // The schedule has checked that a row is one element.
		at, lanes = m.rows.first, std.Lanes(m.rows.lanes)
	}
	if m.dtype == gftensor.Bool {
		v = b.Op("arith.extui", std.WithElem(v.Type(), m.dtype.Stored(b.Context())), v)
	}
	store := b.Store(b.Widen(v, lanes), m.buffer, at)
	if m.streams {
		store.SetAttr("nontemporal", b.Context().BoolAttr(true))
		store.SetAttr("alignment", mlir.IntAttr(b.Context().I64(), min(lanes*m.dtype.Bytes(), cacheLine)))
	}
}
