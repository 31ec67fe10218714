package load

import (
	"runtime/debug"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/relation"
	"github.com/graphfold/graphfold/internal/testextent"
)

// takesGigabytes marks the tests beyond 32 bits. They share a package so that no two run at once.
func takesGigabytes(t *testing.T) {
	testextent.Slow(t, "this takes 9 GB")
	t.Cleanup(debug.FreeOSMemory)
}

// Each of 2^31 + 2^17 elements is read and written, forward and backward. At most two such tensors exist at once.
func TestMoreFeatureElementsThanThirtyOneBits(t *testing.T) {
	takesGigabytes(t)
	const nodes, width = 1<<21 + 128, 1024
	number, column := fold.Arange(nodes).Unsqueeze(1), fold.Arange(width)
	pattern := func(step int) tensor {
		return number.Add(step).Mod(nodes).Mod(31).Add(column.Mod(7)).AsType(fold.Float32)
	}
	x := pattern(0).AsType(fold.Float16).RequiresGrad()
	check(x.Realize(compiled))
	kernel, graph := &fold.MessagePassing{Edge: product}, ring(nodes)
	exact := func(name string, got, want tensor) {
		got = got.Detach()
		check(got.Realize(compiled))
		if worst := total(got.AsType(fold.Float32).Sub(want).Abs().Max()); worst != 0 {
			t.Errorf("%s is wrong by up to %v", name, worst)
		}
	}
	exact("the result", call(kernel, graph, x), pattern(0).Mul(pattern(1)))
	// The sum of a row of the result is small, so the gradient needs no cotangent of full size.
	summing := &fold.MessagePassing{Edge: func(src, _, _ fold.Fields) tensor {
		return src.Get("x").AsType(fold.Float32).Mul(fold.Arange(width).Mod(5).AsType(fold.Float32)).Sum()
	}}
	weights := fold.Arange(nodes).Mod(13).AsType(fold.Float32)
	slope := must(fold.Grad(call(summing, graph, x), []tensor{x}, fold.GradOutput(weights)))[0]
	exact("the gradient", slope, number.Add(nodes-1).Mod(nodes).Mod(13).Mul(column.Mod(5)).AsType(fold.Float32))
}

// The last row starts at element 2^31, which no 32-bit offset reaches.
func TestRowsBeyondThirtyTwoBits(t *testing.T) {
	takesGigabytes(t)
	const last, width = 1 << 24, 128
	x := fold.Arange(last + 1).Mod(1000).Unsqueeze(1).Add(fold.Arange(width)).AsType(fold.Float32)
	check(x.Realize(compiled))
	copying := &fold.MessagePassing{Edge: func(src, _, _ fold.Fields) tensor { return src.Get("x") }}
	out := must(copying.Call(fold.Inputs{Graph: must(fold.FromCSR([]int{0, 1}, []int{last})), Src: fold.Data{"x": x}}))
	for i, row := range []tensor{out, x.Gather(fold.FromSlice([]int32{last})), x.Index(-1)} {
		if worst := total(row.Sub(fold.Arange(width).Add(last % 1000)).Abs().Max()); worst != 0 {
			t.Errorf("way %d is wrong by up to %v", i, worst)
		}
	}
}

// The transpose has 32-bit arrays, though the sources that become its rows need 64 bits.
func TestTransposeOfSourcesBeyondThirtyTwoBits(t *testing.T) {
	takesGigabytes(t)
	const last = 1<<31 + 5
	g := must(must(relation.FromCSR([]int{0, 0, 2}, []int{last, 3}, relation.Infer)).Transpose())
	var edges []relation.Edge
	for _, row := range []int64{3, 5, last} {
		g.Row(row, func(e relation.Edge) { edges = append(edges, e) })
	}
	if want := []relation.Edge{{Src: 1, Dst: 3, ID: 1}, {Src: 1, Dst: last}}; !slices.Equal(edges, want) {
		t.Errorf("got %v, want %v", edges, want)
	}
}
