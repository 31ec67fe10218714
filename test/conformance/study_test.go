package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/testdevice"
	"github.com/graphfold/graphfold/internal/testextent"
)

// An extent is how much a run checks.
type extent struct{ everyKind, exhaustive, everySeed bool }

// extentOf gives a device every seed only in a huge run, since Triton compiles its kernels afterwards.
func extentOf(e testextent.Extent, device string) extent {
	return extent{e >= testextent.CI, e >= testextent.Full, e >= testextent.Huge || e >= testextent.Full && device == "cpu"}
}

var (
	thisRun               = extentOf(testextent.Chosen, testdevice.Name)
	exhaustive, everySeed = thisRun.exhaustive, thisRun.everySeed
)

// scaled returns how many seeds to run.
func scaled(everyday, full int) int {
	if everySeed {
		return full
	}
	return everyday
}

// A study is a function, with the point at which it and its derivatives are checked.
type study struct {
	at    []tensor
	f     func(x []tensor) []tensor
	order int
	// rough says that finite differences do not apply, as at a kink or through a rounding.
	rough bool
	grad  []fold.GradOption
}

// weigh makes one float64 of the tracked tensors, with random weights. If curved it
// is quadratic in them, so that the next order has to differentiate cotangents too.
func weigh(tensors []tensor, seed int, curved bool) tensor {
	total := fold.FromSlice([]float64{0}).Reshape()
	for i, x := range tensors {
		if x == nil || !x.Tracked() {
			continue
		}
		weights := fold.Randn(x.DType(), uint64(1000*seed+100+i), x.Shape()...)
		if curved {
			weights = weights.Add(x.Mul(0.125))
		}
		total = total.Add(x.Mul(weights).Sum().AsType(fold.Float64))
	}
	return total
}

func tracked(tensors ...tensor) []tensor {
	variables := make([]tensor, len(tensors))
	for i, x := range tensors {
		variables[i] = x.RequiresGrad()
	}
	return variables
}

// record returns the results of f and then the gradients of each order, which are
// those of the weighed order before. A gradient that is never reached is nil.
func (s study) record(at []tensor, order int) (orders [][]tensor, weighed []tensor) {
	x := tracked(at...)
	orders = [][]tensor{s.f(x)}
	for k := 0; ; k++ {
		if weighed = append(weighed, weigh(orders[k], k, k == 0)); k == order {
			return orders, weighed
		}
		// An output of one element would be computed and kept, at the cost of more kernels to compile.
		options := append(slices.Clip(s.grad), fold.AllowUnused(), fold.GradOutput(fold.FromSlice([]float64{.5, .5})))
		orders = append(orders, must(fold.Grad(weighed[k].BroadcastTo(2), x, options...)))
	}
}

// computeAll reads tensors from one program. A nil tensor gives nil.
func computeAll(t *testing.T, options fold.Options, tensors ...tensor) [][]float64 {
	t.Helper()
	present := slices.DeleteFunc(slices.Clone(tensors), func(x tensor) bool { return x == nil })
	realize(t, options, present...)
	values := make([][]float64, len(tensors))
	for i, x := range tensors {
		if x != nil {
			values[i] = compute(t, options, x)
		}
	}
	return values
}

// values returns the results of f, and then a gradient for each order and variable.
func (s study) values(t *testing.T, options fold.Options) [][]float64 {
	t.Helper()
	at := s.at
	if firstBudget(options) != nil {
		at = onDisk(t, at)
	}
	orders, _ := s.record(at, s.order)
	return computeAll(t, options, slices.Concat(orders...)...)
}

// near allows an error that is small beside the largest wanted element, since sums cancel.
func near(d fold.DType, want []float64) tolerance {
	largest := 1e-2
	for _, x := range want {
		if !math.IsInf(x, 0) && !math.IsNaN(x) {
			largest = max(largest, math.Abs(x))
		}
	}
	return tolerance{absolute: largest * map[fold.DType]float64{fold.Float64: 1e-11, fold.Float32: 3e-5, fold.Float16: 0x1p-9, fold.BFloat16: 0x1p-6}[d]}
}

