package program

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/service"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

func (e *emitter) request(b std.Builder, r request, operands []mlir.Value, results []mlir.Type) []mlir.Value {
	attrs := std.Attrs{"service": e.ctx.StringAttr(r.service), "place": mlir.IntAttr(e.ctx.I64(), int64(r.place))}
	if r.message != "" {
		attrs["message"] = e.ctx.StringAttr(r.message)
	}
	return b.Create(mlir.OpSpec{Name: r.op, Operands: operands, Results: results, Attrs: attrs}).Results()
}

func (e *emitter) control(b std.Builder, c *control, operands []mlir.Value) []mlir.Value {
	switch c.kind {
	case expr.Root:
		root := gf.Root.Create(b.Builder, mlir.Groups{"solution": operands}, mlir.TypesOf(operands), nil)
		for i := range c.bodies {
			e.region(b, root.Region(i), &c.bodies[i])
		}
		return root.Results()
	case expr.Repeat:
		return b.For(b.Index(0), operands[0], b.Index(1), operands[1:], func(b std.Builder, _ mlir.Value, state []mlir.Value) []mlir.Value {
			return e.inline(b, &c.bodies[0], state)
		})
	}
	// The loop carries the count of its steps first.
	limit, one := operands[0], b.Index(1)
	return b.While(slices.Concat([]mlir.Value{b.Index(0)}, operands[1:]), func(b std.Builder, state []mlir.Value) mlir.Value {
		holds := e.inline(b, &c.bodies[1], state[1:])[0]
		if c.kind == expr.While {
			e.request(b, request{op: gf.Require.Name, service: service.StepLimit, place: c.place}, []mlir.Value{holds, state[0], limit}, nil)
		}
		return b.And(b.Op("tensor.extract", e.ctx.I1(), holds), b.Less(state[0], limit))
	}, func(b std.Builder, state []mlir.Value) []mlir.Value {
		return append([]mlir.Value{b.Add(state[0], one)}, e.inline(b, &c.bodies[0], state[1:])...)
	})[1:]
}
