package task

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftask"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// insides returns the ops in a launch that use one of its buffers.
func insides(launch mlir.Operation, buffer mlir.Value) (users []mlir.Operation) {
	for i, operand := range launch.Operands() {
		if operand == buffer {
			users = append(users, launch.Region(0).First().Argument(i).Users()...)
		}
	}
	return users
}

// usedOnlyBy reports whether nothing but two ops reads or writes the elements of a buffer.
func usedOnlyBy(buffer mlir.Value, first, second mlir.Operation) bool {
	return !slices.ContainsFunc(buffer.Users(), func(user mlir.Operation) bool {
		return user != first && user != second && !user.Is("memref.dealloc") && !user.Is("memref.dim")
	})
}

// A launch with totals stays whole, since its blocks of rows must.
func isDivisible(op mlir.Operation) bool {
	return gfkernel.Launch.Is(op) && len(groups(op, "totals")) == 0
}

// gathersOnly reports whether a launch reads some halos, all of one part, and only at the sources of its rows' edges.
// Only the part's own relation has sources in an extended buffer, so the launch's rows are then the part's.
func gathersOnly(launch mlir.Operation, flights []*flight) bool {
	return len(flights) > 0 && isDivisible(launch) && !slices.ContainsFunc(flights, func(f *flight) bool {
		users := insides(launch, f.result())
		return f.reverse || f.part != flights[0].part || len(users) == 0 ||
			slices.ContainsFunc(users, func(user mlir.Operation) bool { return launches.GatheredThrough(user).IsNil() })
	})
}

// splitAtBoundary runs the interior on the owned buffers themselves, and the boundary once the ghosts have come.
func (d *distributor) splitAtBoundary(s *scope, launch mlir.Operation, flights []*flight) {
	// Reaching back over the edges of earlier rows could lead the interior to a ghost, beyond the owned buffer.
	for _, fold := range edit.All(launch, gfkernel.Fold.Is) {
		fold.RemoveAttr("adjoins")
	}
	callee, owned := d.outline(std.On(s.b.Before(d.host)), launch), map[mlir.Value]mlir.Value{}
	for _, f := range flights {
		owned[d.lowered[f.result()]] = f.own
	}
	d.launchRows(s, launch, callee, flights[0].part, gftask.Interior, owned)
	for _, f := range flights {
		attrs := std.Attrs{}
		if usedOnlyBy(f.result(), f.collective, launch) {
			attrs[gftask.Border] = s.b.Context().UnitAttr()
		}
		d.unpack(s, f, attrs)
	}
	d.launchRows(s, launch, callee, flights[0].part, gftask.Boundary, nil)
}

// returnsOf returns the halo_sums, all of one part, that alone read the rows of a launch, and come before any other collective.
func returnsOf(launch mlir.Operation) (returns []mlir.Operation) {
	if !isDivisible(launch) {
		return nil
	}
	for op := launch.Next(); !op.IsNil() && !edit.IsLoop(op); op = op.Next() {
		if !gf.Collective.Is(op) {
			continue
		}
		from, part := op.Operand(0), op.Operand(op.NumOperands()-1)
		notOfRow := func(store mlir.Operation) bool { return store.Operand(2) != launch.Region(0).First().Argument(0) }
		if gf.KindOf(op) != gf.Return || !part.IsArgument() || len(returns) > 0 && part != returns[0].Operand(2) ||
			!slices.Contains(groups(launch, "outputs"), from) || !usedOnlyBy(from, launch, op) || slices.ContainsFunc(insides(launch, from), notOfRow) ||
			!op.Operand(1).DefiningOp().Is("memref.alloc") {
			break
		}
		returns = append(returns, op)
	}
	return returns
}

// splitAtGhosts runs the ghost rows and sends them home, and then runs the owned rows straight into the results.
func (d *distributor) splitAtGhosts(s *scope, launch mlir.Operation, returns []mlir.Operation) {
	callee, part := d.outline(std.On(s.b.Before(d.host)), launch), d.lowered[returns[0].Operand(2)]
	d.launchRows(s, launch, callee, part, gftask.Ghosts, nil)
	results := map[mlir.Value]mlir.Value{}
	for _, collective := range returns {
		extended, result := d.lowered[collective.Operand(0)], collective.Operand(1)
		d.depart(s, collective, extended)
		d.lowered[result] = d.instance(s, extended.Type(), part, gftask.Owned)
		results[extended], d.early[collective], d.early[result.DefiningOp()] = d.lowered[result], true, true
	}
	d.launchRows(s, launch, callee, part, gftask.Owned, results)
}

// launchRows adds a task for some rows of a launch, with stand-ins for some of its instances.
func (d *distributor) launchRows(s *scope, launch mlir.Operation, callee string, part mlir.Value, rows string, standIns map[mlir.Value]mlir.Value) {
	ctx := launch.Context()
	instances := func(group string) []mlir.Value {
		return edit.Mapped(edit.Mapped(groups(launch, group), d.lowered), standIns)
	}
	sizes, reads, writes := edit.Mapped(groups(launch, "rows", "sizes"), d.lowered), instances("inputs"), instances("outputs")
	after := distinct(append(d.written(reads...), d.idle(s, writes...)...))
	task := gftask.LaunchRows.Create(s.b.Builder, mlir.Groups{"part": {part}, "after": after, "sizes": sizes, "reads": reads, "writes": writes},
		anEvent(ctx), std.Attrs{"callee": ctx.SymbolRefAttr(callee), "rows": ctx.StringAttr(rows)})
	d.queued(s, task.Result(0), after, reads, writes)
}