// agreeNearly checks the tensors of a compiled program against the reference.
func agreeNearly(t *testing.T, program func() []tensor) {
	t.Helper()
	compiled, want := program(), computeAll(t, reference, program()...)
	for i, got := range computeAll(t, native, compiled...) {
		if compiled[i] != nil && !near(compiled[i].DType(), want[i]).check(t, got, want[i]) {
			t.Logf("that is in tensor %d", i)
		}
	}
}

// compare checks two results of values against each other.
func (s study) compare(t *testing.T, got, want [][]float64) {
	t.Helper()
	results := len(want) - s.order*len(s.at)
	for i := range want {
		if near(s.at[0].DType(), want[i]).check(t, got[i], want[i]) {
			continue
		} else if i < results {
			t.Logf("that is in result %d", i)
		} else {
			t.Logf("that is in the gradient of order %d for variable %d", 1+(i-results)/len(s.at), (i-results)%len(s.at))
		}
	}
}

// check compares compiled values and gradients with the reference, element by
// element, and in float64 also with finite differences.
func (s study) check(t *testing.T, options fold.Options) {
	t.Helper()
	got := s.values(t, options)
	s.compare(t, got, s.values(t, reference))
	if !s.rough && s.order > 0 && s.at[0].DType() == fold.Float64 {
		s.checkDifferences(t, got[len(got)-s.order*len(s.at):])
	}
}

// checkDifferences moves each variable in a random direction. The first order
// rests on forward values alone, and each further one on the order before.
func (s study) checkDifferences(t *testing.T, gradients [][]float64) {
	t.Helper()
	const step = 1e-6
	for i, x := range s.at {
		direction := fold.Randn(fold.Float64, uint64(77+i), x.Shape()...)
		moved := func(by float64) [][]float64 {
			at := slices.Clone(s.at)
			at[i] = data(x.Add(direction.Mul(by)))
			_, weighed := s.record(at, s.order-1)
			for k := range weighed {
				weighed[k] = weighed[k].Add(0) // It is plain data if nothing is tracked.
			}
			return computeAll(t, reference, weighed...)
		}
		above, below, along := moved(step), moved(-step), must(direction.Float64s(t.Context()))
		for k := range s.order {
			var slope, scale float64
			for e, g := range gradients[k*len(s.at)+i] {
				slope, scale = slope+g*along[e], scale+math.Abs(g*along[e])
			}
			difference := (above[k][0] - below[k][0]) / (2 * step)
			if noise := 1e-13 * (1 + math.Abs(above[k][0])) / step; !(math.Abs(slope-difference) <= 1e-6*scale+noise) {
				t.Errorf("order %d, variable %d: the gradient gives the slope %v, and finite differences %v", k+1, i, slope, difference)
			}
		}
	}
}

// checkThreads asserts that values and gradients have the same bits on any number of threads.
func (s study) checkThreads(t *testing.T) {
	t.Helper()
	alone := s.values(t, fold.Options{Backend: "native", Threads: 1})
	for _, threads := range otherThreads() {
		if !slices.EqualFunc(alone, s.values(t, fold.Options{Backend: "native", Threads: threads}), sameBits) {
			t.Errorf("%d threads give other bits than one", threads)
		}
	}
}

// parallel runs a subtest beside the others.
func parallel(t *testing.T, test func(t *testing.T), format string, args ...any) {
	t.Run(fmt.Sprintf(format, args...), func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}

// normals returns a tensor of normal draws for each shape.
func normals(d fold.DType, shapes ...[]int) []tensor {
	tensors := make([]tensor, len(shapes))
	for i, shape := range shapes {
		tensors[i] = fold.Randn(d, uint64(1+i), shape...)
	}
	return tensors
}
