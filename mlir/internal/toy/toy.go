// Package toy is a dialect that uses every feature of the kit, for tests.
package toy

import (
	"errors"
	"fmt"
	"sync"

	"github.com/graphfold/graphfold/mlir"
)

type values = []mlir.ValueDef

var (
	binary    = values{{Name: "a", Type: mlir.AnyFloat}, {Name: "b", Type: mlir.AnyFloat}}
	oneResult = values{{Name: "result"}}
	anyValues = values{{Name: "values", Variadic: true}}
	buffer    = values{{Name: "buffer"}}
)

// ErrRefused is what toy.faulty's verifier returns in the mode "refuse".
var ErrRefused = errors.New("is refused")

// Box is !toy.box<type>.
var Box = &mlir.TypeDef{Name: "toy.box", Verify: func(params []mlir.Attribute) error {
	if len(params) != 1 || !params[0].IsType() {
		return errors.New("needs one type")
	}
	return nil
}}

// Tag is #toy.tag<"text">. Its verifier panics without a parameter.
var Tag = &mlir.AttrDef{Name: "toy.tag", Verify: func(params []mlir.Attribute) error {
	if !params[0].IsString() {
		return errors.New("needs a string")
	}
	return nil
}}

// Apply has several operand groups, an optional region and symbol uses.
var Apply = &mlir.OpDef{
	Name:       "toy.apply",
	Operands:   values{{Name: "graph"}, {Name: "src", Variadic: true}, {Name: "dst", Variadic: true}, {Name: "bias", Optional: true}},
	Results:    anyValues,
	Properties: []mlir.PropertyDef{{Name: "reducers", Constraint: mlir.ArrayOf(mlir.AnySymbolRefAttr)}},
	Regions:    []mlir.RegionDef{{Name: "edge", Terminator: "toy.yield"}, {Name: "node", Terminator: "toy.yield", Optional: true}},
	Traits:     mlir.Pure | mlir.IsolatedFromAbove,
	SymbolUses: func(op mlir.Operation) error {
		for _, ref := range op.Attr("reducers").Elements() {
			if !op.LookupSymbol(ref.Symbol()).Is("toy.reducer") {
				return fmt.Errorf("names %v, which is not a reducer", ref)
			}
		}
		return nil
	},
}

var constant = &mlir.OpDef{
	Name: "toy.constant", Results: oneResult, Traits: mlir.ConstantLike | mlir.Pure,
	Properties: []mlir.PropertyDef{{Name: "value", Constraint: mlir.AnyFloatAttr}},
}

var mul = &mlir.OpDef{
	Name: "toy.mul", Operands: binary, Results: oneResult, Traits: mlir.Pure | mlir.Commutative,
	Properties: []mlir.PropertyDef{{Name: "tag", Constraint: Tag.Constraint(), Optional: true}},
	Fold: func(op mlir.Operation, constants []mlir.Attribute) []mlir.FoldResult {
		a, b := constants[0], constants[1]
		switch {
		case a.IsFloat() && b.IsFloat():
			return []mlir.FoldResult{{Attr: mlir.FloatAttr(a.Type(), a.Float()*b.Float())}}
		case b.IsFloat() && b.Float() == 1:
			return []mlir.FoldResult{{Value: op.Operand(0)}}
		}
		return nil
	},
}

var neg = &mlir.OpDef{
	Name: "toy.neg", Operands: binary[:1], Results: oneResult, Traits: mlir.Pure,
	Canonicalize: []mlir.Pattern{{Rewrite: func(op mlir.Operation, r *mlir.Rewriter) (bool, error) {
		inner := op.Operand(0).DefiningOp()
		if !inner.Is("toy.neg") {
			return false, nil
		}
		r.ReplaceOp(op, inner.Operand(0))
		return true, nil
	}}},
}

// faulty panics in the callback that its mode names.
var faulty = &mlir.OpDef{
	Name:       "toy.faulty",
	Results:    oneResult,
	Properties: []mlir.PropertyDef{{Name: "mode", Constraint: mlir.AnyStringAttr}},
	Verify: func(op mlir.Operation) error {
		if faultIn(op, "verify"); op.Attr("mode").Str() == "refuse" {
			return ErrRefused
		}
		return nil
	},
	SymbolUses: func(op mlir.Operation) error { faultIn(op, "symbols"); return nil },
	Fold:       func(op mlir.Operation, _ []mlir.Attribute) []mlir.FoldResult { faultIn(op, "fold"); return nil },
	Canonicalize: []mlir.Pattern{{Rewrite: func(op mlir.Operation, _ *mlir.Rewriter) (bool, error) {
		faultIn(op, "canonicalize")
		return false, nil
	}}},
}

