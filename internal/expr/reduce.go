package expr

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/fault"
)

// Over says which axes a reduction takes; none means all.
type Over struct {
	Axes     []int64
	KeepDims bool
}

// A Reduction is one of the functions below.
type Reduction func(x *Node, over Over) (*Node, error)

// reduce converts x to a dtype and reduces it.
func reduce(op *gftensor.Op, x *Node, d DType, over Over) (*Node, error) {
	axes, err := resolveAxes(over.Axes, x.Shape)
	if err != nil {
		return nil, err
	}
	if (op == gftensor.ReduceMax || op == gftensor.ReduceMin) && count(x.Shape, axes) == 0 {
		return nil, fault.Value("shape %s has no elements along the axes %s, so there is no maximum or minimum", x.Shape, Shape(axes))
	}
	if x, err = Convert(x, d); err != nil || len(axes) == 0 {
		return x, err
	}
	reduced, err := record(op, gftensor.Params{Axes: axes}, x)
	if err != nil || !over.KeepDims {
		return reduced, err
	}
	kept := slices.Clone(x.Shape)
	for _, axis := range axes {
		kept[axis] = 1
	}
	return Reshape(reduced, kept)
}

func count(shape Shape, axes []int64) int64 {
	n := int64(1)
	for _, axis := range axes {
		n *= shape[axis]
	}
	return n
}

// floating returns the dtype of float results computed from d.
func floating(d DType) DType {
	if d.IsFloat() {
		return d
	}
	return gftensor.Float32
}

// Sum adds; integers and bools add up in int64.
func Sum(x *Node, over Over) (*Node, error) {
	return reduce(gftensor.ReduceSum, x, max(x.DType, gftensor.Int64), over)
}

// Mean averages; the mean of integers is float32, and that of nothing NaN.
func Mean(x *Node, over Over) (*Node, error) {
	axes, err := resolveAxes(over.Axes, x.Shape)
	if err != nil {
		return nil, err
	}
	var c chain
	total := c.keep(reduce(gftensor.ReduceSum, x, summedForMean(x.DType), over))
	mean := c.apply(gftensor.Div, total, Int(count(x.Shape, axes)))
	return c.result(c.then(func() (*Node, error) { return Convert(mean, floating(x.DType)) }))
}

// summedForMean avoids both the overflow of integers and the rounding of float32.
func summedForMean(d DType) DType {
	if d.IsFloat() {
		return d.Computed()
	}
	return gftensor.Float64
}

// Max gives the largest element, or NaN if there is one.
func Max(x *Node, over Over) (*Node, error) {
	if x.DType == gftensor.Bool {
		return Any(x, over)
	}
	return reduce(gftensor.ReduceMax, x, x.DType, over)
}

// Min gives the smallest element, or NaN if there is one.
func Min(x *Node, over Over) (*Node, error) {
	if x.DType == gftensor.Bool {
		return All(x, over)
	}
	return reduce(gftensor.ReduceMin, x, x.DType, over)
}

// Any tells whether some element is nonzero.
func Any(x *Node, over Over) (*Node, error) {
	return reduce(gftensor.ReduceAny, x, gftensor.Bool, over)
}

// All tells whether every element is nonzero.
func All(x *Node, over Over) (*Node, error) {
	return reduce(gftensor.ReduceAll, x, gftensor.Bool, over)
}

// Norm gives the square root of the sum of squares. At 0, all its derivatives are 0.
func Norm(x *Node, over Over) (*Node, error) {
	var c chain
	wide := c.convert(x, floating(x.DType).Computed())
	squares := c.apply(gftensor.Mul, wide, wide)
	total := c.then(func() (*Node, error) { return Sum(squares, over) })
	return c.result(c.convert(c.then(func() (*Node, error) { return RootOfSquares(total) }), floating(x.DType)))
}

// RootOfSquares is the square root with every derivative 0 at 0.
func RootOfSquares(x *Node) (*Node, error) {
	if !x.tracked && !x.Scoped() {
		return Pointwise(gftensor.Sqrt, x)
	}
	var c chain
	zero, one := constant(Type{DType: x.DType}, gftensor.Whole(0)), constant(Type{DType: x.DType}, gftensor.Whole(1))
	isZero := c.apply(gftensor.Equal, x, zero)
	return c.result(c.apply(gftensor.Where, isZero, zero, c.apply(gftensor.Sqrt, c.apply(gftensor.Where, isZero, one, x))))
}

// ArgMax gives the position of the first largest element, or of the first NaN.
// Over several axes it counts in row-major order through them.
func ArgMax(x *Node, over Over) (*Node, error) {
	axes, err := resolveAxes(over.Axes, x.Shape)
	if err != nil {
		return nil, err
	}
	if len(axes) == 0 {
		return Full(Type{DType: gftensor.Int64}, Int(0))
	}
	layout := slices.Clone(x.Shape[axes[0]:])
	for axis := range layout {
		if !slices.Contains(axes, int64(axis)+axes[0]) {
			layout[axis] = 1
		}
	}
	var c chain
	largest := c.keep(Max(x, Over{over.Axes, true}))
	wins := c.apply(gftensor.Or, c.apply(gftensor.Equal, x, largest), c.apply(gftensor.NotEqual, x, x))
	positions := c.keep(Iota(layout.Elements()))
	positions = c.then(func() (*Node, error) { return Reshape(positions, layout) })
	never := constant(Type{DType: gftensor.Int64}, gftensor.Int64.Highest())
	candidates := c.apply(gftensor.Where, wins, positions, never)
	return c.result(c.then(func() (*Node, error) { return Min(candidates, over) }))
}

// shifted returns x less its maximum along an axis, with exp of that and the sum of those.
func shifted(c *chain, x *Node, axis int64) (difference, exp, total *Node) {
	over := Over{[]int64{axis}, true}
	x = c.convert(x, floating(x.DType).Computed())
	largest := c.then(func() (*Node, error) { return Max(x, over) })
	if c.err == nil && (x.tracked || x.Scoped()) { // The shift cancels, so no gradient need flow through it.
		largest = c.keep(Detach(largest))
	}
	difference = c.apply(gftensor.Sub, x, largest)
	exp = c.apply(gftensor.Exp, difference)
	return difference, exp, c.then(func() (*Node, error) { return Sum(exp, over) })
}

// Softmax normalizes exp(x) along an axis.
func Softmax(x *Node, axis int64) (*Node, error) {
	var c chain
	_, exp, total := shifted(&c, x, axis)
	return c.result(c.convert(c.apply(gftensor.Div, exp, total), floating(x.DType)))
}

// LogSoftmax is the logarithm of Softmax, computed without underflow.
func LogSoftmax(x *Node, axis int64) (*Node, error) {
	var c chain
	difference, _, total := shifted(&c, x, axis)
	return c.result(c.convert(c.apply(gftensor.Sub, difference, c.apply(gftensor.Log, total)), floating(x.DType)))
}
