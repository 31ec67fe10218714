package fold

import "github.com/graphfold/graphfold/internal/expr"

// Matmul multiplies vectors, matrices and batches of matrices by NumPy's rules.
func (t *Tensor) Matmul(u *Tensor) *Tensor {
	if err := u.Err(); err != nil {
		return Failed(err)
	}
	if t.isComplex() || u.isComplex() {
		return onComplex(func(z []parts) parts { return z[0].product(z[1], (*Tensor).Matmul) }, t, u)
	}
	return t.derive(func(n *expr.Node) (*expr.Node, error) { return expr.Matmul(n, u.node) })
}

// Cumsum gives the running sum along an axis, from its end if reverse is set.
// Integers and bools add up in int64.
func (t *Tensor) Cumsum(axis int, reverse bool) *Tensor {
	return t.linear(func(n *expr.Node) (*expr.Node, error) { return expr.Cumsum(n, int64(axis), reverse) })
}
