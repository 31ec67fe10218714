package relation

import (
	"sync"

	"github.com/graphfold/graphfold/internal/rt"
)

// A Graph is a *Stored, or one that is generated: *Ranges, *Stencil, *Ranked or *Radius.
type Graph interface {
	Sizes() (numSrc, numDst int64)
	// Kind says how the edges are found.
	Kind() string
	Form() Form
	// Reversed has every edge reversed, with its number and its tag. It is made once.
	Reversed() (Graph, error)
	// Degrees returns the number of edges into each destination, as int64, and lists none.
	Degrees() (*rt.Buffer, error)
	Count() (int64, error)
	// Listed returns the graph in compressed rows, in edge order. It is made once.
	Listed() (*Stored, error)
}

// Numbered reports whether compiled code can tell the number of an edge without listing the graph.
func Numbered(g Graph) bool {
	return g.Form().Layout != OnGrid && g.Form().Layout != InCells
}

// Ordered reports whether compiled code visits a row in edge order without listing the graph.
func Ordered(g Graph) bool {
	stencil, ok := g.(*Stencil)
	return Numbered(g) || ok && !stencil.flipped
}

// generated is what the graphs that store no compressed rows share.
type generated struct {
	NumSrc, NumDst int64
	// flipped says that the graph is the transpose of its twin, whose edge order it keeps.
	flipped bool
	twin    func() (Graph, error)
	count   func() (int64, error)
	listed  func() (*Stored, error)
}

// remembered is sync.OnceValues, but tries again after an error, since memory that was lacking may be free by then.
func remembered[T any](compute func() (T, error)) func() (T, error) {
	var mu sync.Mutex
	var value T
	known := false
	return func() (_ T, err error) {
		mu.Lock()
		defer mu.Unlock()
		if !known {
			value, err = compute()
			known = err == nil
		}
		return value, err
	}
}

// start sets up a graph, given how to list it and reverse it; with an original it is the transpose of that.
func (g *generated) start(self, original Graph, list func() (*Stored, error), reverse func() (Graph, error)) {
	g.twin, g.listed = remembered(reverse), remembered(list)
	g.count = remembered(func() (total int64, err error) {
		degrees, err := self.Degrees()
		if err != nil {
			return 0, err
		}
		defer degrees.Free()
		for _, degree := range rt.View[int64](degrees) {
			total += degree
		}
		return total, nil
	})
	if g.flipped = original != nil; g.flipped {
		g.twin, g.count = func() (Graph, error) { return original, nil }, original.Count
		g.listed = func() (*Stored, error) {
			forward, err := original.Listed()
			if err != nil {
				return nil, err
			}
			return forward.Transpose()
		}
	}
}

func (g *generated) Sizes() (numSrc, numDst int64) { return g.NumSrc, g.NumDst }
func (g *generated) Reversed() (Graph, error)      { return g.twin() }
func (g *generated) Count() (int64, error)         { return g.count() }
func (g *generated) Listed() (*Stored, error)      { return g.listed() }

func (g *Stored) Sizes() (numSrc, numDst int64) { return g.NumSrc, g.NumDst }
func (g *Stored) Kind() string                  { return "stored" }
func (g *Stored) Reversed() (Graph, error)      { return g.Transpose() }
func (g *Stored) Count() (int64, error)         { return g.NumEdges, nil }
func (g *Stored) Listed() (*Stored, error)      { return g, nil }

// table returns a buffer of n elements.
func table[T rt.Element](n int64, element func(i int64) T) (*rt.Buffer, error) {
	b, elements, err := rt.Make[T](n)
	for i := range elements {
		elements[i] = element(int64(i))
	}
	return b, err
}

// A rowSource gives each edge of a row, in order, with its tag.
type rowSource func(row int64, edge func(source int64, tag int32))

// list stores a graph, whose edges are known to be valid.
func list(numSrc, numDst, numEdges int64, tagged bool, rows rowSource) (g *Stored, err error) {
	g = newStored(numSrc, numDst, numEdges)
	var tags []int32
	if tagged {
		if g.Tags, tags, err = rt.Make[int32](numEdges); err != nil {
			return nil, err
		}
	}
	if g.Wide {
		return g, listRows[int64](g, tags, rows)
	}
	return g, listRows[int32](g, tags, rows)
}

func listRows[T int32 | int64](g *Stored, tags []int32, rows rowSource) error {
	offsets, sources, err := allocateRows[T](g)
	if err != nil {
		return err
	}
	var next T
	add := func(source int64, tag int32) {
		if sources[next] = T(source); tags != nil {
			tags[next] = tag
		}
		next++
	}
	for row := range g.NumDst {
		offsets[row] = next
		rows(row, add)
	}
	offsets[g.NumDst] = next
	return nil
}

func listAll(g Graph, tagged bool, rows rowSource) (*Stored, error) {
	numSrc, numDst := g.Sizes()
	count, err := g.Count()
	if err != nil {
		return nil, err
	}
	return list(numSrc, numDst, count, tagged, rows)
}
