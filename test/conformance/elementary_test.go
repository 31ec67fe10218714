package conformance

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

var specials = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, -0.5, 2, -2, 3, 0.1, -7.5, math.Inf(1), math.Inf(-1), math.NaN(),
	1e-40, -1e-40, 5e-324, 1e-20, 88.7, 88.8, -87.5, -103, -105, 709.7, 709.9, -744, -750, 3e38, -3e38, 1.7e308, 3e9, -3e9, 1e19, -1e19,
}

// ulps returns a tolerance of some units in the last place, which subnormal results may use too.
func ulps(d fold.DType, n float64) tolerance {
	if d == fold.Float32 {
		return tolerance{n * 0x1p-149, n * 0x1p-23}
	}
	return tolerance{n * 0x1p-1074, n * 0x1p-52}
}

func TestFunctionsAreAccurateEverywhere(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	points := append([]float64(nil), specials...)
	for range 4000 {
		points = append(points, rng.NormFloat64(), 30*rng.NormFloat64(), 1+rng.NormFloat64()/100, math.Ldexp(rng.NormFloat64(), rng.IntN(280)-150))
	}
	for name, f := range map[string]struct {
		apply unaryOp
		ulps  float64
	}{
		"exp": {tensor.Exp, 2}, "log": {tensor.Log, 2}, "log1p": {tensor.Log1p, 2}, "tanh": {tensor.Tanh, 3}, "erf": {tensor.Erf, 3},
		"sqrt": {tensor.Sqrt, 0}, "rsqrt": {tensor.Rsqrt, 2}, "floor": {tensor.Floor, 0}, "abs": {tensor.Abs, 0}, "neg": {tensor.Neg, 0},
		"relu": {tensor.Relu, 0}, "elu": {tensor.Elu, 2}, "sigmoid": {tensor.Sigmoid, 3}, "softplus": {tensor.Softplus, 3},
		"atan2": {func(x tensor) tensor { return x.Atan2(x.Index(backwards)) }, 3},
		// These multiply a subnormal by up to 750; gelu also squares its rounded argument in the far tail.
		"silu": {tensor.Silu, 750}, "gelu": {tensor.Gelu, 2000},
		"to int32": {func(x tensor) tensor { return x.AsType(fold.Int32) }, 0},
		"to int64": {func(x tensor) tensor { return x.AsType(fold.Int64) }, 0},
		"to bool":  {func(x tensor) tensor { return x.AsType(fold.Bool) }, 0},
	} {
		for _, d := range []fold.DType{fold.Float32, fold.Float64} {
			t.Run(name+"/"+d.String(), func(t *testing.T) {
				t.Parallel()
				x := floats(d, points)
				got, want := compute(t, native, f.apply(x)), compute(t, reference, f.apply(x))
				for i := range got {
					if !ulps(d, f.ulps).allows(got[i], want[i]) || want[i] == 0 && math.Signbit(got[i]) != math.Signbit(want[i]) {
						t.Fatalf("at %v got %v, want %v", points[i], got[i], want[i])
					}
				}
			})
		}
	}
}

func TestBinaryOpsOnHardValues(t *testing.T) {
	integers := []int64{0, 1, -1, 2, -2, 3, -7, 31, 64, math.MaxInt32, math.MinInt32, math.MaxInt64, math.MinInt64}
	for name, op := range map[string]binaryOp{
		"add": tensor.Add, "sub": tensor.Sub, "mul": tensor.Mul, "div": tensor.Div, "floordiv": tensor.FloorDiv, "mod": tensor.Mod, "pow": tensor.Pow,
		"maximum": tensor.Maximum, "minimum": tensor.Minimum, "less": tensor.Less, "less_equal": tensor.LessEqual, "equal": tensor.Equal, "not_equal": tensor.NotEqual,
		"atan2": tensor.Atan2,
	} {
		for _, d := range []fold.DType{fold.Int32, fold.Int64, fold.Float32, fold.Float64} {
			t.Run(name+"/"+d.String(), func(t *testing.T) {
				t.Parallel()
				x, tol := data(fold.FromSlice(integers).AsType(d)), exactly
				if d.IsFloat() {
					x = floats(d, specials)
				}
				if d.IsFloat() && (name == "pow" || name == "floordiv") {
					tol = tolerance{ulps(d, 2).absolute, ulps(d, 1000).relative} // Go's math.Pow is the looser side.
				}
				if name == "atan2" { // Of integers it is float32.
					tol = ulps(max(d, fold.Float32), 3)
				}
				agree(t, native, tol, func() tensor { return op(x.Unsqueeze(1), x) })
			})
		}
	}
}

// These values are Python's, so they check the reference too.
func TestDivisionFollowsPython(t *testing.T) {
	for _, options := range []fold.Options{native, reference} {
		x, y := fold.FromSlice([]int64{7, -7, 7, -7, 5}), fold.FromSlice([]int64{2, 2, -2, -2, 0})
		exactly.check(t, compute(t, options, x.FloorDiv(y)), []float64{3, -4, -4, 3, 0})
		exactly.check(t, compute(t, options, x.Mod(y)), []float64{1, 1, -1, -1, 0})
		a, b := fold.FromSlice([]float64{1, -7.5, 7.5}), fold.FromSlice([]float64{0.1, 2, -2})
		exactly.check(t, compute(t, options, a.FloorDiv(b)), []float64{9, -4, -4})
		exactly.check(t, compute(t, options, a.Mod(b)), []float64{0.09999999999999995, 0.5, -0.5})
	}
}
