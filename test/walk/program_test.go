package walk

import "github.com/graphfold/graphfold/fold"

func program() *fold.MessagePassing {
	return &fold.MessagePassing{
		Name:    "pull",
		Reducer: fold.Sum(),
		Edge: func(src, dst, edge fold.Fields) *fold.Tensor {
			return edge.Get("w").Mul(src.Get("x").Sub(dst.Get("x").Relu()))
		},
		Node: func(dst fold.Fields, total *fold.Tensor) *fold.Tensor {
			return dst.Get("x").Add(total)
		},
	}
}
