// Package cpu lowers launches, with the tensor ops in them, to loops over vectors.
//
// A tensor inside a kernel is a tile: something that can give its elements at a
// piece, which is one vector's worth of positions. Pointwise tiles compute them
// on demand, so a chain of ops is one loop with nothing stored in between.
// Stages, reductions and the state of a fold live in scratch memory. Small
// shapes are unrolled, so their scratch has constant offsets and LLVM keeps it
// in registers; large ones loop, so code stays bounded at any width.
//
// Lanes run either across the elements of one value, or across a batch of rows
// or edges. In a batch each piece is a single position, and its vector holds
// that element for every member. Either way a value that is the same in all
// lanes stays a scalar.
package cpu

import (
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/bilinear"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// TensorToCPU needs every launch to have a schedule. It leaves, for each, a
// function of (begin, end, operands...) on flat buffers and a call of it for all
// rows, so the module runs as it is; a runtime may cut the call into chunks.
var TensorToCPU = mlir.Pass{
	Name: "gf-lower-tensor-to-cpu", Anchor: "builtin.module", DependsOn: append(std.Dialects(), "llvm"),
	Doc: "Turn each launch into a function of scf, memref and vector ops",
	Run: func(module mlir.Operation, options mlir.Options) error {
		var names edit.KernelNames
		return edit.Once(gfkernel.Launch.Name, func(launch mlir.Operation, r *mlir.Rewriter) (bool, error) {
			return tensorToCPU(launch, r, &names)
		})(module, options)
	},
}

func tensorToCPU(launch mlir.Operation, r *mlir.Rewriter, names *edit.KernelNames) (bool, error) {
	if launch.Attr("schedule").IsNil() {
		return false, launch.Errorf("has no schedule; run gf-select-kernel-schedule first")
	}
	host := edit.Function(launch)
	if host.IsNil() {
		return false, launch.Errorf("must be in a func.func to be lowered")
	}
	ctx, b, schedule := r.Context(), std.On(r.Builder), gfkernel.ScheduleOf(launch)
	operands := []mlir.Value{b.Index(0)}
	for _, operand := range launch.Operands() {
		operands = append(operands, flatten(b, operand))
	}
	name := names.Next(host)
	entry := std.On(r.Before(host)).Func(name, mlir.TypesOf(operands), nil, std.Attrs{launches.EntryAttr: ctx.UnitAttr()})
	scratch := emitKernel(b.In(entry), launch, schedule)

	attrs := std.Attrs{"callee": ctx.SymbolRefAttr(name), launches.WorkAttr: mlir.IntAttr(ctx.I64(), schedule.Work)}
	if balance := launch.Attr("balance"); !balance.IsNil() {
		attrs[launches.BalanceAttr] = mlir.IntAttr(ctx.I64(), int64(2+len(gfkernel.Launch.Group(launch, "sizes")))+balance.Int())
	}
	if scratch > 0 {
		attrs[launches.ScratchAttr] = mlir.IntAttr(ctx.I64(), scratch)
	}
	if len(gfkernel.Launch.Group(launch, "block")) > 0 {
		attrs[launches.BlockAttr] = mlir.IntAttr(ctx.I64(), int64(len(operands)-1))
	} else if schedule.Tile > 0 && (launch.Attr("balance").IsNil() || len(bilinear.In(launch)) > 0) {
		attrs[launches.TileAttr] = mlir.IntAttr(ctx.I64(), schedule.Tile)
	}
	b.Do("func.call", attrs, operands...)
	r.EraseOp(launch)
	return true, nil
}

// flatten views a buffer as memref<?xT>, and leaves a size as it is.
func flatten(b std.Builder, operand mlir.Value) mlir.Value {
	held, isBuffer := gfkernel.Held(operand.Type())
	if !isBuffer || len(held.Shape) == 1 && held.Shape.IsDynamic() {
		return operand
	}
	length := b.Index(held.Shape.Elements())
	if held.Shape.IsDynamic() {
		length = b.Mul(b.Len(operand), length)
	}
	return b.View(operand, []int64{mlir.Dynamic}, length)
}
