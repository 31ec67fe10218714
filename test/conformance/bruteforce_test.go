package conformance

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/graphfold/graphfold/fold"
)

// An edgeList is a graph worked out from its definition alone, in edge order.
type edgeList struct {
	numSrc, numDst int
	src, dst       []int
	// fields gives the built-in edge fields, from the tensors that the graph was made of. It may be nil.
	fields func(geometry []tensor) fold.Data
}

func (l *edgeList) add(src, dst int) { l.src, l.dst = append(l.src, src), append(l.dst, dst) }

func (l edgeList) inputs(geometry []tensor) fold.Inputs {
	in := fold.Inputs{Graph: must(fold.FromCOO(l.src, l.dst, fold.NumSrc(l.numSrc), fold.NumDst(l.numDst))), Edge: fold.Data{}}
	if l.fields != nil {
		in.Edge = l.fields(geometry)
	}
	return in
}

func (l edgeList) reversed() edgeList {
	return edgeList{l.numDst, l.numSrc, l.dst, l.src, func(geometry []tensor) fold.Data {
		fields := l.inputs(geometry).Edge
		if displacement, ok := fields["displacement"]; ok {
			fields["displacement"] = displacement.Neg()
		}
		return fields
	}}
}

func pairsWhere(numSrc, numDst int, joined func(src, dst int) bool) edgeList {
	l := edgeList{numSrc: numSrc, numDst: numDst}
	for dst := range numDst {
		for src := range numSrc {
			if joined(src, dst) {
				l.add(src, dst)
			}
		}
	}
	return l
}

func alongTheDiagonal(parts ...edgeList) (whole edgeList) {
	for _, part := range parts {
		for e := range part.src {
			whole.add(whole.numSrc+part.src[e], whole.numDst+part.dst[e])
		}
		whole.numSrc, whole.numDst = whole.numSrc+part.numSrc, whole.numDst+part.numDst
	}
	return whole
}

// lattice returns, in lexicographic order, the whole vectors from low(axis) to high(axis).
func lattice(axes int, bounds func(axis int) (low, high int)) [][]int {
	vectors := [][]int{{}}
	for axis := range axes {
		var longer [][]int
		for _, v := range vectors {
			for step, high := bounds(axis); step <= high; step++ {
				longer = append(longer, append(slices.Clone(v), step))
			}
		}
		vectors = longer
	}
	return vectors
}

func wholeNumbers(values []int) tensor {
	wide := make([]int64, len(values))
	for i, value := range values {
		wide[i] = int64(value)
	}
	return fold.FromSlice(wide)
}

func gridEdges(dims []int, offsets [][]int, periodic []bool) edgeList {
	cells := lattice(len(dims), func(axis int) (int, int) { return 0, dims[axis] - 1 })
	l, taps := edgeList{numSrc: len(cells), numDst: len(cells)}, []int{}
	for dst, cell := range cells {
		for tap, offset := range offsets {
			src, onGrid := 0, true
			for axis, size := range dims {
				at := cell[axis] + offset[axis]
				if periodic[axis] {
					at = (at%size + size) % size
				}
				src, onGrid = src*size+at, onGrid && at >= 0 && at < size
			}
			if onGrid {
				l.add(src, dst)
				taps = append(taps, tap)
			}
		}
	}
	l.fields = func([]tensor) fold.Data { return fold.Data{"tap": wholeNumbers(taps)} }
	return l
}

// A pointSet describes a radius graph or, with k, one of nearest neighbours.
type pointSet struct {
	positions, candidates, periodic tensor
	labels, candidateLabels         []int
	pbc                             []bool // [D] or [B, D]
	cutoff                          float64
	k                               int
	nearest, includeSelf            bool
	// taxicab replaces the distance with half the sum of the displacement's sizes, and uphill keeps the sources further along the first axis.
	taxicab, uphill bool
}

func (p pointSet) geometry() []tensor {
	return slices.DeleteFunc([]tensor{p.positions, p.candidates, p.periodic}, func(x tensor) bool { return x == nil })
}

// at returns the same with other tensors in the places of its geometry.
func (p pointSet) at(geometry []tensor) pointSet {
	for _, place := range []*tensor{&p.positions, &p.candidates, &p.periodic} {
		if *place != nil {
			*place, geometry = geometry[0], geometry[1:]
		}
	}
	return p
}

