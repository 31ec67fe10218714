package solve

import (
	"context"
	"fmt"

	"github.com/graphfold/graphfold/fold"
)

// A Status says how a solve ended.
type Status int64

// The statuses. The first two count as converged.
const (
	// Converged says that the true residual is within the tolerance.
	Converged Status = iota
	// Rounding says that it is not, but is as small as the dtype allows.
	Rounding
	// OutOfIterations says that the limit was reached.
	OutOfIterations
	// NotPositiveDefinite says that CG met a direction in which the operator or the preconditioner is not positive.
	NotPositiveDefinite
	// Breakdown says that the method cannot take another step, or that its steps do not lower the true residual.
	Breakdown
	// NonFinite says that a NaN or an infinity appeared.
	NonFinite

	running Status = -1
)

// Converged reports whether the solution can be used.
func (s Status) Converged() bool { return s == Converged || s == Rounding }

func (s Status) String() string {
	names := [...]string{"converged", "rounding", "max_iterations", "not_positive_definite", "breakdown", "nonfinite"}
	if s < 0 || int(s) >= len(names) {
		return fmt.Sprintf("Status(%d)", int64(s))
	}
	return names[s]
}

// A Report tells how a solve went, in tensors with no axes, so that a loop can carry them and a Jit return them.
type Report struct {
	// Status holds a Status, and Iterations the number of steps, both as int64.
	Status, Iterations *fold.Tensor
	// Residual is the relative residual of the solution, computed from the solution itself, as float64.
	Residual *fold.Tensor

	converged *fold.Tensor
}

// Converged gives one bool: whether the status counts as converged.
func (r *Report) Converged() *fold.Tensor { return r.converged }

func reportOf(status, iterations, residual *fold.Tensor) *Report {
	return &Report{status, iterations, residual.Detach(), is(status, Converged).Or(is(status, Rounding))}
}

// An Outcome holds the values of a Report.
type Outcome struct {
	Status     Status
	Iterations int
	Residual   float64
}

// Read returns the report's values.
func (r *Report) Read(ctx context.Context) (Outcome, error) {
	tensors := []*fold.Tensor{r.Status, r.Iterations, r.Residual}
	err := fold.Realize(ctx, tensors...)
	var values [3]float64
	for i := 0; i < len(tensors) && err == nil; i++ {
		values[i], err = tensors[i].Item(ctx)
	}
	return Outcome{Status(values[0]), int(values[1]), values[2]}, err
}

// A verdict is a status, and one bool that says whether it applies.
type verdict struct {
	status  Status
	applies *fold.Tensor
}

// firstOf gives the status of the first verdict that applies, or else the fallback.
func firstOf(fallback Status, verdicts ...verdict) *fold.Tensor {
	if len(verdicts) == 0 {
		return whole(int64(fallback))
	}
	return fold.Where(verdicts[0].applies, int64(verdicts[0].status), firstOf(fallback, verdicts[1:]...))
}

func is(code *fold.Tensor, status Status) *fold.Tensor { return code.Equal(int64(status)) }
