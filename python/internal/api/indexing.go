package api

import (
	"math"
	"math/big"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/ahead"
)

func linearMethods() []*Function {
	return []*Function{
		def("cumsum(self, axis: int | None = None, reverse: bool = False, *, dim: int | None = None) -> Tensor",
			"The running sum along an axis, from its end if reverse is set.", func(c *call) Value {
				return c.first().tensor().Cumsum(neededAxis(c), c.arg("reverse").bool())
			}),
		def("segment_sum(self, index: Indices, n: int) -> Tensor", "Adds each row to the one of n rows that its index names.", func(c *call) Value {
			return c.first().tensor().SegmentSum(c.arg("index").index(), c.arg("n").int())
		}),
	}
}

func indexingMethods() []*Function {
	return []*Function{
		def("__getitem__(self, key: Any) -> Tensor", "", subscripted),
		def("__setitem__(self, key: Any, value: Any) -> None", "", func(*call) Value {
			raise(TypeError, "a tensor cannot be changed in place; make a new one with gf.where, gf.concat or segment_sum")
			return nil
		}),
		def("__iter__(self) -> Iterator[Tensor]", "", func(c *call) Value {
			t := c.first().tensor()
			if len(t.Shape()) == 0 {
				raise(TypeError, "a tensor with no axes cannot be iterated over")
			}
			check(c.building().Exact(t.Shape()[0], "iterating over a tensor", "work on all rows at once"))
			return c.host.Iterator(t.Shape()[0], func(i int) (Value, error) { return c.answer(func() Value { return t.Index(i) }) })
		}),
		def("gather(self, index: Indices) -> Tensor", "The row at each index; none may be negative or out of range.", func(c *call) Value {
			return c.first().tensor().Gather(c.arg("index").index())
		}),
		def("nonzero(self) -> Tensor", "The positions of the nonzero elements: a row for each, and a column for each axis.",
			func(c *call) Value { return c.first().tensor().Nonzero(c.ctx()) }),
		def("argsort(self, axis: int = -1, descending: bool = False, *, dim: int | None = None) -> Tensor",
			"The positions that sort an axis. Ties keep their order, and NaN is the largest.", func(c *call) Value {
				return c.first().tensor().Argsort(c.ctx(), c.either("axis", "dim").int(), c.arg("descending").bool())
			}),
	}
}

// index reads a tensor, or nested lists of ints or bools.
func (a argument) index() *fold.Tensor {
	if t, ok := holds[*fold.Tensor](a.value); ok {
		return t
	}
	data := flatten(a)
	if len(data.numbers) == 0 {
		return data.tensor(fold.Int64)
	}
	return data.tensor(data.natural)
}

func subscripted(c *call) Value {
	t, key := c.first().tensor(), c.arg("key")
	key.name = "an index"
	items, isTuple := key.opened().(Tuple)
	if !isTuple {
		items = Tuple{key.value}
	}
	var subscripts []fold.Subscript
	for i, item := range items {
		key.value = item
		subscript := key.subscript()
		mask, ok := subscript.(*fold.Tensor)
		switch {
		case !ok || mask.DType() != fold.Bool:
			subscripts = append(subscripts, subscript)
		case len(items) == 1:
			return t.Mask(c.ctx(), mask)
		default:
			subscripts = append(subscripts, c.positions(t, mask, subscripts, i == len(items)-1)...)
		}
	}
	return t.Index(subscripts...)
}

// positions returns the indices that stand for a mask, which follows some subscripts of a tuple.
func (c *call) positions(t, mask *fold.Tensor, earlier []fold.Subscript, isLast bool) (indices []fold.Subscript) {
	if hooks.Symbolic(t) {
		check(t.Mask(c.ctx(), mask).Err())
	}
	shape, rank := t.Shape(), len(mask.Shape())
	axis := len(slices.DeleteFunc(slices.Clone(earlier), func(s fold.Subscript) bool { return s == fold.NewAxis }))
	if slices.Contains(earlier, fold.Subscript(fold.Ellipsis)) {
		if !isLast {
			raise(IndexError, "a mask that follows an ellipsis must be the last index")
		}
		axis = max(len(shape)-rank, 0)
	}
	if rank == 0 || axis+rank > len(shape) || !slices.Equal(shape[axis:axis+rank], mask.Shape()) {
		raise(IndexError, "a mask of shape %s does not fit shape %s at axis %d", showShape(mask.Shape()), showShape(shape), axis)
	}
	found := mask.Nonzero(c.ctx())
	for column := range rank {
		indices = append(indices, found.Index(fold.Span{}, column))
	}
	return indices
}

func (a argument) subscript() fold.Subscript {
	switch v := a.value.(type) {
	case nil:
		return fold.NewAxis
	case Ellipsis:
		return fold.Ellipsis
	case Slice:
		return fold.Span{Start: a.sliceEnd(v.Start), Stop: a.sliceEnd(v.Stop), Step: a.sliceEnd(v.Step)}
	case int64:
		return v
	case *big.Int:
		raise(IndexError, "the index %s is out of range", v)
	}
	if _, dynamic := holds[*ahead.Number](a.value); dynamic {
		return int64(a.int())
	}
	if _, isList := a.sequence(); !isList {
		return stateOf[*fold.Tensor](a, "an int, a slice, None, an ellipsis, a list or a tensor")
	}
	return a.index()
}

func (a argument) sliceEnd(v Value) any {
	switch v := v.(type) {
	case nil:
		return nil
	case *big.Int:
		return v.Sign() * math.MaxInt
	}
	part := argument{a.call, "a part of a slice", v}
	n := part.int()
	if _, dynamic := holds[*ahead.Number](v); dynamic {
		return part.dynamic().value
	}
	return n
}
