package gftensor

import (
	"fmt"
	"slices"
)

func reduction(name, doc string, combine *Op, accepts Class, identity func(DType) Literal) *Op {
	return declare(Op{
		Name: name, Doc: doc, Kind: Reduction, Operands: []string{"input"}, Accepts: accepts,
		Cost: combine.Cost, Combine: combine, Identity: identity, fold: foldUnchangedType,
	})
}

// Reductions. Over no elements, each gives its identity.
var (
	ReduceSum = reduction("reduce_sum", "The sum along the axes.", Add, Numbers, func(DType) Literal { return Literal{} })
	ReduceMax = reduction("reduce_max", "The maximum along the axes.", Maximum, Numbers, DType.Lowest)
	ReduceMin = reduction("reduce_min", "The minimum along the axes.", Minimum, Numbers, DType.Highest)
	ReduceAny = reduction("reduce_any", "Whether any element along the axes is true.", Or, Bools, DType.Lowest)
	ReduceAll = reduction("reduce_all", "Whether every element along the axes is true.", And, Bools, DType.Highest)
)

// Structural ops. Where the result has a dynamic size that no operand gives,
// the op takes it as one more operand, of type index.
var (
	Constant = declare(Op{
		Name: "constant", Doc: "A tensor of static shape with one value throughout.",
		Kind: Structural, Accepts: Any, shape: constantShape,
	})
	Iota = declare(Op{
		Name: "iota", Doc: "The int64 vector 0, 1, 2, ...",
		Kind: Structural, Accepts: 1 << Int64, shape: iotaShape,
	})
	Broadcast = declare(Op{
		Name: "broadcast", Doc: "Repeats the input along new leading axes and axes of size 1.",
		Kind: Structural, Operands: []string{"input"}, Accepts: Any, shape: broadcastShape, fold: foldUnchangedType,
	})
	Reshape = declare(Op{
		Name: "reshape", Doc: "The same elements, in row-major order, in another shape.",
		Kind: Structural, Operands: []string{"input"}, Accepts: Any, shape: reshapeShape, fold: foldReshape,
	})
)

// KeepsRows reports whether row i of a dynamic result depends on row i of a
// dynamic operand, and on nothing else of it.
func (op *Op) KeepsRows(operand, result Shape) bool {
	if !operand.IsDynamic() || !result.IsDynamic() {
		return false
	}
	return op != Reshape || operand.Elements() == result.Elements()
}

// NeedsSize reports whether the op must be told the leading size of its result.
func (op *Op) NeedsSize(operands []Type, result Shape) bool {
	return op.Kind == Structural && result.IsDynamic() && (len(operands) == 0 || !op.KeepsRows(operands[0].Shape, result))
}

func constantShape(_ []Type, p Params) error {
	if p.Shape.IsDynamic() {
		return fmt.Errorf("a constant needs a static shape, not %s", p.Shape)
	}
	return nil
}

func iotaShape(_ []Type, p Params) error {
	if len(p.Shape) != 1 {
		return fmt.Errorf("the result must be a vector, not %s", p.Shape)
	}
	return nil
}

func broadcastShape(operands []Type, p Params) error {
	if shape, err := BroadcastShapes(operands[0].Shape, p.Shape); err != nil || !slices.Equal(shape, p.Shape) {
		return fmt.Errorf("shape %s does not broadcast to %s", operands[0].Shape, p.Shape)
	}
	return nil
}

func reshapeShape(operands []Type, p Params) error {
	from := operands[0].Shape
	// With a dynamic size on either side, the counts are compared when the program runs.
	if !from.IsDynamic() && !p.Shape.IsDynamic() && from.Elements() != p.Shape.Elements() {
		return fmt.Errorf("shape %s has %d elements and %s has %d", from, from.Elements(), p.Shape, p.Shape.Elements())
	}
	return nil
}
