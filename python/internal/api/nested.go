package api

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/limits"
	"github.com/graphfold/graphfold/internal/rt"
)

// maxNesting stops the descent into a list that contains itself.
const maxNesting = 32

// flattened is the numbers of nested lists, in row-major order.
type flattened struct {
	root    argument
	shape   []int
	numbers []Value
	// natural is the dtype that holds them all.
	natural fold.DType
}

// flatten reads a number or nested lists. Their first items set the shape that the rest must have.
func flatten(data argument) *flattened {
	f := &flattened{root: data, natural: fold.Bool}
	for inner := data; ; {
		items, ok := inner.sequence()
		if !ok {
			break
		}
		if f.shape = append(f.shape, len(items)); len(f.shape) > maxNesting {
			raise(ValueError, "%s is nested more than %d deep", data.name, maxNesting)
		}
		if len(items) == 0 {
			f.natural = fold.Float32
			break
		}
		inner.value = items[0]
	}
	checkListSize(f.shape)
	f.collect(data.value, make([]int, 0, len(f.shape)))
	return f
}

// checkListSize refuses a conversion to or from lists that is beyond the limit, or for which memory has no room.
func checkListSize(shape []int) {
	// Each item and each list is in both the API's form and the host's for a while.
	const bytesPerItem, bytesPerList = 64, 96
	items, bytes := 1.0, 0.0
	for _, size := range shape {
		bytes += items * (bytesPerList + bytesPerItem*float64(size))
		if items *= float64(size); items > limits.ListElements {
			raise(MemoryError, "lists of shape %v would have more than %d items, which is the limit; use gf.load and gf.save", shape, limits.ListElements)
		}
	}
	check(rt.CheckFits(int64(bytes)))
}

func (f *flattened) collect(v Value, position []int) {
	depth, dtype := len(position), naturalDType(v)
	if dtype != 0 && depth == len(f.shape) {
		f.numbers = append(f.numbers, v)
		f.natural = max(f.natural, dtype)
		return
	}
	items, isList := argument{call: f.root.call, value: v}.sequence()
	if !isList {
		argument{f.root.call, f.name(position), v}.number()
	}
	if !isList || depth == len(f.shape) || len(items) != f.shape[depth] {
		found, first := "is a number", "is a number"
		if isList {
			found = fmt.Sprintf("has length %d", len(items))
		}
		if depth < len(f.shape) {
			first = fmt.Sprintf("has length %d", f.shape[depth])
		}
		raise(ValueError, "the lists are ragged: %s %s, but %s %s", f.name(position), found, f.name(make([]int, depth)), first)
	}
	for i, item := range items {
		f.collect(item, append(position, i))
	}
}

func (f *flattened) name(position []int) string {
	var name strings.Builder
	name.WriteString(f.root.name)
	for _, i := range position {
		fmt.Fprintf(&name, "[%d]", i)
	}
	return name.String()
}

func (f *flattened) tensor(dtype fold.DType) *fold.Tensor {
	if f.natural.IsComplex() && !dtype.IsComplex() {
		raise(TypeError, "%s holds complex numbers, which %s cannot hold", f.root.name, dtype)
	}
	if len(f.shape) == 0 {
		return fold.Full(dtype, f.numbers[0])
	}
	switch dtype {
	case fold.Bool:
		return converted(f, func(i int) bool { return asFloat(f.numbers[i]) != 0 })
	case fold.Int32:
		return converted(f, func(i int) int32 { return int32(f.whole(i, dtype)) })
	case fold.Int64:
		return converted(f, func(i int) int64 { return f.whole(i, dtype) })
	case fold.Complex64:
		return converted(f, func(i int) complex64 { return complex64(asComplex(f.numbers[i])) })
	case fold.Complex128:
		return converted(f, func(i int) complex128 { return asComplex(f.numbers[i]) })
	}
	floats := make([]float64, len(f.numbers))
	for i, number := range f.numbers {
		floats[i] = asFloat(number)
	}
	return fold.FromFloats(dtype, floats, f.shape...)
}

func converted[T fold.Element](f *flattened, element func(i int) T) *fold.Tensor {
	data := make([]T, len(f.numbers))
	for i := range data {
		data[i] = element(i)
	}
	return fold.FromSlice(data, f.shape...)
}

// whole returns number i, which an integer dtype must hold exactly.
func (f *flattened) whole(i int, dtype fold.DType) int64 {
	n, exact := f.numbers[i].(int64)
	if !exact {
		x := asFloat(f.numbers[i])
		n, exact = int64(x), x == math.Trunc(x) && x >= math.MinInt64 && x < -math.MinInt64
	}
	if !exact || n < dtype.Lowest().Int || n > dtype.Highest().Int {
		position, rest := make([]int, len(f.shape)), i
		for axis, size := range slices.Backward(f.shape) {
			position[axis], rest = rest%size, rest/size
		}
		raise(ValueError, "%s is %v, which %s cannot hold", f.name(position), f.numbers[i], dtype)
	}
	return n
}

func asFloat(number Value) float64 {
	switch x := number.(type) {
	case int64:
		return float64(x)
	case bool:
		if x {
			return 1
		}
		return 0
	case complex128:
		raise(TypeError, "a complex number cannot become a real one; take its real part or its magnitude")
	}
	return number.(float64)
}

func asComplex(number Value) complex128 {
	if z, ok := number.(complex128); ok {
		return z
	}
	return complex(asFloat(number), 0)
}

// nest arranges elements, numbered in row-major order, as nested lists.
func nest(shape []int, element func(i int) Value) Value {
	next := 0
	var build func(shape []int) Value
	build = func(shape []int) Value {
		if len(shape) == 0 {
			next++
			return element(next - 1)
		}
		items := make(List, shape[0])
		for i := range items {
			items[i] = build(shape[1:])
		}
		return items
	}
	return build(shape)
}
