// Package tune finds the fastest schedule of a call by timing it, and remembers that on disk.
package tune

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/term"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/internal/driver"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/progress"
)

// An Outcome is the winner, and for explain() how it was found.
type Outcome struct {
	Winner gfkernel.Forced
	How    string
}

const (
	// A schedule runs at least minRuns times, and then up to maxRuns while the budget lasts. Its best run counts.
	minRuns, maxRuns = 2, 200
	budget           = 60 * time.Millisecond
	// margin is the gain below which noise may explain it, and the earlier schedule stays.
	margin = 0.03
)

// A race is the timing of one call.
type race struct {
	call *expr.Call
	// want has the results of the default.
	want []*expr.Node
	// best is the leader, and time its best run; that is 0 until there is one.
	best            gfkernel.Forced
	time            time.Duration
	timed, differed int
}

// Call times a pending call under each candidate, or with none searches from the default.
func Call(ctx context.Context, call *expr.Call, candidates []gfkernel.Forced) (Outcome, error) {
	options, err := driver.Settings(ctx)
	if err != nil {
		return Outcome{}, err
	}
	if options.Backend == driver.Reference {
		return Outcome{}, fault.Value("there is nothing to tune on the reference evaluator; GF_BACKEND=native compiles everything")
	}
	// The trials are not the user's programs, so they are neither dumped nor explained.
	options.DumpDir, options.Explain = "", nil
	ctx = driver.WithOptions(ctx, options)
	// Only the call is timed, and every trial reads the same values and draws.
	if err := driver.Realize(ctx, call.Results[0].State().Def.Args...); err != nil {
		return Outcome{}, err
	}
	r := &race{call: call, want: call.Rescheduled(gfkernel.Forced{})}
	usual, err := driver.RunOf(ctx, r.want[0])
	if err != nil {
		return Outcome{}, err
	}
	memory, err := memoryFor(usual.Key(), call.Graph, options, candidates)
	if err != nil {
		return Outcome{}, err
	}
	if winner, ok := memory.recall(); ok {
		return Outcome{winner, "remembered from an earlier tuning"}, nil
	}
	if err := driver.Read(ctx, r.want...); err != nil {
		return Outcome{}, err
	}
	if len(candidates) > 0 {
		err = r.among(ctx, candidates)
	} else {
		err = r.search(ctx)
	}
	if err != nil {
		return Outcome{}, err
	}
	if r.timed == 0 {
		return Outcome{}, fault.Runtime("no candidate gives the results of the default schedule within rounding; is the reducer as associative and commutative as it says?")
	}
	memory.keep(r.best)
	how := fmt.Sprintf("the fastest of %d", r.timed)
	if r.differed > 0 {
		how += fmt.Sprintf(", besides %d whose results differed from the default's", r.differed)
	}
	return Outcome{r.best, how}, nil
}

// showProgress starts a bar, if standard error is a terminal.
func (r *race) showProgress(ctx context.Context, steps int) *progress.Task {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		ctx = progress.Show(ctx, os.Stderr)
	}
	return progress.StartSteps(ctx, "tuning "+r.call.Name, int64(steps))
}

// resolve returns the whole schedule that a candidate leads to, or an ErrSchedule.
func (r *race) resolve(ctx context.Context, candidate gfkernel.Forced) (gfkernel.Schedule, error) {
	run, err := driver.RunOf(ctx, r.call.Rescheduled(candidate)[0])
	if err != nil {
		return gfkernel.Schedule{}, err
	}
	return run.Schedule(r.call.ID)
}

// among refuses an illegal candidate before it times any.
func (r *race) among(ctx context.Context, candidates []gfkernel.Forced) error {
	for _, candidate := range candidates {
		if _, err := r.resolve(ctx, candidate); err != nil {
			return err
		}
	}
	bar := r.showProgress(ctx, len(candidates))
	defer bar.Done()
	for _, candidate := range candidates {
		if err := r.enter(ctx, candidate); err != nil {
			return err
		}
		bar.Add(1)
	}
	return nil
}

// search changes one field at a time, each from the best so far.
func (r *race) search(ctx context.Context) error {
	bar := r.showProgress(ctx, 1+len(slices.Concat(moves...)))
	defer bar.Done()
	seen := map[gfkernel.Schedule]bool{}
	try := func(candidate gfkernel.Forced) error {
		defer bar.Add(1)
		if candidate.Check() != nil {
			return nil
		}
		whole, err := r.resolve(ctx, candidate)
		if errors.Is(err, fault.ErrSchedule) || seen[whole] {
			return nil
		} else if err != nil {
			return err
		}
		seen[whole] = true
		return r.enter(ctx, candidate)
	}
	if err := try(gfkernel.Forced{}); err != nil {
		return err
	}
	for _, round := range moves {
		start := r.best
		whole, err := r.resolve(ctx, start)
		for _, move := range round {
			if err == nil {
				err = try(move(start, whole))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// enter checks and times a legal candidate.
func (r *race) enter(ctx context.Context, candidate gfkernel.Forced) error {
	var fastest, spent time.Duration
	for runs := 0; runs < minRuns || runs < maxRuns && spent < budget; runs++ {
		results := r.call.Rescheduled(candidate)
		if err := driver.Realize(ctx, results...); err != nil {
			return err
		}
		execution, err := results[0].State().Origin.(*driver.Run).Measured()
		if err == nil && runs == 0 {
			err = driver.Read(ctx, results...)
		}
		if err != nil {
			return err
		}
		if runs == 0 && !slices.EqualFunc(results, r.want, agree) {
			r.differed++
			return nil
		}
		took := max(execution.RunTime, 1)
		if spent += took; runs == 0 || took < fastest {
			fastest = took
		}
	}
	if r.timed++; r.time == 0 || float64(fastest) < (1-margin)*float64(r.time) {
		r.best, r.time = candidate, fastest
	}
	return nil
}
