package api

import (
	"maps"
	"slices"

	"github.com/graphfold/graphfold/fold"
)

func storeMembers() []*Function {
	return []*Function{
		def("open(path: str) -> Graph", "Opens a store without reading it in.", func(c *call) Value {
			return must(fold.OpenGraph(c.ctx(), c.arg("path").string()))
		}),
		def(`fields(self, of: str = "edge") -> dict[str, Tensor]`,
			`The stored fields of "edge", "src" or "dst", which are read as they are needed.`, func(c *call) Value {
				stored, fields := c.first().graph().Fields(), Dict{}
				data := *fieldsOf(&stored, c.arg("of").string())
				for _, name := range slices.Sorted(maps.Keys(data)) {
					fields = append(fields, Entry{name, data[name]})
				}
				return fields
			}),
		def("names(self) -> list[str] | None", "The name of each node, if the store was converted from a file that names them.", func(c *call) Value {
			if names := must(c.first().graph().Names()); names != nil {
				return nest([]int{len(names)}, indexer(names))
			}
			return nil
		}),
	}
}

func fieldsOf(all *fold.StoredFields, of string) *fold.Data {
	data := map[string]*fold.Data{"edge": &all.Edge, "src": &all.Src, "dst": &all.Dst}[of]
	if data == nil {
		raise(ValueError, `fields belong to "edge", "src" or "dst", not %q`, of)
	}
	return data
}

// storedFields reads a dict of edge fields, or a dict of dicts by what their fields belong to.
func (a argument) storedFields() (all fold.StoredFields) {
	if !a.given() {
		return all
	}
	var flat, nested bool
	add := func(data *fold.Data, name string, item argument) {
		if *data == nil {
			*data = fold.Data{}
		}
		(*data)[name] = item.tensor()
	}
	a.entries(func(key string, item argument) {
		if item.isDict() {
			data := fieldsOf(&all, key)
			item.entries(func(name string, item argument) { add(data, name, item) })
			nested = true
		} else {
			add(&all.Edge, key, item)
			flat = true
		}
	})
	if flat && nested {
		raise(TypeError, `%s mixes tensors and dicts; put the edge fields in a dict under "edge"`, a.name)
	}
	return all
}
