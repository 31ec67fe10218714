package conformance

import (
	"math/rand/v2"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/nn"
)

// A generator makes random expressions whose values stay near 1, so that one
// tolerance serves them all. An op that jumps, such as floor or a comparison,
// gets only exact operands: those that have the same bits on every back end.
type generator struct {
	*rand.Rand
	dtype fold.DType
	// leaves are the floats to start from, and integers an int32 and an int64.
	leaves, integers []tensor
	// down and up are matrices of shape [W, 7] and [7, W], and kind names a row of up.
	down, up, kind tensor
	// seeded keeps draws the same at every step of a loop.
	seeded bool
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

type (
	unaryOp  = func(tensor) tensor
	binaryOp = func(tensor, fold.Operand) tensor
)

// positive returns a value of at least 0.5.
func positive(x tensor) tensor { return x.Abs().Add(0.5) }

// float returns an expression that is up to depth ops deep, not counting those that keep it in range.
func (g *generator) float(depth int, exact bool) tensor {
	if depth == 0 {
		return pick(g, g.leaves...)
	}
	first := func() tensor { return g.float(depth-1, exact) }
	// Later operands are often shallower, which keeps expressions of full depth small.
	other := func() tensor { return g.float(g.IntN(depth), exact) }
	width := g.leaves[0].Shape()[0]
	wide := func(x tensor) tensor { return x.BroadcastTo(width) }
	choices := []func() tensor{
		func() tensor {
			return pick[binaryOp](g, tensor.Add, tensor.Sub, tensor.Maximum, tensor.Minimum)(first(), other())
		},
		func() tensor { return first().Mul(other().Clamp(-1.5, 1.5)) },
		func() tensor { return first().Div(positive(other())) },
		func() tensor { return pick[unaryOp](g, tensor.Neg, tensor.Abs, tensor.Relu)(first()) },
		func() tensor { return positive(first()).Sqrt() },
		func() tensor { return first().LeakyRelu(0.1) },
		func() tensor { return fold.Where(g.mask(depth-1), other(), other()) },
		func() tensor { return g.float(depth-1, true).Floor() },
		func() tensor {
			return pick[binaryOp](g, tensor.Mod, tensor.FloorDiv)(g.float(depth-1, true), positive(g.float(0, true)))
		},
		func() tensor { return g.integer(depth - 1).Mod(5).AsType(g.dtype) },
		func() tensor { return pick(g, tensor.Max, tensor.Min)(first()).Add(other()) },
		func() tensor { return wide(first()).Unsqueeze(0).Max(fold.Along(0)) },
		func() tensor {
			span := pick(g, fold.Span{Step: 2}, fold.Span{Step: -2}, fold.Span{Start: 1, Stop: width + 1})
			return fold.Concat([]tensor{wide(first()), wide(other())}, 0).Index(span)
		},
		func() tensor { return fold.Stack([]tensor{wide(first()), wide(other())}, 0).T().Min(fold.Along(1)) },
		func() tensor { return first().Sub(g.up.Gather(g.kind)) },
		func() tensor { return first().Add(other().Detach()) },
		func() tensor {
			if g.seeded {
				return first().Mul(fold.Rand(g.dtype, g.Uint64(), width))
			}
			return nn.Dropout(wide(first()), 0.25, fold.NewStream(g.Uint64()))
		},
	}
	if !exact {
		choices = append(choices,
			func() tensor {
				return pick[unaryOp](g, tensor.Tanh, tensor.Sigmoid, tensor.Erf, tensor.Sin, tensor.Cos)(first())
			},
			func() tensor { return pick[unaryOp](g, tensor.Elu, tensor.Silu, tensor.Gelu, tensor.Softplus)(first()) },
			func() tensor { return pick[unaryOp](g, tensor.Log, tensor.Log1p, tensor.Rsqrt)(positive(first())) },
			func() tensor { return first().Minimum(1).Exp() },
			func() tensor { return positive(first().Tanh()).Pow(other().Tanh()) },
			func() tensor { return first().Mul(other().Atan2(2)).Mean() },
			func() tensor { return first().Unsqueeze(-1).Softmax(0).Squeeze(-1) },
			func() tensor { return wide(first()).Matmul(g.down).Div(width).Tanh().Matmul(g.up).Div(2) },
			func() tensor { return wide(first()).Cumsum(0, g.IntN(2) == 0).Div(width) },
			func() tensor { return wide(first()).SegmentSum(fold.Arange(width).Add(g.kind).Mod(width), width) },
		)
	}
	return pick(g, choices...)()
}

func (g *generator) mask(depth int) tensor {
	compare := pick[binaryOp](g, tensor.Less, tensor.LessEqual, tensor.Greater, tensor.Equal, tensor.NotEqual)
	if depth == 0 {
		return compare(pick(g, g.integers...), 1)
	}
	return pick(g,
		func() tensor { return compare(g.float(depth-1, true), g.float(g.IntN(depth), true)) },
		func() tensor { return compare(g.integer(depth-1), g.integer(0)) },
		func() tensor { return pick[binaryOp](g, tensor.And, tensor.Or, tensor.Xor)(g.mask(depth-1), g.mask(0)) },
		func() tensor { return g.mask(depth - 1).Not() },
		func() tensor { return pick(g, tensor.Any, tensor.All)(g.mask(depth - 1)) },
	)()
}

func (g *generator) integer(depth int) tensor {
	if depth == 0 {
		return pick(g, g.integers...)
	}
	return pick(g,
		func() tensor {
			op := pick[binaryOp](g, tensor.Add, tensor.Sub, tensor.Mul, tensor.FloorDiv, tensor.Mod, tensor.Pow, tensor.And, tensor.Xor, tensor.Maximum)
			return op(g.integer(depth-1), g.integer(0))
		},
		func() tensor {
			return pick[unaryOp](g, tensor.Neg, tensor.Abs, tensor.Not, tensor.Relu)(g.integer(depth - 1))
		},
		func() tensor { return g.float(depth-1, true).Mul(3).AsType(fold.Int32) },
		func() tensor { return g.float(depth-1, true).ArgMax() },
		func() tensor { return g.mask(depth - 1).Sum() },
	)()
}
