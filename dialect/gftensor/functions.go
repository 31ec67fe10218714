package gftensor

import "math"

func mathFunction(name, doc string, cost int64) *Op {
	return unary(name, doc, Floats, cost, func(b builder, x value) value { return b.Math(name, x) })
}

// Functions of floats.
var (
	Exp   = mathFunction("exp", "e to the power of the input.", 20)
	Log   = mathFunction("log", "The natural logarithm.", 25)
	Log1p = mathFunction("log1p", "log(1 + input), accurate near 0.", 30)
	Sqrt  = mathFunction("sqrt", "The square root.", 6)
	Rsqrt = mathFunction("rsqrt", "1 / sqrt(input).", 10)
	Tanh  = mathFunction("tanh", "The hyperbolic tangent.", 25)
	Sin   = mathFunction("sin", "The sine.", 60)
	Cos   = mathFunction("cos", "The cosine.", 60)
	Erf   = mathFunction("erf", "The error function.", 40)
	Floor = mathFunction("floor", "The largest whole number that is not above the input.", 1)
)

// Activations. Each passes a NaN on.
var (
	Relu = unary("relu", "maximum(input, 0).", Numbers, 1, lowerRelu)

	LeakyRelu = binary("leaky_relu", "lhs where it is positive, and lhs * rhs elsewhere.", Floats, 3,
		func(b builder, x, slope value) value { return b.Select(b.Less(b.Like(x, 0), x), x, b.Mul(x, slope)) })

	Elu = unary("elu", "The input where it is positive, and exp(input) - 1 elsewhere.", Floats, 22,
		func(b builder, x value) value { return b.Select(b.Less(b.Like(x, 0), x), x, b.Math("expm1", x)) })

	Sigmoid = unary("sigmoid", "1 / (1 + exp(-input)).", Floats, 26, lowerSigmoid)

	Silu = unary("silu", "input * sigmoid(input).", Floats, 27,
		func(b builder, x value) value { return b.Mul(x, lowerSigmoid(b, x)) })

	Gelu = unary("gelu", "input * (1 + erf(input / sqrt(2))) / 2.", Floats, 44, func(b builder, x value) value {
		tail := b.Math("erfc", b.Mul(x, b.Like(x, -1/math.Sqrt2)))
		return b.Mul(b.Mul(x, b.Like(x, 0.5)), tail)
	})

	Softplus = unary("softplus", "log(1 + exp(input)), without overflow.", Floats, 52, func(b builder, x value) value {
		return b.Add(lowerRelu(b, x), b.Math("log1p", b.Math("exp", b.Neg(b.Abs(x)))))
	})
)

func lowerRelu(b builder, x value) value {
	zero := b.Like(x, 0)
	return b.Select(b.Less(x, zero), zero, x)
}

// lowerSigmoid takes exp of a value that is never positive, so nothing overflows.
func lowerSigmoid(b builder, x value) value {
	one, small := b.Like(x, 1), b.Math("exp", b.Neg(b.Abs(x)))
	return b.Div(b.Select(b.Less(x, b.Like(x, 0)), small, one), b.Add(one, small))
}
