package elementary

import (
	"math"
	"sync"
)

const (
	// erfcLimit is where erfc is 0 in float32.
	erfcLimit = 10.5
	erfcTerms = 10
	erfTerms  = 7
	// erfSwitch is where the series about 0 gives way to 1 - erfc.
	erfSwitch = 0.6
)

// erfcFit holds the coefficients of the polynomial P for which
// erfc(x) = exp(-x²) t P(2t - 1), with t = 2 / (2 + x), from 0 to erfcLimit.
var erfcFit = sync.OnceValue(func() []float64 {
	return interpolate(4/(2+erfcLimit)-1, 1, erfcTerms, func(u float64) float64 {
		t := (u + 1) / 2
		x := 2/t - 2
		return math.Erfc(x) * math.Exp(x*x) / t
	})
})

// interpolate returns the coefficients of the polynomial that equals f at the Chebyshev points of [low, high].
func interpolate(low, high float64, terms int, f func(float64) float64) []float64 {
	points, c := make([]float64, terms), make([]float64, terms)
	for i := range points {
		points[i] = (low+high)/2 + (high-low)/2*math.Cos(math.Pi*(float64(i)+0.5)/float64(terms))
		c[i] = f(points[i])
	}
	for order := 1; order < terms; order++ { // Newton's divided differences.
		for i := terms - 1; i >= order; i-- {
			c[i] = (c[i] - c[i-1]) / (points[i] - points[i-order])
		}
	}
	for i := terms - 2; i >= 0; i-- { // Multiply Newton's form out.
		for k := i; k < terms-1; k++ {
			c[k] -= points[i] * c[k+1]
		}
	}
	return c
}

// tail returns erfc(|x|).
func (e expander) tail(x value) value {
	x = e.clamp(e.Abs(x), 0, erfcLimit)
	t := e.Div(e.number(2), e.Add(x, e.number(2)))
	fit := e.polynomial(e.MulAdd(t, e.number(2), e.number(-1)), erfcFit())
	return e.Mul(e.Mul(t, fit), e.exp(e.Neg(e.Mul(x, x))))
}

func (e expander) erfc(x value) value {
	tail := e.tail(x)
	return e.Select(e.Less(x, e.number(0)), e.Sub(e.number(2), tail), tail)
}

func (e expander) erf(x value) value {
	near := e.Mul(x, e.series(e.Mul(x, x), erfTerms, func(k float64) float64 {
		return 2 / math.SqrtPi * math.Pow(-1, k) / (factorial(k) * (2*k + 1))
	}))
	far := e.Math("copysign", e.Sub(e.number(1), e.tail(x)), x)
	return e.Select(e.Less(e.Abs(x), e.number(erfSwitch)), near, far)
}
