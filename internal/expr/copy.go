package expr

import (
	"cmp"
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
)

// A copier records steps again on other inputs. It maps each input, and each node that it has copied, to its stand-in.
type copier map[*Node]*Node

func substituted(nodes []*Node, by map[*Node]*Node) []*Node {
	found := make([]*Node, len(nodes))
	for i, n := range nodes {
		found[i] = cmp.Or(by[n], n)
	}
	return found
}

func (c copier) node(n *Node, def *Def) *Node {
	twin := newNode(n.Type, n.scope, &State{Def: def})
	twin.tracked, twin.leaf, twin.drawn, twin.drawnOnce = n.tracked, n.leaf, n.drawn, n.drawnOnce
	if twin.device = n.device; def != nil {
		twin.body, twin.spread = innermost(def.Args), n.spread|spreadOf(def.Args)&communicates
	}
	twin.site.Store(n.Site())
	c[n] = twin
	return twin
}

// dependents copies those of some steps that depend on a node with a stand-in.
func (c copier) dependents(steps []Step) (copies []Step) {
	for i, step := range steps {
		if step.Begins() && slices.ContainsFunc(step.Args, func(arg *Node) bool { return c[arg] != nil }) {
			copies = append(copies, c.steps(steps[i:][:max(len(step.Siblings()), 1)])...)
		}
	}
	return copies
}

// steps copies steps in order. Those of a gradient that are not among them stay as they are.
func (c copier) steps(steps []Step) []Step {
	copies := make([]Step, len(steps))
	var def *Def
	for i, step := range steps {
		if step.Begins() {
			def = c.def(step.Def)
		}
		if copies[i] = (Step{c.node(step.Node, def), def}); def.Op == nil {
			*def.results() = append(*def.results(), copies[i].Node)
		}
	}
	return copies
}

// def leaves the list of results empty.
func (c copier) def(d *Def) *Def {
	twin := &Def{Op: d.Op, Params: d.Params, Args: substituted(d.Args, c), Checks: slices.Clone(d.Checks), Moves: d.Moves, extent: d.extent}
	for i, check := range d.Checks {
		twin.Checks[i].Index = cmp.Or(c[check.Index], check.Index)
	}
	switch {
	case d.Call != nil:
		twin.Call = c.call(*d.Call)
	case d.Grad != nil:
		twin.Grad = c.grad(*d.Grad)
	case d.Compound != nil:
		twin.Compound = c.compound(*d.Compound)
	}
	return twin
}

func (c copier) compound(twin Compound) *Compound {
	twin.Operands, twin.Bodies, twin.Results = substituted(twin.Operands, c), slices.Clone(twin.Bodies), nil
	for i, original := range twin.Bodies {
		body := &Body{serial: serials.Add(1)}
		for _, arg := range original.Args {
			c[arg] = body.argument(arg.Type)
		}
		body.Steps = c.steps(original.Steps)
		body.Results, twin.Bodies[i] = substituted(original.Results, c), body
		body.closed.Store(true)
	}
	return &twin
}

func (c copier) grad(g Grad) *Grad {
	g.Outputs, g.Cotangents, g.Inputs = substituted(g.Outputs, c), substituted(g.Cotangents, c), substituted(g.Inputs, c)
	g.Steps, g.Results = slices.Clone(g.Steps), nil
	for i, step := range g.Steps {
		if twin := c[step.Node]; twin != nil && twin.State().Def != nil {
			g.Steps[i] = Step{twin, twin.State().Def}
		}
	}
	return &g
}

func (c copier) call(call Call) *Call {
	if found, ok := call.Graph.(Found); ok {
		found.Source = cmp.Or(c[found.Source], found.Source)
		call.Graph = found
	}
	for _, group := range []*[]Field{&call.Src, &call.Dst, &call.Edge} {
		*group = slices.Clone(*group)
		for i, field := range *group {
			(*group)[i].Node = cmp.Or(c[field.Node], field.Node)
		}
	}
	call.Message = *c.region(&call.Message, call.Params)
	call.Update = c.region(call.Update, call.Params)
	call.Params, call.Results = substituted(call.Params, c), nil
	if call.Algebra != nil && call.Algebra.Shared == nil {
		a := *call.Algebra
		for _, region := range []*Region{&a.Identity, &a.Lift, &a.Combine, &a.Finalize} {
			*region = *c.region(region, a.Params)
		}
		a.Share, a.Params = c.region(a.Share, a.Params), substituted(a.Params, c)
		call.Algebra = &a
	}
	return &call
}

func (c copier) region(r *Region, captures []*Node) *Region {
	if r == nil {
		return nil
	}
	inner := make(copier, len(captures)+len(r.Steps))
	for _, n := range captures {
		inner[n] = c[n]
	}
	steps := inner.steps(r.Steps)
	return &Region{Args: r.Args, Steps: steps, Results: substituted(r.Results, inner)}
}

// Rescheduled returns the results of a copy of a pending call, which has another schedule and no observer.
func (c *Call) Rescheduled(schedule gfkernel.Forced) []*Node {
	steps := make([]Step, len(c.Results))
	for i, result := range c.Results {
		steps[i] = Step{result, result.State().Def}
	}
	twin := copier{}.steps(steps)[0].Call
	twin.Schedule, twin.Observer = schedule, nil
	return twin.Results
}
