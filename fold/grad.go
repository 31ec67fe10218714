package fold

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
)

// RequiresGrad returns the value of t as a parameter: a tensor with no history,
// for which gradients can be asked.
func (t *Tensor) RequiresGrad() *Tensor { return t.derive(expr.Track) }

// Tracked reports whether t is a parameter, or gradients flow through it to one.
func (t *Tensor) Tracked() bool { return t.Err() == nil && t.node.Tracked() }

// Detach returns the value of t as a constant for gradients.
func (t *Tensor) Detach() *Tensor { return t.derive(expr.Detach) }

// A GradOption changes what Grad does.
type GradOption func(*gradOptions)

type gradOptions struct {
	cotangent   *Tensor
	allowUnused bool
	checkpoint  string
}

// GradOutput asks for the gradient of the sum of the output times a tensor of its
// type. An output of more than one element needs it.
func GradOutput(cotangent *Tensor) GradOption {
	return func(o *gradOptions) { o.cotangent = cotangent }
}

// AllowUnused gives nil, and no error, for an input that the output does not depend on.
func AllowUnused() GradOption { return func(o *gradOptions) { o.allowUnused = true } }

// Checkpoint says what the backward pass keeps of the forward one: with "auto",
// the default, what is per row; with "save" also what is per edge; with "recompute" neither.
func Checkpoint(setting string) GradOption { return func(o *gradOptions) { o.checkpoint = setting } }

// Grad returns the gradient of the output for each input. They are ordinary
// lazy tensors, and can be differentiated again.
func Grad(output *Tensor, inputs []*Tensor, options ...GradOption) ([]*Tensor, error) {
	o := gradOptions{checkpoint: gftensor.Auto}
	for _, option := range options {
		option(&o)
	}
	gradients, err := o.grad(output, inputs)
	return gradients, placed(err)
}

func (o gradOptions) grad(output *Tensor, inputs []*Tensor) ([]*Tensor, error) {
	if err := output.Err(); err != nil {
		return nil, err
	}
	if o.cotangent == nil {
		if output.node.Shape.Elements() != 1 {
			return nil, fault.Value("an output of shape %s needs a grad_output, or a sum to make it one number", output.node.Shape)
		}
		o.cotangent = Ones(output.DType(), output.Shape()...)
	}
	nodes, err := nodeList(slices.Concat([]*Tensor{output, o.cotangent}, inputs))
	if err != nil {
		return nil, err
	}
	found, err := expr.Gradient(nodes[:1], nodes[1:2], nodes[2:], o.checkpoint)
	if err != nil {
		return nil, err
	}
	gradients := make([]*Tensor, len(inputs))
	for i, gradient := range found {
		if gradient != nil {
			gradients[i] = wrap(gradient, nil)
		} else if !o.allowUnused {
			return nil, fault.Value("the output does not depend on input %d; pass allow_unused if that is meant", i)
		}
	}
	return gradients, nil
}

// ValueAndGrad returns a function that gives the value of f, which is one
// number, and its gradients for the arguments at the given positions, or with
// none given for the first. Those arguments need not require gradients.
func ValueAndGrad(f func(args ...*Tensor) *Tensor, argnums ...int) func(args ...*Tensor) (*Tensor, []*Tensor, error) {
	if len(argnums) == 0 {
		argnums = []int{0}
	}
	return func(args ...*Tensor) (*Tensor, []*Tensor, error) {
		own, inputs := slices.Clone(args), make([]*Tensor, len(argnums))
		for i, at := range argnums {
			if at < 0 || at >= len(args) {
				return nil, nil, placed(fault.Value("argnums has %d, but the call has %d arguments", at, len(args)))
			}
			if own[at] == args[at] {
				own[at] = args[at].derive(expr.Watched)
			}
			inputs[i] = own[at]
		}
		value := f(own...)
		gradients, err := Grad(value, inputs, AllowUnused())
		if err != nil {
			return nil, nil, err
		}
		for i, gradient := range gradients {
			if gradient == nil {
				gradients[i] = Zeros(inputs[i].DType(), inputs[i].Shape()...)
			}
		}
		return value, gradients, nil
	}
}
