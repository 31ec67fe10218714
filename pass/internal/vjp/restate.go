package vjp

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/combine"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
	"github.com/graphfold/graphfold/pass/internal/sketch"
)

// passesOn reports whether a region yields its first arguments, in order, and has no others but the parameters.
func passesOn(region mlir.Region, params int) bool {
	args := region.First().Arguments()
	return slices.Equal(edit.Yielded(region), args[:len(args)-params])
}

// onlyAdds reports whether each row of an apply's results is the sum of a message.
func onlyAdds(apply mlir.Operation) bool {
	reducer, params := sketch.ReducerOf(apply), len(gf.Apply.Group(apply, "reducer_params"))
	return reducer.IsNil() || apply.Region(gf.NodeRegion).IsEmpty() &&
		passesOn(reducer.Region(gf.LiftRegion), params) && passesOn(reducer.Region(gf.FinalizeRegion), params) && allAdd(combine.OpsOf(reducer.Region(gf.CombineRegion)))
}

func allAdd(ops []*gftensor.Op) bool {
	return !slices.ContainsFunc(ops, func(op *gftensor.Op) bool { return op != gftensor.Add })
}

// A restatement is an apply on its way to ops that have derivatives.
type restatement struct {
	*deriver
	b                 gftensor.Builder
	original, reducer mlir.Operation
	relation          mlir.Value
	// constants are the reducer's parameters.
	constants []mlir.Value
}

// restate gives the results of an apply as one for each row's state, and a map for
// what follows. Unless the state is a sum, it is marked as the known value of
// something that has the same derivatives: a sum where that can be, or else a scan.
func (d *deriver) restate(b mlir.Builder, apply mlir.Operation) []mlir.Value {
	x := restatement{
		deriver: d, b: gftensor.Builder{Builder: b}, original: apply,
		reducer: sketch.ReducerOf(apply), relation: apply.Operand(0), constants: gf.Apply.Group(apply, "reducer_params"),
	}
	rows, perEdge, totals := gf.Parts(apply, apply.Results())
	var results []mlir.Value
	if len(rows) > 0 {
		results = x.finish(x.state())
	}
	if len(perEdge)+len(totals) > 0 {
		s := sketch.New(x.b.Builder)
		var y sketch.Yields
		_, y.PerEdge, y.Totals = gf.Parts(apply, s.Edge(apply))
		results = append(results, x.forward(x.made(s.Apply(x.relation, sketch.Reducer{}, y)))...)
	}
	return results
}

func (x *restatement) made(op mlir.Operation) []mlir.Value {
	edit.Describe(op, x.original)
	op.RemoveAttr(gfkernel.ForcedAttr)
	if gf.Apply.Is(op) && (x.checkpoint == gftensor.Recompute || !x.original.Attr("recomputed").IsNil()) {
		op.SetAttr("recomputed", op.Context().UnitAttr())
		edit.Note(op, "checkpoint=recompute: runs again for the gradient")
	}
	return op.Results()
}

// forward gives the original's forced schedule to the apply that does its work. What only a gradient needs has none.
func (x *restatement) forward(results []mlir.Value) []mlir.Value {
	if forced := x.original.Attr(gfkernel.ForcedAttr); !forced.IsNil() {
		results[0].DefiningOp().SetAttr(gfkernel.ForcedAttr, forced)
	}
	return results
}

func (x *restatement) rule(s *sketch.Sketch, region int, args ...mlir.Value) []mlir.Value {
	return s.Inline(x.reducer.Region(region), args, s.Args(sketch.Params, x.constants))
}

// lifted starts a function with the state of one edge.
func (x *restatement) lifted() (*sketch.Sketch, []mlir.Value) {
	s := sketch.New(x.b.Builder)
	messages, _, _ := gf.Parts(x.original, s.Edge(x.original))
	return s, x.rule(s, gf.LiftRegion, messages...)
}

func (x *restatement) sum(s *sketch.Sketch, terms []mlir.Value) []mlir.Value {
	return x.made(s.Apply(x.relation, x.reducers.Sum(x.b.Builder, terms), sketch.Yields{Messages: terms}))
}

func (x *restatement) detached(values []mlir.Value) []mlir.Value {
	return edit.Map(values, func(v mlir.Value) mlir.Value { return x.b.Apply("detach", v) })
}

// state returns each row's state.
func (x *restatement) state() []mlir.Value {
	s, lifted := x.lifted()
	ops := combine.OpsOf(x.reducer.Region(gf.CombineRegion))
	if allAdd(ops) {
		return x.forward(x.sum(s, lifted))
	}
	state := x.knownState()
	if state != nil {
		s.Discard()
	} else {
		state = x.forward(x.made(s.Apply(x.relation, x.reducers.Bare(x.b.Builder, x.original), sketch.Yields{Messages: lifted})))
	}
	floats := edit.Where(state, isFloat)
	var derived []mlir.Value
	switch {
	case !x.reducer.Region(gf.ShareRegion).IsEmpty():
		s, lifted = x.lifted()
		derived = x.sum(s, x.rule(s, gf.ShareRegion, slices.Concat(lifted, s.Args(sketch.Dst, x.detached(state)))...))
	case !slices.ContainsFunc(edit.Pick(ops, floats), combine.NeedsScan):
		derived = x.sharedByWinners(state, ops)
	default:
		derived = x.scanned(state[0])
	}
	for _, i := range floats {
		state[i] = x.b.Apply("known", derived[i], state[i])
	}
	return state
}

