package expr

import (
	"cmp"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/fault"
)

// Slice returns n elements along an axis, at start, start + step, ...
func Slice(x *Node, axis, start, step, n int64) (*Node, error) {
	axis, err := resolveAxis(axis, x.Shape, 0)
	if err != nil {
		return nil, err
	}
	shape := slices.Clone(x.Shape)
	shape[axis] = n
	if n <= 1 {
		step = 1
	}
	return record(gftensor.Slice, gftensor.Params{Axes: []int64{axis}, Start: start, Step: step, Shape: shape}, x)
}

// Concat joins tensors along an axis, in pairs so that no element is copied often.
func Concat(parts []*Node, axis int64) (*Node, error) {
	if len(parts) == 0 {
		return nil, fault.Value("concat needs at least one tensor")
	}
	axis, err := resolveAxis(axis, parts[0].Shape, 0)
	if err != nil {
		return nil, err
	}
	d, err := promote(gftensor.Concat, operandsOf(parts...))
	if err != nil {
		return nil, err
	}
	p := gftensor.Params{Axes: []int64{axis}}
	for i, part := range parts {
		if _, err := gftensor.Concat.Infer([]Type{{Shape: parts[0].Shape, DType: gftensor.Bool}, {Shape: part.Shape, DType: gftensor.Bool}}, p); err != nil {
			return nil, fault.Value("concat: tensor %d does not fit the first: %v", i, err)
		}
	}
	var c chain
	var join func(parts []*Node) *Node
	join = func(parts []*Node) *Node {
		if len(parts) == 1 {
			return c.convert(parts[0], d)
		}
		left, right := join(parts[:len(parts)/2]), join(parts[len(parts)/2:])
		return c.then(func() (*Node, error) { return record(gftensor.Concat, p, left, right) })
	}
	return c.result(join(parts))
}

// Permute makes axis i of the result of axis axes[i] of x.
func Permute(x *Node, axes []int64) (*Node, error) {
	resolved := make([]int64, len(axes))
	for i, axis := range axes {
		var err error
		if resolved[i], err = resolveAxis(axis, x.Shape, 0); err != nil {
			return nil, err
		}
	}
	if slices.Equal(resolved, upTo(len(x.Shape))) {
		return x, nil
	}
	return record(gftensor.Transpose, gftensor.Params{Axes: resolved}, x)
}

func upTo(n int) []int64 {
	axes := make([]int64, n)
	for i := range axes {
		axes[i] = int64(i)
	}
	return axes
}

// Swap exchanges two axes.
func Swap(x *Node, a, b int64) (*Node, error) {
	a, aErr := resolveAxis(a, x.Shape, 0)
	b, bErr := resolveAxis(b, x.Shape, 0)
	if err := cmp.Or(aErr, bErr); err != nil {
		return nil, err
	}
	axes := upTo(len(x.Shape))
	axes[a], axes[b] = b, a
	return Permute(x, axes)
}

// Gather returns the row of a table at each index. Indices are checked before any code runs on them.
func Gather(table, index *Node) (*Node, error) {
	return record(gftensor.Gather, gftensor.Params{}, table, index)
}

// SegmentSum adds each value to the row that its index names, of a result with the given count of rows.
func SegmentSum(values, index *Node, rows int64) (*Node, error) {
	if rows < 0 {
		return nil, fault.Value("segment_sum: the count of rows is %d; it cannot be negative", rows)
	}
	shape := slices.Concat(Shape{rows}, values.Shape[min(len(index.Shape), len(values.Shape)):])
	values, err := Convert(values, acceptedBy(gftensor.SegmentSum, values.DType))
	if err != nil {
		return nil, err
	}
	return record(gftensor.SegmentSum, gftensor.Params{Shape: shape}, values, index)
}

// InRange returns the index, of which every element is checked to be one of so many rows.
func InRange(index *Node, rows int64) (*Node, error) {
	var c chain
	if index.Scoped() || index.drawn { // Inside a function, only a gather is checked.
		positions := c.keep(Iota(rows))
		return c.result(c.then(func() (*Node, error) { return Gather(positions, index) }))
	}
	def := &Def{Op: gftensor.Reshape, Params: gftensor.Params{Shape: index.Shape}, Args: []*Node{index}, Checks: []Check{{Index: index, Rows: rows}}}
	c.keep(nil, verifyReady(def.Checks))
	return c.result(c.convert(define(index.Type, nil, def), gftensor.Int64))
}
