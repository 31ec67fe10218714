package gftensor

import (
	"math"

	"github.com/graphfold/graphfold/mlir/std"
)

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

// Atan2 is the arctangent of a quotient, in the quadrant that the signs give.
var Atan2 = binary("atan2", "The angle of the point (rhs, lhs), from -pi to pi. Its slopes are 0 at the origin and at infinity.", Floats, 40, lowerAtan2).derived(
	func(d Derivation) value { return d.overSquares(d.X[1], d.X[0]) },
	func(d Derivation) value { return d.Neg(d.overSquares(d.X[0], d.X[1])) })

// overSquares returns G * x / (x * x + y * y). It first divides by a constant size, so that no square overflows or vanishes.
func (d Derivation) overSquares(x, y value) value {
	size := d.Apply("detach", d.Apply("maximum", d.Apply("abs", x), d.Apply("abs", y)))
	flat := d.Apply("or", d.Equal(size, d.N(0)), d.Equal(size, d.N(math.Inf(1))))
	size = d.Where(flat, d.N(1), size)
	x, y = d.Div(d.Where(flat, d.N(1), x), size), d.Div(d.unless(flat, y), size)
	return d.unless(flat, d.Mul(d.G, d.Div(d.Div(x, d.Add(d.Mul(x, x), d.Mul(y, y))), size)))
}

// lowerAtan2 mirrors and turns the point to within pi/8 of the x axis, where Taylor's series is short.
func lowerAtan2(b builder, y, x value) value {
	n := func(number float64) value { return b.Like(x, number) }
	steep := b.Less(b.Abs(x), b.Abs(y))
	low, high := b.Abs(b.Select(steep, x, y)), b.Abs(b.Select(steep, y, x))
	ratio := b.Select(b.Equal(low, high), b.Select(b.Equal(high, n(0)), n(0), n(1)), b.Div(low, high))
	turned := b.Less(n(math.Sqrt2-1), ratio)
	t := b.Select(turned, b.Div(b.Sub(ratio, n(1)), b.Add(ratio, n(1))), ratio)

	terms := 20 // The next is below half a unit in the last place.
	if std.Elem(x).BitWidth() == 32 {
		terms = 9
	}
	square, tail := b.Mul(t, t), n(0)
	for k := terms - 1; k > 0; k-- {
		tail = b.Mul(square, b.Sub(n(1/float64(2*k+1)), tail))
	}
	angle := b.Add(b.Sub(t, b.Mul(t, tail)), b.Select(turned, n(math.Pi/4), n(0)))
	angle = b.Select(steep, b.Sub(n(math.Pi/2), angle), angle)
	left := b.Less(b.Math("copysign", n(1), x), n(0))
	return b.Math("copysign", b.Select(left, b.Sub(n(math.Pi), angle), angle), y)
}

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
