package main

import (
	"context"

	"github.com/graphfold/graphfold/fold"
)

// A model is a function of named tensors. The peers know it by its name.
type model struct {
	name string
	// cutoff is that of a radius search, and found counts the edges that a search lists.
	cutoff float64
	found  int
	inputs func(nodes, edges int) []input
	// prepare, if set, gives or replaces inputs before anything is timed.
	prepare func(graph *fold.Graph, in fold.Data) fold.Data
	forward func(ctx context.Context, graph *fold.Graph, in fold.Data) (*fold.Tensor, error)
	// trainer takes the place of forward for a model that keeps state from call to call.
	trainer func(graph *fold.Graph, in fold.Data, dropout bool) (*fold.Jitted, error)
	// cost is nil if only reading the inputs and writing the results is counted.
	cost func(nodes, edges float64) cost
}

// An input is read from the workload's file, if that has its name. Otherwise it is drawn
// from a normal distribution with the given deviation or, if that is 0, uniformly from [0, 1).
type input struct {
	name      string
	deviation float64
	shape     []int
}

func weighted(reducer string, width ...int) model {
	kernel := &fold.MessagePassing{
		Name: "weighted", Reducer: map[string]fold.Reducer{"sum": fold.Sum(), "max": fold.Max(0), "mean": fold.Mean(0)}[reducer],
		Edge: func(src, _, edge fold.Fields) *fold.Tensor { return edge.Get("w").Mul(src.Get("x")) },
	}
	return model{
		name: reducer,
		inputs: func(nodes, edges int) []input {
			return []input{{"w", 1, []int{edges}}, {"x", 1, append([]int{nodes}, width...)}}
		},
		forward: func(_ context.Context, graph *fold.Graph, in fold.Data) (*fold.Tensor, error) {
			return kernel.Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": in["x"]}, Edge: fold.Data{"w": in["w"]}})
		},
		cost: func(_, edges float64) cost {
			return cost{flops: 2 * edges * float64(elements(width)), gathered: elements(width)}
		},
	}
}

func attend(_ context.Context, graph *fold.Graph, in fold.Data) (*fold.Tensor, error) {
	kernel := fold.MessagePassing{Name: "attention", Reducer: fold.OnlineSoftmax(), EdgeTuple: func(src, dst, _ fold.Fields) []*fold.Tensor {
		return []*fold.Tensor{dst.Get("q").Mul(src.Get("k")).Sum(fold.Along(-1)), src.Get("v")}
	}}
	return kernel.Call(fold.Inputs{Graph: graph, NData: in})
}

// attention has an axis of heads only if there are several.
func attention(heads, width int) model {
	return model{
		name: "attention", forward: attend,
		inputs: func(nodes, _ int) []input {
			shape := []int{nodes, width}
			if heads > 1 {
				shape = []int{nodes, heads, width}
			}
			return []input{{"q", 0.4, shape}, {"k", 0.4, shape}, {"v", 1, shape}}
		},
		cost: func(_, edges float64) cost {
			return cost{flops: 4 * edges * float64(heads*width), gathered: 2 * heads * width}
		},
	}
}

func causal(tokens, heads, width int) model {
	return model{
		name: "causal",
		inputs: func(int, int) []input {
			shape := []int{tokens, heads, width}
			return []input{{"q", 0.35, shape}, {"k", 0.35, shape}, {"v", 1, shape}}
		},
		forward: func(ctx context.Context, _ *fold.Graph, in fold.Data) (*fold.Tensor, error) {
			graph, err := fold.Triangular(tokens)
			if err != nil {
				return nil, err
			}
			return attend(ctx, graph, in)
		},
		cost: func(_, _ float64) cost { return cost{flops: float64(2 * tokens * (tokens + 1) * heads * width)} },
	}
}

// gat is the aggregation of a graph attention layer.
func gat(heads, width int) model {
	kernel := &fold.MessagePassing{Name: "gat", Reducer: fold.OnlineSoftmax(), EdgeTuple: func(src, dst, _ fold.Fields) []*fold.Tensor {
		return []*fold.Tensor{src.Get("a").Add(dst.Get("b")).LeakyRelu(0.2), src.Get("h")}
	}}
	return model{
		name: "gat",
		inputs: func(nodes, _ int) []input {
			return []input{{"a", 1, []int{nodes, heads}}, {"b", 1, []int{nodes, heads}}, {"h", 1, []int{nodes, heads, width}}}
		},
		forward: func(_ context.Context, graph *fold.Graph, in fold.Data) (*fold.Tensor, error) {
			return kernel.Call(fold.Inputs{Graph: graph, NData: in})
		},
		cost: func(_, edges float64) cost {
			return cost{flops: 2 * edges * float64(heads*width), gathered: heads * (width + 1)}
		},
	}
}