var nowhere *int

func faultIn(op mlir.Operation, mode string) {
	if op.Attr("mode").Str() == mode {
		*nowhere = 1
	}
}

// Dialect is the toy dialect.
var Dialect = &mlir.Dialect{
	Name:  "toy",
	Types: []*mlir.TypeDef{Box, {Name: "toy.token"}},
	Attrs: []*mlir.AttrDef{Tag},
	Ops: []*mlir.OpDef{
		Apply, constant, mul, neg, faulty,
		{Name: "toy.yield", Operands: anyValues, Traits: mlir.Terminator | mlir.Pure, Parents: []string{"toy.apply", "toy.reducer", "toy.scope"}},
		{Name: "toy.scope", Results: anyValues, Regions: []mlir.RegionDef{{Name: "body", Terminator: "toy.yield"}}, Traits: mlir.Pure | mlir.RecursiveEffects},
		{Name: "toy.table", Regions: []mlir.RegionDef{{Name: "body"}}, Traits: mlir.SymbolTable | mlir.NoTerminator},
		{
			Name: "toy.reducer", Traits: mlir.Symbol | mlir.IsolatedFromAbove,
			Properties: []mlir.PropertyDef{{Name: "commutative", Constraint: mlir.AnyUnitAttr, Optional: true}},
			Regions:    []mlir.RegionDef{{Name: "identity", Optional: true}, {Name: "combine", Optional: true}},
		},
		{Name: "toy.print", Operands: anyValues},
		{Name: "toy.alloc", Results: buffer, Effects: []mlir.Effect{{Kind: mlir.Allocate, On: "buffer"}}},
		{Name: "toy.load", Operands: buffer, Results: oneResult, Effects: []mlir.Effect{{Kind: mlir.Read, On: "buffer"}}},
		{Name: "toy.store", Operands: values{{Name: "value"}, {Name: "buffer"}}, Effects: []mlir.Effect{{Kind: mlir.Write, On: "buffer"}}},
		{Name: "toy.free", Operands: buffer, Effects: []mlir.Effect{{Kind: mlir.Free}}},
	},
	MaterializeConstant: func(b mlir.Builder, value mlir.Attribute, t mlir.Type) mlir.Operation {
		return constant.Create(b, nil, []mlir.Type{t}, map[string]mlir.Attribute{"value": value})
	},
}

// Rename is a pattern that replaces an op with one of another name.
func Rename(from, to string) mlir.Pattern {
	return mlir.Pattern{Root: from, Rewrite: func(op mlir.Operation, r *mlir.Rewriter) (bool, error) {
		results := mlir.TypesOf(op.Results())
		for i, t := range results {
			results[i] = r.ConvertType(t)
		}
		r.ReplaceOp(op, r.Create(mlir.OpSpec{Name: to, Operands: r.Operands(), Results: results}).Results()...)
		return true, nil
	}}
}

// RegisterPasses registers toy-lower and toy-pipeline, once.
var RegisterPasses = sync.OnceFunc(func() {
	to := []mlir.Option{{Name: "to", Doc: "the op that replaces toy.mul", Default: "arith.mulf"}}
	mlir.RegisterPass(mlir.Pass{
		Name: "toy-lower", Doc: "Replace toy.mul", Anchor: "func.func", Options: to, DependsOn: []string{"arith"},
		Run: func(op mlir.Operation, options mlir.Options) error {
			return mlir.ApplyOnce(op, Rename("toy.mul", options["to"]))
		},
	})
	mlir.RegisterPipeline("toy-pipeline", "Merge, then lower", to, func(options mlir.Options) (string, error) {
		if options["to"] == "nothing" {
			return "", errors.New("cannot lower to nothing")
		}
		return fmt.Sprintf("cse,func.func(toy-lower{to=%s})", options["to"]), nil
	})
})
