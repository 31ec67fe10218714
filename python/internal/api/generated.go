package api

import (
	"slices"

	"github.com/graphfold/graphfold/fold"
)

// Parts of headers.
const (
	arrayHint           = "Tensor | Sequence[Any]"
	fieldsHint          = "Mapping[str, Tensor]"
	neighbourParameters = "candidates: " + arrayHint + " | None = None, exclude_self: bool = True"
	batchParameter      = "batch: Indices | Sequence[Indices] | None = None"
	edgeFunctionHint    = "Callable[[Fields, Fields, Fields], Tensor | float] | None = None"
)

func generatedGraphs() []*Function {
	return []*Function{
		def("radius(positions: "+arrayHint+", cutoff: float, "+neighbourParameters+", periodic: "+arrayHint+" | None = None, "+
			"pbc: "+arrayHint+" | bool | None = None, "+batchParameter+", fields: "+fieldsHint+" | Sequence["+fieldsHint+" | None] | None = None, "+
			"metric: "+edgeFunctionHint+", select: "+edgeFunctionHint+") -> Graph",
			"Every pair within the cutoff, with edge.displacement and edge.distance.", radiusGraph),
		def("knn(positions: "+arrayHint+", k: int, "+neighbourParameters+", "+batchParameter+") -> Graph",
			"The k nearest, nearest first, with edge.displacement and edge.distance.", func(c *call) Value {
				positions, among := neighbours(c, coordinateType(c.first(), c.arg("candidates")))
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
		def("stencil(dims: Sizes | Tensor, offsets: Offsets | "+arrayHint+" | None = None, periodic: "+arrayHint+" | bool = False) -> Graph",
			"A row-major grid in which a source is a destination plus an offset, with edge.tap.", func(c *call) Value {
				dims := c.first().listed().ints()
				return must(fold.Stencil(dims, taps(c.arg("offsets")), flags(c.arg("periodic").listed(), len(dims))...))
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
			func(c *call) Value {
				radius := c.first().int()
				if radius < 0 {
					raise(ValueError, "the radius of a stencil is %d; it cannot be negative", radius)
				}
				return new(of(radius, c.arg("include_center").bool()))
			})
	}
	return []*Function{
		shape("von_neumann", "The offsets whose steps add up to at most the radius.", fold.VonNeumann),
		shape("moore", "The offsets of at most the radius along each axis.", fold.Moore),
	}
}

// listed returns the argument with a tensor as nested lists.
func (a argument) listed() argument {
	if t, ok := holds[*fold.Tensor](a.value); ok {
		checkListSize(t.Shape())
		a.value = nest(t.Shape(), a.call.elements(t))
	}
	return a
}

func taps(a argument) fold.Taps {
	if shape, ok := holds[*fold.Taps](a.value); ok {
		return *shape
	}
	if !a.given() {
		return fold.Taps{}
	}
	return fold.Offsets(each(a.listed(), "a list of offsets, or a shape such as gf.stencil.moore()", argument.ints)...)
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
	if _, isList := a.sequence(); !isList && naturalDType(a.value) == 0 {
		a.refuse("a tensor or nested lists")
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
	pair, _ := a.sequence()
	if !a.given() || a.isDict() {
		return a, argument{call: c, name: name}
	}
	if !c.arg("candidates").given() {
		if len(pair) == 2 && pair[0] != nil && !isScalar(a.at(0, pair[0])) {
			raise(ValueError, "%s is a pair, but there are no candidates", name)
		}
		return a, argument{call: c, name: name}
	}
	if len(pair) != 2 {
		raise(ValueError, "with candidates, %s must be a pair: that of the positions, and that of the candidates", name)
	}
	return a.at(0, pair[0]), a.at(1, pair[1])
}

// isScalar reports whether an argument is neither a container nor a tensor with axes.
func isScalar(a argument) bool {
	switch a.opened().(type) {
	case Tuple, List, Dict:
		return false
	}
	t, ok := holds[*fold.Tensor](a.value)
	return !ok || len(t.Shape()) == 0
}

// coordinateType returns the dtype that lists of coordinates take: that of the first float tensor among some arguments.
func coordinateType(arguments ...argument) fold.DType {
	for _, a := range arguments {
		if t, ok := holds[*fold.Tensor](a.value); ok && t.DType().IsFloat() {
			return t.DType().Computed()
		}
	}
	return fold.Float32
}

func neighbours(c *call, dtype fold.DType) (positions *fold.Tensor, among fold.Neighbours) {
	if !c.first().given() {
		c.first().refuse("a tensor or nested lists")
	}
	batch, candidateBatch := c.ends("batch")
	return c.first().array(dtype), fold.Neighbours{
		Candidates: c.arg("candidates").array(dtype), IncludeSelf: !c.arg("exclude_self").bool(),
		Batch: batch.array(0), CandidateBatch: candidateBatch.array(0),
	}
}

// periodicity reads a cell and its flags, and refuses either in the place of the other.
func periodicity(c *call, dtype fold.DType) (cell, pbc *fold.Tensor) {
	if natural := c.arg("periodic").array(0); natural != nil && natural.DType() == fold.Bool {
		raise(TypeError, "periodic must be box lengths or a cell, not bools; pbc says which axes repeat")
	}
	if pbc = c.arg("pbc").array(0); pbc != nil && pbc.DType() != fold.Bool && !pbc.DType().IsInteger() && !slices.Contains(pbc.Shape(), 0) {
		raise(TypeError, "pbc must hold bools, not %s; periodic gives the box or the cell", pbc.DType())
	}
	return c.arg("periodic").array(dtype), pbc
}

func radiusGraph(c *call) Value {
	dtype := coordinateType(c.first(), c.arg("candidates"), c.arg("periodic"))
	positions, among := neighbours(c, dtype)
	cell, pbc := periodicity(c, dtype)
	fields, candidateFields := c.ends("fields")
	options := fold.RadiusOptions{
		Neighbours: among, Periodic: cell, PBC: pbc,
		Metric: c.edgeFunction("metric"), Select: c.edgeFunction("select"), Fields: fieldData(fields), CandidateFields: fieldData(candidateFields),
	}
	return must(fold.Radius(c.ctx(), positions, c.arg("cutoff").float(), options))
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
