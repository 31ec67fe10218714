package expr

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/fault"
)

// Reshape gives x another shape; one size may be -1, for whatever is left.
func Reshape(x *Node, shape Shape) (*Node, error) {
	if free := slices.Index(shape, -1); free >= 0 {
		asked := shape
		shape = slices.Clone(shape)
		shape[free] = 1
		if CheckType(Type{Shape: shape, DType: x.DType}) != nil || shape.Elements() == 0 || x.Shape.Elements()%shape.Elements() != 0 {
			return nil, fault.Value("reshape: shape %s cannot become %s", x.Shape, asked)
		}
		shape[free] = x.Shape.Elements() / shape.Elements()
	}
	return restructure(gftensor.Reshape, x, shape)
}

// BroadcastTo repeats x to fill a shape.
func BroadcastTo(x *Node, shape Shape) (*Node, error) {
	return restructure(gftensor.Broadcast, x, shape)
}

func restructure(op *gftensor.Op, x *Node, shape Shape) (*Node, error) {
	if err := CheckType(Type{Shape: shape, DType: x.DType}); err != nil {
		return nil, err
	}
	if slices.Equal(x.Shape, shape) {
		return x, nil
	}
	return record(op, gftensor.Params{Shape: slices.Clone(shape)}, x)
}

// Unsqueeze inserts an axis of size 1.
func Unsqueeze(x *Node, axis int64) (*Node, error) {
	at, err := resolveAxis(axis, x.Shape, 1)
	if err != nil {
		return nil, err
	}
	return Reshape(x, slices.Insert(slices.Clone(x.Shape), int(at), 1))
}

// Squeeze drops the given axes, which must have size 1, or with none given all such axes.
func Squeeze(x *Node, axes []int64) (*Node, error) {
	chosen, err := resolveAxes(axes, x.Shape)
	if err != nil {
		return nil, err
	}
	shape := Shape{}
	for axis, size := range x.Shape {
		switch asked := slices.Contains(chosen, int64(axis)); {
		case asked && size != 1 && len(axes) > 0:
			return nil, fault.Value("squeeze: axis %d of shape %s does not have size 1", axis, x.Shape)
		case !asked || size != 1:
			shape = append(shape, size)
		}
	}
	return Reshape(x, shape)
}

// Full returns a tensor with one value throughout.
func Full(t Type, value Number) (*Node, error) {
	scalar, err := Convert(value, t.DType)
	if err != nil {
		return nil, err
	}
	return BroadcastTo(scalar, t.Shape)
}

// Iota returns the int64 vector 0, 1, ..., n-1.
func Iota(n int64) (*Node, error) {
	if n < 0 {
		return nil, fault.Value("the length %d is negative", n)
	}
	return record(gftensor.Iota, gftensor.Params{Shape: Shape{n}, DType: gftensor.Int64})
}

// resolveAxis counts a negative axis from the end of a shape with extra more axes.
func resolveAxis(axis int64, shape Shape, extra int64) (int64, error) {
	rank := int64(len(shape)) + extra
	if axis < -rank || axis >= rank {
		return 0, fault.Value("axis %d is out of range for shape %s", axis, shape)
	}
	return (axis + rank) % rank, nil
}

// resolveAxes returns the axes in ascending order; none means all.
func resolveAxes(axes []int64, shape Shape) ([]int64, error) {
	if len(axes) == 0 {
		return upTo(len(shape)), nil
	}
	var resolved []int64
	for _, axis := range axes {
		at, err := resolveAxis(axis, shape, 0)
		if err != nil {
			return nil, err
		}
		if slices.Contains(resolved, at) {
			return nil, fault.Value("axis %d is given twice", at)
		}
		resolved = append(resolved, at)
	}
	slices.Sort(resolved)
	return resolved, nil
}
