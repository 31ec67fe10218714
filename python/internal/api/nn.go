package api

import (
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/nn"
)

func nnFunctions() []*Function {
	return []*Function{
		def("dropout(x: Tensor, p: float = 0.5, training: bool = True, seed: int | None = None) -> Tensor",
			"Zeroes each element with probability p, and divides the others by 1 - p.", func(c *call) Value {
				x, p, random := c.first().tensor(), c.arg("p").float(), c.random
				if !(p >= 0 && p <= 1) {
					raise(ValueError, "p is %v; it must be from 0 to 1", p)
				}
				if seed := c.arg("seed"); seed.given() {
					random = fold.NewStream(uint64(seed.int()))
				}
				if !c.arg("training").bool() || p == 0 {
					return c.first().value
				}
				return nn.Dropout(x, p, random)
			}),
		def(`cross_entropy(logits: Tensor, labels: Tensor, mask: Tensor | None = None, reduction: str = "mean") -> Tensor`,
			`The loss of logits, with classes on the last axis, where the mask holds; reduction is "mean", "sum" or "none".`, func(c *call) Value {
				return nn.CrossEntropy(c.first().tensor(), c.arg("labels").tensor(), c.arg("mask").optionalTensor(), nn.Reduction(c.arg("reduction").string()))
			}),
		def("mse(a: Tensor, b: Tensor) -> Tensor", "The mean of the squares of a - b.", func(c *call) Value {
			return nn.MSE(c.first().tensor(), c.arg("b").tensor())
		}),
	}
}

func nnSupport() []*Function {
	return []*Function{
		def("is_parameter(x: Tensor) -> bool", "", func(c *call) Value { return c.first().tensor().IsParameter() }),
		def("relocate(parameters: Any, device: str) -> None", "", func(c *call) Value {
			check(fold.Relocate(c.ctx(), c.arg("device").string(), c.first().tensors(false)...))
			return nil
		}),
		def("load_state(parameters: Any, state: Any, strict: bool) -> None", "", func(c *call) Value {
			parameters := fieldData(c.first())
			if !c.arg("state").given() {
				c.arg("state").refuse("a dict")
			}
			check(nn.LoadStateDict(c.ctx(), parameters, fieldData(c.arg("state")), c.arg("strict").bool()))
			return nil
		}),
		def("new_linear(in_features: int, out_features: int, bias: bool) -> Any", "The weight, and the bias or None.", func(c *call) Value {
			layer := nn.NewLinear(c.random, c.first().int(), c.arg("out_features").int(), c.arg("bias").bool())
			return []*fold.Tensor{layer.Weight, layer.Bias}
		}),
		def("linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor", "", func(c *call) Value {
			return (&nn.Linear{Weight: c.arg("weight").tensor(), Bias: c.arg("bias").optionalTensor()}).Forward(c.first().tensor())
		}),
		def("new_layer_norm(width: int) -> Any", "The weight and the bias.", func(c *call) Value {
			layer := nn.NewLayerNorm(c.first().int())
			return []*fold.Tensor{layer.Weight, layer.Bias}
		}),
		def("layer_norm(x: Tensor, weight: Tensor, bias: Tensor, eps: float) -> Tensor", "", func(c *call) Value {
			layer := nn.LayerNorm{Weight: c.arg("weight").tensor(), Bias: c.arg("bias").tensor(), Eps: c.arg("eps").float()}
			return layer.Forward(c.first().tensor())
		}),
	}
}
