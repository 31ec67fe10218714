package cpu

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/bilinear"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

const (
	cacheLine = 64
	// stackBytes is the most scratch that a kernel takes from its thread's stack.
	stackBytes = 256 << 10
)

// An emitter writes the function of one launch.
type emitter struct {
	gfkernel.Schedule
	// entry inserts at the top of the function.
	entry std.Builder
	// elementBytes is the size of the elements of which a vector has Lanes.
	elementBytes int64
	// batch is how many rows or edges are across the lanes here, or 1.
	batch int64
	// newRows, if set, has the lanes of a batch of rows that no earlier batch had.
	newRows mlir.Value
	// shared has what is known of each fold whose rows share their items.
	shared map[mlir.Operation]*bilinear.Fold
	// pending holds, for some totals, the last terms in their own dtype.
	pending map[mlir.Value]pendingSum
	// laneTotals holds, for a total and a size of batch, what each lane has added in the current block.
	laneTotals map[mlir.Value]map[int64]tensor
	// accumulating says that additions here join messages to a state.
	accumulating bool

	tensors map[mlir.Value]tensor
	indices map[mlir.Value]index
	buffers map[mlir.Value]mlir.Value
	// aligned holds the buffers that are known to start on a cache line.
	aligned map[mlir.Value]bool
	// prefetcher holds, for a buffer and the indices that it is read through, the first fold to do so.
	prefetcher map[[2]mlir.Value]*folder

	stackUsed, heapUsed int64
	onHeap              []mlir.Value
	streams             bool
}

// emitKernel returns the bytes of scratch, of static size, that a call takes from the heap.
func emitKernel(b std.Builder, launch mlir.Operation, schedule gfkernel.Schedule) int64 {
	args, row := b.Block().Arguments(), launch.Region(0).First()
	begin, end := args[0], args[1]
	e := &emitter{
		Schedule: schedule, entry: std.On(b.Before(b.Index(0).DefiningOp())), batch: 1,
		tensors: map[mlir.Value]tensor{}, indices: map[mlir.Value]index{}, buffers: map[mlir.Value]mlir.Value{}, aligned: map[mlir.Value]bool{},
		prefetcher: map[[2]mlir.Value]*folder{}, laneTotals: map[mlir.Value]map[int64]tensor{}, pending: map[mlir.Value]pendingSum{},
	}
	e.shared, e.elementBytes = bilinear.In(launch), launches.ElementBytes(launch)
	for i, arg := range row.Arguments()[1:] {
		if arg.Type().IsIndex() {
			e.indices[arg] = single(args[2+i])
			continue
		}
		alloc := launch.Operand(1 + i).DefiningOp()
		if e.buffers[arg] = args[2+i]; inKernel(args[2+i].Type()) != args[2+i].Type() {
			e.buffers[arg] = b.Op("builtin.unrealized_conversion_cast", inKernel(args[2+i].Type()), args[2+i])
		}
		e.aligned[arg] = !launch.Parent().Attr(launches.TaskAttr).IsNil() && launch.Attr(launches.InPlaceAttr).IsNil() ||
			alloc.Is("memref.alloc") && alloc.Attr("alignment").IsInt() && alloc.Attr("alignment").Int()%cacheLine == 0
	}
	if totals, last := len(gfkernel.Launch.Group(launch, "totals")), row.NumArguments()-1; totals > 0 {
		e.inBlocks(b, row, row.Arguments()[last-totals:last], begin, end, args[len(args)-1])
	} else {
		e.rows(b, row, begin, end)
	}

	if e.streams {
		const sequentiallyConsistent = 7
		b.Do("llvm.fence", std.Attrs{"ordering": mlir.IntAttr(b.Context().I64(), sequentiallyConsistent)})
	}
	for _, buffer := range e.onHeap {
		b.Do("memref.dealloc", nil, buffer)
	}
	b.Do("func.return", nil)
	return e.heapUsed
}

// block emits the ops of a block whose arguments are bound, and returns what it yields.
func (e *emitter) block(b std.Builder, block mlir.Block) []tensor {
	ops := block.Operations()
	for _, op := range ops[:len(ops)-1] {
		e.op(std.On(b.At(op.Location())), op)
	}
	return e.lookUp(ops[len(ops)-1].Operands())
}

func (e *emitter) lookUp(values []mlir.Value) []tensor {
	tensors := make([]tensor, len(values))
	for i, v := range values {
		tensors[i] = e.tensors[v]
	}
	return tensors
}

