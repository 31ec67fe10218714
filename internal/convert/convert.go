// Package convert makes a store of a graph file of any size, within a memory budget.
// The file's columns go to disk as they are parsed, are numbered and mirrored there, and are then sorted by destination.
package convert

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime/debug"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/diskarray"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/format"
	"github.com/graphfold/graphfold/internal/graphstore"
	"github.com/graphfold/graphfold/internal/relation"
	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/stream"
)

// A Job is one conversion.
type Job struct {
	File, Store string
	Undirected  bool
	// DType is that of the weights: Float32 or Float64.
	DType  gftensor.DType
	Budget *rt.Budget
	// Progress hears how far each stage has come. A total of 0 is unknown.
	Progress func(stage string, done, total int64)
}

// leastWorking is the memory that the pieces of the streams take.
const leastWorking = 8 * stream.PieceBytes

// Run converts the file.
func (j Job) Run(ctx context.Context) error {
	if j.Budget.Working() < leastWorking {
		return j.Budget.TooSmall("a conversion", leastWorking)
	}
	if err := graphstore.CheckTarget(j.Store); err != nil {
		return err
	}
	if j.DType == gftensor.Float64 {
		return run[float64](ctx, j)
	}
	return run[float32](ctx, j)
}

// A conversion has the columns of a graph on disk. W is the type of its weights.
type conversion[W float32 | float64] struct {
	Job
	*format.Outline
	files
	nodes
	weights *spool[W]
}

func run[W float32 | float64](ctx context.Context, j Job) error {
	c := &conversion[W]{Job: j, files: files{budget: j.Budget}}
	defer c.close()
	c.weights = newSpool[W](&c.files)
	if c.nodes = newNodes(&c.files, c.stage("numbering")); c.err != nil {
		return c.err
	}
	for _, step := range []func(context.Context) error{c.read, c.number, c.mirror} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	g, err := relation.FromWalk(ctx, j.Budget, c.NumSrc, c.NumDst, c.src.Len(), c.edges(ctx, c.stage("sorting")), func(done int64) {
		c.Progress("merging", done, c.src.Len())
	})
	if err != nil {
		return err
	}
	defer g.Free()
	c.src.close()
	c.dst.close()
	return graphstore.Write(ctx, j.Budget, j.Store, c.store(g), c.stage("writing"))
}

func (c *conversion[W]) stage(name string) func(done, total int64) {
	return func(done, total int64) { c.Progress(name, done, total) }
}

func (c *conversion[W]) read(ctx context.Context) (err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	check := func(err error) {
		if err != nil {
			stop(err)
		}
	}
	ids := func(to *spool[int64]) func([]int64) { return func(piece []int64) { check(c.take(to, piece)) } }
	c.Outline, err = format.ScanGraph(ctx, c.File, c.Undirected, &format.Sink{
		Src: ids(c.src), Dst: ids(c.dst), Listed: ids(c.listed), Weight: func(piece []float64) { check(c.takeWeights(piece)) },
		Progress: c.stage("reading"), NameBytes: c.Budget.Working(), ParseBytes: (c.Budget.Working() - leastWorking) / 2,
		Scratch: func() (format.File, error) { return c.scratch() },
	})
	if names, ok := errors.AsType[*format.TooManyNames](err); ok {
		return c.Budget.TooSmall("the names of the nodes in "+c.File, names.Bytes)
	} else if content, ok := errors.AsType[*format.Error](err); ok {
		return fault.Value("%v", content)
	}
	return cmp.Or(err, c.src.Flush(), c.dst.Flush(), c.listed.Flush(), c.weights.Flush())
}

func (c *conversion[W]) takeWeights(piece []float64) error {
	for _, weight := range piece {
		if math.IsInf(float64(W(weight)), 0) && !math.IsInf(weight, 0) {
			return fault.Value("%s: the weight %g is too large for float32; convert the file with the dtype float64", c.File, weight)
		}
		c.weights.Put(W(weight))
	}
	return c.weights.Err
}

func (c *conversion[W]) number(ctx context.Context) (err error) {
	switch {
	case c.Gaps:
		err = c.rank(ctx, c.Budget)
		c.NumSrc, c.NumDst = c.ids.Len(), c.ids.Len()
	case c.Names != nil:
		err = cmp.Or(c.relabel(ctx, func(number int64) int64 { return c.Ranks[number] }), c.keepNames(c.Names))
		c.Names, c.Ranks = nil, nil
	default:
		for node := int64(0); node < max(c.NumSrc, c.NumDst) && c.ids.Err == nil; node++ {
			c.ids.Put(c.Base + node)
		}
	}
	debug.FreeOSMemory() // The sort needs what the names and the parser took.
	return cmp.Or(err, c.ids.Flush())
}

func (c *conversion[W]) mirror(ctx context.Context) error {
	if c.Mirror == 0 {
		return nil
	}
	weights := c.weights.reader(ctx)
	err := c.edges(ctx, c.stage("mirroring"))(func(edges []relation.Edge) error {
		for _, e := range edges {
			if c.Weighted {
				if weight := weights.Next(); e.Src != e.Dst {
					c.weights.Put(W(c.Mirror) * weight)
				}
			}
			if e.Src != e.Dst {
				c.src.Put(e.Dst)
				c.dst.Put(e.Src)
			}
		}
		return cmp.Or(weights.Err, c.src.Err, c.dst.Err, c.weights.Err)
	})
	return cmp.Or(err, c.src.Flush(), c.dst.Flush(), c.weights.Flush())
}

// edges walks those that there are now.
func (c *conversion[W]) edges(ctx context.Context, progress func(done, total int64)) relation.Walk {
	return func(visit func([]relation.Edge) error) error {
		count, dst := c.src.Len(), c.dst.reader(ctx)
		var edges []relation.Edge
		return stream.Pieces(ctx, c.src.file, count, func(src []int64, first int64) error {
			edges = edges[:0]
			for i, source := range src {
				edges = append(edges, relation.Edge{Src: source, Dst: dst.Next(), ID: first + int64(i)})
			}
			if progress(first+int64(len(src)), count); dst.Err != nil {
				return dst.Err
			}
			return visit(edges)
		})
	}
}

func (c *conversion[W]) store(g *relation.Stored) graphstore.Store {
	s := graphstore.Store{Graph: g}
	add := func(of, name string, d gftensor.DType, rows int64, data *rt.Buffer) {
		s.Fields = append(s.Fields, graphstore.Field{Of: of, Name: name, Array: diskarray.Array{DType: d, Shape: []int{int(rows)}, Data: data}})
	}
	if c.Weighted {
		add(graphstore.Edge, "weight", c.DType, g.NumEdges, c.weights.first(g.NumEdges))
	}
	if c.names.Len() > 0 {
		s.Names = c.names.first(c.names.Len())
		return s
	}
	ids := c.ids.first(g.NumSrc)
	if add(graphstore.Src, "id", gftensor.Int64, g.NumSrc, ids); g.NumDst != g.NumSrc {
		ids = c.ids.first(g.NumDst)
	}
	add(graphstore.Dst, "id", gftensor.Int64, g.NumDst, ids)
	return s
}
