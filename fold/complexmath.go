package fold

import (
	"math"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
)

// maxWholePower is the largest exponent of a complex tensor that becomes multiplications.
const maxWholePower = 64

func isWholePower(n expr.Number) bool {
	return n.Tracer == nil && n.Float == math.Trunc(n.Float) && math.Abs(n.Float) <= maxWholePower
}

func complexPointwise(op *gftensor.Op, operands []Operand) *Tensor {
	if op == gftensor.Where {
		mask := operands[0]
		if isComplex(mask) {
			return wrap(nil, fault.Type("where: the mask must be bool, not complex"))
		}
		return onComplex(func(z []parts) parts { return choose(mask, z[0], z[1]) }, operands[1:]...)
	}
	if n, err := number(operands[len(operands)-1]); op == gftensor.Pow && err == nil && isWholePower(n) {
		return onComplex(func(z []parts) parts { return z[0].wholePower(int(n.Float)) }, operands[0])
	}
	if unary := complexUnary(op); unary != nil {
		return onComplex(func(z []parts) parts { return unary(z[0]) }, operands...)
	}
	if binary := complexBinary(op); binary != nil {
		return onComplex(func(z []parts) parts { return binary(z[0], z[1]) }, operands...)
	}
	return wrap(nil, fault.Type("%s takes no complex numbers; apply it to the real part, the imaginary part or the magnitude", op.Name))
}

func complexUnary(op *gftensor.Op) func(parts) parts {
	return map[*gftensor.Op]func(parts) parts{
		gftensor.Neg: parts.neg, gftensor.Exp: parts.exp, gftensor.Log: parts.log, gftensor.Log1p: parts.log1p,
		gftensor.Sqrt: parts.sqrt, gftensor.Sin: parts.sin, gftensor.Cos: parts.cos, gftensor.Tanh: parts.tanh,
		gftensor.Sigmoid: parts.sigmoid,
		gftensor.Abs:     func(z parts) parts { return parts{re: z.abs()} },
		gftensor.Rsqrt:   func(z parts) parts { return z.one().div(z.sqrt()) },
	}[op]
}

func complexBinary(op *gftensor.Op) func(z, w parts) parts {
	return map[*gftensor.Op]func(z, w parts) parts{
		gftensor.Add: parts.add, gftensor.Mul: parts.mul, gftensor.Div: parts.div, gftensor.Pow: parts.pow,
		gftensor.Sub:      func(z, w parts) parts { return z.add(w.neg()) },
		gftensor.Equal:    func(z, w parts) parts { return parts{re: z.equal(w)} },
		gftensor.NotEqual: func(z, w parts) parts { return parts{re: z.equal(w).Not()} },
	}[op]
}

func choose(mask Operand, z, w parts) parts {
	return parts{Where(mask, z.re, w.re), Where(mask, z.imagOrZero(), w.imagOrZero())}
}

func (z parts) one() parts { return parts{re: Ones(z.re.DType())} }

func (z parts) isZero() *Tensor { return z.re.Equal(0).And(z.imagOrZero().Equal(0)) }

func (z parts) equal(w parts) *Tensor {
	return z.re.Equal(w.re).And(z.imagOrZero().Equal(w.imagOrZero()))
}

func (z parts) neg() parts { return parts{z.re.Neg(), z.imagOrZero().Neg()} }

func (z parts) add(w parts) parts { return parts{z.re.Add(w.re), z.imagOrZero().Add(w.imagOrZero())} }

// product needs one of the two to be complex.
func (z parts) product(w parts, times func(x, y *Tensor) *Tensor) parts {
	switch {
	case z.im == nil:
		return parts{times(z.re, w.re), times(z.re, w.im)}
	case w.im == nil:
		return parts{times(z.re, w.re), times(z.im, w.re)}
	}
	return parts{times(z.re, w.re).Sub(times(z.im, w.im)), times(z.re, w.im).Add(times(z.im, w.re))}
}

