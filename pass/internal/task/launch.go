package task

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gfstorage"
	"github.com/graphfold/graphfold/dialect/gftask"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

func groups(launch mlir.Operation, names ...string) (operands []mlir.Value) {
	for _, name := range names {
		operands = append(operands, gfkernel.Launch.Group(launch, name)...)
	}
	return operands
}

func (p *planner) launch(s *scope, launch mlir.Operation) {
	p.start(s, launch, p.each(groups(launch, "inputs"), p.space), p.each(groups(launch, "outputs", "totals"), p.space))
}

// start adds the task of a launch on some instances, and returns its event.
func (p *planner) start(s *scope, launch mlir.Operation, reads, writes []mlir.Value) mlir.Value {
	ctx, sizes := launch.Context(), edit.Mapped(groups(launch, "rows", "sizes", "block"), p.lowered)
	after := distinct(append(p.written(reads...), p.idle(s, writes...)...))
	task := gftask.Launch.Create(s.b.Builder, mlir.Groups{"after": after, "sizes": sizes, "reads": reads, "writes": writes},
		anEvent(ctx), std.Attrs{"callee": ctx.SymbolRefAttr(p.outline(std.On(s.b.Before(p.host)), launch))})
	p.queued(s, task.Result(0), after, reads, writes)
	return task.Result(0)
}

// outline copies a launch into a function of its indices and then its buffers, and returns the name of that.
func (p *planner) outline(b std.Builder, launch mlir.Operation) string {
	ctx, name := b.Context(), p.kernels.Next(p.host)
	indices, buffers := groups(launch, "rows", "sizes", "block"), groups(launch, "inputs", "outputs", "totals")
	mark := launches.TaskAttr
	if p.space == gfstorage.Device {
		mark = launches.EntryAttr
	}
	body := b.Func(name, mlir.TypesOf(slices.Concat(indices, buffers)), nil, std.Attrs{mark: ctx.UnitAttr(), "sym_visibility": ctx.StringAttr("private")})
	b = b.In(body)
	// Operands go by position, since two may be one value.
	args, leading := body.Arguments(), len(groups(launch, "rows", "sizes"))
	operands := slices.Concat(args[:leading], args[len(indices):], args[leading:len(indices)])
	if rows := launch.Operand(0).DefiningOp(); rows.Is("arith.constant") {
		operands[0] = b.Clone(rows, nil).Result(0)
	}
	b.Clone(launch, nil).SetOperands(operands...)
	b.Do("func.return", nil)
	return name
}
