package main

const nodes = 131_072

// A workload is a row of the table: a model on a graph or on points.
type workload struct {
	name string
	// nodes sizes a graph whose sources are uniformly random.
	nodes  int
	degree int  // the edges of each row, or 0 for 16
	skewed bool // in place of that, 90% of rows have 8 edges, 9% 64 and 1% 256
	// file, in the folder of public data, has the graph or the points instead.
	file  string
	model model
	// train adds the gradients of the result's sum of squares, for all inputs.
	train bool
	// cold times the first call of a process whose cache is empty.
	cold bool
	// peer, if set, begins the names of the only peers that count.
	peer string
	// must and aim are ratios to reach, or 0.
	must, aim float64
}

const (
	wikiVote  = "snap/wiki-Vote.txt"
	coraEdges = "cora/edges.txt"
)

var workloads = []workload{
	{name: "spmv", nodes: nodes, model: weighted("sum"), must: 1, aim: 1.3},
	{name: "spmv-large", nodes: 8 * nodes, skewed: true, model: weighted("sum"), must: 1, aim: 1.3},
	{name: "spmm16", nodes: nodes, model: weighted("sum", 16), must: 1.5, aim: 2.5},
	{name: "spmm64", nodes: nodes, skewed: true, model: weighted("sum", 64), must: 3, aim: 6},
	{name: "spmm64-large", nodes: 8 * nodes, skewed: true, model: weighted("sum", 64), must: 3, aim: 6},
	{name: "max64", nodes: nodes, skewed: true, model: weighted("max", 64), must: 4, aim: 8},
	{name: "attention", nodes: nodes, model: attention(1, 32), must: 8, aim: 20},
	{name: "attention-train", nodes: nodes, model: attention(1, 32), train: true, must: 8, aim: 20},
	{name: "mlp", nodes: nodes, model: mlp, must: 10, aim: 30},
	{name: "mlp-train", nodes: nodes, model: mlp, train: true, must: 8, aim: 20},
	{name: "radius", model: within(0.039, nodes), must: 15, aim: 50},
	{name: "knn", model: nearest(nodes), must: 3, aim: 10},
	{name: "causal", model: causal(4096, 4, 64), must: 1, aim: 2},
	{name: "matmul", model: matmul(2048), must: 1, aim: 2},
	{name: "gcn", file: "cora/cora.npz", model: gcn(1433, 16, 7), must: 2, aim: 5},
	{name: "pagerank", nodes: 8 * nodes, skewed: true, model: pagerank, must: 1, aim: 1.5},
	{name: "poisson", model: poisson(128), must: 3, aim: 10},
	{name: "first-result", nodes: nodes, model: attention(1, 32), train: true, cold: true, peer: "PyG, compiled", must: 15, aim: 50},
	{name: "small-call", nodes: 34, degree: 5, model: weighted("sum", 16), peer: "torch.sparse", must: 1, aim: 3},

	{name: "spmm3", nodes: nodes, skewed: true, model: weighted("sum", 3)},
	{name: "spmm24", nodes: nodes, skewed: true, model: weighted("sum", 24)},
	{name: "spmm100", nodes: nodes, skewed: true, model: weighted("sum", 100)},
	{name: "spmm300", nodes: nodes, skewed: true, model: weighted("sum", 300)},
	{name: "mean32", nodes: nodes, skewed: true, model: weighted("mean", 32)},
	{name: "attention4x24", nodes: nodes / 2, model: attention(4, 24)},
	{name: "gat-train", nodes: nodes / 2, model: gat(8, 8), train: true},
	{name: "relu-mlp", nodes: nodes / 2, model: reluMLP(24, 8, 100)},
	{name: "relu-mlp-train", nodes: nodes / 2, model: reluMLP(24, 8, 100), train: true},
	{name: "causal-train", model: causal(4096, 4, 64), train: true},
	{name: "radius-large", model: within(0.039/2, 8*nodes)},
	{name: "knn-large", model: nearest(8 * nodes)},

	{name: "spmm64-wiki-vote", file: wikiVote, model: weighted("sum", 64)},
	{name: "spmm64-cora", file: coraEdges, model: weighted("sum", 64)},
	{name: "attention-wiki-vote", file: wikiVote, model: attention(1, 32)},
	{name: "attention-cora", file: coraEdges, model: attention(1, 32)},
	{name: "radius-spot", file: "points/spot.obj", model: within(0.05, 11_533)},
}
