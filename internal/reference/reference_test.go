package reference

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/x448/float16"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/relation"
	"github.com/graphfold/graphfold/internal/rt"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func variable(values ...float64) *expr.Node {
	t := expr.Type{Shape: expr.Shape{int64(len(values))}, DType: gftensor.Float64}
	return must(expr.Track(expr.FromBuffer(t, must(rt.Copy(values)))))
}

func gradientOfSum(y, x *expr.Node) *expr.Node {
	ones := must(expr.Full(y.Type, expr.Int(1)))
	return must(expr.Gradient([]*expr.Node{y}, []*expr.Node{ones}, []*expr.Node{x}, gftensor.Auto))[0]
}

func evaluate(ctx context.Context, n *expr.Node) ([]*rt.Buffer, error) {
	roots := []*expr.Node{n}
	buffers, _, err := Evaluate(ctx, expr.Pending(roots), roots)
	return buffers, err
}

func expect(t *testing.T, n *expr.Node, want ...float64) {
	t.Helper()
	if got := rt.View[float64](must(evaluate(t.Context(), n))[0]); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDerivativesOfAnyOrder(t *testing.T) {
	x := variable(2, -1)
	y := must(expr.Pointwise(gftensor.Pow, x, expr.Float(4)))
	for _, want := range [][]float64{{32, -4}, {48, 12}, {48, -24}, {24, 24}, {0, 0}} {
		y = gradientOfSum(y, x)
		expect(t, y, want...)
	}
}

// The history of so long a chain is cut into partial gradients.
func TestLongChain(t *testing.T) {
	const length = 20_000
	x := variable(1)
	y := x
	for range length {
		y = must(expr.Pointwise(gftensor.Add, y, x))
	}
	expect(t, gradientOfSum(y, x), length+1)
}

func TestReducersOfOneRow(t *testing.T) {
	for _, c := range []struct {
		reducer string
		x, want []float64
	}{
		{"max", []float64{5, 5, 2, 5}, []float64{1. / 3, 1. / 3, 0, 1. / 3}},
		{"prod", []float64{2, 0, 3, 5}, []float64{0, 30, 0, 0}},
		{"mean", []float64{2, 0, 3, 5}, []float64{.25, .25, .25, .25}},
	} {
		x := variable(c.x...)
		call := must(expr.Record(expr.Request{
			Graph: must(relation.FromCSR([]int{0, 4, 4}, []int{0, 0, 0, 0}, relation.Infer)),
			Edge:  expr.Fields{{Name: "x", Node: x}}, Reducer: expr.Reducer{Name: c.reducer, Empty: expr.Int(0)},
			Message: func(_, _, edge expr.Fields) ([]*expr.Node, error) { return []*expr.Node{edge.Get("x")}, nil },
		}))
		expect(t, gradientOfSum(call.Results[0], x), c.want...)
	}
}

func TestEvaluationStopsWithAnError(t *testing.T) {
	ones := func(n int64) *expr.Node {
		return must(expr.Full(expr.Type{Shape: expr.Shape{n}, DType: gftensor.Float32}, expr.Int(1)))
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := evaluate(ctx, ones(3)); !errors.Is(err, context.Canceled) {
		t.Errorf("under a cancelled context got %v", err)
	}
	if _, err := evaluate(t.Context(), ones(1<<40)); !errors.Is(err, rt.ErrOutOfMemory) {
		t.Errorf("for 2^40 elements got %v", err)
	}
}

// The points are every float16, the ties between them, and their neighbours in float32.
func TestFloat16RoundsToNearestEven(t *testing.T) {
	for bits := range uint16(0x7c00) {
		low, high := float16.Frombits(bits).Float32(), min(float16.Frombits(bits+1).Float32(), 1<<16)
		tie := (low + high) / 2
		for _, x := range []float32{low, -tie, math.Nextafter32(tie, low), math.Nextafter32(tie, high)} {
			got, want := round(element{Float: float64(x)}, gftensor.Float16).Float, float64(float16.Fromfloat32(x).Float32())
			if math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%v rounds to %v, want %v", x, got, want)
			}
		}
	}
}

func TestWideIntegersRoundOnce(t *testing.T) {
	const tie = 1<<60 + 1<<52 // between two bfloat16
	for n, want := range map[int64]float64{tie: 1 << 60, tie + 1: 1<<60 + 1<<53, -tie - 1: -(1<<60 + 1<<53), math.MinInt64: math.MinInt64} {
		if got := round(cast(gftensor.Whole(n), gftensor.Int64, gftensor.BFloat16), gftensor.BFloat16).Float; got != want {
			t.Errorf("%d becomes %v, want %v", n, got, want)
		}
	}
}
