package interp

import (
	"math"
	"math/big"
	"slices"

	"github.com/graphfold/graphfold/python/internal/interp/libm"
)

// checkedResult raises the errors that CPython derives from a libm result.
// An infinite result from finite arguments is a pole if isPole, or else an overflow.
func checkedResult(result float64, isPole bool, args ...float64) Value {
	overflowed := math.IsInf(result, 0) && !slices.ContainsFunc(args, func(x float64) bool { return !isFinite(x) })
	if overflowed && isPole || math.IsNaN(result) && !slices.ContainsFunc(args, math.IsNaN) {
		throw(ValueError, "math domain error")
	}
	if overflowed {
		throw(OverflowError, "math range error")
	}
	return Float(result)
}

// logarithm takes integers too large for a float as well.
func logarithm(name string, v Value) float64 {
	log := libm.Unary[name]
	if b, ok := v.(*BigInt); ok && toBig(b).Sign() > 0 && toBig(b).BitLen() > 1023 {
		mantissa := new(big.Float)
		exponent := toBigFloat(b).MantExp(mantissa)
		fraction, _ := mantissa.Float64()
		return log(fraction) + log(2)*float64(exponent)
	}
	return asFloat(checkedResult(log(asFloat(v)), true, asFloat(v)))
}

func fillMath(m *Module) {
	for name, value := range map[string]float64{"pi": math.Pi, "e": math.E, "tau": 2 * math.Pi, "inf": math.Inf(1), "nan": math.NaN()} {
		m.Set(name, Float(value))
	}
	unaryFunction := func(name string, fn func(float64) float64) {
		m.define(name+"(x)", func(a []Value) Value {
			x := asFloat(a[0])
			return checkedResult(fn(x), name == "atanh" || name == "log1p" || x <= 0 && (name == "gamma" || name == "lgamma"), x)
		})
	}
	for name, fn := range libm.Unary {
		unaryFunction(name, fn)
	}
	pi := math.Pi // a variable, so that the ratios are rounded as CPython's are
	unaryFunction("sqrt", math.Sqrt)
	unaryFunction("fabs", math.Abs)
	unaryFunction("degrees", func(x float64) float64 { return x * (180 / pi) })
	unaryFunction("radians", func(x float64) float64 { return x * (pi / 180) })
	for _, name := range []string{"log2", "log10"} {
		m.define(name+"(x)", func(a []Value) Value { return Float(logarithm(name, a[0])) })
	}
	m.define("log(x, base?)", func(a []Value) Value {
		if a[1] == nil {
			return Float(logarithm("log", a[0]))
		}
		return floatArithmetic(opDiv, logarithm("log", a[0]), logarithm("log", a[1]))
	})
	for name, fn := range map[string]func(x, y float64) float64{
		"pow": libm.Pow, "atan2": libm.Atan2, "fmod": math.Mod, "remainder": math.Remainder, "copysign": math.Copysign, "nextafter": math.Nextafter,
	} {
		m.define(name+"(x, y)", func(a []Value) Value {
			x, y := asFloat(a[0]), asFloat(a[1])
			return checkedResult(fn(x, y), x == 0, x, y)
		})
	}
	for name, test := range map[string]func(float64) bool{
		"isnan": math.IsNaN, "isfinite": isFinite, "isinf": func(x float64) bool { return math.IsInf(x, 0) },
	} {
		m.define(name+"(x)", func(a []Value) Value { return Bool(test(asFloat(a[0]))) })
	}
	m.define("isclose(a, b, *, rel_tol?, abs_tol?)", func(a []Value) Value {
		x, y := asFloat(a[0]), asFloat(a[1])
		relative, absolute := asFloat(orDefault(a[2], Float(1e-9))), asFloat(orDefault(a[3], Float(0)))
		if relative < 0 || absolute < 0 {
			throw(ValueError, "tolerances must be non-negative")
		}
		return Bool(x == y || isFinite(x) && isFinite(y) && math.Abs(x-y) <= max(relative*max(math.Abs(x), math.Abs(y)), absolute))
	})
	defineFloatParts(m)
	defineSums(m)
	defineIntegerMath(m)
}

