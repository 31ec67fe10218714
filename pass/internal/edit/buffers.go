package edit

import (
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// AllocationOf looks through the views of a buffer.
func AllocationOf(v mlir.Value) mlir.Value {
	for v.DefiningOp().Is("memref.reinterpret_cast") {
		v = v.DefiningOp().Operand(0)
	}
	return v
}

// IsIndex reports whether v is the constant index n.
func IsIndex(v mlir.Value, n int64) bool {
	op := v.DefiningOp()
	return op.Is("arith.constant") && v.Type().IsIndex() && op.Attr("value").Int() == n
}

// LoadIndex reads one element of a launch's input of indices.
func LoadIndex(b std.Builder, buffer, at mlir.Value) mlir.Value {
	return b.Op(gfkernel.LoadIndex.Name, at.Type(), buffer, at)
}

// OffsetsOf returns the buffer from which a loop in a launch has its bounds, if they are its elements at the row and at the next; or nil.
func OffsetsOf(loop mlir.Operation) mlir.Value {
	begin, end, row := loop.Operand(0).DefiningOp(), loop.Operand(1).DefiningOp(), loop.Block().Argument(0)
	if !gfkernel.LoadIndex.Is(begin) || !gfkernel.LoadIndex.Is(end) || begin.Operand(0) != end.Operand(0) || begin.Operand(1) != row {
		return mlir.Value{}
	}
	if next := end.Operand(1).DefiningOp(); !next.Is("arith.addi") || next.Operand(0) != row || !IsIndex(next.Operand(1), 1) {
		return mlir.Value{}
	}
	return begin.Operand(0)
}
