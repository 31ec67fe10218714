package api

import (
	"context"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/solve"
)

func solverSupport() []*Function {
	return []*Function{
		linearSolver("cg", solve.CG),
		linearSolver("bicgstab", solve.BiCGSTAB),
		def("fixed_point(function: Any, initial: Any, tolerance: float, max_iterations: int | None) -> Any", solverDoc, func(c *call) Value {
			initial, form := c.arg("initial").state()
			x, report, err := solve.FixedPoint(c.ctx(), c.arg("function").step(), initial, c.stoppingRule()...)
			check(err)
			return solved(form.of(x), report)
		}),
		def("status_of(code: int) -> tuple[str, bool]", "The name of a status, and whether it counts as converged.", func(c *call) Value {
			status := solve.Status(c.first().int())
			return Tuple{status.String(), status.Converged()}
		}),
	}
}

const solverDoc = "The solution, and tensors of whether it converged, the iterations, the residual and the status."

func solved(x Value, report *solve.Report) Value {
	return Tuple{x, Tuple{report.Converged(), report.Iterations, report.Residual, report.Status}}
}

func linearSolver(name string, solver func(context.Context, solve.Operator, *fold.Tensor, ...solve.Option) (*fold.Tensor, *solve.Report, error)) *Function {
	const parameters = "(operator: Any, b: Tensor, tolerance: float, max_iterations: int | None, initial: Tensor | None, preconditioner: Any) -> Any"
	return def(name+parameters, solverDoc, func(c *call) Value {
		options := append(c.stoppingRule(), solve.Initial(c.arg("initial").optionalTensor()))
		if preconditioner := c.arg("preconditioner"); preconditioner.given() {
			options = append(options, solve.Preconditioner(preconditioner.operator()))
		}
		x, report, err := solver(c.ctx(), c.arg("operator").operator(), c.arg("b").tensor(), options...)
		check(err)
		return solved(x, report)
	})
}

func (c *call) stoppingRule() []solve.Option {
	options := []solve.Option{solve.Tolerance(c.arg("tolerance").float())}
	if limit := c.arg("max_iterations"); limit.given() {
		options = append(options, solve.MaxIterations(limit.int()))
	}
	return options
}

func (a argument) operator() solve.Operator {
	function := a.recorded()
	return func(ctx context.Context, x *fold.Tensor) (y *fold.Tensor) {
		if err := attempt(func() { y = function(ctx, []*fold.Tensor{x}).tensor() }); err != nil {
			return fold.Failed(err)
		}
		return y
	}
}
