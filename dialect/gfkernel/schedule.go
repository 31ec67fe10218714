package gfkernel

import (
	"errors"
	"fmt"
	"strings"

	"github.com/graphfold/graphfold/mlir"
)

// An Axis is what runs across the lanes of a vector.
type Axis string

// The vector axes.
const (
	Features Axis = "features"
	Edges    Axis = "edges"
	Rows     Axis = "rows"
)

// A Schedule says how a launch runs. Every legal one gives the same result within rounding.
type Schedule struct {
	Axis Axis
	// Lanes is the length of a vector, a power of two.
	Lanes int64
	// Unroll is the most vectors of one value that are computed without a loop.
	Unroll int64
	// Tile is how many rows or edges go through the ops that gain from it at once; 0 for one at a time.
	Tile int64
	// Prefetch is how many edges ahead gathered rows are asked for; 0 for never.
	Prefetch int64
	// Block is how many steps of a fold accumulate before they are set aside, to
	// bound the rounding of long sums; 0 for no limit.
	Block int64
	// Stream is the size of an output, in bytes, from which its rows are written
	// past the caches; 0 for never.
	Stream int64
	// Work is the rough cost of a row or an edge, by which rows are cut into chunks.
	Work int64
}

type scheduleField struct {
	name      string
	value     *int64
	low, high int64
}

func (s *Schedule) fields() []scheduleField {
	return []scheduleField{
		{"lanes", &s.Lanes, 1, 64}, {"unroll", &s.Unroll, 1, 64}, {"tile", &s.Tile, 0, 256}, {"prefetch", &s.Prefetch, 0, 1024},
		{"block", &s.Block, 0, 1 << 16}, {"stream", &s.Stream, 0, 1 << 48}, {"work", &s.Work, 1, 1 << 48},
	}
}

func (s Schedule) String() string {
	var text strings.Builder
	text.WriteString("axis=" + string(s.Axis))
	for _, field := range s.fields() {
		fmt.Fprintf(&text, " %s=%d", field.name, *field.value)
	}
	return text.String()
}

// ScheduleAttr is a Schedule as an attribute: one dictionary of its fields.
var ScheduleAttr = &mlir.AttrDef{
	Name: "gf_kernel.schedule", Doc: "How a launch runs: axis, lanes, unroll, tile, prefetch, block, stream and work.",
	Verify: func(params []mlir.Attribute) error {
		_, err := parseSchedule(params)
		return err
	},
}

func parseSchedule(params []mlir.Attribute) (Schedule, error) {
	var s Schedule
	if len(params) != 1 || !params[0].IsDict() || len(params[0].Entries()) != 1+len(s.fields()) || !params[0].Entries()["axis"].IsString() {
		return s, errors.New("a schedule is one dictionary of axis, lanes, unroll, tile, prefetch, block, stream and work")
	}
	entries := params[0].Entries()
	s.Axis = Axis(entries["axis"].Str())
	for _, field := range s.fields() {
		if !entries[field.name].IsInt() {
			return s, fmt.Errorf("a schedule needs an integer for %s", field.name)
		}
		*field.value = entries[field.name].Int()
	}
	return s, s.Check()
}

// Check returns an error if a field is out of range.
func (s Schedule) Check() error {
	if s.Axis != Features && s.Axis != Edges && s.Axis != Rows {
		return fmt.Errorf("the schedule's axis is %q; it must be features, edges or rows", s.Axis)
	}
	for _, field := range s.fields() {
		if *field.value < field.low || *field.value > field.high {
			return fmt.Errorf("the schedule's %s is %d; it must be from %d to %d", field.name, *field.value, field.low, field.high)
		}
	}
	if s.Lanes&(s.Lanes-1) != 0 {
		return fmt.Errorf("the schedule's lanes is %d; it must be a power of two", s.Lanes)
	}
	return nil
}

// Attr returns a checked schedule as an attribute.
func (s Schedule) Attr(ctx *mlir.Context) mlir.Attribute {
	entries := map[string]mlir.Attribute{"axis": ctx.StringAttr(string(s.Axis))}
	for _, field := range s.fields() {
		entries[field.name] = mlir.IntAttr(ctx.I64(), *field.value)
	}
	return ScheduleAttr.Get(ctx, ctx.DictAttr(entries))
}

// ScheduleOf returns the schedule of a launch that has one.
func ScheduleOf(launch mlir.Operation) Schedule {
	s, _ := parseSchedule(ScheduleAttr.Params(launch.Attr("schedule"))) // The attribute has verified.
	return s
}
