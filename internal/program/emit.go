package program

import (
	"fmt"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

type emitter struct {
	*Program
	ctx      *mlir.Context
	function mlir.Operation
	values   []mlir.Value
	reducers map[string]int // how many have each name
}

// Emit builds the program as a module whose function is @main.
func (p *Program) Emit(ctx *mlir.Context) (*mlir.Module, error) {
	module := ctx.NewModule()
	e := emitter{Program: p, ctx: ctx, values: make([]mlir.Value, len(p.types)), reducers: map[string]int{}}
	b := std.On(module.Builder())
	block := b.Func("main", e.argumentTypes(&p.main), e.typesOf(p.main.results), nil)
	e.function = block.Parent()
	e.body(b.In(block), &p.main, "func.return")
	return module, nil
}

func (e *emitter) argumentTypes(b *body) []mlir.Type {
	types := make([]mlir.Type, len(b.args))
	for i, arg := range b.args {
		if types[i] = e.ctx.Index(); arg.DType != 0 {
			types[i] = arg.MLIR(e.ctx)
		}
	}
	return types
}

func (e *emitter) typesOf(values []value) []mlir.Type {
	types := make([]mlir.Type, len(values))
	for i, v := range values {
		types[i] = e.types[v].MLIR(e.ctx)
	}
	return types
}

func (e *emitter) lookUp(values []value) []mlir.Value {
	found := make([]mlir.Value, len(values))
	for i, v := range values {
		found[i] = e.values[v]
	}
	return found
}

// at moves a builder to a site, if that is known.
func (e *emitter) at(b std.Builder, site *expr.Site) std.Builder {
	if file, line := site.Position(); file != "" {
		return std.On(b.At(e.ctx.FileLoc(file, line, 1)))
	}
	return b
}

func (e *emitter) body(b std.Builder, code *body, terminator string) {
	for i, arg := range b.Block().Arguments() {
		e.values[code.args[i].value] = arg
	}
	for _, in := range code.instrs {
		b = e.at(b, in.site)
		var results []mlir.Value
		switch operands := e.lookUp(in.operands); {
		case in.relation:
			results = []mlir.Value{b.Op(gf.Relation.Name, gf.RelationType.Get(e.ctx), operands...)}
		case in.apply != nil:
			results = e.apply(b, in.apply, operands, e.typesOf(in.results))
		default:
			results = []mlir.Value{in.op.Build(b.Builder, in.params, operands...)}
		}
		for i, result := range results {
			e.values[in.results[i]] = result
		}
	}
	b.Do(terminator, nil, e.lookUp(code.results)...)
}

func (e *emitter) region(b std.Builder, region mlir.Region, code *body) {
	e.body(b.In(region.AddBlock(e.argumentTypes(code)...)), code, gf.Yield.Name)
}

func (e *emitter) apply(b std.Builder, a *apply, operands []mlir.Value, results []mlir.Type) []mlir.Value {
	groups := mlir.Groups{"relation": operands[:1]}
	operands = operands[1:]
	for i, name := range []string{"src", "dst", "edges", "params", "reducer_params"} {
		groups[name], operands = operands[:a.counts[i]], operands[a.counts[i]:]
	}
	attrs := std.Attrs{"reducer": e.ctx.SymbolRefAttr(e.reducer(b, a)), "label": e.ctx.StringAttr(a.name)}
	op := gf.Apply.Create(b.Builder, groups, results, attrs)
	e.region(b, op.Region(gf.EdgeRegion), &a.edge)
	if a.node != nil {
		e.region(b, op.Region(gf.NodeRegion), a.node)
	}
	return op.Results()
}

// reducer defines an apply's algebra and returns its symbol.
func (e *emitter) reducer(b std.Builder, a *apply) string {
	name := a.reducer
	if e.reducers[a.reducer]++; e.reducers[a.reducer] > 1 {
		name = fmt.Sprintf("%s_%d", name, e.reducers[a.reducer])
	}
	attrs := std.Attrs{"sym_name": e.ctx.StringAttr(name), "sym_visibility": e.ctx.StringAttr("private")}
	if a.commutative {
		attrs["commutative"] = e.ctx.UnitAttr()
	}
	op := gf.Reducer.Create(b.Before(e.function), nil, nil, attrs)
	for i := range a.algebra {
		e.region(b, op.Region(i), &a.algebra[i])
	}
	return name
}
