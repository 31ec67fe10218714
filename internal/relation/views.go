package relation

import (
	"runtime"

	"github.com/graphfold/graphfold/internal/rt"
)

// An Edge is one edge of a graph; ID is its place in the caller's edge order.
type Edge struct{ Src, Dst, ID, Tag int64 }

func (g *Stored) at(array *rt.Buffer, i int64) int64 {
	defer runtime.KeepAlive(array)
	if g.Wide {
		return rt.View[int64](array)[i]
	}
	return int64(rt.View[int32](array)[i])
}

// Row calls visit for each edge into dst, in edge order. A graph on disk needs a Fetch first.
func (g *Stored) Row(dst int64, visit func(Edge)) {
	for position, end := g.at(g.Offsets, dst), g.at(g.Offsets, dst+1); position < end; position++ {
		edge := Edge{Src: g.at(g.Sources, position), Dst: dst, ID: position}
		if g.Order != nil {
			edge.ID = g.at(g.Order, position)
		}
		if g.Tags != nil {
			edge.Tag = int64(rt.View[int32](g.Tags)[edge.ID])
		}
		visit(edge)
	}
}

// tabulate returns n int64 values, zero until update changes them for each edge.
func (g *Stored) tabulate(n int64, update func(table []int64, e Edge)) (*rt.Buffer, error) {
	b, table, err := rt.Make[int64](n)
	if err != nil {
		return nil, err
	}
	clear(table)
	visit := func(e Edge) { update(table, e) }
	for dst := range g.NumDst {
		g.Row(dst, visit)
	}
	return b, nil
}

func (g *Stored) Degrees() (*rt.Buffer, error) {
	if g.streamed() {
		return g.streamedDegrees(), nil
	}
	return table(g.NumDst, func(row int64) int64 { return g.at(g.Offsets, row+1) - g.at(g.Offsets, row) })
}

// OutDegree returns the number of edges out of each source, as int64.
func (g *Stored) OutDegree() (*rt.Buffer, error) {
	if g.streamed() {
		return g.LazyOutDegree(), nil
	}
	return g.tabulate(g.NumSrc, func(degree []int64, e Edge) { degree[e.Src]++ })
}

// Edges returns the ends of every edge in edge order, as int64.
func (g *Stored) Edges() (src, dst *rt.Buffer, err error) {
	if g.streamed() {
		src, dst = g.streamedEdges()
		return src, dst, nil
	}
	if src, err = g.tabulate(g.NumEdges, func(ends []int64, e Edge) { ends[e.ID] = e.Src }); err != nil {
		return nil, nil, err
	}
	dst, err = g.tabulate(g.NumEdges, func(ends []int64, e Edge) { ends[e.ID] = e.Dst })
	return src, dst, err
}

// CSR returns the compressed rows, as int64.
func (g *Stored) CSR() (rowPtr, colIdx *rt.Buffer, err error) {
	if g.streamed() {
		return g.widened(g.Offsets), g.widened(g.Sources), nil
	}
	if rowPtr, err = table(g.NumDst+1, func(row int64) int64 { return g.at(g.Offsets, row) }); err != nil {
		return nil, nil, err
	}
	colIdx, err = table(g.NumEdges, func(position int64) int64 { return g.at(g.Sources, position) })
	return rowPtr, colIdx, err
}

// Transpose returns the graph with every edge reversed and the same edge order.
// It is built once: for a graph on disk, at the first use of its arrays.
func (g *Stored) Transpose() (*Stored, error) {
	g.transposing.Lock()
	defer g.transposing.Unlock()
	if g.transposed == nil {
		reversed, err := g.reverse()
		if err != nil {
			return nil, err
		}
		reversed.Tags, reversed.transposed, g.transposed = g.Tags, g, reversed
	}
	return g.transposed, nil
}

func (g *Stored) reverse() (*Stored, error) {
	if g.streamed() {
		return g.streamedTranspose(), nil
	}
	reversed := newStored(g.NumDst, g.NumSrc, g.NumEdges)
	switch {
	case reversed.Wide:
		return reversed, reverseRows[int64, int64](g, reversed)
	case g.Wide:
		return reversed, reverseRows[int64, int32](g, reversed)
	}
	return reversed, reverseRows[int32, int32](g, reversed)
}

// reverseRows needs an S that holds the sources of g, and the T of the reversed graph's arrays.
func reverseRows[S, T int32 | int64](g, reversed *Stored) error {
	srcData, src, err := rt.Make[S](g.NumEdges)
	if err != nil {
		return err
	}
	defer srcData.Free()
	dstData, dst, err := rt.Make[T](g.NumEdges)
	if err != nil {
		return err
	}
	defer dstData.Free()
	visit := func(e Edge) { src[e.ID], dst[e.ID] = S(e.Src), T(e.Dst) }
	for row := range g.NumDst {
		g.Row(row, visit)
	}
	return sortRows[T](reversed, dst, src)
}
