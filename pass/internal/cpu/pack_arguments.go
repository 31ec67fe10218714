package cpu

import (
	"strings"

	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// PackArguments needs the llvm dialect. For each kernel it adds a function
//
//	void NAME_packed(const uint64_t *slots, int64_t begin, int64_t end)
//
// that reads the kernel's other arguments from the slots, so that one caller
// serves all kernels.
var PackArguments = mlir.Pass{
	Name: "gf-pack-kernel-arguments", Anchor: "builtin.module", DependsOn: []string{"llvm"},
	Doc: "Give each kernel an entry point that takes its operands in one array",
	Run: edit.Once("llvm.func", packArguments),
}

func packArguments(kernel mlir.Operation, r *mlir.Rewriter) (bool, error) {
	if kernel.Attr(launches.EntryAttr).IsNil() {
		return false, nil
	}
	ctx, body := r.Context(), kernel.Region(0).First()
	if body.IsNil() || body.NumArguments() < 2 || body.Argument(0).Type() != ctx.I64() || body.Argument(1).Type() != ctx.I64() {
		return false, kernel.Errorf("is marked as a kernel, so it needs a body and a range of rows")
	}
	if !strings.HasPrefix(kernel.Attr("function_type").String(), "!llvm.func<void ") {
		return false, kernel.Errorf("is marked as a kernel, so it cannot have results")
	}
	signature, err := ctx.ParseType("!llvm.func<void (ptr, i64, i64)>")
	if err != nil {
		return false, err
	}
	pointer, err := ctx.ParseType("!llvm.ptr")
	if err != nil {
		return false, err
	}
	name := kernel.Attr("sym_name").Str()
	attrs := std.Attrs{"sym_name": ctx.StringAttr(name + launches.PackedSuffix), "function_type": mlir.TypeAttr(signature)}
	entry := r.Create(mlir.OpSpec{Name: "llvm.func", Attrs: attrs, Regions: 1}).Region(0).AddBlock(pointer, ctx.I64(), ctx.I64())
	b, args := std.On(r.AtEnd(entry)), entry.Arguments()[1:]
	for slot, param := range body.Arguments()[2:] {
		at := std.Attrs{"elem_type": mlir.TypeAttr(ctx.I64()), "rawConstantIndices": ctx.I32ArrayAttr(int32(slot))}
		args = append(args, b.Op("llvm.load", param.Type(), b.OpWith("llvm.getelementptr", at, pointer, entry.Argument(0))))
	}
	b.Do("llvm.call", std.Attrs{
		"callee": ctx.SymbolRefAttr(name), "operandSegmentSizes": ctx.I32ArrayAttr(int32(len(args)), 0), "op_bundle_sizes": ctx.I32ArrayAttr(),
	}, args...)
	b.Do("llvm.return", nil)
	r.ModifyInPlace(kernel, func() { kernel.RemoveAttr(launches.EntryAttr) })
	return true, nil
}
