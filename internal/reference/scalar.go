package reference

import (
	"fmt"
	"math"

	"github.com/graphfold/graphfold/dialect/gftensor"
)

// round brings an exact result into its dtype.
func round(x element, d gftensor.DType) element {
	switch d {
	case gftensor.Float32:
		return element{Float: float64(float32(x.Float))}
	case gftensor.Float64:
		return element{Float: x.Float}
	case gftensor.Int32:
		return gftensor.Whole(int64(int32(x.Int)))
	}
	return gftensor.Whole(x.Int)
}

func truth(b bool) element {
	if b {
		return gftensor.Whole(1)
	}
	return element{}
}

func cast(x element, from, to gftensor.DType) element {
	switch {
	case to == gftensor.Bool:
		return truth(x.Float != 0)
	case to == gftensor.Float32 && !from.IsFloat():
		return element{Float: float64(float32(x.Int))} // Through float64 it would round twice.
	case to.IsFloat() || !from.IsFloat():
		return x
	case math.IsNaN(x.Float):
		return element{}
	case x.Float >= float64(to.Highest().Int):
		return to.Highest()
	case x.Float <= float64(to.Lowest().Int):
		return to.Lowest()
	}
	return element{Int: int64(x.Float)}
}

func reductionRule(name string, d gftensor.DType) (combine string, start element) {
	switch name {
	case "reduce_sum":
		return "add", element{}
	case "reduce_max":
		return "maximum", element{Float: math.Inf(-1), Int: math.MinInt64}
	case "reduce_min":
		return "minimum", element{Float: math.Inf(1), Int: math.MaxInt64}
	case "reduce_any":
		return "or", truth(false)
	case "reduce_all":
		return "and", truth(true)
	}
	panic(fmt.Sprintf("reference: no rule for %s of %s", name, d))
}

// pointwise applies an op to elements of dtype d, without rounding.
func pointwise(name string, d gftensor.DType, x []element) element {
	switch {
	case name == "where" && x[0].Int != 0:
		return x[1]
	case name == "where":
		return x[2]
	case name == "clamp":
		return pointwise("minimum", d, []element{pointwise("maximum", d, x[:2]), x[2]})
	case name == "not" && d == gftensor.Bool:
		return truth(x[0].Int == 0)
	}
	last := x[len(x)-1]
	if d.IsFloat() {
		if holds, ok := compare(name, x[0].Float, last.Float); ok {
			return truth(holds)
		}
		return element{Float: floatOp(name, x[0].Float, last.Float)}
	}
	if holds, ok := compare(name, x[0].Int, last.Int); ok {
		return truth(holds)
	}
	return gftensor.Whole(integerOp(name, x[0].Int, last.Int))
}

func compare[T int64 | float64](name string, x, y T) (holds, isComparison bool) {
	switch name {
	case "less":
		return x < y, true
	case "less_equal":
		return x <= y, true
	case "equal":
		return x == y, true
	case "not_equal":
		return x != y, true
	}
	return false, false
}

func numberOp[T int64 | float64](name string, x, y T) T {
	switch name {
	case "add":
		return x + y
	case "sub":
		return x - y
	case "mul":
		return x * y
	case "neg":
		return -x
	case "maximum":
		return max(x, y)
	case "minimum":
		return min(x, y)
	case "relu":
		if x < 0 {
			return 0
		}
		return x
	}
	panic(fmt.Sprintf("reference: no rule for %s of %T", name, x))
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

func floatOp(name string, x, y float64) float64 {
	if f, ok := floatFunctions[name]; ok {
		return f(x)
	}
	switch name {
	case "div":
		return x / y
	case "pow":
		return power(x, y)
	case "leaky_relu":
		if x > 0 {
			return x
		}
		return x * y
	case "mod", "floordiv":
		remainder := math.Mod(x, y)
		quotient := math.Round((x - remainder) / y)
		if remainder != 0 && (remainder < 0) != (y < 0) {
			remainder, quotient = remainder+y, quotient-1
		}
		if name == "mod" {
			return math.Copysign(remainder, y)
		} else if y == 0 {
			return x / y
		}
		return math.Copysign(quotient, x/y)
	}
	return numberOp(name, x, y)
}

func integerOp(name string, x, y int64) int64 {
	switch name {
	case "and":
		return x & y
	case "or":
		return x | y
	case "xor":
		return x ^ y
	case "not":
		return ^x
	case "abs":
		return max(x, -x)
	case "pow":
		return integerPower(x, y)
	case "mod", "floordiv":
		if y == 0 {
			return 0
		}
		quotient := x / y
		if x%y != 0 && (x < 0) != (y < 0) {
			quotient--
		}
		if name == "mod" {
			return x - quotient*y
		}
		return quotient
	}
	return numberOp(name, x, y)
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
