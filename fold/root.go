package fold

import (
	"context"
	"slices"

	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
)

// An Inverse solves a linear system for a right-hand side, and gives one bool that says whether it succeeded.
// It is recorded as a Step is, and no gradient flows through it.
type Inverse func(ctx context.Context, rhs []*Tensor) (solution []*Tensor, solved *Tensor, err error)

// An Equation is what some tensors solve. Package solve is built on it.
type Equation struct {
	// Solver names, in errors, what found the solution.
	Solver string
	// Solved is one bool. Unless it holds, a gradient of the solution is an ErrRuntime.
	Solution []*Tensor
	Solved   *Tensor
	// Residual is 0 at the solution, and has its shapes and dtypes. Gradients reach what it closes over.
	Residual Step
	// Invert solves with the residual's Jacobian at the solution, and InvertTransposed with the transpose
	// of that, which for complex tensors is conjugated too. Leave the latter nil if they are the same.
	Invert, InvertTransposed Inverse
}

// Root returns the solution, with gradients of any order that come from the equation and
// not from the steps that solved it. The inverses are recorded only if a gradient can flow.
func (e Equation) Root(ctx context.Context) ([]*Tensor, error) {
	nodes, l, err := flatten(e.Solution)
	switch {
	case err != nil:
		return nil, err
	case len(nodes) == 0 || slices.ContainsFunc(nodes, func(n *expr.Node) bool { return !n.DType.IsFloat() }):
		return nil, placed(fault.Type("the solution of an equation must be one or more tensors of floats or complex numbers"))
	case e.Residual == nil || e.Invert == nil:
		return nil, placed(fault.Type("an equation needs both a residual and an inverse"))
	}
	solved, err := oneBool("whether the equation is solved", e.Solved)
	if err != nil {
		return nil, placed(err)
	}
	results, err := expr.RootOf(expr.Equation{
		Solver: e.Solver, Solution: nodes, Solved: solved, Residual: e.Residual.alike(ctx, "the residual", e.Solution),
		Invert: e.Invert.alike(ctx, e.Solution), InvertTransposed: e.InvertTransposed.alike(ctx, e.Solution),
	})
	return stamped(l, results, err)
}

func (invert Inverse) alike(ctx context.Context, like []*Tensor) expr.Function {
	if invert == nil {
		return nil
	}
	return func(body *expr.Body) ([]*expr.Node, error) {
		var solved *Tensor
		nodes, err := Step(func(ctx context.Context, rhs []*Tensor) (solution []*Tensor, err error) {
			solution, solved, err = invert(ctx, rhs)
			return solution, err
		}).alike(ctx, "the inverse", like)(body)
		if err != nil {
			return nil, err
		}
		flag, err := oneBool("whether the inverse succeeded", solved)
		return append(nodes, flag), err
	}
}
