package gftensor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/mlir"
)

// A Derivation is what a derivative rule works from: the op's operands X, its
// Params, its result Y, and the cotangent G of that.
type Derivation struct {
	Builder
	Params
	X    []mlir.Value
	Y, G mlir.Value
}

// A Rule returns the cotangent of one operand. That of a pointwise op or a
// broadcast leaves it in the shape of the result, for the caller to add up.
// The cotangent of a 16-bit float is a float32.
type Rule func(d Derivation) mlir.Value

func (op *Op) derived(rules ...Rule) *Op {
	op.Derive = rules
	return op
}

// N returns a number in the dtype of the cotangent.
func (d Derivation) N(x float64) mlir.Value { return d.Scalar(TypeOf(d.G).DType, x) }

// unless returns x, or 0 where the mask holds.
func (d Derivation) unless(mask, x value) value { return d.Where(mask, d.N(0), x) }

func unchanged(d Derivation) value { return d.G }
func opposite(d Derivation) value  { return d.Neg(d.G) }

// The marks.
var (
	Detach = declare(Op{
		Name: "detach", Doc: "The input, as a constant for gradients.",
		Kind: Mark, Operands: []string{"input"}, Accepts: Storable, shape: sameShape,
	}).derived(nil)
	Known = declare(Op{
		Name: "known", Doc: "value, which the program could also compute as derived. Gradients flow to derived.",
		Kind: Mark, Operands: []string{"derived", "value"}, Accepts: Storable, shape: sameShape,
	}).derived(unchanged, nil)
)

func sameShape(operands []Type, _ Params) (Shape, error) {
	if first, last := operands[0].Shape, operands[len(operands)-1].Shape; !slices.Equal(first, last) {
		return nil, fmt.Errorf("shapes %s and %s differ", first, last)
	}
	return operands[0].Shape, nil
}

// The settings of checkpoint: what a backward pass keeps of the forward one.
const (
	// Auto keeps what is per row, and recomputes what is per edge.
	Auto = "auto"
	// Save keeps what is per edge too.
	Save = "save"
	// Recompute keeps neither.
	Recompute = "recompute"
)

// Checkpoints lists the settings of checkpoint.
func Checkpoints() []string { return []string{Auto, Save, Recompute} }

// CheckpointProperty declares the optional attribute checkpoint.
var CheckpointProperty = mlir.PropertyDef{Name: "checkpoint", Optional: true, Constraint: mlir.AttrConstraint{
	Description: `"auto", "save" or "recompute"`,
	Accepts:     func(a mlir.Attribute) bool { return a.IsString() && slices.Contains(Checkpoints(), a.Str()) },
}}

// Grad asks for gradients; the pass gf-tensor-vjp replaces it with the ops that compute them.
var Grad = &mlir.OpDef{
	Name: "gf_tensor.grad",
	Doc: "For each input, the gradient of the sum of outputs * cotangents. With partial, no gradient flows on from " +
		"one input to another. checkpoint is auto, save or recompute.",
	Operands: []mlir.ValueDef{
		{Name: "outputs", Type: AnyTensor, Variadic: true},
		{Name: "cotangents", Type: AnyTensor, Variadic: true},
		{Name: "inputs", Type: AnyTensor, Variadic: true},
	},
	Results: []mlir.ValueDef{{Name: "gradients", Type: AnyTensor, Variadic: true}},
	Properties: []mlir.PropertyDef{
		CheckpointProperty,
		{Name: "partial", Constraint: mlir.AnyUnitAttr, Optional: true},
	},
	Traits: mlir.Pure,
}

func init() { Grad.Verify = verifyGrad }

func verifyGrad(op mlir.Operation) error {
	switch types := func(group string) []mlir.Type { return mlir.TypesOf(Grad.Group(op, group)) }; {
	case slices.ContainsFunc(TypesOf(op.Operands()), func(t Type) bool { return !t.DType.IsFloat() }):
		return errors.New("takes only floats")
	case !slices.Equal(types("outputs"), types("cotangents")):
		return errors.New("needs a cotangent of the same type for each output")
	case !slices.Equal(types("inputs"), mlir.TypesOf(op.Results())):
		return errors.New("needs a result of the same type for each input")
	}
	return nil
}
