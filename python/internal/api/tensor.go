package api

import (
	"time"

	"github.com/graphfold/graphfold/fold"
)

func tensorClass() *Class {
	return class[*fold.Tensor]("Tensor", "An array whose value is computed when it is read.",
		tensorAttributes(), operators(), linearMethods(), indexingMethods(), pointwiseMethods(), reductions(), shapingMethods(), readMethods(), inspectionMethods())
}

func dtypeClass() *Class {
	return class[fold.DType]("DType", "The type of a tensor's elements.", []*Function{
		def("__repr__(self) -> str", "", func(c *call) Value { return "gf." + self[fold.DType](c).String() }),
		def("__str__(self) -> str", "", func(c *call) Value { return self[fold.DType](c).String() }),
	})
}

func tensorAttributes() []*Function {
	return []*Function{
		propertyOfCall("shape", "tuple[int, ...]", "The sizes of the axes.", func(c *call) Value {
			var sizes Tuple
			for _, size := range c.first().tensor().Shape() {
				sizes = append(sizes, c.size(size))
			}
			return sizes
		}),
		property("ndim", "int", "The number of axes.", func(t *fold.Tensor) Value { return len(t.Shape()) }),
		property("dtype", "DType", "The type of the elements.", func(t *fold.Tensor) Value { return t.DType() }),
		propertyOfCall("device", "str", "Where work on the tensor runs: cpu, cuda or emulated.", func(c *call) Value { return c.deviceOf(c.first().tensor()) }),
		property("requires_grad", "bool", "Whether it was made with requires_grad=True, or computed from such a tensor.",
			func(t *fold.Tensor) Value { return t.Tracked() }),
		property("T", "Tensor", "The tensor with its axes in reverse order.", func(t *fold.Tensor) Value { return t.T() }),
		def("__len__(self) -> int", "", func(c *call) Value {
			shape := c.first().tensor().Shape()
			if len(shape) == 0 {
				raise(TypeError, "a tensor with no axes has no len()")
			}
			check(c.building().Exact(shape[0], "len()", "use shape[0]"))
			return shape[0]
		}),
	}
}

func (s *Session) deviceOf(t *fold.Tensor) string {
	device, err := t.Device(s.ctx())
	check(err)
	return device
}

func shapingMethods() []*Function {
	return []*Function{
		def("astype(self, dtype: DType) -> Tensor", "Converts the elements; floats become integers by truncation.", func(c *call) Value {
			return c.first().tensor().AsType(c.arg("dtype").dtype(0))
		}),
		def("to(self, device: str) -> Tensor", "The tensor on a device: cpu, cuda or emulated. Work on it then runs there.", func(c *call) Value {
			t, device := c.first().tensor(), c.arg("device").string()
			if (t.Placement() != "" || t.IsParameter()) && c.deviceOf(t) == device {
				return c.first().value
			}
			return t.To(device)
		}),
		def("reshape(self, *shape: Sizes) -> Tensor", "The same elements in another shape; one size may be -1.", func(c *call) Value {
			return c.first().tensor().Reshape(c.arg("shape").spreadInts()...)
		}),
		def("broadcast_to(self, *shape: Sizes) -> Tensor", "Repeats the tensor to fill a shape.", func(c *call) Value {
			return c.first().tensor().BroadcastTo(c.arg("shape").spreadInts()...)
		}),
		def("squeeze(self, axis: Sizes | None = None, *, dim: Sizes | None = None) -> Tensor",
			"Drops the given axes of size 1, or all such axes.", func(c *call) Value {
				return c.first().tensor().Squeeze(axes(c)...)
			}),
		def("permute(self, *axes: Sizes) -> Tensor", "Axis i of the result is axis axes[i].", func(c *call) Value {
			return c.first().tensor().Permute(c.arg("axes").spreadInts()...)
		}),
		def("transpose(self, *axes: Sizes) -> Tensor", "Swaps two axes. With none it is T, and with a sequence permute.", transpose),
		def("detach(self) -> Tensor", "The same value, as a constant for gradients.", func(c *call) Value { return c.first().tensor().Detach() }),
		alongAxis("unsqueeze", "Inserts an axis of size 1.", (*fold.Tensor).Unsqueeze),
		alongAxis("softmax", "Normalizes the exponentials along an axis.", (*fold.Tensor).Softmax),
		alongAxis("log_softmax", "The logarithm of softmax, without underflow.", (*fold.Tensor).LogSoftmax),
	}
}

// transpose takes both PyTorch's arguments and NumPy's.
func transpose(c *call) Value {
	t, axes := c.first().tensor(), c.arg("axes").spreadInts()
	switch len(c.arg("axes").value.(Tuple)) {
	case 0:
		return t.T()
	case 2:
		return t.Transpose(axes[0], axes[1])
	}
	return t.Permute(axes...)
}

// alongAxis declares a method that needs one axis.
func alongAxis(name, doc string, apply func(*fold.Tensor, int) *fold.Tensor) *Function {
	return def(name+"(self, axis: int | None = None, *, dim: int | None = None) -> Tensor", doc, func(c *call) Value {
		return apply(c.first().tensor(), neededAxis(c))
	})
}

func neededAxis(c *call) int {
	axis := c.either("axis", "dim")
	if !axis.given() {
		raise(TypeError, "%s() is missing the argument 'axis'", c.function.Name)
	}
	return axis.int()
}

// axes reads axis= or dim=, and returns nil for None.
func axes(c *call) []int {
	axis := c.either("axis", "dim")
	if !axis.given() {
		return nil
	}
	list := axis.ints()
	if len(list) == 0 {
		raise(ValueError, "%s is empty; name an axis, or pass None for all", axis.name)
	}
	return list
}

func inspectionMethods() []*Function {
	return []*Function{
		property("execution", "Any", "A dict about the run that gave the value; None before that, and for given data.", executionOf),
		def("mlir(self, verify: bool = True) -> str", "The tensor's program at the top level.", func(c *call) Value {
			return must(c.first().tensor().MLIR(c.ctx(), c.arg("verify").bool()))
		}),
		def(`generated_code(self, kind: str = "llvm") -> str`, `The code of the tensor's program: "llvm" or "asm", or on a device "ptx".`, func(c *call) Value {
			return must(c.first().tensor().GeneratedCode(c.ctx(), c.arg("kind").string()))
		}),
	}
}

func executionOf(t *fold.Tensor) Value {
	e, ok := t.Execution()
	if !ok {
		return nil
	}
	milliseconds := func(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
	return Dict{
		{"backend", e.Backend}, {"cache_hit", e.CacheHit},
		{"compile_ms", milliseconds(e.CompileTime)}, {"run_ms", milliseconds(e.RunTime)},
		{"kernels", e.Kernels}, {"peak_bytes", e.PeakBytes},
		{"pages", e.Pages}, {"read_bytes", e.ReadBytes}, {"written_bytes", e.WrittenBytes},
	}
}
