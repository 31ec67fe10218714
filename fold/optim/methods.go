package optim

import (
	"cmp"

	"github.com/graphfold/graphfold/fold"
)

// SGDOptions are the settings of SGD. WeightDecay adds that much of a parameter to its gradient.
type SGDOptions struct{ LR, Momentum, WeightDecay float64 }

// SGD returns stochastic gradient descent.
func SGD(parameters []*fold.Tensor, s SGDOptions) (*Optimizer, error) {
	if err := cmp.Or(checkSize("lr", s.LR), checkSize("momentum", s.Momentum), checkSize("weight_decay", s.WeightDecay)); err != nil {
		return nil, err
	}
	o, err := newOptimizer(parameters, s.LR, s.WeightDecay, func(like *fold.Tensor) []*fold.Tensor {
		if s.Momentum == 0 {
			return nil
		}
		return []*fold.Tensor{zeros(like)}
	})
	if err != nil {
		return nil, err
	}
	o.rule = func(gradient, rate *fold.Tensor, state []*fold.Tensor) (change *fold.Tensor, next []*fold.Tensor) {
		if s.Momentum != 0 {
			gradient = state[0].Mul(s.Momentum).Add(gradient)
			next = []*fold.Tensor{gradient}
		}
		return gradient.Mul(rate.AsType(gradient.DType())), next
	}
	return o, nil
}

// AdamOptions are the settings of Adam. Start from DefaultAdam, since 0 is a setting like any other.
type AdamOptions struct{ LR, Beta1, Beta2, Eps, WeightDecay float64 }

// DefaultAdam returns PyTorch's defaults.
func DefaultAdam() AdamOptions { return AdamOptions{LR: 1e-3, Beta1: 0.9, Beta2: 0.999, Eps: 1e-8} }

// Adam returns the method of Kingma and Ba.
func Adam(parameters []*fold.Tensor, s AdamOptions) (*Optimizer, error) {
	if err := cmp.Or(checkSize("lr", s.LR), checkSetting("betas[0]", s.Beta1, 1), checkSetting("betas[1]", s.Beta2, 1),
		checkSize("eps", s.Eps), checkSize("weight_decay", s.WeightDecay)); err != nil {
		return nil, err
	}
	// The state is the two moments, and each beta to the power of the steps taken.
	o, err := newOptimizer(parameters, s.LR, s.WeightDecay, func(like *fold.Tensor) []*fold.Tensor {
		return []*fold.Tensor{zeros(like), zeros(like), scalar(1).Variable(), scalar(1).Variable()}
	})
	if err != nil {
		return nil, err
	}
	o.rule = func(gradient, rate *fold.Tensor, state []*fold.Tensor) (*fold.Tensor, []*fold.Tensor) {
		mean := state[0].Mul(s.Beta1).Add(gradient.Mul(1 - s.Beta1))
		square := state[1].Mul(s.Beta2).Add(gradient.Mul(gradient).Mul(1 - s.Beta2))
		first, second := state[2].Mul(s.Beta1), state[3].Mul(s.Beta2)
		size, correction := rate.Div(fold.Sub(1, first)).AsType(mean.DType()), fold.Sub(1, second).Sqrt().AsType(mean.DType())
		return mean.Div(square.Sqrt().Div(correction).Add(s.Eps)).Mul(size), []*fold.Tensor{mean, square, first, second}
	}
	return o, nil
}
