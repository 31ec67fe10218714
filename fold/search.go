package fold

import (
	"cmp"
	"context"
	"slices"

	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/rt"
)

// onHost returns an error unless an operation that reads the values of t can do so.
func (t *Tensor) onHost(name string) error {
	if t.symbolic() {
		return fault.Type("%s cannot be used inside an edge or node function; choose between values with gf.where(mask, a, b)", name)
	}
	return t.Err()
}

// Nonzero computes t and returns the positions of its nonzero elements, in
// row-major order: int64, with a row for each element and a column for each axis.
func (t *Tensor) Nonzero(ctx context.Context) *Tensor {
	found, err := t.nonzero(ctx, "nonzero")
	if err != nil {
		return wrap(nil, err)
	}
	shape := t.Shape()
	positions, err := rt.MakeSlice[int64](int64(len(found) * len(shape)))
	if err != nil {
		return wrap(nil, err)
	}
	for i, rest := range found {
		for axis, size := range slices.Backward(shape) {
			positions[i*len(shape)+axis], rest = rest%int64(size), rest/int64(size)
		}
	}
	return FromSlice(positions, len(found), len(shape)).beside(t)
}

func (t *Tensor) nonzero(ctx context.Context, name string) (found []int64, err error) {
	if err := t.onHost(name); err != nil {
		return nil, err
	}
	flags, err := Values[bool](ctx, t.AsType(Bool))
	if err != nil {
		return nil, err
	}
	var count int64
	for _, set := range flags {
		if set {
			count++
		}
	}
	if found, err = rt.MakeSlice[int64](count); err != nil {
		return nil, err
	}
	found = found[:0]
	for i, set := range flags {
		if set {
			found = append(found, int64(i))
		}
	}
	return found, nil
}

// Mask is NumPy's t[mask]: the parts of t where a bool tensor, with the shape of
// its leading axes, holds. It computes the mask; t stays lazy, and gradients flow to it.
func (t *Tensor) Mask(ctx context.Context, mask *Tensor) *Tensor {
	const name = "indexing by a mask"
	if err := cmp.Or(t.onHost(name), mask.onHost(name)); err != nil {
		return wrap(nil, err)
	}
	if mask.DType() != Bool {
		return wrap(nil, fault.Type("a mask must be bool, not %s", mask.DType()))
	}
	shape, rank := t.Shape(), len(mask.Shape())
	if !slices.Equal(shape[:min(rank, len(shape))], mask.Shape()) {
		return wrap(nil, fault.Index("a mask of shape %s does not fit shape %s", mask.node.Shape, t.node.Shape))
	}
	found, err := mask.nonzero(ctx, name)
	if err != nil {
		return wrap(nil, err)
	}
	return t.Reshape(append([]int{int(mask.node.Shape.Elements())}, shape[rank:]...)...).Gather(FromSlice(found).beside(mask))
}

// Argsort computes t and returns the int64 positions that sort it along an
// axis. Equal elements keep their order, and NaN counts as the largest.
func (t *Tensor) Argsort(ctx context.Context, axis int, descending bool) *Tensor {
	if err := t.onHost("argsort"); err != nil {
		return wrap(nil, err)
	}
	shape, rank := t.node.Shape, len(t.node.Shape)
	if axis < -rank || axis >= rank {
		return wrap(nil, fault.Value("axis %d is out of range for shape %s", axis, shape))
	}
	axis = (axis + rank) % rank
	if t.DType().IsFloat() {
		values, err := t.Float64s(ctx)
		return argsort(values, err, shape, axis, descending).beside(t)
	}
	values, err := t.Int64s(ctx)
	return argsort(values, err, shape, axis, descending).beside(t)
}

func argsort[T int64 | float64](values []T, err error, shape expr.Shape, axis int, descending bool) *Tensor {
	if err == nil {
		err = rt.CheckFits(8 * (int64(len(values)) + min(shape[axis], int64(len(values)))))
	}
	if err != nil {
		return wrap(nil, err)
	}
	size, stride := shape[axis], shape[axis+1:].Elements()
	order, line := make([]int64, len(values)), make([]int64, min(size, int64(len(values))))
	for block := int64(0); block < int64(len(values)); block += size * stride {
		for first := block; first < block+stride; first++ {
			for i := range line {
				line[i] = int64(i)
			}
			slices.SortFunc(line, func(i, j int64) int {
				x, y := values[first+i*stride], values[first+j*stride]
				if descending {
					x, y = y, x
				}
				if x != x || y != y { // cmp.Compare puts NaN first.
					x, y = y, x
				}
				return cmp.Or(cmp.Compare(x, y), cmp.Compare(i, j))
			})
			for i, position := range line {
				order[first+int64(i)*stride] = position
			}
		}
	}
	return FromSlice(order, convert[int](shape)...)
}
