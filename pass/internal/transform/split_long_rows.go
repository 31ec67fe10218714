package transform

import (
	"maps"
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// SplitLongRows shares the folds over compressed rows of the class long_rows among many programs.
// A row's edges are whole pieces and then a tail. A launch before the row's folds each piece, and the
// row combines their states, in order, with its tail. The piece that starts at edge e has the number
// e / size: no two share one, and a piece finds its row from the offsets, so nothing is prepared.
var SplitLongRows = mlir.Pass{
	Name: "gf-split-long-rows", Anchor: "builtin.module", DependsOn: std.Dialects(),
	Doc: "Fold the long rows of a graph in pieces, side by side",
	Run: edit.Once(gfkernel.Launch.Name, func(launch mlir.Operation, r *mlir.Rewriter) (bool, error) {
		folds := edit.Where(launch.Region(0).First().Operations(), foldsWholeRow)
		if len(folds) == 0 || !gf.HasClass(launch, gf.LongRows) || edit.Function(launch).IsNil() {
			return false, nil
		}
		for range folds { // Each leaves folds that are no longer over whole rows.
			ops := launch.Region(0).First().Operations()
			launch = splitFold(r, launch, ops[slices.IndexFunc(ops, foldsWholeRow)])
		}
		return true, nil
	}),
}

const (
	leastPiece = 1024
	// edgesPerElement of a piece's state keep all those states far smaller than the graph.
	edgesPerElement = 8
)

// foldsWholeRow reports whether an op folds from its row's offset to the next, and the input after the offsets has the sources.
func foldsWholeRow(op mlir.Operation) bool {
	if !gfkernel.Fold.Is(op) || op.Attr("adjoins").IsNil() || op.Parent().Attr("balance").IsNil() {
		return false
	}
	launch := op.Parent()
	balance, inputs := int(launch.Attr("balance").Int()), gfkernel.Launch.Group(launch, "inputs")
	offsets := op.Block().Argument(1 + len(gfkernel.Launch.Group(launch, "sizes")) + balance)
	return balance+1 < len(inputs) && inputs[balance+1].Type() == inputs[balance].Type() && edit.OffsetsOf(op) == offsets
}

// A splitter rewrites one fold of a launch.
type splitter struct {
	host         std.Builder
	launch, fold mlir.Operation
	groups       mlir.Groups
	// size is the edges of a piece, and pieces the host's count of their numbers.
	size   int64
	pieces mlir.Value
	// states has a buffer for each part of the state, with a row for each piece.
	states []mlir.Value
}

// written returns the operands of the launch that the fold writes with an op.
func (s *splitter) written(with *mlir.OpDef) (buffers []mlir.Value) {
	for _, op := range edit.All(s.fold, with.Is) {
		if buffer := s.launch.Operand(op.Operand(1).Index()); !slices.Contains(buffers, buffer) {
			buffers = append(buffers, buffer)
		}
	}
	return buffers
}

// splitFold returns the launch that takes the place of the given one.
func splitFold(r *mlir.Rewriter, launch, fold mlir.Operation) mlir.Operation {
	s := splitter{host: std.On(r.Before(launch).At(launch.Location())), launch: launch, fold: fold, groups: mlir.Groups{}}
	for _, group := range gfkernel.Launch.Operands {
		s.groups[group.Name] = gfkernel.Launch.Group(launch, group.Name)
	}
	totals, kept := s.written(gfkernel.Accumulate), gftensor.TypesOf(fold.Results())
	for _, total := range totals {
		held, _ := gfkernel.Held(total.Type())
		kept = append(kept, held.Row())
	}
	for _, t := range kept {
		s.size += min(t.Shape.Elements(), 1<<32) * edgesPerElement
	}
	s.size = launches.PowerOfTwo(max(s.size, leastPiece))
	s.pieces = s.host.Div(s.host.Len(s.groups["inputs"][launch.Attr("balance").Int()+1]), s.host.Index(s.size))
	ofPieces := edit.Map(kept, func(t gftensor.Type) mlir.Value {
		return s.host.Alloc(t.Rows(gftensor.Dynamic).Buffer(r.Context()), bufferAlignment, s.pieces)
	})
	s.states = ofPieces[:fold.NumResults()]
	s.launchPieces(totals, ofPieces[len(s.states):])

	ofRows := edit.Map(totals, func(total mlir.Value) mlir.Value {
		return s.host.Alloc(total.Type(), bufferAlignment, s.host.Len(total))
	})
	rows := s.launchRows(totals, ofRows)
	for i, total := range totals {
		addTotals(s.host, total, ofRows[i], ofPieces[len(s.states)+i])
	}
	for _, buffer := range append(ofPieces, ofRows...) {
		s.host.Do("memref.dealloc", nil, buffer)
	}
	r.EraseOp(launch)
	return rows
}

// newLaunch builds a launch whose row gets its number, and a function from an operand to its argument.
func newLaunch(b std.Builder, groups mlir.Groups, attrs std.Attrs, row func(b std.Builder, number mlir.Value, inside func(mlir.Value) mlir.Value)) mlir.Operation {
	launch := gfkernel.Launch.Create(b.Builder, groups, nil, attrs)
	edit.Fill(b.Builder, launch.Region(0), gfkernel.Yield, mlir.TypesOf(launch.Operands()), func(b mlir.Builder, args []mlir.Value) []mlir.Value {
		row(std.On(b), args[0], func(operand mlir.Value) mlir.Value {
			if i := slices.Index(launch.Operands()[1:], operand); i >= 0 {
				return args[1+i]
			}
			return mlir.Value{}
		})
		return nil
	})
	return launch
}

// arguments maps those of the old row to those of a new one, in which some buffers stand for others.
func (s *splitter) arguments(inside func(mlir.Value) mlir.Value, replaced, by []mlir.Value) map[mlir.Value]mlir.Value {
	mapping := map[mlir.Value]mlir.Value{}
	for i, operand := range s.launch.Operands()[1:] {
		if at := slices.Index(replaced, operand); at >= 0 {
			operand = by[at]
		}
		if arg := inside(operand); !arg.IsNil() {
			mapping[s.fold.Block().Argument(1+i)] = arg
		}
	}
	return mapping
}

// foldBetween copies the fold, for other edges.
func (s *splitter) foldBetween(b std.Builder, mapping map[mlir.Value]mlir.Value, begin, end mlir.Value) mlir.Operation {
	fold := b.Clone(s.fold, mapping)
	fold.SetOperand(0, begin)
	fold.SetOperand(1, end)
	return fold
}

// launchPieces folds each piece that lies wholly in one row. It first repeats what that needs of the row, without its writes.
func (s *splitter) launchPieces(totals, ofPieces []mlir.Value) {
	ctx, old := s.host.Context(), s.fold.Block()
	groups := mlir.Groups{
		"rows": {s.pieces}, "sizes": slices.Concat(s.groups["sizes"], s.groups["block"]), "inputs": s.groups["inputs"],
		"outputs": append(s.written(gfkernel.Store), s.states...), "totals": ofPieces,
	}
	if len(totals) > 0 {
		groups["block"] = []mlir.Value{s.host.Index(1)}
	}
	launch := newLaunch(s.host, groups, edit.CopyAttrs(s.launch, "label"), func(b std.Builder, piece mlir.Value, inside func(mlir.Value) mlir.Value) {
		mapping, size := s.arguments(inside, totals, ofPieces), b.Index(s.size)
		last := b.Add(b.Mul(piece, size), b.Index(s.size-1))
		mapping[old.Argument(0)] = b.Op(gfkernel.Locate.Name, ctx.Index(), mapping[s.fold.Operand(0).DefiningOp().Operand(0)], last)
		before := old.Operations()[:slices.Index(old.Operations(), s.fold)]
		needed, _ := edit.Live(before, edit.Reads(s.fold))
		for _, op := range needed {
			for _, write := range edit.All(b.Clone(op, mapping), func(op mlir.Operation) bool { return gfkernel.Store.Is(op) || gfkernel.Accumulate.Is(op) }) {
				b.Erase(write)
			}
		}
		begin, end := mapping[s.fold.Operand(0)], mapping[s.fold.Operand(1)]
		first := b.Add(begin, b.Mul(b.Div(b.Sub(last, begin), size), size))
		fold := s.foldBetween(b, mapping, first, b.Add(first, b.Mul(b.Min(b.Div(b.Sub(end, first), size), b.Index(1)), size)))
		fold.SetAttr("trips", mlir.IntAttr(ctx.I64(), s.size))
		for i, state := range s.states {
			b.Do(gfkernel.Store.Name, nil, fold.Result(i), inside(state), piece)
		}
	})
	edit.Note(launch, "folds the long rows in pieces of %d edges", s.size)
}

// launchRows repeats the launch, with the fold over the row's pieces and its tail.
func (s *splitter) launchRows(totals, ofRows []mlir.Value) mlir.Operation {
	groups := mlir.Groups{
		"rows": s.groups["rows"], "sizes": append(slices.Clip(s.groups["sizes"]), s.pieces), "inputs": slices.Concat(s.groups["inputs"], s.states),
		"outputs": s.groups["outputs"], "totals": slices.Clone(s.groups["totals"]), "block": s.groups["block"],
	}
	for i, total := range totals {
		groups["totals"][slices.Index(groups["totals"], total)] = ofRows[i]
	}
	attrs := s.launch.Attrs()
	delete(attrs, "operandSegmentSizes")
	return newLaunch(s.host, groups, attrs, func(b std.Builder, row mlir.Value, inside func(mlir.Value) mlir.Value) {
		mapping := s.arguments(inside, totals, ofRows)
		mapping[s.fold.Block().Argument(0)] = row
		for _, op := range edit.Body(s.fold.Block()) {
			if op != s.fold {
				b.Clone(op, mapping)
				continue
			}
			for i, state := range s.foldRow(std.On(b.At(op.Location())), mapping, inside) {
				mapping[op.Result(i)] = state
			}
		}
	})
}

func (s *splitter) foldRow(b std.Builder, mapping map[mlir.Value]mlir.Value, inside func(mlir.Value) mlir.Value) []mlir.Value {
	begin, end, size := mapping[s.fold.Operand(0)], mapping[s.fold.Operand(1)], b.Index(s.size)
	first := b.Div(begin, size)
	count := b.Max(b.Min(b.Div(b.Sub(end, begin), size), b.Sub(inside(s.pieces), first)), b.Index(0))
	combine := func(b mlir.Builder, pair []mlir.Value) []mlir.Value {
		return edit.InlineWith(b, s.fold.Region(1), maps.Clone(mapping), pair)
	}
	pieces := foldRows(b, first, b.Add(first, count), edit.Mapped(s.fold.Operands()[2:], mapping), edit.Map(s.states, inside), edit.CopyAttrs(s.fold, "commutative"), combine)
	tail, tensors := s.foldBetween(b, mapping, b.Add(begin, b.Mul(count, size)), end).Results(), gftensor.Builder{Builder: b.Builder}
	whole := gftensor.Type{DType: gftensor.Int64}
	isLong := tensors.Less(tensors.Full(whole, gftensor.Literal{}), b.Op(gfkernel.Position.Name, whole.MLIR(b.Context()), count))
	state := combine(b.Builder, slices.Concat(pieces, tail))
	for i := range state {
		state[i] = tensors.Where(isLong, state[i], tail[i])
	}
	return state
}

// foldRows combines a range of the rows of some buffers.
func foldRows(b std.Builder, begin, end mlir.Value, identity, buffers []mlir.Value, attrs std.Attrs, combine func(mlir.Builder, []mlir.Value) []mlir.Value) []mlir.Value {
	state := mlir.TypesOf(identity)
	fold := gfkernel.Fold.Create(b.Builder, mlir.Groups{"begin": {begin}, "end": {end}, "identity": identity}, state, attrs)
	edit.Fill(b.Builder, fold.Region(0), gfkernel.Yield, indexTypes(b.Builder, 1), func(b mlir.Builder, item []mlir.Value) (rows []mlir.Value) {
		for i, buffer := range buffers {
			rows = append(rows, std.On(b).Op(gfkernel.Load.Name, state[i], buffer, item[0]))
		}
		return rows
	})
	edit.Fill(b.Builder, fold.Region(1), gfkernel.Yield, slices.Concat(state, state), combine)
	return fold.Results()
}

// addTotals gives each row of a total that of the rows' own, plus a share of the pieces'.
func addTotals(host std.Builder, total, ofRows, ofPieces mlir.Value) {
	rows, pieces := host.Len(total), host.Len(ofPieces)
	share := host.Add(host.Div(pieces, host.Max(rows, host.Index(1))), host.Index(1))
	groups := mlir.Groups{"rows": {rows}, "sizes": {share, pieces}, "inputs": {ofRows, ofPieces}, "outputs": {total}}
	launch := newLaunch(host, groups, nil, func(b std.Builder, row mlir.Value, inside func(mlir.Value) mlir.Value) {
		held, _ := gfkernel.Held(total.Type())
		tensors, begin := gftensor.Builder{Builder: b.Builder}, b.Min(b.Mul(row, inside(share)), inside(pieces))
		sum := foldRows(b, begin, b.Min(b.Add(begin, inside(share)), inside(pieces)), []mlir.Value{tensors.Full(held.Row(), gftensor.Literal{})},
			[]mlir.Value{inside(ofPieces)}, std.Attrs{"commutative": b.Context().UnitAttr()},
			func(b mlir.Builder, pair []mlir.Value) []mlir.Value {
				return []mlir.Value{gftensor.Builder{Builder: b}.Add(pair[0], pair[1])}
			})[0]
		b.Do(gfkernel.Store.Name, nil, tensors.Add(b.Op(gfkernel.Load.Name, sum.Type(), inside(ofRows), row), sum), inside(total), row)
	})
	edit.Note(launch, "adds the partial sums of the pieces to those of the rows")
}
