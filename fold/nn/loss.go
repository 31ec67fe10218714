package nn

import (
	"cmp"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/fault"
)

// A Reduction says what becomes of the losses of the examples.
type Reduction string

// The reductions.
const (
	Mean Reduction = "mean"
	Sum  Reduction = "sum"
	// None keeps a loss for each example, which is 0 where the mask does not hold.
	None Reduction = "none"
)

// CrossEntropy compares logits, with classes on the last axis, to integer
// labels. If there is a mask, only the examples where it holds count; the
// labels and logits of the others may be anything.
func CrossEntropy(logits, labels, mask *fold.Tensor, reduction Reduction) *fold.Tensor {
	if err := checkExamples(logits, labels, mask); err != nil {
		return fold.Failed(err)
	}
	if mask != nil {
		logits, labels = fold.Where(mask.Unsqueeze(-1), logits, 0), fold.Where(mask, labels, 0)
	}
	chosen := labels.OneHot(logits.Shape()[len(labels.Shape())])
	losses := fold.Where(chosen, logits.LogSoftmax(-1).Neg(), 0).Sum(fold.Along(-1))
	if mask != nil {
		losses = fold.Where(mask, losses, 0)
	}
	switch {
	case reduction == None:
		return losses
	case reduction == Sum:
		return losses.Sum()
	case reduction != Mean:
		return fold.Failed(fault.Value("the reduction is %q; it must be mean, sum or none", reduction))
	case mask == nil:
		return losses.Mean()
	}
	return losses.AsType(losses.DType().Computed()).Sum().Div(mask.Sum()).AsType(losses.DType())
}

func checkExamples(logits, labels, mask *fold.Tensor) error {
	if err := cmp.Or(logits.Err(), labels.Err()); err != nil {
		return err
	}
	switch shape := logits.Shape(); {
	case !labels.DType().IsInteger():
		return fault.Type("the labels must be int32 or int64, not %s", labels.DType())
	case len(shape) == 0 || !slices.Equal(shape[:len(shape)-1], labels.Shape()):
		return fault.Value("the labels must have the shape of the logits without its last axis, but they are %s and %s", labels, logits)
	case mask == nil:
		return nil
	case mask.Err() != nil:
		return mask.Err()
	case mask.DType() != fold.Bool:
		return fault.Type("the mask must be bool, not %s", mask.DType())
	case !slices.Equal(mask.Shape(), labels.Shape()):
		return fault.Value("the mask must have the shape of the labels, but they are %s and %s", mask, labels)
	}
	return nil
}

// MSE gives the mean of the squared magnitudes of a - b. The shapes must be
// equal, or one have no axes: broadcasting [N, 1] against [N] is rarely meant.
func MSE(a, b *fold.Tensor) *fold.Tensor {
	if x, y := a.Shape(), b.Shape(); len(x) > 0 && len(y) > 0 && !slices.Equal(x, y) {
		return fold.Failed(fault.Value("mse needs equal shapes, but got %s and %s", a, b))
	}
	difference := a.Sub(b)
	return difference.Mul(difference.Conj()).Real().Mean()
}
