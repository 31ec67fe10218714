package fold

import (
	"cmp"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
)

// Tracked reports whether t is a parameter, or gradients flow through it to one.
func (t *Tensor) Tracked() bool { return t.Err() == nil && t.node.Tracked() }

// Detach returns the value of t as a constant for gradients.
func (t *Tensor) Detach() *Tensor { return t.linear(expr.Detach) }

// A GradOption changes what Grad does.
type GradOption func(*gradOptions)

type gradOptions struct {
	cotangent   *Tensor
	allowUnused bool
	everyRank   bool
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
// lazy tensors, and can be differentiated again. That of a complex input is
// dL/dre + i dL/dim, as in PyTorch.
//
// Across ranks it is the gradient of the sum of their outputs, for each rank's own inputs; AllSum adds up those of
// a parameter. An output counts only once if it is made of AllSums, of no part's rows otherwise, and is the same on every rank.
// A rank's own loss can meet that rule by chance, so if one reads an AllSum, take the gradient of its AllSum.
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
		if output.isComplex() {
			return nil, fault.Type("a complex output needs a grad_output; a loss must be real")
		}
		o.cotangent = Ones(output.DType(), output.Shape()...)
	}
	cotangents, _, cotangentErr := flatten([]*Tensor{o.cotangent})
	wanted, _, inputErr := flatten(inputs)
	if err := cmp.Or(cotangentErr, inputErr); err != nil {
		return nil, err
	}
	if output.isComplex() != o.cotangent.isComplex() {
		return nil, fault.Type("the output is %s, but grad_output is %s", output.DType(), o.cotangent.DType())
	}
	if at := slices.IndexFunc(inputs, func(t *Tensor) bool { return !t.Tracked() && !t.symbolic() }); at >= 0 {
		return nil, fault.Value("input %d does not require gradients; make it with requires_grad", at)
	}
	if !o.everyRank && slices.Equal(output.Shape(), o.cotangent.Shape()) && output.DType() == o.cotangent.DType() {
		if cotangents, _, cotangentErr = flatten([]*Tensor{countedOnce(output, o.cotangent)}); cotangentErr != nil {
			return nil, cotangentErr
		}
	}
	found, err := expr.Gradient(output.nodes(), cotangents, wanted, o.checkpoint)
	if err != nil {
		return nil, err
	}
	gradients := make([]*Tensor, len(inputs))
	for i, input := range inputs {
		count := len(input.nodes())
		if gradients[i], found = gradientOf(input, found[:count]), found[count:]; gradients[i] == nil && !o.allowUnused {
			return nil, fault.Value("the output does not depend on input %d; pass allow_unused if that is meant", i)
		}
	}
	return gradients, nil
}

// gradientOf joins the gradients of a tensor's parts, of which some may be nil.
func gradientOf(input *Tensor, found []*expr.Node) *Tensor {
	part := func(n *expr.Node) *Tensor {
		if n == nil {
			return Zeros(input.node.DType, input.Shape()...)
		}
		return wrap(n, nil)
	}
	switch {
	case cmp.Or(found...) == nil:
		return nil
	case input.isComplex():
		return pair(part(found[0]), part(found[1]))
	}
	return part(found[0])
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
				own[at] = args[at].linear(expr.Watched)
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
