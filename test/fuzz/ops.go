package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/nn"
)

type tensor = *fold.Tensor

// A kind is a class of dtypes.
type kind byte

const (
	floats   kind = 'f'
	integers kind = 'i'
	masks    kind = 'b'
	// positives are floats that the generator mostly keeps above 0.
	positives kind = 'p'
	// numbers and anything stand for the kind of the op's result.
	numbers  kind = 'n'
	anything kind = 'a'
)

// An op is what a term can apply. Its operands arrive in the kinds that it names, a letter each.
type op struct {
	name     string
	result   kind
	operands string
	// weight is how often the op is chosen, and variants bounds the N of its terms.
	weight, variants int
	apply            func(b *builder, n int, x []tensor) tensor
}

func unary(name string, result kind, operand string, f func(tensor) tensor) op {
	return op{name, result, operand, 1, 1, func(_ *builder, _ int, x []tensor) tensor { return f(x[0]) }}
}

func binary(name string, result kind, operands string, weight int, f func(tensor, fold.Operand) tensor) op {
	return op{name, result, operands, weight, 1, func(_ *builder, _ int, x []tensor) tensor { return f(x[0], beside(x[1], x[0])) }}
}

// alongAxis makes an op whose variant names an axis, from the last one back.
func alongAxis(name string, result kind, operands string, weight, variants int, f func(b *builder, n, axis int, x []tensor) tensor) op {
	return op{name, result, operands, weight, 3 * variants, func(b *builder, n int, x []tensor) tensor {
		x[0] = ranked(x[0], 1)
		rank := len(x[0].Shape())
		return f(b, n/3, rank-1-n%3%rank, x)
	}}
}

func reduction(name string, result kind, operand string, weight int, f func(tensor, ...fold.ReduceOption) tensor) op {
	return alongAxis(name, result, operand, weight, 3, func(_ *builder, n, axis int, x []tensor) tensor {
		return f(x[0], [][]fold.ReduceOption{{fold.Along(axis)}, {fold.Along(axis), fold.KeepDims()}, nil}[n%3]...)
	})
}

var constants = []float64{0.5, -1, 2, 0, 1, 0.1, -1.5, 3}

