package interp

import (
	"cmp"
	"math"
	"math/big"
	"math/cmplx"

	"github.com/go-python/gpython/ast"

	"github.com/graphfold/graphfold/python/internal/interp/libm"
)

func promoteBool(v Value) Value {
	if b, ok := v.(Bool); ok {
		return pick(bool(b), Int(1), Int(0))
	}
	return v
}

// rank orders the numeric types; an operation takes place in the higher of two.
type rank int

const (
	intRank rank = iota
	bigRank
	floatRank
	complexRank
	notNumber
)

func rankOf(v Value) rank {
	switch v.(type) {
	case Int, Bool:
		return intRank
	case Float:
		return floatRank
	case *BigInt:
		return bigRank
	case Complex:
		return complexRank
	}
	return notNumber
}

func isInteger(v Value) bool { return rankOf(v) <= bigRank }

// toBig returns an integer as a big.Int, which the caller must not change.
func toBig(v Value) *big.Int {
	if b, ok := v.(*BigInt); ok {
		return (*big.Int)(b)
	}
	return big.NewInt(int64(promoteBool(v).(Int)))
}

func fromBig(b *big.Int) Value {
	if b.IsInt64() {
		return Int(b.Int64())
	}
	return (*BigInt)(b)
}

// toIndex is operator.index.
func toIndex(v Value) Value {
	result := orDefault(callSpecial(v, "__index__"), v)
	if !isInteger(result) {
		throw(TypeError, "'%s' object cannot be interpreted as an integer", TypeName(v))
	}
	return promoteBool(result)
}

func hasIndex(v Value) bool { return isInteger(v) || ClassOf(v).lookup("__index__") != nil }

func asInt(v Value) int {
	i, ok := toIndex(v).(Int)
	if !ok {
		throw(OverflowError, "Python int too large to convert to a 64-bit integer")
	}
	return int(i)
}

func intOr(v Value, fallback int) int {
	if given(v) {
		return asInt(v)
	}
	return fallback
}

func asFloat(v Value) float64 {
	switch v := promoteBool(v).(type) {
	case Float:
		return float64(v)
	case Int:
		return float64(v)
	case *BigInt:
		f, _ := new(big.Float).SetInt(toBig(v)).Float64()
		if math.IsInf(f, 0) {
			throw(OverflowError, "int too large to convert to float")
		}
		return f
	}
	if result, ok := callSpecial(v, "__float__").(Float); ok {
		return float64(result)
	}
	if !hasIndex(v) {
		throw(TypeError, "must be real number, not %s", TypeName(v))
	}
	return asFloat(toIndex(v))
}

func asComplex(v Value) complex128 {
	if c, ok := orDefault(callSpecial(v, "__complex__"), v).(Complex); ok {
		return complex128(c)
	}
	return complex(asFloat(v), 0)
}

// floatToInt truncates.
func floatToInt(f float64) Value {
	switch {
	case math.Abs(f) < 1<<62:
		return Int(f)
	case math.IsNaN(f):
		throw(ValueError, "cannot convert float NaN to integer")
	case math.IsInf(f, 0):
		throw(OverflowError, "cannot convert float infinity to integer")
	}
	whole, _ := big.NewFloat(f).Int(nil)
	return fromBig(whole)
}

// arithmetic applies op to two numbers, or returns nil.
func arithmetic(op *operator, a, b Value) Value {
	r := max(rankOf(a), rankOf(b))
	if op == opDivMod && r <= floatRank {
		return Tuple{arithmetic(opFloorDiv, a, b), arithmetic(opMod, a, b)}
	}
	switch r {
	case intRank:
		if result := smallArithmetic(op, promoteBool(a).(Int), promoteBool(b).(Int)); result != nil {
			if ClassOf(a) == boolClass && ClassOf(b) == boolClass && (op == opAnd || op == opOr || op == opXor) {
				return Bool(truth(result))
			}
			return result
		}
		fallthrough
	case bigRank:
		return bigArithmetic(op, a, b)
	case floatRank:
		if !op.bitwise {
			return floatArithmetic(op, asFloat(a), asFloat(b))
		}
	case complexRank:
		return complexArithmetic(op, asComplex(a), asComplex(b))
	}
	return nil
}

