package vjp

import (
	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// root gives the gradient of the root x of F(x, p) from one adjoint solve: p gets -dF/dp^T y,
// where dF/dx^T y is the cotangent of x. That y is a root too, so it can be differentiated again.
func (d *deriver) root(b gftensor.Builder, t *tape, op mlir.Operation) (err error) {
	x, residual, inverses := op.Results(), op.Region(0), op.Regions()[1:]
	if inverses[1].IsEmpty() {
		inverses = inverses[:1]
	}
	types := mlir.TypesOf(x)
	seeds := edit.Map(x, func(v mlir.Value) mlir.Value { return b.Cast(t.orZeros(b, v), gftensor.TypeOf(v).DType) })
	adjoint := gf.Root.Create(b.Builder, mlir.Groups{"solution": edit.Inline(b.Builder, inverses[len(inverses)-1], seeds)}, types, nil)
	edit.Fill(b.Builder, adjoint.Region(0), gf.Yield, types, func(inner mlir.Builder, y []mlir.Value) []mlir.Value {
		b := gftensor.Builder{Builder: inner}
		pulled := orZeros(b, d.through(b, x, y, &err, func() []mlir.Value { return edit.Inline(inner, residual, x) }), x)
		for i, seed := range seeds {
			pulled[i] = b.Cast(b.Sub(pulled[i], b.Cast(seed, gftensor.TypeOf(pulled[i]).DType)), gftensor.TypeOf(seed).DType)
		}
		return pulled
	})
	for i, inverse := range inverses {
		edit.Fill(b.Builder, adjoint.Region(len(inverses)-i), gf.Yield, types, func(b mlir.Builder, rhs []mlir.Value) []mlir.Value { return edit.Inline(b, inverse, rhs) })
	}
	params := t.activeAmong(edit.ReadsOf(residual.First()))
	opposite := edit.Map(adjoint.Results(), func(y mlir.Value) mlir.Value { return b.Neg(b.Cast(y, gftensor.TypeOf(y).DType.Computed())) })
	t.addAll(b, params, d.through(b, params, opposite, &err, func() []mlir.Value { return edit.Inline(b.Builder, residual, x) }))
	return err
}
