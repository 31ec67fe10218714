package launches

import (
	"math/bits"
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
)

// TermsAtOnce is how many terms of a sum over features a device adds in one tree. No tiling
// changes it, so that a value which a backward pass recomputes has the same bits.
const TermsAtOnce = 512

// PowerOfTwo returns the least one that is not below n.
func PowerOfTwo(n int64) int64 { return 1 << bits.Len64(uint64(max(n, 1)-1)) }

// Padded counts the elements of a shape once each size is a power of two, up to a bound that no tile reaches.
func Padded(shape gftensor.Shape) int64 {
	const bound = 1 << 30
	n := int64(1)
	for _, size := range shape {
		n = min(n*PowerOfTwo(min(size, bound)), bound)
	}
	return n
}

// SeparableShape returns the shape that the state of a fold broadcasts to, if the fold can run
// for a part of that at a time: it writes nothing, has no product or other linear op to repeat, and combines element by element.
func SeparableShape(fold mlir.Operation) (shape gftensor.Shape, ok bool) {
	if !gfkernel.Fold.Is(fold) {
		return nil, false
	}
	ok = !slices.ContainsFunc(fold.Region(0).First().Operations(), func(op mlir.Operation) bool {
		entry := gftensor.OpOf(op)
		return gfkernel.Store.Is(op) || gfkernel.Accumulate.Is(op) || entry != nil && entry.Kind == gftensor.Linear
	}) && !slices.ContainsFunc(fold.Region(1).First().Operations(), func(op mlir.Operation) bool {
		entry := gftensor.OpOf(op)
		return !gfkernel.Stage.Is(op) && !gfkernel.Yield.Is(op) && entry != gftensor.Constant && (entry == nil || entry.Kind != gftensor.Pointwise)
	})
	for _, t := range gftensor.TypesOf(fold.Results()) {
		var err error
		if shape, err = gftensor.BroadcastShapes(shape, t.Shape); err != nil {
			return nil, false
		}
	}
	return shape, ok
}

// WithoutUnitAxes returns a shape less its axes of one element.
func WithoutUnitAxes(shape gftensor.Shape) gftensor.Shape {
	return slices.DeleteFunc(slices.Clone(shape), func(size int64) bool { return size == 1 })
}
