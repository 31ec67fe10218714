package main

import (
	"context"
	"math"

	"github.com/graphfold/graphfold/fold"
)

const nodes = 131_072

// A workload is a computation on a graph whose sources are uniformly random, or on points.
type workload struct {
	name   string
	nodes  int
	skewed bool // 90% of rows have 8 edges, 9% 64 and 1% 256; otherwise all have 16
	model  model
	// train adds the gradients of the result's sum of squares, for all inputs.
	train  bool
	target float64 // the ratio to reach, or 0
}

var workloads = []workload{
	{name: "spmm16", nodes: nodes, model: weighted("sum", 16), target: 1.5},
	{name: "spmm64", nodes: nodes, skewed: true, model: weighted("sum", 64), target: 3},
	{name: "spmm64-large", nodes: 8 * nodes, skewed: true, model: weighted("sum", 64), target: 3},
	{name: "max64", nodes: nodes, skewed: true, model: weighted("max", 64), target: 4},
	{name: "attention", nodes: nodes, model: attention, target: 8},
	{name: "attention-train", nodes: nodes, model: attention, train: true, target: 8},
	{name: "radius", model: nearby("radius", nodes), target: 15},
	{name: "radius-large", model: nearby("radius", 8*nodes)},
	{name: "knn", model: nearby("knn", nodes), target: 3},
	{name: "knn-large", model: nearby("knn", 8*nodes)},
	{name: "pagerank", nodes: 8 * nodes, skewed: true, model: pagerank, target: 1},
	{name: "poisson", model: poisson, target: 3},
	{name: "causal", model: causal},
	{name: "mlp", nodes: nodes, model: mlp},
	{name: "mlp-train", nodes: nodes, model: mlp, train: true},
	{name: "matmul", model: matmul},
	{name: "spmv", nodes: nodes, model: weighted("sum")},
	{name: "spmv-large", nodes: 8 * nodes, skewed: true, model: weighted("sum")},
	{name: "spmm3", nodes: nodes, skewed: true, model: weighted("sum", 3)},
	{name: "spmm24", nodes: nodes, skewed: true, model: weighted("sum", 24)},
	{name: "spmm100", nodes: nodes, skewed: true, model: weighted("sum", 100)},
	{name: "spmm300", nodes: nodes, skewed: true, model: weighted("sum", 300)},
}

// A model is a function of named tensors. The peers know it by its name.
type model struct {
	name string
	// found counts the edges that a search lists.
	found  int
	inputs func(nodes, edges int) []input
	// prepare, if set, gives further inputs that follow from the graph alone, and so are not timed.
	prepare func(graph *fold.Graph) fold.Data
	forward func(ctx context.Context, graph *fold.Graph, in fold.Data) (*fold.Tensor, error)
}

// An input is drawn from a normal distribution with the given deviation or, if that is 0, uniformly from [0, 1).
type input struct {
	name      string
	deviation float64
	shape     []int
}

func weighted(reducer string, width ...int) model {
	kernel := &fold.MessagePassing{
		Name: "weighted", Reducer: map[string]fold.Reducer{"sum": fold.Sum(), "max": fold.Max(0)}[reducer],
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
	}
}

var attention = model{
	name: "attention",
	inputs: func(nodes, _ int) []input {
		return []input{{"q", 0.4, []int{nodes, 32}}, {"k", 0.4, []int{nodes, 32}}, {"v", 1, []int{nodes, 32}}}
	},
	forward: func(_ context.Context, graph *fold.Graph, in fold.Data) (*fold.Tensor, error) {
		kernel := fold.MessagePassing{Name: "attention", Reducer: fold.OnlineSoftmax(), EdgeTuple: func(src, dst, _ fold.Fields) []*fold.Tensor {
			return []*fold.Tensor{dst.Get("q").Mul(src.Get("k")).Sum(fold.Along(-1)), src.Get("v")}
		}}
		return kernel.Call(fold.Inputs{Graph: graph, NData: in})
	},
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
}

var matmul = model{
	name:   "matmul",
	inputs: func(int, int) []input { return []input{{"a", 1, []int{2048, 2048}}, {"b", 1, []int{2048, 2048}}} },
	forward: func(_ context.Context, _ *fold.Graph, in fold.Data) (*fold.Tensor, error) {
		product := in["a"].Matmul(in["b"])
		return product, product.Err()
	},
}

// nearby searches anew at each call. A point has about 32 others within the cutoff, whatever their number.
func nearby(search string, points int) model {
	kernel := &fold.MessagePassing{Name: search, Edge: func(src, _, edge fold.Fields) *fold.Tensor { return edge.Get("distance").Mul(src.Get("x")) }}
	return model{
		name: search, found: map[string]int{"knn": 16 * points}[search],
		inputs: func(int, int) []input { return []input{{"positions", 0, []int{points, 3}}, {"x", 1, []int{points}}} },
		forward: func(ctx context.Context, _ *fold.Graph, in fold.Data) (_ *fold.Tensor, err error) {
			var graph *fold.Graph
			if search == "knn" {
				graph, err = fold.KNN(ctx, in["positions"], 16, fold.Neighbours{})
			} else {
				graph, err = fold.Radius(ctx, in["positions"], 0.039*math.Cbrt(nodes/float64(points)), fold.RadiusOptions{})
			}
			if err != nil {
				return nil, err
			}
			return kernel.Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": in["x"]}})
		},
	}
}

var causal = model{
	name: "causal",
	inputs: func(int, int) []input {
		shape := []int{4096, 4, 64}
		return []input{{"q", 0.35, shape}, {"k", 0.35, shape}, {"v", 1, shape}}
	},
	forward: func(ctx context.Context, _ *fold.Graph, in fold.Data) (*fold.Tensor, error) {
		graph, err := fold.Triangular(in["q"].Shape()[0])
		if err != nil {
			return nil, err
		}
		return attention.forward(ctx, graph, in)
	},
}
