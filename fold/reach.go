package fold

import (
	"context"
	"math"
	"slices"

	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
)

// endlessImages is more cells than any index can span.
const endlessImages = 1 << 27

// reach returns the Euclidean distance within which to look, and whether that is final. Under a metric the
// images have no bound, so the search starts with an image of every pair, and widens while its outer half has an edge.
func (f filter) reach(ctx context.Context) (reach float64, final bool, err error) {
	switch {
	case f.Metric == nil:
		return f.cutoff, true, nil
	case f.cloud.dst.Shape()[0]*f.cloud.src.Shape()[0] == 0:
		return 0, true, nil
	case !slices.Contains(f.periodic, true):
		return math.Inf(1), true, nil
	}
	if _, err := f.within(ctx, 0); err != nil { // A bad cell gives no sound reach.
		return 0, false, err
	}
	const justOver = 1.01
	vectors := f.cells.Detach().Mul(FromSlice(f.periodic, f.cells.Shape()[:2]...).Unsqueeze(-1))
	lengths := vectors.Norm(Along(-1))
	bound := lengths.Norm(Along(-1)).Max().Div(2).Maximum(lengths.Max())
	if slices.Contains(f.periodic, false) {
		points := Concat([]*Tensor{f.cloud.src, f.cloud.dst}, 0).Detach()
		bound = bound.Add(points.Max(Along(0)).Sub(points.Min(Along(0))).Norm())
	}
	if reach, err = bound.Item(ctx); err != nil {
		return 0, false, err
	}
	farthest, err := f.probe(ctx, justOver*reach, vectors)
	return max(justOver*reach, farthest), false, err
}

// probe moves the pairs within reach ever further along each periodic vector, and returns the longest that the
// metric admits. So one that admits too many images fails at once, and not after listing all that fit in memory.
func (f filter) probe(ctx context.Context, reach float64, vectors *Tensor) (farthest float64, err error) {
	near, err := f.within(ctx, reach)
	if err != nil {
		return 0, err
	}
	if vectors.Shape()[0] > 1 {
		vectors = vectors.Gather(f.cloud.Batch)
	}
	name, far := hidden("step"), *near
	far.builtIn.derive = func(src, dst, edge Fields) Data {
		return lengthFields(near.builtIn.derive(src, dst, edge)[displacementField].Add(dst.Get(name)))
	}
	kernel := &MessagePassing{Name: "radius probe", Reducer: Max(0), Edge: func(src, dst, edge Fields) *Tensor {
		admitted := f.metric(src, dst, edge).LessEqual(f.cutoff).And(dst.Get(name).NotEqual(0).Any())
		return Where(admitted, edge.Get(distanceField), 0)
	}}
	for axis := range f.cloud.dst.Shape()[1] {
		for times := 8.0; ; times *= 8 {
			steps := vectors.Index(Span{}, axis).Mul(times).BroadcastTo(f.cloud.dst.Shape()...)
			if err := steps.read(ctx); err != nil {
				return 0, err
			}
			far.builtIn.dst = near.builtIn.dst.With(expr.Field{Name: name, Node: steps.node})
			lengths, err := kernel.Call(Inputs{Graph: &far, Src: f.src, Dst: f.dst})
			if err != nil {
				return 0, err
			}
			longest, err := lengths.Max().Item(ctx)
			if err != nil {
				return 0, err
			} else if longest == 0 {
				break
			} else if times >= endlessImages {
				return 0, fault.Value("the cutoff %g admits periodic images without end along cell vector %d; the metric must grow with edge.displacement", f.cutoff, axis)
			}
			farthest = max(farthest, longest)
		}
	}
	return farthest, nil
}
