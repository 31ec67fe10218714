package main

import (
	"context"

	"github.com/graphfold/graphfold/fold"
)

// pagerank takes 20 steps from random scores. They are scaled to add up to about the node count.
var pagerank = model{
	name:   "pagerank",
	inputs: func(nodes, _ int) []input { return []input{{"start", 0, []int{nodes}}} },
	prepare: func(graph *fold.Graph) fold.Data {
		return fold.Data{"degree": graph.OutDegree().AsType(fold.Float32)}
	},
	forward: func(ctx context.Context, graph *fold.Graph, in fold.Data) (*fold.Tensor, error) {
		const damping, steps = 0.85, 20
		degree := in["degree"]
		state, err := fold.Repeat(ctx, []*fold.Tensor{in["start"].Mul(2)}, steps, func(_ context.Context, state []*fold.Tensor) ([]*fold.Tensor, error) {
			rank := state[0]
			base := fold.Where(degree.Equal(0), rank, 0).Mean().Mul(damping).Add(1 - damping)
			spread := fold.MessagePassing{
				Name: "pagerank",
				Edge: func(src, _, _ fold.Fields) *fold.Tensor { return src.Get("share") },
				Node: func(_ fold.Fields, inflow *fold.Tensor) *fold.Tensor { return base.Add(inflow.Mul(damping)) },
			}
			return spread.CallTuple(fold.Inputs{Graph: graph, Src: fold.Data{"share": rank.Div(degree.Maximum(1))}})
		})
		if err != nil {
			return nil, err
		}
		return state[0], nil
	},
}
