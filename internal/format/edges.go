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
	// Imag has the imaginary part of each weight, or is nil if they are real.
	Imag []float64
	// NumSrc and NumDst differ only for a rectangular matrix.
	NumSrc, NumDst int
	// IDs maps a node to the file's own number for it, in ascending order. It has
	// max(NumSrc, NumDst) elements, or is nil if the nodes have names.
	IDs []int64
	// Names takes the place of IDs when the file names its nodes.
	Names []string
	// Reading says how the file was understood.
	Reading Reading
}

// pairs is a file's content before it is given a direction: the rows and columns
// of matrix entries, or the first and second ids of edges, counted from 0.
type pairs struct {
	first, second       column[int64]
	values, imag        column[float64]
	valued, complex     bool // the file has values, and they have imaginary parts
	numFirst, numSecond int64
	// mirrorSign, unless 0, says that each pair off the diagonal also stands for its reverse, with its value times this.
	mirrorSign float64
	hermitian  bool // the reverse has the conjugate value

	// With gaps the pairs hold the file's own ids, to which listed adds more. With
	// names they hold numbers from that table. Otherwise an id is base + index.
	gaps   bool
	listed column[int64]
	names  nameTable
	base   int64

	reading Reading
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
	p.first.add(first)
	p.second.add(second)
}

func (p *pairs) addRows(plain rows) {
	if p.mirrorSign != 0 {
		plain.expected *= 2
	}
	p.first.addAll(plain.first, plain.expected)
	p.second.addAll(plain.second, plain.expected)
	p.values.addAll(plain.values, plain.expected)
	p.imag.addAll(plain.imag, plain.expected)
}

// expectComplex announces values with imaginary parts, which a Sink has no place for.
func (p *pairs) expectComplex() error {
	if p.complex = true; p.values.drain != nil {
		return errors.New("complex weights cannot be converted in pieces; read the file into memory")
	}
	return nil
}

// direct checks the pairs as a graph, and has them mirrored if that is undirected.
func (p *pairs) direct(undirected bool) error {
	if err := checkNodeCount(max(p.numFirst, p.numSecond), p.first.len()); err != nil {
		return err
	}
	if undirected && p.mirrorSign == 0 {
		if p.numFirst != p.numSecond {
			return fmt.Errorf("an undirected graph needs a square matrix, not %d by %d", p.numFirst, p.numSecond)
		}
		p.mirrorSign = 1
	}
	return nil
}

// finish numbers the nodes of pairs that are all in memory, and mirrors them. It returns the ids or names that it replaced.
func (p *pairs) finish() (ids []int64, names []string) {
	names, ranks := p.names.ranked()
	if names != nil {
		relabel([][]int64{p.first.items, p.second.items}, ranks)
	} else if p.gaps {
		ids = renumber(p.first.items, p.second.items, p.listed.items)
		p.numFirst, p.numSecond = int64(len(ids)), int64(len(ids))
	}
	if p.mirrorSign != 0 {
		p.mirror()
	}
	if p.valued && p.values.items == nil {
		p.values.items = []float64{}
	}
	if p.complex && p.imag.items == nil {
		p.imag.items = []float64{}
	}
	return ids, names
}

// mirror appends the reverse of each pair off the diagonal.
func (p *pairs) mirror() {
	first, second := p.first.items, p.second.items
	appendMirrored(&p.first, second, 1, first, second)
	appendMirrored(&p.second, first, 1, first, second)
	appendMirrored(&p.values, p.values.items, p.mirrorSign, first, second)
	if p.hermitian {
		appendMirrored(&p.imag, p.imag.items, -1, first, second)
	} else {
		appendMirrored(&p.imag, p.imag.items, p.mirrorSign, first, second)
	}
}

func appendMirrored[T int64 | float64](to *column[T], from []T, sign T, first, second []int64) {
	to.reserve(len(from))
	items := to.items
	for e, item := range from {
		if first[e] != second[e] {
			items = append(items, sign*item)
		}
	}
	to.items = items
}

func (p *pairs) asGraph(undirected bool) (*Edges, error) {
	if err := p.direct(undirected); err != nil {
		return nil, err
	}
	ids, names := p.finish()
	if ids == nil && names == nil {
		ids = newSlice[int64](int(max(p.numFirst, p.numSecond)))
		for node := range ids {
			ids[node] = p.base + int64(node)
		}
	}
	return &Edges{
		Src: p.first.items, Dst: p.second.items, Weight: p.values.items, Imag: p.imag.items,
		NumSrc: int(p.numFirst), NumDst: int(p.numSecond),
		IDs: ids, Names: names, Reading: p.reading,
	}, nil
}

func (p *pairs) asMatrix() (*Edges, error) {
	if err := p.direct(false); err != nil {
		return nil, err
	}
	if ids, names := p.finish(); names != nil || !countsFromZeroOrOne(ids) {
		return nil, errors.New("an edge list gives a matrix only if its ids count from 0 or 1 without gaps; read it as a graph, or save it as Matrix Market")
	}
	if !p.valued {
		need[float64](p.first.len())
		p.values.items = slices.Repeat([]float64{1}, p.first.len())
	}
	return &Edges{
		Src: p.second.items, Dst: p.first.items, Weight: p.values.items, Imag: p.imag.items,
		NumSrc: int(p.numSecond), NumDst: int(p.numFirst), Reading: p.reading,
	}, nil
}

func countsFromZeroOrOne(ascending []int64) bool {
	last := len(ascending) - 1
	return last < 0 || (ascending[0] == 0 || ascending[0] == 1) && ascending[last]-ascending[0] == int64(last)
}
