package fold

import "github.com/graphfold/graphfold/internal/expr"

// Reshape gives the same elements in another shape; one size may be -1, for what is left.
func (t *Tensor) Reshape(shape ...int) *Tensor {
	return t.derive(func(n *expr.Node) (*expr.Node, error) { return expr.Reshape(n, convert[int64](shape)) })
}

// BroadcastTo repeats t to fill a shape.
func (t *Tensor) BroadcastTo(shape ...int) *Tensor {
	return t.derive(func(n *expr.Node) (*expr.Node, error) { return expr.BroadcastTo(n, convert[int64](shape)) })
}

// Unsqueeze inserts an axis of size 1.
func (t *Tensor) Unsqueeze(axis int) *Tensor {
	return t.derive(func(n *expr.Node) (*expr.Node, error) { return expr.Unsqueeze(n, int64(axis)) })
}

// Squeeze drops the given axes of size 1, or with none given all such axes.
func (t *Tensor) Squeeze(axes ...int) *Tensor {
	return t.derive(func(n *expr.Node) (*expr.Node, error) { return expr.Squeeze(n, convert[int64](axes)) })
}
