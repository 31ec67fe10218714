package expr

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/combine"
	"github.com/graphfold/graphfold/internal/relation"
)

// NeedsList reports whether a call needs the numbers or the order of edges that its graph finds without either.
func (c *Call) NeedsList() bool {
	numbers := c.Algebra == nil || slices.ContainsFunc(c.Edge, func(f Field) bool { return !f.Tagged })
	return numbers && !relation.Numbered(c.Graph) || !numbers && !c.Algebra.Commutative && !relation.Ordered(c.Graph)
}

// DerivesByScan reports whether the gradient of the reducer stores values for each edge. It foretells gf-tensor-vjp.
func (a *Algebra) DerivesByScan() bool {
	if a.Share != nil {
		return false
	}
	state := a.Combine.Results
	ops := combine.Ops(a.Combine.Args, state, func(next *Node) (*gftensor.Op, []*Node) {
		if def := next.State().Def; def != nil {
			return def.Op, def.Args
		}
		return nil, nil
	})
	for i, op := range ops {
		if state[i].DType.IsFloat() && combine.NeedsScan(op) {
			return true
		}
	}
	return false
}
