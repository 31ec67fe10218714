package fold_test

import (
	"context"
	"math"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

// programCount counts the different programs that are compiled or run under its context.
type programCount struct{ n int }

func (c *programCount) Write(explanation []byte) (int, error) {
	if strings.HasPrefix(string(explanation), "program ") {
		c.n++
	}
	return len(explanation), nil
}

func (c *programCount) context() context.Context {
	return fold.WithOptions(background, fold.Options{Backend: "native", Explain: c})
}

// chain records so many operations, and returns their result and its slopes for the first value and for the shift.
func chain(t *testing.T, ctx context.Context, length int, tracked bool) (values []float64) {
	t.Helper()
	x, shift := fold.FromSlice([]float64{1}), fold.FromSlice([]float64{0.5})
	if tracked {
		x, shift = x.RequiresGrad(), shift.RequiresGrad()
	}
	y := x
	for range length / 2 {
		y = y.Mul(1.00001).Add(shift)
	}
	results := []tensor{y}
	if tracked {
		results = append(results, must(fold.Grad(y, []tensor{x, shift}))...)
	}
	for _, result := range results {
		values = append(values, must(result.Item(ctx)))
		if run, _ := result.Execution(); run.Backend != "cpu-llvm" {
			t.Errorf("a result came from %q", run.Backend)
		}
	}
	return values
}

func TestLongChains(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(4 << 20))
	growth := math.Pow(1.00001, 50_000)
	series := (growth - 1) / (1.00001 - 1)
	for _, tracked := range []bool{false, true} {
		var programs programCount
		for i, got := range chain(t, programs.context(), 100_000, tracked) {
			if want := []float64{growth + series/2, growth, series}[i]; math.Abs(got/want-1) > 1e-9 {
				t.Errorf("tracked %v: result %d is %v, want %v", tracked, i, got, want)
			}
		}
		if programs.n < 2 || programs.n > 12 {
			t.Errorf("tracked %v: %d programs, want a few that repeat", tracked, programs.n)
		}
	}
}

// Allocations stand for work, which a clock would measure unreliably.
func TestChainsTakeLinearWork(t *testing.T) {
	work := func(length int) float64 { return testing.AllocsPerRun(1, func() { chain(t, compiled, length, true) }) }
	if short, long := work(2048), work(8192); long > 4.4*short {
		t.Errorf("four times the operations took %.1f times the allocations", long/short)
	}
}

// A body whose length divides no piece's must not give a program for each place at which it can be cut.
func TestLoopsOfAnyLengthGiveFewPrograms(t *testing.T) {
	for _, readFirst := range []bool{false, true} {
		var programs programCount
		x := ones(3).Neg().RequiresGrad()
		y := x
		for range 2000 {
			y = y.Neg().Add(1).Mul(2).Div(2).Sub(1).Neg().Minimum(5)
		}
		ctx, total := programs.context(), y.Sum()
		if readFirst {
			must(total.Item(ctx))
		}
		if slope := must(must(fold.Grad(total, []tensor{x}))[0].Sum().Item(ctx)); slope != 3 || programs.n > 10 {
			t.Errorf("read first %v: the slope is %v, from %d programs", readFirst, slope, programs.n)
		}
	}
}
