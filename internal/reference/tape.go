package reference

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"unsafe"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/relation"
	"github.com/graphfold/graphfold/internal/rt"
)

// maxElements bounds one array.
const maxElements = 1 << 29

type element = gftensor.Literal

// A value is a flat, immutable array.
type value struct {
	data   []element
	serial int
	// operands and pull are set if the value was recorded.
	operands []*value
	pull     pullback
	// graph is set in what a search gives first.
	graph relation.Graph
}

// A pullback turns the cotangent of a value into that of an operand, or nil for none.
type pullback func(g *value, operand int) *value

// A tape makes values, and while recording links each to its operands.
type tape struct {
	ctx       context.Context
	serials   int
	recording bool
	// order is the highest of the program's gradients.
	order int
	// noise is nil for the plain evaluation.
	noise *Noise
	// fading makes a sum depend on the order of its terms, as its rounding does.
	fading bool
}

// An abort is the panic that ends an evaluation with an error.
type abort struct{ error }

// admit is called before work on n elements, and aborts if that must not start.
func (t *tape) admit(n int) int {
	if err := t.ctx.Err(); err != nil {
		panic(abort{err})
	}
	if n > maxElements {
		panic(abort{fmt.Errorf("%w: the reference back end holds at most %d elements in one array, not %d", rt.ErrOutOfMemory, maxElements, n)})
	}
	if err := rt.CheckFits(int64(n) * int64(unsafe.Sizeof(element{}))); err != nil {
		panic(abort{err})
	}
	return n
}

func (t *tape) alloc(n int) []element { return make([]element, t.admit(n)) }

// record returns a value, which is a constant if pull is nil.
func (t *tape) record(data []element, pull pullback, operands ...*value) *value {
	t.serials++
	v := &value{data: data, serial: t.serials}
	if t.recording && pull != nil {
		v.operands, v.pull = operands, pull
	}
	return v
}

// tabulate returns a constant.
func (t *tape) tabulate(n int, at func(i int) element) *value {
	data := t.alloc(n)
	for i := range data {
		data[i] = at(i)
	}
	return t.record(data, nil)
}

func (t *tape) number(x float64) *value { return t.record([]element{{Float: x}}, nil) }

func (t *tape) detached(x *value) *value { return t.record(x.data, nil) }

// standingFor returns other elements with the derivative of x.
func (t *tape) standingFor(x *value, data []element) *value {
	return t.record(data, func(g *value, _ int) *value { return g }, x)
}

func (t *tape) rounded(x *value, d gftensor.DType) *value {
	if d == gftensor.Float64 {
		return t.standingFor(x, x.data)
	}
	return t.standingFor(x, t.tabulate(len(x.data), func(i int) element { return round(x.data[i], d) }).data)
}

// gradients sweeps back from the outputs. Nothing flows on from the stops.
func (t *tape) gradients(outputs, cotangents, inputs, stops []*value) []*value {
	wanted := make(map[*value]bool, len(inputs))
	for _, input := range inputs {
		wanted[input] = true
	}
	sums := map[*value]*value{}
	add := func(v, g *value) {
		if sums[v] != nil {
			g = t.add(sums[v], g)
		}
		sums[v] = g
	}
	for i, output := range outputs {
		add(output, cotangents[i])
	}
	path, active := between(wanted, outputs, stops)
	for _, v := range slices.Backward(path) {
		for i, operand := range v.operands {
			if sums[v] != nil && active[operand] {
				if g := v.pull(sums[v], i); g != nil {
					add(operand, g)
				}
			}
		}
		if !wanted[v] {
			delete(sums, v)
		}
	}
	results := make([]*value, len(inputs))
	for i, input := range inputs {
		if results[i] = sums[input]; results[i] == nil {
			results[i] = t.record(t.alloc(len(input.data)), nil)
		}
	}
	return results
}

// between returns, oldest first, the values that a sweep must pull back through,
// and the set of those and the inputs.
func between(inputs map[*value]bool, outputs, stops []*value) (path []*value, active map[*value]bool) {
	seen := map[*value]bool{}
	for _, v := range stops {
		seen[v] = true
	}
	for unvisited := slices.Clone(outputs); len(unvisited) > 0; {
		v := unvisited[len(unvisited)-1]
		if unvisited = unvisited[:len(unvisited)-1]; !seen[v] {
			seen[v], path, unvisited = true, append(path, v), append(unvisited, v.operands...)
		}
	}
	slices.SortFunc(path, func(a, b *value) int { return cmp.Compare(a.serial, b.serial) })
	active = make(map[*value]bool, len(path))
	for input := range inputs {
		active[input] = true
	}
	for _, v := range path {
		active[v] = active[v] || slices.ContainsFunc(v.operands, func(operand *value) bool { return active[operand] })
	}
	return slices.DeleteFunc(path, func(v *value) bool { return !active[v] }), active
}
