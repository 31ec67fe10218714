package expr

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/fault"
)

// Matmul multiplies vectors, matrices and batches of matrices by NumPy's rules.
func Matmul(x, y *Node) (*Node, error) {
	d, err := promote(gftensor.Matmul, []Operand{x, y})
	if err != nil {
		return nil, err
	}
	l, r := len(x.Shape), len(y.Shape)
	if l == 0 || r == 0 || x.Shape[l-1] != y.Shape[max(r-2, 0)] {
		return nil, fault.Value("matmul: shapes %s and %s do not multiply", x.Shape, y.Shape)
	}
	batch, err := gftensor.BroadcastShapes(x.Shape[:max(l-2, 0)], y.Shape[:max(r-2, 0)])
	if err != nil {
		return nil, fault.Value("matmul: the batches of shapes %s and %s do not broadcast", x.Shape, y.Shape)
	}
	computed := acceptedBy(gftensor.Matmul, d.Computed())
	var c chain
	x, y = c.convert(x, computed), c.convert(y, computed)
	product := c.then(func() (*Node, error) { return multiply(x, y, batch) })
	if d == gftensor.Bool || d != d.Computed() {
		product = c.convert(product, d)
	}
	return c.result(product)
}

func multiply(x, y *Node, batch Shape) (*Node, error) {
	var c chain
	l, r := len(x.Shape), len(y.Shape)
	switch {
	case r == 1: // One column is a dot product, whose terms can run across the lanes.
		terms := c.apply(gftensor.Mul, x, y)
		return c.result(c.then(func() (*Node, error) { return reduce(gftensor.ReduceSum, terms, x.DType, Over{Axes: []int64{-1}}) }))
	case r == 2 && y.Shape[1] == 1:
		column := c.reshape(y, y.Shape[:1])
		return c.result(c.reshape(c.then(func() (*Node, error) { return multiply(x, column, nil) }), slices.Concat(x.Shape[:l-1], Shape{1})))
	case r == 2:
		return record(gftensor.Matmul, gftensor.Params{}, x, y)
	case l == 1:
		row := c.reshape(x, Shape{1, x.Shape[0]})
		return c.result(c.reshape(c.then(func() (*Node, error) { return multiply(row, y, batch) }), slices.Concat(batch, y.Shape[r-1:])))
	}
	x = c.keep(BroadcastTo(x, slices.Concat(batch, x.Shape[l-2:])))
	y = c.keep(BroadcastTo(y, slices.Concat(batch, y.Shape[r-2:])))
	return c.result(c.then(func() (*Node, error) { return record(gftensor.Matmul, gftensor.Params{}, x, y) }))
}

// Cumsum gives the running sum along an axis; integers and bools add up in int64.
func Cumsum(x *Node, axis int64, reverse bool) (*Node, error) {
	axis, err := resolveAxis(axis, x.Shape, 0)
	if err != nil {
		return nil, err
	}
	p := gftensor.Params{Axes: []int64{axis}, Step: 1}
	if reverse {
		p.Step = -1
	}
	if x, err = Convert(x, max(x.DType, gftensor.Int64)); err != nil {
		return nil, err
	}
	return record(gftensor.Cumsum, p, x)
}
