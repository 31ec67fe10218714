package conformance

import (
	"context"
	"slices"
	"sync"

	"github.com/graphfold/graphfold/fold"
)

// A relation is a generated graph, with the edges that brute force finds for it.
type relation struct {
	name string
	// geometry is the positions, candidates and cells that it has, in float64.
	geometry []tensor
	graph    func(geometry []tensor) *fold.Graph
	edges    func() edgeList
}

func (r relation) transposed() relation {
	return relation{
		r.name + ", transposed", r.geometry,
		func(geometry []tensor) *fold.Graph { return must(r.graph(geometry).Transpose()) },
		func() edgeList { return r.edges().reversed() },
	}
}

func fixedRelation(name string, graph *fold.Graph, edges edgeList) relation {
	return relation{name, nil, func([]tensor) *fold.Graph { return graph }, func() edgeList { return edges }}
}

func (p pointSet) graph() *fold.Graph {
	ctx := fold.WithOptions(context.Background(), native)
	o := fold.RadiusOptions{Neighbours: fold.Neighbours{Candidates: p.candidates, IncludeSelf: p.includeSelf}, Periodic: p.periodic}
	if p.labels != nil {
		o.Batch = wholeNumbers(p.labels)
	}
	if p.candidateLabels != nil {
		o.CandidateBatch = wholeNumbers(p.candidateLabels)
	}
	if p.nearest {
		return must(fold.KNN(ctx, p.positions, p.k, o.Neighbours))
	}
	if d := p.positions.Shape()[1]; len(p.pbc) > d {
		o.PBC = fold.FromSlice(p.pbc).Reshape(-1, d)
	} else if p.pbc != nil {
		o.PBC = fold.FromSlice(p.pbc)
	}
	if p.taxicab {
		o.Metric = func(_, _, edge fold.Fields) tensor { return halfTaxicab(edge.Get("displacement")) }
	}
	if p.uphill {
		o.Select = func(src, dst, _ fold.Fields) tensor {
			return src.Get("position").Index(0).GreaterEqual(dst.Get("position").Index(0))
		}
	}
	return must(fold.Radius(ctx, p.positions, p.cutoff, o))
}

func (p pointSet) relation(name string) relation {
	return relation{name, p.geometry(), func(geometry []tensor) *fold.Graph { return p.at(geometry).graph() }, sync.OnceValue(p.edges)}
}

// scattered returns points in the unit cube.
func scattered(n, dimensions int) tensor {
	return data(fold.Rand(fold.Float64, uint64(n), n, dimensions))
}

// cycled returns n labels in no order.
func cycled(n int, labels ...int) []int { return slices.Repeat(labels, n)[:n] }

func denseRelation(name string, numSrc, numDst int) relation {
	return fixedRelation(name, must(fold.Dense(numSrc, numDst)), pairsWhere(numSrc, numDst, func(int, int) bool { return true }))
}

func triangularRelation(name string, n int) relation {
	return fixedRelation(name, must(fold.Triangular(n)), pairsWhere(n, n, func(src, dst int) bool { return src <= dst }))
}

func sequencesRelation(name string, causal bool, offsets ...int) relation {
	n := offsets[len(offsets)-1]
	return fixedRelation(name, must(fold.CuSeqlens(offsets, causal)), pairsWhere(n, n, func(src, dst int) bool {
		apart := slices.ContainsFunc(offsets, func(offset int) bool { return (src < offset) != (dst < offset) })
		return !apart && (src <= dst || !causal)
	}))
}

func stencilRelation(name string, dims []int, taps fold.Taps, offsets [][]int, periodic ...bool) relation {
	flags := slices.Repeat([]bool{len(periodic) > 0}, len(dims))
	copy(flags, periodic)
	return fixedRelation(name, must(fold.Stencil(dims, taps, periodic...)), gridEdges(dims, offsets, flags))
}

func regularRelation(name string, n, degree int) relation {
	l := edgeList{numSrc: n, numDst: n}
	for e := range n * degree {
		l.add(e%n, e/degree)
	}
	return fixedRelation(name, must(fold.Regular(n, degree)), l)
}

