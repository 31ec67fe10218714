package fold_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/expr"
)

// atCall is the value that a number has when a built library is called.
type atCall float64

func (x atCall) Scalar(d expr.DType) (*expr.Node, error) { return expr.Float(float64(x)).Scalar(d) }

// While gf build records, a float argument holds the example's value, here 2. The library must use that of each call, here 3.
func TestAnExampleIsNoPartOfTheProgram(t *testing.T) {
	argument := expr.Float(2)
	argument.Tracer = atCall(3)
	kernel := fold.MessagePassing{Edge: copied, Reducer: fold.Custom(fold.Rules{
		Identity: func() []fold.Operand { return []fold.Operand{argument} },
		Combine:  func(left, right []tensor) []fold.Operand { return []fold.Operand{left[0].Maximum(right[0])} },
	})}
	in := fold.Inputs{Graph: must(fold.FromCSR([]int{0, 0, 1}, []int{0})), Src: fold.Data{"x": fold.Full(fold.Float32, 5, 2, 2)}}
	for name, c := range map[string]struct {
		x    tensor
		want []float64
	}{
		"real power":    {fold.Full(fold.Float32, 2).Pow(argument), []float64{8}},
		"complex power": {fold.Complex(0, 2).Pow(argument).Imag(), []float64{-8}},
		"identity":      {must(kernel.Call(in)), []float64{3, 3, 5, 5}},
	} {
		if diff := cmp.Diff(c.want, must(c.x.Float64s(compiled)), cmpopts.EquateApprox(1e-6, 0)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
