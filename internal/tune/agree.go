package tune

import (
	"math"
	"runtime"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
)

// tolerances are what another order of a long sum may change, as a share of the largest element.
var tolerances = map[gftensor.DType]float64{gftensor.Float64: 1e-9, gftensor.Float32: 1e-3, gftensor.Float16: 0x1p-7, gftensor.BFloat16: 0x1p-5}

// agree reports whether two computed tensors of one type differ by rounding at most.
func agree(got, want *expr.Node) bool {
	a, b, d, n := got.State().Data, want.State().Data, want.DType, want.Shape.Elements()
	defer runtime.KeepAlive(a)
	defer runtime.KeepAlive(b)
	var largest, furthest float64
	for i := range n {
		x, y := expr.Load(a, d, i), expr.Load(b, d, i)
		switch {
		case !d.IsFloat():
			if x != y {
				return false
			}
		case !math.IsInf(y.Float, 0) && !math.IsNaN(y.Float):
			largest, furthest = max(largest, math.Abs(y.Float)), max(furthest, math.Abs(x.Float-y.Float))
		case x.Float != y.Float && !(math.IsNaN(x.Float) && math.IsNaN(y.Float)):
			return false
		}
	}
	return furthest <= tolerances[d]*largest
}
