package program

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/relation"
	"github.com/graphfold/graphfold/internal/rt"
)

// A form is a node with its leading size dynamic or static. A size is static
// only where it meets a feature axis.
type form struct {
	node    *expr.Node
	dynamic bool
}

type abstractor struct {
	*Program
	arguments []rt.Argument
	computed  map[*expr.Node]value
	forms     map[form]value
	relations map[*relation.Stored]value
}

// Abstract returns the program that gives the outputs, and the arguments to run
// it on. Every node that the steps read but do not define must have its value.
func Abstract(steps []expr.Step, outputs []*expr.Node) (*Program, []rt.Argument) {
	a := abstractor{
		Program:  new(Program),
		computed: map[*expr.Node]value{}, forms: map[form]value{}, relations: map[*relation.Stored]value{},
	}
	for _, step := range steps {
		if step.Call == nil {
			a.tensorOp(step)
		} else if step.Node == step.Call.Results[0] {
			a.call(step.Call)
		}
	}
	for _, output := range outputs {
		a.main.results = append(a.main.results, a.computed[output])
	}
	return a.Program, a.arguments
}

func typeIn(f form) gftensor.Type {
	if f.dynamic {
		return f.node.Row().Rows(gftensor.Dynamic)
	}
	return f.node.Type
}

func (a *abstractor) newValue(t gftensor.Type) value {
	a.types = append(a.types, t)
	return len(a.types) - 1
}

func (a *abstractor) addArgument(to *body, t gftensor.Type) value {
	v := a.newValue(t)
	to.args = append(to.args, argument{v, t})
	return v
}

func (a *abstractor) input(t gftensor.Type, data *rt.Buffer, size int64) value {
	a.arguments = append(a.arguments, rt.Argument{Buffer: data, Size: size})
	return a.addArgument(&a.main, t)
}

func (a *abstractor) size(n int64) value { return a.input(gftensor.Type{}, nil, n) }

// get returns a node in the wanted form.
func (a *abstractor) get(n *expr.Node, dynamic bool) value {
	wanted := form{n, dynamic}
	v, ok := a.forms[wanted]
	if ok {
		return v
	}
	switch v, ok = a.computed[n]; {
	case !ok && dynamic:
		v = a.input(typeIn(wanted), n.State().Data, n.Shape[0])
	case !ok:
		v = a.input(n.Type, n.State().Data, 0)
	case a.types[v].Shape.IsDynamic() != dynamic:
		v = a.emit(gftensor.Reshape, gftensor.Params{}, []value{v}, wanted)
	}
	a.forms[wanted] = v
	return v
}

// naturallyDynamic tells which form of a node needs no conversion.
func (a *abstractor) naturallyDynamic(n *expr.Node) bool {
	if v, ok := a.computed[n]; ok {
		return a.types[v].Shape.IsDynamic()
	}
	return len(n.Shape) > 0
}

// sharesRows reports whether an operand's leading axis is the result's.
func sharesRows(operand, result *expr.Node) bool {
	return len(result.Shape) > 0 && len(operand.Shape) == len(result.Shape) && operand.Shape[0] == result.Shape[0]
}

func (a *abstractor) tensorOp(step expr.Step) {
	n := step.Node
	dynamic := len(n.Shape) > 0
	var operands []value
	switch {
	case step.Op == gftensor.Constant:
		dynamic = false
	case step.Op == gftensor.Reshape:
		// Without elements, equal row lengths would not mean equal row counts.
		from := a.naturallyDynamic(step.Args[0]) && step.Args[0].Row().Shape.Elements() > 0
		dynamic, operands = dynamic && from, []value{a.get(step.Args[0], from)}
	case step.Op.Kind == gftensor.Reduction:
		from := a.naturallyDynamic(step.Args[0])
		dynamic, operands = from && step.Params.Axes[0] != 0, []value{a.get(step.Args[0], from)}
	default:
		if step.Op.Kind == gftensor.Pointwise {
			dynamic = slices.ContainsFunc(step.Args, func(arg *expr.Node) bool { return sharesRows(arg, n) && a.naturallyDynamic(arg) })
		}
		for _, arg := range step.Args {
			operands = append(operands, a.get(arg, dynamic && sharesRows(arg, n)))
		}
	}
	a.computed[n] = a.emit(step.Op, step.Params, operands, form{n, dynamic})
}

func (a *abstractor) emit(op *gftensor.Op, p gftensor.Params, operands []value, result form) value {
	t := typeIn(result)
	if op.Kind == gftensor.Structural {
		p.Shape = t.Shape
		var types []gftensor.Type
		for _, operand := range operands {
			types = append(types, a.types[operand])
		}
		if op.NeedsSize(types, t.Shape) {
			operands = append(operands, a.size(result.node.Shape[0]))
		}
	}
	v := a.newValue(t)
	a.main.instrs = append(a.main.instrs, instr{op: op, params: p, operands: operands, results: []value{v}, site: result.node.Site()})
	return v
}

// relation passes the edge order only if there is one. Operands: source count, offsets, sources, order.
func (a *abstractor) relation(g *relation.Stored, site *expr.Site) value {
	if v, ok := a.relations[g]; ok {
		return v
	}
	indices := gftensor.Type{Shape: gftensor.Shape{gftensor.Dynamic}, DType: gftensor.Int32}
	if g.Wide {
		indices.DType = gftensor.Int64
	}
	operands := []value{a.size(g.NumSrc), a.input(indices, g.Offsets, g.NumDst+1), a.input(indices, g.Sources, g.NumEdges)}
	if g.Order != nil {
		operands = append(operands, a.input(indices, g.Order, g.NumEdges))
	}
	v := a.newValue(gftensor.Type{})
	a.main.instrs = append(a.main.instrs, instr{relation: true, operands: operands, results: []value{v}, site: site})
	a.relations[g] = v
	return v
}

func (a *abstractor) call(c *expr.Call) {
	site, algebra := c.Results[0].Site(), c.Algebra
	op := &apply{
		name: c.Name, reducer: algebra.Name, commutative: algebra.Commutative,
		counts: [5]int{len(c.Src), len(c.Dst), len(c.Edge), len(c.Params), len(algebra.Params)},
	}
	in := instr{apply: op, operands: []value{a.relation(c.Graph, site)}, site: site}
	for _, field := range slices.Concat(c.Src, c.Dst, c.Edge) {
		in.operands = append(in.operands, a.get(field.Node, true))
	}
	for _, param := range slices.Concat(c.Params, algebra.Params) {
		in.operands = append(in.operands, a.get(param, false))
	}
	for i, region := range []*expr.Region{&algebra.Identity, &algebra.Lift, &algebra.Combine, &algebra.Finalize} {
		op.algebra[i] = a.region(region, algebra.Params)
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
	a.main.instrs = append(a.main.instrs, in)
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

// Identity returns the program of a tensor that was given as data.
func Identity(n *expr.Node) *Program {
	a := abstractor{Program: new(Program), forms: map[form]value{}}
	a.main.results = []value{a.get(n, len(n.Shape) > 0)}
	return a.Program
}
