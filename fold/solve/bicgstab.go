package solve

import (
	"context"

	"github.com/graphfold/graphfold/fold"
)

// BiCGSTAB solves operator(x) = b for an operator that need not be symmetric, and is otherwise
// like CG. A step applies the operator twice. The preconditioner is applied on the right.
func BiCGSTAB(ctx context.Context, operator Operator, b *fold.Tensor, options ...Option) (*fold.Tensor, *Report, error) {
	return method{name: "bicgstab", cycle: bicgstabCycle}.solve(ctx, operator, b, options)
}

// bicgstabCycle has its right-hand side for the shadow residual. It sets rho to 0 at any breakdown.
func bicgstabCycle(ctx context.Context, c cycle) (correction, error) {
	precondition := c.preconditioner
	if precondition == nil {
		precondition = func(_ context.Context, v *fold.Tensor) *fold.Tensor { return v }
	}
	type state struct{ x, r, p, rr, rho, steps *fold.Tensor }
	open := func(t []*fold.Tensor) state { return state{t[0], t[1], t[2], t[3], t[4], t[5]} }

	rr := realDot(c.rhs, c.rhs)
	goal := c.goal(rr)
	last, err := fold.While(ctx, []*fold.Tensor{zerosLike(c.rhs), c.rhs, c.rhs, rr, dot(c.rhs, c.rhs), c.steps},
		func(_ context.Context, carried []*fold.Tensor) (*fold.Tensor, error) {
			s := open(carried)
			return s.rr.Greater(goal).And(s.rho.NotEqual(0)).And(s.steps.Less(c.limit)), nil
		},
		func(ctx context.Context, carried []*fold.Tensor) ([]*fold.Tensor, error) {
			s := open(carried)
			y := precondition(ctx, s.p)
			v := c.operator(ctx, y)
			alpha := quotient(s.rho, dot(c.rhs, v))
			half := s.r.Sub(times(alpha, v))
			z := precondition(ctx, half)
			t := c.operator(ctx, z)
			omega := quotient(dot(t, half), realDot(t, t))
			r := half.Sub(times(omega, t))
			rho := fold.Where(alpha.Equal(0).Or(omega.Equal(0)), 0.0, dot(c.rhs, r))
			rr := realDot(r, r)
			beta := rho.Div(s.rho).Mul(quotient(alpha, omega))
			p := r.Add(times(beta, s.p.Sub(times(omega, v))))
			x := s.x.Add(times(alpha, y)).Add(times(omega, z))
			return []*fold.Tensor{x, r, p, rr, rho, s.steps.Add(alpha.NotEqual(0))}, nil
		}, c.limit, fold.StopAtLimit())
	if err != nil {
		return correction{}, err
	}
	s := open(last)
	return correction{s.x, s.steps, firstOf(OutOfIterations,
		verdict{Converged, s.rr.LessEqual(goal)},
		verdict{NonFinite, nonFinite(s.rr)},
		verdict{Breakdown, s.rho.Equal(0)},
	)}, nil
}
