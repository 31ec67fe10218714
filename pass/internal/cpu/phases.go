package cpu

import (
	"cmp"
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A loop is the work for one row or edge. Some ops gain from taking a tile of
// items at once: a product reuses its matrix, and a function of a narrow value
// fills its lanes. The loop is then cut into phases, each run over the whole
// tile before the next. Odd phases hold those ops; even ones go item by item.
// No value changes, so a score's exp vectorizes even inside an online softmax.
type loop struct {
	index mlir.Value
	ops   []mlir.Operation
	// carried is the state before an item, and next what it becomes.
	carried, next []mlir.Value
	// aliases maps the right-hand arguments of a fold's combine to what its item yields.
	aliases map[mlir.Value]mlir.Value

	// free holds the ops that each phase can repeat at no cost, and whether they depend on the item.
	free  map[mlir.Operation]bool
	tiled map[mlir.Operation]bool
	phase map[mlir.Operation]int
	// updated is the phase in which each value of the state changes.
	updated []int
	last    int
	// crosses holds the values that are read in another phase than their own.
	crosses map[mlir.Value]bool
}

func (l *loop) resolve(v mlir.Value) mlir.Value { return cmp.Or(l.aliases[v], v) }

// searchesComputedPoint reports whether an op is a search whose lists would have to cross phases.
func (l *loop) searchesComputedPoint(op mlir.Operation) bool {
	return gfkernel.Search.Is(op) && slices.ContainsFunc(op.Operands(), l.isComputed)
}

// reads returns the values that an op needs, aliases unresolved.
func reads(op mlir.Operation) []mlir.Value {
	if gfkernel.Accumulate.Is(op) && launches.Absorbed(op.Operand(0).DefiningOp()) {
		return op.Operand(0).DefiningOp().Operands()
	}
	return edit.Reads(op)
}

func (l *loop) isFree(v mlir.Value) bool {
	_, free := l.free[l.resolve(v).DefiningOp()]
	return free
}

// phaseOf returns where a value is computed; it reports false for one that every phase has.
func (l *loop) phaseOf(v mlir.Value) (int, bool) {
	if i := slices.Index(l.carried, v); i >= 0 {
		return l.updated[i], true
	}
	phase, ok := l.phase[l.resolve(v).DefiningOp()]
	return phase, ok
}

func (l *loop) isComputed(v mlir.Value) bool {
	_, computed := l.phaseOf(v)
	return computed
}

func (l *loop) varies(v mlir.Value) bool {
	return v == l.index || l.isComputed(v) || l.free[l.resolve(v).DefiningOp()]
}

func costsNothing(op mlir.Operation) bool {
	switch gftensor.OpOf(op) {
	case gftensor.Constant, gftensor.Iota, gftensor.Reshape, gftensor.Broadcast, gftensor.Slice:
		return true
	}
	return gfkernel.Load.Is(op) || gfkernel.Search.Is(op) || gfkernel.Position.Is(op) || op.NumResults() == 1 && op.Result(0).Type().IsIndex()
}

// takesTiles reports whether an op, whose operands have been classed, can run on a tile.
func (l *loop) takesTiles(op mlir.Operation, s gfkernel.Schedule) bool {
	if gfkernel.Fold.Is(op) {
		return s.Axis == gfkernel.Features && launches.GainsFromTile(op, s.Lanes)
	}
	if gfkernel.Accumulate.Is(op) {
		terms := op.Operand(0).DefiningOp()
		return launches.Absorbed(terms) && gftensor.OpOf(terms) == gftensor.OuterSum
	}
	return launches.GainsFromTile(op, s.Lanes) && gftensor.OpOf(op) != gftensor.OuterSum && l.varies(op.Operand(0)) &&
		!slices.ContainsFunc(op.Operands()[1:], l.varies)
}

// cut assigns the phases, and reports whether there is more than one.
func (l *loop) cut(s gfkernel.Schedule) bool {
	l.ops = slices.DeleteFunc(l.ops, launches.Absorbed)
	l.free, l.tiled, l.phase, l.updated = map[mlir.Operation]bool{}, map[mlir.Operation]bool{}, map[mlir.Operation]int{}, make([]int, len(l.carried))
	for _, op := range l.ops {
		if costsNothing(op) && !slices.ContainsFunc(op.Operands(), l.isComputed) {
			l.free[op] = slices.ContainsFunc(op.Operands(), l.varies)
		} else {
			l.phase[op], l.tiled[op] = 0, l.takesTiles(op, s)
		}
	}
	if slices.ContainsFunc(l.ops, l.searchesComputedPoint) {
		return false
	}
	l.ops = slices.DeleteFunc(l.ops, func(op mlir.Operation) bool { _, free := l.free[op]; return free })
	if !l.placeEarly() {
		// Some op feeds itself through the state, so only those before the state can take tiles.
		for _, op := range l.ops {
			l.tiled[op] = l.tiled[op] && op.Block() == l.index.Block()
		}
		l.placeEarly()
	}
	l.placeLate()
	l.findCrossings()
	return l.last > 0
}

// placeEarly puts each op in the first phase that it can have, and reports whether that settles.
func (l *loop) placeEarly() bool {
	clear(l.updated)
	for range len(l.carried) + 1 {
		l.last = 0
		for _, op := range l.ops {
			phase := 0
			for _, v := range reads(op) {
				ready, _ := l.phaseOf(v)
				phase = max(phase, ready)
			}
			if (phase%2 == 1) != l.tiled[op] {
				phase++
			}
			l.phase[op], l.last = phase, max(l.last, phase)
		}
		before := slices.Clone(l.updated)
		for i, v := range l.next {
			ready, _ := l.phaseOf(v)
			l.updated[i] = max(l.updated[i], ready+ready%2)
			l.last = max(l.last, l.updated[i])
		}
		if slices.Equal(before, l.updated) {
			return true
		}
	}
	return false
}

// placeLate delays the ops whose operands take no more scratch between phases than their results.
func (l *loop) placeLate() {
	wanted := map[mlir.Value]int{}
	want := func(v mlir.Value, phase int) {
		if first, ok := wanted[l.resolve(v)]; !ok || phase < first {
			wanted[l.resolve(v)] = phase
		}
	}
	for i, v := range l.next {
		want(v, l.updated[i])
	}
	elements := func(v mlir.Value) int64 { return gftensor.TypeOf(v).Shape.Elements() }
	for _, op := range slices.Backward(l.ops) {
		if op.NumResults() == 1 && op.NumRegions() == 0 && !l.tiled[op] {
			kept := int64(0)
			for _, v := range op.Operands() {
				if l.isComputed(v) {
					kept += elements(v)
				}
			}
			if phase, ok := wanted[op.Result(0)]; ok && kept <= elements(op.Result(0)) {
				l.phase[op] = phase - phase%2
			}
		}
		for _, v := range reads(op) {
			want(v, l.phase[op])
		}
	}
}

func (l *loop) findCrossings() {
	l.crosses = map[mlir.Value]bool{}
	read := func(v mlir.Value, phase int) {
		if own, _ := l.phaseOf(v); own != phase {
			l.crosses[l.resolve(v)] = true
		}
	}
	for i, next := range l.next {
		read(next, l.updated[i])
	}
	for _, op := range l.ops {
		for _, v := range reads(op) {
			read(v, l.phase[op])
		}
	}
}
