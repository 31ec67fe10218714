package fold

import (
	"slices"

	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
)

// Reshape gives the same elements in another shape; one size may be -1, for what is left.
func (t *Tensor) Reshape(shape ...int) *Tensor {
	return t.linear(func(n *expr.Node) (*expr.Node, error) { return expr.Reshape(n, convert[int64](shape)) })
}

// BroadcastTo repeats t to fill a shape.
func (t *Tensor) BroadcastTo(shape ...int) *Tensor {
	return t.linear(func(n *expr.Node) (*expr.Node, error) { return expr.BroadcastTo(n, convert[int64](shape)) })
}

// Unsqueeze inserts an axis of size 1.
func (t *Tensor) Unsqueeze(axis int) *Tensor {
	return t.linear(func(n *expr.Node) (*expr.Node, error) { return expr.Unsqueeze(n, int64(axis)) })
}

// Squeeze drops the given axes of size 1, or with none given all such axes.
func (t *Tensor) Squeeze(axes ...int) *Tensor {
	return t.linear(func(n *expr.Node) (*expr.Node, error) { return expr.Squeeze(n, convert[int64](axes)) })
}

// Permute makes axis i of the result of axis axes[i] of t.
func (t *Tensor) Permute(axes ...int) *Tensor {
	return t.linear(func(n *expr.Node) (*expr.Node, error) { return expr.Permute(n, convert[int64](axes)) })
}

// Transpose swaps two axes.
func (t *Tensor) Transpose(a, b int) *Tensor {
	return t.linear(func(n *expr.Node) (*expr.Node, error) { return expr.Swap(n, int64(a), int64(b)) })
}

// T reverses the order of the axes.
func (t *Tensor) T() *Tensor {
	axes := make([]int, len(t.Shape()))
	for i := range axes {
		axes[i] = len(axes) - 1 - i
	}
	return t.Permute(axes...)
}

// Concat joins tensors along one of their axes.
func Concat(parts []*Tensor, axis int) *Tensor {
	if slices.ContainsFunc(parts, (*Tensor).isComplex) {
		return concatComplex(parts, axis)
	}
	nodes, _, err := flatten(parts)
	if err != nil {
		return Failed(err)
	}
	return wrap(expr.Concat(nodes, int64(axis)))
}

// Stack joins tensors of one shape along a new axis.
func Stack(parts []*Tensor, axis int) *Tensor {
	if len(parts) == 0 {
		return wrap(nil, fault.Value("stack needs at least one tensor"))
	}
	lifted := make([]*Tensor, len(parts))
	for i, part := range parts {
		if err := part.Err(); err != nil {
			return Failed(err)
		}
		if first := parts[0].node.Shape; !slices.Equal(part.node.Shape, first) {
			return wrap(nil, fault.Value("stack: tensor %d has shape %s, but the first has %s", i, part.node.Shape, first))
		}
		lifted[i] = part.Unsqueeze(axis)
	}
	return Concat(lifted, axis)
}