// cells returns [B, D, D].
func (p pointSet) cells() tensor {
	d := p.positions.Shape()[1]
	switch {
	case p.periodic == nil:
		return fold.Zeros(p.positions.DType(), 1, d, d)
	case len(p.periodic.Shape()) == 1:
		return fold.Arange(d).OneHot(d).AsType(p.periodic.DType()).Mul(p.periodic).Unsqueeze(0)
	}
	return p.periodic.Reshape(-1, d, d)
}

func plainValues(x tensor) []float64 {
	return must(x.Float64s(fold.WithOptions(context.Background(), reference)))
}

// imageReach is how many cells away brute force looks.
const imageReach = 9

// A foundEdge is a source and its image, with the square of its distance.
type foundEdge struct {
	src     int
	image   []int
	squared float64
}

// rows returns a function that tries every source and image for a destination, whose cell it also gives.
func (p pointSet) rows() func(dst int) (found []foundEdge, cell int) {
	d, sources := p.positions.Shape()[1], cmp.Or(p.candidates, p.positions)
	to, from, cells := plainValues(p.positions), plainValues(sources), plainValues(p.cells())
	sourceLabels := map[bool][]int{true: p.labels, false: p.candidateLabels}[p.candidates == nil]
	return func(dst int) (found []foundEdge, cell int) {
		if len(cells) > d*d {
			cell = p.labels[dst]
		}
		images := lattice(d, func(axis int) (int, int) {
			if p.periodic == nil || p.pbc != nil && !p.pbc[(cell*d+axis)%len(p.pbc)] {
				return 0, 0
			}
			return -imageReach, imageReach
		})
		for src := range sources.Shape()[0] {
			if p.labels != nil && sourceLabels[src] != p.labels[dst] || p.uphill && from[src*d] < to[dst*d] {
				continue
			}
			for _, image := range images {
				var squared, taxicab float64
				for axis := range d {
					step := from[src*d+axis] - to[dst*d+axis]
					for vector, times := range image {
						step += float64(times) * cells[(cell*d+vector)*d+axis]
					}
					squared, taxicab = squared+step*step, taxicab+math.Abs(step)/2
				}
				if p.taxicab {
					squared = taxicab * taxicab
				}
				reach := max(slices.Max(image), -slices.Min(image))
				if !p.nearest && squared > p.cutoff*p.cutoff || reach == 0 && src == dst && p.candidates == nil && !p.includeSelf {
					continue
				}
				if found = append(found, foundEdge{src, image, squared}); reach == imageReach {
					panic("brute force must look at more images")
				}
			}
		}
		if p.nearest {
			slices.SortStableFunc(found, func(a, b foundEdge) int { return cmp.Compare(a.squared, b.squared) })
			found = found[:p.k]
		}
		return found, cell
	}
}

func halfTaxicab(displacement tensor) tensor { return displacement.Abs().Sum(fold.Along(-1)).Div(2) }

func (p pointSet) edges() edgeList {
	l := edgeList{numSrc: cmp.Or(p.candidates, p.positions).Shape()[0], numDst: p.positions.Shape()[0]}
	var images, cells []int
	row := p.rows()
	for dst := range l.numDst {
		found, cell := row(dst)
		for _, e := range found {
			l.add(e.src, dst)
			images, cells = append(images, e.image...), append(cells, cell)
		}
	}
	l.fields = func(geometry []tensor) fold.Data {
		q := p.at(geometry)
		times := wholeNumbers(images).AsType(q.positions.DType()).Reshape(len(l.src), q.positions.Shape()[1], 1)
		shift := times.Mul(q.cells().Gather(wholeNumbers(cells))).Sum(fold.Along(1))
		displacement := cmp.Or(q.candidates, q.positions).Gather(wholeNumbers(l.src)).Sub(q.positions.Gather(wholeNumbers(l.dst))).Add(shift)
		if p.taxicab {
			return fold.Data{"displacement": displacement, "distance": halfTaxicab(displacement)}
		}
		return fold.Data{"displacement": displacement, "distance": displacement.Norm(fold.Along(1))}
	}
	return l
}
