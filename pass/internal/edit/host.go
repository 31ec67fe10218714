package edit

import (
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/mlir"
)

// IsLoop reports whether op is an scf.for or an scf.while.
func IsLoop(op mlir.Operation) bool { return op.Is("scf.for") || op.Is("scf.while") }

// Communicates reports whether all ranks take part in an op, or in one in its loops.
func Communicates(op mlir.Operation) bool {
	if !IsLoop(op) {
		return gf.KindOf(op) != ""
	}
	return slices.ContainsFunc(op.Regions(), func(r mlir.Region) bool { return slices.ContainsFunc(r.First().Operations(), Communicates) })
}

// OnHost reports whether nothing but loops stands between an op and its function.
func OnHost(op mlir.Operation) bool {
	for op = op.Parent(); IsLoop(op); {
		op = op.Parent()
	}
	return op.Is("func.func")
}

// All returns the ops in another that pass a test, in the order of the text.
func All(root mlir.Operation, test func(mlir.Operation) bool) (ops []mlir.Operation) {
	root.Walk(func(op mlir.Operation) {
		if test(op) {
			ops = append(ops, op)
		}
	})
	return ops
}

// ReadsOf returns the values that a block takes from outside its op, each once.
func ReadsOf(block mlir.Block) (outer []mlir.Value) {
	for _, op := range block.Operations() {
		for _, v := range Reads(op) {
			if v.Block() != block && !slices.Contains(outer, v) {
				outer = append(outer, v)
			}
		}
	}
	return outer
}

// KernelNames gives the kernels of a function unused names, in order.
type KernelNames struct {
	host   mlir.Operation
	number int
}

// Next returns the name for another kernel of a function.
func (k *KernelNames) Next(host mlir.Operation) (name string) {
	if k.host != host {
		*k = KernelNames{host: host}
	}
	for ; name == "" || !host.LookupSymbol(name).IsNil(); k.number++ {
		name = fmt.Sprintf("%s_kernel%d", host.Attr("sym_name").Str(), k.number)
	}
	return name
}

// Function returns the func.func that holds an op, or nil.
func Function(op mlir.Operation) mlir.Operation {
	for !op.IsNil() && !op.Is("func.func") {
		op = op.Parent()
	}
	return op
}
