package api

import "github.com/graphfold/graphfold/fold"

const neighbourParameters = "candidates: Any = None, exclude_self: bool = True"

func generatedGraphs() []*Function {
	return []*Function{
		def("radius(positions: Any, cutoff: float, "+neighbourParameters+", periodic: Any = None, pbc: Any = None, batch: Any = None, "+
			"fields: Any = None, metric: Any = None, select: Any = None) -> Graph",
			"Every pair within the cutoff, with edge.displacement and edge.distance.", radiusGraph),
		def("knn(positions: Any, k: int, "+neighbourParameters+", batch: Any = None) -> Graph",
			"The k nearest, nearest first, with edge.displacement and edge.distance.", func(c *call) Value {
				positions, among := neighbours(c)
				return must(fold.KNN(c.ctx(), positions, c.arg("k").int(), among))
			}),
		def("dense(num_src: int, num_dst: int | None = None) -> Graph", "All pairs.", func(c *call) Value {
			numDst := c.arg("num_dst")
			if !numDst.given() {
				numDst = c.first()
			}
			return must(fold.Dense(c.first().int(), numDst.int()))
		}),
		def("triangular(n: int) -> Graph", "Each node receives from itself and those before it.",
			func(c *call) Value { return must(fold.Triangular(c.first().int())) }),
		def("cu_seqlens(offsets: Indices, causal: bool = True) -> Graph", "A triangular or dense block from each offset to the next.",
			func(c *call) Value { return must(fold.CuSeqlens(indices(c.first()), c.arg("causal").bool())) }),
		def("stencil(dims: Sizes, offsets: Any = None, periodic: Any = False) -> Graph",
			"A row-major grid in which a source is a destination plus an offset, with edge.tap.", func(c *call) Value {
				return must(fold.Stencil(c.first().ints(), taps(c.arg("offsets")), flags(c.arg("periodic"), len(c.first().ints()))...))
			}),
		def("cat(graphs: Sequence[Graph]) -> Graph", "The graphs along the diagonal of one.", func(c *call) Value {
			return must(fold.Cat(each(c.first(), "a list or tuple of graphs", argument.graph)...))
		}),
		def("regular(n: int, degree: int) -> Graph", "Row i reads (i * degree + k) % n.",
			func(c *call) Value { return must(fold.Regular(c.first().int(), c.arg("degree").int())) }),
	}
}

func tapsClass() *Class {
	return class[*fold.Taps]("Offsets", "The offsets of a stencil, for a grid of any rank.")
}

func stencilShapes() []*Function {
	shape := func(name, doc string, of func(int, bool) fold.Taps) *Function {
		return def(name+"(radius: int = 1, include_center: bool = True) -> Offsets", doc,
			func(c *call) Value { return new(of(c.first().int(), c.arg("include_center").bool())) })
	}
	return []*Function{
		shape("von_neumann", "The offsets whose steps add up to at most the radius.", fold.VonNeumann),
		shape("moore", "The offsets of at most the radius along each axis.", fold.Moore),
	}
}

// each reads the items of a sequence.
func each[T any](a argument, wanted string, read func(argument) T) []T {
	items, ok := a.sequence()
	if !ok {
		a.refuse(wanted)
	}
	values := make([]T, len(items))
	for i, item := range items {
		values[i] = read(a.at(i, item))
	}
	return values
}

func taps(a argument) fold.Taps {
	if shape, ok := holds[*fold.Taps](a.value); ok {
		return *shape
	}
	if t, ok := holds[*fold.Tensor](a.value); ok && t.DType().IsInteger() && len(t.Shape()) > 0 {
		steps := must(t.Int64s(a.call.ctx()))
		a.value = nest(t.Shape(), indexer(steps))
	}
	if !a.given() {
		return fold.Taps{}
	}
	return fold.Offsets(each(a, "a list of offsets, or a shape from gf.stencil", argument.ints)...)
}

func flags(a argument, axes int) []bool {
	if flag, ok := a.value.(bool); ok {
		return []bool{flag}
	}
	given := each(a, "a bool, or one for each axis", argument.bool)
	if len(given) != axes {
		raise(ValueError, "%s has %d flags, but the grid has %d axes", a.name, len(given), axes)
	}
	return given
}

// array reads a tensor or nested lists, which take a dtype if one is given; None gives nil.
func (a argument) array(dtype fold.DType) *fold.Tensor {
	if t, ok := holds[*fold.Tensor](a.value); ok || !a.given() {
		return t
	}
	data := flatten(a)
	if dtype == 0 {
		dtype = data.natural
	}
	t := data.tensor(dtype)
	check(t.Err())
	return t
}

// ends reads an argument for the positions, or with candidates a pair for both.
func (c *call) ends(name string) (dst, src argument) {
	a := c.arg(name)
	if _, isDict := a.opened().(Dict); !a.given() || !c.arg("candidates").given() || isDict {
		return a, argument{call: c, name: name}
	}
	pair, _ := a.sequence()
	if len(pair) != 2 {
		raise(ValueError, "with candidates, %s must be a pair: that of the positions, and that of the candidates", name)
	}
	return a.at(0, pair[0]), a.at(1, pair[1])
}

// coordinateType returns the dtype that lists of coordinates take: that of the first float tensor among the points.
func (c *call) coordinateType() fold.DType {
	for _, a := range []argument{c.first(), c.arg("candidates")} {
		if t, ok := holds[*fold.Tensor](a.value); ok && t.DType().IsFloat() {
			return t.DType().Computed()
		}
	}
	return fold.Float32
}

func neighbours(c *call) (positions *fold.Tensor, among fold.Neighbours) {
	if !c.first().given() {
		c.first().refuse("a tensor or nested lists")
	}
	batch, candidateBatch := c.ends("batch")
	return c.first().array(c.coordinateType()), fold.Neighbours{
		Candidates: c.arg("candidates").array(c.coordinateType()), IncludeSelf: !c.arg("exclude_self").bool(),
		Batch: batch.array(0), CandidateBatch: candidateBatch.array(0),
	}
}

func radiusGraph(c *call) Value {
	positions, among := neighbours(c)
	fields, candidateFields := c.ends("fields")
	return must(fold.Radius(c.ctx(), positions, c.arg("cutoff").float(), fold.RadiusOptions{
		Neighbours: among, Periodic: c.arg("periodic").array(c.coordinateType()), PBC: c.arg("pbc").array(0),
		Metric: c.edgeFunction("metric"), Select: c.edgeFunction("select"), Fields: fieldData(fields), CandidateFields: fieldData(candidateFields),
	}))
}

// edgeFunction reads a script's function of one edge that gives one tensor; None gives nil.
func (c *call) edgeFunction(name string) func(src, dst, edge fold.Fields) *fold.Tensor {
	function := c.arg(name)
	if !function.given() {
		return nil
	}
	function.callable()
	return func(src, dst, edge fold.Fields) *fold.Tensor {
		results := c.record(name, function, Tuple{src, dst, edge}, new(tupling))
		if len(results) != 1 {
			return fold.Failed(attempt(func() { raise(TypeError, "%s must return one value, not %d", name, len(results)) }))
		}
		return results[0]
	}
}
