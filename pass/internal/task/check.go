package task

import (
	"cmp"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gfstorage"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// checkPlannable refuses a function that upstream's verifiers let through, but that has no valid plan.
func checkPlannable(module, function mlir.Operation) error {
	if users := edit.All(module, func(op mlir.Operation) bool { return names(op, function) }); len(users) > 0 {
		return users[0].Errorf("calls a function that is to become a plan, which only the runtime can run")
	}
	var err error
	freed := map[mlir.Value]bool{}
	function.Walk(func(op mlir.Operation) {
		for _, v := range op.Operands() {
			if gfstorage.InstanceType.Is(v.Type()) || gfstorage.EventType.Is(v.Type()) {
				err = cmp.Or(err, op.Errorf("is part of a plan already, in a function that still has buffers"))
			} else if freed[edit.AllocationOf(v)] && !op.Is("memref.dim") {
				err = cmp.Or(err, op.Errorf("uses a buffer that has been freed"))
			}
		}
		for _, v := range writtenBy(op) {
			// No event would order the tasks of one step after those of the last.
			if edit.IsLoop(op.Parent()) && edit.AllocationOf(v).Block() != op.Block() {
				err = cmp.Or(err, op.Errorf("writes a buffer from outside its loop, which must carry it"))
			}
		}
		if op.Is("memref.dealloc") {
			freed[edit.AllocationOf(op.Operand(0))] = true
		}
	})
	return err
}

// names reports whether an op calls a function, launches it or takes its address.
func names(op, function mlir.Operation) bool {
	symbol := op.Attr("callee")
	if op.Is("func.constant") {
		symbol = op.Attr("value")
	}
	return symbol.IsSymbolRef() && op.LookupSymbol(symbol.Symbol()) == function
}

// writtenBy returns the buffers that an op fills.
func writtenBy(op mlir.Operation) []mlir.Value {
	switch {
	case gfkernel.Launch.Is(op):
		return groups(op, "outputs", "totals")
	case gf.Collective.Is(op):
		return gf.Collective.Group(op, "to")
	}
	return nil
}
