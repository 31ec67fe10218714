package solve_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/solve"
)

func TestScaleChangesNothing(t *testing.T) {
	onSolvers(t, func(s session, method solver) {
		const n = 12
		b := fold.Rand(fold.Float32, 1, n)
		want, plain := s.solve(method, s.tridiagonal(fold.Float32, n, -1, 3, -1), b, solve.Tolerance(1e-4))
		for _, c := range []struct {
			dtype fold.DType
			a, b  float64
		}{
			{fold.Float32, 1, 1e-25}, {fold.Float32, 1, 1e25}, {fold.Float32, 1e-25, 1}, {fold.Float32, 1e25, 1},
			{fold.Float32, 1e-30, 1e-30}, {fold.Float32, 1e30, 1e30}, {fold.Float64, 1, 1e-300}, {fold.Float64, 1e100, 1e300},
		} {
			x, got := s.solve(method, s.tridiagonal(c.dtype, n, -c.a, 3*c.a, -c.a), b.AsType(c.dtype).Mul(c.b), solve.Tolerance(1e-4))
			if got.Status != solve.Converged || got.Iterations != plain.Iterations || math.Abs(got.Residual/plain.Residual-1) > 0.1 {
				s.Errorf("%v: got %+v, but unscaled %+v", c, got, plain)
			}
			s.near("x", x.Mul(c.a/c.b), want, 1e-5)
		}
	})
}

func TestStatuses(t *testing.T) {
	ones, nan := vector(1, 1), math.NaN()
	spd := square(4, 1, 1, 3)
	onBackends(t, func(s session) {
		for name, c := range map[string]struct {
			method solver
			a, b   *fold.Tensor
			option solve.Option
			status solve.Status
			steps  int
		}{
			"b = 0":            {solve.CG, spd, vector(0, 0), solve.Tolerance(0), solve.Converged, 0},
			"exact guess":      {solve.CG, spd, vector(5, 4), solve.Initial(ones), solve.Converged, 0},
			"loose":            {solve.CG, spd, ones, solve.Tolerance(1), solve.Converged, 0},
			"at the limit":     {solve.CG, spd, ones, solve.MaxIterations(2), solve.Converged, 2},
			"past the limit":   {solve.CG, spd, ones, solve.MaxIterations(1), solve.OutOfIterations, 1},
			"no steps":         {solve.BiCGSTAB, spd, ones, solve.MaxIterations(0), solve.OutOfIterations, 0},
			"default limit":    {solve.CG, square(1, 5, -5, 1), ones, solve.Tolerance(1e-6), solve.OutOfIterations, 20},
			"indefinite":       {solve.CG, square(1, 0, 0, -1), ones, solve.Tolerance(1e-6), solve.NotPositiveDefinite, 0},
			"indefinite later": {solve.CG, square(3, 0, 0, -1), ones, solve.Tolerance(1e-6), solve.NotPositiveDefinite, 1},
			"preconditioner":   {solve.CG, spd, ones, solve.Preconditioner(diagonal(-1)), solve.NotPositiveDefinite, 0},
			"rotation":         {solve.BiCGSTAB, square(0, 1, -1, 0), ones, solve.Tolerance(1e-6), solve.Breakdown, 0},
			"identity":         {solve.BiCGSTAB, square(1, 0, 0, 1), ones, solve.Tolerance(0), solve.Converged, 1},
			"NaN in b":         {solve.CG, spd, vector(1, nan), solve.Tolerance(1e-6), solve.NonFinite, 0},
			"inf in b":         {solve.BiCGSTAB, spd, vector(1, math.Inf(1)), solve.Tolerance(1e-6), solve.NonFinite, 0},
			"NaN in A":         {solve.CG, square(1, 0, 0, nan), ones, solve.Tolerance(1e-6), solve.NonFinite, 0},
			"x overflows":      {solve.BiCGSTAB, square(1e-9, 0, 0, 1e-9), ones.Mul(1e300), solve.Tolerance(1e-6), solve.NonFinite, 1},
			"x underflows":     {solve.CG, square(1e99, 0, 0, 1e99), ones.Mul(1e-300), solve.Tolerance(1e-6), solve.Breakdown, 3},
		} {
			if _, got := s.solve(c.method, matrix(c.a), c.b, c.option); got.Status != c.status || got.Iterations != c.steps {
				s.Errorf("%s: got %+v, want %s after %d steps", name, got, c.status, c.steps)
			}
		}
	})
}

