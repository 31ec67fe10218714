package gfkernel

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/graphfold/graphfold/mlir"
)

// ForcedAttr, on an apply and on the traversal and the launch that run it, is a dictionary of some fields of a schedule.
const ForcedAttr = "gf.forced"

// Off stands for 0 in a Forced.
const Off = -1

// ErrIllegal is the cause of a diagnostic about a forced schedule.
var ErrIllegal = errors.New("illegal schedule")

// Forced is the fields of a schedule that a user has set. Those that are zero are left to the compiler.
type Forced Schedule

// Forced returns the schedule with every field set.
func (s Schedule) Forced() Forced {
	for _, field := range s.fields() {
		*field.value = cmp.Or(*field.value, Off)
	}
	return Forced(s)
}

// Over returns a schedule with the fields that are set in place of its own.
func (f Forced) Over(s Schedule) Schedule {
	s.Axis = cmp.Or(f.Axis, s.Axis)
	own := s.fields()
	for i, field := range (*Schedule)(&f).fields() {
		if *field.value == Off {
			*own[i].value = 0
		} else if *field.value != 0 {
			*own[i].value = *field.value
		}
	}
	return s
}

// Check returns an error if a field that is set is out of range.
func (f Forced) Check() error {
	return f.Over(Schedule{Axis: Features, Lanes: 1, Unroll: 1, Work: 1}).Check()
}

func (f Forced) eachNumber(visit func(name string, value int64)) {
	for _, field := range (*Schedule)(&f).fields() {
		if *field.value == Off {
			visit(field.name, 0)
		} else if *field.value != 0 {
			visit(field.name, *field.value)
		}
	}
}

// String lists the fields that are set.
func (f Forced) String() string {
	var parts []string
	if f.Axis != "" {
		parts = append(parts, "axis="+string(f.Axis))
	}
	f.eachNumber(func(name string, value int64) { parts = append(parts, fmt.Sprintf("%s=%d", name, value)) })
	return cmp.Or(strings.Join(parts, " "), "default")
}

// Attr returns the value of a ForcedAttr.
func (f Forced) Attr(ctx *mlir.Context) mlir.Attribute {
	entries := map[string]mlir.Attribute{}
	if f.Axis != "" {
		entries["axis"] = ctx.StringAttr(string(f.Axis))
	}
	f.eachNumber(func(name string, value int64) { entries[name] = mlir.IntAttr(ctx.I64(), value) })
	return ctx.DictAttr(entries)
}

// ForcedOn returns what is forced on an op, which may be nothing.
func ForcedOn(op mlir.Operation) (f Forced, err error) {
	attr := op.Attr(ForcedAttr)
	if attr.IsNil() {
		return f, nil
	}
	malformed := errors.New(ForcedAttr + " must be a dictionary of some fields of a schedule")
	if !attr.IsDict() {
		return f, malformed
	}
	entries, known := attr.Entries(), 0
	if axis := entries["axis"]; axis.IsString() {
		f.Axis, known = Axis(axis.Str()), 1
	}
	for _, field := range (*Schedule)(&f).fields() {
		if value := entries[field.name]; value.IsInt() && value.Int() >= 0 {
			*field.value, known = cmp.Or(value.Int(), Off), known+1
		}
	}
	if known != len(entries) {
		return f, malformed
	}
	return f, f.Check()
}
