package reference

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
)

func size(shape expr.Shape) int { return int(shape.Elements()) }

// strides returns how far one step along each axis moves in row-major order.
func strides(shape expr.Shape) []int {
	steps := make([]int, len(shape))
	for axis := range shape {
		steps[axis] = size(shape[axis+1:])
	}
	return steps
}

// A layout places each element of a shape at start plus its coordinates times the
// steps, and each lane laneStep further.
type layout struct {
	shape           expr.Shape
	steps           []int
	start, laneStep int
}

func (t *tape) positions(l layout, lanes int) []int {
	index := make([]int, t.admit(lanes*size(l.shape)))
	if len(index) == 0 {
		return index
	}
	index[0] = l.start
	filled := 1
	repeat := func(times, step int) {
		for i := filled; i < filled*times; i++ {
			index[i] = index[i-filled] + step
		}
		filled *= times
	}
	for axis, n := range slices.Backward(l.shape) {
		repeat(int(n), l.steps[axis])
	}
	repeat(lanes, l.laneStep)
	return index
}

// laneStep is 0 for a whole tensor, which all lanes share.
func laneStep(n *expr.Node) int {
	if n.Scoped() {
		return size(n.Shape)
	}
	return 0
}

func (f *frame) lanesOf(n *expr.Node) int {
	if n.Scoped() {
		return f.lanes
	}
	return 1
}

// broadcast returns the elements of n in a shape, for every lane.
func (f *frame) broadcast(n *expr.Node, to expr.Shape, lanes int) *value {
	if size(n.Shape) == size(to) && f.lanesOf(n) == lanes {
		return f.get(n)
	}
	steps := make([]int, len(to))
	for axis, step := range strides(n.Shape) {
		if n.Shape[axis] != 1 {
			steps[len(to)-len(n.Shape)+axis] = step
		}
	}
	return f.take(f.get(n), f.positions(layout{shape: to, steps: steps, laneStep: laneStep(n)}, lanes))
}

// tensorOp returns the result of an op, not yet rounded.
func (f *frame) tensorOp(step expr.Step) *value {
	shape, lanes, p := step.Node.Shape, f.lanesOf(step.Node), step.Params
	switch step.Op {
	case gftensor.Constant:
		return f.tabulate(size(shape), func(int) element { return p.Value })
	case gftensor.Iota:
		return f.tabulate(size(shape), func(i int) element { return gftensor.Whole(int64(i)) })
	}
	input := step.Args[0]
	x := f.get(input)
	switch step.Op {
	case gftensor.Reshape:
		return x
	case gftensor.Detach:
		return f.detached(x)
	case gftensor.Cast:
		return f.convert(x, input.DType, step.Node.DType)
	case gftensor.Broadcast:
		return f.broadcast(input, shape, lanes)
	case gftensor.Transpose:
		from, steps := strides(input.Shape), make([]int, len(shape))
		for i, axis := range p.Axes {
			steps[i] = from[axis]
		}
		return f.take(x, f.positions(layout{shape, steps, 0, laneStep(input)}, lanes))
	case gftensor.Slice:
		steps := strides(input.Shape)
		start := int(p.Start) * steps[p.Axes[0]]
		steps[p.Axes[0]] *= int(p.Step)
		return f.take(x, f.positions(layout{shape, steps, start, laneStep(input)}, lanes))
	case gftensor.Concat:
		return f.concat(input, step.Args[1], p.Axes[0], lanes)
	case gftensor.Gather:
		return f.take(x, f.indexed(input, step.Args[1], lanes))
	case gftensor.SegmentSum:
		return f.scatter(f.broadcast(input, input.Shape, lanes), f.indexed(step.Node, step.Args[1], lanes), lanes*size(shape))
	case gftensor.Matmul:
		return f.product(input, step.Args[1], lanes)
	case gftensor.Cumsum:
		return f.cumsum(x, int(shape[p.Axes[0]]), size(shape[p.Axes[0]+1:]), int(p.Step))
	}
	if step.Op.Kind == gftensor.Reduction {
		return f.reduce(step, lanes)
	}
	return f.mapped(step, lanes)
}

func (f *frame) mapped(step expr.Step, lanes int) *value {
	x := f.getAll(step.Args)
	for i, arg := range step.Args {
		if len(x[i].data) != 1 {
			x[i] = f.broadcast(arg, step.Node.Shape, lanes)
		}
	}
	y := f.pointwise(step.Op.Name, step.Args[len(x)-1].DType, x...)
	if step.Op != gftensor.Random || !step.Node.DType.IsFloat() {
		return y
	}
	precision := 53
	if step.Node.DType == gftensor.Float32 {
		precision = 24
	}
	return f.tabulate(len(y.data), func(i int) element {
		return element{Float: math.Ldexp(float64(uint64(y.data[i].Int)>>(64-precision)), -precision)}
	})
}

func (f *frame) reduce(step expr.Step, lanes int) *value {
	input := step.Args[0]
	kept := slices.Clone(input.Shape)
	for _, axis := range step.Params.Axes {
		kept[axis] = 1
	}
	steps := strides(kept)
	for _, axis := range step.Params.Axes {
		steps[axis] = 0
	}
	x, index, n := f.get(input), f.positions(layout{input.Shape, steps, 0, size(kept)}, lanes), lanes*size(kept)
	switch step.Op {
	case gftensor.ReduceSum:
		return f.scatter(x, index, n)
	case gftensor.ReduceMax, gftensor.ReduceAny:
		return f.extreme("maximum", input.DType, x, index, n)
	case gftensor.ReduceMin, gftensor.ReduceAll:
		return f.extreme("minimum", input.DType, x, index, n)
	}
	panic("reference: no rule for " + step.Op.Name)
}

func (f *frame) concat(lhs, rhs *expr.Node, axis int64, lanes int) *value {
	x, y := f.broadcast(lhs, lhs.Shape, lanes), f.broadcast(rhs, rhs.Shape, lanes)
	left, right := size(lhs.Shape[axis:]), size(rhs.Shape[axis:])
	return f.take(f.join(x, y), f.indices(len(x.data)+len(y.data), func(i int) int {
		outer, within := i/(left+right), i%(left+right)
		if within < left {
			return outer*left + within
		}
		return len(x.data) + outer*right + within - left
	}))
}

// indexed returns the positions of the rows of a table that an index names. One
// that is out of range, as it can be while it is checked, takes the nearest row.
func (f *frame) indexed(table, index *expr.Node, lanes int) []int {
	named, rows := f.broadcast(index, index.Shape, lanes).data, table.Shape[0]
	perLane := 0
	if table.Scoped() {
		perLane = int(rows)
	}
	return f.rowIndices(f.indices(len(named), func(i int) int {
		return i/size(index.Shape)*perLane + int(min(max(named[i].Int, 0), rows-1))
	}), size(table.Shape[1:]))
}

func (f *frame) product(lhs, rhs *expr.Node, lanes int) *value {
	x, last := f.broadcast(lhs, lhs.Shape, lanes), len(rhs.Shape)-1
	k, m := int(rhs.Shape[last-1]), int(rhs.Shape[last])
	n := size(lhs.Shape[last-1 : len(lhs.Shape)-1])
	if last == 1 && !rhs.Scoped() {
		return f.matmul(x, f.get(rhs), 1, lanes*n, k, m)
	}
	return f.matmul(x, f.broadcast(rhs, rhs.Shape, lanes), lanes*size(rhs.Shape[:last-1]), n, k, m)
}
