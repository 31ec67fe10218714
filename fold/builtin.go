package fold

import (
	"github.com/graphfold/graphfold/internal/expr"
)

// The edge fields that some graphs give.
const (
	displacementField = "displacement"
	distanceField     = "distance"
	tapField          = "tap"
)

// builtIn is the edge fields that a graph gives, and the hidden fields that they come from.
type builtIn struct {
	src, dst, edge, tagged expr.Fields
	// derive gives the fields of one edge; it is nil if there are none.
	derive func(src, dst, edge Fields) Data
}

// hidden returns a field name that no user's can be.
func hidden(name string) string { return "\x00graph " + name }

// extend adds the built-in fields to those of one edge. The user's own win.
func (b builtIn) extend(src, dst, edge expr.Fields) (expr.Fields, error) {
	if b.derive == nil {
		return edge, nil
	}
	derived, err := nodesOf(b.derive(Fields{"src", src}, Fields{"dst", dst}, Fields{"edge", edge}))
	return derived.With(edge...), err
}

func (b builtIn) reversed() builtIn {
	derive := b.derive
	if b.src, b.dst = b.dst, b.src; derive != nil {
		b.derive = func(src, dst, edge Fields) Data {
			fields := derive(dst, src, edge)
			if displacement, ok := fields[displacementField]; ok {
				fields[displacementField] = displacement.Neg()
			}
			return fields
		}
	}
	return b
}

// storing returns the same with one field read from a tensor that has a row for each edge.
func (b builtIn) storing(name string, values *Tensor) builtIn {
	derive := b.derive
	b.edge = expr.Fields{{Name: hidden(name), Node: values.node}}.With(b.edge...)
	b.derive = func(src, dst, edge Fields) Data {
		fields := Data{}
		if derive != nil {
			fields = derive(src, dst, edge)
		}
		fields[name] = edge.Get(hidden(name))
		return fields
	}
	return b
}

// perEdge returns what a function gives for each edge of a graph.
func perEdge(name string, in Inputs, function func(src, dst, edge Fields) *Tensor) *Tensor {
	results, err := (&MessagePassing{Name: name, Edge: function}).Messages(in)
	if err != nil {
		return Failed(err)
	}
	return results[0]
}
