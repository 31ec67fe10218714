package fold_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/graphfold/graphfold/fold"
)

// Calls from one line share a program only if nothing but their data differs.
func TestCallsFromOneLineKeepApart(t *testing.T) {
	reference := fold.WithOptions(background, fold.Options{Backend: "reference"})
	whole := func(seed uint64, shape ...int) tensor {
		x := fold.RandInt(fold.Int32, seed, -9, 9, shape...).AsType(fold.Float32)
		if err := x.Realize(background); err != nil {
			t.Fatal(err)
		}
		return x
	}
	x, y := whole(1, 6, 2), whole(2, 6, 2)
	fan := must(fold.FromCOO([]int{5, 5, 5, 0, 1, 2}, []int{3, 2, 1, 0, 0, 0}, fold.NumDst(6)))
	type variant struct {
		graph   *fold.Graph
		a, b    tensor
		op      func(tensor, fold.Operand) tensor
		swapped bool
		factor  float64
		reducer fold.Reducer
	}
	changes := []func(*variant){
		func(*variant) {},
		func(v *variant) { v.b = y },
		func(v *variant) { v.a, v.b = y, x },
		func(v *variant) { v.b = y.RequiresGrad() },
		func(v *variant) { v.b, v.swapped = y, true },
		func(v *variant) { v.op = tensor.Add },
		func(v *variant) { v.factor = 3 },
		func(v *variant) { v.graph = ring(6) },
		func(v *variant) { v.graph, v.a, v.b = ring(9), whole(3, 9, 2), whole(4, 9, 2) },
		func(v *variant) { v.a, v.b = whole(5, 6, 3), whole(6, 6, 3) },
		func(v *variant) { v.reducer = fold.Max(1) },
		func(v *variant) { v.reducer = fold.Max(2) },
		func(v *variant) { v.reducer = fold.Min(2) },
	}
	for i := range 2 * len(changes) {
		v := variant{graph: fan, a: x, b: x, op: tensor.Sub, factor: 2}
		changes[i%len(changes)](&v)
		kernel := fold.MessagePassing{Reducer: v.reducer, Edge: func(src, dst, _ fold.Fields) tensor {
			left, right := src.Get("a"), dst.Get("b")
			if v.swapped {
				left, right = right, left
			}
			return v.op(left, right).Mul(v.factor)
		}}
		call := func() tensor {
			return must(kernel.Call(fold.Inputs{Graph: v.graph, Src: fold.Data{"a": v.a}, Dst: fold.Data{"b": v.b}}))
		}
		if diff := cmp.Diff(must(call().Float64s(reference)), must(call().Float64s(compiled))); diff != "" {
			t.Errorf("call %d: %s", i, diff)
		}
	}
}

func TestARepeatedCallHasItsOwnLineAndSchedule(t *testing.T) {
	kernel := fold.MessagePassing{Edge: func(src, _, _ fold.Fields) tensor { return src.Get("x") }}
	in := fold.Inputs{Graph: ring(6), Src: fold.Data{"x": fold.FromSlice(make([]float32, 6), 6)}}
	for range 2 {
		_, _, line, _ := runtime.Caller(0)
		for offset, call := range []func() (tensor, error){
			func() (tensor, error) { return kernel.Call(in) },
			func() (tensor, error) { return kernel.Call(in) },
		} {
			must(must(call()).Float64s(compiled))
			if text, want := must(kernel.Explain(compiled)), fmt.Sprintf("dispatch_test.go:%d", line+2+offset); !strings.Contains(text, want) {
				t.Errorf("no %s in\n%s", want, text)
			}
			if _, err := kernel.LastSchedule(compiled); err != nil {
				t.Error(err)
			}
		}
	}
}

// On a graph this small, a call is all recording and dispatch.
func BenchmarkSmallCall(b *testing.B) {
	for _, reducer := range []fold.Reducer{fold.Sum(), fold.Max(0)} {
		b.Run(reducer.String(), func(b *testing.B) {
			graph := ring(34)
			x, w := fold.Randn(fold.Float32, 1, 34, 16), fold.Randn(fold.Float32, 2, graph.NumEdges())
			kernel := fold.MessagePassing{Reducer: reducer, Edge: func(src, _, edge fold.Fields) tensor { return edge.Get("w").Mul(src.Get("x")) }}
			call := func() {
				out := must(kernel.Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": x}, Edge: fold.Data{"w": w}}))
				if err := out.Realize(compiled); err != nil {
					b.Fatal(err)
				}
			}
			call()
			b.ReportAllocs()
			for b.Loop() {
				call()
			}
		})
	}
}
