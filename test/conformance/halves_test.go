package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/x448/float16"

	"github.com/graphfold/graphfold/fold"
)

// halves gives the value of a bit pattern of each 16-bit float.
var halves = map[fold.DType]func(bits uint16) float64{
	fold.Float16:  func(bits uint16) float64 { return float64(float16.Frombits(bits).Float32()) },
	fold.BFloat16: func(bits uint16) float64 { return float64(math.Float32frombits(uint32(bits) << 16)) },
}

// checkBits tells the zeros apart, and takes any NaN for another.
func checkBits(t *testing.T, given, got, want []float64) {
	t.Helper()
	for i := range want {
		if !exactly.allows(got[i], want[i]) || want[i] == 0 && math.Signbit(got[i]) != math.Signbit(want[i]) {
			t.Fatalf("%v became %v, want %v", given[i], got[i], want[i])
		}
	}
}

func TestEveryHalfWidensExactly(t *testing.T) {
	for d, valueOf := range halves {
		all := make([]float64, 1<<16)
		for bits := range all {
			all[bits] = valueOf(uint16(bits))
		}
		x := floats(d, all)
		for _, cpu := range []string{"", "x86-64"} {
			parallel(t, func(t *testing.T) {
				for _, got := range computeAll(t, fold.Options{Backend: "native", CPU: cpu}, x.AsType(fold.Float32), x.AsType(fold.Float64)) {
					checkBits(t, all, got, all)
				}
			}, "%s/%s", d, cpu)
		}
	}
}

// roundingCases has every finite half, the tie above it, and the numbers that next gives on both sides of that.
func roundingCases(valueOf func(uint16) float64, next func(from, to float64) float64) (given, want []float64) {
	for bits := uint16(0); !math.IsInf(valueOf(bits), 0); bits++ {
		low, high := valueOf(bits), valueOf(bits+1)
		tie := (low + high) / 2
		if math.IsInf(high, 0) {
			tie = low + (low-valueOf(bits-1))/2
		}
		given, want = append(given, low, next(tie, low), tie, next(tie, high)), append(want, low, low, valueOf(bits+bits%2), high)
	}
	given, want = append(given, math.MaxFloat32, math.Inf(1), math.NaN()), append(want, math.Inf(1), math.Inf(1), math.NaN())
	for i := range len(given) {
		given, want = append(given, -given[i]), append(want, -want[i])
	}
	return given, want
}

func TestHalvesRoundToNearestEven(t *testing.T) {
	for d, valueOf := range halves {
		for from, next := range map[fold.DType]func(from, to float64) float64{
			fold.Float32: func(from, to float64) float64 { return float64(math.Nextafter32(float32(from), float32(to))) },
			fold.Float64: math.Nextafter,
		} {
			given, want := roundingCases(valueOf, next)
			x := floats(from, given)
			for _, options := range []fold.Options{native, {Backend: "native", CPU: "x86-64"}, reference} {
				parallel(t, func(t *testing.T) {
					checkBits(t, given, compute(t, options, x.AsType(d)), want)
					checkBits(t, given, compute(t, options, x.AsType(d).AsType(from)), want)
				}, "%s to %s/%s%s", from, d, options.Backend, options.CPU)
			}
		}
	}
}

// In their own precision, sums of ones would stop at 2,048 and at 256.
func TestHalvesAccumulateInFloat32(t *testing.T) {
	const n = 4096
	for d := range halves {
		ones := data(fold.Ones(d, n))
		onBothBackends(t, d.String(), func() []tensor {
			x := ones.Index(fold.Span{Stop: 1}).RequiresGrad()
			total := must((&fold.MessagePassing{Edge: copied}).Call(fold.Inputs{Graph: intoRows(1, make([]int, n)...), Src: fold.Data{"x": x}}))
			return append(withGradients(total, x), ones.Sum(), ones.Mean(), ones.Cumsum(0, false).Max(), ones.Matmul(ones), ones.SegmentSum(fold.Zeros(fold.Int32, n), 1))
		}, slices.Concat(slices.Repeat([]values{{n}}, 3), []values{{1}}, slices.Repeat([]values{{n}}, 3))...)
	}
}

func TestKernelsOnHalves(t *testing.T) {
	for d := range halves {
		for _, r := range reductions {
			if r.name == "mean" || r.name == "softmax" || exhaustive && (r.name == "max" || r.name == "affine maps") {
				parallel(t, func(t *testing.T) { r.study(bipartite, d, 17, 1).check(t, native) }, "%s/%s", d, r.name)
			}
		}
	}
}
