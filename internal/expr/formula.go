package expr

import (
	"slices"
	"sync/atomic"

	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/rt"
)

// A Formula is the work that leads from some inputs to some outputs. It holds the data of neither, so that
// another library's autograd can keep those. Unlike a Tape, it repeats its draws.
type Formula struct {
	inputs, outputs []*Node
	// views are other nodes that had the data of an input, with the position of that.
	views map[*Node]int
	steps []Step
}

// NewFormula needs inputs that have values, and outputs that have none yet.
func NewFormula(inputs, outputs []*Node) (*Formula, error) {
	f, c, owners := &Formula{views: map[*Node]int{}}, copier{}, map[*rt.Buffer]int{}
	for i, input := range inputs {
		if input.State().Data == nil {
			return nil, fault.Value("input %d of a formula has no value", i)
		}
		f.inputs, owners[input.State().Data] = append(f.inputs, c.node(input, nil)), i
	}
	steps := collect(outputs, func(n *Node) *Def {
		if c[n] != nil {
			return nil
		}
		return n.definition()
	})
	for _, n := range reached(outputs, steps) {
		if at, isView := owners[n.State().Data]; isView && c[n] == nil && n.definition() == nil {
			f.views[c.node(n, nil)] = at
		}
	}
	f.steps = c.dependents(steps)
	f.outputs = substituted(outputs, c)
	return f, nil
}

// Leaves returns the leaves to which gradients flow from some nodes.
func Leaves(nodes []*Node) []*Node {
	steps := collect(nodes, func(n *Node) *Def {
		if n.tracked && !n.leaf {
			return n.definition()
		}
		return nil
	})
	return slices.DeleteFunc(reached(nodes, steps), func(n *Node) bool { return !n.leaf })
}

// Apply records the work again, on inputs that have values and are of the same types and as tracked as the first.
// known is nil, or has the values of the outputs, which are then not computed again.
func (f *Formula) Apply(inputs, known []*Node) ([]*Node, error) {
	if !slices.EqualFunc(inputs, f.inputs, func(a, b *Node) bool { return suitsValue(a, b) && a.tracked == b.tracked }) ||
		known != nil && !slices.EqualFunc(known, f.outputs, suitsValue) {
		return nil, fault.Value("a tensor has changed its shape or dtype since the forward pass")
	}
	c := make(copier, len(f.steps)+len(inputs))
	for i, input := range f.inputs {
		c[input] = inputs[i]
	}
	for view, at := range f.views {
		c[view] = FromBuffer(view.Type, inputs[at].State().Data)
		c[view].device = view.device
	}
	c.steps(f.steps)
	for i, value := range known {
		if output := c[f.outputs[i]]; output != nil {
			output.Settle(value.State().Data, nil)
		}
	}
	return substituted(f.outputs, c), nil
}

func suitsValue(value, blank *Node) bool {
	return value.State().Data != nil && value.DType == blank.DType && slices.Equal(value.Shape, blank.Shape)
}

// KeepState gives the pending call behind a node more results, and returns them: the state of each row, if that is not a
// sum. A gradient that is computed later reads them and spares a pass over the edges. Nothing may depend on the call yet.
func KeepState(n *Node) []*Node {
	def := n.State().Def
	if def == nil || def.Call == nil || def.Call.Algebra == nil || def.Call.Algebra.Shared == nil ||
		!slices.Contains([]string{"online_softmax", "max", "min"}, def.Call.Reducer.Name) {
		return nil
	}
	c, algebra := def.Call, *def.Call.Algebra
	state := typesOf(algebra.Finalize.Args)
	algebra.Finalize.Results = slices.Concat(algebra.Finalize.Results, algebra.Finalize.Args)
	if algebra.Shared, c.Algebra = new(atomic.Value), &algebra; c.Update != nil {
		passed := (&scope{name: "node"}).arguments(state)
		c.Update = &Region{Args: slices.Concat(c.Update.Args, passed), Steps: c.Update.Steps, Results: slices.Concat(c.Update.Results, passed)}
	}
	own := len(c.Results)
	for _, t := range state {
		c.Results = append(c.Results, define(t.Rows(n.Shape[0]), nil, def))
	}
	return c.Results[own:]
}
