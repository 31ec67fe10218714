// Package tile builds TTIR on tensors whose axes have names. A value has only the axes
// along which it varies, and ops broadcast their operands by name, so what is the same
// for many lanes is computed once. A value with no axes is a scalar.
package tile

import (
	"cmp"
	"slices"

	"github.com/graphfold/graphfold/internal/triton/internal/tt"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// An Axis is a power of two of lanes. A value's axes are in the order in which they were made.
type Axis struct {
	Size  int64
	order int
}

// Resized returns another axis, which takes this one's place in the order.
func (a *Axis) Resized(size int64) *Axis { return &Axis{size, a.order} }

// A Value is a tensor over some axes, none of size 1. As a mask, the zero Value holds everywhere.
type Value struct {
	mlir.Value
	Axes []*Axis
}

// Elem returns the type of the elements.
func (v Value) Elem() mlir.Type { return std.Elem(v.Value) }

// Has reports whether the value varies along an axis.
func (v Value) Has(a *Axis) bool { return slices.Contains(v.Axes, a) }

// Union returns the axes of some lists, once each and in order, without those of size 1.
func Union(lists ...[]*Axis) (all []*Axis) {
	for _, a := range slices.Concat(lists...) {
		if a.Size > 1 && !slices.Contains(all, a) {
			all = append(all, a)
		}
	}
	slices.SortStableFunc(all, func(a, b *Axis) int { return cmp.Compare(a.order, b.order) })
	return all
}

// Without returns the axes that are not among some others.
func Without(axes []*Axis, others ...*Axis) []*Axis {
	return slices.DeleteFunc(slices.Clone(axes), func(a *Axis) bool { return slices.Contains(others, a) })
}

// Volume counts the lanes of some axes.
func Volume(axes []*Axis) int64 {
	n := int64(1)
	for _, a := range axes {
		n *= a.Size
	}
	return n
}

func sizes(axes []*Axis) []int64 {
	shape := make([]int64, len(axes))
	for i, a := range axes {
		shape[i] = a.Size
	}
	return shape
}

func typeOf(shape []int64, elem mlir.Type) mlir.Type {
	if len(shape) == 0 {
		return elem
	}
	return mlir.TensorType(shape, elem)
}

// A Builder appends to one kernel. Std inserts where it has got to.
type Builder struct {
	Std  std.Builder
	axes int
	// variables are those in scope, which loops carry.
	variables []*Variable
}

// Func starts a kernel, and returns its parameters. It promises that pointers are multiples of 16.
func Func(at mlir.Builder, name string, parameters ...mlir.Type) (*Builder, []Value) {
	ctx, promises := at.Context(), make([]mlir.Attribute, len(parameters))
	for i, t := range parameters {
		if promises[i] = ctx.DictAttr(nil); tt.PointerType.Is(t) {
			promises[i] = ctx.DictAttr(std.Attrs{"tt.divisibility": mlir.IntAttr(ctx.I32(), 16)})
		}
	}
	body := at.Create(mlir.OpSpec{Name: "tt.func", Regions: 1, Attrs: std.Attrs{
		"sym_name": ctx.StringAttr(name), "function_type": mlir.TypeAttr(ctx.FunctionType(parameters, nil)), "arg_attrs": ctx.ArrayAttr(promises...),
	}}).Region(0).AddBlock(parameters...)
	end := std.On(at.AtEnd(body)).Do("tt.return", nil)
	args := make([]Value, len(parameters))
	for i, arg := range body.Arguments() {
		args[i].Value = arg
	}
	return &Builder{Std: std.On(at.Before(end))}, args
}

// Context returns the context of the kernel.
func (b *Builder) Context() *mlir.Context { return b.Std.Context() }

// NewAxis returns an axis that comes after all the others.
func (b *Builder) NewAxis(size int64) *Axis {
	b.axes++
	return &Axis{size, b.axes}
}

func (b *Builder) numbered(name string, n int) std.Attrs {
	return std.Attrs{name: mlir.IntAttr(b.Context().I32(), int64(n))}
}

// Program returns, as i64, this program's place along an axis of the grid, and the length of that axis.
func (b *Builder) Program(axis int) (id, count Value) {
	ask := func(name string) Value {
		return b.Resize(Value{Value: b.Std.OpWith(name, b.numbered("axis", axis), b.Context().I32())}, b.Context().I64())
	}
	return ask("tt.get_program_id"), ask("tt.get_num_programs")
}

// Range counts along an axis from 0, in integers of a type.
func (b *Builder) Range(a *Axis, t mlir.Type) Value {
	if a.Size == 1 {
		return b.Int(t, 0)
	}
	i32 := b.Context().I32()
	attrs := std.Attrs{"start": mlir.IntAttr(i32, 0), "end": mlir.IntAttr(i32, a.Size)}
	return b.Resize(Value{b.Std.OpWith("tt.make_range", attrs, typeOf([]int64{a.Size}, i32)), []*Axis{a}}, t)
}

// Expand repeats a value along those of some axes that it lacks.
func (b *Builder) Expand(v Value, axes ...*Axis) Value {
	all := Union(v.Axes, axes)
	if len(all) == len(v.Axes) {
		return v
	}
	full := typeOf(sizes(all), v.Elem())
	if len(v.Axes) == 0 {
		return Value{b.Std.Op("tt.splat", full, v.Value), all}
	}
	raw, shape := v.Value, sizes(v.Axes)
	for i, a := range all {
		if !v.Has(a) {
			shape = slices.Insert(shape, i, 1)
			raw = b.Std.OpWith("tt.expand_dims", b.numbered("axis", i), typeOf(shape, v.Elem()), raw)
		}
	}
	return Value{b.Std.Op("tt.broadcast", full, raw), all}
}

// align gives some values the same axes.
func (b *Builder) align(values ...Value) (raw []mlir.Value, axes []*Axis) {
	for _, v := range values {
		axes = Union(axes, v.Axes)
	}
	for _, v := range values {
		raw = append(raw, b.Expand(v, axes...).Value)
	}
	return raw, axes
}

// Map applies upstream's pointwise ops to some values.
func (b *Builder) Map(f func(b std.Builder, x []mlir.Value) mlir.Value, values ...Value) Value {
	raw, axes := b.align(values...)
	return Value{f(b.Std, raw), axes}
}
