package api

import (
	"cmp"

	"github.com/graphfold/graphfold/fold"
)

func scheduleSupport() []*Function {
	return []*Function{def("checked_schedule(fields: Any) -> dict[str, Any]", "The fields of a schedule, if they are in range.", func(c *call) Value {
		return scheduleFields(c.first().schedule())
	})}
}

type scheduleNumber struct {
	name  string
	value *int64
}

func numbersOf(s *fold.Schedule) []scheduleNumber {
	return []scheduleNumber{
		{"lanes", &s.Lanes}, {"unroll", &s.Unroll}, {"tile", &s.Tile}, {"prefetch", &s.Prefetch}, {"block", &s.Block}, {"stream", &s.Stream}, {"work", &s.Work},
	}
}

// schedule reads a dict of the fields that are set.
func (a argument) schedule() (s fold.Schedule) {
	a.entries(func(name string, field argument) {
		if field.name = "the schedule's " + name; name == "axis" {
			if s.Axis = fold.VectorAxis(field.string()); s.Axis == "" {
				raise(ValueError, "%s is empty; it must be features, edges or rows", field.name)
			}
		}
		for _, number := range numbersOf(&s) {
			if number.name != name {
				continue
			}
			n := int64(field.int())
			if *number.value = cmp.Or(n, fold.Off); n < 0 {
				raise(ValueError, "%s is %d; it cannot be negative", field.name, n)
			}
		}
	})
	check(s.Check())
	return s
}

func scheduleFields(s fold.Schedule) Dict {
	fields := Dict{}
	if s.Axis != "" {
		fields = append(fields, Entry{"axis", string(s.Axis)})
	}
	for _, number := range numbersOf(&s) {
		if *number.value != 0 {
			fields = append(fields, Entry{number.name, max(*number.value, 0)})
		}
	}
	return fields
}

func tuneKernel(c *call) Value {
	k, last := c.prepare()
	defer forget(k)
	c.complete(k, last)
	var candidates []fold.Schedule
	if given := c.arg("candidates"); given.given() {
		if candidates = each(given, "a list of schedules", argument.schedule); len(candidates) == 0 {
			raise(ValueError, "candidates is empty; leave it out to search")
		}
	}
	return scheduleFields(must(k.Tune(c.ctx(), inputs(c), candidates...)))
}
