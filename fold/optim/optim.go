// Package optim updates parameters from their gradients, by PyTorch's formulas.
// All its state is in variables, so a step inside a fold.Jitted function replays.
package optim

import (
	"context"
	"math"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/fault"
)

// An Optimizer holds parameters and what a method remembers of their gradients. Make one with SGD or Adam.
type Optimizer struct {
	parameters  []*fold.Tensor
	state       [][]*fold.Tensor // the variables of each parameter
	rate        *fold.Tensor
	weightDecay float64
	// rule returns what to subtract from a parameter, and the new values of its state.
	rule func(gradient, rate *fold.Tensor, state []*fold.Tensor) (change *fold.Tensor, next []*fold.Tensor)
}

func checkSetting(name string, value, below float64) error {
	switch {
	case value >= 0 && value < below:
		return nil
	case math.IsInf(below, 1):
		return fault.Value("%s is %v; it must be finite and not negative", name, value)
	}
	return fault.Value("%s is %v; it must be at least 0 and less than %v", name, value, below)
}

func checkSize(name string, value float64) error { return checkSetting(name, value, math.Inf(1)) }

func newOptimizer(parameters []*fold.Tensor, lr, weightDecay float64, state func(like *fold.Tensor) []*fold.Tensor) (*Optimizer, error) {
	if len(parameters) == 0 {
		return nil, fault.Value("the optimizer got no parameters")
	}
	o := &Optimizer{parameters: slices.Clone(parameters), rate: scalar(lr).Variable(), weightDecay: weightDecay}
	for i, p := range parameters {
		switch {
		case p.Err() != nil:
			return nil, p.Err()
		case !p.IsParameter():
			return nil, fault.Value("tensor %d is no parameter: it must be made with requires_grad, and not computed from another", i)
		case slices.Contains(parameters[:i], p):
			return nil, fault.Value("parameter %d is given twice", i)
		}
		o.state = append(o.state, state(working(p)))
	}
	return o, nil
}

func scalar(x float64) *fold.Tensor { return fold.Full(fold.Float64, x) }

func zeros(like *fold.Tensor) *fold.Tensor {
	return fold.Zeros(like.DType(), like.Shape()...).Variable()
}

// working returns a tensor as the rules see it: a complex one as pairs of reals, and a 16-bit one in float32.
func working(t *fold.Tensor) *fold.Tensor {
	if t.DType().IsComplex() {
		return fold.Stack([]*fold.Tensor{t.Real(), t.Imag()}, -1)
	}
	return t.AsType(t.DType().Computed())
}

func stored(t *fold.Tensor, d fold.DType) *fold.Tensor {
	if d.IsComplex() {
		return fold.Complex(t.Index(fold.Ellipsis, 0), t.Index(fold.Ellipsis, 1))
	}
	return t.AsType(d)
}

// LR returns the learning rate.
func (o *Optimizer) LR(ctx context.Context) (float64, error) { return o.rate.Item(ctx) }

// SetLR changes the learning rate, for replayed steps too. Nothing is compiled again.
func (o *Optimizer) SetLR(ctx context.Context, lr float64) error {
	if err := checkSize("lr", lr); err != nil {
		return err
	}
	return fold.Assign(ctx, []*fold.Tensor{o.rate}, []*fold.Tensor{scalar(lr)})
}

// Step takes a gradient for each parameter, or nil to leave it alone. It computes
// the new values, which have no history; expressions recorded before keep the old ones.
func (o *Optimizer) Step(ctx context.Context, gradients []*fold.Tensor) error {
	if len(gradients) != len(o.parameters) {
		return fault.Value("the optimizer has %d parameters, but got %d gradients", len(o.parameters), len(gradients))
	}
	var variables, values []*fold.Tensor
	for i, p := range o.parameters {
		switch g := gradients[i]; {
		case g == nil:
			continue
		case g.Err() != nil:
			return g.Err()
		case g.DType() != p.DType():
			return fault.Type("parameter %d is %s, but its gradient is %s", i, p.DType(), g.DType())
		case !slices.Equal(g.Shape(), p.Shape()):
			return fault.Value("parameter %d is %s, but its gradient is %s", i, p, g)
		}
		value, gradient := working(p), working(gradients[i])
		if o.weightDecay != 0 {
			gradient = gradient.Add(value.Mul(o.weightDecay))
		}
		change, next := o.rule(gradient, o.rate, o.state[i])
		variables = append(append(variables, p), o.state[i]...)
		values = append(append(values, stored(value.Sub(change), p.DType())), next...)
	}
	return fold.Assign(ctx, variables, values)
}
