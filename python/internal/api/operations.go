package api

import (
	"slices"

	"github.com/graphfold/graphfold/fold"
)

type (
	unaryOp  = func(*fold.Tensor) *fold.Tensor
	binaryOp = func(x, y fold.Operand) *fold.Tensor
	methodOp = func(*fold.Tensor, fold.Operand) *fold.Tensor
)

// commuting lets a symmetric method take a number on either side.
func commuting(method methodOp) binaryOp {
	return func(x, y fold.Operand) *fold.Tensor {
		if t, ok := x.(*fold.Tensor); ok {
			return method(t, y)
		}
		if t, ok := y.(*fold.Tensor); ok {
			return method(t, x)
		}
		return method(fold.Full(naturalDType(x), x), y)
	}
}

func operators() []*Function {
	return slices.Concat(
		reflected("add", commuting((*fold.Tensor).Add)),
		reflected("sub", fold.Sub),
		reflected("mul", commuting((*fold.Tensor).Mul)),
		reflected("truediv", fold.Div),
		reflected("floordiv", fold.FloorDiv),
		reflected("mod", fold.Mod),
		reflected("pow", fold.Pow),
		reflected("and", commuting((*fold.Tensor).And)),
		reflected("or", commuting((*fold.Tensor).Or)),
		reflected("xor", commuting((*fold.Tensor).Xor)),
		[]*Function{
			operator("eq", (*fold.Tensor).Equal),
			operator("ne", (*fold.Tensor).NotEqual),
			operator("lt", (*fold.Tensor).Less),
			operator("le", (*fold.Tensor).LessEqual),
			operator("gt", (*fold.Tensor).Greater),
			operator("ge", (*fold.Tensor).GreaterEqual),
			operator("matmul", func(t *fold.Tensor, x fold.Operand) *fold.Tensor {
				u, ok := x.(*fold.Tensor)
				if !ok {
					raise(TypeError, "@ needs a tensor on both sides; multiply by a number with *")
				}
				return t.Matmul(u)
			}),
			prefix("neg", (*fold.Tensor).Neg),
			prefix("pos", func(t *fold.Tensor) *fold.Tensor { return t }),
			prefix("abs", (*fold.Tensor).Abs),
			prefix("invert", (*fold.Tensor).Not),
		},
	)
}

func prefix(name string, apply unaryOp) *Function {
	return def("__"+name+"__(self) -> Tensor", "", func(c *call) Value { return apply(c.first().tensor()) })
}

func operator(name string, apply methodOp) *Function {
	return def("__"+name+"__(self, other: Operand) -> Tensor", "", func(c *call) Value {
		other := c.arg("other")
		other.name = "the other operand"
		if x := other.asOperand(); x != nil {
			return apply(c.first().tensor(), x)
		}
		// Declining a list would make `t == [1, 2]` quietly False.
		if _, ok := other.sequence(); ok {
			raise(TypeError, "a tensor cannot be combined with a %s; convert it with gf.tensor", c.host.TypeName(other.value))
		}
		return NotImplemented{}
	})
}

// reflected declares an operator for a tensor on either side.
func reflected(name string, apply binaryOp) []*Function {
	return []*Function{
		operator(name, func(t *fold.Tensor, x fold.Operand) *fold.Tensor { return apply(t, x) }),
		operator("r"+name, func(t *fold.Tensor, x fold.Operand) *fold.Tensor { return apply(x, t) }),
	}
}

// A pointwise operation is both a method of tensors and a function of the module.
type pointwise struct {
	name string
	// more declares the parameters after the first, each after a comma.
	more, doc string
	body      func(*call) Value
}

func unary(name, doc string, apply unaryOp) pointwise {
	return pointwise{name, "", doc, func(c *call) Value { return apply(c.first().lifted()) }}
}

func binary(name, doc string, apply binaryOp) pointwise {
	return pointwise{name, ", other: Operand", doc, func(c *call) Value { return apply(c.first().operand(), c.arg("other").operand()) }}
}