func TestRoundingIsTheFloorOfTheDType(t *testing.T) {
	const n = 100
	onSolvers(t, func(s session, method solver) {
		b := fold.Rand(fold.Float32, 1, n)
		narrow, wide := s.tridiagonal(fold.Float32, n, -1, 2, -1), s.tridiagonal(fold.Float64, n, -1, 2, -1)
		exact, _ := s.solve(method, wide, b.AsType(fold.Float64), solve.Tolerance(1e-11))
		best := s.residualOf(narrow, exact.AsType(fold.Float32), b)
		x, got := s.solve(method, narrow, b)
		if got.Status != solve.Rounding || got.Residual > 3*best || math.Abs(got.Residual/s.residualOf(narrow, x, b)-1) > 1e-3 {
			s.Errorf("got %+v; the rounded exact solution has the residual %g", got, best)
		}
		// The condition number, 4,100, times a rounding of 2⁻²⁴.
		s.near("x", x, exact, 2.5e-4)
	})
}

// The recurrence loses the residual to the size of the guess, and only the true one shows that.
func TestAFarGuessIsRefined(t *testing.T) {
	onSolvers(t, func(s session, method solver) {
		operator, b := s.tridiagonal(fold.Float32, 40, -1, 4, -1), fold.Rand(fold.Float32, 1, 40)
		x, got := s.solve(method, operator, b, solve.Initial(fold.Rand(fold.Float32, 2, 40).Mul(1e12)))
		if residual := s.residualOf(operator, x, b); got.Status != solve.Converged || residual > 1.01e-6 {
			s.Errorf("got %+v, with the residual %g", got, residual)
		}
	})
}

func TestUnsolvableSystemsNeverConverge(t *testing.T) {
	onSolvers(t, func(s session, method solver) {
		singular := matrix(square(1, -1, 0, -1, 2, -1, 0, -1, 1))
		for _, excess := range []float64{1, 1e-1, 1e-2, 1e-3, 1e-4} {
			if _, got := s.solve(method, singular, vector(0.3, -0.7, 0.4+excess), solve.MaxIterations(200)); got.Status.Converged() {
				s.Errorf("b sums to %g: got %+v", excess, got)
			}
		}
		// An operator that rounds to hundredths keeps the residual far above the floor of float64.
		coarse := func(_ context.Context, x *fold.Tensor) *fold.Tensor { return x.Mul(100).Floor().Div(100) }
		if _, got := s.solve(method, coarse, vector(1.005, 2.003, 0.777)); got.Status.Converged() {
			s.Errorf("a coarse operator: got %+v", got)
		}
	})
}

func TestHalves(t *testing.T) {
	onSolvers(t, func(s session, method solver) {
		s.slowToCompile()
		b := fold.Arange(16).Add(1)
		want, _ := s.solve(method, s.tridiagonal(fold.Float64, 16, -1, 3, -1), b.AsType(fold.Float64))
		for dtype, precision := range map[fold.DType]float64{fold.Float16: 0x1p-10, fold.BFloat16: 0x1p-7} {
			x, got := s.solve(method, s.tridiagonal(dtype, 16, -1, 3, -1), b.AsType(dtype))
			if !got.Status.Converged() || x.DType() != dtype {
				s.Errorf("%s: got %+v in %s", dtype, got, x.DType())
			}
			s.near("x", x, want, 2*precision)
		}
	})
}

