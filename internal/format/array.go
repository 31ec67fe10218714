package format

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/x448/float16"
)

// Array is a dense array in C order. An empty Shape is a scalar.
type Array struct {
	Shape []int
	// Data is a slice of float16.Float16, BFloat16, float32, float64, complex64, complex128, int32, int64, bool or string.
	Data any
}

// BFloat16 is the upper half of the bits of a float32.
type BFloat16 uint16

// NamedArray is a member of an archive, or a column of a table.
type NamedArray struct {
	Name string
	Array
}

var errComplex = errors.New("complex values are not supported here; save the real and imaginary parts separately")

// maxElements is far beyond any memory, and keeps byte counts within an int64.
const maxElements = 1 << 40

// elementCount returns the product of shape, refusing negative and absurd sizes.
func elementCount(shape []int) (int, error) {
	count, bound := 1, 1
	for _, size := range shape {
		if size < 0 || size > maxElements/bound {
			return 0, fmt.Errorf("the shape %v is impossible", shape)
		}
		count, bound = count*size, bound*max(size, 1)
	}
	return count, nil
}

// reals returns the elements as float64, with true as 1. The result is never nil.
func (a *Array) reals() ([]float64, error) {
	if data, ok := a.Data.([]float64); ok {
		return data, nil
	}
	a.needWider()
	switch data := a.Data.(type) {
	case []float32:
		return convert[float64](data), nil
	case []float16.Float16:
		return convert[float64](Widen(data)), nil
	case []complex64, []complex128:
		return nil, errComplex
	case []int32:
		return convert[float64](data), nil
	case []int64:
		return convert[float64](data), nil
	case []bool:
		values := make([]float64, len(data))
		for i, set := range data {
			if set {
				values[i] = 1
			}
		}
		return values, nil
	}
	return nil, errors.New("expected numbers, found strings")
}

// needWider comes before a reader widens the elements to 8 bytes, perhaps by way of 4.
func (a *Array) needWider() { need[[12]byte](reflect.ValueOf(a.Data).Len()) }

// indices returns the elements as int64. They must be whole and not negative.
func (a *Array) indices() ([]int64, error) { return a.indicesFrom(0) }

// indicesFrom is indices for the piece of an array that starts at a position.
func (a *Array) indicesFrom(first int) ([]int64, error) {
	if data, ok := a.Data.([]int64); ok {
		return data, checkIndices(data, first, math.MaxInt64)
	}
	a.needWider()
	switch data := a.Data.(type) {
	case []int32:
		return convert[int64](data), checkIndices(data, first, math.MaxInt32)
	case []float64:
		return convert[int64](data), checkIndices(data, first, maxExactInteger-1)
	case []float32:
		return convert[int64](data), checkIndices(data, first, 1<<24-1)
	case []float16.Float16:
		return convert[int64](Widen(data)), checkIndices(Widen(data), first, 1<<11-1)
	}
	return nil, errors.New("expected integers, found strings, booleans or complex numbers")
}

// Widen returns 16-bit floats as float32, exactly.
func Widen(data []float16.Float16) []float32 {
	wide := make([]float32, len(data))
	for i, x := range data {
		wide[i] = x.Float32()
	}
	return wide
}

// widened returns the array with 16-bit floats as float32, exactly.
func (a Array) widened() Array {
	switch data := a.Data.(type) {
	case []float16.Float16:
		a.Data = Widen(data)
	case []BFloat16:
		wide := make([]float32, len(data))
		for i, x := range data {
			wide[i] = math.Float32frombits(uint32(x) << 16)
		}
		a.Data = wide
	}
	return a
}

// checkLength returns the number of elements, which must be that of the shape.
func (a Array) checkLength() (int, error) {
	count, err := checkShape(a.Shape)
	if length := reflect.ValueOf(a.Data).Len(); err == nil && length != count {
		err = fmt.Errorf("the shape %v needs %d elements, not %d", a.Shape, count, length)
	}
	return count, err
}

type number interface {
	int32 | int64 | float32 | float64
}

// checkIndices takes the largest index that T holds without rounding.
func checkIndices[T number](data []T, first int, largest T) error {
	for position, value := range data {
		if value < 0 || value > largest || T(int64(value)) != value {
			return fmt.Errorf("%v at position %d is not a valid index", value, first+position)
		}
	}
	return nil
}

func convert[To, From number](data []From) []To {
	converted := make([]To, len(data))
	for i, value := range data {
		converted[i] = To(value)
	}
	return converted
}
