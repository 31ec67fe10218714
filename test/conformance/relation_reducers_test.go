package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

// A pairing is a study of a generated graph, and the same of its list of edges.
type pairing struct{ generated, listed study }

// pair studies a function of some variables, followed by the relation's geometry.
// The function gets inputs with the graph, and with any built-in fields that the list needs as the user's.
func (r relation) pair(d fold.DType, order int, at []tensor, f func(in fold.Inputs, v []tensor) []tensor) pairing {
	own, edges := len(at), r.edges()
	for _, x := range r.geometry {
		at = append(slices.Clip(at), data(x.AsType(d)))
	}
	return pairing{
		study{at: at, order: order, f: func(v []tensor) []tensor { return f(fold.Inputs{Graph: r.graph(v[own:]), Edge: fold.Data{}}, v) }},
		study{at: at, order: order, f: func(v []tensor) []tensor { return f(edges.inputs(v[own:]), v) }},
	}
}

// check compares the compiled graph with its list on the reference, and returns what the first gave.
func (p pairing) check(t *testing.T, options fold.Options) [][]float64 {
	t.Helper()
	got := p.generated.values(t, options)
	p.generated.compare(t, got, p.listed.values(t, reference))
	return got
}

// builtInWeight is one number that depends on every built-in field of an edge.
func builtInWeight(d fold.DType, edge fold.Fields) tensor {
	switch names := edge.Names(); {
	case slices.Contains(names, "distance"):
		displacement := edge.Get("displacement")
		slopes := fold.Arange(displacement.Shape()[0]).AsType(d).Add(1).Cos()
		return displacement.Matmul(slopes).Add(edge.Get("distance"))
	case slices.Contains(names, "tap"):
		return edge.Get("tap").AsType(d).Mul(0.125).Sub(0.7)
	}
	return fold.Full(d, 0.75)
}

// with pairs a reducer with a relation. It has no edge field of the user's, which would make the graph a list.
func (r relation) with(reducer reduction, d fold.DType, width, order int) pairing {
	edges := r.edges()
	return r.pair(d, order, normals(d, []int{edges.numSrc, width}, []int{edges.numDst, width}, []int{width}), func(in fold.Inputs, v []tensor) []tensor {
		kernel := &fold.MessagePassing{Reducer: reducer.reducer(v[2]), EdgeTuple: func(src, dst, edge fold.Fields) []tensor {
			x, y, w := src.Get("x"), dst.Get("y"), builtInWeight(d, edge)
			return reducer.messages(x.Mul(w).Add(y), x.Mul(y).Sub(w))
		}}
		in.Src, in.Dst = fold.Data{"x": v[0]}, fold.Data{"y": v[1]}
		return must(kernel.CallTuple(in))
	})
}

func reductionNamed(name string) reduction {
	return reductions[slices.IndexFunc(reductions, func(r reduction) bool { return r.name == name })]
}

// kindOf returns the column of the support matrix that a family counts toward.
func kindOf(relations family) string {
	for _, kind := range []struct{ word, column string }{
		{"radius", "radius"}, {"knn", "kNN"}, {"stencil", "stencil"}, {"regular", "regular, cat"}, {"mixed", "regular, cat"}, {"dense", "ranges"},
	} {
		if strings.Contains(relations[0].name, kind.word) {
			return kind.column
		}
	}
	panic("the support matrix has no column for " + relations[0].name)
}

// familiesOf returns the numbers of the families of a kind.
func familiesOf(kind string) (numbers []int) {
	for i, relations := range families() {
		if kindOf(relations) == kind {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// generatedOrder returns the order of derivatives to which a run checks a family with a reducer, or 0 if it does not.
// The everyday run has one reducer for each family. In CI the families of each kind also share out all the reducers.
func (e extent) generatedOrder(family, reducer int) int {
	alike, everyday := familiesOf(kindOf(families()[family])), family%len(reductions) == reducer
	switch {
	case e.everySeed || family%3 == 0 && (everyday || e.exhaustive):
		return 2
	case everyday || e.exhaustive || e.everyKind && alike[reducer%len(alike)] == family:
		return 1
	}
	return 0
}

func TestEveryRelationWithEveryReducer(t *testing.T) {
	t.Parallel()
	for i, relations := range families() {
		for k, reducer := range reductions {
			order := thisRun.generatedOrder(i, k)
			if order == 0 {
				continue
			}
			parallel(t, func(t *testing.T) {
				for _, r := range relations {
					t.Run(r.name, func(t *testing.T) { r.with(reducer, fold.Float64, 2, order).check(t, native) })
				}
			}, "%s/family %d", reducer.name, i)
		}
	}
}

func TestGeometryGradientsAgainstFiniteDifferences(t *testing.T) {
	t.Parallel()
	for _, r := range someRelations("radius", "radius in a skewed slab") {
		if len(r.geometry) > 0 {
			parallel(t, func(t *testing.T) { r.with(reductionNamed("sum"), fold.Float64, 2, 2).generated.check(t, native) }, "%s", r.name)
		}
	}
}