func defineFloatParts(m *Module) {
	for name, fn := range map[string]func(float64) float64{"floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc} {
		m.define(name+"(x)", func(a []Value) Value {
			if isInteger(a[0]) {
				return promoteBool(a[0])
			}
			if result := callSpecial(a[0], "__"+name+"__"); result != nil {
				return result
			}
			return floatToInt(fn(asFloat(a[0])))
		})
	}
	m.define("modf(x)", func(a []Value) Value {
		whole, fraction := math.Modf(asFloat(a[0]))
		return Tuple{Float(pick(math.IsInf(whole, 0), math.Copysign(0, whole), fraction)), Float(whole)}
	})
	m.define("frexp(x)", func(a []Value) Value {
		fraction, exponent := math.Frexp(asFloat(a[0]))
		return Tuple{Float(fraction), Int(exponent)}
	})
	m.define("ldexp(x, i)", func(a []Value) Value {
		return checkedResult(math.Ldexp(asFloat(a[0]), min(max(asInt(a[1]), math.MinInt32), math.MaxInt32)), false, asFloat(a[0]))
	})
	m.define("ulp(x)", func(a []Value) Value {
		x := math.Abs(asFloat(a[0]))
		if x >= math.MaxFloat64 {
			return Float(x - math.Nextafter(x, 0))
		}
		return Float(math.Nextafter(x, math.Inf(1)) - x)
	})
}

// exactSum adds the numbers, or their squares, without rounding. The infinite
// and NaN ones are added apart, as floats.
func exactSum(numbers Value, squares bool) (finite *big.Float, others []float64) {
	const bitsForAnySum = 4400
	finite = new(big.Float).SetPrec(bitsForAnySum)
	for item := range each(numbers) {
		x := asFloat(item)
		if !isFinite(x) {
			others = append(others, x)
			continue
		}
		term := big.NewFloat(x).SetPrec(2 * 53)
		if squares {
			term.Mul(term, term)
		}
		finite.Add(finite, term)
	}
	return finite, others
}

func norm(coordinates Value) Value {
	total, others := exactSum(coordinates, true)
	if slices.ContainsFunc(others, func(x float64) bool { return math.IsInf(x, 0) }) {
		return Float(math.Inf(1))
	}
	result, _ := new(big.Float).SetPrec(128).Sqrt(total).Float64()
	return Float(pick(len(others) > 0, math.NaN(), result))
}

func defineSums(m *Module) {
	m.define("fsum(iterable)", func(a []Value) Value {
		total, others := exactSum(a[0], false)
		result, _ := total.Float64()
		for _, x := range others {
			result += x
		}
		return checkedResult(result, false, others...)
	})
	m.define("prod(iterable, *, start?)", func(a []Value) Value { return fold(opMul, orDefault(a[1], Int(1)), a[0]) })
	m.define("hypot(*coordinates)", func(a []Value) Value { return norm(a[0]) })
	m.define("dist(p, q)", func(a []Value) Value {
		return norm(transform(zip(a, true), func(pair Value) Value { return Float(asFloat(pair.(Tuple)[0]) - asFloat(pair.(Tuple)[1])) }))
	})
}

func naturalNumber(v Value) int64 {
	if asInt(v) < 0 {
		throw(ValueError, "the argument must be a non-negative integer")
	}
	return int64(asInt(v))
}

// fallingFactorial is n (n-1) ... (n-k+1).
func fallingFactorial(n, k int64) Value {
	if k > n {
		return Int(0)
	}
	checkSize(int(k), 64)
	return fromBig(new(big.Int).MulRange(n-k+1, n))
}

func gcd(a, b Value) Value { return fromBig(new(big.Int).GCD(nil, nil, toBig(a), toBig(b))) }

func defineIntegerMath(m *Module) {
	m.define("factorial(n)", func(a []Value) Value { return fallingFactorial(naturalNumber(a[0]), naturalNumber(a[0])) })
	m.define("perm(n, k?)", func(a []Value) Value {
		return fallingFactorial(naturalNumber(a[0]), naturalNumber(pick(given(a[1]), a[1], a[0])))
	})
	m.define("comb(n, k)", func(a []Value) Value {
		n, k := naturalNumber(a[0]), naturalNumber(a[1])
		if k > n {
			return Int(0)
		}
		k = min(k, n-k)
		return binary(opFloorDiv, fallingFactorial(n, k), fallingFactorial(k, k))
	})
	m.define("isqrt(n)", func(a []Value) Value {
		n := toBig(toIndex(a[0]))
		if n.Sign() < 0 {
			throw(ValueError, "isqrt() argument must be nonnegative")
		}
		return fromBig(new(big.Int).Sqrt(n))
	})
	m.define("gcd(*integers)", func(a []Value) Value {
		var result Value = Int(0)
		for n := range each(a[0]) {
			result = gcd(result, toIndex(n))
		}
		return result
	})
	m.define("lcm(*integers)", func(a []Value) Value {
		var result Value = Int(1)
		for n := range each(a[0]) {
			n = toIndex(n)
			divisor := gcd(result, n)
			if result = abs(binary(opMul, result, n)); truth(result) {
				result = binary(opFloorDiv, result, divisor)
			}
		}
		return result
	})
}
