package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/solve"
)

const pagerankSteps = 20

// pagerank takes its steps from random scores. They are scaled to add up to about the node count.
var pagerank = model{
	name:   "pagerank",
	inputs: func(nodes, _ int) []input { return []input{{"start", 0, []int{nodes}}} },
	prepare: func(graph *fold.Graph, _ fold.Data) fold.Data {
		return fold.Data{"degree": graph.OutDegree().AsType(fold.Float32)}
	},
	forward: func(ctx context.Context, graph *fold.Graph, in fold.Data) (*fold.Tensor, error) {
		const damping = 0.85
		degree := in["degree"]
		state, err := fold.Repeat(ctx, []*fold.Tensor{in["start"].Mul(2)}, pagerankSteps, func(_ context.Context, state []*fold.Tensor) ([]*fold.Tensor, error) {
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
	// A step reads the graph, the ranks and the degrees, and writes ranks.
	cost: func(nodes, edges float64) cost { return cost{bytes: pagerankSteps * 4 * (edges + 4*nodes)} },
}

// poisson solves with the 7-point Laplacian of a cube whose outside is 0, to the tolerance that the peer has.
func poisson(side int) model {
	cells := side * side * side
	laplacian := &fold.MessagePassing{
		Name: "laplacian",
		Edge: func(src, _, _ fold.Fields) *fold.Tensor { return src.Get("u") },
		Node: func(dst fold.Fields, around *fold.Tensor) *fold.Tensor { return dst.Get("u").Mul(6).Sub(around) },
	}
	var steps float64 // of the last solve
	return model{
		name:   "poisson",
		inputs: func(int, int) []input { return []input{{"b", 1, []int{cells}}} },
		forward: func(ctx context.Context, _ *fold.Graph, in fold.Data) (*fold.Tensor, error) {
			grid, err := fold.Stencil([]int{side, side, side}, fold.VonNeumann(1, false))
			if err != nil {
				return nil, err
			}
			x, report, err := solve.CG(ctx, func(_ context.Context, u *fold.Tensor) *fold.Tensor {
				out, err := laplacian.Call(fold.Inputs{Graph: grid, NData: fold.Data{"u": u}})
				if err != nil {
					return fold.Failed(err)
				}
				return out
			}, in["b"], solve.Tolerance(1e-3))
			if err != nil {
				return nil, err
			}
			if converged, err := report.Converged().Item(ctx); err != nil || converged == 0 {
				return nil, cmp.Or(err, errors.New("the solve did not converge"))
			}
			steps, err = report.Iterations.Item(ctx)
			return x, err
		},
		// A step reads and writes the solution, the residual and the direction.
		cost: func(_, _ float64) cost { return cost{bytes: steps * 6 * 4 * float64(cells)} },
	}
}
