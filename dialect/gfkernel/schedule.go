package gfkernel

import (
	"errors"
	"fmt"
	"strings"

	"github.com/graphfold/graphfold/dialect/gftensor"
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

// SerialTerms is the most terms that a float sum adds one after another. A longer
// sum has an order of its own, which every kernel keeps, so that a recomputed value has the same bits.
const SerialTerms = 4

// GainsFromTile reports whether an op is faster on many rows or edges at once: a
// shared fold, a product with a matrix, or a costly function of a value that leaves lanes empty.
func GainsFromTile(op mlir.Operation, lanes int64) bool {
	const costly, byLibrary = 20, 60 // The C library works a lane at a time.
	switch entry := gftensor.OpOf(op); {
	case entry == nil:
		return Fold.Is(op) && !op.Attr("shared").IsNil()
	case entry == gftensor.Matmul:
		return len(gftensor.TypeOf(op.Operand(1)).Shape) == 2
	case entry.Kind == gftensor.Pointwise && len(entry.Operands) == 1 && entry.Cost >= costly && entry.Cost < byLibrary:
		elements := gftensor.TypeOf(op.Result(0)).Shape.Elements()
		return elements%lanes != 0 && elements < 2*lanes
	default:
		return entry == gftensor.OuterSum
	}
}

// runsInBatches reports whether an op can work on several rows or edges, one in each lane.
func runsInBatches(op mlir.Operation) bool {
	switch entry := gftensor.OpOf(op); {
	case entry == nil:
		return !Lookup.Is(op) && !Accumulate.Is(op) && (!Store.Is(op) || !IsLoop(op.Parent()))
	case entry == gftensor.ReduceSum && gftensor.TypeOf(op.Result(0)).DType.IsFloat():
		return gftensor.TypeOf(op.Operand(0)).Shape.Elements() <= SerialTerms*gftensor.TypeOf(op.Result(0)).Shape.Elements()
	default:
		return entry.Kind != gftensor.Linear && entry != gftensor.Gather && entry != gftensor.Spread && entry != gftensor.Concat
	}
}

// CheckFor returns an error if the schedule's axis is illegal for a launch.
func (s Schedule) CheckFor(launch mlir.Operation) error {
	var err error
	launch.Walk(func(op mlir.Operation) {
		acrossLanes := s.Axis == Rows || s.Axis == Edges && Fold.Is(op.Parent())
		if err == nil && acrossLanes && !runsInBatches(op) {
			err = fmt.Errorf("cannot run %s across lanes, since it has a %s that works on one at a time", s.Axis, op.Name())
		}
	})
	if err != nil {
		return err
	}
	for _, op := range launch.Region(0).First().Operations() {
		switch {
		case s.Axis == Edges && Fold.Is(op) && op.Attr("commutative").IsNil():
			return errors.New("cannot run edges across lanes, since its fold is not commutative")
		case s.Axis != Rows:
		case IsLoop(op), Search.Is(op), strings.HasPrefix(op.Name(), "arith."), Store.Is(op) && op.NumOperands() > 2 && !op.Operand(2).IsArgument():
			return errors.New("cannot run rows across lanes, since it has a fold or computes indices")
		case Store.Is(op) && (op.NumOperands() < 3 || gftensor.TypeOf(op.Operand(0)).Shape.Elements() != 1):
			return errors.New("cannot run rows across lanes, since it stores other than one element a row")
		}
	}
	return nil
}
