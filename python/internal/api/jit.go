package api

import (
	"context"

	"github.com/graphfold/graphfold/fold"
)

// A jitted is a script's function of tensors alone, which is given anew at each call.
type jitted struct {
	*fold.Jitted
	call *call
}

func (j *jitted) run(ctx context.Context, args []*fold.Tensor) (results []*fold.Tensor, err error) {
	c := j.call
	defer func(outer context.Context) { c.recording = outer }(c.recording)
	c.recording = ctx
	err = attempt(func() {
		results = argument{c, "the result", fromHost(c.host.Call(c.arg("function").callable(), c.export(args)))}.tensors(false)
	})
	return results, err
}

func jittedClass() *Class {
	return class[*jitted]("Jitted", "The recordings of a function.", []*Function{
		def("call(self, function: Any, tensors: Sequence[Tensor]) -> tuple[Tensor, ...]", "Replays, or else records function(tensors).",
			func(c *call) Value {
				j := self[*jitted](c)
				j.call = c
				defer func() { j.call = nil }()
				return must(j.Call(c.ctx(), c.arg("tensors").tensors(false)...))
			}),
		property("blocker", "str | None", "Why the last call cannot be replayed.", func(j *jitted) Value {
			if err := j.Blocker(); err != nil {
				return err.Error()
			}
			return nil
		}),
	})
}

func jitSupport() []*Function {
	return []*Function{def("new_jitted() -> Jitted", "", func(*call) Value {
		j := new(jitted)
		j.Jitted = fold.Jit(j.run)
		return j
	})}
}
