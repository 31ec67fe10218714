package relation

import (
	"cmp"
	"context"
	"runtime"

	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/rt/spatial"
)

// Ranked has K sources for each destination, such as its nearest in order.
type Ranked struct {
	generated
	K int64
	// Sources is int32 [NumDst, K].
	Sources *rt.Buffer
}

// NewRanked takes sources that are known to be valid.
func NewRanked(numSrc, numDst, k int64, sources *rt.Buffer) *Ranked {
	g := &Ranked{generated: generated{NumSrc: numSrc, NumDst: numDst}, K: k, Sources: sources}
	g.start(g, nil, g.list, func() (Graph, error) {
		listed, err := g.Listed()
		if err != nil {
			return nil, err
		}
		return listed.Transpose()
	})
	return g
}

func (g *Ranked) Kind() string { return "the k nearest" }

func (g *Ranked) Degrees() (*rt.Buffer, error) {
	return table(g.NumDst, func(int64) int64 { return g.K })
}

func (g *Ranked) list() (*Stored, error) {
	defer runtime.KeepAlive(g)
	return listAll(g, false, func(row int64, edge func(int64, int32)) {
		for _, source := range rt.View[int32](g.Sources)[row*g.K:][:g.K] {
			edge(int64(source), 0)
		}
	})
}

// Radius has an edge for each pair within a cutoff, and finds them in an index.
type Radius struct {
	generated
	Index *spatial.Index
	// Wide says that the coordinates are float64.
	Wide bool
}

// NewRadius returns the graph of an index.
func NewRadius(index *spatial.Index, wide bool) *Radius { return newRadius(index, wide, nil) }

func newRadius(index *spatial.Index, wide bool, original Graph) *Radius {
	g := &Radius{generated: generated{NumSrc: index.NumSrc, NumDst: index.NumDst}, Index: index, Wide: wide}
	g.start(g, original, func() (*Stored, error) { return g.Part(context.Background(), 0, g.NumDst) }, func() (Graph, error) {
		transposed, err := index.Transposed(context.Background())
		if err != nil {
			return nil, err
		}
		return newRadius(transposed, wide, g), nil
	})
	return g
}

func (g *Radius) Kind() string { return "radius, through a cell index" }

func (g *Radius) Degrees() (*rt.Buffer, error) {
	degrees, err := g.Index.Degrees(context.Background())
	if err != nil {
		return nil, err
	}
	return rt.Copy(degrees)
}

// Part lists the rows [begin, end), as a graph of their own.
func (g *Radius) Part(ctx context.Context, begin, end int64) (*Stored, error) {
	offsets, sources, tags, err := g.Index.Edges(ctx, begin, end)
	if err != nil {
		return nil, err
	}
	return list(g.NumSrc, end-begin, int64(len(sources)), g.Index.Tags != nil, func(row int64, edge func(int64, int32)) {
		for p := offsets[row]; p < offsets[row+1]; p++ {
			var tag int32
			if tags != nil {
				tag = tags[p]
			}
			edge(int64(sources[p]), tag)
		}
	})
}

// partEdges is about how many edges Filter lists at once.
const partEdges = 1 << 20

// Filter lists the edges that keep says so of. It sees a part at a time, with the number of that's first row.
func (g *Radius) Filter(ctx context.Context, keep func(part *Stored, first int64) ([]bool, error)) (*Stored, error) {
	degrees, err := g.Index.Degrees(ctx)
	var kept [][2]int32
	ends := make([]int, 1, g.NumDst+1)
	for begin := int64(0); begin < g.NumDst && err == nil; {
		end := begin
		for edges := int64(0); end < g.NumDst && edges < partEdges; end++ {
			edges += degrees[end]
		}
		var part *Stored
		var keeps []bool
		if part, err = g.Part(ctx, begin, end); err == nil {
			keeps, err = keep(part, begin)
		}
		for row := int64(0); row < end-begin && err == nil; row++ {
			part.Row(row, func(e Edge) {
				if keeps[e.ID] {
					kept = append(kept, [2]int32{int32(e.Src), int32(e.Tag)})
				}
			})
			ends = append(ends, len(kept))
		}
		begin, err = end, cmp.Or(err, rt.CheckFits(int64(len(kept))*32))
	}
	if err != nil {
		return nil, err
	}
	return list(g.NumSrc, g.NumDst, int64(len(kept)), g.Index.Tags != nil, func(row int64, edge func(int64, int32)) {
		for _, e := range kept[ends[row]:ends[row+1]] {
			edge(int64(e[0]), e[1])
		}
	})
}
