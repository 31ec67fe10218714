package tile

import (
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// Int returns an integer, or a float that is a whole number.
func (b *Builder) Int(t mlir.Type, n int64) Value {
	if t.IsFloat() {
		return Value{Value: b.Std.Constant(t, float64(n))}
	}
	return Value{Value: b.Std.Integer(t, n)}
}

// Like returns a whole number in the type of a value's elements.
func (b *Builder) Like(v Value, n int64) Value { return b.Int(v.Elem(), n) }

// I64 returns an i64.
func (b *Builder) I64(n int64) Value { return b.Int(b.Context().I64(), n) }

// Binary applies a method of std.Builder, such as Add.
func (b *Builder) Binary(f func(std.Builder, mlir.Value, mlir.Value) mlir.Value, x, y Value) Value {
	return b.Map(func(b std.Builder, v []mlir.Value) mlir.Value { return f(b, v[0], v[1]) }, x, y)
}

// Op applies the op of a name whose result has the type of its operands.
func (b *Builder) Op(name string, operands ...Value) Value {
	return b.Map(func(b std.Builder, v []mlir.Value) mlir.Value { return b.Op(name, v[0].Type(), v...) }, operands...)
}

// Convert applies the op of a name that changes the type of the elements.
func (b *Builder) Convert(name string, v Value, to mlir.Type) Value {
	return Value{b.Std.Op(name, std.WithElem(v.Type(), to), v.Value), v.Axes}
}

// Resize gives a signed integer another width.
func (b *Builder) Resize(v Value, to mlir.Type) Value {
	switch from := v.Elem().BitWidth(); {
	case from < to.BitWidth():
		return b.Convert("arith.extsi", v, to)
	case from > to.BitWidth():
		return b.Convert("arith.trunci", v, to)
	}
	return v
}

// exact applies integer arithmetic that must not overflow in a lane that is used.
func (b *Builder) exact(name string, x, y Value) Value {
	flags, err := b.Context().ParseAttr("#arith.overflow<nsw>")
	if err != nil {
		panic(err)
	}
	return b.Map(func(b std.Builder, v []mlir.Value) mlir.Value {
		return b.OpWith(name, std.Attrs{"overflowFlags": flags}, v[0].Type(), v...)
	}, x, y)
}

// Plus adds indices.
func (b *Builder) Plus(x, y Value) Value { return b.exact("arith.addi", x, y) }

// Minus subtracts indices.
func (b *Builder) Minus(x, y Value) Value { return b.exact("arith.subi", x, y) }

// Times multiplies indices.
func (b *Builder) Times(x, y Value) Value { return b.exact("arith.muli", x, y) }

// Scale multiplies an index by a constant.
func (b *Builder) Scale(x Value, factor int64) Value { return b.Times(x, b.Like(x, factor)) }

// Less compares signed integers, or floats.
func (b *Builder) Less(x, y Value) Value { return b.Binary(std.Builder.Less, x, y) }

// Equal compares integers or floats.
func (b *Builder) Equal(x, y Value) Value { return b.Binary(std.Builder.Equal, x, y) }

// Below reports where an integer is from 0 up to, but not including, a limit that is not negative.
func (b *Builder) Below(x, limit Value) Value {
	const unsignedLess = 6
	ctx := b.Context()
	return b.Map(func(b std.Builder, v []mlir.Value) mlir.Value {
		return b.OpWith("arith.cmpi", std.Attrs{"predicate": mlir.IntAttr(ctx.I64(), unsignedLess)}, std.WithElem(v[0].Type(), ctx.I1()), v...)
	}, x, limit)
}

// And returns the mask that holds where all of some do.
func (b *Builder) And(masks ...Value) (all Value) {
	for _, mask := range masks {
		if all.IsNil() {
			all = mask
		} else if !mask.IsNil() {
			all = b.Op("arith.andi", all, mask)
		}
	}
	return all
}

// Select returns chosen where a mask holds, and other elsewhere.
func (b *Builder) Select(mask, chosen, other Value) Value {
	if mask.IsNil() {
		return chosen
	}
	return b.Map(func(b std.Builder, v []mlir.Value) mlir.Value { return b.Select(v[0], v[1], v[2]) }, mask, chosen, other)
}

// OrZero returns a value where a mask holds, and 0 elsewhere.
func (b *Builder) OrZero(mask, v Value) Value { return b.Select(mask, v, b.Like(v, 0)) }
