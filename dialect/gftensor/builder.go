package gftensor

import (
	"slices"

	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// A Builder writes tensor expressions. Like Op.Build, it panics on operands that do not suit.
type Builder struct{ mlir.Builder }

// Apply creates the op of the given name, which has no parameters.
func (b Builder) Apply(name string, operands ...mlir.Value) mlir.Value {
	return b.with(name, Params{}, operands...)
}

func (b Builder) with(name string, p Params, operands ...mlir.Value) mlir.Value {
	return named(name).Build(b.Builder, p, operands...)
}

// Add returns x + y.
func (b Builder) Add(x, y mlir.Value) mlir.Value { return b.Apply("add", x, y) }

// Sub returns x - y.
func (b Builder) Sub(x, y mlir.Value) mlir.Value { return b.Apply("sub", x, y) }

// Mul returns x * y.
func (b Builder) Mul(x, y mlir.Value) mlir.Value { return b.Apply("mul", x, y) }

// Div returns x / y.
func (b Builder) Div(x, y mlir.Value) mlir.Value { return b.Apply("div", x, y) }

// Neg returns -x.
func (b Builder) Neg(x mlir.Value) mlir.Value { return b.Apply("neg", x) }

// Less returns x < y.
func (b Builder) Less(x, y mlir.Value) mlir.Value { return b.Apply("less", x, y) }

// Equal returns x == y.
func (b Builder) Equal(x, y mlir.Value) mlir.Value { return b.Apply("equal", x, y) }

// Where returns chosen where the mask holds, and other elsewhere.
func (b Builder) Where(mask, chosen, other mlir.Value) mlir.Value {
	return b.Apply("where", mask, chosen, other)
}

// Wins returns where x is the given maximum or minimum; if that is a NaN, the NaNs are.
func (b Builder) Wins(x, extreme mlir.Value) mlir.Value {
	return b.Apply("or", b.Equal(x, extreme), b.Apply("not_equal", x, x))
}

// Cast returns x in a dtype.
func (b Builder) Cast(x mlir.Value, d DType) mlir.Value {
	if TypeOf(x).DType == d {
		return x
	}
	return b.with("cast", Params{DType: d}, x)
}

// Full returns a constant of a static type.
func (b Builder) Full(t Type, element Literal) mlir.Value {
	return b.with("constant", Params{Shape: t.Shape, DType: t.DType, Value: element})
}

// Scalar returns a number as a tensor with no axes.
func (b Builder) Scalar(d DType, x float64) mlir.Value {
	return b.Full(Type{DType: d}, Literal{x, int64(x)})
}

// Rows returns the leading size of a tensor, as an index.
func (b Builder) Rows(x mlir.Value) mlir.Value {
	host := std.On(b.Builder)
	return host.Op("tensor.dim", b.Context().Index(), x, host.Index(0))
}

// shapedLike creates a shaped op whose result has the shape, and the rows, of another tensor.
func (b Builder) shapedLike(name string, p Params, like mlir.Value, operands ...mlir.Value) mlir.Value {
	if p.Shape = TypeOf(like).Shape; named(name).NeedsSize(TypesOf(operands), p.Shape) {
		operands = append(operands, b.Rows(like))
	}
	return b.with(name, p, operands...)
}

// Reshape returns x in a shape that is static or keeps its rows.
func (b Builder) Reshape(x mlir.Value, shape Shape) mlir.Value {
	if slices.Equal(TypeOf(x).Shape, shape) {
		return x
	}
	return b.with("reshape", Params{Shape: shape}, x)
}

// BroadcastLike repeats x to fill the shape of another tensor.
func (b Builder) BroadcastLike(x, like mlir.Value) mlir.Value {
	return b.shapedLike("broadcast", Params{}, like, x)
}

// SumTo undoes a broadcast: it adds up x until it has the given shape.
func (b Builder) SumTo(x mlir.Value, shape Shape) mlir.Value {
	from := TypeOf(x).Shape
	var axes []int64
	for axis, size := range from {
		if at := axis - len(from) + len(shape); at < 0 || shape[at] == 1 && size != 1 {
			axes = append(axes, int64(axis))
		}
	}
	if len(axes) > 0 {
		x = b.with("reduce_sum", Params{Axes: axes}, x)
	}
	return b.Reshape(x, shape)
}
