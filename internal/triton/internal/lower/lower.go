// Package lower turns a launch, with the tensor ops in it, into one function of TTIR.
//
// A program takes a tile of rows in step, and in a fold some edges of each. Those are the members of
// the tile. A tensor of the launch is a function from coordinates to a value over the members and the
// coordinates' axes, so ops that move elements only change coordinates. Any coordinates may be read:
// where they are out of range, or a member is not live, the result is harmless and means nothing.
//
// A tensor that fits the tiling's elements is computed whole, into registers. A wider one is computed a
// part at a time where it is read or, if it is costly and read again, once into the program's scratch.
package lower

import (
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/internal/triton/internal/tile"
	"github.com/graphfold/graphfold/internal/triton/internal/tt"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// A Kernel is a tt.func with what its launch needs, as rt.TileKernel describes that.
type Kernel struct {
	Function              mlir.Operation
	Rows, Spread, Scratch int64
	// Pipelined says that a loop's loads can run ahead of the products that they feed.
	Pipelined bool
}

// mostSpread bounds the programs that share one tile of rows.
const mostSpread = 1024

// Launch builds the kernel of a launch that has a tiling.
func Launch(at mlir.Builder, name string, launch mlir.Operation, tf32 bool) (Kernel, error) {
	if err := check(launch); err != nil {
		return Kernel{}, err
	}
	// A first version shows whether the kernel needs scratch, and whether programs can share its rows.
	e := emit(at, name, launch, tf32, Kernel{})
	plan := Kernel{Scratch: e.scratchUsed}
	if plan.Scratch == 0 && !e.indivisible && e.mostParts > 1 {
		plan.Spread = min(e.mostParts, mostSpread)
	}
	if plan != (Kernel{}) {
		at.Erase(e.Function)
		e = emit(at, name, launch, tf32, plan)
	}
	e.Pipelined = e.Pipelined && e.Scratch == 0
	return e.Kernel, nil
}

// An emitter writes the function of one launch.
type emitter struct {
	*tile.Builder
	Kernel
	tiling gfkernel.Tiling
	tf32   bool
	// rowAxis and edgeAxis come before all other axes. Each loop resizes the second.
	rowAxis, edgeAxis *tile.Axis
	scope
	origin *coordinate

	tensors map[mlir.Value]*tensor
	indices map[mlir.Value]tile.Value
	buffers map[mlir.Value]buffer
	totals  map[mlir.Value]*total
	// lists has what each list of a search holds for the current candidates.
	lists map[mlir.Value]func(at tile.Value) tile.Value
	// known has what was read in each of the loops that are open, from the outermost.
	known       []map[reading]tile.Value
	coordinates int

	scratch     tile.Value
	scratchUsed int64
	// mostParts is the most parts of one write. indivisible says that programs which shared those would repeat costly work.
	mostParts   int64
	indivisible bool
}

// A scope is the rows or the edges that ops run for.
type scope struct {
	members []*tile.Axis
	live    tile.Value
}

// A buffer is an operand of the launch, with its count of elements.
type buffer struct{ pointer, length tile.Value }

// stored returns the type of a dtype's elements in memory. A 16-bit float is its bits, in registers too.
func stored(ctx *mlir.Context, d gftensor.DType) mlir.Type {
	if gftensor.Halves.Has(d) {
		return ctx.IntType(16)
	}
	return d.Stored(ctx)
}

func emit(at mlir.Builder, name string, launch mlir.Operation, tf32 bool, plan Kernel) *emitter {
	ctx, row := at.Context(), launch.Region(0).First()
	var sizes, buffers []mlir.Value
	var sizeTypes, bufferTypes []mlir.Type
	for _, arg := range row.Arguments() {
		if held, isBuffer := gfkernel.Held(arg.Type()); isBuffer {
			buffers, bufferTypes = append(buffers, arg), append(bufferTypes, tt.Pointer(stored(ctx, held.DType)), ctx.I64())
		} else {
			sizes, sizeTypes = append(sizes, arg), append(sizeTypes, ctx.I64())
		}
	}
	if plan.Scratch > 0 {
		bufferTypes = append(bufferTypes, tt.Pointer(ctx.IntType(8)))
	}
	b, args := tile.Func(at, name, append(sizeTypes, bufferTypes...)...)
	e := &emitter{
		Builder: b, Kernel: plan, tiling: gfkernel.TilingOf(launch), tf32: tf32, known: []map[reading]tile.Value{{}},
		tensors: map[mlir.Value]*tensor{}, indices: map[mlir.Value]tile.Value{}, buffers: map[mlir.Value]buffer{},
		totals: map[mlir.Value]*total{}, lists: map[mlir.Value]func(tile.Value) tile.Value{},
	}
	e.Function, e.rowAxis, e.edgeAxis = b.Std.Block().Parent(), b.NewAxis(e.tiling.Rows), b.NewAxis(e.tiling.Edges)
	e.origin = e.coordinate(b.Int(coordinateType(launch), 0), 1)
	for i, size := range sizes {
		e.indices[size] = args[i]
	}
	for i, arg := range buffers {
		e.buffers[arg] = buffer{args[len(sizes)+2*i], args[len(sizes)+2*i+1]}
	}
	id, programs := b.Program(0)
	e.claimScratch(args[len(args)-1], id)

	rows, totals, each := args[0], buffers[len(buffers)-len(gfkernel.Launch.Group(launch, "totals")):], args[len(sizes)-1]
	if len(totals) == 0 {
		e.Rows, each = e.tiling.Rows, b.I64(e.tiling.Rows)
	}
	run := func(unit tile.Value) {
		if first := b.Times(unit, each); len(totals) == 0 {
			e.rows(row, first, rows)
		} else {
			end := b.Binary(std.Builder.Min, b.Plus(first, each), rows)
			e.withTotals(totals, unit, func() {
				e.loop(first, end, b.I64(e.tiling.Rows), func(first tile.Value) { e.rows(row, first, end) })
			})
		}
	}
	if plan.Scratch == 0 {
		run(id)
	} else { // Scratch bounds the grid, so a program takes several turns.
		e.loop(id, b.Binary(std.Builder.Div, b.Plus(rows, b.Minus(each, b.I64(1))), each), programs, run)
	}
	return e
}

// coordinateType returns i32, unless an offset inside one of the launch's tensors could need more.
func coordinateType(launch mlir.Operation) mlir.Type {
	const mostNarrow = 1 << 28
	t := launch.Context().I32()
	launch.Walk(func(op mlir.Operation) {
		for _, result := range op.Results() {
			if held, ok := gftensor.TypeFrom(result.Type()); ok && launches.Padded(held.Shape) > mostNarrow {
				t = launch.Context().I64()
			}
		}
	})
	return t
}

// rows runs a tile of rows, of which the first is before the end.
func (e *emitter) rows(row mlir.Block, first, end tile.Value) {
	number := e.Plus(first, e.Range(e.rowAxis, first.Elem()))
	if e.indices[row.Argument(0)], e.scope = number, (scope{members: number.Axes}); e.rowAxis.Size > 1 {
		e.live = e.Less(number, end)
	}
	e.block(row)
}

// loop is Loop, after which nothing that it read is known.
func (e *emitter) loop(begin, end, step tile.Value, body func(i tile.Value)) {
	e.known = append(e.known, map[reading]tile.Value{})
	e.Loop(begin, end, step, body)
	e.known = e.known[:len(e.known)-1]
}

// block emits the ops of a block whose arguments are bound, and returns what it yields.
func (e *emitter) block(block mlir.Block) []*tensor {
	for op := block.First(); op != block.Terminator(); op = op.Next() {
		e.op(op)
	}
	return e.lookUp(block.Terminator().Operands())
}

func (e *emitter) lookUp(values []mlir.Value) []*tensor {
	tensors := make([]*tensor, len(values))
	for i, v := range values {
		tensors[i] = e.tensors[v]
	}
	return tensors
}

func (e *emitter) op(op mlir.Operation) {
	switch {
	case launches.Absorbed(op) && gftensor.OpOf(op) == gftensor.OuterSum, gfkernel.Search.Is(op):
	case gftensor.OpOf(op) != nil:
		e.define(op.Result(0), e.tensorOp(op))
	case gfkernel.Load.Is(op):
		e.define(op.Result(0), e.reader(e.memoryAt(gftensor.TypeOf(op.Result(0)), op.Operands())))
	case gfkernel.Lookup.Is(op):
		e.define(op.Result(0), e.lookup(op))
	case gfkernel.Position.Is(op):
		e.define(op.Result(0), uniform(gftensor.TypeOf(op.Result(0)), e.indices[op.Operand(0)]))
	case gfkernel.Stage.Is(op):
		e.tensors[op.Result(0)] = e.keep(e.tensors[op.Operand(0)])
	case gfkernel.Store.Is(op):
		e.store(op)
	case gfkernel.Accumulate.Is(op):
		e.accumulate(op)
	case gfkernel.Fold.Is(op):
		e.fold(op)
	case gfkernel.Scan.Is(op):
		e.scan(op)
	default:
		e.indices[op.Result(0)] = e.index(op)
	}
}
