package spatial

import "math"

// The columns of Index.Runs.
const (
	runBegin = iota
	runEnd
	runImage
	runSelf
	runWidth
)

// A group is destinations that share their runs.
type group struct {
	end        int32 // its slots follow those of the group before
	runs       int32 // how many
	candidates int64
}

// A runFinder lists the runs of one group after another.
type runFinder[T Float] struct {
	*radius[T]
	runs   []int32
	groups []group

	// These describe the search in progress.
	slots      span
	centres    box[T]
	batch      int // among the sources
	shift      []T
	image      int32
	unshifted  bool
	firstRun   int // of this image, in runs
	candidates int64
	bridged    int64 // the candidates that only fill gaps between runs
}

// addPiece makes one group of some slots or, if they are so far apart that most
// candidates would be wasted, one of each. It fails if a row has too many.
func (f *runFinder[T]) addPiece(slots span, label int64, found bool) bool {
	if !found {
		f.groups = append(f.groups, group{end: int32(slots.end)})
		return true
	}
	const fewCandidates = 256
	start := len(f.runs)
	whole := f.search(slots, label)
	if whole.candidates <= fewCandidates || f.sources.dims > 3 {
		return f.keep(whole)
	}
	if _, width := f.centres.widest(); float64(width) > 2*f.cutoff.reach {
		end := len(f.runs)
		if one := f.search(span{slots.begin, slots.begin + 1}, label); 3*one.candidates < whole.candidates {
			f.runs = f.runs[:start]
			for slot := slots.begin; slot < slots.end; slot++ {
				if !f.keep(f.search(span{slot, slot + 1}, label)) {
					return false
				}
			}
			return true
		}
		f.runs = f.runs[:end]
	}
	return f.keep(whole)
}

func (f *runFinder[T]) keep(g group) bool {
	f.groups = append(f.groups, g)
	return g.candidates <= mostCandidates
}

// search appends the runs of some slots.
func (f *runFinder[T]) search(slots span, label int64) group {
	start := len(f.runs)
	f.slots, f.candidates, f.bridged = slots, 0, 0
	f.centres.enclose(f.destinations.points(slots))
	if f.shifts == nil {
		f.searchGrid()
	} else {
		f.searchImages(cellOf(f.cells, label), 0, 0)
	}
	return group{int32(slots.end), int32((len(f.runs) - start) / runWidth), f.candidates}
}

// searchImages tries the images that start with the choices, numbered as prefix, for the axes before depth.
func (f *runFinder[T]) searchImages(c *cell[T], depth, prefix int) {
	if depth == len(c.axes) {
		row, dims := c.firstImage+prefix, f.sources.dims
		f.shift, f.image, f.unshifted = f.shifts[row*dims:][:dims], int32(row), prefix == c.images/2
		if least, _ := f.sources.batchBox(f.batch).distances(f.centres, f.shift); least <= f.cutoff.squared {
			f.searchGrid()
		}
		return
	}
	axis := &c.axes[depth]
	low, high := f.centres.corners()
	least, most := fractions(axis.dual, low, high)
	first, last := -axis.most, axis.most
	if bound := least - (1 + f.overhang) - axis.reach; bound > float64(first) {
		first = int(math.Ceil(bound))
	}
	if bound := most + f.overhang + axis.reach; bound < float64(last) {
		last = int(math.Floor(bound))
	}
	for whole := first; whole <= last && f.candidates <= mostCandidates; whole++ {
		f.searchImages(c, depth+1, prefix*(2*axis.most+1)+whole+axis.most)
	}
}

// searchGrid adds the candidates of one image, in ascending order.
func (f *runFinder[T]) searchGrid() {
	sources := f.sources
	g, starts := &sources.grids[f.batch], sources.starts
	f.firstRun = len(f.runs)
	var first, last [3]int
	for i := range g.rulers {
		r := &g.rulers[i]
		shift := float64(f.shift[r.axis])
		reach := f.cutoff.reach + slackOf[T]()*(f.cutoff.reach+math.Abs(shift))
		first[i] = r.bin(float64(f.centres[r.axis]) - (shift + reach))
		last[i] = r.bin(float64(f.centres[sources.dims+r.axis]) - (shift - reach))
	}
	for i := first[0]; i <= last[0]; i++ {
		for j := first[1]; j <= last[1]; j++ {
			row := g.number(i, j, 0)
			if begin, end := starts[row+first[2]], starts[row+last[2]+1]; end-begin <= crowded || sources.nodes == nil {
				f.add(begin, end)
				continue
			}
			for bin := row + first[2]; bin <= row+last[2]; bin++ {
				if s := sources.bin(bin); s.size() > crowded {
					f.searchTree(nodeAt(s.begin))
				} else {
					f.add(starts[bin], starts[bin+1])
				}
			}
		}
	}
}

func (f *runFinder[T]) searchTree(n int) {
	least, most := f.sources.box(n).distances(f.centres, f.shift)
	switch node := f.sources.nodes[n]; {
	case least > f.cutoff.squared:
	case node.children == 0 || most <= f.cutoff.squared:
		f.add(node.begin, node.end)
	default:
		f.searchTree(int(node.children))
		f.searchTree(int(node.children) + 1)
	}
}

// add appends a run, or extends the last. Long rows bridge small gaps, at a
// bounded cost in candidates, so that their runs do not grow into an edge list.
func (f *runFinder[T]) add(begin, end int32) {
	if begin == end {
		return
	}
	self := int32(oneIf(f.excludeSelf && f.unshifted && int(begin) < f.slots.end && f.slots.begin < int(end)))
	f.candidates += int64(end - begin)
	if n := len(f.runs); n > f.firstRun {
		const longRow = 1024
		last := f.runs[n-runWidth:]
		gap := int64(begin - last[runEnd])
		if gap == 0 || f.candidates > longRow && 16*gap <= f.candidates && 4*(f.bridged+gap) <= f.candidates {
			last[runEnd], last[runSelf] = end, last[runSelf]|self
			f.candidates, f.bridged = f.candidates+gap, f.bridged+gap
			return
		}
	}
	f.runs = append(f.runs, begin, end, f.image, self)
}
