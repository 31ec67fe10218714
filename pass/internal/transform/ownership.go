package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// ownership frees each buffer once. A block owns those that it allocates or is handed. It hands
// one on, to a loop, a stack or the next step, at its last use; at any other it hands on a clone,
// which need not be a copy, since no buffer is written twice.
type ownership struct {
	owned map[mlir.Value]bool
	// takers holds the ops that own the buffers among their operands.
	takers map[mlir.Operation]bool
}

func (o ownership) own(values ...mlir.Value) {
	for _, v := range values {
		o.owned[v] = v.Type().IsMemRef()
	}
}

// checkStacks refuses a stack that may be used twice, since its buffers would then be freed twice.
func checkStacks(function mlir.Operation) error {
	for _, op := range edit.All(function, edit.OnHost) {
		for _, v := range op.Operands() {
			if gf.StackType.Is(v.Type()) && (len(v.Uses()) > 1 || v.Block() != op.Block()) {
				return op.Errorf("must be the only use of its stack, and in the block that has it")
			}
		}
	}
	return nil
}

// release adds the clones and the frees to a block, and to the loops in it.
func (o ownership) release(b mlir.Builder, block mlir.Block) {
	ops, buffers := block.Operations(), block.Arguments()
	lastUse, lastInnerUse := map[mlir.Value]mlir.Operation{}, map[mlir.Value]mlir.Operation{}
	for _, op := range ops {
		op.Walk(func(user mlir.Operation) {
			for _, operand := range user.Operands() {
				if lastUse[edit.AllocationOf(operand)] = op; user != op {
					lastInnerUse[edit.AllocationOf(operand)] = op
				}
			}
		})
		buffers = append(buffers, op.Results()...)
	}
	buffers = slices.DeleteFunc(buffers, func(v mlir.Value) bool { return !o.owned[v] })
	for _, op := range slices.DeleteFunc(ops, func(op mlir.Operation) bool { return !o.takers[op] }) {
		for i, operand := range op.Operands() {
			buffer := edit.AllocationOf(operand)
			if at := slices.Index(buffers, buffer); at >= 0 && lastUse[buffer] == op && lastInnerUse[buffer] != op {
				buffers = slices.Delete(buffers, at, at+1)
			} else if operand.Type().IsMemRef() {
				op.SetOperand(i, std.On(b.Before(op).At(op.Location())).Op("bufferization.clone", operand.Type(), operand))
			}
		}
		for _, region := range op.Regions() {
			o.release(b, region.First())
		}
	}
	for _, buffer := range buffers {
		switch last := lastUse[buffer]; {
		case last.IsNil() && buffer.IsArgument():
			std.On(b.AtStart(block)).Do("memref.dealloc", nil, buffer)
		case last.IsNil():
			std.On(b.After(buffer.DefiningOp())).Do("memref.dealloc", nil, buffer)
		case !last.Is("func.return"):
			std.On(b.After(last).At(last.Location())).Do("memref.dealloc", nil, buffer)
		}
	}
}
