package gftensor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/internal/limits"
	"github.com/graphfold/graphfold/mlir"
)

// Dynamic stands for a leading size that is known only at run time.
const Dynamic = mlir.Dynamic

// A Shape is the sizes of a tensor's axes. Only the first may be Dynamic.
type Shape []int64

// IsDynamic reports whether the leading size is Dynamic.
func (s Shape) IsDynamic() bool { return len(s) > 0 && s[0] == Dynamic }

// Elements returns the product of the static sizes.
func (s Shape) Elements() int64 {
	n := int64(1)
	for _, size := range s {
		if size != Dynamic {
			n *= size
		}
	}
	return n
}

// Check returns an error if s is no valid shape or is past the limits.
func (s Shape) Check() error {
	if len(s) > limits.Rank {
		return fmt.Errorf("shape %s has %d axes; the limit is %d", s, len(s), limits.Rank)
	}
	n := int64(1)
	for axis, size := range s {
		switch {
		case size == Dynamic && axis == 0:
		case size == Dynamic:
			return fmt.Errorf("shape %s has a dynamic size after the first", s)
		case size < 0:
			return fmt.Errorf("shape %s has a negative size", s)
		case size > limits.Elements/n:
			return fmt.Errorf("shape %s has more than 2^48 elements, which is the limit", s)
		default:
			n *= max(size, 1)
		}
	}
	return nil
}

func (s Shape) String() string {
	sizes := make([]string, len(s))
	for i, size := range s {
		sizes[i] = strconv.FormatInt(size, 10)
		if size == Dynamic {
			sizes[i] = "?"
		}
	}
	return "[" + strings.Join(sizes, ", ") + "]"
}

// BroadcastShapes combines two shapes by NumPy's rule. A Dynamic size meets
// only 1 or another Dynamic size, which must be equal to it at run time.
func BroadcastShapes(a, b Shape) (Shape, error) {
	long, short := a, b
	if len(b) > len(a) {
		long, short = b, a
	}
	result, copied := long, false
	for i, size := range short {
		switch axis := i + len(long) - len(short); {
		case size == long[axis] || size == 1:
		case long[axis] == 1:
			if !copied {
				result, copied = slices.Clone(long), true
			}
			result[axis] = size
		default:
			return nil, fmt.Errorf("shapes %s and %s do not broadcast", a, b)
		}
	}
	return result, nil
}

// A Type is a tensor type, as plain data.
type Type struct {
	Shape Shape
	DType DType
}

func (t Type) String() string { return t.DType.String() + t.Shape.String() }

// Equal reports whether two types are the same.
func (t Type) Equal(u Type) bool { return t.DType == u.DType && slices.Equal(t.Shape, u.Shape) }

// Row returns the type of one slice along the leading axis.
func (t Type) Row() Type { return Type{t.Shape[1:], t.DType} }

// Rows returns the type of n values of type t; n may be Dynamic.
func (t Type) Rows(n int64) Type { return Type{append(Shape{n}, t.Shape...), t.DType} }

// MLIR returns the builtin tensor type.
func (t Type) MLIR(ctx *mlir.Context) mlir.Type { return mlir.TensorType(t.Shape, t.DType.MLIR(ctx)) }

// Buffer returns the memref type that holds a tensor of type t.
func (t Type) Buffer(ctx *mlir.Context) mlir.Type {
	return mlir.MemRefType(t.Shape, t.DType.Stored(ctx))
}

// TypeFrom converts a builtin tensor type, if it is one that the dialects allow.
func TypeFrom(t mlir.Type) (Type, bool) {
	plain := plainTypes.Get(t)
	return Type{slices.Clone(plain.Shape), plain.DType}, plain.DType != 0
}

var plainTypes = mlir.TypeMemo[Type]{Of: func(t mlir.Type) Type {
	if t.IsTensor() {
		if plain := (Type{t.Shape(), DTypeOf(t.Elem())}); plain.DType != 0 && plain.Shape.Check() == nil && plain.MLIR(t.Context()) == t {
			return plain
		}
	}
	return Type{}
}}

// TypeOf returns the type of a verified tensor value.
func TypeOf(v mlir.Value) Type {
	t, _ := TypeFrom(v.Type())
	return t
}
