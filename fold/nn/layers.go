// Package nn has layers, losses, and the naming of a model's parameters. A
// model is any struct whose exported fields hold parameters, layers, or slices
// of them. The layers and Dropout work inside edge and node functions too.
//
// As in package fold, a mistake gives a tensor that carries its error.
package nn

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/limits"
	"github.com/graphfold/graphfold/internal/rt"
)

// parameter returns a float32 parameter that is data from the start, so that a
// training loop's first program is the same as its later ones.
func parameter(element func() float32, shape ...int) *fold.Tensor {
	count := 1
	for _, size := range shape {
		if size < 1 || size > limits.Weights/count {
			return fold.Failed(fault.Value("a layer cannot have the sizes %v; they must be positive, and give at most 2^31 weights", shape))
		}
		count *= size
	}
	data, err := rt.MakeSlice[float32](int64(count))
	if err != nil {
		return fold.Failed(err)
	}
	for i := range data {
		data[i] = element()
	}
	return fold.FromSlice(data, shape...).RequiresGrad()
}

// A Linear computes x Weightᵀ + Bias on the last axis. Weight is [out, in], and Bias may be nil.
type Linear struct{ Weight, Bias *fold.Tensor }

// NewLinear draws float32 parameters uniformly within 1/sqrt(in), as PyTorch does.
func NewLinear(random *fold.Stream, in, out int, bias bool) *Linear {
	draws, bound := rand.New(rand.NewPCG(random.Uint64(), 0)), 1/math.Sqrt(float64(in))
	element := func() float32 { return float32((2*draws.Float64() - 1) * bound) }
	l := &Linear{Weight: parameter(element, out, in)}
	if bias {
		l.Bias = parameter(element, out)
	}
	return l
}

// Forward applies the layer.
func (l *Linear) Forward(x *fold.Tensor) *fold.Tensor {
	if weight := l.Weight.Shape(); len(weight) == 2 && x.Err() == nil && !endsIn(x, weight[1:]) {
		return fold.Failed(fault.Value("the layer takes %d features on the last axis, but got %s", weight[1], x))
	}
	y := x.Matmul(l.Weight.T())
	if l.Bias == nil {
		return y
	}
	return y.Add(l.Bias)
}

func endsIn(x *fold.Tensor, sizes []int) bool {
	shape := x.Shape()
	return slices.Equal(shape[max(len(shape)-len(sizes), 0):], sizes)
}

// An MLP is linear layers with an activation between each two.
type MLP struct {
	Layers     []*Linear
	Activation func(*fold.Tensor) *fold.Tensor
}

// NewMLP returns layers from each size to the next, with Relu between them.
func NewMLP(random *fold.Stream, sizes ...int) *MLP {
	m := &MLP{Activation: (*fold.Tensor).Relu}
	for i := 1; i < len(sizes); i++ {
		m.Layers = append(m.Layers, NewLinear(random, sizes[i-1], sizes[i], true))
	}
	return m
}

// Forward applies the layers.
func (m *MLP) Forward(x *fold.Tensor) *fold.Tensor {
	if len(m.Layers) == 0 {
		return fold.Failed(fault.Value("an MLP needs at least two sizes"))
	} else if len(m.Layers) > 1 && m.Activation == nil {
		return fold.Failed(fault.Type("the MLP has no Activation"))
	}
	for i, layer := range m.Layers {
		if i > 0 {
			x = m.Activation(x)
		}
		x = layer.Forward(x)
	}
	return x
}

// A LayerNorm gives the last axis mean 0 and variance 1, and then scales and shifts it.
type LayerNorm struct {
	Weight, Bias *fold.Tensor
	// Eps is added to the variance.
	Eps float64
}

// NewLayerNorm returns a layer with weights of 1, biases of 0 and an Eps of 1e-5.
func NewLayerNorm(width int) *LayerNorm {
	return &LayerNorm{parameter(func() float32 { return 1 }, width), parameter(func() float32 { return 0 }, width), 1e-5}
}

// Forward applies the layer.
func (l *LayerNorm) Forward(x *fold.Tensor) *fold.Tensor {
	if width := l.Weight.Shape(); len(width) == 1 && x.Err() == nil && !endsIn(x, width) {
		return fold.Failed(fault.Value("the layer takes %d features on the last axis, but got %s", width[0], x))
	}
	last := []fold.ReduceOption{fold.Along(-1), fold.KeepDims()}
	centred := x.Sub(x.Mean(last...))
	return centred.Mul(centred.Mul(centred).Mean(last...).Add(l.Eps).Rsqrt()).Mul(l.Weight).Add(l.Bias)
}

// Dropout zeroes each element with probability p, and divides the others by 1 - p.
// Inside an edge or node function, each edge or node has its own draws.
func Dropout(x *fold.Tensor, p float64, random *fold.Stream) *fold.Tensor {
	if p == 0 || x.Err() != nil {
		return x
	}
	scale := 1 / (1 - p)
	if p == 1 {
		scale = 0
	}
	return fold.Where(random.Bernoulli(p, x.Shape()...), 0, x.Mul(scale))
}