func (e *emitter) op(b std.Builder, op mlir.Operation) {
	switch {
	case launches.Absorbed(op):
	case gftensor.OpOf(op) != nil:
		e.tensors[op.Result(0)] = e.tensorOp(b, op)
	case gfkernel.Load.Is(op):
		e.prefetchRow(b, op)
		e.tensors[op.Result(0)] = e.place(b, gftensor.TypeOf(op.Result(0)), op.Operands())
	case gfkernel.Store.Is(op):
		e.store(b, op)
	case gfkernel.Stage.Is(op):
		e.tensors[op.Result(0)] = e.inMemory(b, e.tensors[op.Operand(0)])
	case gfkernel.Lookup.Is(op):
		e.tensors[op.Result(0)] = e.lookup(b, op)
	case gfkernel.Accumulate.Is(op):
		e.accumulate(b, op)
	case gfkernel.Fold.Is(op):
		e.fold(b, op)
	case gfkernel.Scan.Is(op):
		e.scan(b, op)
	case gfkernel.LoadIndex.Is(op):
		e.indices[op.Result(0)] = e.indices[op.Operand(1)].load(b, e.buffers[op.Operand(0)])
	case gfkernel.Locate.Is(op):
		e.indices[op.Result(0)] = e.indices[op.Operand(1)].locate(b, e.buffers[op.Operand(0)])
	case gfkernel.LoadClass.Is(op):
		e.indices[op.Result(0)] = single(e.indices[op.Operand(2)].each[0]).load(b, e.buffers[op.Operand(0)])
	case gfkernel.Position.Is(op):
		position := b.IndexCast(b.Join(e.indices[op.Operand(0)].each...), b.Context().I64())
		e.tensors[op.Result(0)] = tensor{gftensor.TypeOf(op.Result(0)), &uniform{position}}
	case gfkernel.Search.Is(op):
		e.search(b, op)
	default:
		e.indices[op.Result(0)] = compute(b, op, edit.Map(op.Operands(), func(v mlir.Value) index { return e.indices[v] }))
	}
}

func (e *emitter) tensorOp(b std.Builder, operation mlir.Operation) tensor {
	op, t, operands := gftensor.OpOf(operation), gftensor.TypeOf(operation.Result(0)), e.lookUp(operation.Operands())
	p := gftensor.ParamsOf(operation)
	switch op.Kind {
	case gftensor.Pointwise:
		long := launches.IsLongChain(operation) || slices.ContainsFunc(operands, func(x tensor) bool { return hasLongChain(x) && slices.Equal(x.Shape, t.Shape) })
		return tensor{t, &pointwise{op: op, operands: operands, result: t.DType, location: b.Location(), accumulates: e.accumulating, longChain: long}}
	case gftensor.Reduction:
		if found := e.shared[operation.Parent()]; found != nil && !found.Dots[operation].Row.IsNil() {
			return e.dotInOrder(b, operation, found.Dots[operation])
		}
		return e.reduce(b, op, operands[0], p.Axes, t)
	case gftensor.Mark:
		return operands[len(operands)-1]
	}
	switch op {
	case gftensor.Constant:
		return tensor{t, &uniform{literal(b, t.DType, p.Value)}}
	case gftensor.Iota:
		return tensor{t, new(counting)}
	case gftensor.Broadcast:
		return tensor{t, &broadcast{operands[0]}}
	case gftensor.Reshape:
		return e.reshape(b, operands[0], t.Shape)
	case gftensor.Transpose:
		return e.viewOf(b, operands[0], t, transposed(operands[0].Shape, p.Axes))
	case gftensor.Slice:
		return e.viewOf(b, operands[0], t, strided(operands[0].Shape, p.Axes[0], p.Start, p.Step))
	case gftensor.Spread:
		whole := e.zeros(b, t)
		e.insert(b, whole, operands[0], p.Axes[0], p.Start, p.Step)
		return whole
	case gftensor.Concat:
		return e.concat(b, operands[0], operands[1], p.Axes[0], t)
	case gftensor.Gather:
		return e.gatherRows(b, operands[0], operands[1], t)
	case gftensor.Matmul:
		return e.matmul(b, operands[0], operands[1], t)
	case gftensor.Cumsum:
		return e.cumsum(b, operands[0], p)
	case gftensor.OuterSum, gftensor.SegmentSum:
		total := e.zeros(b, t)
		e.addTerms(b, total, operation)
		return total
	}
	panic("gf_tensor." + op.Name + " has no lowering inside a kernel")
}

func (e *emitter) store(b std.Builder, op mlir.Operation) {
	value, buffer := e.tensors[op.Operand(0)], op.Operand(1)
	place := e.place(b, value.Type, op.Operands()[1:])
	rowBytes := value.Shape.Elements() * value.DType.Bytes()
	if e.Stream == 0 || !e.aligned[buffer] || op.NumOperands() < 3 || rowBytes == 0 || rowBytes%cacheLine != 0 {
		e.copy(b, place, value)
		return
	}
	// Whole lines of a large output skip the caches, and are not read first.
	e.streams = true
	flat := gftensor.Shape{value.Shape.Elements()}
	value, place.Shape = e.reshape(b, value, flat), flat
	streamed := *place.tile.(*memory)
	streamed.streams = true
	large := b.LessEqual(b.Index(e.Stream/value.DType.Bytes()), b.Len(e.buffers[buffer]))
	b.If(large, func(b std.Builder) { e.copy(b, tensor{place.Type, &streamed}, value) })
	b.If(b.Not(large), func(b std.Builder) { e.copy(b, place, value) })
}
