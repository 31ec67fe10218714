package gftensor

import (
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// Cast converts to another dtype.
var Cast = declare(Op{
	Name: "cast", Doc: "Converts. Floats become integers by truncation, saturating, with NaN as 0; any nonzero value is true.",
	Operands: []string{"input"}, Accepts: Storable, Converts: Storable, Cost: 1, Lower: lowerCast, fold: foldUnchangedType,
}).derived(func(d Derivation) value { return d.Cast(d.G, TypeOf(d.X[0]).DType.Computed()) })

func lowerCast(b builder, operands []value, to DType) value {
	x := operands[0]
	from := DTypeOf(std.Elem(x))
	result := std.WithElem(x.Type(), to.MLIR(b.Context()))
	switch {
	case from == to:
		return x
	case Halves.Has(from):
		return lowerCast(b, []value{widenHalf(b, x, from)}, to)
	case Halves.Has(to) && from == Float32:
		return narrowToHalf(b, x, to)
	case Halves.Has(to):
		return narrowToHalf(b, roundToOdd(b, lowerCast(b, operands, Float64)), to)
	case to == Bool:
		return b.NotEqual(x, b.Like(x, 0))
	case from == Bool:
		return b.Select(x, b.Constant(result, 1), b.Constant(result, 0))
	case from.IsInteger() && to.IsFloat():
		return b.Op("arith.sitofp", result, x)
	case from.IsFloat() && to.IsInteger():
		return saturate(b, x, result, to)
	case from == Float32:
		return b.Op("arith.extf", result, x)
	case from == Float64:
		return b.Op("arith.truncf", result, x)
	case from == Int32:
		return b.Op("arith.extsi", result, x)
	}
	return b.Op("arith.trunci", result, x)
}

// saturate converts floats to integers; a bare fptosi is poison out of range.
func saturate(b builder, x value, result mlir.Type, to DType) value {
	lowest := b.Like(x, float64(to.Lowest().Int))
	above, below := b.LessEqual(b.Neg(lowest), x), b.Less(x, lowest)
	safe := b.Select(b.Or(b.Or(above, below), b.NotEqual(x, x)), b.Like(x, 0), x)
	converted := b.Select(below, b.Integer(result, to.Lowest().Int), b.Op("arith.fptosi", result, safe))
	return b.Select(above, b.Integer(result, to.Highest().Int), converted)
}

// The conversions of 16-bit floats work on the bits, since on most CPUs LLVM
// would call functions that the C library lacks.

func widenHalf(b builder, x value, from DType) value {
	ints, floats := std.WithElem(x.Type(), b.Context().I32()), std.WithElem(x.Type(), b.Context().F32())
	n := func(n int64) value { return b.Integer(ints, n) }
	bits := b.Op("arith.extui", ints, b.Bits(x))
	if from == BFloat16 {
		return b.Op("arith.bitcast", floats, b.ShiftLeft(bits, 16))
	}
	magnitude := b.And(bits, n(0x7fff))
	normal := b.Add(b.ShiftLeft(magnitude, 13), b.Select(b.Less(magnitude, n(0x7c00)), n(112<<23), n(224<<23)))
	subnormal := b.Bits(b.Mul(b.Op("arith.sitofp", floats, magnitude), b.Constant(floats, 0x1p-24)))
	sign := b.ShiftLeft(b.And(bits, n(0x8000)), 16)
	return b.Op("arith.bitcast", floats, b.Or(sign, b.Select(b.Less(magnitude, n(0x400)), subnormal, normal)))
}

// roundToOdd narrows a float64 to a float32 that a second rounding cannot take for a tie.
func roundToOdd(b builder, x value) value {
	nearest := lowerCast(b, []value{x}, Float32)
	back, bits := lowerCast(b, []value{nearest}, Float64), b.Bits(nearest)
	one := b.Like(bits, 1)
	truncated := b.Select(b.Less(b.Abs(x), b.Abs(back)), b.Sub(bits, one), bits)
	return b.Op("arith.bitcast", nearest.Type(), b.Select(b.NotEqual(back, x), b.Or(truncated, one), bits))
}

// narrowToHalf rounds a float32 to the nearest, ties to even.
func narrowToHalf(b builder, x value, to DType) value {
	bits := b.Bits(x)
	n := func(n int64) value { return b.Integer(bits.Type(), n) }
	rounded := func(v value, dropped int64) value {
		return b.ShiftRight(b.Add(b.Add(v, n(1<<(dropped-1)-1)), b.And(b.ShiftRight(v, dropped), n(1))), dropped)
	}
	half := rounded(bits, 16)
	if to == Float16 {
		magnitude := b.And(bits, n(0x7fffffff))
		normal := b.Min(rounded(b.Sub(magnitude, n(112<<23)), 13), n(0x7c00))
		// Adding 0.5 leaves a multiple of 2^-24 in the low bits.
		subnormal := b.Sub(b.Bits(b.Add(b.Abs(x), b.Like(x, 0.5))), n(126<<23))
		half = b.Or(b.And(b.ShiftRight(bits, 16), n(0x8000)), b.Select(b.Less(magnitude, n(113<<23)), subnormal, normal))
	}
	half = b.Select(b.NotEqual(x, x), n(0x7fff), half)
	return b.Op("arith.bitcast", std.WithElem(x.Type(), to.MLIR(b.Context())), b.Op("arith.trunci", std.WithElem(x.Type(), b.Context().IntType(16)), half))
}
