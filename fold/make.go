package fold

import (
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/rt"
)

// An Element is a Go type that has a dtype.
type Element interface {
	bool | int32 | int64 | float32 | float64 | complex64 | complex128
}

func dtypeOf[T Element]() DType {
	switch any(*new(T)).(type) {
	case bool:
		return Bool
	case int32:
		return Int32
	case int64:
		return Int64
	case float32:
		return Float32
	case complex64:
		return Complex64
	case complex128:
		return Complex128
	}
	return Float64
}

func typeOf(d DType, shape []int) expr.Type { return expr.Type{Shape: convert[int64](shape), DType: d} }

// FromSlice copies data into a tensor of the given shape, or with none into a vector.
func FromSlice[T Element](data []T, shape ...int) *Tensor {
	if len(shape) == 0 {
		shape = []int{len(data)}
	}
	switch data := any(data).(type) {
	case []bool:
		return fromReals(data, Bool, shape)
	case []int32:
		return fromReals(data, Int32, shape)
	case []int64:
		return fromReals(data, Int64, shape)
	case []float32:
		return fromReals(data, Float32, shape)
	case []complex64:
		return fromComplex(data, Float32, shape)
	case []complex128:
		return fromComplex(data, Float64, shape)
	}
	return fromReals(any(data).([]float64), Float64, shape)
}

func checkLength(t expr.Type, length int) error {
	if err := expr.CheckType(t); err != nil {
		return err
	}
	if t.Shape.Elements() != int64(length) {
		return fault.Value("shape %s has %d elements, but the data has %d", t.Shape, t.Shape.Elements(), length)
	}
	return nil
}

func fromReals[T rt.Element](data []T, d DType, shape []int) *Tensor {
	t := typeOf(d, shape)
	if err := checkLength(t, len(data)); err != nil {
		return wrap(nil, err)
	}
	buffer, err := rt.Copy(data)
	return wrap(expr.FromBuffer(t, buffer), err)
}

func fromFunction(t expr.Type, length int, element func(i int64) float64) *Tensor {
	if err := checkLength(t, length); err != nil {
		return wrap(nil, err)
	}
	return wrap(expr.Generate(t, func(i int64) gftensor.Literal { return gftensor.Literal{Float: element(i)} }))
}

func fromComplex[T complex64 | complex128](data []T, part DType, shape []int) *Tensor {
	t := typeOf(part, shape)
	return pair(fromFunction(t, len(data), func(i int64) float64 { return real(complex128(data[i])) }),
		fromFunction(t, len(data), func(i int64) float64 { return imag(complex128(data[i])) }))
}

// FromFloats rounds data to any float dtype, the 16-bit ones too. With no shape it makes a scalar.
func FromFloats[T float32 | float64](d DType, data []T, shape ...int) *Tensor {
	if !d.IsFloat() {
		return wrap(nil, fault.Type("FromFloats needs a float dtype, not %s", d))
	}
	return fromFunction(typeOf(d, shape), len(data), func(i int64) float64 { return float64(data[i]) })
}

// Full returns a tensor with one number throughout; with no shape it is a scalar.
func Full(d DType, value any, shape ...int) *Tensor {
	if d.IsComplex() {
		re, im := numberParts(value)
		return pair(Full(partOf[d], re, shape...), Full(partOf[d], im, shape...))
	}
	x, err := number(value)
	if err != nil {
		return wrap(nil, err)
	}
	return wrap(expr.Full(typeOf(d, shape), x))
}

// Zeros returns a tensor of zeros.
func Zeros(d DType, shape ...int) *Tensor { return Full(d, 0, shape...) }

// Ones returns a tensor of ones.
func Ones(d DType, shape ...int) *Tensor { return Full(d, 1, shape...) }

// Arange returns the int64 vector 0, 1, ..., n-1.
func Arange(n int) *Tensor { return wrap(expr.Iota(int64(n))) }
