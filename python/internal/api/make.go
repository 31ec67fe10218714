package api

import "github.com/graphfold/graphfold/fold"

// maker declares a function that makes a tensor, and gives it the parameters that all such share.
func maker(opening, doc string, build func(c *call, dtype argument) *fold.Tensor) *Function {
	const shared = ", dtype: DType | None = None, device: str | None = None, requires_grad: bool = False) -> Tensor"
	return def(opening+shared, doc, func(c *call) Value {
		if device := c.arg("device"); device.given() {
			checkDevice(device)
		}
		t := &tensor{Tensor: build(c, c.arg("dtype")), requiresGrad: c.arg("requires_grad").bool()}
		if check(t.Err()); t.requiresGrad && !t.DType().IsFloat() {
			raise(TypeError, "requires_grad needs a float dtype, not %s", t.DType())
		}
		return t
	})
}

func makers() []*Function {
	return []*Function{
		maker("tensor(data: Any", "A tensor from a number, nested lists or a tensor.", func(c *call, dtype argument) *fold.Tensor {
			if t, ok := holds[*tensor](c.first().value); ok {
				return t.AsType(dtype.dtype(t.DType()))
			}
			data := flatten(c.first())
			return data.tensor(dtype.dtype(data.natural))
		}),
		maker("zeros(shape: Sizes", "A tensor of zeros.", func(c *call, dtype argument) *fold.Tensor {
			return fold.Zeros(dtype.dtype(fold.Float32), c.arg("shape").ints()...)
		}),
		maker("ones(shape: Sizes", "A tensor of ones.", func(c *call, dtype argument) *fold.Tensor {
			return fold.Ones(dtype.dtype(fold.Float32), c.arg("shape").ints()...)
		}),
		maker("full(shape: Sizes, value: float", "A tensor with one number throughout.", func(c *call, dtype argument) *fold.Tensor {
			value := c.arg("value").number()
			return fold.Full(dtype.dtype(naturalDType(value)), value, c.arg("shape").ints()...)
		}),
		maker("arange(n: int", "The vector 0, 1, ..., n - 1.", func(c *call, dtype argument) *fold.Tensor {
			return fold.Arange(c.arg("n").int()).AsType(dtype.dtype(fold.Int64))
		}),
		maker("zeros_like(x: Tensor", "Zeros in the shape and dtype of x.", filledLike(0)),
		maker("ones_like(x: Tensor", "Ones in the shape and dtype of x.", filledLike(1)),
	}
}

func filledLike(value int) func(*call, argument) *fold.Tensor {
	return func(c *call, dtype argument) *fold.Tensor {
		x := c.first().tensor()
		return fold.Full(dtype.dtype(x.DType()), value, x.Shape()...)
	}
}

func randomMakers() []*Function {
	const seeded = "shape: Sizes, seed: int | None = None"
	return []*Function{
		def("seed(n: int) -> None", "Fixes the draws that have no seed of their own.", func(c *call) Value {
			c.seeds.Seed(uint64(c.arg("n").int()), 0)
			return nil
		}),
		maker("rand("+seeded, "Uniform draws from [0, 1).", func(c *call, dtype argument) *fold.Tensor {
			return fold.Rand(dtype.dtype(fold.Float32), seedOf(c), c.arg("shape").ints()...)
		}),
		maker("randn("+seeded, "Draws from the standard normal distribution.", func(c *call, dtype argument) *fold.Tensor {
			return fold.Randn(dtype.dtype(fold.Float32), seedOf(c), c.arg("shape").ints()...)
		}),
		maker("randint(low: int, high: int, "+seeded, "Whole numbers drawn from [low, high).", func(c *call, dtype argument) *fold.Tensor {
			low, high := int64(c.arg("low").int()), int64(c.arg("high").int())
			return fold.RandInt(dtype.dtype(fold.Int64), seedOf(c), low, high, c.arg("shape").ints()...)
		}),
	}
}

// seedOf returns the call's own seed, or the next of the session's.
func seedOf(c *call) uint64 {
	if seed := c.arg("seed"); seed.given() {
		return uint64(seed.int())
	}
	if c.recording > 0 {
		raise(RuntimeError, "gf.%s inside an edge or node function would give every edge or node the same draw; "+
			"draw outside and pass the result as a field, or give seed= to share one draw", c.function.Name)
	}
	return c.seeds.Uint64()
}
