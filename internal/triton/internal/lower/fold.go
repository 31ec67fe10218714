package lower

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/combine"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/internal/triton/internal/tile"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// within runs a body for other members.
func (e *emitter) within(s scope, body func()) {
	outer := e.scope
	e.scope = s
	body()
	e.scope = outer
}

// run emits a region for some tensors, which are its last arguments, and returns what it yields.
func (e *emitter) run(region mlir.Region, tensors ...[]*tensor) []*tensor {
	given, args := slices.Concat(tensors...), region.First().Arguments()
	for i, arg := range args[len(args)-len(given):] {
		e.tensors[arg] = given[i]
	}
	return e.block(region.First())
}

func (e *emitter) defineResults(loop mlir.Operation, results []*tensor) {
	for i, result := range loop.Results() {
		e.define(result, results[i])
	}
}

func (e *emitter) scan(op mlir.Operation) {
	e.indivisible = true
	var results []*tensor
	e.Scope(func() {
		s, span := e.newState(e.lookUp(op.Operands()[2:]), e.members, nil), e.spanOf(op)
		e.items(op, span, e.edgeAxis.Resized(1), e.I64(0), span.longest, func() { e.update(s, e.run(op.Region(0), e.current(s)), e.live) })
		results = e.current(s)
	})
	e.defineResults(op, results)
}

// fold takes as many edges at once as its state has room for. If it is separable, wide state goes a part at a time instead.
func (e *emitter) fold(op mlir.Operation) {
	edges := e.edgeAxis.Resized(1)
	if !op.Attr("commutative").IsNil() {
		edges = e.edgeAxis.Resized(e.tiling.Edges)
	}
	isWide := func(t gftensor.Type) bool { return !e.fitsState(t, []*tile.Axis{e.rowAxis, edges}) }
	types := gftensor.TypesOf(op.Results())
	if shape, separable := launches.SeparableShape(op); separable && slices.ContainsFunc(types, isWide) {
		e.defineResults(op, e.foldInParts(op, edges, shape))
		return
	}
	for edges.Size > 1 && slices.ContainsFunc(types, isWide) {
		edges = edges.Resized(edges.Size / 2)
	}
	e.indivisible = true
	e.defineResults(op, e.foldAt(op, edges, nil))
}

// foldInParts returns results that run the fold wherever they are read.
func (e *emitter) foldInParts(op mlir.Operation, edges *tile.Axis, shape gftensor.Shape) (results []*tensor) {
	rows := e.scope
	for i, t := range gftensor.TypesOf(op.Results()) {
		results = append(results, &tensor{Type: t, members: rows.members, cost: costly, depth: edges.Size, at: func(at place) (v tile.Value) {
			part := append(slices.Repeat(place{e.origin}, len(shape)-len(at)), at...)
			e.within(rows, func() { v = e.read(e.foldAt(op, edges, part)[i], at) })
			return v
		}})
	}
	return results
}

// foldAt runs a fold, for one place of its state if that is given. In each block of items
// every lane has a state of its own. The lanes then merge, and join the row's state.
func (e *emitter) foldAt(op mlir.Operation, edges *tile.Axis, part place) (results []*tensor) {
	identity, region := e.lookUp(op.Operands()[2:]), op.Region(1)
	e.Scope(func() {
		row := e.newState(identity, e.members, part)
		e.eachBlock(op, edges, func(eachItem func(func())) {
			lanes := e.newState(identity, append(slices.Clip(e.members), edges), part)
			filled := e.Declare(e.zero(gftensor.Bool), lanes.members...)
			eachItem(func() {
				item := e.run(op.Region(0))
				for i := range item { // A part of the state has no room for the terms of a sum.
					item[i] = e.shallow(item[i])
				}
				e.update(lanes, e.run(region, e.current(lanes), item), e.live)
				e.Set(filled, e.Op("arith.ori", filled.Value, e.live))
			})
			merged, exists := e.merge(lanes, filled.Value, edges, region)
			e.update(row, e.run(region, e.current(row), merged), exists)
		})
		results = e.current(row)
	})
	return results
}

// merge combines the lanes along an axis. It also returns the mask of the rows for which that is a state to combine with.
// A lane that had no item is never combined with, since a user's function need not expect two identities.
func (e *emitter) merge(lanes *state, filled tile.Value, edges *tile.Axis, region mlir.Region) ([]*tensor, tile.Value) {
	merged := e.current(lanes)
	if ops := combine.OpsOf(region); len(ops) > 0 && !slices.ContainsFunc(ops, needsTree) {
		for i, c := range lanes.cells {
			if c.variable != nil {
				merged[i] = e.inRegisters(lanes, c, e.members, e.Reduce(c.variable.Value, combining(ops[i], c.DType), edges))
			}
		}
		return merged, tile.Value{}
	}
	if edges.Size == 1 {
		return merged, filled
	}
	for gap := int64(1); gap < edges.Size; gap *= 2 {
		var earlier, later []*tensor
		for i, c := range lanes.cells {
			x, y := e.Partners(e.read(merged[i], c.at), edges, gap)
			earlier, later = append(earlier, e.inRegisters(lanes, c, lanes.members, x)), append(later, e.inRegisters(lanes, c, lanes.members, y))
		}
		earlierFilled, laterFilled := e.Partners(filled, edges, gap)
		for i, both := range e.run(region, earlier, later) {
			c := lanes.cells[i]
			merged[i] = e.inRegisters(lanes, c, lanes.members, e.Select(laterFilled, e.read(e.shallow(both), c.at), e.read(earlier[i], c.at)))
		}
		filled = e.Binary(std.Builder.Or, earlierFilled, laterFilled)
	}
	for i, c := range lanes.cells {
		merged[i] = e.inRegisters(lanes, c, e.members, e.Collapse(e.read(merged[i], c.at), edges))
	}
	return merged, e.Collapse(filled, edges)
}

// needsTree reports whether lanes that an op combines must merge pair by pair: it is nil, or not known to be associative.
func needsTree(op *gftensor.Op) bool {
	return !slices.Contains([]*gftensor.Op{gftensor.Add, gftensor.Mul, gftensor.Maximum, gftensor.Minimum, gftensor.And, gftensor.Or, gftensor.Xor}, op)
}
