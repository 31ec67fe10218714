package cpu

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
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
	// batch is how many rows or edges are across the lanes here, or 1.
	batch int64
	// accumulating says that additions here join messages to a state.
	accumulating bool

	tensors map[mlir.Value]tensor
	indices map[mlir.Value]index
	buffers map[mlir.Value]mlir.Value
	// aligned holds the buffers that are known to start on a cache line.
	aligned map[mlir.Value]bool

	stackUsed int64
	onHeap    []mlir.Value
	streams   bool
}

func emitKernel(b std.Builder, launch mlir.Operation, schedule gfkernel.Schedule) {
	args, row := b.Block().Arguments(), launch.Region(0).First()
	begin, end := args[0], args[1]
	e := &emitter{
		Schedule: schedule, entry: std.On(b.Before(b.Index(0).DefiningOp())), batch: 1,
		tensors: map[mlir.Value]tensor{}, indices: map[mlir.Value]index{}, buffers: map[mlir.Value]mlir.Value{}, aligned: map[mlir.Value]bool{},
	}
	for i, arg := range row.Arguments()[1:] {
		if arg.Type().IsIndex() {
			e.indices[arg] = single(args[2+i])
			continue
		}
		alloc := launch.Operand(1 + i).DefiningOp()
		e.buffers[arg] = args[2+i]
		e.aligned[arg] = alloc.Is("memref.alloc") && alloc.Attr("alignment").IsInt() && alloc.Attr("alignment").Int()%cacheLine == 0
	}
	rows := func(begin, end mlir.Value, batch int64) {
		e.batch = batch
		b.Loop(begin, end, batch, func(b std.Builder, i mlir.Value) {
			e.indices[row.Argument(0)] = consecutive(b, i, batch, mlir.Value{})
			e.block(b, row)
		})
	}
	if e.Axis == gfkernel.Rows && e.Lanes > 1 {
		// Masked stores are slow on many CPUs, so the last rows go one at a time.
		tail := endOfBatches(b, begin, end, e.Lanes)
		rows(begin, tail, e.Lanes)
		begin = tail
	}
	rows(begin, end, 1)

	if e.streams {
		const sequentiallyConsistent = 7
		b.Do("llvm.fence", std.Attrs{"ordering": mlir.IntAttr(b.Context().I64(), sequentiallyConsistent)})
	}
	for _, buffer := range e.onHeap {
		b.Do("memref.dealloc", nil, buffer)
	}
	b.Do("func.return", nil)
}

// endOfBatches returns where the last whole batch of a range ends.
func endOfBatches(b std.Builder, begin, end mlir.Value, batch int64) mlir.Value {
	return b.Add(begin, b.And(b.Sub(end, begin), b.Index(-batch)))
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
	case gftensor.OpOf(op) != nil:
		e.tensors[op.Result(0)] = e.tensorOp(b, op)
	case gfkernel.Load.Is(op):
		e.tensors[op.Result(0)] = e.place(b, gftensor.TypeOf(op.Result(0)), op.Operands())
	case gfkernel.Store.Is(op):
		e.store(b, op)
	case gfkernel.Stage.Is(op):
		e.tensors[op.Result(0)] = e.stage(b, e.tensors[op.Operand(0)])
	case gfkernel.Fold.Is(op):
		e.fold(b, op)
	case gfkernel.LoadIndex.Is(op):
		e.indices[op.Result(0)] = e.indices[op.Operand(1)].load(b, e.buffers[op.Operand(0)])
	case gfkernel.Position.Is(op):
		position := b.IndexCast(b.Join(e.indices[op.Operand(0)].each...), b.Context().I64())
		e.tensors[op.Result(0)] = tensor{gftensor.TypeOf(op.Result(0)), &uniform{position}}
	default: // Arithmetic on indices, which no batch reaches.
		mapping := map[mlir.Value]mlir.Value{}
		for _, operand := range op.Operands() {
			mapping[operand] = e.indices[operand].each[0]
		}
		e.indices[op.Result(0)] = single(b.Clone(op, mapping).Result(0))
	}
}

