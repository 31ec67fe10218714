package gftensor

import (
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

type (
	value   = mlir.Value
	builder = std.Builder
)

func unary(name, doc string, accepts Class, cost int64, lower func(b builder, x value) value) *Op {
	return declare(Op{
		Name: name, Doc: doc, Operands: []string{"input"}, Accepts: accepts, Cost: cost,
		Lower: func(b builder, x []value, _ DType) value { return lower(b, x[0]) },
	})
}

func binary(name, doc string, accepts Class, cost int64, lower func(b builder, x, y value) value) *Op {
	return declare(Op{
		Name: name, Doc: doc, Operands: []string{"lhs", "rhs"}, Accepts: accepts, Cost: cost,
		Lower: func(b builder, x []value, _ DType) value { return lower(b, x[0], x[1]) },
	})
}

func commutative(op *Op) *Op {
	op.Commutative = true
	return op
}

func comparison(name, doc string, lower func(b builder, x, y value) value) *Op {
	op := binary(name, doc, Numbers, 1, lower)
	op.Compares = true
	return op
}

// Arithmetic. Integers wrap around, and nothing traps.
var (
	Add      = commutative(binary("add", "lhs + rhs.", Numbers, 1, builder.Add))
	Sub      = binary("sub", "lhs - rhs.", Numbers, 1, builder.Sub)
	Mul      = commutative(binary("mul", "lhs * rhs.", Numbers, 1, builder.Mul))
	Div      = binary("div", "lhs / rhs.", Floats, 4, builder.Div)
	FloorDiv = binary("floordiv", "lhs / rhs rounded down, as in Python. An integer divided by 0 gives 0.", Numbers, 40, lowerFloorDiv)
	Mod      = binary("mod", "The remainder with the sign of rhs, as in Python. An integer modulo 0 gives 0.", Numbers, 40, lowerMod)
	Pow      = binary("pow", "lhs to the power rhs. For integers, a negative power is rounded toward zero.", Numbers, 60, lowerPow)
	Neg      = unary("neg", "-input.", Numbers, 1, builder.Neg)
	Abs      = unary("abs", "The magnitude.", Numbers, 1, builder.Abs)
	Maximum  = commutative(binary("maximum", "The larger operand, or NaN if either is.", Numbers, 3, lowerMaximum))
	Minimum  = commutative(binary("minimum", "The smaller operand, or NaN if either is.", Numbers, 3, lowerMinimum))
	Clamp    = declare(Op{
		Name: "clamp", Doc: "minimum(maximum(input, low), high).",
		Operands: []string{"input", "low", "high"}, Accepts: Numbers, Cost: 6,
		Lower: func(b builder, x []value, _ DType) value { return lowerMinimum(b, lowerMaximum(b, x[0], x[1]), x[2]) },
	})
)

// Comparisons and logic. With a NaN, only NotEqual holds.
var (
	Less      = comparison("less", "lhs < rhs.", builder.Less)
	LessEqual = comparison("less_equal", "lhs <= rhs.", builder.LessEqual)
	Equal     = commutative(comparison("equal", "lhs == rhs.", builder.Equal))
	NotEqual  = commutative(comparison("not_equal", "lhs != rhs.", builder.NotEqual))
	And       = commutative(binary("and", "Bitwise and.", Bits, 1, builder.And))
	Or        = commutative(binary("or", "Bitwise or.", Bits, 1, builder.Or))
	Xor       = commutative(binary("xor", "Bitwise exclusive or.", Bits, 1, builder.Xor))
	Not       = unary("not", "Bitwise complement.", Bits, 1, builder.Not)
	Where     = declare(Op{
		Name: "where", Doc: "chosen where the mask holds, and other elsewhere.",
		Operands: []string{"mask", "chosen", "other"}, Accepts: Any, Masked: true, Cost: 1,
		Lower: func(b builder, x []value, _ DType) value { return b.Select(x[0], x[1], x[2]) },
		fold:  foldEqualChoices,
	})
)

// Cast converts to another dtype.
var Cast = declare(Op{
	Name: "cast", Doc: "Converts. Floats become integers by truncation, saturating, with NaN as 0; any nonzero value is true.",
	Operands: []string{"input"}, Accepts: Any, Cost: 1, Lower: lowerCast, fold: foldUnchangedType,
})

// lowerMaximum does not order signed zeros, which would double its cost on x86.
func lowerMaximum(b builder, x, y value) value {
	return keepNaN(b, b.Select(b.Less(x, y), y, x), y)
}

func lowerMinimum(b builder, x, y value) value {
	return keepNaN(b, b.Select(b.Less(y, x), y, x), y)
}

// keepNaN returns result, or a NaN where y is one: all ones is a NaN.
func keepNaN(b builder, result, y value) value {
	if !std.IsFloat(y) {
		return result
	}
	bits := b.Bits(result)
	ones := b.Op("arith.extsi", bits.Type(), b.NotEqual(y, y))
	return b.Op("arith.bitcast", result.Type(), b.Or(bits, ones))
}

// truncatedDivision divides integers without trapping on 0 or on the lowest value over -1.
func truncatedDivision(b builder, x, y value) (quotient, remainder value) {
	zero, one := b.Like(x, 0), b.Like(x, 1)
	byZero, byMinusOne := b.Equal(y, zero), b.Equal(y, b.Like(x, -1))
	safe := b.Select(b.Or(byZero, byMinusOne), one, y)
	quotient = b.Select(byMinusOne, b.Neg(x), b.Op("arith.divsi", x.Type(), x, safe))
	return b.Select(byZero, zero, quotient), b.Op("arith.remsi", x.Type(), x, safe)
}

// signsDiffer reports where a truncated remainder needs correcting toward the divisor.
func signsDiffer(b builder, remainder, y value) value {
	zero := b.Like(y, 0)
	return b.And(b.NotEqual(remainder, zero), b.Xor(b.Less(remainder, zero), b.Less(y, zero)))
}

func lowerMod(b builder, x, y value) value {
	if !std.IsFloat(x) {
		_, remainder := truncatedDivision(b, x, y)
		return b.Select(signsDiffer(b, remainder, y), b.Add(remainder, y), remainder)
	}
	remainder := b.Op("arith.remf", x.Type(), x, y)
	return b.Math("copysign", b.Select(signsDiffer(b, remainder, y), b.Add(remainder, y), remainder), y)
}

func lowerFloorDiv(b builder, x, y value) value {
	one := b.Like(x, 1)
	if !std.IsFloat(x) {
		quotient, remainder := truncatedDivision(b, x, y)
		return b.Select(signsDiffer(b, remainder, y), b.Sub(quotient, one), quotient)
	}
	// Going through the exact remainder makes 1 // 0.1 be 9, as in Python.
	remainder := b.Op("arith.remf", x.Type(), x, y)
	quotient := b.Div(b.Sub(x, remainder), y)
	quotient = b.Math("roundeven", b.Select(signsDiffer(b, remainder, y), b.Sub(quotient, one), quotient))
	plain := b.Div(x, y)
	return b.Select(b.Equal(y, b.Like(y, 0)), plain, b.Math("copysign", quotient, plain))
}

func lowerPow(b builder, x, y value) value {
	if std.IsFloat(x) {
		return b.Math("powf", x, y)
	}
	zero, one := b.Like(x, 0), b.Like(x, 1)
	bits := int64(std.Elem(x).BitWidth())
	power := b.For(b.Index(0), b.Index(bits-1), b.Index(1), []value{one, x, y}, func(b builder, _ value, carried []value) []value {
		product, square, rest := carried[0], carried[1], carried[2]
		odd := b.NotEqual(b.And(rest, one), zero)
		return []value{b.Select(odd, b.Mul(product, square), product), b.Mul(square, square), b.Op("arith.shrsi", x.Type(), rest, one)}
	})[0]
	return b.Select(b.And(b.Less(y, zero), b.NotEqual(b.Abs(x), one)), zero, power)
}

func lowerCast(b builder, operands []value, to DType) value {
	x := operands[0]
	from := DTypeOf(std.Elem(x))
	result := std.WithElem(x.Type(), to.MLIR(b.Context()))
	switch {
	case from == to:
		return x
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
