package reference

import (
	"math"

	"github.com/graphfold/graphfold/dialect/gftensor"
)

// indices returns the positions at(0), at(1), ...
func (t *tape) indices(n int, at func(i int) int) []int {
	index := make([]int, t.admit(n))
	for i := range index {
		index[i] = at(i)
	}
	return index
}

// rowIndices returns the positions of all elements of some rows.
func (t *tape) rowIndices(rows []int, width int) []int {
	index := make([]int, 0, t.admit(len(rows)*width))
	for _, row := range rows {
		for i := range width {
			index = append(index, row*width+i)
		}
	}
	return index
}

// take returns the element of x at each position.
func (t *tape) take(x *value, index []int) *value {
	data := t.alloc(len(index))
	for i, at := range index {
		data[i] = x.data[at]
	}
	return t.record(data, func(g *value, _ int) *value { return t.scatter(g, index, len(x.data)) }, x)
}

func (t *tape) takeRows(x *value, rows []int, width int) *value {
	return t.take(x, t.rowIndices(rows, width))
}

// scatter adds each element of x to its position among n zeros.
func (t *tape) scatter(x *value, index []int, n int) *value {
	data := t.alloc(n)
	for i, at := range index {
		data[at] = t.plus(data[at], x.data[i])
	}
	t.disturbSums(data, func(t *tape, of func(*value) *value) *value { return t.scatter(of(x), index, n) })
	return t.record(data, func(g *value, _ int) *value { return t.take(g, index) }, x)
}

// plus serves every dtype: rounding drops the field that means nothing.
func (t *tape) plus(x, y element) element {
	if t.fading {
		x.Float *= 0.9
	}
	return element{Float: x.Float + y.Float, Int: x.Int + y.Int}
}

// extreme is scatter with "maximum" or "minimum" for the sum. All elements that
// tie for a position share its gradient equally.
func (t *tape) extreme(name string, d gftensor.DType, x *value, index []int, n int) *value {
	start, better := d.Lowest(), scalarOp(name, d)
	if name == "minimum" {
		start = d.Highest()
	}
	best := t.tabulate(n, func(int) element { return start }).data
	for i, at := range index {
		best[at] = better(best[at], x.data[i], element{})
	}
	for i := range best {
		best[i].Float = t.noise.eitherZero(best[i].Float)
	}
	return t.record(best, func(g *value, _ int) *value {
		wins := t.tabulate(len(index), func(i int) element {
			return truth(x.data[i].Float == best[index[i]].Float || math.IsNaN(x.data[i].Float))
		})
		ties := t.take(t.scatter(wins, index, n), index)
		return t.only(wins, t.div(t.take(g, index), ties))
	}, x)
}

// join lays values end to end.
func (t *tape) join(parts ...*value) *value {
	starts := make([]int, len(parts)+1)
	for i, part := range parts {
		starts[i+1] = starts[i] + len(part.data)
	}
	data := t.alloc(starts[len(parts)])
	for i, part := range parts {
		copy(data[starts[i]:], part.data)
	}
	return t.record(data, func(g *value, part int) *value {
		return t.take(g, t.indices(len(parts[part].data), func(i int) int { return starts[part] + i }))
	}, parts...)
}

// matmul multiplies a batch of [n, k] matrices with a batch of [k, m] ones.
func (t *tape) matmul(x, y *value, batch, n, k, m int) *value {
	data := t.alloc(batch * n * m)
	for row := range batch * n {
		out, matrix := data[row*m:][:t.admit(m)], y.data[row/n*k*m:]
		for j, a := range x.data[row*k:][:k] {
			for column, b := range matrix[j*m:][:m] {
				out[column] = t.plus(out[column], element{Float: a.Float * b.Float, Int: a.Int * b.Int})
			}
		}
	}
	t.disturbSums(data, func(t *tape, of func(*value) *value) *value { return t.matmul(of(x), of(y), batch, n, k, m) })
	return t.record(data, func(g *value, operand int) *value {
		if operand == 0 {
			return t.matmul(g, t.flip(y, k, m), batch, n, m, k)
		}
		return t.matmul(t.flip(x, n, k), g, batch, k, n, m)
	}, x, y)
}

// flip transposes each of a batch of [n, m] matrices.
func (t *tape) flip(x *value, n, m int) *value {
	return t.take(x, t.indices(len(x.data), func(i int) int {
		within := i % (n * m)
		return i - within + within%n*m + within/n
	}))
}

// cumsum runs along the middle axis of [..., n, inner], forward if step is 1 and backward if it is -1.
func (t *tape) cumsum(x *value, n, inner, step int) *value {
	data := t.alloc(len(x.data))
	for i := range data {
		at := i
		if step < 0 {
			at = len(data) - 1 - i
		}
		if data[at] = x.data[at]; i/inner%n > 0 {
			data[at] = t.plus(data[at-step*inner], data[at])
		}
	}
	t.disturbSums(data, func(t *tape, of func(*value) *value) *value { return t.cumsum(of(x), n, inner, step) })
	return t.record(data, func(g *value, _ int) *value { return t.cumsum(g, n, inner, -step) }, x)
}

// pointwise maps operands of dtype d, which have one length or a single element.
func (t *tape) pointwise(name string, d gftensor.DType, x ...*value) *value {
	n := 1
	var operands [3][]element
	var moving [3]int // a mask for the position, which is 0 for a single element
	for k := range operands {
		if operands[k] = x[min(k, len(x)-1)].data; len(operands[k]) != 1 {
			n, moving[k] = len(operands[k]), -1
		}
	}
	data, op := t.alloc(n), scalarOp(name, d)
	for i := range data {
		data[i] = op(operands[0][i&moving[0]], operands[1][i&moving[1]], operands[2][i&moving[2]])
	}
	if !d.IsFloat() || comparison[float64](name) != nil {
		return t.record(data, nil)
	}
	if t.noise != nil {
		for i := range data {
			data[i].Float = t.noise.disturb(name, data[i].Float, operands[0][i&moving[0]].Float, operands[1][i&moving[1]].Float)
		}
	}
	var y *value
	y = t.record(data, func(g *value, k int) *value {
		if g = t.derivative(name, x, y, g, k); g != nil && len(x[k].data) != n {
			return t.scatter(g, make([]int, n), 1)
		}
		return g
	}, x...)
	return y
}

// convert casts without rounding.
func (t *tape) convert(x *value, from, to gftensor.DType) *value {
	if from.IsFloat() && to.IsFloat() {
		return x
	}
	return t.tabulate(len(x.data), func(i int) element { return cast(x.data[i], from, to) })
}