func (e *emitter) tensorOp(b std.Builder, operation mlir.Operation) tensor {
	op, t, operands := gftensor.OpOf(operation), gftensor.TypeOf(operation.Result(0)), e.lookUp(operation.Operands())
	switch {
	case op.Kind == gftensor.Pointwise:
		return tensor{t, &pointwise{op: op, operands: operands, result: t.DType, location: b.Location(), accumulates: e.accumulating}}
	case op.Kind == gftensor.Reduction:
		return e.reduce(b, op, operands[0], gftensor.ParamsOf(operation).Axes, t)
	case op == gftensor.Constant:
		return tensor{t, &uniform{literal(b, t.DType, gftensor.ParamsOf(operation).Value)}}
	case op == gftensor.Iota:
		return tensor{t, new(counting)}
	case op == gftensor.Broadcast:
		return tensor{t, &broadcast{operands[0]}}
	}
	return e.reshape(b, operands[0], t.Shape)
}

// reshape goes through memory, where any shape of as many elements reads alike.
func (e *emitter) reshape(b std.Builder, t tensor, shape gftensor.Shape) tensor {
	switch t.tile.(type) {
	case *memory, *uniform, *counting:
	default:
		t = e.stage(b, t)
	}
	t.Shape = shape
	return t
}

// scratch returns memory for a value of every member of the batch.
func (e *emitter) scratch(t gftensor.Type) tensor {
	return tensor{t, &memory{buffer: e.allocate(t.DType, t.Shape.Elements()*e.batch), dtype: t.DType, interleaved: e.batch}}
}

func (e *emitter) allocate(d gftensor.DType, elements int64) mlir.Value {
	t := gftensor.Type{Shape: gftensor.Shape{max(elements, 1)}, DType: d}.Buffer(e.entry.Context())
	if bytes := elements*d.Bytes() + cacheLine; e.stackUsed+bytes <= stackBytes {
		e.stackUsed += bytes
		return e.entry.Alloca(t, cacheLine)
	}
	e.onHeap = append(e.onHeap, e.entry.Alloc(t, cacheLine))
	return e.onHeap[len(e.onHeap)-1]
}

func (e *emitter) scratchFor(values []tensor) []tensor {
	places := make([]tensor, len(values))
	for i, value := range values {
		places[i] = e.scratch(value.Type)
	}
	return places
}

// stage computes a tensor now.
func (e *emitter) stage(b std.Builder, t tensor) tensor {
	place := e.scratch(t.Type)
	e.assign(b, []tensor{place}, []tensor{t})
	return place
}

// width returns how many elements of one value a vector holds here.
func (e *emitter) width() int64 {
	if e.batch > 1 {
		return 1
	}
	return e.Lanes
}

// assign writes values to places in memory. Those of one shape share a loop, in
// which a piece of each is read before any is written.
func (e *emitter) assign(b std.Builder, places, values []tensor) {
	for i, leader := range places {
		sameShape := func(t tensor) bool { return slices.Equal(t.Shape, leader.Shape) }
		if slices.ContainsFunc(places[:i], sameShape) {
			continue
		}
		forEach(b, leader.Shape, e.width(), e.Unroll, func(p *piece) {
			computed := make([]mlir.Value, len(places))
			for k, place := range places {
				if sameShape(place) {
					computed[k] = values[k].read(p)
				}
			}
			for k, place := range places {
				if sameShape(place) {
					place.tile.(*memory).write(p, computed[k])
				}
			}
		})
	}
}

func (e *emitter) store(b std.Builder, op mlir.Operation) {
	value, buffer := e.tensors[op.Operand(0)], op.Operand(1)
	place := e.place(b, value.Type, op.Operands()[1:])
	rowBytes := value.Shape.Elements() * value.DType.Bytes()
	if e.Stream == 0 || !e.aligned[buffer] || op.NumOperands() < 3 || rowBytes == 0 || rowBytes%cacheLine != 0 {
		e.assign(b, []tensor{place}, []tensor{value})
		return
	}
	// Whole lines of a large output skip the caches, and are not read first.
	e.streams = true
	flat := gftensor.Shape{value.Shape.Elements()}
	value, place.Shape = e.reshape(b, value, flat), flat
	streamed := *place.tile.(*memory)
	streamed.streams = true
	large := b.LessEqual(b.Index(e.Stream/value.DType.Bytes()), b.Len(e.buffers[buffer]))
	b.If(large, func(b std.Builder) { e.assign(b, []tensor{{place.Type, &streamed}}, []tensor{value}) })
	b.If(b.Not(large), func(b std.Builder) { e.assign(b, []tensor{place}, []tensor{value}) })
}
