package api

import (
	"fmt"

	"github.com/graphfold/graphfold/fold"
)

func reducerClass() *Class {
	return class[fold.Reducer]("Reducer", "How the messages of a row combine.", []*Function{
		def("__repr__(self) -> str", "", func(c *call) Value { return fmt.Sprintf("<reducer %s>", self[fold.Reducer](c)) }),
	})
}

func reducers() []*Function {
	withEmpty := func(name, doc string, reducer func(empty any) fold.Reducer) *Function {
		return def(name+"(empty: float = 0) -> Reducer", doc+"; a row with no edge gives empty.", func(c *call) Value {
			if _, ok := holds[*tensor](c.first().value); ok {
				raise(TypeError, "gf.%s makes a reducer, and its empty is a plain number; to reduce a tensor, write t.%[1]s()", name)
			}
			return reducer(c.first().number())
		})
	}
	return []*Function{
		def("sum() -> Reducer", "Adds messages; a row with no edge gives 0.", func(*call) Value { return fold.Sum() }),
		withEmpty("mean", "Averages messages", fold.Mean),
		withEmpty("max", "Takes the largest message", fold.Max),
		withEmpty("min", "Takes the smallest message", fold.Min),
	}
}

// fieldsClass has no ordinary attribute, so that any name can be a field's.
func fieldsClass() *Class {
	get := func(c *call) Value { return self[fold.Fields](c).Get(c.arg("name").string()) }
	return class[fold.Fields]("Fields", "The data of one source, destination or edge, as attributes.", []*Function{
		def("__getattr__(self, name: str) -> Tensor", "", get),
		def("__getitem__(self, name: str) -> Tensor", "", get),
		def("__repr__(self) -> str", "", func(c *call) Value { return fmt.Sprintf("<fields %q>", self[fold.Fields](c).Names()) }),
	})
}

func passingSupport() []*Function {
	return []*Function{
		def("new_kernel(name: str) -> Kernel", "A kernel that has not been called.", func(c *call) Value {
			return &fold.MessagePassing{Name: c.first().string()}
		}),
		def("keywords_of(function: Any, positional: int) -> list[str] | None",
			"The keywords that a function takes after so many positional arguments; None for any.", func(c *call) Value {
				signature, ok := c.host.Signature(c.first().callable())
				if signature.AnyKeyword {
					return nil
				}
				names := List{}
				if ok {
					filled := min(c.arg("positional").int(), len(signature.Positional))
					for _, name := range append(signature.Positional[filled:], signature.KeywordOnly...) {
						names = append(names, name)
					}
				}
				return names
			}),
	}
}

func kernelClass() *Class {
	kernel := self[*fold.MessagePassing]
	return class[*fold.MessagePassing]("Kernel", "The calls of one MessagePassing.", []*Function{
		def("call(self, graph: Any, src: Any, dst: Any, edge: Any, ndata: Any, reducer: Any, message: Any, update: Any) -> Any",
			"Records message(src, dst, edge) and, unless it is None, update(dst, aggregate) on a graph.", callKernel),
		def("explain(self) -> str", "", func(c *call) Value { return must(kernel(c).Explain(c.ctx())) }),
		def("ir(self, stage: str) -> str", "", func(c *call) Value { return must(kernel(c).IR(c.ctx(), c.arg("stage").string())) }),
		def("code(self, kind: str) -> str", "", func(c *call) Value { return must(kernel(c).Code(c.ctx(), c.arg("kind").string())) }),
		property("cache_info", "dict[str, int]", "", func(k *fold.MessagePassing) Value {
			info := k.CacheInfo()
			return Dict{{"hits", info.Hits}, {"misses", info.Misses}}
		}),
	})
}

func callKernel(c *call) Value {
	k := self[*fold.MessagePassing](c)
	if k.Edge != nil {
		raise(RuntimeError, "%s is called from its own edge or node function", k.Name)
	}
	defer func() { k.Edge, k.NodeTuple = nil, nil }()
	k.Reducer = stateOf[fold.Reducer](c.arg("reducer"), "gf.sum(), gf.mean(), gf.max() or gf.min()")
	k.Edge = func(src, dst, edge fold.Fields) *fold.Tensor {
		return c.record("edge", c.arg("message"), Tuple{src, dst, edge}, oneTensor)[0]
	}
	returnsTuple := false
	if update := c.arg("update"); update.given() {
		k.NodeTuple = func(dst fold.Fields, aggregate *fold.Tensor) []*fold.Tensor {
			return c.record("node", update, Tuple{dst, aggregate}, func(result argument) (tensors []*fold.Tensor) {
				var items []Value
				if items, returnsTuple = result.sequence(); !returnsTuple {
					return oneTensor(result)
				}
				for i, item := range items {
					tensors = append(tensors, result.at(i, item).lifted())
				}
				return tensors
			})
		}
	}
	results := must(k.CallTuple(fold.Inputs{
		Graph: c.arg("graph").graph(),
		Src:   fieldData(c.arg("src")), Dst: fieldData(c.arg("dst")), Edge: fieldData(c.arg("edge")), NData: fieldData(c.arg("ndata")),
	}))
	if !returnsTuple {
		return results[0]
	}
	tuple := make(Tuple, len(results))
	for i, result := range results {
		tuple[i] = result
	}
	return tuple
}

func oneTensor(result argument) []*fold.Tensor { return []*fold.Tensor{result.lifted()} }

// record runs a script's function of one edge or node for fold, and reads its
// result. An exception goes back through fold as a failed tensor.
func (c *call) record(name string, function argument, args Tuple, read func(argument) []*fold.Tensor) (results []*fold.Tensor) {
	c.recording++
	defer func() { c.recording-- }()
	err := attempt(func() {
		c.exportEach(args)
		results = read(argument{c, "the result of " + name + "()", fromHost(c.host.Call(function.callable(), args...))})
	})
	if err != nil {
		return []*fold.Tensor{fold.Failed(err)}
	}
	return results
}

func fieldData(a argument) fold.Data {
	if !a.given() {
		return nil
	}
	data := fold.Data{}
	a.entries(func(name string, field argument) { data[name] = field.tensor() })
	return data
}
