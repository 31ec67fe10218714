package gftensor

import (
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// A Kind says how the elements of an op's result depend on its operands.
type Kind uint8

// The kinds of op.
const (
	// Pointwise ops broadcast their operands and map each element.
	Pointwise Kind = iota
	// Reduction ops combine the elements along some axes, and drop those axes.
	Reduction
	// Structural ops make or move elements without computing on them.
	Structural
	// Linear ops give sums of elements, or of products of two.
	Linear
	// Mark ops pass a value on unchanged, and steer its gradient.
	Mark
)

// An Op is everything that the compiler knows of one gf_tensor operation.
type Op struct {
	Name string // without the dialect's prefix
	Doc  string
	Kind Kind
	// Operands names the tensor operands.
	Operands []string
	// Accepts is the class of the dtype that the operands share.
	Accepts Class
	// Masked says that the first operand is a bool, whatever the others are.
	Masked bool
	// Indices counts the last operands that are integers, whatever the others are.
	Indices int
	// Compares says that the result is a bool.
	Compares bool
	// Converts, if set, is the class of the result, whose dtype is a parameter.
	Converts    Class
	Commutative bool
	// Attributes names the Params that the op has as properties.
	Attributes []string
	// Shaped says that the shape of the result is a parameter.
	Shaped bool
	// Cost is roughly the number of instructions for one element.
	Cost int64

	// Lower emits a pointwise op for scalars, or for vectors of one length.
	// The result has elements of the given dtype.
	Lower func(b std.Builder, x []mlir.Value, result DType) mlir.Value

	// Combine and Identity define a reduction.
	Combine  *Op
	Identity func(DType) Literal

	// Derive has a rule for each operand; it is nil where no gradient flows.
	Derive []Rule

	// shape is the shape rule of an op that is neither pointwise nor a reduction.
	shape func(operands []Type, p Params) (Shape, error)
	fold  func(op mlir.Operation) mlir.Value
	// evaluate computes the op on constants, of which only one field matters.
	evaluate func(x, y Literal) Literal
	def      *mlir.OpDef
}

// Params is what an op needs besides its operands.
type Params struct {
	Axes        []int64 // ascending for a reduction; one for an op along an axis; all for transpose
	Start, Step int64   // slice and spread; cumsum has a Step of 1 or -1
	Shape       Shape   // shaped ops: the result's
	DType       DType   // ops that convert or have no operands: the result's
	Value       Literal // constant
}

var table []*Op

// named lets rules use ops, themselves included, with no cycle of initialization.
func named(name string) *Op {
	return table[slices.IndexFunc(table, func(op *Op) bool { return op.Name == name })]
}

// Ops returns the op table.
func Ops() []*Op { return slices.Clone(table) }

func declare(op Op) *Op {
	table = append(table, &op)
	return &op
}

// A DTypeError is the error of Infer for operands of the wrong dtypes.
type DTypeError string

func (e DTypeError) Error() string { return string(e) }

// Infer checks the operands and returns the type of the result.
func (op *Op) Infer(operands []Type, p Params) (Type, error) {
	dtype, err := op.inferDType(operands, p)
	if err != nil {
		return Type{}, err
	}
	if op.Shaped {
		if err := p.Shape.Check(); err != nil {
			return Type{}, err
		}
	}
	var shape Shape
	switch op.Kind {
	case Pointwise:
		for _, operand := range operands {
			if shape, err = BroadcastShapes(shape, operand.Shape); err != nil {
				return Type{}, err
			}
		}
	case Reduction:
		shape, err = reducedShape(operands[0].Shape, p.Axes)
	default:
		shape, err = op.shape(operands, p)
	}
	if err != nil {
		return Type{}, err
	}
	return Type{shape, dtype}, shape.Check()
}

func (op *Op) inferDType(operands []Type, p Params) (DType, error) {
	if op.Masked {
		if operands[0].DType != Bool {
			return 0, DTypeError(fmt.Sprintf("the %s must be bool, not %s", op.Operands[0], operands[0].DType))
		}
		operands = operands[1:]
	}
	values := len(operands) - op.Indices
	for _, index := range operands[values:] {
		if !index.DType.IsInteger() {
			return 0, DTypeError(fmt.Sprintf("an index must be %s, not %s", Integers, index.DType))
		}
	}
	operands = operands[:values]
	shared := p.DType
	if len(operands) > 0 {
		shared = operands[0].DType
	}
	for _, operand := range operands {
		if operand.DType != shared {
			return 0, DTypeError(fmt.Sprintf("the operands have different dtypes, %s and %s", shared, operand.DType))
		}
	}
	switch {
	case !op.Accepts.Has(shared):
		return 0, DTypeError(fmt.Sprintf("the dtype must be %s, not %s", op.Accepts, shared))
	case op.Compares:
		return Bool, nil
	case op.Converts.Has(p.DType):
		return p.DType, nil
	case op.Converts != 0:
		return 0, DTypeError(fmt.Sprintf("the result must be %s, not %s", op.Converts, p.DType))
	}
	return shared, nil
}

func reducedShape(shape Shape, axes []int64) (Shape, error) {
	for i, axis := range axes {
		if axis < 0 || axis >= int64(len(shape)) {
			return nil, fmt.Errorf("axis %d is out of range for shape %s", axis, shape)
		}
		if i > 0 && axis <= axes[i-1] {
			return nil, fmt.Errorf("the axes %s must ascend", Shape(axes))
		}
	}
	kept := Shape{}
	for axis, size := range shape {
		if !slices.Contains(axes, int64(axis)) {
			kept = append(kept, size)
		}
	}
	return kept, nil
}
