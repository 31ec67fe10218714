package gftensor

import (
	"errors"
	"fmt"
	"slices"
)

var strided = []string{"axes", "start", "step"}

// Ops that take parts of a tensor, and those that put them back.
var (
	Slice = declare(Op{
		Name: "slice", Doc: "The elements at start, start + step, ... along one static axis.",
		Kind: Structural, Shaped: true, Operands: []string{"input"}, Attributes: strided, Accepts: Any,
		shape: func(operands []Type, p Params) (Shape, error) {
			return p.Shape, checkStride(operands[0].Shape, p.Shape, p)
		},
	}).derived(func(d Derivation) value { return d.shapedLike("spread", d.Params, d.X[0], d.G) })

	Spread = declare(Op{
		Name: "spread", Doc: "Zeros, with the input at start, start + step, ... along one static axis.",
		Kind: Structural, Shaped: true, Operands: []string{"input"}, Attributes: strided, Accepts: Any,
		shape: func(operands []Type, p Params) (Shape, error) {
			return p.Shape, checkStride(p.Shape, operands[0].Shape, p)
		},
	}).derived(func(d Derivation) value { return d.shapedLike("slice", d.Params, d.X[0], d.G) })

	Concat = declare(Op{
		Name: "concat", Doc: "lhs and then rhs, along one static axis.",
		Kind: Structural, Operands: []string{"lhs", "rhs"}, Attributes: []string{"axes"}, Accepts: Any, shape: concatShape,
	}).derived(
		func(d Derivation) value { return d.part(d.X[0], 0) },
		func(d Derivation) value { return d.part(d.X[1], TypeOf(d.X[0]).Shape[d.Axes[0]]) })

	// Resample is Slice and Spread for a dynamic axis.
	Resample = declare(Op{
		Name: "resample", Doc: "Row i is row (start + i * step) / gap of the input, or zeros if it has no such row. Both counts of rows are dynamic.",
		Kind: Structural, Shaped: true, Operands: []string{"input", "start", "step", "gap"}, Indices: 3, Accepts: Any, shape: resampleShape,
	}).derived(func(d Derivation) value {
		return d.shapedLike("resample", Params{}, d.X[0], d.G, d.Neg(d.X[1]), d.X[3], d.X[2])
	}, nil, nil, nil)

	Gather = declare(Op{
		Name: "gather", Doc: "The row of a static table at each index. An index out of range takes the nearest row.",
		Kind: Structural, Operands: []string{"table", "index"}, Indices: 1, Accepts: Any, shape: gatherShape,
	}).derived(func(d Derivation) value { return d.shapedLike("segment_sum", Params{}, d.X[0], d.G, d.X[1]) }, nil)

	SegmentSum = declare(Op{
		Name: "segment_sum", Doc: "Adds each value to the row of a static result that its index names, as gather finds it.",
		Kind: Linear, Shaped: true, Operands: []string{"values", "index"}, Indices: 1, Accepts: Numbers, Cost: 1, shape: segmentSumShape,
	}).derived(func(d Derivation) value { return d.Apply("gather", d.G, d.X[1]) }, nil)
)

func (d Derivation) part(like value, start int64) value {
	return d.shapedLike("slice", Params{Axes: d.Axes, Start: start, Step: 1}, like, d.G)
}

// oneAxis returns the only axis of the parameters.
func oneAxis(shape Shape, p Params) (int64, error) {
	if len(p.Axes) != 1 || p.Axes[0] < 0 || p.Axes[0] >= int64(len(shape)) {
		return 0, fmt.Errorf("the axes %s must be one axis of shape %s", Shape(p.Axes), shape)
	}
	return p.Axes[0], nil
}

// alongAxis returns the static axis along which alone two shapes may differ.
func alongAxis(a, b Shape, p Params) (int64, error) {
	axis, err := oneAxis(a, p)
	switch {
	case err != nil:
	case len(a) != len(b) || !slices.Equal(a[:axis], b[:axis]) || !slices.Equal(a[axis+1:], b[axis+1:]):
		err = fmt.Errorf("shapes %s and %s may differ only along axis %d", a, b, axis)
	case a[axis] == Dynamic || b[axis] == Dynamic:
		err = fmt.Errorf("axis %d must be static", axis)
	}
	return axis, err
}

func checkStride(whole, part Shape, p Params) error {
	axis, err := alongAxis(whole, part, p)
	if err != nil {
		return err
	}
	size, n := whole[axis], part[axis]
	room := size - 1 - p.Start
	if p.Step < 0 {
		room = -p.Start
	}
	if p.Step == 0 || n > 0 && (p.Start < 0 || p.Start >= size || room/p.Step < n-1) {
		return fmt.Errorf("%d elements from %d in steps of %d do not fit in %d", n, p.Start, p.Step, size)
	}
	return nil
}

func concatShape(operands []Type, p Params) (Shape, error) {
	shape := slices.Clone(operands[0].Shape)
	axis, err := alongAxis(shape, operands[1].Shape, p)
	if err == nil {
		shape[axis] += operands[1].Shape[axis]
	}
	return shape, err
}

func resampleShape(operands []Type, p Params) (Shape, error) {
	if !p.Shape.IsDynamic() || !slices.Equal(p.Shape, operands[0].Shape) {
		return nil, fmt.Errorf("shapes %s and %s must be alike, with dynamic rows", operands[0].Shape, p.Shape)
	}
	if slices.ContainsFunc(operands[1:], func(t Type) bool { return !t.Equal(Type{DType: Int64}) }) {
		return nil, errors.New("start, step and gap must be int64 scalars")
	}
	return p.Shape, nil
}

func gatherShape(operands []Type, _ Params) (Shape, error) {
	switch table, index := operands[0].Shape, operands[1].Shape; {
	case table.IsDynamic() || index.IsDynamic():
		return nil, errors.New("the table and the index must have static shapes")
	case len(table) == 0 || table[0] == 0 && index.Elements() > 0:
		return nil, fmt.Errorf("shape %s has no rows to index", table)
	default:
		return slices.Concat(index, table[1:]), nil
	}
}

func segmentSumShape(operands []Type, p Params) (Shape, error) {
	gathered, err := gatherShape([]Type{{Shape: p.Shape}, operands[1]}, p)
	if err == nil && !slices.Equal(gathered, operands[0].Shape) {
		err = fmt.Errorf("values of shape %s do not go with an index of shape %s", operands[0].Shape, operands[1].Shape)
	}
	return p.Shape, err
}
