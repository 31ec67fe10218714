package compile

import (
	"errors"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/mlir"
)

// blameSchedule makes the user's mistake of a diagnostic about a forced schedule.
func blameSchedule(err error) error {
	if d, ok := errors.AsType[*mlir.Diagnostic](err); ok && errors.Is(d, gfkernel.ErrIllegal) {
		return &fault.Error{Kind: fault.ErrSchedule, Message: d.Message, File: d.File, Line: d.Line}
	}
	return err
}

// forcing returns the schedule which, if it is forced on a device, gives the rows and edges of a tiling.
func forcing(t gfkernel.Tiling) gfkernel.Schedule {
	return gfkernel.Schedule{Axis: gfkernel.Features, Lanes: min(t.Edges, 64), Unroll: 1, Tile: min(t.Rows, 256), Work: 1}
}

// ScheduleOf returns the schedule of the launch that visits the edges of the apply with a label.
func (j Job) ScheduleOf(label string) (gfkernel.Schedule, error) {
	return with(j, func(u *unit) (s gfkernel.Schedule, err error) {
		if err := u.lowerTo("kernel"); err != nil {
			return s, err
		}
		// Hoisted work has the label too, but no loop. What a gradient adds comes later, and is not forced.
		best := -1
		u.Operation().Walk(func(op mlir.Operation) {
			if !gfkernel.Launch.Is(op) || !op.Attr("label").IsString() || !slices.Contains(strings.Split(op.Attr("label").Str(), " + "), label) {
				return
			}
			rank := 0
			if !op.Attr(gfkernel.ForcedAttr).IsNil() {
				rank = 2
			} else if slices.ContainsFunc(op.Region(0).First().Operations(), gfkernel.IsLoop) {
				rank = 1
			}
			if rank > best && j.Device != nil {
				best, s = rank, forcing(gfkernel.TilingOf(op))
			} else if rank > best {
				best, s = rank, gfkernel.ScheduleOf(op)
			}
		})
		if best < 0 {
			err = fault.New(fault.ErrKey, "the call has no schedule, since nothing in its program needs its results")
		}
		return s, err
	})
}
