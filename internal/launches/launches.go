// Package launches holds what the passes that choose schedules and the two back ends agree on about a
// gf_kernel.launch. None of it is a rule of the dialect, so it is free to change.
package launches

import (
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
)

const (
	// FoldBlock steps of a fold in float32 lose about one part in a million.
	FoldBlock = 128
	// MaxFloat32Terms is the longest sum over features that float32 accumulates.
	MaxFloat32Terms = 4096
)

// ElementBytes returns the size of the elements by which a launch's lanes are counted: 4 if it has numbers that narrow, and otherwise 8.
func ElementBytes(launch mlir.Operation) int64 {
	bytes := int64(8)
	launch.Walk(func(op mlir.Operation) {
		if gftensor.OpOf(op) != nil || gfkernel.Load.Is(op) || gfkernel.Lookup.Is(op) {
			if d := gftensor.TypeOf(op.Result(0)).DType; d.Bytes() <= 4 && d != gftensor.Bool {
				bytes = 4
			}
		}
	})
	return bytes
}

// IsLongChain reports whether an op is a function of one value that takes many vector instructions, each on the result of the last.
func IsLongChain(op mlir.Operation) bool {
	const costly, byLibrary = 20, 60 // The C library works a lane at a time.
	entry := gftensor.OpOf(op)
	return entry != nil && entry.Kind == gftensor.Pointwise && len(entry.Operands) == 1 && entry.Cost >= costly && entry.Cost < byLibrary
}

// GainsFromTile reports whether an op is faster on many rows or edges at once: a
// shared fold, a product with a matrix, or a long chain on too few vectors to keep the CPU busy.
func GainsFromTile(op mlir.Operation, lanes int64) bool {
	switch entry := gftensor.OpOf(op); {
	case entry == nil:
		return gfkernel.Fold.Is(op) && !op.Attr("shared").IsNil()
	case entry == gftensor.Matmul:
		return len(gftensor.TypeOf(op.Operand(1)).Shape) == 2
	case IsLongChain(op):
		return gftensor.TypeOf(op.Result(0)).Shape.Elements() < 4*lanes
	default:
		return entry == gftensor.OuterSum
	}
}

// GatheredThrough returns the input of indices at whose current item a load in a loop reads, or nil.
func GatheredThrough(load mlir.Operation) mlir.Value {
	if gfkernel.Load.Is(load) && load.NumOperands() > 1 && gfkernel.IsLoop(load.Parent()) {
		if through := load.Operand(1).DefiningOp(); gfkernel.LoadIndex.Is(through) && through.Operand(0).IsArgument() && through.Operand(1) == load.Block().Argument(0) {
			return through.Operand(0)
		}
	}
	return mlir.Value{}
}

// Absorbed reports whether an op is a sum whose terms go straight into a total.
func Absorbed(op mlir.Operation) bool {
	if op.IsNil() || gftensor.OpOf(op) != gftensor.OuterSum && gftensor.OpOf(op) != gftensor.SegmentSum {
		return false
	}
	users := op.Result(0).Users()
	return len(users) == 1 && gfkernel.Accumulate.Is(users[0]) && users[0].Block() == op.Block()
}
