package task

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gfstorage"
	"github.com/graphfold/graphfold/dialect/gftask"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A source is where an operand of a page's kernel comes from.
type source int

const (
	// asItIs is a size or a whole buffer of the old launch.
	asItIs source = iota
	inWindow
	pageArgument
	tileArgument
	// inState is the room for one result of a fold, and oldState the same while the kernel writes it.
	inState
	oldState
)

// An operand is one of a page's kernel, before the task that passes it exists.
type operand struct {
	source
	// of is an argument of the old launch, or a result of a fold.
	of mlir.Value
	// A window has a part, and perhaps a table. An argument has a number.
	part    string
	through mlir.Value
	number  int
}

// A pageKernel is a launch for one page or tile, while it is drafted. Its first argument is its slot, and the others its operands.
type pageKernel struct {
	*access
	std.Builder
	draft    mlir.Block
	operands []operand
	// copies maps the values of the old launch to those of the draft.
	copies map[mlir.Value]mlir.Value
	inTile bool
	attrs  std.Attrs
}

func newPageKernel(a *access, near mlir.Builder, attrs ...string) *pageKernel {
	draft := edit.Draft(near, near.Context().Index())
	return &pageKernel{
		access: a, Builder: std.On(near.AtEnd(draft)), draft: draft, attrs: edit.CopyAttrs(a.launch, attrs...),
		copies: map[mlir.Value]mlir.Value{a.row: draft.Argument(0)},
	}
}

func (k *pageKernel) argument(o operand, t mlir.Type) mlir.Value {
	if i := slices.Index(k.operands, o); i >= 0 {
		return k.draft.Argument(1 + i)
	}
	k.operands = append(k.operands, o)
	return k.draft.AddArgument(t)
}

func (k *pageKernel) pageSize(number int) mlir.Value {
	return k.argument(operand{source: pageArgument, number: number}, k.row.Type())
}

func (k *pageKernel) tileArray(number int) mlir.Value {
	return k.argument(operand{source: tileArgument, number: number}, k.offsets.Type())
}

func (k *pageKernel) window(of mlir.Value, part string, through mlir.Value) mlir.Value {
	return k.argument(operand{source: inWindow, of: of, part: part, through: through}, of.Type())
}

func (k *pageKernel) state(from source, result mlir.Value) mlir.Value {
	return k.argument(operand{source: from, of: result}, gftensor.TypeOf(result).Rows(gftensor.Dynamic).Buffer(result.Context()))
}

// arrays returns the buffers of which a page has its own graph.
func (a *access) arrays() []mlir.Value {
	if a.offsets.IsNil() {
		return a.tables
	}
	return append([]mlir.Value{a.offsets}, a.tables...)
}

// standIn returns what an op of the old launch reads or writes in place of one of that launch's arguments.
func (k *pageKernel) standIn(op mlir.Operation, arg mlir.Value) mlir.Value {
	buffer, index := place(op)
	switch {
	case arg == k.count:
		return k.pageSize(gftask.PageEdges)
	case gfkernel.Accumulate.Is(op):
		return k.window(arg, gfstorage.Totals, mlir.Value{})
	case arg != buffer || index.IsNil():
	case k.inTile && k.readsTable(op) && arg == k.tables[0]:
		return k.tileArray(gftask.TileSources)
	case slices.Contains(k.bounds, op) || k.readsTable(op):
		return k.argument(operand{source: pageArgument, number: gftask.PageSizes + slices.Index(k.arrays(), arg)}, arg.Type())
	case index == k.row:
		return k.window(arg, gfstorage.RowsOfPage, mlir.Value{})
	case isItem(index):
		return k.window(arg, gfstorage.EdgesOfPage, mlir.Value{})
	case !k.tableOf(index).IsNil():
		return k.window(arg, gfstorage.Gathered, k.tableOf(index))
	}
	return k.argument(operand{source: asItIs, of: arg}, arg.Type())
}

