package gftensor

import (
	"math"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/mlir"
)

// A DType is the type of a tensor's elements.
type DType uint8

// The dtypes. The zero DType is none of them.
const (
	Bool DType = iota + 1
	Int32
	Int64
	Float16
	BFloat16
	Float32
	Float64
	// A complex tensor is a pair of real ones by the time it is IR, so no op takes these two.
	Complex64
	Complex128
)

// DTypes lists every dtype that the IR has.
func DTypes() []DType { return []DType{Bool, Int32, Int64, Float16, BFloat16, Float32, Float64} }

var dtypeFacts = map[DType]struct {
	name  string
	bytes int64
}{
	Bool: {"bool", 1}, Int32: {"int32", 4}, Int64: {"int64", 8},
	Float16: {"float16", 2}, BFloat16: {"bfloat16", 2}, Float32: {"float32", 4}, Float64: {"float64", 8},
	Complex64: {"complex64", 8}, Complex128: {"complex128", 16},
}

func (d DType) String() string {
	if facts, ok := dtypeFacts[d]; ok {
		return facts.name
	}
	return "dtype(" + strconv.Itoa(int(d)) + ")"
}

// Bytes returns the size of an element in memory, or 0 if d is no dtype.
func (d DType) Bytes() int64 { return dtypeFacts[d].bytes }

// IsFloat reports whether d is a real floating-point type.
func (d DType) IsFloat() bool { return (Halves | Floats).Has(d) }

// IsComplex reports whether d is a complex type.
func (d DType) IsComplex() bool { return d == Complex64 || d == Complex128 }

// Computed returns the dtype in which values of d are computed: float32 for a 16-bit float.
func (d DType) Computed() DType {
	if Halves.Has(d) {
		return Float32
	}
	return d
}

// IsInteger reports whether d is an integer type other than Bool.
func (d DType) IsInteger() bool { return d == Int32 || d == Int64 }

// MLIR returns the type of a value of this dtype.
func (d DType) MLIR(ctx *mlir.Context) mlir.Type {
	switch d {
	case Bool:
		return ctx.I1()
	case Float16:
		return ctx.F16()
	case BFloat16:
		return ctx.BF16()
	case Float32:
		return ctx.F32()
	case Float64:
		return ctx.F64()
	}
	return d.Stored(ctx)
}

// Stored returns the type of an element in a buffer, where a bool takes a byte.
func (d DType) Stored(ctx *mlir.Context) mlir.Type {
	if d.IsFloat() {
		return d.MLIR(ctx)
	}
	return ctx.IntType(int(8 * d.Bytes()))
}

// DTypeOf returns the dtype whose values have type t, or 0.
func DTypeOf(t mlir.Type) DType {
	for _, d := range DTypes() {
		if d.MLIR(t.Context()) == t {
			return d
		}
	}
	return 0
}

// Lowest returns the value that no other of this dtype is below.
func (d DType) Lowest() Literal {
	switch d {
	case Int32:
		return Literal{Int: math.MinInt32}
	case Int64:
		return Literal{Int: math.MinInt64}
	case Bool:
		return Literal{}
	}
	return Literal{Float: math.Inf(-1)}
}

// Highest returns the value that no other of this dtype is above.
func (d DType) Highest() Literal {
	switch d {
	case Int32, Int64:
		return Literal{Int: ^d.Lowest().Int}
	case Bool:
		return Literal{Int: 1}
	}
	return Literal{Float: math.Inf(1)}
}

// A Literal is one element: Float for a float dtype, and Int for any other.
type Literal struct {
	Float float64
	Int   int64
}

// Whole returns the literal that is n in every dtype.
func Whole(n int64) Literal { return Literal{Float: float64(n), Int: n} }

// A Class is a set of dtypes.
type Class uint16

// The classes that ops accept.
const (
	Bools    Class = 1 << Bool
	Integers Class = 1<<Int32 | 1<<Int64
	Floats   Class = 1<<Float32 | 1<<Float64
	Numbers        = Integers | Floats
	Bits           = Bools | Integers
	Any            = Bools | Numbers
	// Halves are only stored and converted; arithmetic on them goes through float32.
	Halves   Class = 1<<Float16 | 1<<BFloat16
	Storable       = Any | Halves
)

// Has reports whether d is in the class.
func (c Class) Has(d DType) bool { return c&(1<<d) != 0 }

func (c Class) String() string {
	var names []string
	for _, d := range DTypes() {
		if c.Has(d) {
			names = append(names, d.String())
		}
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}
