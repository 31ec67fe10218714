package cpu

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

const (
	// depthBlock terms of a product add up in order, and then join the result. It is
	// the same in every kernel, so that a recomputed product has the same bits.
	depthBlock = 256
	// maxGroupRows is the most rows that share the loads of a panel.
	maxGroupRows, smallGroupRows = 8, 4
	// From packedRows rows on, a block of rhs that is larger than packedBytes is copied together, packedPanels at a time.
	// So is that of lhs, up to maxPackedRows.
	packedRows, maxPackedRows = 16, 256
	packedBytes, packedPanels = 32 << 10, 4
)

// An extent is a count of up to most: exactly that, unless actual is set.
type extent struct {
	most   int64
	actual mlir.Value
}

func (x extent) value(b std.Builder) mlir.Value {
	if x.actual.IsNil() {
		return b.Index(x.most)
	}
	return x.actual
}

// A product is a matrix product of tensors in memory, taken a panel of columns
// and a group of rows at a time, with that block of the result in registers.
type product struct {
	*emitter
	// Lanes is the length of a vector of its dtype.
	Lanes       int64
	rows, depth extent
	columns     int64
	// rhs is [depth, columns] and result [rows, columns]. With an actual count
	// of rows, the result needs room for whole groups.
	lhs, rhs, result tensor
	// rowStride and depthStride are the distances in lhs. Those between the rows of the others are columns if they are 0.
	rowStride, depthStride, rhsStride, resultStride int64
	// adds says that the product joins what the result holds, which may be of a wider dtype.
	adds bool
}

func (e *emitter) matmul(b std.Builder, lhs, rhs tensor, t gftensor.Type) tensor {
	lhs, rhs, result := e.inMemory(b, lhs), e.inMemory(b, rhs), e.scratch(t)
	batch, matrix := rhs.Shape[:len(rhs.Shape)-2], rhs.Shape[len(rhs.Shape)-2:]
	rows := lhs.Shape[len(batch) : len(lhs.Shape)-1].Elements()
	repeat(b, batch.Elements(), func(b std.Builder, i mlir.Value) {
		e.multiply(b, extent{most: rows}, lhs.part(b, gftensor.Shape{rows, matrix[0]}, i), rhs.part(b, matrix, i), result.part(b, gftensor.Shape{rows, matrix[1]}, i))
	})
	return result
}

// multiply sets some rows of the result to those of lhs times a matrix.
func (e *emitter) multiply(b std.Builder, rows extent, lhs, rhs, result tensor) {
	depth, columns := rhs.Shape[0], rhs.Shape[1]
	p := product{emitter: e, rows: rows, depth: extent{most: depth}, columns: columns, lhs: lhs, rhs: rhs, result: result, rowStride: depth, depthStride: 1}
	if p.adds = depth == 0 || depth > depthBlock; p.adds {
		b.Loop(b.Index(0), rows.value(b), 1, func(b std.Builder, i mlir.Value) { e.clear(b, result.part(b, gftensor.Shape{columns}, i)) })
	}
	p.emit(b)
}

// addOuter adds the outer products of some rows of two tensors in memory to a matrix.
func (e *emitter) addOuter(b std.Builder, matrix, lhs, rhs tensor, rows extent) {
	k, m := matrix.Shape[0], matrix.Shape[1]
	product{emitter: e, rows: extent{most: k}, depth: rows, columns: m, lhs: lhs, rhs: rhs, result: matrix, rowStride: 1, depthStride: k, adds: true}.emit(b)
}

// leading counts the vectors along a tensor's last axis.
func leading(t tensor) int64 { return t.Shape[:len(t.Shape)-1].Elements() }

// A panel is consecutive columns, as vectors of these lengths.
type panel []int64

func (c panel) width() (n int64) {
	for _, lanes := range c {
		n += lanes
	}
	return n
}

// groupRows returns how many rows go together and how many vectors of each: the block that fits in the registers and takes the fewest cycles.
func (p product) groupRows() (rows, vectors int64) {
	registers := int64(16)
	if p.Lanes*p.lhs.DType.Bytes() >= 64 {
		registers = 32
	}
	// A step has a multiply-add for each accumulator and a load for each row and vector, and waits for the last step.
	const latency = 10
	steps := func(rows, vectors int64) int64 { return max(rows*vectors, rows+vectors+2, latency) }
	over := func(n, size int64, cost func(int64) int64) int64 {
		return n/size*cost(size) + min(n%size, 1)*cost(n%size)
	}
	all, best := (p.columns+p.Lanes-1)/p.Lanes, int64(math.MaxInt64)
	for v := min(all, 8); v > 0; v-- {
		r := min((registers-1-min(v, max(p.rows.most-1, 1)))/v, maxGroupRows, p.rows.most)
		if r == 0 || p.rows.most > 1 && r*v+v >= registers {
			continue
		}
		cost := over(all, v, func(v int64) int64 { return over(p.rows.most, r, func(r int64) int64 { return steps(r, v) }) })
		if cost < best {
			rows, vectors, best = r, v, cost
		}
	}
	return rows, vectors
}

