package solve_test

import (
	"context"
	"math"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/solve"
)

func one(t *fold.Tensor) []*fold.Tensor { return []*fold.Tensor{t} }

func mapping(function func(*fold.Tensor) *fold.Tensor) fold.Step {
	return func(_ context.Context, x []*fold.Tensor) ([]*fold.Tensor, error) { return one(function(x[0])), nil }
}

func affine(slope, offset float64) fold.Step {
	return mapping(func(x *fold.Tensor) *fold.Tensor { return x.Mul(slope).Add(offset) })
}

func (s session) fixedPoint(function fold.Step, initial []*fold.Tensor, options ...solve.Option) ([]*fold.Tensor, solve.Outcome) {
	s.Helper()
	x, report, err := solve.FixedPoint(s.ctx, function, initial, options...)
	s.check(err)
	return x, s.outcome(report)
}

func TestFixedPointAtAnyScale(t *testing.T) {
	onBackends(t, func(s session) {
		for dtype, scales := range map[fold.DType][]float64{fold.Float32: {1, 1e-25, 1e25}, fold.Float64: {1e-300, 1e300}} {
			for _, scale := range scales {
				// After k steps the residual is 1 / (2^(k+1) - 2).
				x, got := s.fixedPoint(affine(0.5, scale), one(fold.Zeros(dtype, 3)), solve.Tolerance(1e-3))
				if got.Status != solve.Converged || got.Iterations != 9 || math.Abs(got.Residual*1022-1) > 1e-3 {
					s.Errorf("%s at %g: got %+v", dtype, scale, got)
				}
				s.near("x", x[0], vector(1, 1, 1).Mul(scale*(2-0x1p-8)), 1e-6)
			}
		}
	})
}

func TestFixedPointStatuses(t *testing.T) {
	onBackends(t, func(s session) {
		for _, c := range []struct {
			slope, offset, tolerance float64
			limit                    int
			status                   solve.Status
		}{
			{1, 0, 0, 0, solve.Converged},
			{0.5, 0, 1e-6, 100, solve.Converged},
			{0.5, 0, 1e-6, 10, solve.OutOfIterations},
			{0.5, 1e-25, 1e-6, 1000, solve.Converged},
			{-0.9, 1e25, 0, 1000, solve.Rounding},
			{-1, 0, 1e-6, 1000, solve.OutOfIterations},
			{1, 1, 1e-6, 1000, solve.OutOfIterations},
			{2, 0, 1e-6, 1000, solve.NonFinite},
			{math.NaN(), 0, 1e-6, 1000, solve.NonFinite},
		} {
			x, got := s.fixedPoint(affine(c.slope, c.offset), one(fold.Ones(fold.Float32, 3)), solve.Tolerance(c.tolerance), solve.MaxIterations(c.limit))
			if got.Status != c.status {
				s.Errorf("%+v: got %+v", c, got)
			}
			if c.status.Converged() && c.offset != 0 {
				s.near("x", x[0], vector(1, 1, 1).Mul(c.offset/(1-c.slope)), 3e-6)
			}
		}
	})
}

func TestFixedPointGradients(t *testing.T) {
	onBackends(t, func(s session) {
		// The Jacobian is not symmetric, and the tensors differ in shape.
		s.checkDerivatives(vector(0.3, -0.2, 0.5), func(p *fold.Tensor) *fold.Tensor {
			x, _ := s.fixedPoint(func(_ context.Context, x []*fold.Tensor) ([]*fold.Tensor, error) {
				return []*fold.Tensor{x[0].Mul(p).Add(x[1]).Cos().Div(2), x[0].Mul(p).Sum().Tanh()}, nil
			}, []*fold.Tensor{vector(0, 0, 0), fold.Zeros(fold.Float64)}, solve.Tolerance(1e-13))
			return x[0].Norm().Mul(x[1])
		})
	})
}
