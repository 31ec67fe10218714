package cpu

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// privateElements is the size up to which a total adds up in scratch, where it
// can stay in registers and shares no cache line with another thread's.
const privateElements = 4096

// inBlocks runs rows a block at a time, each with its own row of every total.
func (e *emitter) inBlocks(b std.Builder, row mlir.Block, totals []mlir.Value, begin, end, size mlir.Value) {
	batches := e.rowBatches(row)
	batches = batches[:len(batches)-1]
	b.For(begin, end, size, nil, func(b std.Builder, first mlir.Value, _ []mlir.Value) []mlir.Value {
		var places, private []tensor
		for _, buffer := range totals {
			held, _ := gfkernel.Held(buffer.Type())
			total := e.place(b, held.Row(), []mlir.Value{buffer}).part(b, held.Row().Shape, b.Div(first, size))
			if total.Shape.Elements() <= privateElements {
				places, total = append(places, total), e.scratch(total.Type)
				private = append(private, total)
			}
			e.clear(b, total)
			e.tensors[buffer], e.laneTotals[buffer] = total, map[int64]tensor{}
			for _, e.batch = range batches {
				e.laneTotals[buffer][e.batch] = e.zeros(b, total.Type)
			}
			if e.batch = 1; e.Tile > 0 && total.Shape.Elements() <= privateElements && slices.ContainsFunc(buffer.Users(), addsNarrowProductsOfEdges) {
				e.pending[buffer] = pendingSum{e.zeros(b, gftensor.Type{Shape: total.Shape, DType: gftensor.Float32}), e.zeros(b, gftensor.Type{DType: gftensor.Int64})}
			}
		}
		e.rows(b, row, first, b.Min(b.Add(first, size), end))
		for _, buffer := range totals {
			if pending, ok := e.pending[buffer]; ok {
				e.addInto(b, e.tensors[buffer], pending.sum)
			}
			for _, batch := range batches {
				e.addLanes(b, e.tensors[buffer], e.laneTotals[buffer][batch], batch)
			}
		}
		e.assign(b, places, private)
		return nil
	})
}

// A pendingSum has the outer products of the last few edges in float32, and their count.
// A row has too few edges to pay for adding to a float64 total.
type pendingSum struct{ sum, terms tensor }

func addsNarrowProductsOfEdges(op mlir.Operation) bool {
	terms := op.Operand(0).DefiningOp()
	return gfkernel.IsLoop(op.Parent()) && launches.Absorbed(terms) && gftensor.OpOf(terms) == gftensor.OuterSum && gftensor.TypeOf(terms.Result(0)).DType == gftensor.Float32
}

// addOuterToTotal adds the outer products of a tile's rows to a total.
func (e *emitter) addOuterToTotal(b std.Builder, buffer mlir.Value, lhs, rhs tensor, rows extent) {
	pending, ok := e.pending[buffer]
	if !ok || lhs.DType != pending.sum.DType {
		e.addOuter(b, e.tensors[buffer], lhs, rhs, rows)
		return
	}
	e.addOuter(b, pending.sum, lhs, rhs, rows)
	e.addInto(b, pending.terms, tensor{pending.terms.Type, &uniform{b.IndexCast(rows.value(b), b.Context().I64())}})
	b.If(b.LessEqual(b.Integer(b.Context().I64(), depthBlock), only(b, pending.terms)), func(b std.Builder) {
		e.addInto(b, e.tensors[buffer], pending.sum)
		e.clear(b, pending.sum)
		e.clear(b, pending.terms)
	})
}

// addLanes adds what each member of a batch has to a total.
func (e *emitter) addLanes(b std.Builder, total, each tensor, batch int64) {
	forEach(b, total.Shape, 1, gfkernel.SerialTerms, func(p *piece) {
		v := each.read(p)
		for half := batch / 2; half > 0; half /= 2 {
			v = p.b.Add(p.b.Pick(v, span(0, half)...), p.b.Pick(v, span(half, half)...))
		}
		total.tile.(*memory).write(p, p.b.Add(total.read(p), v))
	})
}

func (e *emitter) accumulate(b std.Builder, op mlir.Operation) {
	switch terms, value, total := op.Operand(0).DefiningOp(), e.tensors[op.Operand(0)], e.tensors[op.Operand(1)]; {
	case launches.Absorbed(terms):
		e.addTerms(b, total, terms)
	case e.batch == 1:
		e.addInto(b, total, value)
	default:
		zero := tensor{value.Type, &uniform{literal(b, value.DType, gftensor.Literal{})}}
		e.addInto(b, e.laneTotals[op.Operand(1)][e.batch], masked(b, e.newRows, value, zero))
	}
}

// addTerms adds an outer_sum or a segment_sum to a tensor in memory.
func (e *emitter) addTerms(b std.Builder, total tensor, op mlir.Operation) {
	if x := e.lookUp(op.Operands()); gftensor.OpOf(op) == gftensor.OuterSum {
		e.addOuter(b, total, e.inMemory(b, x[0]), e.inMemory(b, x[1]), extent{most: leading(x[0])})
	} else {
		e.addRows(b, total, x[0], x[1])
	}
}