// smallArithmetic handles the cases that are exact in 64 bits, and returns nil for the rest.
func smallArithmetic(op *operator, a, b Int) Value {
	const exactInFloat = 1 << 53
	switch op {
	case opAdd:
		if sum := a + b; (sum > a) == (b > 0) {
			return sum
		}
	case opSub:
		if difference := a - b; (difference < a) == (b > 0) {
			return difference
		}
	case opMul:
		if math.Abs(float64(a)*float64(b)) < 1<<62 {
			return a * b
		}
	case opDiv:
		if b != 0 && max(a, b) <= exactInFloat && min(a, b) >= -exactInFloat {
			return Float(a) / Float(b)
		}
	case opFloorDiv, opMod:
		if b > 0 {
			quotient, remainder := a/b, a%b
			if remainder < 0 {
				quotient, remainder = quotient-1, remainder+b
			}
			return pick(op == opMod, remainder, quotient)
		}
	case opAnd:
		return a & b
	case opOr:
		return a | b
	case opXor:
		return a ^ b
	}
	return nil
}

func bigArithmetic(op *operator, left, right Value) Value {
	a, b, z := toBig(left), toBig(right), new(big.Int)
	switch op {
	case opAdd:
		z.Add(a, b)
	case opSub:
		z.Sub(a, b)
	case opMul:
		checkSize(a.BitLen()+b.BitLen(), 1)
		z.Mul(a, b)
	case opAnd:
		z.And(a, b)
	case opOr:
		z.Or(a, b)
	case opXor:
		z.Xor(a, b)
	case opDiv:
		return bigQuotient(a, b)
	case opFloorDiv, opMod:
		if b.Sign() == 0 {
			throw(ZeroDivisionError, "integer %smodulo by zero", pick(op == opMod, "", "division or "))
		}
		_, remainder := z.QuoRem(a, b, new(big.Int))
		if remainder.Sign() == -b.Sign() {
			z.Sub(z, big.NewInt(1))
			remainder.Add(remainder, b)
		}
		z = pick(op == opMod, remainder, z)
	case opPow:
		if b.Sign() < 0 {
			return floatArithmetic(op, asFloat(left), asFloat(right))
		}
		if a.BitLen() > 1 {
			checkSize(asInt(right), a.BitLen())
		}
		z.Exp(a, b, nil)
	case opLeft, opRight:
		if b.Sign() < 0 {
			throw(ValueError, "negative shift count")
		}
		if op == opRight {
			z.Rsh(a, uint(asInt(right)))
		} else {
			checkSize(asInt(right), 1)
			z.Lsh(a, uint(asInt(right)))
		}
	default:
		return nil
	}
	return fromBig(z)
}

// bigQuotient is a / b, correctly rounded.
func bigQuotient(a, b *big.Int) Value {
	if b.Sign() == 0 {
		throw(ZeroDivisionError, "division by zero")
	}
	f, _ := new(big.Rat).SetFrac(a, b).Float64()
	if math.IsInf(f, 0) {
		throw(OverflowError, "integer division result too large for a float")
	}
	return Float(math.Copysign(f, pick((a.Sign() < 0) == (b.Sign() < 0), 1.0, -1.0)))
}

func floatArithmetic(op *operator, a, b float64) Value {
	switch op {
	case opAdd:
		return Float(a + b)
	case opSub:
		return Float(a - b)
	case opMul:
		return Float(a * b)
	case opDiv:
		if b == 0 {
			throw(ZeroDivisionError, "float division by zero")
		}
		return Float(a / b)
	case opFloorDiv, opMod:
		if b == 0 {
			throw(ZeroDivisionError, "float %s", pick(op == opMod, "modulo", "floor division by zero"))
		}
		remainder := math.Mod(a, b)
		quotient := (a - remainder) / b
		if remainder != 0 && (remainder < 0) != (b < 0) {
			quotient, remainder = quotient-1, remainder+b
		}
		if op == opMod {
			return Float(math.Copysign(remainder, b))
		}
		// The quotient is whole but for rounding, and a zero takes the sign of a / b.
		whole := math.Floor(quotient)
		return Float(math.Copysign(whole+pick(quotient-whole > 0.5, 1.0, 0.0), a/b))
	case opPow:
		return floatPower(a, b)
	}
	return nil
}