// knownState returns each row's state if all of it is among the results, and those are known as arguments. Otherwise it returns nil.
func (x *restatement) knownState() (state []mlir.Value) {
	finalize, node := x.reducer.Region(gf.FinalizeRegion), x.original.Region(gf.NodeRegion)
	args := finalize.First().Arguments()
	for _, arg := range args[:len(args)-len(x.constants)] {
		at := slices.Index(edit.Yielded(finalize), arg)
		if at >= 0 && !node.IsEmpty() {
			at = slices.Index(edit.Yielded(node), node.First().Arguments()[len(gf.Apply.Group(x.original, "dst"))+at])
		}
		if at < 0 {
			return nil
		}
		siblings := x.original.Block().Operations()
		mark := slices.IndexFunc(siblings, func(op mlir.Operation) bool {
			return gftensor.OpOf(op) == gftensor.Known && op.Operand(0) == x.original.Result(at) && op.Operand(1).DefiningOp().IsNil()
		})
		if mark < 0 {
			return nil
		}
		state = append(state, siblings[mark].Operand(1))
	}
	return state
}

// sharedByWinners states an extreme as the mean of the messages that reach it.
func (x *restatement) sharedByWinners(state []mlir.Value, ops []*gftensor.Op) []mlir.Value {
	extremes := slices.DeleteFunc(edit.Where(ops, combine.IsExtreme), func(i int) bool { return !isFloat(state[i]) })
	if len(extremes) == 0 {
		s, lifted := x.lifted()
		return x.sumOfFloats(s, lifted)
	}
	fixed := x.detached(state)
	s, lifted := x.lifted()
	ties := x.detached(x.sum(s, edit.Map(extremes, func(i int) mlir.Value {
		return s.Cast(s.Wins(lifted[i], s.Arg(sketch.Dst, fixed[i])), gftensor.TypeOf(state[i]).DType.Computed())
	})))
	s, lifted = x.lifted()
	for _, i := range extremes {
		lifted[i] = s.Where(s.Wins(lifted[i], s.Arg(sketch.Dst, fixed[i])), lifted[i], s.Scalar(gftensor.TypeOf(state[i]).DType, 0))
	}
	derived := x.sumOfFloats(s, lifted)
	for k, i := range extremes {
		derived[i] = x.b.Div(derived[i], x.b.Apply("maximum", ties[k], x.b.Scalar(gftensor.TypeOf(ties[k]).DType, 1)))
	}
	return derived
}

// sumOfFloats leaves nil for the terms that have no gradient.
func (x *restatement) sumOfFloats(s *sketch.Sketch, terms []mlir.Value) []mlir.Value {
	floats, sums := edit.Where(terms, isFloat), make([]mlir.Value, len(terms))
	for k, sum := range x.sum(s, edit.Pick(terms, floats)) {
		sums[floats[k]] = sum
	}
	return sums
}

// scanned states the reduction as a scan of each edge's stored state.
func (x *restatement) scanned(like mlir.Value) []mlir.Value {
	s, lifted := x.lifted()
	stored := x.made(s.Apply(x.relation, sketch.Reducer{}, sketch.Yields{PerEdge: lifted}))
	edit.Note(stored[0].DefiningOp(), "saved: each edge's state, since the reducer neither adds nor takes extremes")
	s = sketch.New(x.b.Builder)
	initial := s.Map(x.b.Rows(like), x.rule(s, gf.IdentityRegion), nil).Results()
	s = sketch.New(x.b.Builder)
	next := x.rule(s, gf.CombineRegion, slices.Concat(s.Args(sketch.Initial, initial), s.Args(sketch.Edges, stored))...)
	return x.made(s.Scan(x.relation, false, next, nil))
}

// finish returns the rows of the results, from the state.
func (x *restatement) finish(state []mlir.Value) []mlir.Value {
	node := x.original.Region(gf.NodeRegion)
	if node.IsEmpty() && passesOn(x.reducer.Region(gf.FinalizeRegion), len(x.constants)) {
		return state
	}
	s := sketch.New(x.b.Builder)
	results := x.rule(s, gf.FinalizeRegion, s.Args(sketch.Fields, state)...)
	if !node.IsEmpty() {
		results = s.Inline(node, s.Args(sketch.Fields, gf.Apply.Group(x.original, "dst")), results, s.Args(sketch.Params, gf.Apply.Group(x.original, "params")))
	}
	return x.made(s.Map(x.b.Rows(state[0]), results, nil))
}
