package task

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gfstorage"
	"github.com/graphfold/graphfold/dialect/gftask"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// PlanDistributedTasks needs functions at the kernel stage, and leaves them on instances in the host's memory.
//
// Each halo becomes a pack, an exchange and an unpack, which is put off until its rows are needed. A launch that only
// gathers a halo is split: its interior runs while the ghosts travel. So is one that makes the rows of a halo_sum: its
// ghosts go first, and travel while the owned rows run. Exchanges start in the order of the text, as on every other rank.
var PlanDistributedTasks = mlir.Pass{
	Name: "gf-plan-distributed-tasks", Anchor: "builtin.module", DependsOn: append(std.Dialects(), "gf_task", "gf_storage"),
	Doc: "Pack, exchange and unpack each halo, and split launches so that rows compute while it travels",
	Run: func(module mlir.Operation, _ mlir.Options) error {
		d := &distributor{early: map[mlir.Operation]bool{}}
		return planEach(module, planner{space: gfstorage.Host, special: d.lower})
	},
}

// A distributor has what is on its way while the ops of a block are lowered.
type distributor struct {
	*planner
	// flights holds the exchanges that have not been unpacked, in order.
	flights []*flight
	// early holds the ops that have been lowered ahead of their turn.
	early map[mlir.Operation]bool
}

// A flight is the exchange of a gf.collective.
type flight struct {
	collective mlir.Operation
	part       mlir.Value
	reverse    bool
	// own has the rows that stay, unless those are in the result already.
	own, sent, received mlir.Value
}

// result returns the buffer that the flight fills.
func (f *flight) result() mlir.Value { return f.collective.Operand(1) }

func (d *distributor) lower(p *planner, s *scope, op mlir.Operation) bool {
	if d.planner = p; d.early[op] {
		return true
	}
	var needed []*flight
	for _, f := range d.flights {
		if slices.Contains(edit.Reads(op), f.result()) && !op.Is("memref.dim") {
			needed = append(needed, f)
		}
	}
	done := true
	if gfkernel.Launch.Is(op) && gathersOnly(op, needed) {
		d.splitAtBoundary(s, op, needed)
	} else if d.land(s, needed...); gf.Collective.Is(op) {
		d.collective(s, op)
	} else if returns := returnsOf(op); len(returns) > 0 {
		d.splitAtGhosts(s, op, returns)
	} else {
		done = false
	}
	// The terminator is not offered here, so what it takes has to land ahead of it.
	if next := op.Next(); next == op.Block().Terminator() {
		d.land(s, slices.DeleteFunc(slices.Clone(d.flights), func(f *flight) bool { return f.collective.Block() != op.Block() })...)
	}
	return done
}

func (d *distributor) collective(s *scope, op mlir.Operation) {
	from, kind := d.lowered[op.Operand(0)], gf.KindOf(op)
	if kind != gf.Extend && kind != gf.Return {
		d.move(s, gftask.AllReduce, mlir.Groups{"from": {from}, "to": {d.lowered[op.Operand(1)]}}, edit.CopyAttrs(op, "kind"))
		return
	}
	// The flight outlasts the collective, after which its operand may be released or handed on.
	f := d.depart(s, op, from)
	f.own = s.b.Op(gfstorage.Share.Name, from.Type(), from)
	d.ready[f.own] = d.ready[viewed(from)]
}

// move adds a task from one instance to another.
func (d *distributor) move(s *scope, def *mlir.OpDef, operands mlir.Groups, attrs std.Attrs) {
	reads := slices.Concat(operands["from"], operands["own"])
	operands["after"] = distinct(append(d.written(reads...), d.idle(s, operands["to"]...)...))
	task := def.Create(s.b.Builder, operands, anEvent(s.b.Context()), attrs)
	d.queued(s, task.Result(0), operands["after"], reads, operands["to"])
}

// instance makes room for some rows of a part, of the type of another instance.
func (d *distributor) instance(s *scope, like mlir.Type, part mlir.Value, rows string) mlir.Value {
	ctx := s.b.Context()
	return s.b.Op(gfstorage.Instance.Name, like, s.b.OpWith(gftask.Count.Name, std.Attrs{"rows": ctx.StringAttr(rows)}, ctx.Index(), part))
}

func (f *flight) direction(ctx *mlir.Context) std.Attrs {
	if f.reverse {
		return std.Attrs{"reverse": ctx.UnitAttr()}
	}
	return std.Attrs{}
}

// depart packs the rows that leave, and starts their exchange.
func (d *distributor) depart(s *scope, collective mlir.Operation, from mlir.Value) *flight {
	f := &flight{collective: collective, part: d.lowered[collective.Operand(2)], reverse: gf.KindOf(collective) == gf.Return}
	leaving, arriving := gftask.Sent, gftask.Ghosts
	if f.reverse {
		leaving, arriving = arriving, leaving
	}
	f.sent = d.instance(s, from.Type(), f.part, leaving)
	d.move(s, gftask.Pack, mlir.Groups{"from": {from}, "to": {f.sent}, "part": {f.part}}, f.direction(s.b.Context()))
	f.received = d.instance(s, from.Type(), f.part, arriving)
	d.move(s, gftask.Exchange, mlir.Groups{"from": {f.sent}, "to": {f.received}, "part": {f.part}}, f.direction(s.b.Context()))
	d.flights = append(d.flights, f)
	return f
}

// land unpacks some flights in full.
func (d *distributor) land(s *scope, flights ...*flight) {
	for _, f := range flights {
		d.unpack(s, f, f.direction(s.b.Context()))
	}
}

func (d *distributor) unpack(s *scope, f *flight, attrs std.Attrs) {
	operands := mlir.Groups{"from": {f.received}, "to": {d.lowered[f.result()]}, "part": {f.part}}
	if !f.own.IsNil() {
		operands["own"] = []mlir.Value{f.own}
	}
	d.move(s, gftask.Unpack, operands, attrs)
	for _, instance := range append(operands["own"], f.sent, f.received) {
		d.release(s, instance)
	}
	d.flights = slices.DeleteFunc(d.flights, func(other *flight) bool { return other == f })
}
