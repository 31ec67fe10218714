package lower

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/triton/internal/tile"
)

// A state is the tensors that a loop carries for each of some members.
type state struct {
	members []*tile.Axis
	// part is set if the state exists only at that place.
	part  place
	cells []cell
}

// A cell is one of those: in a variable, at a place, or else in scratch.
type cell struct {
	gftensor.Type
	variable *tile.Variable
	at       place
	memory   memory
}

func (e *emitter) fitsState(t gftensor.Type, members []*tile.Axis) bool {
	return cutOf(t.Shape, e.room(members), unbounded).parts() <= 1
}

// newState declares variables, so it must be in a Scope.
func (e *emitter) newState(initial []*tensor, members []*tile.Axis, part place) *state {
	s := &state{members: tile.Union(members), part: part}
	for _, t := range initial {
		c := cell{Type: t.Type}
		switch t = e.shallow(t); {
		case part != nil:
			c.at = e.project(part, t.Shape)
		case e.fitsState(t.Type, s.members):
			c.at = e.whole(t.Shape)
		default:
			c.memory = e.allocate(t.Type, s.members)
			e.copy(c.memory, t)
		}
		if c.memory.start.IsNil() {
			c.variable = e.Declare(e.read(t, c.at), slices.Concat(s.members, c.at.axes())...)
		}
		s.cells = append(s.cells, c)
	}
	return s
}

// inRegisters returns the tensor of a cell that has a given value, for some members.
func (e *emitter) inRegisters(s *state, c cell, members []*tile.Axis, v tile.Value) *tensor {
	if s.part == nil {
		return e.holding(c.Type, members, held{c.at, v})
	}
	t := uniform(c.Type, v)
	t.members, t.partial = members, true
	return t
}

// current returns the state as it is, until the next update.
func (e *emitter) current(s *state) (tensors []*tensor) {
	for _, c := range s.cells {
		if c.variable == nil {
			tensors = append(tensors, e.reader(c.memory))
		} else {
			tensors = append(tensors, e.inRegisters(s, c, s.members, c.variable.Value))
		}
	}
	return tensors
}

// update gives the members of a mask their next state, which may read the current one.
func (e *emitter) update(s *state, next []*tensor, mask tile.Value) {
	var commits []func()
	for i, old := range e.current(s) {
		c, t := s.cells[i], next[i]
		if c.variable != nil {
			v := e.Select(mask, e.read(e.shallow(t), c.at), c.variable.Value)
			commits = append(commits, func() { e.Set(c.variable, v) })
			continue
		}
		chosen := e.spill(derived(c.Type, 1, []*tensor{t, old}, func(at place) tile.Value { return e.Select(mask, e.read(t, at), e.read(old, at)) }))
		commits = append(commits, func() { e.copy(c.memory, e.reader(chosen)) })
	}
	for _, commit := range commits {
		commit()
	}
}
