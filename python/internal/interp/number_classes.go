package interp

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-python/gpython/ast"

	"github.com/graphfold/graphfold/python/internal/interp/libm"
)

var (
	integerText  = regexp.MustCompile(`^([-+]?)(0[xob]_?)?([0-9a-z](?:_?[0-9a-z])*)$`)
	floatText    = regexp.MustCompile(`^[-+]?(inf|infinity|nan|(\d(_?\d)*(\.(\d(_?\d)*)?)?|\.\d(_?\d)*)(e[-+]?\d(_?\d)*)?)$`)
	basePrefixes = map[string]int{"0x": 16, "0o": 8, "0b": 2}
)

func parseInt(text string, base int) Value {
	if base != 0 && (base < 2 || base > 36) {
		throw(ValueError, "int() base must be >= 2 and <= 36, or 0")
	}
	if m := integerText.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); m != nil {
		radix, digits := pick(base == 0, 10, base), m[2]+m[3]
		if implied := basePrefixes[strings.TrimSuffix(m[2], "_")]; implied != 0 && (base == 0 || base == implied) {
			radix, digits = implied, m[3]
		}
		ambiguous := base == 0 && radix == 10 && digits[0] == '0' && strings.Trim(digits, "0_") != ""
		if value, ok := new(big.Int).SetString(m[1]+strings.ReplaceAll(digits, "_", ""), radix); ok && !ambiguous {
			return fromBig(value)
		}
	}
	panic(Errorf(ValueError, "invalid literal for int() with base %d: %s", base, quote(text)))
}

func parseFloat(text string) float64 {
	plain := strings.ToLower(strings.TrimSpace(text))
	if !floatText.MatchString(plain) {
		throw(ValueError, "could not convert string to float: %s", quote(text))
	}
	if strings.HasSuffix(plain, "nan") {
		return math.NaN()
	}
	// The form is checked, and a number out of range is infinite.
	f, _ := strconv.ParseFloat(strings.ReplaceAll(plain, "_", ""), 64)
	return f
}

// toInt is int(v) for anything but a str.
func toInt(v Value) Value {
	if f, ok := v.(Float); ok {
		return floatToInt(float64(f))
	}
	return toIndex(orDefault(callSpecial(v, "__int__"), v))
}

func abs(v Value) Value {
	switch x := promoteBool(v).(type) {
	case Int, *BigInt:
		return unary(pick(less(x, Int(0)), ast.USub, ast.UAdd), x)
	case Float:
		return Float(math.Abs(float64(x)))
	case Complex:
		return Float(libm.Hypot(real(x), imag(x)))
	}
	return requireSpecial(v, "__abs__")
}

// requireSpecial is callSpecial for a method that must exist.
func requireSpecial(v Value, name string, args ...Value) Value {
	result := callSpecial(v, name, args...)
	if result == nil {
		throw(TypeError, "type %s doesn't define %s method", TypeName(v), name)
	}
	return result
}

// round rounds the exact value of v, with ties to even.
func round(v, digits Value) Value {
	const beyondAnyFloat = 400
	f, isFloat := v.(Float)
	switch {
	case !isFloat && !isInteger(v):
		return requireSpecial(v, "__round__", pick(given(digits), Tuple{digits}, nil)...)
	case !isFloat && intOr(digits, 0) >= 0:
		return promoteBool(v)
	case !isFloat:
		return fromBig(roundToTens(new(big.Rat).SetInt(toBig(v)), -max(asInt(digits), -toBig(v).BitLen()-1)))
	case !given(digits):
		return floatToInt(math.RoundToEven(float64(f)))
	case !isFinite(float64(f)) || asInt(digits) > beyondAnyFloat:
		return f
	case asInt(digits) >= 0:
		return Float(parseFloat(strconv.FormatFloat(float64(f), 'f', asInt(digits), 64)))
	}
	rounded := roundToTens(new(big.Rat).SetFloat64(float64(f)), -max(asInt(digits), -beyondAnyFloat))
	return Float(math.Copysign(asFloat(fromBig(rounded)), float64(f)))
}

