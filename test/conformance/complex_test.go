package conformance

import (
	"math/cmplx"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

// Both back ends see complex tensors as pairs of real ones, so Go's own complex
// arithmetic is the oracle. In PyTorch's convention, the gradient of the real part
// of a holomorphic function is the conjugate of its derivative.
func TestComplexGradients(t *testing.T) {
	points := []complex128{1 + 2i, -0.5 + 0.25i, 0.75 - 1i}
	for name, c := range map[string]struct {
		f            unaryOp
		value, slope func(complex128) complex128
	}{
		"exp":     {tensor.Exp, cmplx.Exp, cmplx.Exp},
		"log":     {tensor.Log, cmplx.Log, func(z complex128) complex128 { return 1 / z }},
		"inverse": {func(z tensor) tensor { return fold.Div(1, z) }, func(z complex128) complex128 { return 1 / z }, func(z complex128) complex128 { return -1 / (z * z) }},
		"kernel": {func(z tensor) tensor {
			square := &fold.MessagePassing{Edge: func(src, dst, _ fold.Fields) tensor { return src.Get("z").Mul(dst.Get("z")) }}
			return must(square.Call(fold.Inputs{Graph: must(fold.FromCOO([]int{2, 0, 1}, []int{2, 0, 1})), NData: fold.Data{"z": z}}))
		}, func(z complex128) complex128 { return z * z }, func(z complex128) complex128 { return 2 * z }},
	} {
		want := make([]values, 4)
		for _, z := range points {
			for i, part := range []float64{real(c.value(z)), imag(c.value(z)), real(c.slope(z)), -imag(c.slope(z))} {
				want[i] = append(want[i], part)
			}
		}
		onBothBackends(t, name, func() []tensor {
			z := fold.FromSlice(points).RequiresGrad()
			y := c.f(z)
			gradient := gradientsOfSum(y.Real(), z)[0]
			return []tensor{y.Real(), y.Imag(), gradient.Real(), gradient.Imag()}
		}, want...)
	}
}
