package fold

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
)

func pointwise(op *gftensor.Op, operands ...Operand) *Tensor {
	if slices.ContainsFunc(operands, isComplex) {
		return complexPointwise(op, operands)
	}
	converted := make([]expr.Operand, len(operands))
	for i, x := range operands {
		var err error
		if converted[i], err = operand(x); err != nil {
			return wrap(nil, err)
		}
	}
	return wrap(expr.Pointwise(op, converted...))
}

// Where gives chosen where the mask, a bool, holds, and other elsewhere.
func Where(mask, chosen, other Operand) *Tensor {
	return pointwise(gftensor.Where, mask, chosen, other)
}

// Sub gives x - y; unlike the method, it takes a plain number on the left.
func Sub(x, y Operand) *Tensor { return pointwise(gftensor.Sub, x, y) }

// Div gives x / y; unlike the method, it takes a plain number on the left.
func Div(x, y Operand) *Tensor { return pointwise(gftensor.Div, x, y) }

// FloorDiv gives x / y rounded down; unlike the method, it takes a plain number on the left.
func FloorDiv(x, y Operand) *Tensor { return pointwise(gftensor.FloorDiv, x, y) }

// Mod gives the remainder of x / y; unlike the method, it takes a plain number on the left.
func Mod(x, y Operand) *Tensor { return pointwise(gftensor.Mod, x, y) }

// Pow gives x to the power y; unlike the method, it takes a plain number on the left.
func Pow(x, y Operand) *Tensor { return pointwise(gftensor.Pow, x, y) }

// Atan2 gives the angle of the point (x, y); unlike the method, it takes a plain number on the left.
func Atan2(y, x Operand) *Tensor { return pointwise(gftensor.Atan2, y, x) }

// Add gives t + x.
func (t *Tensor) Add(x Operand) *Tensor { return pointwise(gftensor.Add, t, x) }

// Sub gives t - x.
func (t *Tensor) Sub(x Operand) *Tensor { return pointwise(gftensor.Sub, t, x) }

// Mul gives t * x.
func (t *Tensor) Mul(x Operand) *Tensor { return pointwise(gftensor.Mul, t, x) }

// Div gives t / x; for integers the result is float32.
func (t *Tensor) Div(x Operand) *Tensor { return pointwise(gftensor.Div, t, x) }

// FloorDiv gives t / x rounded down, as in Python; an integer divided by 0 gives 0.
func (t *Tensor) FloorDiv(x Operand) *Tensor { return pointwise(gftensor.FloorDiv, t, x) }

// Mod gives the remainder with the sign of x, as in Python.
func (t *Tensor) Mod(x Operand) *Tensor { return pointwise(gftensor.Mod, t, x) }

// Pow gives t to the power x.
func (t *Tensor) Pow(x Operand) *Tensor { return pointwise(gftensor.Pow, t, x) }

// Atan2 gives the angle of the point (x, t), from -pi to pi. At the origin, all its derivatives are 0.
func (t *Tensor) Atan2(x Operand) *Tensor { return pointwise(gftensor.Atan2, t, x) }

// Maximum gives the larger of t and x, or NaN if either is.
func (t *Tensor) Maximum(x Operand) *Tensor { return pointwise(gftensor.Maximum, t, x) }

// Minimum gives the smaller of t and x, or NaN if either is.
func (t *Tensor) Minimum(x Operand) *Tensor { return pointwise(gftensor.Minimum, t, x) }

// Less gives t < x.
func (t *Tensor) Less(x Operand) *Tensor { return pointwise(gftensor.Less, t, x) }

// LessEqual gives t <= x.
func (t *Tensor) LessEqual(x Operand) *Tensor { return pointwise(gftensor.LessEqual, t, x) }

// Equal gives t == x.
func (t *Tensor) Equal(x Operand) *Tensor { return pointwise(gftensor.Equal, t, x) }

// NotEqual gives t != x.
func (t *Tensor) NotEqual(x Operand) *Tensor { return pointwise(gftensor.NotEqual, t, x) }

// And gives t & x.
func (t *Tensor) And(x Operand) *Tensor { return pointwise(gftensor.And, t, x) }

// Or gives t | x.
func (t *Tensor) Or(x Operand) *Tensor { return pointwise(gftensor.Or, t, x) }

