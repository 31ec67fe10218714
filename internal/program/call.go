package program

import (
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/relation"
)

// call adds an apply. Whatever it reads of a call on a stored graph must also be in description.call, or in isLone.
func (a *abstractor) call(c *expr.Call) {
	site, graph := c.Results[0].Site(), a.graphOf(c)
	op := &apply{name: c.Name, id: c.ID, schedule: c.Schedule, counts: [5]int{len(c.Src), len(c.Dst), len(c.Edge), len(c.Params)}}
	in := instr{apply: op, operands: append(make([]value, 0, 8), a.relation(graph, site)), site: site}
	part, onPart := c.Graph.(*relation.Part)
	a.distributed = a.distributed || onPart
	for field := range c.Fields {
		v := a.get(field.Node, true)
		if onPart && len(in.operands) <= len(c.Src) {
			v = a.extended(v, part, site)
		} else if field.Tagged {
			v = a.tagged(v, graph, site)
		} else if field.Name == expr.Position && home(graph) != nil {
			// The edges of a Found are not counted, so only an iota that is never stored can number them.
			v = a.emit(gftensor.Iota, gftensor.Params{}, nil, form{field.Node, true})
		}
		in.operands = append(in.operands, v)
	}
	for _, param := range c.Params {
		in.operands = append(in.operands, a.get(param, false))
	}
	if algebra := c.Algebra; algebra != nil {
		op.algebra, op.counts[4] = algebraOf(algebra), len(algebra.Params)
		for _, param := range algebra.Params {
			if algebra.Shared != nil { // The program must not depend on whether two calls have equal numbers.
				in.operands = append(in.operands, a.data(form{param, false}))
			} else {
				in.operands = append(in.operands, a.get(param, false))
			}
		}
	}
	op.edge = a.region(&c.Message, c.Params)
	if c.Update != nil {
		node := a.region(c.Update, c.Params)
		op.node = &node
	}
	for _, result := range c.Results {
		a.computed[result] = a.newValue(typeIn(form{result, true}))
		in.results = append(in.results, a.computed[result])
	}
	a.add(in)
}

// region makes the captures into trailing arguments.
func (a *abstractor) region(r *expr.Region, captures []*expr.Node) body {
	b := body{args: make([]value, 0, len(r.Args)+len(captures)), instrs: make([]instr, 0, len(r.Steps))}
	values := make(map[*expr.Node]value, len(r.Args)+len(captures)+len(r.Steps))
	lookUp := func(nodes []*expr.Node) []value {
		found := make([]value, len(nodes))
		for i, n := range nodes {
			found[i] = values[n]
		}
		return found
	}
	for _, group := range [...][]*expr.Node{r.Args, captures} {
		for _, arg := range group {
			values[arg] = a.addArgument(&b, arg.Type)
		}
	}
	for _, step := range r.Steps {
		v := a.newValue(step.Node.Type)
		b.instrs = append(b.instrs, instr{op: step.Op, params: step.Params, operands: lookUp(step.Args), results: []value{v}, site: step.Node.Site()})
		values[step.Node] = v
	}
	b.results = lookUp(r.Results)
	return b
}
