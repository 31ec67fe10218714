package fold

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/graphfold/graphfold/internal/driver"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/rt"
)

// Options steer how programs run. A field that is zero takes its default from the variable beside it.
//
//	Backend string     "auto", "native" or "reference"; GF_BACKEND
//	Threads int        the most that a kernel uses; GF_THREADS, or else GOMAXPROCS
//	CPU     string     LLVM's name for the processor to compile for; GF_CPU, or else the host
//	Device  string     "cpu", "cuda" or "emulated", for work that is not placed elsewhere; GF_DEVICE
//	TF32    bool       lets float32 matrix products on a GPU round their operands to 10 bits; GF_TF32
//	Budget  *Budget    keeps the work inside so much memory
//	DumpDir string     gets each compiled program at each stage
//	Explain io.Writer  gets the explanation of each compiled program
type Options = driver.Options

// WithOptions returns a context under which values are computed with the given options, which replace all earlier ones.
func WithOptions(ctx context.Context, o Options) context.Context { return driver.WithOptions(ctx, o) }

// Realize computes several tensors in one program. Inside a function that a loop or Jit records, it waits for the end of that.
func Realize(ctx context.Context, tensors ...*Tensor) error {
	nodes, _, err := flatten(tensors)
	if err != nil || isRecording(ctx) && !slices.ContainsFunc(nodes, (*expr.Node).Scoped) {
		return err
	}
	return placed(driver.Realize(ctx, nodes...))
}

// read computes a tensor whose elements the caller is about to see.
func (t *Tensor) read(ctx context.Context) error { return t.observe(ctx, driver.Read) }

// readAs is read for a caller that expects a dtype.
func (t *Tensor) readAs(ctx context.Context, d DType) error {
	if t.Err() == nil && t.DType() != d {
		return placed(fault.Type("the tensor holds %s, not %s; convert it with AsType", t.DType(), d))
	}
	return t.read(ctx)
}

// observe computes, in one of the driver's ways, a tensor on whose value the caller will act.
func (t *Tensor) observe(ctx context.Context, compute func(context.Context, ...*expr.Node) error) error {
	if err := t.Err(); err != nil {
		return err
	}
	if !t.symbolic() && t.varies(ctx) {
		return placed(cmp.Or(t.node.CheckReadable(), bodyIn(ctx).Unreadable()))
	}
	if r := recordingIn(ctx); r != nil {
		r.Read(t.nodes())
	}
	return placed(compute(ctx, t.nodes()...))
}

// Realize computes the tensor's value, if it has none yet.
func (t *Tensor) Realize(ctx context.Context) error { return Realize(ctx, t) }

// Values computes a tensor and returns a copy of its elements. T must be its dtype.
func Values[T Element](ctx context.Context, t *Tensor) ([]T, error) {
	if err := t.readAs(ctx, dtypeOf[T]()); err != nil {
		return nil, err
	}
	copies := int64(len(t.nodes())) // The parts of a complex tensor are copied, and then joined.
	if err := rt.CheckFits(copies * copies * t.node.State().Data.Size()); err != nil {
		return nil, err
	}
	var values any
	switch t.DType() {
	case Bool:
		values = cloned[bool](t.node)
	case Int32:
		values = cloned[int32](t.node)
	case Int64:
		values = cloned[int64](t.node)
	case Float32:
		values = cloned[float32](t.node)
	case Float64:
		values = cloned[float64](t.node)
	case Complex64:
		values = joined[complex64, float32](t)
	default:
		values = joined[complex128, float64](t)
	}
	return values.([]T), nil
}

func cloned[T rt.Element](n *expr.Node) []T {
	data := n.State().Data
	defer runtime.KeepAlive(data)
	return slices.Clone(rt.View[T](data))
}

func joined[T complex64 | complex128, Part float32 | float64](t *Tensor) []T {
	re, im := cloned[Part](t.node), cloned[Part](t.imag)
	values := make([]T, len(re))
	for i := range values {
		values[i] = T(complex(float64(re[i]), float64(im[i])))
	}
	return values
}

// Float64s computes a tensor of any real dtype and returns its elements as float64.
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
	if _, err := t.realNode(); err != nil {
		return nil, placed(err)
	}
	if err := t.read(ctx); err != nil {
		return nil, err
	}
	data := t.node.State().Data
	defer runtime.KeepAlive(data)
	values, err := rt.MakeSlice[T](t.node.Shape.Elements())
	for i := range values {
		values[i] = load(data, int64(i))
	}
	return values, err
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
