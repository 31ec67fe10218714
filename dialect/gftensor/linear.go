package gftensor

import (
	"errors"
	"fmt"
	"slices"
)

// Products and running sums.
var (
	Matmul = declare(Op{
		Name: "matmul", Doc: "[..., K] times a static [K, M], or a batch of [N, K] times an equal batch of [K, M].",
		Kind: Linear, Operands: []string{"lhs", "rhs"}, Accepts: Numbers, Cost: 1, shape: matmulShape,
	}).derived(
		func(d Derivation) value { return d.Apply("matmul", d.G, d.flipped(d.X[1])) },
		func(d Derivation) value {
			if len(TypeOf(d.X[1]).Shape) == 2 {
				return d.Apply("outer_sum", d.X[0], d.G)
			}
			return d.Apply("matmul", d.flipped(d.X[0]), d.G)
		})

	OuterSum = declare(Op{
		Name: "outer_sum", Doc: "From [..., K] and [..., M], the [K, M] sum of the outer products along the leading axes.",
		Kind: Linear, Operands: []string{"lhs", "rhs"}, Accepts: Floats, Cost: 1, shape: outerSumShape,
	}).derived(
		func(d Derivation) value { return d.Apply("matmul", d.X[1], d.flipped(d.G)) },
		func(d Derivation) value { return d.Apply("matmul", d.X[0], d.G) })

	Cumsum = declare(Op{
		Name: "cumsum", Doc: "The running sum along one axis: from its start if step is 1, and from its end if step is -1.",
		Kind: Linear, Operands: []string{"input"}, Attributes: []string{"axes", "step"}, Accepts: Numbers, Cost: 1, shape: cumsumShape,
	}).derived(func(d Derivation) value { return d.with("cumsum", Params{Axes: d.Axes, Step: -d.Step}, d.G) })
)

// flipped swaps the last two axes.
func (b Builder) flipped(x value) value {
	axes := make([]int64, len(TypeOf(x).Shape))
	for axis := range axes {
		axes[axis] = int64(axis)
	}
	slices.Reverse(axes[len(axes)-2:])
	return b.with("transpose", Params{Axes: axes}, x)
}

func matmulShape(operands []Type, _ Params) (Shape, error) {
	lhs, rhs := operands[0].Shape, operands[1].Shape
	l, r := len(lhs), len(rhs)
	if l < 1 || r < 2 || lhs[l-1] != rhs[r-2] || rhs[r-2] == Dynamic || r > 2 && (l != r || !slices.Equal(lhs[:l-2], rhs[:r-2])) {
		return nil, fmt.Errorf("shapes %s and %s do not multiply", lhs, rhs)
	}
	return slices.Concat(lhs[:l-1], rhs[r-1:]), nil
}

func outerSumShape(operands []Type, _ Params) (Shape, error) {
	lhs, rhs := operands[0].Shape, operands[1].Shape
	last := len(lhs) - 1
	if last < 0 || len(rhs) != len(lhs) || !slices.Equal(lhs[:last], rhs[:last]) || lhs[last] == Dynamic || rhs[last] == Dynamic {
		return nil, fmt.Errorf("shapes %s and %s must differ at most in a static last axis", lhs, rhs)
	}
	return Shape{lhs[last], rhs[last]}, nil
}

func cumsumShape(operands []Type, p Params) (Shape, error) {
	if p.Step != 1 && p.Step != -1 {
		return nil, errors.New("the step must be 1 or -1")
	}
	_, err := oneAxis(operands[0].Shape, p)
	return operands[0].Shape, err
}

// Work returns roughly the number of instructions for all of an op's result.
func (op *Op) Work(operands []Type, result Shape) int64 {
	switch op {
	case Matmul:
		return result.Elements() * operands[0].Shape[len(operands[0].Shape)-1]
	case OuterSum:
		return operands[0].Shape.Elements() * result[1]
	}
	if op.Kind == Reduction || op == SegmentSum {
		return op.Cost * operands[0].Shape.Elements()
	}
	return op.Cost * result.Elements()
}