func isFinite(f float64) bool { return !math.IsInf(f, 0) && !math.IsNaN(f) }

func floatPower(a, b float64) Value {
	result := libm.Pow(a, b)
	switch {
	case isFinite(result) || !isFinite(a) || !isFinite(b):
	case a == 0:
		throw(ZeroDivisionError, "0.0 cannot be raised to a negative power")
	case math.IsNaN(result):
		return complexPower(complex(a, 0), complex(b, 0))
	default:
		throw(OverflowError, "(34, 'Numerical result out of range')")
	}
	return Float(result)
}

func complexArithmetic(op *operator, a, b complex128) Value {
	switch op {
	case opAdd:
		return Complex(a + b)
	case opSub:
		return Complex(a - b)
	case opMul:
		return Complex(a * b)
	case opDiv:
		if b == 0 {
			throw(ZeroDivisionError, "complex division by zero")
		}
		return Complex(a / b)
	case opPow:
		return complexPower(a, b)
	}
	return nil
}

func complexPower(a, b complex128) Value {
	const largestRepeatedPower = 100
	if a == 0 && (real(b) < 0 || imag(b) != 0) {
		throw(ZeroDivisionError, "0.0 to a negative or complex power")
	}
	if n := math.Abs(real(b)); imag(b) == 0 && n == math.Trunc(n) && n <= largestRepeatedPower {
		result := complex(1, 0)
		for bits := int(n); bits > 0; bits, a = bits>>1, a*a {
			if bits&1 == 1 {
				result *= a
			}
		}
		return Complex(pick(real(b) < 0, 1/result, result))
	}
	modulus, angle := libm.Hypot(real(a), imag(a)), libm.Atan2(imag(a), real(a))
	size, phase := libm.Pow(modulus, real(b)), angle*real(b)
	if imag(b) != 0 {
		size /= libm.Unary["exp"](angle * imag(b))
		phase += imag(b) * libm.Unary["log"](modulus)
	}
	result := complex(size*libm.Unary["cos"](phase), size*libm.Unary["sin"](phase))
	if cmplx.IsInf(result) {
		throw(OverflowError, "complex exponentiation")
	}
	return Complex(result)
}

// compareNumbers compares two numbers exactly, or returns nil.
func compareNumbers(op ast.CmpOp, a, b Value) Value {
	switch max(rankOf(a), rankOf(b)) {
	case intRank:
		return satisfies(op, cmp.Compare(promoteBool(a).(Int), promoteBool(b).(Int)))
	case bigRank:
		return satisfies(op, toBig(a).Cmp(toBig(b)))
	case floatRank:
		x, xExact := exactFloat(a)
		y, yExact := exactFloat(b)
		if math.IsNaN(x) || math.IsNaN(y) {
			return Bool(op == ast.NotEq)
		}
		if xExact && yExact {
			return satisfies(op, cmp.Compare(x, y))
		}
		return satisfies(op, toBigFloat(a).Cmp(toBigFloat(b)))
	case complexRank:
		if op == ast.Eq || op == ast.NotEq {
			aReal, aImag := complexParts(a)
			bReal, bImag := complexParts(b)
			return Bool((aImag == bImag && truth(compareNumbers(ast.Eq, aReal, bReal))) == (op == ast.Eq))
		}
	}
	return nil
}

func complexParts(v Value) (Value, float64) {
	if c, ok := v.(Complex); ok {
		return Float(real(c)), imag(c)
	}
	return v, 0
}

func exactFloat(v Value) (float64, bool) {
	switch v := promoteBool(v).(type) {
	case Float:
		return float64(v), true
	case Int:
		return float64(v), -1<<53 <= v && v <= 1<<53
	}
	return 0, false
}

func toBigFloat(v Value) *big.Float {
	if f, ok := v.(Float); ok {
		return big.NewFloat(float64(f))
	}
	return new(big.Float).SetInt(toBig(v))
}
