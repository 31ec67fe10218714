package api

import "github.com/graphfold/graphfold/fold/optim"

func optimizerClass() *Class {
	optimizer := self[*optim.Optimizer]
	return class[*optim.Optimizer]("Method", "An optimizer's parameters and state.", []*Function{
		def("get_lr(self) -> float", "", func(c *call) Value { return must(optimizer(c).LR(c.ctx())) }),
		def("set_lr(self, lr: float) -> None", "", func(c *call) Value {
			check(optimizer(c).SetLR(c.ctx(), c.arg("lr").float()))
			return nil
		}),
		def("step(self, grads: Any) -> None", "", func(c *call) Value {
			gradients, _ := c.arg("grads").oneOrMore(true)
			check(optimizer(c).Step(c.ctx(), gradients))
			return nil
		}),
	})
}

func optimizerSupport() []*Function {
	return []*Function{
		def("sgd(params: Any, lr: float, momentum: float, weight_decay: float) -> Method", "", func(c *call) Value {
			return must(optim.SGD(c.first().tensors(false), optim.SGDOptions{
				LR: c.arg("lr").float(), Momentum: c.arg("momentum").float(), WeightDecay: c.arg("weight_decay").float(),
			}))
		}),
		def("adam(params: Any, lr: float, betas: Any, eps: float, weight_decay: float) -> Method", "", func(c *call) Value {
			betas := c.arg("betas")
			pair, _ := betas.sequence()
			if len(pair) != 2 {
				betas.refuse("a pair of numbers")
			}
			return must(optim.Adam(c.first().tensors(false), optim.AdamOptions{
				LR: c.arg("lr").float(), Beta1: betas.at(0, pair[0]).float(), Beta2: betas.at(1, pair[1]).float(),
				Eps: c.arg("eps").float(), WeightDecay: c.arg("weight_decay").float(),
			}))
		}),
	}
}
