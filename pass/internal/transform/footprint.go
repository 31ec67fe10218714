package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A footprint is what a tiling is chosen from. Its counts are padded to powers of two.
type footprint struct {
	folds []mlir.Operation // the commutative ones
	// varied is the most elements of a value that differs from row to row, and widest that of any value.
	varied, widest int64
	// carried is the most elements of a loop's state.
	carried int64
	// terms is the most that a sum takes at once.
	terms int64
	// registers is the most 32-bit words that a row or an edge loads and carries in one block, and instructions counts its pointwise work.
	registers, instructions int64
	// product says that rows or edges are multiplied by a matrix that they share, or add up to one.
	product, edgeProduct, loops bool
	// long says that rows are few, and have many items.
	long bool
}

// termsOf returns the shape of the terms that an op adds in a fixed order, if it does.
func termsOf(op mlir.Operation) gftensor.Shape {
	switch gftensor.OpOf(op) {
	case gftensor.ReduceSum, gftensor.Cumsum:
		return edit.Map(gftensor.ParamsOf(op).Axes, func(axis int64) int64 { return gftensor.TypeOf(op.Operand(0)).Shape[axis] })
	case gftensor.SegmentSum:
		return gftensor.TypeOf(op.Operand(1)).Shape
	}
	return nil
}

func footprintOf(launch mlir.Operation) footprint {
	f, uniform, words := footprint{varied: 1, carried: 1, widest: 1, terms: 1, registers: 1, instructions: 1}, map[mlir.Value]bool{}, map[mlir.Block]int64{}
	launch.Walk(func(op mlir.Operation) {
		if f.loops = f.loops || gfkernel.IsLoop(op); gfkernel.Fold.Is(op) && !op.Attr("commutative").IsNil() {
			f.folds, f.long = append(f.folds, op), f.long || gfkernel.HasOneRow(launch) || !op.Attr("trips").IsNil()
		}
		entry := gftensor.OpOf(op)
		same := gfkernel.Load.Is(op) && op.NumOperands() == 1 ||
			(entry != nil || gfkernel.Stage.Is(op)) && !slices.ContainsFunc(op.Operands(), func(v mlir.Value) bool { return !uniform[v] })
		outer := entry == gftensor.OuterSum && launches.Absorbed(op)
		if outer || entry == gftensor.Matmul && uniform[op.Operand(1)] {
			f.product, f.edgeProduct = true, f.edgeProduct || op.Parent() != launch
		}
		for _, result := range op.Results() {
			t, isTensor := gftensor.TypeFrom(result.Type())
			elements := launches.Padded(t.Shape)
			if uniform[result], f.widest = same, max(f.widest, elements); !isTensor || same || outer {
				continue
			}
			size := elements * max(t.DType.Bytes()/4, 1)
			switch f.varied = max(f.varied, elements); {
			case entry != nil:
				f.instructions += size * max(entry.Cost, 1)
			case gfkernel.IsLoop(op):
				words[op.Region(0).First()] += size
				f.carried = max(f.carried, elements)
			case !gfkernel.Stage.Is(op):
				words[op.Block()] += size
			}
		}
		if !same {
			f.terms = max(f.terms, min(launches.Padded(termsOf(op)), launches.TermsAtOnce))
		}
	})
	for _, n := range words {
		f.registers = max(f.registers, n)
	}
	return f
}
