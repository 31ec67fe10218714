package api

import "github.com/graphfold/graphfold/fold"

func reducerClass() *Class {
	return class[fold.Reducer]("BuiltinReducer", "One of the reducers that are written in Go.", []*Function{
		def("__repr__(self) -> str", "", func(c *call) Value { return self[fold.Reducer](c).String() }),
	})
}

func reducerSupport() []*Function {
	return []*Function{def("builtin_reducer(name: str, empty: Any = 0) -> BuiltinReducer", "", func(c *call) Value {
		name, empty := c.first().string(), c.arg("empty")
		if _, ok := holds[*fold.Tensor](empty.value); ok {
			raise(TypeError, "gf.%s makes a reducer, and its empty is a plain number; to reduce a tensor, write t.%[1]s()", name)
		}
		empty.float()
		return map[string]fold.Reducer{
			"sum": fold.Sum(), "prod": fold.Prod(), "online_softmax": fold.OnlineSoftmax(),
			"mean": fold.Mean(empty.value), "max": fold.Max(empty.value), "min": fold.Min(empty.value),
		}[name]
	})}
}

// reducer reads a built-in reducer, or a script's own as (name, commutative, identity, lift, combine, finalize).
// last has the form of the messages when the reducer is recorded, and gets that of its result.
func (c *call) reducer(a argument, last *tupling) fold.Reducer {
	if builtin, ok := holds[fold.Reducer](a.value); ok {
		return builtin
	}
	parts, _ := a.sequence()
	rule := func(name string, position int, form *tupling, args ...Value) []fold.Operand {
		return back(c, name, argument{c, "the reducer's " + name, parts[position]}, args, form, argument.operand)
	}
	var state, ignored tupling
	return fold.Custom(fold.Rules{
		Name: parts[0].(string), Commutative: argument{c, "commutative", parts[1]}.bool(),
		Identity: func() []fold.Operand { return rule("identity", 2, &ignored) },
		Lift: func(messages []*fold.Tensor) []fold.Operand {
			return rule("lift", 3, &state, c.export(messages).(Tuple)...)
		},
		Combine: func(left, right []*fold.Tensor) []fold.Operand {
			return rule("combine", 4, &ignored, state.of(left), state.of(right))
		},
		Finalize: func(total []*fold.Tensor) []fold.Operand { return rule("finalize", 5, last, state.of(total)) },
	})
}
