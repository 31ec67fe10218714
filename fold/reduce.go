package fold

import "github.com/graphfold/graphfold/internal/expr"

// A ReduceOption narrows a reduction, which without any takes all elements.
type ReduceOption func(*expr.Over)

// Along reduces the given axes; a negative one counts from the end.
func Along(axes ...int) ReduceOption {
	return func(over *expr.Over) { over.Axes = append(over.Axes, convert[int64](axes)...) }
}

// KeepDims leaves the reduced axes in the result, with size 1.
func KeepDims() ReduceOption { return func(over *expr.Over) { over.KeepDims = true } }

func reducing(reduction expr.Reduction, options []ReduceOption) func(*expr.Node) (*expr.Node, error) {
	var over expr.Over
	for _, option := range options {
		option(&over)
	}
	return func(n *expr.Node) (*expr.Node, error) { return reduction(n, over) }
}

func (t *Tensor) reduce(reduction expr.Reduction, options []ReduceOption) *Tensor {
	return t.derive(reducing(reduction, options))
}

// Sum adds elements; integers and bools add up in int64.
func (t *Tensor) Sum(options ...ReduceOption) *Tensor { return t.linear(reducing(expr.Sum, options)) }

// Mean averages elements; the mean of integers is float32.
func (t *Tensor) Mean(options ...ReduceOption) *Tensor { return t.linear(reducing(expr.Mean, options)) }

// Max gives the largest element, or NaN if there is one.
func (t *Tensor) Max(options ...ReduceOption) *Tensor { return t.reduce(expr.Max, options) }

// Min gives the smallest element, or NaN if there is one.
func (t *Tensor) Min(options ...ReduceOption) *Tensor { return t.reduce(expr.Min, options) }

// ArgMax gives the position of the first largest element, as int64.
func (t *Tensor) ArgMax(options ...ReduceOption) *Tensor { return t.reduce(expr.ArgMax, options) }

// Norm gives the square root of the sum of squared magnitudes. At 0, all its derivatives are 0.
func (t *Tensor) Norm(options ...ReduceOption) *Tensor {
	if t.isComplex() {
		z := t.parts()
		return z.re.Mul(z.re).Add(z.im.Mul(z.im)).Sum(options...).derive(expr.RootOfSquares)
	}
	return t.reduce(expr.Norm, options)
}

// Any tells whether some element is nonzero.
func (t *Tensor) Any(options ...ReduceOption) *Tensor {
	return t.AsType(Bool).reduce(expr.Any, options)
}

// All tells whether every element is nonzero.
func (t *Tensor) All(options ...ReduceOption) *Tensor {
	return t.AsType(Bool).reduce(expr.All, options)
}

// Softmax normalizes exp(t) along an axis.
func (t *Tensor) Softmax(axis int) *Tensor {
	return t.derive(func(n *expr.Node) (*expr.Node, error) { return expr.Softmax(n, int64(axis)) })
}

// LogSoftmax gives the logarithm of Softmax, without underflow.
func (t *Tensor) LogSoftmax(axis int) *Tensor {
	return t.derive(func(n *expr.Node) (*expr.Node, error) { return expr.LogSoftmax(n, int64(axis)) })
}
