package fold

import (
	"context"
	"runtime"
	"slices"

	"github.com/graphfold/graphfold/internal/driver"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/rt"
)

// Options steer how programs run: the Backend, the number of Threads, the CPU
// to compile for, and where to dump and explain programs. A zero field takes
// its default from GF_BACKEND, GF_THREADS or GF_CPU.
type Options = driver.Options

// WithOptions returns a context under which values are computed with the given options.
func WithOptions(ctx context.Context, o Options) context.Context { return driver.WithOptions(ctx, o) }

// Realize computes several tensors in one program.
func Realize(ctx context.Context, tensors ...*Tensor) error {
	nodes := make([]*expr.Node, len(tensors))
	for i, t := range tensors {
		if err := t.Err(); err != nil {
			return err
		}
		nodes[i] = t.node
	}
	return placed(driver.Realize(ctx, nodes...))
}

// Realize computes the tensor's value, if it has none yet.
func (t *Tensor) Realize(ctx context.Context) error { return Realize(ctx, t) }

// Values computes a tensor and returns a copy of its elements. T must be its dtype.
func Values[T Element](ctx context.Context, t *Tensor) ([]T, error) {
	if err := t.Realize(ctx); err != nil {
		return nil, err
	}
	if dtypeOf[T]() != t.node.DType {
		return nil, placed(fault.Type("the tensor holds %s, not %s; convert it with AsType", t.node.DType, dtypeOf[T]()))
	}
	data := t.node.State().Data
	defer runtime.KeepAlive(data)
	return slices.Clone(rt.View[T](data)), nil
}

// Float64s computes a tensor of any dtype and returns its elements as float64.
func (t *Tensor) Float64s(ctx context.Context) ([]float64, error) {
	return widen(ctx, t, func(data *rt.Buffer, i int64) float64 { return expr.Load(data, t.node.DType, i).Float })
}

// Int64s computes a tensor of integers or bools and returns its elements as int64.
func (t *Tensor) Int64s(ctx context.Context) ([]int64, error) {
	if t.DType().IsFloat() {
		return nil, placed(fault.Type("the tensor holds %s, not integers", t.DType()))
	}
	return widen(ctx, t, func(data *rt.Buffer, i int64) int64 { return expr.Load(data, t.node.DType, i).Int })
}

func widen[T any](ctx context.Context, t *Tensor, load func(*rt.Buffer, int64) T) ([]T, error) {
	if err := t.Realize(ctx); err != nil {
		return nil, err
	}
	data := t.node.State().Data
	defer runtime.KeepAlive(data)
	values := make([]T, t.node.Shape.Elements())
	for i := range values {
		values[i] = load(data, int64(i))
	}
	return values, nil
}

// Item computes a tensor of one element and returns it.
func (t *Tensor) Item(ctx context.Context) (float64, error) {
	if t.Err() == nil && t.node.Shape.Elements() != 1 {
		return 0, placed(fault.Value("a tensor of shape %s is not a single number", t.node.Shape))
	}
	values, err := t.Float64s(ctx)
	if err != nil {
		return 0, err
	}
	return values[0], nil
}
