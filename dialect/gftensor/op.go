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
	// Compares says that the result is a bool.
	Compares    bool
	Commutative bool
	// Cost is roughly the number of instructions for one element.
	Cost int64

	// Lower emits a pointwise op for scalars, or for vectors of one length.
	// The result has elements of the given dtype.
	Lower func(b std.Builder, x []mlir.Value, result DType) mlir.Value

	// Combine and Identity define a reduction.
	Combine  *Op
	Identity func(DType) Literal

	// shape is the shape rule of a structural op.
	shape func(operands []Type, p Params) error
	fold  func(op mlir.Operation) mlir.Value
	def   *mlir.OpDef
}

// Params is what an op needs besides its operands.
type Params struct {
	Axes  []int64 // reductions: ascending
	Shape Shape   // structural ops: the result's
	DType DType   // cast and ops without operands: the result's
	Value Literal // constant
}

var table []*Op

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
	case Structural:
		if shape, err = p.Shape, p.Shape.Check(); err == nil {
			err = op.shape(operands, p)
		}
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
	case op == Cast:
		return p.DType, nil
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