// catRelation has the named built-in fields, which all its parts give.
func catRelation(name string, fields []string, parts ...relation) relation {
	r := relation{name: name}
	for _, part := range parts {
		r.geometry = append(r.geometry, part.geometry...)
	}
	each := func(geometry []tensor, visit func(relation, []tensor)) {
		for _, part := range parts {
			visit(part, geometry[:len(part.geometry)])
			geometry = geometry[len(part.geometry):]
		}
	}
	r.graph = func(geometry []tensor) *fold.Graph {
		var graphs []*fold.Graph
		each(geometry, func(part relation, own []tensor) { graphs = append(graphs, part.graph(own)) })
		return must(fold.Cat(graphs...))
	}
	r.edges = func() (whole edgeList) {
		for _, part := range parts {
			whole = alongTheDiagonal(whole, part.edges())
		}
		whole.fields = func(geometry []tensor) fold.Data {
			joined := fold.Data{}
			for _, field := range fields {
				var values []tensor
				each(geometry, func(part relation, own []tensor) { values = append(values, part.edges().fields(own)[field]) })
				joined[field] = fold.Concat(values, 0)
			}
			return joined
		}
		return whole
	}
	return r
}

var (
	crossOffsets = [][]int{{-1, 0}, {0, -1}, {0, 0}, {0, 1}, {1, 0}}
	oddOffsets   = [][]int{{2, -1}, {0, 0}, {-7, 1}, {0, 3}, {2, -1}, {0, -40}}
	// No image of this cell lies at a cutoff or has a coordinate of 0, where finite differences would fail.
	skewedCell = floats(fold.Float64, []float64{0.9, 0.1, 0.037, 0.5, 0.713, 0.1, -0.219, 0.3, 0.6}, 3, 3)
)

// A family is relations that compile to the same code.
type family = []relation

func pointFamilies() []family {
	few, many, others := scattered(7, 3), scattered(21, 3), scattered(13, 3)
	strays := data(few.Mul(4).Sub(1.5))
	box := floats(fold.Float64, []float64{1, 1.25, 0.75}, 3)
	threeCells := data(fold.Stack([]tensor{skewedCell, skewedCell.T().Mul(1.5), skewedCell.Add(0.25)}, 0))
	return []family{
		{
			pointSet{positions: many, cutoff: 0.45}.relation("radius"),
			pointSet{positions: many, cutoff: 0.7, labels: cycled(21, 5, -2, 5, 1<<40)}.relation("radius in batches"),
			pointSet{positions: many, cutoff: 0.4, includeSelf: true}.relation("radius with self"),
		},
		{
			pointSet{positions: scattered(21, 2), candidates: scattered(13, 2), cutoff: 0.3}.relation("radius with candidates"),
			pointSet{
				positions: scattered(7, 2), candidates: scattered(21, 2), cutoff: 0.6, labels: cycled(7, 2, 0, 3), candidateLabels: cycled(21, 0, 1, 2),
			}.relation("radius with candidates in batches"),
		},
		{pointSet{positions: scattered(20, 1), cutoff: 0.1}.relation("radius in 1 dimension")},
		{pointSet{positions: scattered(20, 5), candidates: scattered(11, 5), cutoff: 0.75}.relation("radius in 5 dimensions").transposed()},
		{pointSet{positions: scattered(20, 12), cutoff: 1.25}.relation("radius in 12 dimensions")},
		{pointSet{positions: others, periodic: box, cutoff: 0.45}.relation("radius in a box").transposed()},
		{
			pointSet{positions: few, periodic: skewedCell, pbc: []bool{true, false, true}, cutoff: 1.3}.relation("radius in a skewed slab"),
			pointSet{positions: strays, periodic: skewedCell, cutoff: 0.72, includeSelf: true}.relation("radius outside the cell"),
		},
		{pointSet{
			positions: strays, candidates: others, periodic: threeCells, cutoff: 0.9, labels: cycled(7, 2, 0, 1), candidateLabels: cycled(13, 1, 2, 0),
			pbc: []bool{true, true, true, false, false, false, true, false, true},
		}.relation("radius with a cell for each label")},
		{pointSet{positions: many, cutoff: 0.6, uphill: true}.relation("radius with a select")},
		{pointSet{positions: scattered(4, 3), periodic: skewedCell, cutoff: 0.57, taxicab: true, uphill: true}.relation("radius by a metric")},
		{
			pointSet{positions: many, nearest: true, k: 5}.relation("knn"),
			pointSet{positions: many, nearest: true, k: 3, includeSelf: true, labels: cycled(21, 4, 0, 9)}.relation("knn in batches with self"),
		},
		{
			pointSet{positions: few, candidates: many, nearest: true, k: 17}.relation("knn with candidates"),
			pointSet{positions: few, candidates: many, nearest: true, k: 4, labels: cycled(7, 1, 0), candidateLabels: cycled(21, 0, 2, 1)}.relation("knn with candidates in batches"),
		},
		{pointSet{positions: scattered(12, 1), nearest: true, k: 3}.relation("knn in 1 dimension").transposed()},
	}
}