var ops = []op{
	binary("add", numbers, "nn", 8, tensor.Add), binary("sub", numbers, "nn", 6, tensor.Sub), binary("mul", numbers, "nn", 12, tensor.Mul),
	binary("div", floats, "fp", 3, tensor.Div), binary("pow", floats, "pf", 1, tensor.Pow), binary("intpow", integers, "ii", 2, tensor.Pow),
	binary("mod", numbers, "nn", 1, tensor.Mod), binary("floordiv", numbers, "nn", 1, tensor.FloorDiv),
	binary("maximum", numbers, "nn", 2, tensor.Maximum), binary("minimum", numbers, "nn", 2, tensor.Minimum),
	binary("leaky_relu", floats, "ff", 1, tensor.LeakyRelu),
	// Adding 0 clears the sign of a zero, which extremes and sums do not promise, and which can turn the angle by 2 pi.
	binary("atan2", floats, "ff", 1, func(y tensor, x fold.Operand) tensor { return y.Add(0).Atan2(x.(tensor).Add(0)) }),
	binary("less", masks, "ff", 8, tensor.Less), binary("less_equal", masks, "ff", 6, tensor.LessEqual),
	binary("equal", masks, "ff", 3, tensor.Equal), binary("not_equal", masks, "ff", 3, tensor.NotEqual),
	binary("intless", masks, "ii", 3, tensor.Less), binary("intequal", masks, "ii", 3, tensor.Equal),
	binary("and", masks, "bb", 3, tensor.And), binary("or", masks, "bb", 3, tensor.Or), binary("xor", masks, "bb", 3, tensor.Xor),
	binary("bitand", integers, "ii", 2, tensor.And), binary("bitor", integers, "ii", 2, tensor.Or), binary("bitxor", integers, "ii", 2, tensor.Xor),
	unary("not", masks, "b", tensor.Not), unary("bitnot", integers, "i", tensor.Not),
	unary("neg", numbers, "n", tensor.Neg), unary("abs", numbers, "n", tensor.Abs), unary("relu", numbers, "n", tensor.Relu),
	unary("exp", floats, "f", tensor.Exp), unary("log", floats, "p", tensor.Log), unary("log1p", floats, "p", tensor.Log1p),
	unary("sqrt", floats, "p", tensor.Sqrt), unary("rsqrt", floats, "p", tensor.Rsqrt), unary("floor", floats, "f", tensor.Floor),
	unary("tanh", floats, "f", tensor.Tanh), unary("sigmoid", floats, "f", tensor.Sigmoid), unary("erf", floats, "f", tensor.Erf),
	unary("sin", floats, "f", tensor.Sin), unary("cos", floats, "f", tensor.Cos), unary("elu", floats, "f", tensor.Elu),
	unary("silu", floats, "f", tensor.Silu), unary("gelu", floats, "f", tensor.Gelu), unary("softplus", floats, "f", tensor.Softplus),
	unary("detach", floats, "f", tensor.Detach), unary("positive", floats, "f", func(x tensor) tensor { return x.Abs().Add(0.5) }),
	unary("of_integer", floats, "i", same), unary("of_mask", numbers, "b", same), unary("truncate", integers, "f", same),
	unary("nonzero", masks, "f", func(x tensor) tensor { return x.AsType(fold.Bool) }),
	{"scale", floats, "f", 3, len(constants), func(_ *builder, n int, x []tensor) tensor { return x[0].Mul(constants[n%len(constants)]) }},
	{"power", floats, "f", 1, 4, func(_ *builder, n int, x []tensor) tensor { return x[0].Pow(n) }},
	{"through", floats, "f", 1, 4, func(_ *builder, n int, x []tensor) tensor {
		return x[0].AsType([]fold.DType{fold.Float64, fold.Float32, fold.Float16, fold.BFloat16}[n%4])
	}},
	{"complex", floats, "ff", 1, 1, func(_ *builder, _ int, x []tensor) tensor {
		z := fold.Complex(x[0].AsType(fold.Float64), beside(x[1], x[0]).AsType(fold.Float64))
		return z.Mul(z).Imag()
	}},
	{"where", anything, "baa", 4, 1, func(_ *builder, _ int, x []tensor) tensor {
		return fold.Where(beside(x[0], x[1]), x[1], fit(x[2], x[1].Shape()))
	}},
	{"masked", floats, "fb", 1, 1, func(_ *builder, _ int, x []tensor) tensor {
		return fold.Where(fit(x[1], x[0].Shape()), math.Inf(-1), x[0])
	}},
	{"clamp", numbers, "nnn", 1, 1, func(_ *builder, _ int, x []tensor) tensor {
		return x[0].Clamp(fit(x[1], x[0].Shape()), fit(x[2], x[0].Shape()))
	}},
	{"dropout", floats, "f", 1, 1, func(b *builder, _ int, x []tensor) tensor { return nn.Dropout(x[0], 0.25, b.stream) }},
	{"again", anything, "", 6, 8, func(b *builder, n int, _ []tensor) tensor { return b.earlier(n) }},

	reduction("sum", numbers, "n", 4, tensor.Sum), reduction("mean", floats, "f", 1, tensor.Mean), reduction("norm", floats, "f", 1, tensor.Norm),
	reduction("max", numbers, "n", 2, tensor.Max), reduction("min", numbers, "n", 1, tensor.Min), reduction("argmax", integers, "f", 4, tensor.ArgMax),
	reduction("any", masks, "b", 3, tensor.Any), reduction("all", masks, "b", 3, tensor.All),
	{"dot", floats, "ff", 4, 1, func(_ *builder, _ int, x []tensor) tensor {
		return ranked(x[0].Mul(beside(x[1], x[0])), 1).Sum(fold.Along(-1))
	}},
	alongAxis("softmax", floats, "f", 1, 2, func(_ *builder, n, axis int, x []tensor) tensor {
		return []func(int) tensor{x[0].Softmax, x[0].LogSoftmax}[n%2](axis)
	}),
	alongAxis("cumsum", numbers, "n", 2, 2, func(_ *builder, n, axis int, x []tensor) tensor { return x[0].Cumsum(axis, n == 1) }),
	alongAxis("slice", anything, "a", 3, len(subscripts), func(_ *builder, n, axis int, x []tensor) tensor {
		return x[0].Index(append(slices.Repeat([]fold.Subscript{fold.Span{}}, axis), subscripts[n%len(subscripts)](x[0].Shape()[axis]))...)
	}),
	alongAxis("concat", anything, "aa", 3, 1, func(_ *builder, _, axis int, x []tensor) tensor {
		shape := slices.Clone(x[0].Shape())
		if other := x[1].Shape(); len(other) == len(shape) {
			shape[axis] = other[axis]
		}
		return fold.Concat([]tensor{x[0], fit(x[1], shape).BroadcastTo(shape...).AsType(x[0].DType())}, axis)
	}),
	alongAxis("stack", anything, "aa", 1, 2, func(_ *builder, n, axis int, x []tensor) tensor {
		return fold.Stack([]tensor{x[0], fit(x[1], x[0].Shape()).BroadcastTo(x[0].Shape()...).AsType(x[0].DType())}, axis+n%2)
	}),
	alongAxis("transpose", anything, "a", 2, 1, func(_ *builder, _, axis int, x []tensor) tensor { return ranked(x[0], 2).Transpose(axis, -2) }),
	alongAxis("split", anything, "a", 2, 1, func(_ *builder, _, axis int, x []tensor) tensor {
		shape, parts := x[0].Shape(), 5
		for shape[axis]%parts != 0 {
			parts--
		}
		return x[0].Reshape(slices.Concat(shape[:axis], []int{parts, shape[axis] / parts}, shape[axis+1:])...)
	}),
	alongAxis("repeat", anything, "a", 1, 3, func(_ *builder, n, axis int, x []tensor) tensor {
		return x[0].Unsqueeze(axis + 1).BroadcastTo(slices.Insert(slices.Clone(x[0].Shape()), axis+1, n+1)...)
	}),
	unary("flatten", anything, "a", func(x tensor) tensor { return x.Reshape(elements(x.Shape())) }),

	{"linear", floats, "f", 10, 6, func(b *builder, n int, x []tensor) tensor {
		rows := last(ranked(x[0], 1))
		return ranked(x[0], 1).Matmul(b.variable(fmt.Sprint("weights", n/3), rows, b.size(n)))
	}},
	{"typed_linear", floats, "fi", 2, 3, func(b *builder, n int, x []tensor) tensor {
		return ranked(x[0], 1).Matmul(b.variable("typed", 3, last(ranked(x[0], 1)), b.size(n)).Gather(fit(x[1], nil).Mod(3)))
	}},
	{"matmul", numbers, "nn", 2, 1, func(_ *builder, _ int, x []tensor) tensor {
		left, right := ranked(x[0], 1), ranked(x[1], 2)
		shape := []int{right.Shape()[len(right.Shape())-2], last(left)}
		return left.Matmul(fit(right, shape).BroadcastTo(shape...).T().AsType(left.DType()))
	}},
	{"embed", floats, "i", 2, 3, func(b *builder, n int, x []tensor) tensor {
		return b.variable("table", 5, b.size(n)).Gather(x[0].Mod(5))
	}},
	{"gather", anything, "ai", 2, 1, func(_ *builder, _ int, x []tensor) tensor {
		return ranked(x[0], 1).Gather(x[1].Mod(ranked(x[0], 1).Shape()[0]))
	}},
	{"segment_sum", numbers, "ni", 1, 5, func(_ *builder, n int, x []tensor) tensor {
		rows := ranked(x[0], 1).Shape()[:1]
		return ranked(x[0], 1).SegmentSum(fold.Arange(rows[0]).Add(fit(x[1], rows)).Mod(n+1), n+1)
	}},
}

var subscripts = []func(n int) fold.Subscript{
	func(int) fold.Subscript { return 0 },
	func(int) fold.Subscript { return -1 },
	func(int) fold.Subscript { return fold.Span{Step: -1} },
	func(int) fold.Subscript { return fold.Span{Step: 2} },
	func(int) fold.Subscript { return fold.Span{Step: -3} },
	func(n int) fold.Subscript { return fold.Span{Start: n / 2} },
	func(n int) fold.Subscript { return fold.Span{Stop: max(n-1, 1)} },
}

func same(x tensor) tensor { return x }

func opNamed(name string) *op {
	if i := slices.IndexFunc(ops, func(o op) bool { return o.name == name }); i >= 0 {
		return &ops[i]
	}
	return nil
}
