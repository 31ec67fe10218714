package mlir

import (
	"slices"

	"github.com/graphfold/graphfold/capi"
)

// SplatAttr returns dense elements of a vector or static tensor type that all
// equal scalar, an integer or float of the element type.
func SplatAttr(t Type, scalar Attribute) Attribute {
	elementCount(t)
	if !scalar.IsInt() && !scalar.IsFloat() || scalar.Type() != t.Elem() {
		misuse("%v is not an element of %v", scalar, t)
	}
	return t.ctx.attr(capi.DenseAttr(t.raw, []capi.Attr{scalar.raw}))
}

// DenseIntAttr returns dense integer or index elements, given in row-major order.
func DenseIntAttr(t Type, values []int64) Attribute { return denseAttr(t, values, IntAttr) }

// DenseFloatAttr returns dense floating-point elements, given in row-major order.
func DenseFloatAttr(t Type, values []float64) Attribute { return denseAttr(t, values, FloatAttr) }

func denseAttr[T any](t Type, values []T, scalar func(Type, T) Attribute) Attribute {
	if n := elementCount(t); n != len(values) {
		misuse("%v has %d elements, not %d", t, n, len(values))
	}
	elem := t.Elem()
	scalar(elem, *new(T)) // checks the element type even if there are no values
	return t.ctx.attr(capi.DenseAttr(t.raw, mapSlice(values, func(v T) capi.Attr { return scalar(elem, v).raw })))
}

func elementCount(t Type) int {
	t.as((t.IsVector() || t.IsTensor()) && !slices.Contains(t.Shape(), Dynamic), "a vector or static tensor")
	n := 1
	for _, size := range t.Shape() {
		n *= int(size)
	}
	return n
}

// IsDense reports whether a is dense integer or floating-point elements.
func (a Attribute) IsDense() bool { return a.is("builtin.dense_int_or_fp_elements") }

// IsSplat reports whether a is dense elements that are all equal.
func (a Attribute) IsSplat() bool { return a.IsDense() && capi.IsSplat(a.raw) }

// Splat returns the scalar that a splat repeats.
func (a Attribute) Splat() Attribute {
	return a.ctx.attr(capi.SplatValue(a.as(a.IsSplat(), "a splat")))
}

// DenseInts returns dense integer elements in row-major order.
func (a Attribute) DenseInts() []int64 { return mapSlice(a.scalars(), Attribute.Int) }

// DenseFloats returns dense floating-point elements in row-major order.
func (a Attribute) DenseFloats() []float64 { return mapSlice(a.scalars(), Attribute.Float) }

func (a Attribute) scalars() []Attribute {
	raw := a.as(a.IsDense(), "dense elements")
	shape := a.Type().Shape()
	position := make([]uint64, len(shape))
	return sequence(elementCount(a.Type()), func(i int) Attribute {
		for axis, size := range slices.Backward(shape) {
			position[axis] = uint64(int64(i) % size)
			i /= int(size)
		}
		return a.ctx.attr(capi.DenseElement(raw, position))
	})
}
