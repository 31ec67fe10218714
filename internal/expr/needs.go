package expr

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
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
	for i, next := range state {
		def := next.State().Def
		plain := def != nil && slices.Contains([]*gftensor.Op{gftensor.Add, gftensor.Maximum, gftensor.Minimum}, def.Op) &&
			slices.Contains(def.Args, a.Combine.Args[i]) && slices.Contains(def.Args, a.Combine.Args[len(state)+i])
		if next.DType.IsFloat() && !plain {
			return true
		}
	}
	return false
}
