package fold

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/limits"
	"github.com/graphfold/graphfold/internal/relation"
)

// Dense returns the graph of all pairs.
func Dense(numSrc, numDst int) (*Graph, error) {
	return graphOf(relation.NewRanges(relation.Block{NumSrc: int64(numSrc), NumDst: int64(numDst)}))
}

// Triangular returns the graph in which each of n nodes receives from itself and those before it.
func Triangular(n int) (*Graph, error) {
	return graphOf(relation.NewRanges(relation.Block{NumSrc: int64(n), NumDst: int64(n), Causal: true}))
}

// CuSeqlens returns a dense block, or if causal a triangular one, for the nodes from each offset to the next.
func CuSeqlens[O Index](offsets []O, causal bool) (*Graph, error) {
	return graphOf(relation.CuSeqlens(offsets, causal))
}

// Regular returns the graph in which row i reads (i * degree + k) % n for each k below degree.
func Regular(n, degree int) (*Graph, error) {
	return graphOf(relation.Regular(int64(n), int64(degree)))
}

// Taps are the offsets of a stencil. The zero value is VonNeumann(1, true).
type Taps struct {
	of func(rank int) ([][]int64, error)
}

// Offsets are taps that are listed, each with an entry for every axis.
func Offsets(offsets ...[]int) Taps {
	listed := make([][]int64, len(offsets))
	for i, offset := range offsets {
		listed[i] = convert[int64](offset)
	}
	return Taps{func(int) ([][]int64, error) { return listed, nil }}
}

// VonNeumann is the offsets whose steps along all axes add up to at most a radius, in lexicographic order.
func VonNeumann(radius int, includeCenter bool) Taps {
	return Taps{func(rank int) ([][]int64, error) { return relation.Ball(rank, int64(radius), false, includeCenter) }}
}

// Moore is the offsets of at most a radius along each axis, in lexicographic order.
func Moore(radius int, includeCenter bool) Taps {
	return Taps{func(rank int) ([][]int64, error) { return relation.Ball(rank, int64(radius), true, includeCenter) }}
}

// Stencil returns a row-major grid in which each cell receives from itself plus each
// offset, in that order. The edge field "tap" is the offset's number. Sources off
// the grid are left out, or wrap around: periodic is one flag, or one for each axis.
func Stencil(dims []int, taps Taps, periodic ...bool) (*Graph, error) {
	if len(dims) > limits.Rank {
		return nil, placed(fault.Value("the grid has %d axes; the limit is %d", len(dims), limits.Rank))
	}
	if taps.of == nil {
		taps = VonNeumann(1, true)
	}
	offsets, err := taps.of(len(dims))
	if err != nil {
		return nil, placed(err)
	}
	if len(periodic) < 2 {
		periodic = slices.Repeat([]bool{slices.Contains(periodic, true)}, len(dims))
	}
	g, err := graphOf(relation.NewStencil(convert[int64](dims), offsets, slices.Clone(periodic)))
	if err != nil {
		return nil, err
	}
	numbers, err := expr.Generate(typeOf(Int64, []int{len(offsets)}), gftensor.Whole)
	g.builtIn = builtIn{
		tagged: expr.Fields{{Name: hidden(tapField), Node: numbers}},
		derive: func(_, _, edge Fields) Data { return Data{tapField: edge.Get(hidden(tapField))} },
	}
	return g, placed(err)
}

// Cat returns some graphs along the diagonal of one. Its edges are theirs, one
// graph after another, with the built-in fields that all of them give alike.
func Cat(graphs ...*Graph) (*Graph, error) {
	relations := make([]relation.Graph, len(graphs))
	for i, g := range graphs {
		if g == nil || g.relation == nil {
			return nil, placed(fault.Type("graph %d is nil or was never made", i))
		}
		relations[i] = g.relation
	}
	whole, err := graphOf(relation.Cat(relations))
	if err != nil || slices.ContainsFunc(graphs, func(g *Graph) bool { return g.builtIn.derive == nil }) {
		return whole, err
	}
	for _, name := range []string{displacementField, distanceField, tapField} {
		parts := make([]*Tensor, len(graphs))
		for i, g := range graphs {
			parts[i] = perEdge(name, Inputs{Graph: g}, func(_, _, edge Fields) *Tensor { return edge.Get(name) })
		}
		if values := Concat(parts, 0); values.Err() == nil {
			whole.builtIn = whole.builtIn.storing(name, values)
		}
	}
	return whole, nil
}