func (p product) emit(b std.Builder) {
	if p.rows.most == 0 || p.depth.most == 0 || p.columns == 0 {
		return
	}
	p.Lanes = max(p.emitter.Lanes*p.elementBytes/max(p.lhs.DType.Bytes(), p.elementBytes), 1)
	p.rhsStride, p.resultStride = cmp.Or(p.rhsStride, p.columns), cmp.Or(p.resultStride, p.columns)
	_, vectors := p.groupRows()
	full := slices.Repeat(panel{p.Lanes}, int(vectors))
	var rest panel
	for left := p.columns % full.width(); left > 0; left -= rest[len(rest)-1] {
		rest = append(rest, min(p.Lanes, int64(1)<<(bits.Len64(uint64(left))-1)))
	}
	depth := p.depth.value(b)
	repeatOver := func(body func(b std.Builder, first mlir.Value)) {
		if p.depth.most <= depthBlock {
			body(b, b.Index(0))
		} else {
			b.Loop(b.Index(0), depth, depthBlock, body)
		}
	}
	repeatOver(func(b std.Builder, first mlir.Value) {
		terms := b.Min(b.Sub(depth, first), b.Index(depthBlock))
		lhs, whole, together := p.leftBlock(b, first, terms), p.columns/full.width(), int64(1)
		if p.packs() {
			together = packedPanels
		}
		run := func(c panel, times, count, from int64) {
			repeat(b, times, func(b std.Builder, i mlir.Value) {
				p.panels(b, c, count, lhs, b.Add(scale(b, i, count*c.width()), b.Index(from)), first, terms)
			})
		}
		run(full, whole/together, together, 0)
		run(full, min(whole%together, 1), whole%together, whole/together*together*full.width())
		column := p.columns - rest.width()
		for part := range slices.Chunk(rest, int(vectors)) {
			run(part, 1, 1, column)
			column += part.width()
		}
	})
}

// packs reports whether the operands are so large that their blocks are copied together first.
// Far-apart rows would otherwise fall into few sets of the caches.
func (p product) packs() bool {
	_, vectors := p.groupRows()
	return p.rows.most >= packedRows && p.columns > vectors*p.Lanes && min(p.depth.most, depthBlock)*p.columns*p.rhs.DType.Bytes() > packedBytes
}

// leftBlock returns a block of terms of every row of lhs.
func (p product) leftBlock(b std.Builder, first, terms mlir.Value) grid {
	lhs := gridOf(b, p.lhs, scale(b, first, p.depthStride), p.rowStride)
	if !p.packs() || p.depthStride != 1 || p.depth.most <= depthBlock || p.rows.most > maxPackedRows {
		return lhs
	}
	packed := grid{start: b.Index(0), stride: depthBlock + cacheLine/p.lhs.DType.Bytes()}
	packed.buffer = p.allocate(p.lhs.DType, p.rows.most*packed.stride)
	tail := endOfBatches(b, b.Index(0), terms, p.Lanes)
	b.Loop(b.Index(0), p.rows.value(b), 1, func(b std.Builder, row mlir.Value) {
		from, to := b.Add(lhs.start, scale(b, row, lhs.stride)), scale(b, row, packed.stride)
		move := func(begin, end mlir.Value, lanes int64) {
			b.Loop(begin, end, lanes, func(b std.Builder, k mlir.Value) {
				b.Store(b.Load(lhs.buffer, b.Add(from, k), lanes), packed.buffer, b.Add(to, k))
			})
		}
		move(b.Index(0), tail, p.Lanes)
		move(tail, terms, 1)
	})
	return packed
}

// A grid is elements in a buffer, with a distance between its rows.
type grid struct {
	buffer, start mlir.Value
	stride        int64
}

func gridOf(b std.Builder, t tensor, offset mlir.Value, stride int64) grid {
	m := t.tile.(*memory)
	return grid{m.buffer, sum(b, m.start, offset), stride}
}

// each visits the vectors of one row of a panel, with their positions in the buffer.
func (g grid) each(b std.Builder, row mlir.Value, c panel, visit func(j int, at mlir.Value)) {
	start := b.Add(g.start, scale(b, row, g.stride))
	for j := range c {
		visit(j, b.Add(start, b.Index(c[:j].width())))
	}
}

