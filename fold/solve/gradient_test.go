package solve_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/solve"
)

// checkDerivatives compares the first two derivatives of a loss, along a random direction, with central differences.
func (s session) checkDerivatives(at *fold.Tensor, loss func(*fold.Tensor) *fold.Tensor) {
	s.Helper()
	const h = 1e-5
	direction := fold.Randn(fold.Float64, 7, at.Shape()...)
	evaluate := func(shift float64) (p, value, gradient *fold.Tensor) {
		p = direction.Mul(shift).Add(at)
		s.check(p.Realize(s.ctx))
		p = p.RequiresGrad()
		value = loss(p)
		gradient = s.grad(value, p)[0]
		s.check(fold.Realize(s.ctx, value, gradient))
		return p, value, gradient
	}
	p, _, gradient := evaluate(0)
	_, above, gradientAbove := evaluate(h)
	_, below, gradientBelow := evaluate(-h)
	slope := gradient.Mul(direction).Sum()
	s.near("the slope", slope, above.Sub(below).Div(2*h), 1e-6)
	s.near("the Hessian's product", s.grad(slope, p)[0], gradientAbove.Sub(gradientBelow).Div(2*h), 1e-6)
}

var tight = solve.Tolerance(1e-13)

func TestGradientsOfLinearSolves(t *testing.T) {
	at := square(1, 0.3, -0.2, 0.1, 1.5, 0.4, -0.6, 0.2, 2)
	onBackends(t, func(s session) {
		s.checkDerivatives(at, func(p *fold.Tensor) *fold.Tensor {
			x, _ := s.solve(solve.CG, matrix(p.Matmul(p.T())), p.Sum(fold.Along(0)).Sin(), tight)
			return x.Norm()
		})
		s.checkDerivatives(at, func(p *fold.Tensor) *fold.Tensor {
			x, _ := s.solve(solve.BiCGSTAB, matrix(p), p.Sum(fold.Along(0)).Sin(), tight, solve.Initial(p.Sum(fold.Along(1))))
			return x.Norm()
		})
	})
}

func TestGradientsOfAComplexSolve(t *testing.T) {
	onBackends(t, func(s session) {
		s.slowToCompile()
		s.checkDerivatives(square(2, 0.5, -0.3, 1), func(p *fold.Tensor) *fold.Tensor {
			x, _ := s.solve(solve.BiCGSTAB, matrix(fold.Complex(p, p.T().Sin())), fold.Complex(vector(1, 2), p.Sum(fold.Along(0))), tight)
			return x.Real().Mul(x.Imag()).Sum()
		})
	})
}

// One step solves the adjoint only if the exact preconditioner is transposed with the operator.
func TestTheAdjointHasTheTransposedPreconditioner(t *testing.T) {
	onBackends(t, func(s session) {
		graph, err := fold.FromCOO([]int64{0, 1, 2, 1, 2}, []int64{0, 1, 2, 0, 1})
		s.check(err)
		b := vector(1, 2, 3).RequiresGrad()
		x, _ := s.solve(solve.BiCGSTAB, sparse(graph, vector(1, 1, 1, 2, 3)), b,
			solve.Preconditioner(matrix(square(1, -2, 6, 0, 1, -3, 0, 0, 1))), solve.MaxIterations(1))
		s.near("db", s.grad(x.Sum(), b)[0], vector(1, -1, 4), 1e-12)
	})
}

func TestFailedSolvesHaveNoGradient(t *testing.T) {
	onSolvers(t, func(s session, method solver) {
		operator := diagonal(vector(1, 2, 3))
		b := vector(1, 1, 1).RequiresGrad()
		x, _ := s.solve(method, operator, b, solve.MaxIterations(1))
		if _, err := fold.Grad(x.Sum(), one(b)); !errors.Is(err, fold.ErrRuntime) {
			s.Errorf("the gradient of a failed solve gave %v", err)
		}
		// This b takes one step, but the cotangent would take three.
		b = vector(1, 0, 0).RequiresGrad()
		x, _ = s.solve(method, operator, b, solve.MaxIterations(1))
		if err := s.grad(x.Sum(), b)[0].Realize(s.ctx); !errors.Is(err, fold.ErrRuntime) || !strings.Contains(err.Error(), "adjoint") {
			s.Errorf("the gradient through a failed adjoint gave %v", err)
		}
	})
}

func TestImplicitStepsInALoop(t *testing.T) {
	onSolvers(t, func(s session, method solver) {
		s.slowToCompile()
		laplacian := s.tridiagonal(fold.Float64, 4, -1, 2, -1)
		s.checkDerivatives(vector(0.4, 0.1, 0.7, 0.3), func(p *fold.Tensor) *fold.Tensor {
			u, err := fold.Repeat(s.ctx, one(vector(1, 0, 0, 2)), 3, func(ctx context.Context, u []*fold.Tensor) ([]*fold.Tensor, error) {
				next, _, err := method(ctx, func(ctx context.Context, v *fold.Tensor) *fold.Tensor {
					return laplacian(ctx, v).Add(v.Mul(p.Add(u[0].Mul(u[0]))))
				}, u[0], tight, solve.Initial(u[0]))
				return one(next), err
			})
			s.check(err)
			return u[0].Norm()
		})
	})
}

func TestJitReplaysASolveAndItsGradient(t *testing.T) {
	onSolvers(t, func(s session, method solver) {
		b, runs := vector(1, 2).RequiresGrad(), 0
		jitted := fold.Jit(func(ctx context.Context, args []*fold.Tensor) ([]*fold.Tensor, error) {
			runs++
			x, report, err := method(ctx, diagonal(args[0]), b, tight)
			if err != nil {
				return nil, err
			}
			return []*fold.Tensor{x, s.grad(x.Sum(), b)[0], report.Iterations}, nil
		})
		for i, d := range []*fold.Tensor{vector(2, 2), vector(4, 5)} {
			results, err := jitted.Call(s.ctx, d)
			s.check(err)
			s.check(fold.Realize(s.ctx, results...))
			s.near("x", results[0], b.Div(d), 1e-12)
			s.near("db", results[1], fold.Div(1, d), 1e-12)
			s.near("the steps", results[2], vector(float64(i+1)), 0)
		}
		if runs != 1 {
			s.Errorf("the function ran %d times, since %v", runs, jitted.Blocker())
		}
	})
}
