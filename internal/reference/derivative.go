package reference

import (
	"math"

	"github.com/graphfold/graphfold/dialect/gftensor"
)

func (t *tape) op(name string, x ...*value) *value { return t.pointwise(name, gftensor.Float64, x...) }

func (t *tape) add(x, y *value) *value               { return t.op("add", x, y) }
func (t *tape) sub(x, y *value) *value               { return t.op("sub", x, y) }
func (t *tape) mul(x, y *value) *value               { return t.op("mul", x, y) }
func (t *tape) div(x, y *value) *value               { return t.op("div", x, y) }
func (t *tape) scale(x *value, by float64) *value    { return t.mul(x, t.number(by)) }
func (t *tape) is(x *value, number float64) *value   { return t.op("equal", x, t.number(number)) }
func (t *tape) both(x, y *value) *value              { return t.pointwise("and", gftensor.Bool, x, y) }
func (t *tape) only(mask, x *value) *value           { return t.op("where", mask, x, t.number(0)) }
func (t *tape) put(x, mask *value, n float64) *value { return t.op("where", mask, t.number(n), x) }

// derivative returns the cotangent of operand k of y = name(x...), as long as g, or nil for none.
// Kinks follow PyTorch.
func (t *tape) derivative(name string, x []*value, y, g *value, k int) *value {
	switch name {
	case "floor", "floordiv":
		return nil
	case "add":
		return g
	case "sub":
		return t.scale(g, float64(1-2*k))
	case "mul":
		return t.mul(g, x[1-k])
	case "div":
		if k == 0 {
			return t.div(g, x[1])
		}
		return t.mul(g, t.div(t.op("neg", y), x[1]))
	case "mod":
		if k == 0 {
			return g
		}
		return t.mul(g, t.op("neg", t.op("floordiv", x...)))
	case "pow":
		return t.mul(g, t.powerSlope(x[0], x[1], y, k))
	case "atan2":
		r := t.detached(t.add(t.op("abs", x[0]), t.op("abs", x[1])))
		flat := t.pointwise("or", gftensor.Bool, t.is(r, 0), t.is(r, math.Inf(1)))
		r = t.put(r, flat, 1)
		own, other := t.div(t.put(x[k], flat, 1), r), t.div(t.put(x[1-k], flat, 1), r)
		slope := t.div(t.div(other, t.add(t.mul(own, own), t.mul(other, other))), r)
		return t.put(t.mul(g, t.scale(slope, float64(1-2*k))), flat, 0)
	case "maximum":
		return t.put(t.halvedAtTies(g, x), t.op("less", x[k], x[1-k]), 0)
	case "minimum":
		return t.put(t.halvedAtTies(g, x), t.op("less", x[1-k], x[k]), 0)
	case "clamp":
		return t.only(t.clampedTo(x[0], x[1], x[2], k), g)
	case "where":
		switch k {
		case 1:
			return t.only(x[0], g)
		case 2:
			return t.put(g, x[0], 0)
		}
		return nil
	case "relu":
		return t.put(g, t.op("less_equal", x[0], t.number(0)), 0)
	case "leaky_relu":
		positive := t.op("less", t.number(0), x[0])
		if k == 0 {
			return t.op("where", positive, g, t.mul(g, x[1]))
		}
		return t.put(t.mul(g, x[0]), positive, 0)
	}
	return t.mul(g, t.slope(name, x[0], y))
}

func (t *tape) halvedAtTies(g *value, x []*value) *value {
	return t.op("where", t.op("equal", x...), t.scale(g, 0.5), g)
}

// clampedTo returns where a clamp's result is its operand k. At a bound that is the input.
func (t *tape) clampedTo(x, low, high *value, k int) *value {
	switch k {
	case 0:
		return t.both(t.op("less_equal", low, x), t.op("less_equal", x, high))
	case 1:
		return t.both(t.op("less", x, low), t.op("less_equal", low, high))
	}
	return t.pointwise("or", gftensor.Bool, t.op("less", high, x), t.op("less", high, low))
}

// powerSlope is 0 where the formulas would give 0 * inf at a base of 0.
func (t *tape) powerSlope(base, exponent, power *value, k int) *value {
	if k == 0 {
		base = t.put(base, t.both(t.is(base, 0), t.is(exponent, 0)), 1)
		return t.mul(exponent, t.op("pow", base, t.sub(exponent, t.number(1))))
	}
	base = t.put(base, t.both(t.is(base, 0), t.op("less_equal", t.number(0), exponent)), 1)
	return t.mul(power, t.op("log", base))
}

// slope returns the derivative of a function of one float, at x where it gives y.
func (t *tape) slope(name string, x, y *value) *value {
	one := t.number(1)
	sigmoidSlope := func(x *value) *value { return t.mul(t.op("sigmoid", x), t.op("sigmoid", t.op("neg", x))) }
	gaussian := func(x *value) *value { return t.scale(t.op("exp", t.op("neg", t.mul(x, x))), 2/math.SqrtPi) }
	switch name {
	case "neg":
		return t.number(-1)
	case "abs":
		return t.sub(t.op("less", t.number(0), x), t.op("less", x, t.number(0)))
	case "exp":
		return y
	case "log":
		return t.div(one, x)
	case "log1p":
		return t.div(one, t.add(one, x))
	case "sqrt":
		return t.div(t.number(0.5), y)
	case "rsqrt":
		return t.scale(t.div(y, x), -0.5)
	case "tanh":
		return t.scale(sigmoidSlope(t.scale(x, 2)), 4)
	case "sin":
		return t.op("cos", x)
	case "cos":
		return t.op("neg", t.op("sin", x))
	case "erf":
		return gaussian(x)
	case "elu":
		return t.op("exp", t.put(x, t.op("less", t.number(0), x), 0))
	case "sigmoid":
		return sigmoidSlope(x)
	case "silu":
		return t.add(t.op("sigmoid", x), t.mul(x, sigmoidSlope(x)))
	case "gelu":
		u := t.scale(x, 1/math.Sqrt2)
		return t.scale(t.add(t.add(one, t.op("erf", u)), t.mul(u, gaussian(u))), 0.5)
	case "softplus":
		return t.op("sigmoid", x)
	}
	panic("reference: no derivative of " + name)
}
