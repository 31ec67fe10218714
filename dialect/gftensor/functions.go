package gftensor

import "math"

func mathFunction(name, doc string, cost int64) *Op {
	return unary(name, doc, Floats, cost, func(b builder, x value) value { return b.Math(name, x) })
}

// sloped derives a unary op from its slope at the input x, where its result is y.
func (op *Op) sloped(slope func(d Derivation, x, y value) value) *Op {
	return op.derived(func(d Derivation) value { return d.Mul(d.G, slope(d, d.X[0], d.Y)) })
}

// bell returns height * exp(-width * x * x).
func (d Derivation) bell(x value, height, width float64) value {
	return d.Mul(d.Apply("exp", d.Mul(d.Mul(x, x), d.N(-width))), d.N(height))
}

// Functions of floats.
var (
	Exp = mathFunction("exp", "e to the power of the input.", 20).sloped(func(_ Derivation, _, y value) value { return y })

	Log = mathFunction("log", "The natural logarithm.", 25).derived(func(d Derivation) value { return d.Div(d.G, d.X[0]) })

	Log1p = mathFunction("log1p", "log(1 + input), accurate near 0.", 30).
		derived(func(d Derivation) value { return d.Div(d.G, d.Add(d.X[0], d.N(1))) })

	Sqrt = mathFunction("sqrt", "The square root.", 6).derived(func(d Derivation) value { return d.Div(d.G, d.Add(d.Y, d.Y)) })

	Rsqrt = mathFunction("rsqrt", "1 / sqrt(input).", 10).
		sloped(func(d Derivation, _, y value) value { return d.Mul(d.Mul(y, y), d.Mul(y, d.N(-0.5))) })

	Tanh = mathFunction("tanh", "The hyperbolic tangent.", 25).sloped(func(d Derivation, _, y value) value { return d.Sub(d.N(1), d.Mul(y, y)) })

	Sin = mathFunction("sin", "The sine.", 60).sloped(func(d Derivation, x, _ value) value { return d.Apply("cos", x) })

	Cos = mathFunction("cos", "The cosine.", 60).sloped(func(d Derivation, x, _ value) value { return d.Neg(d.Apply("sin", x)) })

	Erf = mathFunction("erf", "The error function.", 40).sloped(func(d Derivation, x, _ value) value { return d.bell(x, 2/math.SqrtPi, 1) })

	Floor = mathFunction("floor", "The largest whole number that is not above the input.", 1).derived(nil)
)

// Activations. Each passes a NaN on.
var (
	// The rule of Relu reads the result, so that the input need not be kept.
	Relu = unary("relu", "maximum(input, 0).", Numbers, 1, lowerRelu).
		derived(func(d Derivation) value { return d.unless(d.Apply("less_equal", d.Y, d.N(0)), d.G) })

	LeakyRelu = binary("leaky_relu", "lhs where it is positive, and lhs * rhs elsewhere.", Floats, 3,
		func(b builder, x, slope value) value { return b.Select(b.Less(b.Like(x, 0), x), x, b.Mul(x, slope)) }).derived(
		func(d Derivation) value { return d.Where(d.Less(d.N(0), d.X[0]), d.G, d.Mul(d.G, d.X[1])) },
		func(d Derivation) value { return d.unless(d.Less(d.N(0), d.X[0]), d.Mul(d.G, d.X[0])) })

	Elu = unary("elu", "The input where it is positive, and exp(input) - 1 elsewhere.", Floats, 22,
		func(b builder, x value) value { return b.Select(b.Less(b.Like(x, 0), x), x, b.Math("expm1", x)) }).
		sloped(func(d Derivation, x, _ value) value { return d.Apply("exp", d.unless(d.Less(d.N(0), x), x)) })

	Sigmoid = unary("sigmoid", "1 / (1 + exp(-input)).", Floats, 26, lowerSigmoid).
		sloped(func(d Derivation, _, y value) value { return d.Mul(y, d.Sub(d.N(1), y)) })

	Silu = unary("silu", "input * sigmoid(input).", Floats, 27, func(b builder, x value) value { return b.Mul(x, lowerSigmoid(b, x)) }).
		sloped(func(d Derivation, x, _ value) value {
			gate := d.Apply("sigmoid", x)
			return d.Mul(gate, d.Add(d.N(1), d.Mul(x, d.Sub(d.N(1), gate))))
		})

	Gelu = unary("gelu", "input * (1 + erf(input / sqrt(2))) / 2.", Floats, 44, func(b builder, x value) value {
		tail := b.Math("erfc", b.Mul(x, b.Like(x, -1/math.Sqrt2)))
		return b.Mul(b.Mul(x, b.Like(x, 0.5)), tail)
	}).sloped(func(d Derivation, x, _ value) value {
		below := d.Mul(d.Add(d.Apply("erf", d.Mul(x, d.N(1/math.Sqrt2))), d.N(1)), d.N(0.5))
		return d.Add(below, d.Mul(x, d.bell(x, 1/(math.Sqrt2*math.SqrtPi), 0.5)))
	})

	Softplus = unary("softplus", "log(1 + exp(input)), without overflow.", Floats, 52, func(b builder, x value) value {
		return b.Add(lowerRelu(b, x), b.Math("log1p", b.Math("exp", b.Neg(b.Abs(x)))))
	}).sloped(func(d Derivation, x, _ value) value { return d.Apply("sigmoid", x) })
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
