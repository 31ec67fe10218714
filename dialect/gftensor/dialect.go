// Package gftensor is the gf_tensor dialect: tensor expressions with value
// semantics, used alike for whole tensors and inside edge and node functions.
//
// Each op is one Op in a table. Its builder, verifier, derivative and lowering
// come from there, and so does the type checking of the front ends.
package gftensor

import (
	"fmt"
	"slices"
	"sync"

	"github.com/graphfold/graphfold/mlir"
)

// Constraints on the types of operands and results.
var (
	// AnyTensor accepts the tensor types that TypeFrom does.
	AnyTensor = constraint("a tensor of i1, i32, i64 or floats that is dynamic at most in its first size", func(Type) bool { return true })
	// StaticTensor accepts those of them with no dynamic size.
	StaticTensor = constraint("a tensor of i1, i32, i64 or floats of static shape", func(t Type) bool { return !t.Shape.IsDynamic() })
	// RowTensor accepts those with a dynamic count of rows.
	RowTensor = constraint("a tensor of i1, i32, i64 or floats with a dynamic count of rows", func(t Type) bool { return t.Shape.IsDynamic() })
	// IndexVector accepts tensor<?xi32> and tensor<?xi64>.
	IndexVector = constraint("tensor<?xi32> or tensor<?xi64>", func(t Type) bool {
		return t.DType.IsInteger() && slices.Equal(t.Shape, Shape{Dynamic})
	})
)

func constraint(description string, accepts func(Type) bool) mlir.TypeConstraint {
	return mlir.TypeConstraint{Description: description, Accepts: func(t mlir.Type) bool {
		plain, ok := TypeFrom(t)
		return ok && accepts(plain)
	}}
}

// Dialect is the gf_tensor dialect.
var Dialect = &mlir.Dialect{
	Name: "gf_tensor", Doc: "Tensor expressions with value semantics. Pointwise ops broadcast as in NumPy.",
}

func init() {
	for _, op := range table {
		op.def = op.declaration()
		Dialect.Ops = append(Dialect.Ops, op.def)
	}
	Dialect.Ops = append(Dialect.Ops, Grad)
	Dialect.MaterializeConstant = materializeConstant
}

var opsByName = sync.OnceValue(func() map[string]*Op {
	byName := map[string]*Op{}
	for _, op := range table {
		byName[op.def.Name] = op
	}
	return byName
})

// OpOf returns the table's entry for an operation, or nil if it is of another dialect.
func OpOf(operation mlir.Operation) *Op { return opsByName()[operation.Name()] }

func (op *Op) declaration() *mlir.OpDef {
	def := &mlir.OpDef{
		Name: "gf_tensor." + op.Name, Doc: op.Doc, Traits: mlir.Pure,
		Results: []mlir.ValueDef{{Name: "result", Type: AnyTensor}}, Verify: op.verify,
	}
	for _, name := range op.Operands {
		def.Operands = append(def.Operands, mlir.ValueDef{Name: name, Type: AnyTensor})
	}
	if op.Commutative {
		def.Traits |= mlir.Commutative
	}
	switch {
	case op == Constant:
		def.Traits |= mlir.ConstantLike
		def.Properties = []mlir.PropertyDef{{Name: "value", Constraint: mlir.AttrConstraint{Description: "a splat", Accepts: mlir.Attribute.IsSplat}}}
	case op.takesSize():
		def.Operands = append(def.Operands, mlir.ValueDef{Name: "size", Type: mlir.AnyIndex, Optional: true})
	}
	for _, name := range op.Attributes {
		property := mlir.PropertyDef{Name: name, Constraint: mlir.AnyIntAttr}
		if name == "axes" {
			property.Constraint = mlir.AnyI64ArrayAttr
		}
		def.Properties = append(def.Properties, property)
	}
	if op != Constant {
		def.Fold = op.foldOperation
	}
	return def
}

// Build creates the op. Its operands are tensors and then, if NeedsSize says
// so, a size. It panics if they do not suit the op.
func (op *Op) Build(b mlir.Builder, p Params, operands ...mlir.Value) mlir.Value {
	ctx := b.Context()
	t, err := op.Infer(TypesOf(operands[:len(op.Operands)]), p)
	if err != nil {
		panic(fmt.Sprintf("gf_tensor.%s: %v", op.Name, err))
	}
	spec := mlir.OpSpec{Name: op.def.Name, Operands: operands, Results: []mlir.Type{t.MLIR(ctx)}, Attrs: map[string]mlir.Attribute{}}
	if op.Name == "constant" {
		spec.Attrs["value"] = splat(spec.Results[0], p.Value)
	}
	for _, name := range op.Attributes {
		if name == "axes" {
			spec.Attrs[name] = ctx.I64ArrayAttr(p.Axes...)
		} else {
			spec.Attrs[name] = mlir.IntAttr(ctx.I64(), *p.number(name))
		}
	}
	return b.Create(spec).Result(0)
}

func (p *Params) number(attribute string) *int64 {
	if attribute == "start" {
		return &p.Start
	}
	return &p.Step
}

func splat(t mlir.Type, element Literal) mlir.Attribute {
	if t.Elem().IsFloat() {
		return mlir.SplatAttr(t, mlir.FloatAttr(t.Elem(), element.Float))
	}
	return mlir.SplatAttr(t, mlir.IntAttr(t.Elem(), element.Int))
}

func literalOf(splat mlir.Attribute) Literal {
	if element := splat.Splat(); element.IsFloat() {
		return Literal{Float: element.Float()}
	}
	return Whole(splat.Splat().Int())
}

// TypesOf returns the types of verified tensor values.
func TypesOf(values []mlir.Value) []Type {
	types := make([]Type, len(values))
	for i, v := range values {
		types[i] = TypeOf(v)
	}
	return types
}

// ParamsOf returns the Params that would build an operation of this dialect again.
func ParamsOf(operation mlir.Operation) Params {
	result := TypeOf(operation.Result(0))
	p := Params{Shape: result.Shape, DType: result.DType}
	op := OpOf(operation)
	if op == Constant {
		p.Value = literalOf(operation.Attr("value"))
	}
	for _, name := range op.Attributes {
		if name == "axes" {
			p.Axes = operation.Attr(name).I64s()
		} else {
			*p.number(name) = operation.Attr(name).Int()
		}
	}
	return p
}

func (op *Op) verify(operation mlir.Operation) error {
	result := operation.Result(0)
	if op == Constant && operation.Attr("value").Type() != result.Type() {
		return fmt.Errorf("has a value of type %s, but a result of type %s", operation.Attr("value").Type(), result.Type())
	}
	operands := TypesOf(operation.Operands()[:len(op.Operands)])
	inferred, err := op.Infer(operands, ParamsOf(operation))
	if err != nil {
		return fmt.Errorf("is ill-typed: %w", err)
	}
	if !inferred.Equal(TypeOf(result)) {
		return fmt.Errorf("has a result of type %s, but its operands give %s", result.Type(), inferred.MLIR(operation.Context()))
	}
	switch needs, has := op.NeedsSize(operands, inferred.Shape), operation.NumOperands() > len(operands); {
	case needs && !has:
		return fmt.Errorf("needs a size operand for the rows of its result")
	case has && !needs:
		return fmt.Errorf("has a size operand, but the rows of its result are known without it")
	}
	return nil
}