func (z parts) mul(w parts) parts {
	return z.product(w, func(x, y *Tensor) *Tensor { return x.Mul(y) })
}

// scaled returns z over a constant size, so that its square neither overflows nor underflows, and that size.
func (z parts) scaled() (parts, *Tensor) {
	size := z.re.Abs().Maximum(z.im.Abs()).Detach()
	size = Where(size.Greater(0).And(size.Less(math.Inf(1))), size, 1)
	return parts{z.re.Div(size), z.im.Div(size)}, size
}

func (z parts) square() *Tensor { return z.re.Mul(z.re).Add(z.im.Mul(z.im)) }

func (z parts) div(w parts) parts {
	if w.im == nil {
		return parts{z.re.Div(w.re), z.im.Div(w.re)}
	}
	unit, size := w.scaled()
	return z.mul(parts{unit.re, unit.im.Neg()}).div(parts{re: unit.square().Mul(size)})
}

func (z parts) abs() *Tensor {
	unit, size := z.scaled()
	return unit.square().derive(expr.RootOfSquares).Mul(size)
}

// sign is -1 for negative numbers and -0, and else 1.
func sign(x *Tensor) *Tensor {
	x = x.Detach()
	return Where(x.Less(0).Or(Div(1, x).Less(0)), Full(x.DType(), -1), 1)
}

func (z parts) exp() parts { return parts{z.im.Cos(), z.im.Sin()}.mul(parts{re: z.re.Exp()}) }

func (z parts) log() parts { return parts{z.abs().Log(), z.im.Atan2(z.re)} }

func (z parts) log1p() parts {
	near := z.abs().Less(0.5)
	small, whole := choose(near, z, parts{re: Zeros(z.re.DType())}), z.add(z.one()).log()
	return parts{Where(near, small.square().Add(small.re.Mul(2)).Log1p().Mul(0.5), whole.re), whole.im}
}

func (z parts) sqrt() parts {
	left, turn := z.re.Less(0), sign(z.im)
	large := z.abs().Mul(0.5).Add(Where(left, z.re.Neg(), z.re).Mul(0.5)).Sqrt()
	small := z.im.Div(Where(z.isZero(), 1, large.Mul(2)))
	return choose(left, parts{small.Mul(turn), large.Mul(turn)}, parts{large, small})
}

func hyperbolic(x *Tensor) (sinh, cosh *Tensor) {
	cosh = x.Exp().Add(x.Neg().Exp()).Mul(0.5)
	return x.Tanh().Mul(cosh), cosh
}

func (z parts) sin() parts {
	sinh, cosh := hyperbolic(z.im)
	return parts{z.re.Sin().Mul(cosh), z.re.Cos().Mul(sinh)}
}

func (z parts) cos() parts {
	sinh, cosh := hyperbolic(z.im)
	return parts{z.re.Cos().Mul(cosh), z.re.Sin().Mul(sinh).Neg()}
}

func (z parts) tanh() parts {
	t, sin, cos := z.re.Tanh(), z.im.Sin(), z.im.Cos()
	return parts{t.Mul(cos), sin}.div(parts{cos, t.Mul(sin)})
}

func (z parts) sigmoid() parts {
	left := z.re.Less(0)
	small := choose(left, z, z.neg()).exp()
	return choose(left, small, z.one()).div(small.add(z.one()))
}

func (z parts) wholePower(n int) parts {
	switch {
	case n < 0:
		return z.one().div(z.wholePower(-n))
	case n == 0:
		return parts{Ones(z.re.DType(), z.re.Shape()...), Zeros(z.re.DType())}
	case n == 1:
		return z
	case n%2 == 1:
		return z.wholePower(n - 1).mul(z)
	}
	return z.mul(z).wholePower(n / 2)
}

func (z parts) pow(w parts) parts {
	vanishes := z.isZero().And(w.re.Greater(0))
	base := choose(vanishes.Or(z.isZero().And(w.isZero())), z.one(), z)
	return choose(vanishes, parts{re: Zeros(z.re.DType())}, base.log().mul(w).exp())
}
