// Pagerank prints the ten nodes of highest PageRank in a graph file, each with
// the file's own id and its score.
//
//	go run ./examples/pagerank FILE
//
// Every edge counts once: weights are ignored. A dead end spreads its score over all nodes.
package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/dataio"
)

const (
	damping   = 0.85
	tolerance = 1e-12
	// The change shrinks by damping or more at each step, so this many always reach tolerance.
	maxSteps = 200
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: pagerank FILE")
		os.Exit(2)
	}
	if err := printTopTen(context.Background(), os.Stdout, os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func pagerank(ctx context.Context, graph *fold.Graph) ([]float64, error) {
	n, degree := graph.NumDst(), graph.OutDegree()
	var base *fold.Tensor
	spread := fold.MessagePassing{
		Name: "Spread",
		Edge: func(src, _, _ fold.Fields) *fold.Tensor { return src.Get("share") },
		Node: func(_ fold.Fields, aggregate *fold.Tensor) *fold.Tensor { return base.Add(aggregate.Mul(damping)) },
	}
	step := func(_ context.Context, state []*fold.Tensor) ([]*fold.Tensor, error) {
		rank := state[0]
		stranded := fold.Where(degree.Equal(0), rank, 0).Sum()
		base = stranded.Mul(damping).Add(1 - damping).Div(n)
		next, err := spread.Call(fold.Inputs{Graph: graph, Src: fold.Data{"share": rank.Div(degree.Maximum(1))}})
		if err != nil {
			return nil, err
		}
		return []*fold.Tensor{next, next.Sub(rank).Abs().Sum()}, nil
	}
	changing := func(_ context.Context, state []*fold.Tensor) (*fold.Tensor, error) {
		return state[1].GreaterEqual(tolerance), nil
	}
	initial := []*fold.Tensor{fold.Full(fold.Float64, 1/float64(n), n), fold.Ones(fold.Float64)}
	final, err := fold.While(ctx, initial, changing, step, maxSteps)
	if err != nil {
		return nil, err
	}
	return final[0].Float64s(ctx)
}

func printTopTen(ctx context.Context, out io.Writer, path string) error {
	data, err := dataio.ReadGraph(ctx, path, dataio.GraphOptions{DType: fold.Float64})
	if err != nil {
		return err
	}
	if g := data.Graph; g.NumSrc() != g.NumDst() || g.NumDst() == 0 {
		return fmt.Errorf("%s: PageRank needs a square graph with a node or more, not %s", path, g)
	}
	scores, err := pagerank(ctx, data.Graph)
	if err != nil {
		return err
	}
	nodes := make([]int, len(scores))
	for node := range nodes {
		nodes[node] = node
	}
	slices.SortStableFunc(nodes, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	for _, node := range nodes[:min(10, len(nodes))] {
		if _, err := fmt.Fprintf(out, "%s %.9f\n", idOf(data, node), scores[node]); err != nil {
			return err
		}
	}
	return nil
}

func idOf(data *dataio.GraphData, node int) string {
	if data.Names != nil {
		return data.Names[node]
	}
	return fmt.Sprint(data.IDs[node])
}