// copy repeats an op of the old launch's row.
func (k *pageKernel) copy(op mlir.Operation) mlir.Operation {
	every := func(mlir.Operation) bool { return true }
	clone := k.Clone(op, k.copies)
	twins := edit.All(clone, every)
	for i, old := range edit.All(op, every) {
		k.rebind(old, twins[i])
	}
	return clone
}

// rebind gives the copy of an op its page's operands.
func (k *pageKernel) rebind(old, twin mlir.Operation) {
	b := std.On(k.Before(twin).At(twin.Location()))
	// In a tile, only the sources are in the order of its edges.
	edgeInPage := func() mlir.Value {
		if k.inTile {
			return edit.LoadIndex(b, k.tileArray(gftask.Positions), twin.Block().Argument(0))
		}
		return twin.Block().Argument(0)
	}
	for i, v := range old.Operands() {
		if isOperand(v) {
			twin.SetOperand(i, k.standIn(old, v))
		} else if isItem(v) && k.inTile && (!k.readsTable(old) || old.Operand(0) != k.tables[0]) {
			twin.SetOperand(i, edgeInPage())
		}
	}
	if !gfkernel.Position.Is(old) {
		return
	}
	switch index := old.Operand(0); {
	case index == k.row:
		twin.SetOperand(0, b.Add(twin.Operand(0), k.pageSize(gftask.FirstRow)))
	case isItem(index):
		twin.SetOperand(0, b.Add(twin.Operand(0), k.pageSize(gftask.FirstEdge)))
	case k.readsTable(index.DefiningOp()):
		twin.SetOperand(0, edit.LoadIndex(b, k.window(k.tableOf(index), gfstorage.EdgesOfPage, mlir.Value{}), edgeInPage()))
	}
}

// wholeRow drafts the launch as it is.
func wholeRow(a *access, near mlir.Builder) *pageKernel {
	k := newPageKernel(a, near, "label", "notes", "schedule", gfkernel.ForcedAttr)
	for _, op := range edit.Body(a.row.Block()) {
		k.copy(op)
	}
	return k
}

// need computes some values of the old row. The results of its folds come from their states.
func (k *pageKernel) need(values []mlir.Value) {
	others := slices.DeleteFunc(edit.Body(k.row.Block()), func(op mlir.Operation) bool { return gfkernel.IsLoop(op) || slices.Contains(k.bounds, op) })
	live, needed := edit.Live(others, values)
	for _, fold := range k.loops {
		for _, result := range slices.DeleteFunc(fold.Results(), func(v mlir.Value) bool { return !needed[v] }) {
			k.copies[result] = k.Op(gfkernel.Load.Name, result.Type(), k.state(inState, result), k.copies[k.row])
		}
	}
	for _, op := range live {
		k.copy(op)
	}
}

func (k *pageKernel) keep(fold mlir.Operation, state []mlir.Value) {
	for i, v := range state {
		k.Do(gfkernel.Store.Name, nil, v, k.state(inState, fold.Result(i)), k.copies[k.row])
	}
}

func (k *pageKernel) note(text string) {
	k.attrs["notes"] = k.Context().ArrayAttr(k.Context().StringAttr("for sources in blocks: " + text))
}

// startFold drafts the launch that sets the state of each row to a fold's identity.
func startFold(a *access, near mlir.Builder, fold mlir.Operation) *pageKernel {
	k := newPageKernel(a, near, "label")
	k.need(fold.Operands()[2:])
	k.keep(fold, edit.Mapped(fold.Operands()[2:], k.copies))
	k.note("starts the state of each row")
	return k
}

