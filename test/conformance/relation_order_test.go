package conformance

import (
	"maps"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/nn"
)

func asFloats(values []int) []float64 { return plainValues(wholeNumbers(values)) }

// checkViews compares all that a graph says of its edges with a list of them.
func checkViews(t *testing.T, g *fold.Graph, l edgeList) {
	t.Helper()
	if g.NumSrc() != l.numSrc || g.NumDst() != l.numDst || g.NumEdges() != len(l.src) {
		t.Fatalf("got %s, want %d sources, %d destinations and %d edges", g, l.numSrc, l.numDst, len(l.src))
	}
	in, out, offsets, columns := make([]int, l.numDst), make([]int, l.numSrc), []int{0}, []int{}
	for row := range l.numDst {
		for e, src := range l.src {
			if l.dst[e] == row {
				in[row], out[src], columns = in[row]+1, out[src]+1, append(columns, src)
			}
		}
		offsets = append(offsets, len(columns))
	}
	src, dst := g.Edges()
	rowPtr, colIdx := g.ResolveCSR()
	for name, c := range map[string]struct {
		got  tensor
		want []int
	}{
		"sources": {src, l.src}, "destinations": {dst, l.dst}, "in-degrees": {g.InDegree(), in}, "out-degrees": {g.OutDegree(), out},
		"row_ptr": {rowPtr, offsets}, "col_idx": {colIdx, columns},
	} {
		if !exactly.check(t, plainValues(c.got), asFloats(c.want)) || c.got.DType() != fold.Int64 {
			t.Errorf("the %s are wrong, or not int64", name)
		}
	}
}

// everyField gives the edge fields of a graph, in the order of their names.
func everyField(in fold.Inputs) []tensor {
	return must((&fold.MessagePassing{EdgeTuple: func(_, _, edge fold.Fields) []tensor {
		all := []tensor{fold.Full(fold.Int64, len(edge.Names()))}
		for _, name := range edge.Names() {
			all = append(all, edge.Get(name))
		}
		return all
	}}).Messages(in))
}

func TestEdgesOfEveryRelationAndItsTranspose(t *testing.T) {
	t.Parallel()
	for _, r := range relations() {
		parallel(t, func(t *testing.T) {
			g, l := r.graph(r.geometry), r.edges()
			if len(l.src) < 2*min(l.numSrc, l.numDst) {
				t.Errorf("%d edges are too few to show much", len(l.src))
			}
			for range 3 {
				checkViews(t, g, l)
				study{at: []tensor{skewedCell}}.compare(t, computeAll(t, reference, everyField(fold.Inputs{Graph: g})...), computeAll(t, reference, everyField(l.inputs(r.geometry))...))
				g, l = must(g.Transpose()), l.reversed()
			}
		}, "%s", r.name)
	}
}

// Each of these calls sees the order of the edges.
func TestEdgeFieldsMessagesAndOrderedReducers(t *testing.T) {
	t.Parallel()
	for _, r := range someRelations("radius in a box, transposed", "knn", "causal sequences", "cat of ranges, transposed", "cat of stencils") {
		l := r.edges()
		at := normals(fold.Float64, []int{l.numSrc}, []int{len(l.src)})
		p := r.pair(fold.Float64, 1, at, func(in fold.Inputs, v []tensor) []tensor {
			in.Src, in.Edge["w"] = fold.Data{"x": v[0]}, v[1]
			kernel := &fold.MessagePassing{Reducer: composed, EdgeTuple: func(src, _, edge fold.Fields) []tensor {
				return []tensor{edge.Get("w").Mul(0.5), src.Get("x").Mul(builtInWeight(fold.Float64, edge))}
			}}
			return slices.Concat(must(kernel.CallTuple(in)), must(kernel.Messages(in)))
		})
		parallel(t, func(t *testing.T) { p.check(t, native) }, "%s", r.name)
	}
}

// With no gradient, an ordered reducer runs on a stencil as it is.
func TestOrderedReducersWithoutEdgeFields(t *testing.T) {
	t.Parallel()
	for _, r := range someRelations("radius in a skewed slab", "stencil of odd offsets", "stencil of odd offsets, transposed", "triangular, transposed") {
		parallel(t, func(t *testing.T) { r.with(reductionNamed("affine maps"), fold.Float64, 1, 0).check(t, native) }, "%s", r.name)
	}
}

// A draw depends on the number of its edge, so a graph and its list have the same ones.
func TestDropoutOnGeneratedEdges(t *testing.T) {
	t.Parallel()
	for _, r := range someRelations("radius with candidates", "triangular", "bipartite dense, transposed", "Moore stencil, transposed") {
		p := r.pair(fold.Float64, 1, normals(fold.Float64, []int{r.edges().numSrc, 3}), func(in fold.Inputs, v []tensor) []tensor {
			in.Src = fold.Data{"x": v[0]}
			kernel := &fold.MessagePassing{Edge: func(src, _, _ fold.Fields) tensor { return nn.Dropout(src.Get("x"), 0.5, fold.NewStream(1)) }}
			return must(kernel.CallTuple(in))
		})
		parallel(t, func(t *testing.T) { p.check(t, native) }, "%s", r.name)
	}
}

func TestCheckpointSettingsOnGeneratedGraphs(t *testing.T) {
	t.Parallel()
	for _, r := range relationsNamed("stencil of odd offsets", "triangular", "radius in a skewed slab", "knn")[:scaled(1, 4)] {
		for _, setting := range []string{"save", "recompute"} {
			p := r.with(reductionNamed("softmax"), fold.Float64, 2, scaled(1, 2))
			p.generated.grad = []fold.GradOption{fold.Checkpoint(setting)}
			parallel(t, func(t *testing.T) { p.check(t, native) }, "%s/%s", r.name, setting)
		}
	}
}

func TestUsersFieldsWinOverBuiltInOnes(t *testing.T) {
	t.Parallel()
	for _, r := range relationsNamed("radius in a box, transposed", "radius by a metric", "knn", "stencil", "cat of stencils") {
		g, l := r.graph(r.geometry), r.edges()
		own := fold.Arange(len(l.src)).Neg()
		for _, name := range slices.Sorted(maps.Keys(l.fields(r.geometry))) {
			parallel(t, func(t *testing.T) {
				listed := l.inputs(r.geometry)
				listed.Edge[name] = own
				// A node field named like the one that a metric sees changes nothing.
				in := fold.Inputs{Graph: g, Edge: fold.Data{name: own}, NData: fold.Data{"position": fold.Arange(l.numSrc)}}
				study{at: []tensor{skewedCell}}.compare(t, computeAll(t, native, everyField(in)...), computeAll(t, reference, everyField(listed)...))
			}, "%s/%s", r.name, name)
		}
	}
}
