package fold

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/graphfold/graphfold/internal/driver"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/relation"
	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/rt/spatial"
)

// Neighbours says among which points the neighbours of some positions are sought.
type Neighbours struct {
	// Candidates are the sources, [M, D]. If it is nil, the positions are.
	Candidates *Tensor
	// IncludeSelf gives each point an edge to itself. It means nothing with Candidates.
	IncludeSelf bool
	// Batch has an integer label for each position, and CandidateBatch for each candidate. Edges join equal labels only.
	Batch, CandidateBatch *Tensor
}

// KNN returns the graph in which each of the positions, [N, D], receives from its k
// nearest sources, nearest first, with ties going to the lower index. It gives the
// edge fields "displacement" (source minus destination) and "distance".
func KNN(ctx context.Context, positions *Tensor, k int, among Neighbours) (*Graph, error) {
	c, err := newCloud(ctx, positions, among)
	if err != nil {
		return nil, placed(err)
	}
	var sources *rt.Buffer
	if c.dst.DType() == Float32 {
		sources, err = spatial.Nearest(ctx, queryOf[float32](c), k)
	} else {
		sources, err = spatial.Nearest(ctx, queryOf[float64](c), k)
	}
	if runtime.KeepAlive(c); err != nil {
		return nil, placed(asFault(err))
	}
	ranked := relation.NewRanked(c.src.node.Shape[0], c.dst.node.Shape[0], int64(k), sources)
	return &Graph{ranked, displacements(c.src, c.dst, nil)}, nil
}

// A cloud is checked points, whose values have been computed.
type cloud struct {
	Neighbours
	src, dst             *Tensor
	srcLabels, dstLabels []int64
	threads              int
	// cells is nil or [B, D, D], and periodic has a flag for each of their vectors.
	cells    *Tensor
	periodic []bool
}

func newCloud(ctx context.Context, positions *Tensor, among Neighbours) (c *cloud, err error) {
	settings, err := driver.Settings(ctx)
	if err != nil {
		return nil, err
	}
	c = &cloud{Neighbours: among, threads: settings.Threads}
	var shared DType // Whole positions take the type of their candidates.
	if positions.Err() == nil && among.Candidates.Err() == nil && positions.DType().IsInteger() && among.Candidates.DType().IsFloat() {
		shared = among.Candidates.DType().Computed()
	}
	if c.dst, err = points(ctx, "positions", positions, shared); err != nil {
		return nil, err
	}
	if c.src = c.dst; among.Candidates != nil {
		if c.src, err = points(ctx, "candidates", among.Candidates, c.dst.DType()); err != nil {
			return nil, err
		}
	}
	switch {
	case c.dst.node.Shape[1] != c.src.node.Shape[1]:
		return nil, fault.Value("positions has shape %s and candidates %s; their dimensions must agree", c.dst.node.Shape, c.src.node.Shape)
	case (among.Candidates != nil && among.Batch != nil) != (among.CandidateBatch != nil):
		return nil, fault.Value("batch must be a pair of labels, for the positions and for the candidates, if and only if there are candidates")
	}
	var dstErr, srcErr error
	c.dstLabels, dstErr = labels(ctx, "positions", among.Batch, c.dst)
	if c.srcLabels = c.dstLabels; among.Candidates != nil {
		c.srcLabels, srcErr = labels(ctx, "candidates", among.CandidateBatch, c.src)
	}
	return c, cmp.Or(dstErr, srcErr)
}

func points(ctx context.Context, name string, t *Tensor, want DType) (*Tensor, error) {
	if t.Err() == nil && (len(t.node.Shape) != 2 || t.node.Shape[1] == 0) {
		return nil, fault.Value("%s has shape %s; it must be [points, dimensions]", name, t.node.Shape)
	}
	return coordinates(ctx, name, t, want)
}

// coordinates returns the present value of a tensor in float32 or float64, or in the given one of those.
func coordinates(ctx context.Context, name string, t *Tensor, want DType) (*Tensor, error) {
	if _, err := t.realNode(); err != nil {
		return nil, err
	}
	d := t.DType().Computed()
	if d == Bool {
		return nil, fault.Type("%s holds bools, and needs numbers; only pbc takes flags", name)
	} else if !d.IsFloat() {
		d = cmp.Or(want, Float32)
	} else if want != 0 && d != want {
		return nil, fault.Type("the positions are %s, but %s is %s; convert one with astype", want, name, t.DType())
	}
	if t.isVariable() {
		t = t.linear(expr.Alias) // The graph keeps this value, whatever is assigned later.
	}
	t = t.AsType(d)
	return t, t.read(ctx)
}

func labels(ctx context.Context, name string, batch, points *Tensor) ([]int64, error) {
	if batch == nil {
		return nil, nil
	}
	if err := batch.Err(); err != nil {
		return nil, err
	}
	if !slices.Equal(batch.node.Shape, points.node.Shape[:1]) {
		return nil, fault.Value("batch has shape %s, but there are %d %s", batch.node.Shape, points.node.Shape[0], name)
	}
	if batch.node.Shape[0] == 0 {
		return []int64{}, nil
	}
	if !batch.DType().IsInteger() {
		return nil, fault.Type("batch must hold int32 or int64, not %s", batch.DType())
	}
	return batch.Int64s(ctx)
}

// queryOf returns views of the cloud's tensors, so keep that alive while using it.
func queryOf[T spatial.Float](c *cloud) spatial.Query[T] {
	view := func(t *Tensor) []T { return rt.View[T](t.node.State().Data) }
	q := spatial.Query[T]{
		Dimensions: c.dst.Shape()[1], Destinations: spatial.Points[T]{Coordinates: view(c.dst), Labels: c.dstLabels},
		ExcludeSelf: !c.IncludeSelf, Periodic: c.periodic, Threads: c.threads,
	}
	if c.Candidates != nil {
		q.Sources = &spatial.Points[T]{Coordinates: view(c.src), Labels: c.srcLabels}
	}
	if c.cells != nil {
		q.Cells = view(c.cells)
	}
	return q
}

func asFault(err error) error {
	if mistake := (*spatial.InputError)(nil); errors.As(err, &mistake) {
		return fault.Value("%s", mistake.Message)
	}
	return err
}

const positionField = "position"

// displacements gives the fields of edges between points. shift, if there is one, gives what an edge's image adds.
func displacements(src, dst *Tensor, shift func(dst, edge Fields) *Tensor) builtIn {
	name := hidden(positionField)
	return builtIn{src: expr.Fields{name: src.node}, dst: expr.Fields{name: dst.node}, derive: func(src, dst, edge Fields) Data {
		displacement := src.Get(name).Sub(dst.Get(name))
		if shift != nil {
			displacement = displacement.Add(shift(dst, edge))
		}
		return lengthFields(displacement)
	}}
}

func lengthFields(displacement *Tensor) Data {
	return Data{displacementField: displacement, distanceField: displacement.Norm()}
}
