package dataio_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/dataio"
)

const hermitian = "%%MatrixMarket matrix coordinate complex hermitian\n2 2 1\n2 1 0.5 2\n"

func TestComplexWeights(t *testing.T) {
	ctx, path := t.Context(), tempFile(t, hermitian)
	wantEqual(t, []complex64{0.5 + 2i, 0.5 - 2i}, must(fold.Values[complex64](ctx, must(dataio.ReadMatrix(ctx, path, 0)).Weight)))
	graph := must(dataio.ReadGraph(ctx, path, dataio.GraphOptions{DType: fold.Complex128}))
	wantEqual(t, []complex128{0.5 + 2i, 0.5 - 2i}, must(fold.Values[complex128](ctx, graph.Weight)))
	wantEqual(t, []complex128{0, 0.5 - 2i, 0.5 + 2i, 0}, must(fold.Values[complex128](ctx, must(dataio.Load(ctx, path)).Array.Tensor)))

	widened := must(dataio.ReadMatrix(ctx, tempFile(t, "0 1 0.1\n"), fold.Complex128))
	wantEqual(t, []complex128{0.1}, must(fold.Values[complex128](ctx, widened.Weight)))
}

// The nearest float32 of each lies halfway between two values of the dtype.
func TestNarrowWeightsAreRoundedOnce(t *testing.T) {
	for dtype, step := range map[fold.DType]float64{fold.Float16: 0x1p-10, fold.BFloat16: 0x1p-7} {
		a := must(dataio.ReadMatrix(t.Context(), tempFile(t, fmt.Sprintln(0, 1, 1+step/2+0x1p-40)), dtype))
		wantEqual(t, []float64{1 + step}, must(a.Weight.Float64s(t.Context())))
	}
}

func TestWeightsThatTheDTypeCannotHold(t *testing.T) {
	for _, c := range []struct {
		content string
		dtype   fold.DType
		kind    error
		cause   string
	}{
		{hermitian, fold.Float32, fold.ErrType, "imaginary parts"},
		{hermitian, fold.Float64, fold.ErrType, "imaginary parts"},
		{strings.Replace(hermitian, "0.5 2", "0.5 1e39", 1), 0, fold.ErrValue, "1e+39 is too large for float32"},
		{"0 1 65519\n1 0 -65520\n", fold.Float16, fold.ErrValue, "-65520 is too large for float16"},
		{"0 1 3.4e38\n", fold.BFloat16, fold.ErrValue, "too large for bfloat16"},
	} {
		if _, err := dataio.ReadMatrix(t.Context(), tempFile(t, c.content), c.dtype); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%q as %v: got %v, want a %q error with %q", c.content, c.dtype, err, c.kind, c.cause)
		}
	}
}