// Xor gives t ^ x.
func (t *Tensor) Xor(x Operand) *Tensor { return pointwise(gftensor.Xor, t, x) }

// LeakyRelu gives t where it is positive, and t * x elsewhere.
func (t *Tensor) LeakyRelu(x Operand) *Tensor { return pointwise(gftensor.LeakyRelu, t, x) }

// Greater gives t > x.
func (t *Tensor) Greater(x Operand) *Tensor { return pointwise(gftensor.Less, x, t) }

// GreaterEqual gives t >= x.
func (t *Tensor) GreaterEqual(x Operand) *Tensor { return pointwise(gftensor.LessEqual, x, t) }

// Neg gives -t.
func (t *Tensor) Neg() *Tensor { return pointwise(gftensor.Neg, t) }

// Not gives the bitwise complement.
func (t *Tensor) Not() *Tensor { return pointwise(gftensor.Not, t) }

// Abs gives the magnitude.
func (t *Tensor) Abs() *Tensor { return pointwise(gftensor.Abs, t) }

// Exp gives e to the power t.
func (t *Tensor) Exp() *Tensor { return pointwise(gftensor.Exp, t) }

// Log gives the natural logarithm.
func (t *Tensor) Log() *Tensor { return pointwise(gftensor.Log, t) }

// Log1p gives log(1 + t).
func (t *Tensor) Log1p() *Tensor { return pointwise(gftensor.Log1p, t) }

// Sqrt gives the square root.
func (t *Tensor) Sqrt() *Tensor { return pointwise(gftensor.Sqrt, t) }

// Rsqrt gives 1 / sqrt(t).
func (t *Tensor) Rsqrt() *Tensor { return pointwise(gftensor.Rsqrt, t) }

// Tanh gives the hyperbolic tangent.
func (t *Tensor) Tanh() *Tensor { return pointwise(gftensor.Tanh, t) }

// Sigmoid gives 1 / (1 + exp(-t)).
func (t *Tensor) Sigmoid() *Tensor { return pointwise(gftensor.Sigmoid, t) }

// Sin gives the sine.
func (t *Tensor) Sin() *Tensor { return pointwise(gftensor.Sin, t) }

// Cos gives the cosine.
func (t *Tensor) Cos() *Tensor { return pointwise(gftensor.Cos, t) }

// Erf gives the error function.
func (t *Tensor) Erf() *Tensor { return pointwise(gftensor.Erf, t) }

// Floor gives t rounded down.
func (t *Tensor) Floor() *Tensor { return pointwise(gftensor.Floor, t) }

// Relu gives the larger of t and 0.
func (t *Tensor) Relu() *Tensor { return pointwise(gftensor.Relu, t) }

// Elu gives t where it is positive, and exp(t) - 1 elsewhere.
func (t *Tensor) Elu() *Tensor { return pointwise(gftensor.Elu, t) }

// Silu gives t * sigmoid(t).
func (t *Tensor) Silu() *Tensor { return pointwise(gftensor.Silu, t) }

// Gelu gives t * (1 + erf(t / sqrt(2))) / 2.
func (t *Tensor) Gelu() *Tensor { return pointwise(gftensor.Gelu, t) }

// Softplus gives log(1 + exp(t)).
func (t *Tensor) Softplus() *Tensor { return pointwise(gftensor.Softplus, t) }

// Clamp limits t to [low, high]. One of the two may be nil, for no limit.
func (t *Tensor) Clamp(low, high Operand) *Tensor {
	switch {
	case low == nil && high == nil:
		return wrap(nil, fault.Value("clamp needs a low or a high limit"))
	case low == nil && t.DType().IsFloat():
		low = math.Inf(-1) // Minimum would halve the slope at the limit.
	case high == nil && t.DType().IsFloat():
		high = math.Inf(1)
	case low == nil:
		return t.Minimum(high)
	case high == nil:
		return t.Maximum(low)
	}
	return pointwise(gftensor.Clamp, t, low, high)
}

// AsType converts to another dtype. Floats become integers by truncation,
// saturating, with NaN as 0. A complex tensor becomes only complex or bool.
func (t *Tensor) AsType(d DType) *Tensor {
	switch {
	case d.IsComplex():
		return t.asComplex(d)
	case d == Bool && t.isComplex():
		return t.NotEqual(0)
	}
	return t.derive(func(n *expr.Node) (*expr.Node, error) { return expr.Convert(n, d) })
}