// panels computes some consecutive panels of every row, from a block of terms.
func (p product) panels(b std.Builder, c panel, count int64, lhs grid, column, first, terms mlir.Value) {
	rhs, apart := gridOf(b, p.rhs, b.Add(scale(b, first, p.rhsStride), column), p.rhsStride), c.width()
	if p.packs() {
		apart = (min(p.depth.most, depthBlock) + 1) * c.width()
		packed := grid{p.allocate(p.rhs.DType, count*apart), b.Index(0), c.width()}
		b.Loop(b.Index(0), terms, 1, func(b std.Builder, k mlir.Value) {
			for i := range count {
				row := make([]mlir.Value, len(c))
				rhs.moved(b, b.Index(i*c.width())).each(b, k, c, func(j int, at mlir.Value) { row[j] = b.Load(rhs.buffer, at, c[j]) })
				packed.moved(b, b.Index(i*apart)).each(b, k, c, func(j int, at mlir.Value) { b.Store(row[j], packed.buffer, at) })
			}
		})
		rhs = packed
	}
	repeat(b, count, func(b std.Builder, i mlir.Value) {
		p.panel(b, c, lhs, rhs.moved(b, scale(b, i, apart)), gridOf(b, p.result, b.Add(column, scale(b, i, c.width())), p.resultStride), terms)
	})
}

func (g grid) moved(b std.Builder, by mlir.Value) grid {
	return grid{g.buffer, b.Add(g.start, by), g.stride}
}

// panel takes the rows in whole groups. If their count is not known, the last take small groups, in which a row past the end repeats the last.
func (p product) panel(b std.Builder, c panel, lhs, rhs, result grid, terms mlir.Value) {
	rows, _ := p.groupRows()
	groups := func(begin, end mlir.Value, rows int64, last mlir.Value) {
		b.Loop(begin, end, rows, func(b std.Builder, row mlir.Value) { p.group(b, c, lhs, rhs, result, row, rows, last, terms) })
	}
	all := p.rows.value(b)
	end := b.Mul(b.Op("arith.divui", all.Type(), all, b.Index(rows)), b.Index(rows))
	groups(b.Index(0), end, rows, mlir.Value{})
	if left := p.rows.most % rows; !p.rows.actual.IsNil() {
		groups(end, all, min(rows, smallGroupRows), b.Sub(all, b.Index(1)))
	} else if left > 0 {
		groups(end, all, left, mlir.Value{})
	}
}

func (p product) group(b std.Builder, c panel, lhs, rhs, result grid, first mlir.Value, rows int64, last, terms mlir.Value) {
	var starts, zeros []mlir.Value
	lhs, result = lhs.moved(b, scale(b, first, lhs.stride)), result.moved(b, scale(b, first, result.stride))
	for i := range rows {
		row := b.Index(i)
		if !last.IsNil() {
			row = b.Min(row, b.Sub(last, first))
		}
		starts = append(starts, b.Add(lhs.start, scale(b, row, lhs.stride)))
		for _, lanes := range c {
			zeros = append(zeros, b.Widen(literal(b, p.lhs.DType, gftensor.Literal{}), lanes))
		}
		if p.adds && p.packs() {
			result.each(b, row, c, func(j int, at mlir.Value) {
				if c[:j].width()*p.result.DType.Bytes()%cacheLine == 0 {
					b.Prefetch(result.buffer, at)
				}
			})
		}
	}
	sums := b.For(b.Index(0), terms, b.Index(1), zeros, func(b std.Builder, k mlir.Value, sums []mlir.Value) []mlir.Value {
		factors, next := make([]mlir.Value, len(c)), slices.Clone(sums)
		rhs.each(b, k, c, func(j int, at mlir.Value) { factors[j] = b.Load(rhs.buffer, at, c[j]) })
		for i, start := range starts {
			x := b.Load(lhs.buffer, b.Add(start, scale(b, k, p.depthStride)), 1)
			for j, y := range factors {
				if total := &next[i*len(c)+j]; std.IsFloat(x) {
					*total = b.MulAdd(b.Widen(x, c[j]), y, *total)
				} else {
					*total = b.Add(*total, b.Mul(b.Widen(x, c[j]), y))
				}
			}
		}
		return next
	})
	for i := range starts {
		result.each(b, b.Index(int64(i)), c, func(j int, at mlir.Value) {
			total := sums[i*len(c)+j]
			if p.adds {
				total = b.Add(b.Load(result.buffer, at, c[j]), gftensor.Cast.Lower(b, []mlir.Value{total}, p.result.DType))
			}
			b.Store(total, result.buffer, at)
		})
	}
}