// foldTile drafts the launch that joins the edges of a tile to the states of their rows.
func foldTile(a *access, near mlir.Builder, fold mlir.Operation) *pageKernel {
	k := newPageKernel(a, near, "label")
	slot, offsets := k.draft.Argument(0), k.tileArray(gftask.TileOffsets)
	k.inTile, k.copies[a.row] = true, edit.LoadIndex(k.Builder, k.tileArray(gftask.RowNumbers), slot)
	k.copies[fold.Operand(0)], k.copies[fold.Operand(1)] = edit.LoadIndex(k.Builder, offsets, slot), edit.LoadIndex(k.Builder, offsets, k.Add(slot, k.Index(1)))
	k.need(edit.Reads(fold))
	own := k.copy(fold)
	before := edit.Map(fold.Results(), func(v mlir.Value) mlir.Value {
		return k.Op(gfkernel.Load.Name, v.Type(), k.state(oldState, v), k.copies[a.row])
	})
	// Every part of the new state is computed before any is stored, since it may read the others.
	k.keep(fold, edit.Map(edit.Inline(k.Builder.Builder, own.Region(1), before, own.Results()), func(v mlir.Value) mlir.Value {
		return k.Op(gfkernel.Stage.Name, v.Type(), v)
	}))
	k.attrs[launches.InPlaceAttr] = k.Context().UnitAttr()
	k.note("joins the edges from one block to the state of their rows")
	return k
}

// finishRow drafts what a row writes once its folds are done. It returns nil if that is nothing.
func finishRow(a *access, near mlir.Builder) *pageKernel {
	writes := slices.DeleteFunc(edit.Body(a.row.Block()), func(op mlir.Operation) bool { return !gfkernel.Store.Is(op) && !gfkernel.Accumulate.Is(op) })
	if len(writes) == 0 {
		return nil
	}
	k := newPageKernel(a, near, "label")
	var values []mlir.Value
	for _, write := range writes {
		values = append(values, write.Operand(0))
	}
	k.need(values)
	for _, write := range writes {
		k.copy(write)
	}
	k.note("finishes each row from its state")
	return k
}

// group returns the name of the operands of a launch among which an argument of the draft belongs.
func group(arg mlir.Value) string {
	switch {
	case arg.Type().IsIndex():
		return "sizes"
	case slices.ContainsFunc(arg.Users(), gfkernel.Store.Is):
		return "outputs"
	case slices.ContainsFunc(arg.Users(), gfkernel.Accumulate.Is):
		return "totals"
	}
	return "inputs"
}

// grouped returns the positions of the operands in a group.
func (k *pageKernel) grouped(name string) []int {
	return edit.Where(k.draft.Arguments()[1:], func(arg mlir.Value) bool { return group(arg) == name })
}

// outline ends the draft, and makes it a function of its rows, its sizes, any block size and then its buffers. It returns the name of that.
func (k *pageKernel) outline(p *planner) string {
	defer k.Erase(k.draft.Parent())
	holder := edit.Draft(k.Before(k.draft.Parent()))
	defer k.Erase(holder.Parent())
	index, drafted := k.row.Type(), k.draft.Arguments()[:1]
	groups := mlir.Groups{"rows": {holder.AddArgument(index)}}
	for _, name := range []string{"sizes", "inputs", "outputs", "totals"} {
		for _, arg := range edit.Pick(k.draft.Arguments()[1:], k.grouped(name)) {
			groups[name], drafted = append(groups[name], holder.AddArgument(arg.Type())), append(drafted, arg)
		}
	}
	if len(groups["totals"]) > 0 {
		groups["block"] = []mlir.Value{holder.AddArgument(index)}
	}
	for i, o := range edit.Pick(k.operands, k.grouped("inputs")) {
		if o == (operand{source: tileArgument, number: gftask.TileOffsets}) || !k.offsets.IsNil() && o == (operand{source: pageArgument, number: gftask.PageSizes}) {
			k.attrs["balance"] = mlir.IntAttr(k.Context().I64(), int64(i))
		}
	}
	b := k.AtEnd(holder).At(k.launch.Location())
	launch := gfkernel.Launch.Create(b, groups, nil, k.attrs)
	edit.Fill(b, launch.Region(0), gfkernel.Yield, mlir.TypesOf(launch.Operands()), edit.Repeating(k.draft.Operations(), drafted, nil))
	return p.outline(std.On(b.Before(p.host)), launch)
}