func TestComplexSystems(t *testing.T) {
	want := fold.FromSlice([]complex128{1 + 2i, -1i, 3})
	onBackends(t, func(s session) {
		for name, a := range map[string][]complex128{
			"cg":       {4, 1i, 0, -1i, 3, 1 - 1i, 0, 1 + 1i, 5},
			"bicgstab": {4i, 1, 0, 2, 3 + 1i, 1 - 1i, 1i, 0, -5},
		} {
			operator := matrix(fold.FromSlice(a, 3, 3))
			x, got := s.solve(solvers[name], operator, operator(s.ctx, want), solve.Tolerance(1e-12))
			if got.Status != solve.Converged || got.Iterations != 3 {
				s.Errorf("%s: got %+v", name, got)
			}
			s.near(name, x, want, 1e-12)
		}
	})
}

func TestAnyShapeIsOneSystem(t *testing.T) {
	onBackends(t, func(s session) {
		for _, shape := range [][]int{{}, {0}, {2, 3}} {
			d := fold.Rand(fold.Float64, 1, shape...).Add(1)
			x, got := s.solve(solve.CG, diagonal(d), d.Mul(d), solve.Tolerance(1e-12))
			if got.Status != solve.Converged || len(x.Shape()) != len(shape) {
				s.Errorf("%v: got %+v and %v", shape, got, x)
			}
			s.near("x", x, d, 1e-11)
		}
	})
}

func TestSizesTolerancesAndLimitsDoNotCompileAgain(t *testing.T) {
	s := native(t)
	for name, method := range solvers {
		for i, n := range []int{30, 47, 90} {
			x, got := s.solve(method, s.tridiagonal(fold.Float64, n, -1, 4, -1), fold.Rand(fold.Float64, 1, n),
				solve.Tolerance(1e-5/float64(n)), solve.MaxIterations(n))
			if run, _ := x.Execution(); got.Status != solve.Converged || run.Backend != s.reported || i > 0 && !run.CacheHit {
				t.Errorf("%s of size %d: got %+v from %+v", name, n, got, run)
			}
		}
	}
}

func TestBadArguments(t *testing.T) {
	ctx, b, same := t.Context(), vector(1, 2), diagonal(1)
	linear := func(operator solve.Operator, b *fold.Tensor, options ...solve.Option) error {
		_, _, err := solve.BiCGSTAB(ctx, operator, b, options...)
		return err
	}
	fixed := func(function fold.Step, initial []*fold.Tensor, options ...solve.Option) error {
		_, _, err := solve.FixedPoint(ctx, function, initial, options...)
		return err
	}
	total, own := func(x *fold.Tensor) *fold.Tensor { return x.Sum() }, errors.New("the user's own")
	for _, c := range []struct {
		err, kind error
		cause     string
	}{
		{linear(nil, b), fold.ErrType, "no operator"},
		{linear(same, nil), fold.ErrType, "nil"},
		{linear(same, fold.Arange(2)), fold.ErrType, "not int64"},
		{linear(same, b, solve.Tolerance(-1)), fold.ErrValue, "tolerance is -1"},
		{linear(same, b, solve.Tolerance(math.Inf(1))), fold.ErrValue, "must be finite"},
		{linear(same, b, solve.MaxIterations(-1)), fold.ErrValue, "max_iterations is -1"},
		{linear(same, b, solve.Initial(b.AsType(fold.Float32))), fold.ErrType, "initial is float32, but b is float64"},
		{linear(diagonal(fold.Ones(fold.Float64, 3, 2)), b), fold.ErrValue, "the operator has shape [3, 2], but b has [2]"},
		{linear(same, b, solve.Preconditioner(diagonal(fold.Failed(own)))), own, "own"},
		{linear(func(context.Context, *fold.Tensor) *fold.Tensor { return nil }, b), fold.ErrType, "nil"},
		{fixed(nil, one(b)), fold.ErrType, "no function"},
		{fixed(mapping(total), nil), fold.ErrValue, "at least one"},
		{fixed(mapping(total), one(b)), fold.ErrValue, "has shape [], but its argument has [2]"},
		{fixed(mapping(total), one(b), solve.Initial(b)), fold.ErrType, "linear solvers only"},
	} {
		if !errors.Is(c.err, c.kind) || !strings.Contains(c.err.Error(), c.cause) {
			t.Errorf("got %v, want %v with %q", c.err, c.kind, c.cause)
		}
	}
}
