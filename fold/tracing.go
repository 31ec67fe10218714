package fold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
)

// A tracing runs the functions of one call, which take tensors, for package expr, which knows only real nodes.
type tracing struct {
	kernel  *MessagePassing
	graph   *Graph
	perEdge bool
	// last is the layout of what the last function gave, and state that of the reducer's state.
	last, state layout
	// stacked says that the value of a softmax has its two parts along a last axis.
	stacked bool
}

func (tr *tracing) request(in Inputs) (expr.Request, error) {
	k := tr.kernel
	if err := k.check(in); err != nil {
		return expr.Request{}, err
	}
	if in.NData != nil {
		in.Src, in.Dst = in.NData, in.NData
	}
	src, srcErr := nodesOf(in.Src)
	dst, dstErr := nodesOf(in.Dst)
	edge, edgeErr := nodesOf(in.Edge)
	tr.graph = in.Graph
	own := in.Graph.builtIn
	r := expr.Request{
		Name: cmp.Or(k.Name, "kernel"), Graph: in.Graph.relation, Tagged: own.tagged,
		Src: own.src.With(src...), Dst: own.dst.With(dst...), Edge: own.edge.With(edge...),
		Message: tr.message, Refine: tr.reducer, PerEdge: tr.perEdge, Observer: &k.watch, Schedule: k.Schedule.forced(),
	}
	if k.Node != nil || k.NodeTuple != nil || k.NodeOfTuple != nil {
		r.Update = tr.update
	}
	return r, cmp.Or(srcErr, dstErr, edgeErr)
}

func nodesOf(data Data) (expr.Fields, error) {
	nodes := make(expr.Fields, 0, len(data))
	for name, t := range data {
		if err := t.Err(); err != nil {
			return nil, err
		}
		if strings.Contains(name, "\x00") {
			return nil, fault.Value("the field name %q holds a zero byte", name)
		}
		if nodes = append(nodes, expr.Field{Name: name, Node: t.node}); t.imag != nil {
			nodes = append(nodes, expr.Field{Name: name + imagSuffix, Node: t.imag})
		}
	}
	return nodes, nil
}

func (tr *tracing) give(results ...*Tensor) (nodes []*expr.Node, err error) {
	nodes, tr.last, err = flatten(results)
	return nodes, err
}

func (tr *tracing) message(src, dst, edge expr.Fields) ([]*expr.Node, error) {
	k := tr.kernel
	edge, err := tr.graph.builtIn.extend(src, dst, edge)
	if err != nil {
		return nil, err
	}
	if k.Edge != nil {
		return tr.give(k.Edge(Fields{"src", src}, Fields{"dst", dst}, Fields{"edge", edge}))
	}
	messages := k.EdgeTuple(Fields{"src", src}, Fields{"dst", dst}, Fields{"edge", edge})
	if !tr.perEdge && k.Reducer == OnlineSoftmax() && len(messages) == 2 && messages[1].isComplex() {
		z := messages[1].parts()
		messages, tr.stacked = []*Tensor{messages[0], Stack([]*Tensor{z.re, z.im}, -1)}, true
	}
	return tr.give(messages...)
}

// aggregate returns what the reducer gave, for one row or for all.
func (tr *tracing) aggregate(nodes []*expr.Node) []*Tensor {
	if tr.stacked {
		both := &Tensor{node: nodes[0]}
		return []*Tensor{pair(both.Index(Ellipsis, 0), both.Index(Ellipsis, 1))}
	}
	return tr.last.tensors(nodes)
}

func (tr *tracing) update(dst expr.Fields, aggregate []*expr.Node) ([]*expr.Node, error) {
	switch k, fields, totals := tr.kernel, (Fields{"dst", dst}), tr.aggregate(aggregate); {
	case k.NodeOfTuple != nil:
		return tr.give(k.NodeOfTuple(fields, totals)...)
	case len(totals) > 1:
		return nil, fault.Type("the reducer gives %d values; take them with NodeOfTuple", len(totals))
	case k.NodeTuple != nil:
		return tr.give(k.NodeTuple(fields, totals[0])...)
	default:
		return tr.give(k.Node(fields, totals[0]))
	}
}

// reducer returns the kernel's reducer for the messages that its edge function gave.
func (tr *tracing) reducer() (expr.Reducer, error) {
	r := tr.kernel.Reducer
	if r.rules != nil {
		return tr.custom(r.name, *r.rules)
	}
	resolved, err := r.resolve()
	switch {
	case err != nil || !slices.Contains(tr.last, true):
		if r == OnlineSoftmax() {
			tr.last = layout{false}
		}
	case r == Prod():
		return tr.custom(r.name, products(len(tr.last)))
	case r.name == "mean" && resolved.Empty.Float != 0:
		err = fault.Type("the mean of complex messages takes only 0 for empty rows")
	case r.name != "mean" && r != Sum():
		err = fault.Type("%s needs an order, which complex numbers lack", r.name)
	}
	return resolved, err
}

func products(count int) Rules {
	return Rules{
		Commutative: true,
		Identity:    func() []Operand { return slices.Repeat([]Operand{1}, count) },
		Combine: func(left, right []*Tensor) (state []Operand) {
			for i := range left {
				state = append(state, left[i].Mul(right[i]))
			}
			return state
		},
	}
}

func (tr *tracing) custom(name string, rules Rules) (expr.Reducer, error) {
	if rules.Identity == nil || rules.Combine == nil {
		return expr.Reducer{}, fault.Type("the reducer %s needs both an identity and a combine", name)
	}
	return expr.Reducer{Name: name, Custom: &expr.Rules{
		Commutative: rules.Commutative,
		Lift:        tr.freeRule(rules.Lift, &tr.last, &tr.state),
		Finalize:    tr.freeRule(rules.Finalize, &tr.state, &tr.last),
		Identity:    func([]*expr.Node) ([]expr.Operand, error) { return tr.state.operands("identity", rules.Identity()) },
		Combine: func(both []*expr.Node) ([]expr.Operand, error) {
			half := len(both) / 2
			return tr.state.operands("combine", rules.Combine(tr.state.tensors(both[:half]), tr.state.tensors(both[half:])))
		},
	}}, nil
}

// freeRule adapts a function, or nil for none, whose results set a layout.
func (tr *tracing) freeRule(function func([]*Tensor) []Operand, takes, gives *layout) expr.Rule {
	return func(args []*expr.Node) ([]expr.Operand, error) {
		var results []Operand
		if tensors := takes.tensors(args); function != nil {
			results = function(tensors)
		} else {
			results = operandsOf(tensors)
		}
		*gives = make(layout, len(results))
		for i, result := range results {
			(*gives)[i] = isComplex(result)
		}
		return gives.operands("lift", results)
	}
}
