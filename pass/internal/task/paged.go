package task

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gfstorage"
	"github.com/graphfold/graphfold/dialect/gftask"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
	"github.com/graphfold/graphfold/pass/internal/transform"
)

// PlanPagedTasks needs functions at the kernel stage. It leaves functions on instances, all on disk between
// launches, and for each launch a function that holds it. New launches have no schedule.
//
// A launch over rows, or over their stored edges, runs a page at a time, on windows of its buffers. If its folds commute, it
// gets a second form that keeps each row's state and takes the sources a block at a time. Any other launch has its buffers whole.
var PlanPagedTasks = mlir.Pass{
	Name: "gf-plan-paged-tasks", Anchor: "builtin.module", DependsOn: append(std.Dialects(), "gf_task", "gf_storage"),
	Doc: "Keep buffers on disk, and run each launch a page of rows at a time",
	Run: func(module mlir.Operation, _ mlir.Options) error {
		return planEach(module, planner{space: gfstorage.Disk, servicesInSpace: []string{transform.ResampleService}, special: pageLaunch})
	},
}

func pageLaunch(p *planner, s *scope, op mlir.Operation) bool {
	if !gfkernel.Launch.Is(op) {
		return false
	}
	if a, pageable := accessOf(op); pageable && !gfkernel.HasOneRow(op) {
		p.launchInPages(s, a)
	} else {
		p.launchWhole(s, op)
	}
	return true
}

func (p *planner) launchWhole(s *scope, launch mlir.Operation) {
	ctx := launch.Context()
	if !gfkernel.HasOneRow(launch) || slices.ContainsFunc(groups(launch, "outputs"), isDynamic) {
		edit.Note(launch, "not paged: its tensors must fit in the budget")
	}
	reads, homes := p.each(groups(launch, "inputs"), gfstorage.Host), p.each(groups(launch, "outputs", "totals"), gfstorage.Disk)
	writes := edit.Map(homes, func(home mlir.Value) mlir.Value { return instanceLike(s.b.Builder, home, gfstorage.Host) })
	done := p.start(s, launch, reads, writes)
	for i, home := range homes {
		after := distinct(append(p.idle(s, home), done))
		transfer := gfstorage.Transfer.Create(s.b.Builder, mlir.Groups{"from": {writes[i]}, "to": {home}, "after": after}, anEvent(ctx), nil)
		p.queued(s, transfer.Result(0), after, writes[i:i+1], homes[i:i+1])
		p.release(s, writes[i])
	}
}

func isDynamic(buffer mlir.Value) bool {
	held, _ := gfstorage.Held(buffer.Type())
	return held.Shape.IsDynamic()
}

func (p *planner) launchInPages(s *scope, a *access) {
	near, ctx := s.b.Before(p.host), s.b.Context()
	if a.isBlockable() {
		edit.Note(a.launch, "paged: by rows, or with the sources in blocks if a page's lie all over")
	} else {
		edit.Note(a.launch, "paged: by rows")
	}
	plain := wholeRow(a, near)
	operands, reads, writes := p.pagedOperands(s, plain)
	operands["after"] = distinct(append(p.written(reads...), p.idle(s, writes...)...))
	pages := gftask.Pages.Create(s.b.Builder, operands, anEvent(ctx), nil)
	outside := &pageRegion{planner: p, access: a, b: s.b}
	args := gftask.PageArguments(ctx, slices.Concat(operands["offsets"], operands["tables"]))
	page := outside.inside(pages.Region(0), args)
	page.launch(plain)
	page.end()
	if a.isBlockable() {
		outside.inside(pages.Region(1), args).fillBlocked(near)
	}
	p.queued(s, pages.Result(0), operands["after"], reads, writes)
}

// pagedOperands returns those of the gf_task.pages for a kernel, and the instances that its pages read and write.
func (p *planner) pagedOperands(s *scope, k *pageKernel) (operands mlir.Groups, reads, writes []mlir.Value) {
	onDisk := func(arg mlir.Value) mlir.Value { return p.in(k.outer(arg), gfstorage.Disk) }
	operands = mlir.Groups{"rows": {p.lowered[k.launch.Operand(0)]}, "tables": edit.Map(k.tables, onDisk)}
	switch {
	case !k.offsets.IsNil():
		operands["offsets"] = []mlir.Value{onDisk(k.offsets)}
	case isOperand(k.degree):
		operands["degree"] = []mlir.Value{onDisk(k.degree)}
	case !k.degree.IsNil():
		operands["degree"] = s.b.Clone(k.degree.DefiningOp(), nil).Results()
	}
	if !k.count.IsNil() {
		operands["edges"] = []mlir.Value{onDisk(k.count)}
	} else if !k.degree.IsNil() {
		operands["edges"] = []mlir.Value{s.b.Mul(operands["rows"][0], operands["degree"][0])}
	}
	reads = slices.Concat(operands["offsets"], operands["tables"])
	for _, o := range edit.Pick(k.operands, k.grouped("inputs")) {
		switch o.source {
		case asItIs:
			reads = append(reads, p.in(k.outer(o.of), gfstorage.Host))
		case inWindow:
			reads = append(reads, onDisk(o.of))
		}
	}
	return operands, reads, p.each(groups(k.launch, "outputs", "totals"), gfstorage.Disk)
}

func (r *pageRegion) fillBlocked(near mlir.Builder) {
	for _, fold := range r.loops {
		if fold.NumResults() > 0 {
			r.launch(startFold(r.access, near, fold))
		}
		r.launchInBlocks(foldTile(r.access, near, fold))
	}
	r.writeBack()
	if finish := finishRow(r.access, near); finish != nil {
		r.launch(finish)
	}
	r.end()
}
