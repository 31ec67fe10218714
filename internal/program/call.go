package program

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
)

func (a *abstractor) call(c *expr.Call) {
	site, graph := c.Results[0].Site(), a.graphOf(c)
	op := &apply{name: c.Name, id: c.ID, schedule: c.Schedule, counts: [5]int{len(c.Src), len(c.Dst), len(c.Edge), len(c.Params)}}
	in := instr{apply: op, operands: []value{a.relation(graph, site)}, site: site}
	for _, field := range slices.Concat(c.Src, c.Dst, c.Edge) {
		v := a.get(field.Node, true)
		if field.Tagged {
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
		op.reducer, op.commutative, op.counts[4] = algebra.Name, algebra.Commutative, len(algebra.Params)
		for _, param := range algebra.Params {
			in.operands = append(in.operands, a.get(param, false))
		}
		for _, region := range algebra.Regions() {
			op.algebra = append(op.algebra, a.region(region, algebra.Params))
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
	var b body
	values := make(map[*expr.Node]value, len(r.Args)+len(captures)+len(r.Steps))
	lookUp := func(nodes []*expr.Node) []value {
		found := make([]value, len(nodes))
		for i, n := range nodes {
			found[i] = values[n]
		}
		return found
	}
	for _, arg := range slices.Concat(r.Args, captures) {
		values[arg] = a.addArgument(&b, arg.Type)
	}
	for _, step := range r.Steps {
		v := a.newValue(step.Node.Type)
		b.instrs = append(b.instrs, instr{op: step.Op, params: step.Params, operands: lookUp(step.Args), results: []value{v}, site: step.Node.Site()})
		values[step.Node] = v
	}
	b.results = lookUp(r.Results)
	return b
}
