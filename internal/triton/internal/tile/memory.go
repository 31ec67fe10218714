package tile

import (
	"github.com/graphfold/graphfold/internal/triton/internal/tt"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// Offset moves a pointer by a number of elements.
func (b *Builder) Offset(pointer, elements Value) Value { return b.Op("tt.addptr", pointer, elements) }

// Load reads where a mask holds, and gives 0 elsewhere.
func (b *Builder) Load(pointer, mask Value) Value {
	elem := tt.Pointee(pointer.Elem())
	operands, masked := []Value{pointer}, int32(0)
	if !mask.IsNil() {
		operands, masked = append(operands, mask, b.Int(elem, 0)), 1
	}
	return b.Map(func(b std.Builder, v []mlir.Value) mlir.Value {
		attrs := std.Attrs{"operandSegmentSizes": b.Context().I32ArrayAttr(1, masked, masked)}
		return b.OpWith("tt.load", attrs, std.WithElem(v[0].Type(), elem), v...)
	}, operands...)
}

// Store writes where a mask holds. No two such lanes may have the same pointer.
func (b *Builder) Store(pointer, v, mask Value) {
	operands := []Value{pointer, v}
	if !mask.IsNil() {
		operands = append(operands, mask)
	}
	raw, _ := b.align(operands...)
	b.Std.Do("tt.store", nil, raw...)
}

// Barrier orders the program's earlier accesses to memory before its later ones, whichever of its threads make them.
func (b *Builder) Barrier() { b.Std.Do("gpu.barrier", nil) }
