package fold

import (
	"math"

	"github.com/graphfold/graphfold/internal/expr"
)

// drawn makes a tensor of draws; draw is told which part it makes. A complex one is scaled.
func drawn(d DType, shape []int, scale float64, draw func(t expr.Type, part uint64) (*expr.Node, error)) *Tensor {
	if !d.IsComplex() {
		return wrap(draw(typeOf(d, shape), 0))
	}
	t := typeOf(partOf[d], shape)
	return pair(wrap(draw(t, 0)), wrap(draw(t, 1<<63))).Mul(scale)
}

// Rand draws uniformly from [0, 1). The values depend on the seed alone, so
// inside an edge function they are the same for every edge; those of a Stream are not.
func Rand(d DType, seed uint64, shape ...int) *Tensor {
	return drawn(d, shape, 1, func(t expr.Type, part uint64) (*expr.Node, error) { return expr.Uniform(t, seed^part) })
}

// Randn is Rand for the standard normal distribution.
func Randn(d DType, seed uint64, shape ...int) *Tensor {
	return drawn(d, shape, 1/math.Sqrt2, func(t expr.Type, part uint64) (*expr.Node, error) { return expr.Normal(t, seed^part) })
}

// RandInt is Rand for whole numbers in [low, high).
func RandInt(d DType, seed uint64, low, high int64, shape ...int) *Tensor {
	return wrap(expr.UniformInt(typeOf(d, shape), low, high, seed))
}

// A Stream gives draws that are fresh for every call, for every edge or node
// inside the functions of a MessagePassing, and for every replay of a Jitted
// function. A backward pass sees the same draws. Make one with NewStream.
type Stream struct{ seeds *expr.Stream }

// NewStream returns a stream whose draws follow from the seed and from their order.
func NewStream(seed uint64) *Stream { return &Stream{expr.NewStream(seed)} }

// Seed starts the stream anew.
func (s *Stream) Seed(seed uint64) { s.seeds.Seed(seed) }

// Uint64 returns the next seed of the stream, so that a Stream is a rand.Source.
func (s *Stream) Uint64() uint64 { return s.seeds.Next() }

// Rand draws uniformly from [0, 1).
func (s *Stream) Rand(d DType, shape ...int) *Tensor {
	return drawn(d, shape, 1, func(t expr.Type, _ uint64) (*expr.Node, error) { return s.seeds.Uniform(t) })
}

// Randn draws from the standard normal distribution.
func (s *Stream) Randn(d DType, shape ...int) *Tensor {
	return drawn(d, shape, 1/math.Sqrt2, func(t expr.Type, _ uint64) (*expr.Node, error) { return s.seeds.Normal(t) })
}

// RandInt draws whole numbers from [low, high).
func (s *Stream) RandInt(d DType, low, high int64, shape ...int) *Tensor {
	return wrap(s.seeds.UniformInt(typeOf(d, shape), low, high))
}

// Bernoulli draws bools that hold with probability p. They fuse with what reads them, and are not stored.
func (s *Stream) Bernoulli(p float64, shape ...int) *Tensor {
	return wrap(s.seeds.Bernoulli(convert[int64](shape), p))
}