var mlp = model{
	name: "mlp",
	inputs: func(nodes, _ int) []input {
		return []input{{"x", 1, []int{nodes, 32}}, {"w1", 0.1, []int{64, 32}}, {"w2", 0.2, []int{32, 16}}}
	},
	forward: func(_ context.Context, graph *fold.Graph, in fold.Data) (*fold.Tensor, error) {
		kernel := fold.MessagePassing{Name: "mlp", Edge: func(src, dst, _ fold.Fields) *fold.Tensor {
			pair := fold.Concat([]*fold.Tensor{dst.Get("x"), src.Get("x").Sub(dst.Get("x"))}, 0)
			return pair.Matmul(in["w1"]).Tanh().Matmul(in["w2"]).Tanh()
		}}
		return kernel.Call(fold.Inputs{Graph: graph, NData: fold.Data{"x": in["x"]}})
	},
	cost: func(nodes, edges float64) cost { return cost{flops: 2 * (nodes*64*32 + edges*32*16), gathered: 32} },
}

// reluMLP is a layer of an interaction network, whose messages also read features of the edge.
func reluMLP(width, edgeWidth, hidden int) model {
	return model{
		name: "relu-mlp",
		inputs: func(nodes, edges int) []input {
			return []input{
				{"x", 1, []int{nodes, width}}, {"e", 1, []int{edges, edgeWidth}},
				{"w1", 0.1, []int{2*width + edgeWidth, hidden}}, {"b1", 0.1, []int{hidden}}, {"w2", 0.1, []int{hidden, width}},
			}
		},
		forward: func(_ context.Context, graph *fold.Graph, in fold.Data) (*fold.Tensor, error) {
			kernel := fold.MessagePassing{Name: "relu-mlp", Edge: func(src, dst, edge fold.Fields) *fold.Tensor {
				all := fold.Concat([]*fold.Tensor{src.Get("x"), dst.Get("x"), edge.Get("e")}, 0)
				return all.Matmul(in["w1"]).Add(in["b1"]).Relu().Matmul(in["w2"])
			}}
			return kernel.Call(fold.Inputs{Graph: graph, NData: fold.Data{"x": in["x"]}, Edge: fold.Data{"e": in["e"]}})
		},
		cost: func(nodes, edges float64) cost {
			return cost{flops: 2 * float64(hidden) * (nodes*float64(3*width) + edges*float64(edgeWidth)), gathered: width}
		},
	}
}

func matmul(side int) model {
	return model{
		name:   "matmul",
		inputs: func(int, int) []input { return []input{{"a", 1, []int{side, side}}, {"b", 1, []int{side, side}}} },
		forward: func(_ context.Context, _ *fold.Graph, in fold.Data) (*fold.Tensor, error) {
			product := in["a"].Matmul(in["b"])
			return product, product.Err()
		},
		cost: func(_, _ float64) cost { return cost{flops: float64(2 * side * side * side)} },
	}
}

// nearby sums over the graph that a search gives anew at each call.
func nearby(name string, points int, search func(context.Context, *fold.Tensor) (*fold.Graph, error)) model {
	kernel := &fold.MessagePassing{Name: name, Edge: func(src, _, edge fold.Fields) *fold.Tensor { return edge.Get("distance").Mul(src.Get("x")) }}
	return model{
		name:   name,
		inputs: func(int, int) []input { return []input{{"positions", 0, []int{points, 3}}, {"x", 1, []int{points}}} },
		forward: func(ctx context.Context, _ *fold.Graph, in fold.Data) (*fold.Tensor, error) {
			graph, err := search(ctx, in["positions"])
			if err != nil {
				return nil, err
			}
			return kernel.Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": in["x"]}})
		},
	}
}

func within(cutoff float64, points int) model {
	m := nearby("radius", points, func(ctx context.Context, positions *fold.Tensor) (*fold.Graph, error) {
		return fold.Radius(ctx, positions, cutoff, fold.RadiusOptions{})
	})
	m.cutoff = cutoff
	return m
}

func nearest(points int) model {
	const k = 16
	m := nearby("knn", points, func(ctx context.Context, positions *fold.Tensor) (*fold.Graph, error) {
		return fold.KNN(ctx, positions, k, fold.Neighbours{})
	})
	m.found = k * points
	return m
}
