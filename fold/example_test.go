package fold_test

import (
	"context"
	"fmt"
	"log"

	"github.com/graphfold/graphfold/fold"
)

// One step of diffusion along weighted edges.
func ExampleMessagePassing() {
	const dt = 0.25
	diffuse := &fold.MessagePassing{
		Edge: func(src, dst, edge fold.Fields) *fold.Tensor {
			return edge.Get("c").Mul(src.Get("u").Sub(dst.Get("u")))
		},
		Node: func(dst fold.Fields, aggregate *fold.Tensor) *fold.Tensor {
			return dst.Get("u").Add(aggregate.Mul(dt))
		},
	}
	graph, err := fold.FromCSR([]int{0, 2, 3, 5}, []int{0, 2, 1, 0, 1})
	if err != nil {
		log.Fatal(err)
	}
	out, err := diffuse.Call(fold.Inputs{
		Graph: graph,
		NData: fold.Data{"u": fold.FromSlice([]float32{1, 2, 4})},
		Edge:  fold.Data{"c": fold.Ones(fold.Float32, 5)},
	})
	if err != nil {
		log.Fatal(err)
	}
	values, err := fold.Values[float32](context.Background(), out)
	if err != nil {
		log.Fatal(err)
	}
	execution, _ := out.Execution()
	fmt.Println(values, execution.Backend)
	// Output: [1.75 2 2.75] cpu-llvm
}