func pointwiseTable() []pointwise {
	return []pointwise{
		unary("exp", "e to the power x.", (*fold.Tensor).Exp),
		unary("log", "The natural logarithm.", (*fold.Tensor).Log),
		unary("log1p", "log(1 + x), accurate near 0.", (*fold.Tensor).Log1p),
		unary("sqrt", "The square root.", (*fold.Tensor).Sqrt),
		unary("rsqrt", "1 / sqrt(x).", (*fold.Tensor).Rsqrt),
		unary("tanh", "The hyperbolic tangent.", (*fold.Tensor).Tanh),
		unary("sigmoid", "1 / (1 + exp(-x)).", (*fold.Tensor).Sigmoid),
		unary("sin", "The sine.", (*fold.Tensor).Sin),
		unary("cos", "The cosine.", (*fold.Tensor).Cos),
		unary("erf", "The error function.", (*fold.Tensor).Erf),
		unary("abs", "The magnitude.", (*fold.Tensor).Abs),
		unary("floor", "x rounded down.", (*fold.Tensor).Floor),
		unary("relu", "The larger of x and 0.", (*fold.Tensor).Relu),
		unary("elu", "x where it is positive, and exp(x) - 1 elsewhere.", (*fold.Tensor).Elu),
		unary("silu", "x * sigmoid(x).", (*fold.Tensor).Silu),
		unary("gelu", "x * (1 + erf(x / sqrt(2))) / 2.", (*fold.Tensor).Gelu),
		unary("softplus", "log(1 + exp(x)).", (*fold.Tensor).Softplus),
		unary("conj", "The complex conjugate.", (*fold.Tensor).Conj),
		unary("real", "The real part.", (*fold.Tensor).Real),
		unary("imag", "The imaginary part.", (*fold.Tensor).Imag),
		unary("angle", "The argument of a complex number, from -pi to pi.", (*fold.Tensor).Angle),
		{"matmul", ", other: Tensor", "The product of vectors, matrices or batches of matrices, as in NumPy.", func(c *call) Value {
			return c.first().tensor().Matmul(c.arg("other").tensor())
		}},
		binary("atan2", "The arctangent of x / other, from -pi to pi, in the quadrant that their signs give.", fold.Atan2),
		binary("maximum", "The larger of the two, or NaN if either is.", commuting((*fold.Tensor).Maximum)),
		binary("minimum", "The smaller of the two, or NaN if either is.", commuting((*fold.Tensor).Minimum)),
		{"leaky_relu", ", slope: Operand = 0.01", "x where it is positive, and slope * x elsewhere.", func(c *call) Value {
			return c.first().lifted().LeakyRelu(c.arg("slope").operand())
		}},
		{"clamp", ", low: Operand | None = None, high: Operand | None = None", "x limited to [low, high].", func(c *call) Value {
			return c.first().lifted().Clamp(limit(c.arg("low")), limit(c.arg("high")))
		}},
	}
}

func limit(a argument) fold.Operand {
	if !a.given() {
		return nil
	}
	return a.operand()
}

func declarePointwise(first string) []*Function {
	var functions []*Function
	for _, op := range pointwiseTable() {
		functions = append(functions, def(op.name+"("+first+op.more+") -> Tensor", op.doc, op.body))
	}
	return functions
}

func pointwiseMethods() []*Function { return declarePointwise("self") }

func pointwiseFunctions() []*Function {
	return append(declarePointwise("x: Operand"),
		def("where(mask: Operand, a: Operand, b: Operand) -> Tensor", "a where the mask holds, and b elsewhere.", func(c *call) Value {
			return fold.Where(c.arg("mask").operand(), c.arg("a").operand(), c.arg("b").operand())
		}),
		joining("concat", "Joins tensors along one of their axes.", fold.Concat),
		joining("stack", "Joins tensors of one shape along a new axis.", fold.Stack))
}

func joining(name, doc string, join func([]*fold.Tensor, int) *fold.Tensor) *Function {
	return def(name+"(tensors: Sequence[Tensor], axis: int = 0, *, dim: int | None = None) -> Tensor", doc, func(c *call) Value {
		return join(c.first().tensors(false), c.either("axis", "dim").int())
	})
}

func reductions() []*Function {
	return []*Function{
		reduction("sum", "Adds elements; integers and bools add up in int64.", (*fold.Tensor).Sum),
		reduction("mean", "Averages elements; the mean of integers is float32.", (*fold.Tensor).Mean),
		reduction("max", "The largest element, or NaN if there is one.", (*fold.Tensor).Max),
		reduction("min", "The smallest element, or NaN if there is one.", (*fold.Tensor).Min),
		reduction("argmax", "The position of the first largest element.", (*fold.Tensor).ArgMax),
		reduction("norm", "The square root of the sum of squares.", (*fold.Tensor).Norm),
		reduction("any", "Whether some element is nonzero.", (*fold.Tensor).Any),
		reduction("all", "Whether every element is nonzero.", (*fold.Tensor).All),
	}
}

func reduction(name, doc string, apply func(*fold.Tensor, ...fold.ReduceOption) *fold.Tensor) *Function {
	const parameters = "(self, axis: Sizes | None = None, keepdims: bool = False, *, dim: Sizes | None = None, keepdim: bool | None = None)"
	return def(name+parameters+" -> Tensor", doc, func(c *call) Value {
		var options []fold.ReduceOption
		if along := axes(c); along != nil {
			options = append(options, fold.Along(along...))
		}
		if c.either("keepdims", "keepdim").bool() {
			options = append(options, fold.KeepDims())
		}
		return apply(c.first().tensor(), options...)
	})
}
