// Package check holds the checks that the verifiers of several dialects share.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
)

// Types checks that values have the wanted types. The error reads "has <what>
// of types ..., but <why> ...".
func Types(what string, values []mlir.Value, why string, want []mlir.Type) error {
	if got := mlir.TypesOf(values); !slices.Equal(got, want) {
		return fmt.Errorf("has %s of types %s, but %s %s", what, list(got), why, list(want))
	}
	return nil
}

func list(types []mlir.Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.String()
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// Yielded returns what a region of one block hands back.
func Yielded(region mlir.Region) []mlir.Value { return region.First().Terminator().Operands() }

// Body checks that a region computes on tensors of static shape, with gf_tensor
// ops and those that the dialect's own prefixes allow.
func Body(name string, region mlir.Region, prefixes ...string) error {
	for _, op := range region.First().Operations() {
		if gftensor.OpOf(op) == nil {
			if !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(op.Name(), prefix) }) {
				return op.Errorf("cannot be in the %s region of %s", name, region.Parent().Name())
			}
			continue
		}
		for _, v := range append(op.Operands(), op.Result(0)) {
			if !gftensor.StaticTensor.Accepts(v.Type()) {
				return op.Errorf("is in the %s region, where all shapes are static, but uses type %s", name, v.Type())
			}
		}
	}
	return nil
}

// Accumulation checks an op that starts from a state, takes another from each
// run of its first region, and merges them in its second. Results past the state
// are further values of the first region.
func Accumulation(op mlir.Operation, initial []mlir.Value, item string, indices int, prefixes ...string) error {
	state, each, combine := mlir.TypesOf(initial), op.Region(0), op.Region(1)
	return cmp.Or(
		Types("results", op.Results()[:min(len(state), op.NumResults())], "the initial state is", state),
		Types(item+" arguments", each.First().Arguments(), "it gets", slices.Repeat([]mlir.Type{op.Context().Index()}, indices)),
		Types("an "+item+" yield", Yielded(each), "its results are", mlir.TypesOf(op.Results())),
		Types("combine arguments", combine.First().Arguments(), "two states are", slices.Concat(state, state)),
		Types("a combine yield", Yielded(combine), "the initial state is", state),
		Body(item, each, prefixes...),
		Body("combine", combine, prefixes...),
	)
}

// Recurrence checks an op whose region takes indices and a state, and yields the
// next state. Results past the state are further values of the region.
func Recurrence(op mlir.Operation, initial []mlir.Value, item string, indices int, prefixes ...string) error {
	state, each := mlir.TypesOf(initial), op.Region(0)
	return cmp.Or(
		Types("results", op.Results()[:min(len(state), op.NumResults())], "the initial state is", state),
		Types(item+" arguments", each.First().Arguments(), "it gets", append(slices.Repeat([]mlir.Type{op.Context().Index()}, indices), state...)),
		Types("an "+item+" yield", Yielded(each), "its results are", mlir.TypesOf(op.Results())),
		Body(item, each, prefixes...),
	)
}

// Reverse is the property that makes a scan go from the last item to the first.
var Reverse = mlir.PropertyDef{Name: "reverse", Constraint: mlir.AnyUnitAttr, Optional: true}

// Indices checks that the index arrays of a graph have one type.
func Indices(arrays []mlir.Value) error {
	return Types("index arrays", arrays, "they must be alike:", slices.Repeat([]mlir.Type{arrays[0].Type()}, len(arrays)))
}

// Yield declares a terminator that hands tensors of static shape to its parent.
func Yield(name string, parents ...string) *mlir.OpDef {
	return &mlir.OpDef{
		Name: name, Doc: "Hands values to the op that holds it.",
		Operands: []mlir.ValueDef{{Name: "values", Type: gftensor.StaticTensor, Variadic: true}},
		Traits:   mlir.Terminator | mlir.Pure, Parents: parents,
	}
}

// Position accepts tensor<i64>, the type of an index as a value.
var Position = mlir.TypeConstraint{Description: "tensor<i64>", Accepts: func(t mlir.Type) bool {
	return t == gftensor.Type{DType: gftensor.Int64}.MLIR(t.Context())
}}

// Description is the properties by which an op tells explain() of itself.
var Description = []mlir.PropertyDef{
	{Name: "label", Constraint: mlir.AnyStringAttr, Optional: true},
	{Name: "notes", Constraint: mlir.ArrayOf(mlir.AnyStringAttr), Optional: true},
}

// Commutative is the property that lets states combine in any order.
var Commutative = mlir.PropertyDef{Name: "commutative", Constraint: mlir.AnyUnitAttr, Optional: true}

// OneOf declares a property that is one of some words.
func OneOf(name string, words ...string) mlir.PropertyDef {
	return mlir.PropertyDef{Name: name, Constraint: mlir.AttrConstraint{
		Description: fmt.Sprintf("one of %q", words),
		Accepts:     func(a mlir.Attribute) bool { return a.IsString() && slices.Contains(words, a.Str()) },
	}}
}
