package format

import (
	"errors"
	"fmt"
	"slices"
)

// Edges is a graph as parallel lists: edge e runs from Src[e] to Dst[e]. Edges
// keep the file's order, and repeated ones stay separate.
type Edges struct {
	// Src is in [0, NumSrc) and Dst in [0, NumDst).
	Src, Dst []int64
	// Weight has a value per edge, or is nil if the file has none.
	Weight []float64
	// NumSrc and NumDst differ only for a rectangular matrix.
	NumSrc, NumDst int
	// IDs maps a node to the file's own number for it, in ascending order. It has
	// max(NumSrc, NumDst) elements, or is nil if the nodes have names.
	IDs []int64
	// Names takes the place of IDs when the file names its nodes.
	Names []string
}

// pairs is a file's content before it is given a direction: the rows and columns
// of matrix entries, or the first and second ids of edges, counted from 0.
type pairs struct {
	first, second       []int64
	values              []float64 // nil if the file has none
	numFirst, numSecond int64
	mirrored            bool // by its header, the file holds both directions

	// The file's own labels: ids or names if it was renumbered, else base + index.
	ids   []int64
	names []string
	base  int64
}

// A declared size costs memory per node however few edges back it, so sizes may
// pass freeNodes only in proportion to the data.
const (
	freeNodes    = 1 << 25
	nodesPerEdge = 64
)

func checkNodeCount(nodes int64, edges int) error {
	if limit := freeNodes + nodesPerEdge*int64(edges); nodes > limit {
		return fmt.Errorf("%d nodes are implausible for %d entries (the limit is %d); check the file, or number its nodes without gaps",
			nodes, edges, limit)
	}
	return nil
}

func (p *pairs) add(first, second int64) {
	p.first, p.second = appendDoubling(p.first, first), appendDoubling(p.second, second)
}

// appendDoubling is append with less copying: append grows big slices by a quarter.
func appendDoubling[T any](items []T, item T) []T {
	if len(items) == cap(items) {
		items = slices.Grow(items, len(items))
	}
	return append(items, item)
}

// mirror appends the reverse of each pair off the diagonal, its value times sign.
func (p *pairs) mirror(sign float64) {
	for e := range len(p.first) {
		if p.first[e] == p.second[e] {
			continue
		}
		p.add(p.second[e], p.first[e])
		if p.values != nil {
			p.values = appendDoubling(p.values, sign*p.values[e])
		}
	}
	p.mirrored = true
}

func (p *pairs) asGraph(undirected bool) (*Edges, error) {
	nodes := max(p.numFirst, p.numSecond)
	if err := checkNodeCount(nodes, len(p.first)); err != nil {
		return nil, err
	}
	if undirected && !p.mirrored {
		if p.numFirst != p.numSecond {
			return nil, fmt.Errorf("an undirected graph needs a square matrix, not %d by %d", p.numFirst, p.numSecond)
		}
		p.mirror(1)
	}
	if p.ids == nil && p.names == nil {
		p.ids = make([]int64, nodes)
		for node := range p.ids {
			p.ids[node] = p.base + int64(node)
		}
	}
	return &Edges{
		Src: p.first, Dst: p.second, Weight: p.values,
		NumSrc: int(p.numFirst), NumDst: int(p.numSecond),
		IDs: p.ids, Names: p.names,
	}, nil
}

func (p *pairs) asMatrix() (*Edges, error) {
	if err := checkNodeCount(max(p.numFirst, p.numSecond), len(p.first)); err != nil {
		return nil, err
	}
	if p.names != nil || !countsFromZeroOrOne(p.ids) {
		return nil, errors.New("an edge list gives a matrix only if its ids count from 0 or 1 without gaps; read it as a graph, or save it as Matrix Market")
	}
	if p.values == nil {
		p.values = slices.Repeat([]float64{1}, len(p.first))
	}
	return &Edges{Src: p.second, Dst: p.first, Weight: p.values, NumSrc: int(p.numSecond), NumDst: int(p.numFirst)}, nil
}

func countsFromZeroOrOne(ascending []int64) bool {
	last := len(ascending) - 1
	return last < 0 || (ascending[0] == 0 || ascending[0] == 1) && ascending[last]-ascending[0] == int64(last)
}
