package fold

import (
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
)

// A layout says which of some tensors are complex, and so take two nodes.
type layout []bool

// nodes returns the one or two nodes of a tensor that carries no error.
func (t *Tensor) nodes() []*expr.Node {
	if t.imag == nil {
		return []*expr.Node{t.node}
	}
	return []*expr.Node{t.node, t.imag}
}

func flatten(tensors []*Tensor) (nodes []*expr.Node, l layout, err error) {
	for _, t := range tensors {
		if err := t.Err(); err != nil {
			return nil, nil, err
		}
		if nodes = append(nodes, t.node); t.imag != nil {
			nodes = append(nodes, t.imag)
		}
		l = append(l, t.imag != nil)
	}
	return nodes, l, nil
}

// tensors undoes flatten.
func (l layout) tensors(nodes []*expr.Node) []*Tensor {
	tensors := make([]*Tensor, len(l))
	for i, paired := range l {
		if tensors[i], nodes = (&Tensor{node: nodes[0]}), nodes[1:]; paired {
			tensors[i].imag, nodes = nodes[0], nodes[1:]
		}
	}
	return tensors
}

// operands flattens what one of a reducer's functions gives for a state of this layout.
func (l layout) operands(rule string, values []Operand) (flat []expr.Operand, err error) {
	for _, value := range values {
		if t, ok := value.(*Tensor); ok && t.Err() != nil {
			return nil, t.Err()
		}
	}
	if len(values) != len(l) {
		return nil, fault.Value("the reducer's %s returns %d values, but its lift returns %d", rule, len(values), len(l))
	}
	for i, value := range values {
		pieces := []Operand{value}
		switch t, isTensor := value.(*Tensor); {
		case !l[i] && isComplex(value):
			return nil, fault.Type("value %d of the reducer's %s is complex, but that of its lift is not", i, rule)
		case t.isComplex():
			pieces = []Operand{t.parts().re, t.parts().im}
		case l[i] && isTensor:
			pieces = append(pieces, 0.0)
		case l[i]:
			re, im := numberParts(value)
			pieces = []Operand{re, im}
		}
		for _, piece := range pieces {
			x, err := operand(piece)
			if err != nil {
				return nil, err
			}
			flat = append(flat, x)
		}
	}
	return flat, nil
}

func operandsOf(tensors []*Tensor) []Operand {
	operands := make([]Operand, len(tensors))
	for i, t := range tensors {
		operands[i] = t
	}
	return operands
}
