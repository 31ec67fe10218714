package task

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// An access says how a launch finds its rows' edges, and which rows of its buffers they touch. Its values are those inside the launch.
type access struct {
	launch mlir.Operation
	row    mlir.Value
	loops  []mlir.Operation
	// bounds has the ops that give the loops their range.
	bounds []mlir.Operation
	// A row's edges lie between two offsets, or it has degree of them, and then there may be a count of all.
	offsets, degree, count mlir.Value
	// tables are the inputs with an index for each edge, at which other buffers are read or written. The sources are first.
	tables []mlir.Value
}

// accessOf reports whether a launch can run a page at a time: it must use the numbers of rows and edges only to load and store.
func accessOf(launch mlir.Operation) (a *access, pageable bool) {
	body := launch.Region(0).First()
	a = &access{launch: launch, row: body.Argument(0), loops: edit.All(launch, gfkernel.IsLoop)}
	if len(a.loops) > 0 && !a.findBounds(a.loops[0]) {
		return a, false
	}
	for _, loop := range a.loops {
		if !slices.Equal(loop.Operands()[:2], a.loops[0].Operands()[:2]) {
			return a, false
		}
	}
	for _, input := range body.Arguments() {
		if slices.ContainsFunc(input.Users(), a.readsTable) {
			a.tables = append(a.tables, input)
		}
	}
	pageable = true
	body.Parent().Walk(func(op mlir.Operation) { pageable = pageable && (op == launch || a.allows(op)) })
	return a, pageable
}

func isOperand(v mlir.Value) bool {
	return !v.IsNil() && v.IsArgument() && v.Index() > 0 && gfkernel.Launch.Is(v.Block().Parent())
}

func isItem(v mlir.Value) bool {
	return v.IsArgument() && v.Index() == 0 && gfkernel.IsLoop(v.Block().Parent()) && v.Block() == v.Block().Parent().Region(0).First()
}

func (a *access) findBounds(loop mlir.Operation) bool {
	begin := loop.Operand(0)
	first, last := begin.DefiningOp(), loop.Operand(1).DefiningOp()
	if a.offsets = edit.OffsetsOf(loop); !a.offsets.IsNil() {
		a.bounds = []mlir.Operation{first, last.Operand(1).DefiningOp(), last}
		return isOperand(a.offsets)
	}
	if a.bounds = []mlir.Operation{first, last}; last.Is("arith.minsi") && isOperand(last.Operand(1)) {
		a.count, last = last.Operand(1), last.Operand(0).DefiningOp()
		a.bounds = append(a.bounds, last)
	}
	if !first.Is("arith.muli") || first.Operand(0) != a.row {
		return false
	}
	a.degree = first.Operand(1)
	return (isOperand(a.degree) || a.degree.DefiningOp().Is("arith.constant")) && last.Is("arith.addi") && slices.Equal(last.Operands(), []mlir.Value{begin, a.degree})
}

// readsTable reports whether an op loads the current edge's index, for more than its number.
func (a *access) readsTable(op mlir.Operation) bool {
	return gfkernel.LoadIndex.Is(op) && isItem(op.Operand(1)) && slices.ContainsFunc(op.Result(0).Users(), func(user mlir.Operation) bool { return !gfkernel.Position.Is(user) })
}

// place returns the buffer and the index of an op that loads or stores. Either may be nil.
func place(op mlir.Operation) (buffer, index mlir.Value) {
	operands := op.Operands()
	switch {
	case gfkernel.Store.Is(op) || gfkernel.Accumulate.Is(op):
		operands = operands[1:]
	case gfkernel.Lookup.Is(op):
		operands = operands[:1]
	case !gfkernel.Load.Is(op) && !gfkernel.LoadIndex.Is(op):
		return buffer, index
	}
	return operands[0], append(operands, mlir.Value{})[1]
}

// tableOf returns the table from which an index comes, or nil.
func (a *access) tableOf(index mlir.Value) mlir.Value {
	if op := index.DefiningOp(); gfkernel.LoadIndex.Is(op) && isItem(op.Operand(1)) && slices.Contains(a.tables, op.Operand(0)) {
		return op.Operand(0)
	}
	return mlir.Value{}
}

// isLocal reports whether an index has another value in a page.
func (a *access) isLocal(index mlir.Value) bool {
	return !index.IsNil() && (index == a.row || isItem(index) || !a.tableOf(index).IsNil())
}

func (a *access) allows(op mlir.Operation) bool {
	buffer, index := place(op)
	switch {
	case slices.Contains(a.bounds, op):
		return true
	case gfkernel.IsLoop(op):
		return op.Parent() == a.launch
	case !buffer.IsNil() && !isOperand(buffer), gfkernel.Store.Is(op) && !a.isLocal(index), gfkernel.LoadIndex.Is(op) && index == a.row:
		return false
	}
	// Apart from those, nothing may see the bounds or the count, and only a load, a store or a position the number of a row or an edge.
	takesNumber := !buffer.IsNil() || gfkernel.Position.Is(op)
	return !slices.ContainsFunc(op.Operands(), func(v mlir.Value) bool {
		return v == a.count || slices.Contains(a.bounds, v.DefiningOp()) || a.isLocal(v) && !takesNumber
	})
}

// outer returns the operand of the launch for one of its arguments.
func (a *access) outer(arg mlir.Value) mlir.Value { return a.launch.Operand(arg.Index()) }

// isBlockable reports whether the edges of a row may be taken in the order of their sources.
func (a *access) isBlockable() bool {
	if a.offsets.IsNil() || len(a.tables) == 0 || a.tables[0].Index() != a.offsets.Index()+1 || a.tables[0].Type() != a.offsets.Type() {
		return false
	}
	for _, store := range edit.All(a.launch, gfkernel.Store.Is) {
		if _, index := place(store); a.tableOf(index) == a.tables[0] {
			return false
		}
	}
	return !slices.ContainsFunc(a.loops, func(loop mlir.Operation) bool { return !gfkernel.Fold.Is(loop) || loop.Attr("commutative").IsNil() })
}
