package fold_test

import (
	"testing"

	"github.com/graphfold/graphfold/fold"
)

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
