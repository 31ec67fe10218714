package tile

import (
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// A Variable is a value that loops can change. It keeps its axes.
type Variable struct{ Value }

// Declare returns a variable, which lasts until the end of the loop body or Scope that it is in.
func (b *Builder) Declare(initial Value, axes ...*Axis) *Variable {
	v := &Variable{b.Expand(initial, axes...)}
	b.variables = append(b.variables, v)
	return v
}

// Set changes a variable to a value that has no other axes.
func (b *Builder) Set(v *Variable, to Value) {
	if to = b.Expand(to, v.Axes...); len(to.Axes) != len(v.Axes) {
		panic("a variable's new value has an axis that it lacks")
	}
	v.Value = to
}

// Scope runs a body. No later loop carries the variables that it declares.
func (b *Builder) Scope(body func()) {
	n := len(b.variables)
	body()
	b.variables = b.variables[:n]
}

// Loop runs a body for each number from begin up to end, which are scalars of one type.
func (b *Builder) Loop(begin, end, step Value, body func(i Value)) {
	outer, carried := b.Std, b.variables
	current := func() (raw []mlir.Value) {
		for _, v := range carried {
			raw = append(raw, v.Value.Value)
		}
		return raw
	}
	bind := func(raw []mlir.Value) {
		for i, v := range carried {
			v.Value.Value = raw[i]
		}
	}
	bind(outer.For(begin.Value, end.Value, step.Value, current(), func(inner std.Builder, i mlir.Value, args []mlir.Value) []mlir.Value {
		b.Std = inner
		bind(args)
		b.Scope(func() { body(Value{Value: i}) })
		return current()
	}))
	b.Std = outer
}
