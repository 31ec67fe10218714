package reference

import (
	"math"
	"math/bits"

	"github.com/graphfold/graphfold/dialect/gftensor"
)

// round brings an exact result into its dtype.
func round(x element, d gftensor.DType) element {
	switch d {
	case gftensor.Float16:
		return element{Float: nearest(x.Float, 11, 15)}
	case gftensor.BFloat16:
		return element{Float: nearest(x.Float, 8, 127)}
	case gftensor.Float32:
		return element{Float: float64(float32(x.Float))}
	case gftensor.Float64:
		return element{Float: x.Float}
	case gftensor.Int32:
		return gftensor.Whole(int64(int32(x.Int)))
	}
	return gftensor.Whole(x.Int)
}

// nearest rounds, with ties to even, to a binary format of some significant bits and largest exponent.
func nearest(x float64, precision, maxExponent int) float64 {
	_, exponent := math.Frexp(x)
	last := max(exponent, 2-maxExponent) - precision
	x = math.Ldexp(math.RoundToEven(math.Ldexp(x, -last)), last)
	if math.Abs(x) >= math.Ldexp(1, maxExponent+1) {
		return math.Copysign(math.Inf(1), x)
	}
	return x
}

func cast(x element, from, to gftensor.DType) element {
	switch {
	case from.IsFloat() && to == gftensor.Bool:
		return truth(x.Float != 0)
	case to == gftensor.Bool:
		return truth(x.Int != 0)
	case !from.IsFloat() && to == gftensor.Float64:
		return element{Float: float64(x.Int)}
	case !from.IsFloat() && to.IsFloat():
		return element{Float: roundedToOdd(x.Int)}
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

// roundedToOdd returns a float64 that rounds to any narrower float as n itself would.
func roundedToOdd(n int64) float64 {
	if bits.Len64(uint64(max(n, -n))) > 53 && n&0x7ff != 0 {
		n = n&^0x7ff | 0x800
	}
	return float64(n)
}
