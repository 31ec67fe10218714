package solve_test

import (
	"context"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/dataio"
	"github.com/graphfold/graphfold/fold/solve"
	"github.com/graphfold/graphfold/internal/shareddata"
)

// public reads a matrix, and gives b = A·1 and Jacobi's preconditioner with it.
func (s session) public(name string) (operator solve.Operator, b *fold.Tensor, jacobi solve.Option) {
	m, err := dataio.ReadMatrix(s.ctx, shareddata.Path(s.T, "mtx/"+name+".mtx"), fold.Float64)
	s.check(err)
	src, dst := m.Graph.Edges()
	n := m.Graph.NumDst()
	operator = sparse(m.Graph, m.Weight)
	b, inverse := operator(s.ctx, fold.Ones(fold.Float64, n)), fold.Div(1, fold.Where(src.Equal(dst), m.Weight, 0).SegmentSum(dst, n))
	s.check(fold.Realize(s.ctx, b, inverse))
	return operator, b, solve.Preconditioner(diagonal(inverse))
}

// takesAbout checks that CG reaches 1e-8 within 5% of the steps that SciPy takes.
func (s session) takesAbout(steps int, operator solve.Operator, b *fold.Tensor, options ...solve.Option) {
	s.Helper()
	x, got := s.solve(solve.CG, operator, b, append(options, solve.Tolerance(1e-8))...)
	s.Logf("%+v", got)
	if residual := s.residualOf(operator, x, b); got.Status != solve.Converged || residual > 1e-8 || 20*max(got.Iterations-steps, steps-got.Iterations) > steps {
		s.Errorf("got %+v and the residual %g, want about %d steps", got, residual, steps)
	}
}

func TestPowerNetwork(t *testing.T) {
	onBackends(t, func(s session) {
		operator, b, jacobi := s.public("494_bus")
		s.takesAbout(1145, operator, b)
		s.takesAbout(393, operator, b, jacobi)
	})
}

func TestStiffnessMatrixNeedsAPreconditioner(t *testing.T) {
	s := native(t)
	operator, b, jacobi := s.public("bcsstk13")
	if _, got := s.solve(solve.CG, operator, b, solve.Tolerance(1e-8), solve.MaxIterations(5000)); got.Status != solve.OutOfIterations || got.Iterations != 5000 {
		t.Errorf("got %+v", got)
	}
	s.takesAbout(1360, operator, b, jacobi)
}

func TestUnsymmetricSystems(t *testing.T) {
	onBackends(t, func(s session) {
		convection, want := s.tridiagonal(fold.Float64, 60, -1.5, 2.1, -0.5), fold.Rand(fold.Float64, 1, 60)
		x, got := s.solve(solve.BiCGSTAB, convection, convection(s.ctx, want), solve.Tolerance(1e-10))
		if got.Status != solve.Converged {
			s.Errorf("convection: got %+v", got)
		}
		s.near("x", x, want, 1e-8)

		// The eigenvalues of west0067 surround 0, so the least-squares omega alone does not converge.
		operator, b, _ := s.public("west0067")
		x, got = s.solve(solve.BiCGSTAB, operator, b, solve.Tolerance(1e-8))
		if residual := s.residualOf(operator, x, b); got.Status != solve.Converged || residual > 1e-8 {
			s.Errorf("west0067: got %+v and the residual %g", got, residual)
		}
		x, got = s.solve(solve.CG, operator, b)
		if got.Status != solve.NotPositiveDefinite {
			s.Errorf("west0067 by CG: got %+v", got)
		}
		s.near("the residual", vector(got.Residual), vector(s.residualOf(operator, x, b)), 1e-6)
	})
}

// Strong convection drowns rho in float32, and the method diverges unless it starts again.
func TestBiCGSTABRestartsAfterABreakdown(t *testing.T) {
	const n = 100
	s := native(t)
	grid, err := fold.Stencil([]int{n, n}, fold.VonNeumann(1, true))
	s.check(err)
	taps := fold.FromSlice([]float32{-3, -3, 4, 1, 1})
	kernel := fold.MessagePassing{Edge: func(src, _, edge fold.Fields) *fold.Tensor { return taps.Gather(edge.Get("tap")).Mul(src.Get("x")) }}
	_, got := s.solve(solve.BiCGSTAB, func(_ context.Context, x *fold.Tensor) *fold.Tensor {
		y, err := kernel.Call(fold.Inputs{Graph: grid, Src: fold.Data{"x": x}})
		s.check(err)
		return y
	}, fold.Ones(fold.Float32, n*n), solve.Tolerance(1e-4))
	if got.Status != solve.Converged {
		t.Errorf("got %+v", got)
	}
}
