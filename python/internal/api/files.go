package api

import (
	"cmp"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/dataio"
	"github.com/graphfold/graphfold/internal/format"
)

// graphData and matrixData hold exported Values, so that an attribute is the same object each time.
type (
	graphData  struct{ graph, weight, ids Value }
	matrixData struct{ graph, weight Value }
)

func graphDataClass() *Class {
	return class[*graphData]("GraphData", "A graph with what its file says about it.", []*Function{
		property("graph", "Graph", "The edges, in the file's order.", func(d *graphData) Value { return d.graph }),
		property("weight", "Tensor | None", "A value per edge, if the file has them.", func(d *graphData) Value { return d.weight }),
		property("ids", "Tensor | list[str]", "The file's own id of each node: a tensor of numbers or a list of names.",
			func(d *graphData) Value { return d.ids }),
	})
}

func matrixClass() *Class {
	return class[*matrixData]("Matrix", "A sparse matrix A as a graph: the sum of edge.w * src.x is A x.", []*Function{
		property("graph", "Graph", "An edge from j to i for each entry (i, j).", func(m *matrixData) Value { return m.graph }),
		property("weight", "Tensor", "The value of each entry.", func(m *matrixData) Value { return m.weight }),
	})
}

func graphFiles() []*Function {
	return []*Function{
		def("read_graph(path: str, undirected: bool = False, dtype: DType | None = None) -> GraphData",
			"Reads an edge list, a Matrix Market file or NumPy arrays. The pair `a b` is an edge from a to b.", readGraph),
		def("read_matrix(path: str, dtype: DType | None = None) -> Matrix", "Reads a sparse matrix.", func(c *call) Value {
			matrix := must(dataio.ReadMatrix(c.ctx(), c.arg("path").string(), weightType(c)))
			return &matrixData{c.export(matrix.Graph), c.export(matrix.Weight)}
		}),
	}
}

// weightType is zero if the file is to decide between real and complex.
func weightType(c *call) fold.DType {
	if !c.arg("dtype").given() {
		return 0
	}
	return c.arg("dtype").dtype(0)
}

func readGraph(c *call) Value {
	options := dataio.GraphOptions{Undirected: c.arg("undirected").bool(), DType: weightType(c)}
	read := must(dataio.ReadGraph(c.ctx(), c.arg("path").string(), options))
	data := &graphData{graph: c.export(read.Graph)}
	if read.Weight != nil {
		data.weight = c.export(read.Weight)
	}
	if read.Names != nil {
		data.ids = heldList(c, read.Names)
	} else {
		data.ids = c.export(fold.FromSlice(read.IDs))
	}
	return data
}

// heldList makes a Python list once, rather than each time that it is returned. For nil it is None.
func heldList[T any](c *call, values []T) Value {
	if values == nil {
		return nil
	}
	return c.host.Hold(nest([]int{len(values)}, indexer(values)))
}

func arrayFiles() []*Function {
	return []*Function{
		def("load(path: str) -> Any", "A tensor from a .npy, Matrix Market or CSV file; a dict from a .npz or safetensors file.", func(c *call) Value {
			return contentsValue(must(dataio.Load(c.ctx(), c.arg("path").string())))
		}),
		def("save(value: Tensor | Graph | Mapping[str, Any], path: str, fields: Mapping[str, Any] | None = None, metadata: Mapping[str, str] | None = None) -> None",
			"Writes a tensor as .npy, .mtx or .csv; a dict as .npz, .csv or .safetensors; or a graph as a store.", save),
	}
}

func contentsValue(contents *dataio.Contents) Value {
	if contents.Array != nil {
		return arrayValue(*contents.Array)
	}
	members := Dict{}
	for _, member := range contents.Members {
		members = append(members, Entry{member.Name, arrayValue(member)})
	}
	return members
}

func arrayValue(array dataio.Array) Value {
	if array.Tensor != nil {
		return array.Tensor
	}
	checkListSize(array.Text.Shape)
	return nest(array.Text.Shape, indexer(array.Text.Strings))
}

func save(c *call) Value {
	value, metadata := c.arg("value"), c.arg("metadata")
	isDict := value.isDict()
	if metadata.given() && !isDict {
		raise(TypeError, "only a dict is saved with metadata")
	}
	if graph, ok := holds[*fold.Graph](value.value); ok {
		path := c.arg("path").string()
		if extension, _ := format.Extension(path); slices.Contains([]string{".mtx", ".npz", ".npy", ".csv", ".tsv", ".safetensors"}, extension) {
			raise(ValueError, "%s: gf.save writes a graph as a store, not as %s; use gf.io.write_matrix, or gf.io.write_table with its edges", path, extension)
		}
		check(graph.Save(c.ctx(), path, c.arg("fields").storedFields()))
		return nil
	} else if c.arg("fields").given() {
		raise(TypeError, "only a graph is saved with fields")
	}
	t, isTensor := holds[*fold.Tensor](value.value)
	if !isTensor && !isDict {
		value.refuse("a tensor, a graph or a dict")
	}
	switch path := c.arg("path").string(); {
	case isTensor:
		check(dataio.Save(c.ctx(), path, t))
	case metadata.given():
		strings := map[string]string{}
		metadata.entries(func(key string, item argument) { strings[key] = item.string() })
		check(dataio.SaveSafetensors(c.ctx(), path, value.members(), strings))
	default:
		check(dataio.SaveArchive(c.ctx(), path, value.members()))
	}
	return nil
}

// members reads a dict to save.
func (a argument) members() (arrays []dataio.Array) {
	a.entries(func(name string, item argument) { arrays = append(arrays, member(name, item)) })
	return arrays
}

// member reads a tensor, a str, or a list of str or of numbers. Python's floats keep their 64 bits.
func member(name string, item argument) dataio.Array {
	if text, ok := item.value.(string); ok {
		return dataio.Array{Name: name, Text: &dataio.Text{Strings: []string{text}}}
	}
	items, ok := item.sequence()
	if !ok {
		return dataio.Array{Name: name, Tensor: stateOf[*fold.Tensor](item, "a tensor, a str, or a list of str or of numbers")}
	}
	if len(items) > 0 && naturalDType(items[0]) != 0 {
		data := flatten(item)
		wide := map[fold.DType]fold.DType{fold.Float32: fold.Float64, fold.Complex64: fold.Complex128}[data.natural]
		return dataio.Array{Name: name, Tensor: data.tensor(cmp.Or(wide, data.natural))}
	}
	text := &dataio.Text{Shape: []int{len(items)}, Strings: make([]string, len(items))}
	for i, each := range items {
		text.Strings[i] = as[string](item.at(i, each), "a str (a list holds str alone, or numbers alone)")
	}
	return dataio.Array{Name: name, Text: text}
}
