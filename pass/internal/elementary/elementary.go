// Package elementary expands functions of the math dialect into arithmetic, so
// that they vectorize: LLVM would call the C library once for each lane.
//
// Upstream's approximations are for float32 alone and have no pass in the MLIR
// library. These serve both widths, are within a few units in the last place,
// and give the C library's results for zeros, infinities, NaNs and subnormals.
package elementary

import (
	"math"

	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// ExpandMath rewrites exp, expm1, log, log1p and tanh of f32 and f64, and erf
// and erfc of f32. The other functions stay calls to the C library.
var ExpandMath = mlir.Pass{
	Name: "gf-expand-math", Anchor: "builtin.module", DependsOn: []string{"arith", "math", "llvm"},
	Doc: "Expand exp, log, tanh and erf into arithmetic that vectorizes",
	Run: func(module mlir.Operation, _ mlir.Options) error {
		return mlir.ApplyOnce(module,
			expand("math.exp", expander.exp, single, double),
			expand("math.expm1", expander.expm1, single, double),
			expand("math.log", expander.log, single, double),
			expand("math.log1p", expander.log1p, single, double),
			expand("math.tanh", expander.tanh, single, double),
			expand("math.erf", expander.erf, single),
			expand("math.erfc", expander.erfc, single),
		)
	},
}

type value = mlir.Value

// A format is a floating-point type, with the length of the series that it needs.
type format struct {
	width, mantissa, bias int
	expTerms, logTerms    int
	// Outside [expLow, expHigh], exp is 0 or infinite.
	expLow, expHigh float64
}

var (
	single = format{width: 32, mantissa: 23, bias: 127, expTerms: 7, logTerms: 4, expLow: -104, expHigh: 89}
	double = format{width: 64, mantissa: 52, bias: 1023, expTerms: 13, logTerms: 10, expLow: -746, expHigh: 710}
)

// An expander builds arithmetic on values of one type.
type expander struct {
	std.Builder
	format
	floats, integers mlir.Type
}

func expand(root string, function func(expander, value) value, formats ...format) mlir.Pattern {
	return mlir.Pattern{Root: root, Rewrite: func(op mlir.Operation, r *mlir.Rewriter) (bool, error) {
		ctx, x := r.Context(), op.Operand(0)
		if x.Type().IsShaped() && x.Type().Rank() != 1 {
			return false, nil
		}
		elem := std.Elem(x)
		if elem != ctx.F32() && elem != ctx.F64() || std.WithLanes(elem, std.Lanes(x)) != x.Type() {
			return false, nil
		}
		for _, f := range formats {
			if f.width == elem.BitWidth() {
				r.ReplaceOp(op, function(expander{std.On(r.Builder), f, x.Type(), std.WithElem(x.Type(), ctx.IntType(f.width))}, x))
				return true, nil
			}
		}
		return false, nil
	}}
}

func (e expander) number(x float64) value { return e.Constant(e.floats, x) }
func (e expander) integer(n int) value    { return e.Integer(e.integers, int64(n)) }
func (e expander) fromBits(n value) value { return e.Op("arith.bitcast", e.floats, n) }

func (e expander) shift(op string, n value, by int) value {
	return e.Op(op, e.integers, n, e.integer(by))
}

// clamp passes a NaN on.
func (e expander) clamp(x value, low, high float64) value {
	x = e.Select(e.Less(x, e.number(low)), e.number(low), x)
	return e.Select(e.Less(e.number(high), x), e.number(high), x)
}

// series returns the sum of coefficient(k) * x^k for k below terms.
func (e expander) series(x value, terms int, coefficient func(k float64) float64) value {
	total := e.number(coefficient(float64(terms - 1)))
	for k := terms - 2; k >= 0; k-- {
		total = e.MulAdd(total, x, e.number(coefficient(float64(k))))
	}
	return total
}

func factorial(n float64) float64 { return math.Gamma(n + 1) }

// ln2High has few enough bits that its product with any exponent is exact.
const (
	ln2High = 0x1.62ep-1
	ln2Low  = math.Ln2 - ln2High
)

// magic is a float whose last bit is worth 1: adding it rounds a number to a
// whole one, and leaves that in the low bits.
func (e expander) magic() value { return e.number(math.Ldexp(1.5, e.mantissa)) }

// quotient returns the coefficients of a polynomial for what is left of exp(r), for |r| up to ln(2) / 2, after its first terms, over r to their number.
func (e expander) quotient(first int) []float64 {
	series := make([]float64, e.expTerms+1-first)
	for k := range series {
		series[k] = 1 / factorial(float64(k+first))
	}
	if e.width == 64 {
		return series
	}
	// A fit needs one term less than the series.
	return interpolate(-math.Ln2/2, math.Ln2/2, len(series)-1, func(r float64) (total float64) {
		for k := 16; k >= 0; k-- {
			total = total*r + 1/factorial(float64(k+first))
		}
		return total
	})
}

func (e expander) polynomial(x value, coefficients []float64) value {
	return e.series(x, len(coefficients), func(k float64) float64 { return coefficients[int(k)] })
}

// reduced returns r and n such that x = r + n ln(2). n is in the low bits of an integer, with an offset added.
func (e expander) reduced(x value, offset int) (r, n value) {
	magic := e.number(math.Ldexp(1.5, e.mantissa) + float64(offset))
	rounded := e.MulAdd(x, e.number(math.Log2E), magic)
	whole := e.Sub(rounded, magic)
	return e.MulAdd(whole, e.number(-ln2Low), e.MulAdd(whole, e.number(-ln2High), x)), e.Bits(rounded)
}

// splitExp returns p and 2^(n + shift) such that exp(x) = 2^n * (1 + p). That power must be a normal number.
func (e expander) splitExp(x value, shift int) (p, scale value) {
	r, n := e.reduced(x, e.bias+shift)
	return e.MulAdd(e.Mul(r, r), e.polynomial(r, e.quotient(2)), r), e.fromBits(e.shift("arith.shli", n, e.mantissa))
}

func (e expander) exp(x value) value {
	r, n := e.reduced(e.clamp(x, e.expLow, e.expHigh), 2*e.bias)
	// Scaling in two steps reaches subnormals and infinity.
	half := e.shift("arith.shli", e.shift("arith.shrui", n, 1), e.mantissa)
	rest := e.Sub(e.shift("arith.shli", n, e.mantissa), half)
	return e.Mul(e.Mul(e.MulAdd(e.polynomial(r, e.quotient(1)), r, e.number(1)), e.fromBits(half)), e.fromBits(rest))
}

func (e expander) expm1(x value) value {
	// Half of the result is computed, since 2^n may be just out of range.
	p, scale := e.splitExp(e.clamp(x, -40, e.expHigh), -1)
	half := e.MulAdd(scale, p, e.Sub(scale, e.number(0.5)))
	return e.Select(e.Less(e.Abs(x), e.number(0x1p-60)), x, e.Add(half, half))
}

// In float32, tanh(x) is x P(x²) / Q(x²) within 3 units in the last place: a minimax fit for squares up to tanhSquares.
// From there on the quotient is held, so the product soon passes 1.
var (
	tanhP = []float64{1, 0.13439214, 0.0035651638, 2.1780454e-05, 1.5050269e-08}
	tanhQ = []float64{1, 0.46772543, 0.026140394, 0.00034004412, 8.4537567e-07}
)

const tanhSquares = 66

func (e expander) tanh(x value) value {
	if e.width == 32 {
		square := e.Mul(x, x)
		square = e.Select(e.Less(square, e.number(tanhSquares)), square, e.number(tanhSquares))
		return e.clamp(e.Div(e.Mul(x, e.polynomial(square, tanhP)), e.polynomial(square, tanhQ)), -1, 1)
	}
	y := e.Mul(e.Abs(x), e.number(-2))
	p, scale := e.splitExp(e.Select(e.Less(y, e.number(-40)), e.number(-40), y), 0)
	t := e.MulAdd(scale, p, e.Sub(scale, e.number(1))) // expm1(-2|x|)
	return e.Math("copysign", e.Div(t, e.Add(t, e.number(2))), x)
}

func (e expander) log(x value) value {
	subnormal := e.Less(x, e.number(math.Ldexp(1, 1-e.bias)))
	normal := e.Bits(e.Select(subnormal, e.Mul(x, e.number(0x1p64)), x))
	// x = 2^n * m, with m between sqrt(1/2) and sqrt(2).
	n := e.shift("arith.shrsi", e.Sub(normal, e.Bits(e.number(math.Sqrt2/2))), e.mantissa)
	m := e.fromBits(e.Sub(normal, e.shift("arith.shli", n, e.mantissa)))
	whole := e.Sub(e.fromBits(e.Add(n, e.Bits(e.magic()))), e.magic())
	whole = e.Sub(whole, e.Select(subnormal, e.number(64), e.number(0)))
	// log(m) = 2 atanh(s), where s = f / (f + 2) and so 2s = f - s f.
	f := e.Sub(m, e.number(1))
	s := e.Div(f, e.Add(f, e.number(2)))
	square := e.Mul(s, s)
	tail := e.Mul(square, e.series(square, e.logTerms, func(k float64) float64 { return 2 / (2*k + 3) }))
	small := e.MulAdd(s, e.Sub(tail, f), e.Mul(whole, e.number(ln2Low)))
	result := e.MulAdd(whole, e.number(ln2High), e.Add(small, f))

	result = e.Select(e.Less(x, e.number(math.Inf(1))), result, x)
	result = e.Select(e.Equal(x, e.number(0)), e.number(math.Inf(-1)), result)
	return e.Select(e.Less(x, e.number(0)), e.number(math.NaN()), result)
}

func (e expander) log1p(x value) value {
	u := e.Add(x, e.number(1))
	lost := e.Div(e.Sub(x, e.Sub(u, e.number(1))), u) // what rounding u took from log(u)
	lost = e.Select(e.Equal(lost, lost), lost, e.number(0))
	return e.Select(e.Equal(u, e.number(1)), x, e.Add(e.log(u), lost))
}
