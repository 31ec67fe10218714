package program

import (
	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

type emitter struct {
	*Program
	ctx      *mlir.Context
	function mlir.Operation
	values   []mlir.Value
	// labels stand for the names of some calls, by ID.
	labels map[uint64]string
}

// Emit builds the program as a module whose function is @main.
func (p *Program) Emit(ctx *mlir.Context) (*mlir.Module, error) { return p.EmitLabelled(ctx, nil) }

// EmitLabelled is Emit with other labels for the calls of some IDs, by which their kernels can be found.
func (p *Program) EmitLabelled(ctx *mlir.Context, labels map[uint64]string) (*mlir.Module, error) {
	module := ctx.NewModule()
	e := emitter{Program: p, ctx: ctx, values: make([]mlir.Value, len(p.types)), labels: labels}
	b := std.On(module.Builder())
	block := b.Func("main", e.typesOf(p.main.args), e.typesOf(p.main.results), nil)
	e.function = block.Parent()
	e.body(b.In(block), &p.main, "func.return")
	return module, nil
}

func (e *emitter) typeOf(t gftensor.Type) mlir.Type {
	switch {
	case t.DType != 0:
		return t.MLIR(e.ctx)
	case len(t.Shape) == len(sizeType.Shape):
		return e.ctx.Index()
	}
	return gf.ObjectType.Get(e.ctx)
}

func (e *emitter) typesOf(values []value) []mlir.Type {
	types := make([]mlir.Type, len(values))
	for i, v := range values {
		types[i] = e.typeOf(e.types[v])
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
	b.Do(terminator, nil, e.inline(b, code, b.Block().Arguments())...)
}

// inline emits the instructions of a body on some arguments, and returns its results.
func (e *emitter) inline(b std.Builder, code *body, args []mlir.Value) []mlir.Value {
	for i, arg := range args {
		e.values[code.args[i]] = arg
	}
	for _, in := range code.instrs {
		b = e.at(b, in.site)
		var results []mlir.Value
		switch operands := e.lookUp(in.operands); {
		case in.control != nil:
			results = e.control(b, in.control, operands)
		case in.request != nil:
			results = e.request(b, *in.request, operands, e.typesOf(in.results))
		case in.collective != "":
			results = []mlir.Value{e.collective(b, in.collective, operands, e.typesOf(in.results)[0])}
		case in.grad != nil:
			results = e.grad(b, in.grad, operands, e.typesOf(in.results))
		case in.relation == gf.Tagged.Name:
			results = []mlir.Value{b.Op(in.relation, operands[0].Type(), operands...)}
		case in.relation != "":
			results = []mlir.Value{b.Op(in.relation, gf.RelationType.Get(e.ctx), operands...)}
			if in.class != "" {
				results[0].DefiningOp().SetAttr(gf.ClassAttr, e.ctx.StringAttr(in.class))
			}
		case in.apply != nil:
			results = e.apply(b, in.apply, operands, e.typesOf(in.results))
		default:
			results = []mlir.Value{in.op.Build(b.Builder, in.params, operands...)}
		}
		for i, result := range results {
			e.values[in.results[i]] = result
		}
	}
	return e.lookUp(code.results)
}

func (e *emitter) region(b std.Builder, region mlir.Region, code *body) {
	e.body(b.In(region.AddBlock(e.typesOf(code.args)...)), code, gf.Yield.Name)
}

func (e *emitter) apply(b std.Builder, a *apply, operands []mlir.Value, results []mlir.Type) []mlir.Value {
	groups := mlir.Groups{"relation": operands[:1]}
	operands = operands[1:]
	for i, name := range []string{"src", "dst", "edges", "params", "reducer_params"} {
		groups[name], operands = operands[:a.counts[i]], operands[a.counts[i]:]
	}
	attrs := std.Attrs{"label": e.ctx.StringAttr(e.label(a))}
	if a.schedule != (gfkernel.Forced{}) {
		attrs[gfkernel.ForcedAttr] = a.schedule.Attr(e.ctx)
	}
	if a.algebra != nil {
		attrs["reducer"] = e.ctx.SymbolRefAttr(e.reducer(b, a.algebra))
	} else {
		attrs["per_edge"] = mlir.IntAttr(e.ctx.I64(), int64(len(results)))
	}
	op := gf.Apply.Create(b.Builder, groups, results, attrs)
	e.region(b, op.Region(gf.EdgeRegion), &a.edge)
	if a.node != nil {
		e.region(b, op.Region(gf.NodeRegion), a.node)
	}
	return op.Results()
}

func (e *emitter) label(a *apply) string {
	for id, label := range e.labels {
		if id == a.id || e.lone {
			return label
		}
	}
	return a.name
}

// reducer defines an apply's algebra and returns its symbol.
func (e *emitter) reducer(b std.Builder, a *algebra) string {
	op := gf.DeclareReducer(b.Before(e.function), a.name, a.commutative)
	inner := emitter{Program: a.values, ctx: e.ctx, values: make([]mlir.Value, len(a.values.types))}
	for i := range a.regions {
		inner.region(b, op.Region(i), &a.regions[i])
	}
	return op.Attr("sym_name").Str()
}

func (e *emitter) grad(b std.Builder, g *grad, operands []mlir.Value, results []mlir.Type) []mlir.Value {
	n := (len(operands) - len(results)) / 2
	attrs := std.Attrs{"checkpoint": e.ctx.StringAttr(g.checkpoint)}
	if g.partial {
		attrs["partial"] = e.ctx.UnitAttr()
	}
	groups := mlir.Groups{"outputs": operands[:n], "cotangents": operands[n : 2*n], "inputs": operands[2*n:]}
	return gftensor.Grad.Create(b.Builder, groups, results, attrs).Results()
}
