package fold

import (
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/rt"
)

// An Element is a Go type that has a dtype.
type Element interface {
	bool | int32 | int64 | float32 | float64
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
	}
	return Float64
}

func typeOf(d DType, shape []int) expr.Type { return expr.Type{Shape: convert[int64](shape), DType: d} }

// FromSlice copies data into a tensor of the given shape, or with none into a vector.
func FromSlice[T Element](data []T, shape ...int) *Tensor {
	if len(shape) == 0 {
		shape = []int{len(data)}
	}
	t := typeOf(dtypeOf[T](), shape)
	if err := expr.CheckType(t); err != nil {
		return wrap(nil, err)
	}
	if t.Shape.Elements() != int64(len(data)) {
		return wrap(nil, fault.Value("shape %s has %d elements, but the data has %d", t.Shape, t.Shape.Elements(), len(data)))
	}
	buffer, err := rt.Copy(data)
	return wrap(expr.FromBuffer(t, buffer), err)
}

// Full returns a tensor with one number throughout; with no shape it is a scalar.
func Full(d DType, value any, shape ...int) *Tensor {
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

// Rand draws uniformly from [0, 1). The values depend on the seed alone, so
// inside an edge function they are the same for every edge.
func Rand(d DType, seed uint64, shape ...int) *Tensor {
	return wrap(expr.Uniform(typeOf(d, shape), seed))
}

// Randn is Rand for the standard normal distribution.
func Randn(d DType, seed uint64, shape ...int) *Tensor {
	return wrap(expr.Normal(typeOf(d, shape), seed))
}

// RandInt is Rand for whole numbers in [low, high).
func RandInt(d DType, seed uint64, low, high int64, shape ...int) *Tensor {
	return wrap(expr.UniformInt(typeOf(d, shape), low, high, seed))
}
