package fold_test

import (
	"context"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

func TestRepeatHasGradientsOfEveryOrder(t *testing.T) {
	for _, backend := range []string{"reference", "native"} {
		ctx := fold.WithOptions(t.Context(), fold.Options{Backend: backend})
		a := fold.FromSlice([]float64{1.5}).RequiresGrad()
		state, err := fold.Repeat(ctx, []*fold.Tensor{a}, 4, func(_ context.Context, x []*fold.Tensor) ([]*fold.Tensor, error) {
			return []*fold.Tensor{x[0].Mul(a)}, nil
		})
		for order, want := range []float64{7.59375, 25.3125, 67.5, 135} {
			if order > 0 {
				state, err = fold.Grad(state[0].Sum(), []*fold.Tensor{a})
			}
			if err != nil {
				t.Fatal(err)
			}
			if got, err := state[0].Item(ctx); err != nil || got != want {
				t.Fatalf("%s: derivative %d of a^5 is %v, %v; want %v", backend, order, got, err, want)
			}
		}
	}
}