func rangeFamily() family {
	oblong, causal := denseRelation("bipartite dense", 19, 4), sequencesRelation("causal sequences", true, 0, 3, 3, 12, 13)
	return family{
		denseRelation("dense", 9, 9), oblong, triangularRelation("triangular", 18), causal,
		sequencesRelation("full sequences", false, 0, 0, 5, 6, 6, 14),
		catRelation("cat of ranges", nil, oblong, denseRelation("", 0, 2), causal, denseRelation("", 3, 0)),
	}
}

func stencilFamily() family {
	moore := slices.DeleteFunc(lattice(3, func(int) (int, int) { return -1, 1 }), func(v []int) bool { return slices.Equal(v, []int{0, 0, 0}) })
	diamond := slices.DeleteFunc(lattice(2, func(int) (int, int) { return -2, 2 }), func(v []int) bool { return max(v[0], -v[0])+max(v[1], -v[1]) > 2 })
	return family{
		stencilRelation("stencil", []int{4, 5}, fold.Taps{}, crossOffsets),
		stencilRelation("periodic stencil with repeats", []int{2, 3}, fold.VonNeumann(2, true), diamond, true),
		stencilRelation("stencil on a cylinder", []int{3, 4}, fold.Taps{}, crossOffsets, false, true),
		stencilRelation("stencil of odd offsets", []int{3, 6}, fold.Offsets(oddOffsets...), oddOffsets, true, false),
		stencilRelation("Moore stencil", []int{2, 3, 3}, fold.Moore(1, false), moore),
	}
}

func transposes(relations family) (all family) {
	for _, r := range relations {
		all = append(all, r.transposed())
	}
	return all
}

// families has every kind of generated graph.
var families = sync.OnceValue(func() []family {
	ranges, stencils, regular := rangeFamily(), stencilFamily(), regularRelation("regular", 7, 9)
	mixed := catRelation("cat of mixed graphs", nil, regular, namedIn(ranges, "bipartite dense").transposed(), stencils[0])
	return append(pointFamilies(), ranges, transposes(ranges), stencils, transposes(stencils), family{regular}, family{mixed, mixed.transposed(), regular.transposed()})
})

// relations has the families, and some graphs that differ from those only in how their edges are listed.
var relations = sync.OnceValue(func() []relation {
	all := slices.Concat(families()...)
	named := func(name string) relation { return namedIn(all, name) }
	return append(all,
		pointSet{positions: scattered(13, 3), cutoff: 0.4, taxicab: true}.relation("radius by a metric with no cell"),
		catRelation("cat of point sets", []string{"displacement", "distance"}, named("radius"), named("knn").transposed(), named("radius by a metric")),
		catRelation("cat of stencils", []string{"tap"}, named("stencil on a cylinder"), named("stencil of odd offsets, transposed")),
	)
})

func namedIn(all []relation, name string) relation {
	return all[slices.IndexFunc(all, func(r relation) bool { return r.name == name })]
}

// someRelations returns the named ones, or in a full run all.
func someRelations(names ...string) []relation {
	if exhaustive {
		return relations()
	}
	return relationsNamed(names...)
}

func relationsNamed(names ...string) (found []relation) {
	for _, name := range names {
		found = append(found, namedIn(relations(), name))
	}
	return found
}