// roundToTens rounds x to a multiple of ten to the given power.
func roundToTens(x *big.Rat, power int) *big.Int {
	unit := toBig(arithmetic(opPow, Int(10), Int(power)))
	divisor := new(big.Int).Mul(x.Denom(), unit)
	quotient, remainder := new(big.Int).DivMod(x.Num(), divisor, new(big.Int))
	if order := remainder.Lsh(remainder, 1).Cmp(divisor); order > 0 || order == 0 && quotient.Bit(0) == 1 {
		quotient.Add(quotient, big.NewInt(1))
	}
	return quotient.Mul(quotient, unit)
}

func modularPower(base, exponent, modulus Value) Value {
	m := new(big.Int).Abs(toBig(toIndex(modulus)))
	if m.Sign() == 0 {
		throw(ValueError, "pow() 3rd argument cannot be 0")
	}
	result := new(big.Int).Exp(new(big.Int).Mod(toBig(toIndex(base)), m), toBig(toIndex(exponent)), m)
	if result == nil {
		throw(ValueError, "base is not invertible for the given modulus")
	}
	return binary(opMod, fromBig(result), modulus)
}

func init() {
	boolClass.constructor = builtin("bool(x?)", func(a []Value) Value { return Bool(a[0] != nil && truth(a[0])) })
	intClass.constructor = builtin("int(x?, base?)", func(a []Value) Value {
		if _, isText := a[0].(Str); isText || a[1] != nil {
			return parseInt(asString(a[0]), intOr(a[1], 10))
		}
		return toInt(orDefault(a[0], Int(0)))
	})
	floatClass.constructor = builtin("float(x?)", func(a []Value) Value {
		if text, ok := a[0].(Str); ok {
			return Float(parseFloat(string(text)))
		}
		return Float(asFloat(orDefault(a[0], Int(0))))
	})
	complexClass.constructor = builtin("complex(real?, imag?)", func(a []Value) Value {
		re, im := asComplex(orDefault(a[0], Int(0))), asComplex(orDefault(a[1], Int(0)))
		if a[1] == nil {
			return Complex(re)
		}
		return Complex(complex(real(re)-imag(im), pick(imag(re) == 0, real(im), imag(re)+real(im))))
	})
	for class, zero := range map[*Class]Value{intClass: Int(0), floatClass: Float(0)} {
		class.defineGetter("real", promoteBool)
		class.defineGetter("imag", func(Value) Value { return zero })
		class.define("conjugate()", func(a []Value) Value { return promoteBool(a[0]) })
		class.define("__float__()", func(a []Value) Value { return Float(asFloat(a[0])) })
		class.define("__int__()", func(a []Value) Value { return toInt(a[0]) })
	}
	intClass.define("__index__()", func(a []Value) Value { return promoteBool(a[0]) })
	intClass.define("bit_length()", func(a []Value) Value { return Int(toBig(a[0]).BitLen()) })
	intClass.define("bit_count()", func(a []Value) Value { return Int(strings.Count(toBig(a[0]).Text(2), "1")) })
	floatClass.define("is_integer()", func(a []Value) Value {
		f := asFloat(a[0])
		return Bool(isFinite(f) && f == math.Trunc(f))
	})
	floatClass.define("as_integer_ratio()", func(a []Value) Value {
		floatToInt(asFloat(a[0])) // refuses infinity and NaN
		ratio := new(big.Rat).SetFloat64(asFloat(a[0]))
		return Tuple{fromBig(ratio.Num()), fromBig(ratio.Denom())}
	})
	complexClass.defineGetter("real", func(c Value) Value { return Float(real(c.(Complex))) })
	complexClass.defineGetter("imag", func(c Value) Value { return Float(imag(c.(Complex))) })
	complexClass.define("conjugate()", func(a []Value) Value { return Complex(complex(real(a[0].(Complex)), -imag(a[0].(Complex)))) })
}
