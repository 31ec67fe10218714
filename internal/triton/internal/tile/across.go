package tile

import (
	"slices"

	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// A Combine is an associative and commutative function of two scalars.
type Combine = func(b std.Builder, x, y mlir.Value) mlir.Value

func (b *Builder) combining(name string, attrs std.Attrs, v mlir.Value, result mlir.Type, combine Combine) mlir.Value {
	op := b.Std.Create(mlir.OpSpec{Name: name, Operands: []mlir.Value{v}, Results: []mlir.Type{result}, Attrs: attrs, Regions: 1})
	body := op.Region(0).AddBlock(std.Elem(v), std.Elem(v))
	inside := b.Std.In(body)
	inside.Do(name+".return", nil, combine(inside, body.Argument(0), body.Argument(1)))
	return op.Result(0)
}

// Reduce combines the lanes along some axes, in an order that Triton chooses.
func (b *Builder) Reduce(v Value, combine Combine, axes ...*Axis) Value {
	v = b.Expand(v, axes...)
	for _, a := range slices.Backward(Union(axes)) {
		rest := Without(v.Axes, a)
		v = Value{b.combining("tt.reduce", b.numbered("axis", slices.Index(v.Axes, a)), v.Value, typeOf(sizes(rest), v.Elem()), combine), rest}
	}
	return v
}

// Scan gives each lane the combination of those up to it along an axis, in an order that Triton chooses.
func (b *Builder) Scan(v Value, combine Combine, a *Axis) Value {
	if v = b.Expand(v, a); a.Size == 1 {
		return v
	}
	attrs := b.numbered("axis", slices.Index(v.Axes, a))
	attrs["reverse"] = b.Context().BoolAttr(false)
	return Value{b.combining("tt.scan", attrs, v.Value, v.Type(), combine), v.Axes}
}

// reshaped returns the same elements, in row-major order, in a shape.
func (b *Builder) reshaped(raw mlir.Value, shape ...int64) mlir.Value {
	switch t := typeOf(shape, std.Elem(raw)); {
	case t == raw.Type():
		return raw
	case !raw.Type().IsTensor():
		return b.Std.Op("tt.splat", t, raw)
	case len(shape) == 0:
		return b.combining("tt.reduce", b.numbered("axis", 0), b.reshaped(raw, 1), t, either)
	default:
		return b.Std.Op("tt.reshape", t, raw)
	}
}

// ordered returns a tensor, whose axes are in one order, with them in another.
func (b *Builder) ordered(raw mlir.Value, from, to []*Axis) mlir.Value {
	if slices.Equal(from, to) {
		return raw
	}
	order := make([]int32, len(to))
	for i, a := range to {
		order[i] = int32(slices.Index(from, a))
	}
	return b.Std.OpWith("tt.trans", std.Attrs{"order": b.Context().I32ArrayAttr(order...)}, typeOf(sizes(to), std.Elem(raw)), raw)
}

// grouped returns a tensor with one dimension for each group of axes. The value may have no others.
func (b *Builder) grouped(v Value, groups ...[]*Axis) mlir.Value {
	all, shape := slices.Concat(groups...), make([]int64, len(groups))
	for i, group := range groups {
		shape[i] = Volume(group)
	}
	v = b.Expand(v, all...)
	return b.reshaped(b.ordered(v.Value, v.Axes, all), shape...)
}

// named returns the value whose elements, in row-major order along some groups of axes, are those of a tensor.
func (b *Builder) named(raw mlir.Value, groups ...[]*Axis) Value {
	all := slices.Concat(groups...)
	return Value{b.ordered(b.reshaped(raw, sizes(all)...), all, Union(all)), Union(all)}
}

// Rename puts other axes of the same sizes in the place of some.
func (b *Builder) Rename(v Value, to map[*Axis]*Axis) Value {
	axes := slices.Clone(v.Axes)
	for i, a := range axes {
		if to[a] != nil {
			axes[i] = to[a]
		}
	}
	return b.named(v.Value, axes)
}

// Regroup lays the elements along some axes, in row-major order, along others of the same volume.
func (b *Builder) Regroup(v Value, from, to []*Axis) Value {
	v, from = b.Expand(v, from...), Union(from)
	rest := Without(v.Axes, from...)
	return b.named(b.ordered(v.Value, v.Axes, slices.Concat(rest, from)), rest, Union(to))
}

// Partners pairs the lanes of an axis that are a power of two apart, and gives both the earlier one's element and the later one's.
// The results keep the value's layout, which those of a tt.split would not.
func (b *Builder) Partners(v Value, a *Axis, gap int64) (earlier, later Value) {
	v = b.Expand(v, a)
	bits := v
	if std.IsFloat(v.Value) {
		bits.Value = b.Std.Bits(v.Value)
	}
	lane, position := b.Range(a, b.Context().I32()), slices.Index(v.Axes, a)
	paired := slices.Replace(sizes(v.Axes), position, position+1, a.Size/gap/2, 2, gap)
	half := func(bit int64) Value {
		raw, axis := b.OrZero(b.Equal(b.And(lane, b.Like(lane, gap)), b.Like(lane, bit)), bits).Value, b.numbered("axis", position+1)
		raw = b.combining("tt.reduce", axis, b.reshaped(raw, paired...), typeOf(slices.Delete(slices.Clone(paired), position+1, position+2), bits.Elem()), std.Builder.Or)
		raw = b.Std.OpWith("tt.expand_dims", axis, typeOf(slices.Replace(slices.Clone(paired), position+1, position+2, 1), bits.Elem()), raw)
		raw = b.reshaped(b.Std.Op("tt.broadcast", typeOf(paired, bits.Elem()), raw), sizes(v.Axes)...)
		if std.IsFloat(v.Value) {
			raw = b.Std.Op("arith.bitcast", v.Type(), raw)
		}
		return Value{raw, v.Axes}
	}
	return half(0), half(gap)
}

// Collapse drops an axis along which all lanes are the same.
func (b *Builder) Collapse(v Value, a *Axis) Value { return b.Reduce(v, either, a) }

// SumInPairs adds neighbouring lanes along an axis until one is left. Unlike Reduce, it gives the same bits in any kernel.
func (b *Builder) SumInPairs(v Value, a *Axis) Value {
	if a.Size <= 2 {
		return b.Reduce(v, std.Builder.Add, a)
	}
	var bits []*Axis
	for n := a.Size; n > 1; n /= 2 {
		bits = append(bits, b.NewAxis(2))
	}
	sum := b.Reduce(b.Regroup(v, []*Axis{a}, bits), std.Builder.Add, bits...)
	// Going back through the axis restores its layout. Otherwise Triton gives each thread all the
	// features of whatever the sum is broadcast to, which doubles the registers of an attention kernel.
	return b.Collapse(b.Regroup(sum, bits, []*Axis{a}), a)
}

// either combines lanes that are all the same.
func either(_ std.Builder, x, _ mlir.Value) mlir.Value { return x }

// Pick gives each lane of the indices the element at those indices along some axes. They are taken modulo the axes' sizes.
func (b *Builder) Pick(v Value, axes []*Axis, indices []Value) Value {
	ctx := b.Context()
	if v.Elem() == ctx.I1() {
		return b.Convert("arith.trunci", b.Pick(b.Convert("arith.extui", v, ctx.I32()), axes, indices), ctx.I1())
	}
	var picked []*Axis
	flat := b.Int(ctx.I32(), 0)
	for i, a := range axes {
		if v.Has(a) {
			index := b.And(b.Resize(indices[i], ctx.I32()), b.Like(flat, a.Size-1))
			picked, flat = append(picked, a), b.Plus(b.Scale(flat, a.Size), index)
		}
	}
	if len(picked) == 0 {
		return v
	}
	batch := Without(v.Axes, picked...)
	asked := Without(flat.Axes, batch...)
	index := b.grouped(flat, batch, asked)
	// Without this mark Triton moves the gather into one warp, where its code grows with the square of its length, or an assertion fails.
	attrs := b.numbered("axis", 1)
	attrs["efficient_layout"] = ctx.UnitAttr()
	return b.named(b.Std.OpWith("tt.gather", attrs, std.WithElem(index.Type(), v.Elem()), b.grouped(v, batch, picked), index), batch, asked)
}

// LeastDepth is the fewest terms of a product that Triton supports. Only its front end checks that.
const LeastDepth = 16

// Dot returns total plus the sum of x * y along some axes. Unless tf32 is set, it adds the products
// to the total one after another, unrounded, so it gives the same bits in any kernel.
// Float64 operands may share no other axis, since Triton fails on a batch of those.
func (b *Builder) Dot(x, y, total Value, along []*Axis, tf32 bool) Value {
	if along = Union(along); len(along) == 0 {
		return b.Op("math.fma", x, y, total)
	} else if depth := Volume(along); depth < LeastDepth {
		padding := b.NewAxis(LeastDepth / depth)
		first := b.Equal(b.Range(padding, b.Context().I32()), b.Int(b.Context().I32(), 0))
		x, y, along = b.OrZero(first, x), b.OrZero(first, y), append(along, padding)
	}
	right := Without(y.Axes, slices.Concat(x.Axes, along)...)
	batch := Without(y.Axes, slices.Concat(right, along)...)
	left := Without(Union(x.Axes, total.Axes), slices.Concat(y.Axes, along)...)
	groups := func(rows, columns []*Axis) [][]*Axis {
		if len(batch) == 0 {
			return [][]*Axis{rows, columns}
		}
		return [][]*Axis{batch, rows, columns}
	}
	const roundedToTF32, ieee = 0, 2
	attrs := b.numbered("inputPrecision", ieee)
	if tf32 && x.Elem() == b.Context().F32() {
		attrs = b.numbered("inputPrecision", roundedToTF32)
	}
	attrs["maxNumImpreciseAcc"] = mlir.IntAttr(b.Context().I32(), 0)
	sum := b.grouped(total, groups(left, right)...)
	return b.named(b.Std.OpWith("tt.dot", attrs, sum.Type(), b.grouped(x, groups(left, along)...), b.grouped(y, groups(along, right)...), sum), batch, left, right)
}
