package transform

import (
	"maps"
	"slices"

	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
	"github.com/graphfold/graphfold/pass/internal/sketch"
)

// PruneTraversals is dead-code removal at a finer grain than ops: it drops the
// results of a traversal that are unused or repeat another, and the parts of a
// loop's state that nothing needs.
var PruneTraversals = mlir.Pass{
	Name: "gf-prune-traversals", Anchor: "builtin.module",
	Doc: "Drop the unused results of traversals, and the unused state of their loops",
	Run: eachBlock(func(block mlir.Block, r *mlir.Rewriter) {
		for _, op := range slices.Backward(block.Operations()) {
			known := gfiter.Traverse.Is(op) || gftensor.OpOf(op) != nil || op.Is("tensor.dim") || gfiter.Single.Is(op)
			if known && !slices.ContainsFunc(op.Results(), mlir.Value.HasUses) {
				r.EraseOp(op)
			} else if gfiter.Traverse.Is(op) {
				pruneTraversal(op, r)
			}
		}
	}),
}

func pruneTraversal(traverse mlir.Operation, r *mlir.Rewriter) {
	all := outputsOf(traverse, edit.Yielded(traverse.Region(0)))
	var kept []output
	p := pruner{needed: map[mlir.Value]bool{}, copies: map[mlir.Value]mlir.Value{}}
	for i, o := range all {
		if traverse.Result(i).HasUses() && !slices.Contains(kept, o) {
			kept, p.needed[o.value] = append(kept, o), true
		}
	}
	row := traverse.Region(0).First()
	p.mark(row)
	pruned := newTraversal(r.Before(traverse).At(traverse.Location()), traverse.Operand(0), func(b mlir.Builder, index mlir.Value) []output {
		p.copies[row.Argument(0)] = index
		p.copy(b, row)
		return edit.Map(kept, func(o output) output { return output{edit.Mapped([]mlir.Value{o.value}, p.copies)[0], o.kind} })
	})
	edit.Describe(pruned, traverse)
	for i, o := range all {
		if traverse.Result(i).HasUses() {
			r.ReplaceAllUses(traverse.Result(i), pruned.Result(slices.Index(kept, o)))
		}
	}
	r.EraseOp(traverse)
}

type pruner struct {
	needed map[mlir.Value]bool
	copies map[mlir.Value]mlir.Value
}

func (p pruner) isNeeded(v mlir.Value) bool { return p.needed[v] }

func (p pruner) need(values ...mlir.Value) {
	for _, v := range values {
		p.needed[v] = true
	}
}

// mark finds what a block needs for those of its values that are needed.
func (p pruner) mark(block mlir.Block) {
	for _, op := range slices.Backward(edit.Body(block)) {
		switch {
		case !slices.ContainsFunc(op.Results(), p.isNeeded):
		case gfiter.IsLoop(op):
			p.markLoop(op)
		default:
			p.need(op.Operands()...)
		}
	}
}

// stateArguments returns the arguments, of any region of a loop, that stand for one value of its state.
func stateArguments(loop mlir.Operation, i int) []mlir.Value {
	if gfiter.Scan.Is(loop) {
		return []mlir.Value{loop.Region(0).First().Argument(2 + i)}
	}
	combine := loop.Region(1).First()
	return []mlir.Value{combine.Argument(i), combine.Argument(loop.NumOperands() + i)}
}

func (p pruner) markLoop(loop mlir.Operation) {
	for before := map[mlir.Value]bool(nil); !maps.Equal(before, p.needed); {
		before = maps.Clone(p.needed)
		for i, initial := range loop.Operands() {
			if p.needed[loop.Result(i)] || slices.ContainsFunc(stateArguments(loop, i), p.isNeeded) {
				p.need(loop.Result(i), initial)
			}
		}
		for _, region := range loop.Regions() {
			for i, v := range edit.Yielded(region) {
				if p.needed[loop.Result(i)] {
					p.need(v)
				}
			}
			p.mark(region.First())
		}
	}
}

func (p pruner) copy(b mlir.Builder, block mlir.Block) {
	for _, op := range edit.Body(block) {
		switch {
		case !slices.ContainsFunc(op.Results(), p.isNeeded):
		case gfiter.IsLoop(op):
			p.copyLoop(b.At(op.Location()), op)
		default:
			b.Clone(op, p.copies)
		}
	}
}

func (p pruner) copyLoop(b mlir.Builder, loop mlir.Operation) {
	kept, state := edit.Where(loop.Results(), p.isNeeded), edit.Where(loop.Results()[:loop.NumOperands()], p.isNeeded)
	copyOf := func(region mlir.Region, args []mlir.Value, yields []int) sketch.Body {
		return func(b mlir.Builder, copies []mlir.Value) []mlir.Value {
			for i, arg := range args {
				p.copies[arg] = copies[i]
			}
			p.copy(b, region.First())
			return edit.Mapped(edit.Pick(edit.Yielded(region), yields), p.copies)
		}
	}
	args, combine := loop.Region(0).First().Arguments(), sketch.Body(nil)
	if gfiter.Scan.Is(loop) {
		args = slices.Concat(args[:2], edit.Pick(args[2:], state))
	} else {
		pair := loop.Region(1).First().Arguments()
		combine = copyOf(loop.Region(1), slices.Concat(edit.Pick(pair, state), edit.Pick(pair[loop.NumOperands():], state)), state)
	}
	initial, streams := edit.Mapped(edit.Pick(loop.Operands(), state), p.copies), edit.Pick(loop.Results(), kept[len(state):])
	for i, result := range newLoop(b, initial, mlir.TypesOf(streams), edit.CopyAttrs(loop, "commutative", "reverse"), copyOf(loop.Region(0), args, kept), combine) {
		p.copies[loop.Result(kept[i])] = result
	}
}
