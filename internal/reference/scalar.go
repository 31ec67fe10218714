package reference

import (
	"math"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
)

func truth(b bool) element {
	if b {
		return gftensor.Whole(1)
	}
	return element{}
}

// scalarOp returns a pointwise op on elements of dtype d. It does not round, and
// ignores the operands that it does not have.
func scalarOp(name string, d gftensor.DType) func(x, y, z element) element {
	switch {
	case name == "where":
		return func(mask, chosen, other element) element {
			if mask.Int != 0 {
				return chosen
			}
			return other
		}
	case name == "clamp":
		return func(x, low, high element) element {
			return element{Float: min(max(x.Float, low.Float), high.Float), Int: min(max(x.Int, low.Int), high.Int)}
		}
	case name == "not" && d == gftensor.Bool:
		return func(x, _, _ element) element { return truth(x.Int == 0) }
	case d.IsFloat():
		if holds := comparison[float64](name); holds != nil {
			return func(x, y, _ element) element { return truth(holds(x.Float, y.Float)) }
		}
		op := floatOp(name)
		return func(x, y, _ element) element { return element{Float: op(x.Float, y.Float)} }
	}
	if holds := comparison[int64](name); holds != nil {
		return func(x, y, _ element) element { return truth(holds(x.Int, y.Int)) }
	}
	op := integerOp(name)
	return func(x, y, _ element) element { return gftensor.Whole(op(x.Int, y.Int)) }
}

// comparison returns nil for any other op.
func comparison[T int64 | float64](name string) func(x, y T) bool {
	switch name {
	case "less":
		return func(x, y T) bool { return x < y }
	case "less_equal":
		return func(x, y T) bool { return x <= y }
	case "equal":
		return func(x, y T) bool { return x == y }
	case "not_equal":
		return func(x, y T) bool { return x != y }
	}
	return nil
}

func numberOp[T int64 | float64](name string) func(x, y T) T {
	switch name {
	case "add":
		return func(x, y T) T { return x + y }
	case "sub":
		return func(x, y T) T { return x - y }
	case "mul":
		return func(x, y T) T { return x * y }
	case "neg":
		return func(x, _ T) T { return -x }
	case "maximum":
		return func(x, y T) T { return max(x, y) }
	case "minimum":
		return func(x, y T) T { return min(x, y) }
	case "relu":
		return func(x, _ T) T {
			if x < 0 {
				return 0
			}
			return x
		}
	}
	panic("reference: no rule for " + name)
}

var floatFunctions = map[string]func(float64) float64{
	"abs": math.Abs, "exp": exponential, "log": logarithm, "log1p": math.Log1p, "sqrt": math.Sqrt,
	"tanh": math.Tanh, "sin": math.Sin, "cos": math.Cos, "erf": math.Erf, "floor": math.Floor,
	"rsqrt":    func(x float64) float64 { return 1 / math.Sqrt(x) },
	"sigmoid":  sigmoid,
	"silu":     func(x float64) float64 { return x * sigmoid(x) },
	"gelu":     func(x float64) float64 { return x / 2 * math.Erfc(-x/math.Sqrt2) },
	"softplus": func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) },
	"elu": func(x float64) float64 {
		if x > 0 {
			return x
		}
		return math.Expm1(x)
	},
}

// On amd64, Go's Exp overflows early, and its Log and Pow are wrong for
// subnormal numbers. These three step round that.

func exponential(x float64) float64 {
	if x > 709 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

func logarithm(x float64) float64 {
	if isSubnormal(x) {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

func power(x, y float64) float64 {
	if isSubnormal(x) {
		return math.Pow(x*0x1p64, y) * math.Pow(0x1p-64, y)
	}
	return math.Pow(x, y)
}

func isSubnormal(x float64) bool { return x != 0 && math.Abs(x) < 0x1p-1022 }

func sigmoid(x float64) float64 {
	if x < 0 {
		return math.Exp(x) / (1 + math.Exp(x))
	}
	return 1 / (1 + math.Exp(-x))
}

func floatOp(name string) func(x, y float64) float64 {
	if f, ok := floatFunctions[name]; ok {
		return func(x, _ float64) float64 { return f(x) }
	}
	switch name {
	case "div":
		return func(x, y float64) float64 { return x / y }
	case "pow":
		return power
	case "atan2":
		// Go's Atan2 takes the sign of the quotient, which is lost if that underflows.
		return func(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }
	case "leaky_relu":
		return func(x, slope float64) float64 {
			if x > 0 {
				return x
			}
			return x * slope
		}
	case "floordiv":
		return func(x, y float64) float64 { quotient, _ := floatDivision(x, y); return quotient }
	case "mod":
		return func(x, y float64) float64 { _, remainder := floatDivision(x, y); return remainder }
	}
	return numberOp[float64](name)
}

func floatDivision(x, y float64) (quotient, remainder float64) {
	remainder = math.Mod(x, y)
	if y == 0 {
		return x / y, remainder
	}
	quotient = math.Round((x - remainder) / y)
	if remainder != 0 && (remainder < 0) != (y < 0) {
		remainder, quotient = remainder+y, quotient-1
	}
	return math.Copysign(quotient, x/y), math.Copysign(remainder, y)
}

func integerOp(name string) func(x, y int64) int64 {
	switch name {
	case "and":
		return func(x, y int64) int64 { return x & y }
	case "or":
		return func(x, y int64) int64 { return x | y }
	case "xor":
		return func(x, y int64) int64 { return x ^ y }
	case "not":
		return func(x, _ int64) int64 { return ^x }
	case "abs":
		return func(x, _ int64) int64 { return max(x, -x) }
	case "pow":
		return integerPower
	case "floordiv":
		return func(x, y int64) int64 { quotient, _ := integerDivision(x, y); return quotient }
	case "mod":
		return func(x, y int64) int64 { _, remainder := integerDivision(x, y); return remainder }
	case "random":
		return func(seed, counter int64) int64 { return int64(expr.RandomBits(uint64(seed), counter)) }
	}
	return numberOp[int64](name)
}

func integerDivision(x, y int64) (quotient, remainder int64) {
	if y == 0 {
		return 0, 0
	}
	quotient = x / y
	if x%y != 0 && (x < 0) != (y < 0) {
		quotient--
	}
	return quotient, x - quotient*y
}

func integerPower(x, y int64) int64 {
	switch {
	case y == 0:
		return 1
	case y < 0 && (x == 1 || x == -1):
		return integerPower(x, y&1)
	case y < 0:
		return 0
	case y%2 == 1:
		return x * integerPower(x, y-1)
	}
	return integerPower(x*x, y/2)
}
