// Typed_edges trains a layer with a weight matrix for each type of edge, as in
// relational GCNs. It learns the weights of a teacher.
//
//	go run ./examples/typed_edges
package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/nn"
	"github.com/graphfold/graphfold/fold/optim"
)

const (
	nodes, edges, types, width = 200, 1600, 3, 4
	steps                      = 150
)

func main() {
	if err := train(context.Background(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type relational struct {
	Weights *fold.Tensor
	kernel  fold.MessagePassing
}

func newRelational(seed uint64) *relational {
	r := &relational{Weights: fold.Randn(fold.Float32, seed, types, width, width).RequiresGrad()}
	r.kernel.Reducer = fold.Mean(0)
	r.kernel.Edge = func(src, _, edge fold.Fields) *fold.Tensor {
		return src.Get("x").Matmul(r.Weights.Gather(edge.Get("kind")))
	}
	return r
}

func (r *relational) forward(in fold.Inputs) *fold.Tensor {
	out, err := r.kernel.Call(in)
	if err != nil {
		return fold.Failed(err)
	}
	return out
}

func generate(ctx context.Context) (fold.Inputs, error) {
	src, srcErr := fold.RandInt(fold.Int64, 1, 0, nodes, edges).Int64s(ctx)
	dst, dstErr := fold.RandInt(fold.Int64, 2, 0, nodes, edges).Int64s(ctx)
	graph, err := fold.FromCOO(src, dst, fold.NumSrc(nodes), fold.NumDst(nodes))
	return fold.Inputs{
		Graph: graph,
		Src:   fold.Data{"x": fold.Randn(fold.Float32, 3, nodes, width)},
		Edge:  fold.Data{"kind": fold.RandInt(fold.Int64, 4, 0, types, edges)},
	}, cmp.Or(srcErr, dstErr, err)
}

func train(ctx context.Context, out io.Writer) error {
	in, err := generate(ctx)
	if err != nil {
		return err
	}
	teacher, student := newRelational(5), newRelational(6)
	target := teacher.forward(in).Detach()
	optimizer, err := optim.SGD(nn.Parameters(student), optim.SGDOptions{LR: 10, Momentum: 0.5})
	if err := cmp.Or(err, target.Realize(ctx)); err != nil {
		return err
	}
	step := fold.Jit(func(ctx context.Context, _ []*fold.Tensor) ([]*fold.Tensor, error) {
		loss := nn.MSE(student.forward(in), target)
		gradients, err := fold.Grad(loss, nn.Parameters(student))
		if err != nil {
			return nil, err
		}
		return []*fold.Tensor{loss}, optimizer.Step(ctx, gradients)
	})
	var losses []*fold.Tensor
	for range steps {
		results, err := step.Call(ctx)
		if err != nil {
			return err
		}
		losses = append(losses[:min(len(losses), 1)], results[0])
	}
	figures, err := fold.Stack(append(losses, student.Weights.Sub(teacher.Weights).Abs().Max()), 0).Float64s(ctx)
	if err != nil {
		return err
	}
	run, _ := losses[1].Execution()
	_, err = fmt.Fprintf(out, "loss: %.4f, then %.4f on %s\nlargest error of a weight: %.4f\n", figures[0], figures[1], run.Backend, figures[2])
	return err
}
