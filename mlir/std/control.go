package std

import (
	"maps"

	"github.com/graphfold/graphfold/mlir"
)

// In returns a builder that appends to a block.
func (b Builder) In(block mlir.Block) Builder { return Builder{b.AtEnd(block)} }

// Func creates a func.func and returns its empty entry block.
func (b Builder) Func(name string, inputs, results []mlir.Type, attrs Attrs) mlir.Block {
	ctx := b.Context()
	all := Attrs{}
	maps.Copy(all, attrs)
	all["sym_name"], all["function_type"] = ctx.StringAttr(name), mlir.TypeAttr(ctx.FunctionType(inputs, results))
	return b.Create(mlir.OpSpec{Name: "func.func", Attrs: all, Regions: 1}).Region(0).AddBlock(inputs...)
}

// For creates a loop over [begin, end) that carries values, and returns their last state.
func (b Builder) For(begin, end, step mlir.Value, initial []mlir.Value, body func(b Builder, i mlir.Value, carried []mlir.Value) []mlir.Value) []mlir.Value {
	types := mlir.TypesOf(initial)
	loop := b.Create(mlir.OpSpec{Name: "scf.for", Operands: append([]mlir.Value{begin, end, step}, initial...), Results: types, Regions: 1})
	block := loop.Region(0).AddBlock(append([]mlir.Type{begin.Type()}, types...)...)
	args := block.Arguments()
	b.In(block).Do("scf.yield", nil, body(b.In(block), args[0], args[1:])...)
	return loop.Results()
}

// Loop is For with a constant step and nothing carried.
func (b Builder) Loop(begin, end mlir.Value, step int64, body func(b Builder, i mlir.Value)) {
	b.For(begin, end, b.Index(step), nil, func(b Builder, i mlir.Value, _ []mlir.Value) []mlir.Value {
		body(b, i)
		return nil
	})
}

// If creates a conditional with no results and no else.
func (b Builder) If(condition mlir.Value, then func(b Builder)) {
	inside := b.In(b.Create(mlir.OpSpec{Name: "scf.if", Operands: []mlir.Value{condition}, Regions: 2}).Region(0).AddBlock())
	then(inside)
	inside.Do("scf.yield", nil)
}

// While creates a loop that carries values for as long as a condition on them holds, and returns their last state.
func (b Builder) While(initial []mlir.Value, condition func(b Builder, carried []mlir.Value) mlir.Value, body func(b Builder, carried []mlir.Value) []mlir.Value) []mlir.Value {
	types := mlir.TypesOf(initial)
	loop := b.Create(mlir.OpSpec{Name: "scf.while", Operands: initial, Results: types, Regions: 2})
	before, after := loop.Region(0).AddBlock(types...), loop.Region(1).AddBlock(types...)
	b.In(before).Do("scf.condition", nil, append([]mlir.Value{condition(b.In(before), before.Arguments())}, before.Arguments()...)...)
	b.In(after).Do("scf.yield", nil, body(b.In(after), after.Arguments())...)
	return loop.Results()
}

// IfElse creates a conditional with no results.
func (b Builder) IfElse(condition mlir.Value, then, otherwise func(b Builder)) {
	op := b.Create(mlir.OpSpec{Name: "scf.if", Operands: []mlir.Value{condition}, Regions: 2})
	for i, branch := range []func(Builder){then, otherwise} {
		inside := b.In(op.Region(i).AddBlock())
		branch(inside)
		inside.Do("scf.yield", nil)
	}
}

// Rarely returns a condition, marked as one that seldom holds. It needs the llvm dialect.
func (b Builder) Rarely(condition mlir.Value) mlir.Value {
	return b.Op("llvm.intr.expect", condition.Type(), condition, b.Integer(condition.Type(), 0))
}
