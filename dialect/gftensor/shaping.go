package gftensor

import (
	"errors"
	"fmt"
	"slices"
)

// Ops that make tensors or change their shape. Where the result has a dynamic
// size that no operand gives, the op takes it as one more operand, of type index.
var (
	Constant = declare(Op{
		Name: "constant", Doc: "A tensor of static shape with one value throughout.",
		Kind: Structural, Shaped: true, Accepts: Any, shape: constantShape,
	})
	Iota = declare(Op{
		Name: "iota", Doc: "The int64 vector 0, 1, 2, ...",
		Kind: Structural, Shaped: true, Accepts: 1 << Int64, shape: iotaShape,
	})
	Broadcast = declare(Op{
		Name: "broadcast", Doc: "Repeats the input along new leading axes and axes of size 1.",
		Kind: Structural, Shaped: true, Operands: []string{"input"}, Accepts: Any, shape: broadcastShape, fold: foldUnchangedType,
	}).derived(unchanged)
	Reshape = declare(Op{
		Name: "reshape", Doc: "The same elements, in row-major order, in another shape.",
		Kind: Structural, Shaped: true, Operands: []string{"input"}, Accepts: Storable, shape: reshapeShape, fold: foldReshape,
	}).derived(func(d Derivation) value { return d.shapedLike("reshape", Params{}, d.X[0], d.G) })
	Transpose = declare(Op{
		Name: "transpose", Doc: "Axis i of the result is axis axes[i] of the input. A dynamic axis stays first.",
		Kind: Structural, Operands: []string{"input"}, Attributes: []string{"axes"}, Accepts: Any, shape: transposeShape, fold: foldTranspose,
	}).derived(func(d Derivation) value { return d.with("transpose", Params{Axes: inverse(d.Axes)}, d.G) })
)

// Broadcasts reports whether the op repeats its operands to fill its result.
func (op *Op) Broadcasts() bool { return op.Kind == Pointwise || op.Name == "broadcast" }

// KeepsRows reports whether row i of a dynamic result depends on row i of a
// dynamic operand, and on nothing else of it. A cumsum of rows is the exception
// that its axis shows.
func (op *Op) KeepsRows(operand, result Shape) bool {
	if !operand.IsDynamic() || !result.IsDynamic() || op.Name == "resample" {
		return false
	}
	return op.Name != "reshape" || operand.Elements() == result.Elements()
}

func (op *Op) takesSize() bool { return op.Shaped && len(op.Attributes) == 0 && op.Kind == Structural }

// NeedsSize reports whether the op must be told the leading size of its result.
func (op *Op) NeedsSize(operands []Type, result Shape) bool {
	return op.takesSize() && result.IsDynamic() && (len(operands) == 0 || !op.KeepsRows(operands[0].Shape, result))
}

func constantShape(_ []Type, p Params) (Shape, error) {
	if p.Shape.IsDynamic() {
		return nil, fmt.Errorf("a constant needs a static shape, not %s", p.Shape)
	}
	return p.Shape, nil
}

func iotaShape(_ []Type, p Params) (Shape, error) {
	if len(p.Shape) != 1 {
		return nil, fmt.Errorf("the result must be a vector, not %s", p.Shape)
	}
	return p.Shape, nil
}

func broadcastShape(operands []Type, p Params) (Shape, error) {
	if shape, err := BroadcastShapes(operands[0].Shape, p.Shape); err != nil || !slices.Equal(shape, p.Shape) {
		return nil, fmt.Errorf("shape %s does not broadcast to %s", operands[0].Shape, p.Shape)
	}
	return p.Shape, nil
}

func reshapeShape(operands []Type, p Params) (Shape, error) {
	from := operands[0].Shape
	// With a dynamic size on either side, the counts are compared when the program runs.
	if !from.IsDynamic() && !p.Shape.IsDynamic() && from.Elements() != p.Shape.Elements() {
		return nil, fmt.Errorf("shape %s has %d elements and %s has %d", from, from.Elements(), p.Shape, p.Shape.Elements())
	}
	return p.Shape, nil
}

func transposeShape(operands []Type, p Params) (Shape, error) {
	from, shape := operands[0].Shape, Shape{}
	wrong := fmt.Errorf("the axes %s are no permutation of those of shape %s", Shape(p.Axes), from)
	if len(p.Axes) != len(from) {
		return nil, wrong
	}
	for i, axis := range p.Axes {
		if axis < 0 || axis >= int64(len(from)) || slices.Contains(p.Axes[:i], axis) {
			return nil, wrong
		}
		shape = append(shape, from[axis])
	}
	if from.IsDynamic() && !shape.IsDynamic() {
		return nil, errors.New("a dynamic axis must stay first")
	}
	return shape, nil
}

func inverse(permutation []int64) []int64 {
	inverted := make([]int64, len(permutation))
	for i, axis := range permutation {
		inverted[axis] = int64(i)
	}
	return inverted
}
