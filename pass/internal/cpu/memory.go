package cpu

import (
	"cmp"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// memory is a tile in a flat buffer, in row-major order.
type memory struct {
	buffer mlir.Value
	dtype  gftensor.DType
	// start is the position of the first element; nil is 0.
	start mlir.Value
	// interleaved is how many members of a batch have each element side by side.
	interleaved int64
	// window, if set, is how many of those the batch has, from start on.
	window int64
	// rows is the row of each member of a batch, or is empty outside one.
	rows index
	// streams makes writes skip the caches; they must be aligned to their size.
	streams bool
}

// inKernel returns the type that a flat buffer has inside a kernel. A 16-bit
// float is its bits there, since LLVM would move one through a call on most CPUs.
func inKernel(buffer mlir.Type) mlir.Type {
	if elem := buffer.Elem(); elem.IsFloat() && elem.BitWidth() == 16 {
		return mlir.MemRefType(buffer.Shape(), buffer.Context().IntType(16))
	}
	return buffer
}

// place returns the part of a buffer that a load or store names: all of it, or a row.
func (e *emitter) place(b std.Builder, t gftensor.Type, operands []mlir.Value) tensor {
	m := &memory{buffer: e.buffers[operands[0]], dtype: t.DType, interleaved: 1}
	if len(operands) > 1 {
		if row := e.indices[operands[1]]; len(row.each) == 1 {
			m.start = scale(b, row.each[0], t.Shape.Elements())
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
	case m.rows.each != nil:
		v = m.rows.read(b, m.buffer, p.shape.Elements(), at)
	case slices.Equal(offsets, span(0, lanes)):
		v = b.Load(m.buffer, at, lanes*cmp.Or(m.window, m.interleaved))
	case extent == 1:
		v = b.Load(m.buffer, at, 1)
	case extent <= 2*lanes:
		v = b.Pick(b.Load(m.buffer, at, extent), offsets...)
	default:
		v = gather(b, m.buffer, lanes, func(lane int64) mlir.Value { return b.Add(at, b.Index(offsets[lane])) })
	}
	if m.dtype == gftensor.Bool {
		return b.NotEqual(v, b.Like(v, 0))
	} else if gftensor.Halves.Has(m.dtype) {
		return b.Op("arith.bitcast", std.WithElem(v.Type(), m.dtype.MLIR(b.Context())), v)
	}
	return v
}

// write stores the elements at a piece whose lanes are all different positions.
func (m *memory) write(p *piece, v mlir.Value) {
	b := p.b
	at, offsets := m.address(p)
	lanes := p.lanes() * cmp.Or(m.window, m.interleaved)
	if m.rows.each != nil { // The schedule has checked that a row is one element.
		at, lanes = m.rows.each[0], int64(len(m.rows.each))
	}
	if m.dtype == gftensor.Bool {
		v = b.Op("arith.extui", std.WithElem(v.Type(), m.dtype.Stored(b.Context())), v)
	} else if gftensor.Halves.Has(m.dtype) {
		v = b.Bits(v)
	}
	if v = b.Widen(v, lanes); !slices.Equal(offsets, span(0, p.lanes())) {
		for first, end := int64(0), int64(1); first < lanes; first, end = end, end+1 {
			for end < lanes && offsets[end] == offsets[end-1]+1 {
				end++
			}
			b.Store(b.Pick(v, span(first, end-first)...), m.buffer, b.Add(at, b.Index(offsets[first])))
		}
		return
	}
	store := b.Store(v, m.buffer, at)
	if m.streams {
		store.SetAttr("nontemporal", b.Context().BoolAttr(true))
		store.SetAttr("alignment", mlir.IntAttr(b.Context().I64(), min(lanes*m.dtype.Bytes(), cacheLine)))
	}
}
