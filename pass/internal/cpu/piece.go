package cpu

import (
	"math/bits"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// A coordinate is the positions of a piece along one axis: a loop's counter, if
// any, plus a constant for each lane.
type coordinate struct {
	counter mlir.Value
	offsets []int64 // one for each lane, or one for all
}

var origin = coordinate{offsets: []int64{0}}

func (c coordinate) offset(lane int64) int64 { return c.offsets[min(lane, int64(len(c.offsets)-1))] }

// A piece is the positions in a shape that one vector holds.
type piece struct {
	b     std.Builder
	shape gftensor.Shape
	axes  []coordinate
	// known holds what has been computed at this piece.
	known map[tile]mlir.Value
	// projections holds the pieces made for operands of other shapes.
	projections []*piece
	siblings    *[]*piece
}

func newPiece(b std.Builder, shape gftensor.Shape, axes []coordinate) *piece {
	return &piece{b: b, shape: shape, axes: axes, known: map[tile]mlir.Value{}}
}

// lanes counts the positions; it is 1 if they are all the same.
func (p *piece) lanes() int64 {
	lanes := 1
	for _, axis := range p.axes {
		lanes = max(lanes, len(axis.offsets))
	}
	return int64(lanes)
}

// project returns the positions that these read in a shape that broadcasts to theirs.
func (p *piece) project(shape gftensor.Shape) *piece {
	if slices.Equal(shape, p.shape) {
		return p
	}
	if i := slices.IndexFunc(p.projections, func(q *piece) bool { return slices.Equal(shape, q.shape) }); i >= 0 {
		return p.projections[i]
	}
	axes := slices.Clone(p.axes[len(p.axes)-len(shape):])
	for axis, size := range shape {
		if size == 1 {
			axes[axis] = origin
		}
	}
	p.projections = append(p.projections, newPiece(p.b, shape, axes))
	return p.projections[len(p.projections)-1]
}

// sibling returns the same positions in a shape that differs in axes of one element. All siblings of a shape are one piece, so nothing is computed twice.
func (p *piece) sibling(shape gftensor.Shape, axes []coordinate) *piece {
	if p.siblings == nil {
		p.siblings = &[]*piece{p}
	}
	if i := slices.IndexFunc(*p.siblings, func(q *piece) bool { return slices.Equal(shape, q.shape) }); i >= 0 {
		return (*p.siblings)[i]
	}
	q := newPiece(p.b, shape, axes)
	q.siblings, *p.siblings = p.siblings, append(*p.siblings, q)
	return q
}

// linear returns the row-major positions: start, which may be nil, plus a constant for each lane.
func (p *piece) linear() (start mlir.Value, offsets []int64) {
	offsets = make([]int64, p.lanes())
	stride := int64(1)
	for axis, c := range slices.Backward(p.axes) {
		if !c.counter.IsNil() {
			start = sum(p.b, start, scale(p.b, c.counter, stride))
		}
		for lane := range offsets {
			offsets[lane] += c.offset(int64(lane)) * stride
		}
		stride *= p.shape[axis]
	}
	return start, offsets
}

// sum adds indices, of which any may be nil for 0.
func sum(b std.Builder, terms ...mlir.Value) (total mlir.Value) {
	for _, term := range terms {
		if total.IsNil() {
			total = term
		} else if !term.IsNil() {
			total = b.Add(total, term)
		}
	}
	return total
}

func scale(b std.Builder, index mlir.Value, factor int64) mlir.Value {
	if index.IsNil() || factor == 1 {
		return index
	}
	return b.Mul(index, b.Integer(index.Type(), factor))
}

// forEach covers a shape with pieces of up to width lanes. The trailing axes
// that fit in unroll such pieces are laid out flat, and the others get loops.
func forEach(b std.Builder, shape gftensor.Shape, width, unroll int64, visit func(*piece)) {
	if shape.Elements() == 0 {
		return
	}
	flat, inner := len(shape), int64(1) // the first flat axis, and the elements from there on
	for flat > 0 && inner*shape[flat-1] <= width*unroll {
		flat--
		inner *= shape[flat]
	}
	t := tiling{shape: shape, width: width, tiled: flat - 1, inner: inner, visit: visit}
	if flat == 0 {
		t.pieces(b, nil, 0, inner)
		return
	}
	t.step = width * unroll / inner
	if whole := width >> min(bits.TrailingZeros64(uint64(inner)), bits.TrailingZeros64(uint64(width))); t.step >= whole {
		t.step -= t.step % whole // A step then fills whole vectors.
	}
	t.loops(b, nil)
}

type tiling struct {
	shape gftensor.Shape
	width int64
	// tiled is the innermost axis with a loop, which advances by step; or -1.
	tiled       int
	step, inner int64
	visit       func(*piece)
}

func (t *tiling) loops(b std.Builder, counters []mlir.Value) {
	size := t.shape[len(counters)]
	with := func(counter mlir.Value) []mlir.Value { return append(slices.Clip(counters), counter) }
	switch rest := size % t.step; {
	case len(counters) < t.tiled && size == 1:
		t.loops(b, with(mlir.Value{}))
	case len(counters) < t.tiled:
		b.Loop(b.Index(0), b.Index(size), 1, func(b std.Builder, i mlir.Value) { t.loops(b, with(i)) })
	case size < 2*t.step:
		t.pieces(b, with(mlir.Value{}), 0, size*t.inner)
	default:
		b.Loop(b.Index(0), b.Index(size-rest), t.step, func(b std.Builder, i mlir.Value) { t.pieces(b, with(i), 0, t.step*t.inner) })
		t.pieces(b, with(mlir.Value{}), (size-rest)*t.inner, size*t.inner)
	}
}

// pieces visits the flat positions [begin, end) past the counters. Each piece
// has a power of two of lanes, so that none needs a mask or is split by LLVM.
func (t *tiling) pieces(b std.Builder, counters []mlir.Value, begin, end int64) {
	for begin < end {
		lanes := min(t.width, int64(1)<<(bits.Len64(uint64(end-begin))-1))
		axes := make([]coordinate, len(t.shape))
		stride := int64(1)
		for axis := len(axes) - 1; axis >= 0; axis-- {
			if axes[axis] = origin; axis >= t.tiled {
				axes[axis].offsets = digits(begin, lanes, stride, t.shape[axis])
				stride *= t.shape[axis]
			}
			if axis < len(counters) {
				axes[axis].counter = counters[axis]
			}
		}
		t.visit(newPiece(b, t.shape, axes))
		begin += lanes
	}
}

// digits returns one axis's offsets for consecutive flat positions.
func digits(first, lanes, stride, size int64) []int64 {
	offsets := make([]int64, lanes)
	for lane := range offsets {
		offsets[lane] = (first + int64(lane)) / stride % size
	}
	if slices.Min(offsets) == slices.Max(offsets) {
		return offsets[:1]
	}
	return offsets
}

// span returns the n numbers from first on.
func span(first, n int64) []int64 {
	numbers := make([]int64, n)
	for i := range numbers {
		numbers[i] = first + int64(i)
	}
	return numbers
}
