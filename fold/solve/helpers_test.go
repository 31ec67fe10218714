package solve_test

import (
	"context"
	"math"
	"math/cmplx"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/solve"
	"github.com/graphfold/graphfold/internal/testdevice"
	"github.com/graphfold/graphfold/internal/testextent"
)

type solver func(context.Context, solve.Operator, *fold.Tensor, ...solve.Option) (*fold.Tensor, *solve.Report, error)

var solvers = map[string]solver{"cg": solve.CG, "bicgstab": solve.BiCGSTAB}

// A session is a test on one back end.
type session struct {
	*testing.T
	ctx context.Context
	// reported is the name that an Execution gives the back end.
	reported string
}

func native(t *testing.T) session {
	return session{t, fold.WithOptions(t.Context(), fold.Options{Backend: "native"}), testdevice.Backend("")}
}

func onBackends(t *testing.T, test func(session)) {
	t.Run("reference", func(t *testing.T) {
		test(session{t, fold.WithOptions(t.Context(), fold.Options{Backend: "reference"}), "reference"})
	})
	t.Run("native", func(t *testing.T) { test(native(t)) })
}

func onSolvers(t *testing.T, test func(session, solver)) {
	for name, method := range solvers {
		t.Run(name, func(t *testing.T) { onBackends(t, func(s session) { test(s, method) }) })
	}
}

// slowToCompile leaves the native run of a test to CI.
func (s session) slowToCompile() {
	if s.reported != "reference" {
		testextent.Slow(s, "this is slow to compile")
	}
}

func (s session) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// outcome reads a report, and checks that the solve ran at once on the session's back end.
func (s session) outcome(report *solve.Report) solve.Outcome {
	s.Helper()
	if run, ok := report.Status.Execution(); !ok || run.Backend != s.reported {
		s.Fatalf("the solve ran as %+v, %v", run, ok)
	}
	outcome, err := report.Read(s.ctx)
	s.check(err)
	return outcome
}

func (s session) solve(method solver, operator solve.Operator, b *fold.Tensor, options ...solve.Option) (*fold.Tensor, solve.Outcome) {
	s.Helper()
	x, report, err := method(s.ctx, operator, b, options...)
	s.check(err)
	return x, s.outcome(report)
}

func (s session) values(t *fold.Tensor) []complex128 {
	s.Helper()
	values, err := fold.Values[complex128](s.ctx, t.AsType(fold.Complex128))
	s.check(err)
	return values
}

// near compares tensors, relative to the largest wanted element.
func (s session) near(name string, got, want *fold.Tensor, tolerance float64) {
	s.Helper()
	a, b := s.values(got), s.values(want)
	var gap, size float64
	for i := range min(len(a), len(b)) {
		gap, size = math.Max(gap, cmplx.Abs(a[i]-b[i])), math.Max(size, cmplx.Abs(b[i]))
	}
	if len(a) != len(b) || !(gap <= tolerance*size) {
		s.Errorf("%s is off by %g, of %g: got %v, want %v", name, gap, size, a[:min(len(a), 8)], b[:min(len(b), 8)])
	}
}

func (s session) grad(output *fold.Tensor, inputs ...*fold.Tensor) []*fold.Tensor {
	s.Helper()
	gradients, err := fold.Grad(output, inputs)
	s.check(err)
	return gradients
}

func vector(values ...float64) *fold.Tensor { return fold.FromSlice(values) }

func square(values ...float64) *fold.Tensor {
	n := int(math.Sqrt(float64(len(values))))
	return fold.FromSlice(values, n, n)
}

func matrix(a *fold.Tensor) solve.Operator {
	return func(_ context.Context, x *fold.Tensor) *fold.Tensor { return a.Matmul(x) }
}

func diagonal(d fold.Operand) solve.Operator {
	return func(_ context.Context, x *fold.Tensor) *fold.Tensor { return x.Mul(d) }
}

func sparse(graph *fold.Graph, weight *fold.Tensor) solve.Operator {
	return func(_ context.Context, x *fold.Tensor) *fold.Tensor {
		kernel := fold.MessagePassing{Edge: func(src, _, edge fold.Fields) *fold.Tensor { return edge.Get("w").Mul(src.Get("x")) }}
		y, err := kernel.Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": x}, Edge: fold.Data{"w": weight}})
		if err != nil {
			return fold.Failed(err)
		}
		return y
	}
}

// tridiagonal has n rows that each hold the same three numbers.
func (s session) tridiagonal(d fold.DType, n int, below, middle, above float64) solve.Operator {
	var src, dst []int64
	var weights []float64
	for i := range int64(n) {
		for offset, weight := range []float64{below, middle, above} {
			if j := i + int64(offset) - 1; j >= 0 && j < int64(n) {
				src, dst, weights = append(src, j), append(dst, i), append(weights, weight)
			}
		}
	}
	graph, err := fold.FromCOO(src, dst)
	s.check(err)
	return sparse(graph, fold.FromFloats(d, weights, len(weights)))
}

// residualOf computes the relative residual apart from the solver.
func (s session) residualOf(operator solve.Operator, x, b *fold.Tensor) float64 {
	s.Helper()
	residual, err := operator(s.ctx, x).Sub(b).Norm().Div(b.Norm()).Item(s.ctx)
	s.check(err)
	return residual
}
