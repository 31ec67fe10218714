package std

import "github.com/graphfold/graphfold/mlir"

// Alloc creates a memref.alloc; sizes has a value for each dynamic size.
func (b Builder) Alloc(t mlir.Type, alignment int64, sizes ...mlir.Value) mlir.Value {
	return b.allocate("memref.alloc", t, alignment, sizes)
}

// Alloca creates a memref.alloca of a static type.
func (b Builder) Alloca(t mlir.Type, alignment int64) mlir.Value {
	return b.allocate("memref.alloca", t, alignment, nil)
}

func (b Builder) allocate(name string, t mlir.Type, alignment int64, sizes []mlir.Value) mlir.Value {
	ctx := b.Context()
	attrs := Attrs{"alignment": mlir.IntAttr(ctx.I64(), alignment), "operandSegmentSizes": ctx.I32ArrayAttr(int32(len(sizes)), 0)}
	return b.OpWith(name, attrs, t, sizes...)
}

// Len returns the leading size of a memref.
func (b Builder) Len(memref mlir.Value) mlir.Value {
	return b.Op("memref.dim", b.Context().Index(), memref, b.Index(0))
}

// View gives the elements of a contiguous memref another shape, of which only
// the leading size may be dynamic; sizes then holds it.
func (b Builder) View(memref mlir.Value, shape []int64, sizes ...mlir.Value) mlir.Value {
	ctx := b.Context()
	strides := make([]int64, len(shape))
	for axis, stride := len(shape)-1, int64(1); axis >= 0; axis-- {
		strides[axis], stride = stride, stride*shape[axis]
	}
	attrs := Attrs{
		"static_offsets": ctx.I64ArrayAttr(0), "static_sizes": ctx.I64ArrayAttr(shape...), "static_strides": ctx.I64ArrayAttr(strides...),
		"operandSegmentSizes": ctx.I32ArrayAttr(1, 0, int32(len(sizes)), 0),
	}
	return b.OpWith("memref.reinterpret_cast", attrs, mlir.MemRefType(shape, memref.Type().Elem()), append([]mlir.Value{memref}, sizes...)...)
}

// Load reads consecutive elements of a flat memref: a vector, or for one lane a scalar.
func (b Builder) Load(memref, at mlir.Value, lanes int64) mlir.Value {
	if lanes == 1 {
		return b.Op("memref.load", memref.Type().Elem(), memref, at)
	}
	return b.Op("vector.load", WithLanes(memref.Type().Elem(), lanes), memref, at)
}

// MaskedLoad is Load for the lanes of a mask; the others are 0 and touch no memory.
func (b Builder) MaskedLoad(memref, at, mask mlir.Value) mlir.Value {
	t := WithElem(mask.Type(), memref.Type().Elem())
	return b.Op("vector.maskedload", t, memref, at, mask, b.Constant(t, 0))
}

// Store writes a scalar or a vector to consecutive elements of a flat memref.
func (b Builder) Store(v, memref, at mlir.Value) mlir.Operation {
	if v.Type().IsVector() {
		return b.Do("vector.store", nil, v, memref, at)
	}
	return b.Do("memref.store", nil, v, memref, at)
}

// Prefetch asks for the cache line of an element, to be read soon. It goes to the
// second-level cache, which can wait for many more lines at once than the first.
func (b Builder) Prefetch(memref, at mlir.Value) {
	ctx := b.Context()
	attrs := Attrs{"isWrite": ctx.BoolAttr(false), "isDataCache": ctx.BoolAttr(true), "localityHint": mlir.IntAttr(ctx.I32(), 2)}
	b.Do("memref.prefetch", attrs, memref, at)
}

// Widen repeats a scalar across lanes; a value that has them already is returned as it is.
func (b Builder) Widen(v mlir.Value, lanes int64) mlir.Value {
	if Lanes(v) == lanes {
		return v
	}
	return b.Op("vector.broadcast", WithLanes(v.Type(), lanes), v)
}

// Pick returns the given lanes of a vector: a vector, or for one lane a scalar.
func (b Builder) Pick(v mlir.Value, lanes ...int64) mlir.Value {
	positions := b.Context().I64ArrayAttr(lanes...)
	if len(lanes) == 1 {
		return b.OpWith("vector.extract", Attrs{"static_position": positions}, Elem(v), v)
	}
	return b.OpWith("vector.shuffle", Attrs{"mask": positions}, WithLanes(Elem(v), int64(len(lanes))), v, v)
}

// Join returns the vector of some scalars, or the only one itself.
func (b Builder) Join(scalars ...mlir.Value) mlir.Value {
	if len(scalars) == 1 {
		return scalars[0]
	}
	return b.Op("vector.from_elements", WithLanes(scalars[0].Type(), int64(len(scalars))), scalars...)
}
