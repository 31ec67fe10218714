package main

import (
	"cmp"
	"context"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/nn"
	"github.com/graphfold/graphfold/fold/optim"
)

// gcn is a training step of the two-layer network of Kipf and Welling. It gives the loss and the new parameters.
func gcn(words, hidden, classes int) model {
	return model{
		name: "gcn", trainer: gcnTrainer,
		inputs: func(int, int) []input {
			return []input{
				{name: "x"}, {name: "y"}, {name: "train_mask"},
				{"w1", 0.04, []int{words, hidden}}, {"b1", 0.01, []int{hidden}},
				{"w2", 0.3, []int{hidden, classes}}, {"b2", 0.01, []int{classes}},
			}
		},
		prepare: func(graph *fold.Graph, in fold.Data) fold.Data {
			x := in["x"].AsType(fold.Float32)
			return fold.Data{
				"x":     x.Div(x.Sum(fold.Along(1), fold.KeepDims()).Maximum(1)),
				"scale": graph.InDegree().Add(1).AsType(fold.Float32).Rsqrt(),
			}
		},
		// The features need no gradient, so their product is taken twice and the second layer's three times.
		cost: func(nodes, _ float64) cost { return cost{flops: 2 * nodes * float64(hidden*(2*words+3*classes))} },
	}
}

func gcnTrainer(graph *fold.Graph, in fold.Data, dropout bool) (*fold.Jitted, error) {
	w1, b1, w2, b2 := in["w1"].RequiresGrad(), in["b1"].RequiresGrad(), in["w2"].RequiresGrad(), in["b2"].RequiresGrad()
	parameters, settings := []*fold.Tensor{w1, b1, w2, b2}, optim.DefaultAdam()
	settings.LR, settings.WeightDecay = 0.01, 5e-4
	optimizer, err := optim.Adam(parameters, settings)
	if err != nil {
		return nil, err
	}
	random, rate := fold.NewStream(1), 0.0
	if dropout {
		rate = 0.5
	}
	scaled := func(f fold.Fields) *fold.Tensor { return f.Get("scale").Mul(f.Get("h")) }
	convolution := &fold.MessagePassing{
		Name: "gcn",
		Edge: func(src, _, _ fold.Fields) *fold.Tensor { return scaled(src) },
		// A node also hears from itself.
		Node: func(dst fold.Fields, sum *fold.Tensor) *fold.Tensor {
			return dst.Get("scale").Mul(sum.Add(scaled(dst)))
		},
	}
	layer := func(x, w, b *fold.Tensor) (*fold.Tensor, error) {
		h := nn.Dropout(x, rate, random).Matmul(w)
		out, err := convolution.Call(fold.Inputs{Graph: graph, NData: fold.Data{"h": h, "scale": in["scale"]}})
		return out.Add(b), err
	}
	return fold.Jit(func(ctx context.Context, _ []*fold.Tensor) ([]*fold.Tensor, error) {
		hidden, firstErr := layer(in["x"], w1, b1)
		logits, secondErr := layer(hidden.Relu(), w2, b2)
		loss := nn.CrossEntropy(logits, in["y"], in["train_mask"], nn.Mean)
		gradients, err := fold.Grad(loss, parameters)
		if err := cmp.Or(firstErr, secondErr, err); err != nil {
			return nil, err
		}
		return append([]*fold.Tensor{loss}, parameters...), optimizer.Step(ctx, gradients)
	}), nil
}
