package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// FuseTraversals merges a traversal into one that reads its results only at the
// row that made them. So tensor ops join the node function of the apply before
// them, and a row's backward pass follows its forward pass while the edges are in
// the cache. It also merges those that read the same rows, or that each compute a few
// numbers, as the updates and dot products of a solver do. Results that are no longer read are left for gf-prune-traversals.
var FuseTraversals = mlir.Pass{
	Name: "gf-fuse-traversals", Anchor: "builtin.module",
	Doc: "Merge each traversal with those whose results it reads row by row",
	Run: eachBlock(func(block mlir.Block, r *mlir.Rewriter) {
		// Siblings go last, since merging two could part one from its producer.
		for _, candidates := range []func(mlir.Operation) []mlir.Operation{producersOf, siblingsOf} {
			for op := block.First(); !op.IsNil(); op = op.Next() {
				for fused := gfiter.Traverse.Is(op); fused; {
					op, fused = fuseOneOf(candidates(op), op, r)
				}
			}
		}
	}),
}

func producersOf(traverse mlir.Operation) []mlir.Operation {
	return edit.Map(edit.Reads(traverse), mlir.Value.DefiningOp)
}

// ownRows returns the tensors that a traversal without edges reads row by row.
func ownRows(traverse mlir.Operation) (tensors []mlir.Value) {
	if gfiter.Rows.Is(traverse.Operand(0).DefiningOp()) {
		for _, gather := range slices.DeleteFunc(traverse.Region(0).First().Argument(0).Users(), func(op mlir.Operation) bool { return !gfiter.Gather.Is(op) }) {
			tensors = append(tensors, gather.Operand(0))
		}
	}
	return tensors
}

// isTiny reports whether a traversal gives a few numbers, so that launching it costs more than running it.
func isTiny(traverse mlir.Operation) bool {
	return gfiter.Single.Is(traverse.Operand(0).DefiningOp()) && !slices.ContainsFunc(traverse.Results(), func(v mlir.Value) bool { return !isScalar(v) })
}

func isScalar(v mlir.Value) bool {
	return !edit.IsDynamic(v) && gftensor.TypeOf(v).Shape.Elements() == 1
}

// siblingsOf returns the earlier traversals, the latest first, that would gain from running with one.
func siblingsOf(traverse mlir.Operation) []mlir.Operation {
	read, tiny := ownRows(traverse), isTiny(traverse)
	if len(read) == 0 && !tiny {
		return nil
	}
	ops := traverse.Block().Operations()
	before := ops[:slices.Index(ops, traverse)]
	earlier := slices.DeleteFunc(slices.Clone(before), func(op mlir.Operation) bool {
		shares := func(v mlir.Value) bool { return slices.Contains(read, v) }
		return !gfiter.Traverse.Is(op) || (!tiny || !isTiny(op)) && !slices.ContainsFunc(ownRows(op), shares) ||
			commonSpace(op.Operand(0), traverse.Operand(0)).IsNil()
	})
	if len(earlier) > 1 { // It cannot join what it needs through a third op.
		producers := slices.DeleteFunc(producersOf(traverse), mlir.Operation.IsNil)
		earlier = unneeded(earlier, before, slices.Concat(edit.Map(producers, edit.Reads)...))
	}
	slices.Reverse(earlier)
	return earlier
}

func fuseOneOf(candidates []mlir.Operation, consumer mlir.Operation, r *mlir.Rewriter) (mlir.Operation, bool) {
	for _, producer := range candidates {
		if !gfiter.Traverse.Is(producer) || producer.Block() != consumer.Block() || !mayShareSchedule(producer, consumer) {
			continue
		}
		space := commonSpace(producer.Operand(0), consumer.Operand(0))
		if !space.IsNil() && readsOwnRows(consumer, producer) && countOps(producer, consumer) <= maxFusedOps && edit.MakeAdjacent(r.Builder, producer, consumer) {
			return mergeTraversals(r, space, producer, consumer), true
		}
	}
	return consumer, false
}

// commonSpace returns the one of two spaces, with the same rows, that serves for both; or nil.
func commonSpace(a, b mlir.Value) mlir.Value {
	serves := func(wide, narrow mlir.Operation) bool {
		if gfiter.Rows.Is(narrow) {
			return gfiter.Rows.Is(wide) || gfiter.IsRelation(wide)
		}
		return wide == narrow || gfiter.Single.Is(wide) && gfiter.Single.Is(narrow) && narrow.NumOperands() == 0
	}
	switch {
	case serves(a.DefiningOp(), b.DefiningOp()):
		return a
	case serves(b.DefiningOp(), a.DefiningOp()):
		return b
	}
	return mlir.Value{}
}

func readsOwnRows(consumer, producer mlir.Operation) bool {
	row, kinds := consumer.Region(0).First().Argument(0), gfiter.KindsOf(producer)
	return !slices.ContainsFunc(producer.Results(), func(result mlir.Value) bool {
		return slices.ContainsFunc(result.Users(), func(user mlir.Operation) bool {
			own := !edit.IsDynamic(result) || gfiter.Gather.Is(user) && user.Operand(1) == row
			return consumer.Contains(user) && (!own || kinds[result.Index()] != gfiter.PerRow)
		})
	})
}

func mergeTraversals(r *mlir.Rewriter, space mlir.Value, producer, consumer mlir.Operation) mlir.Operation {
	merged := newTraversal(r.Before(consumer).At(producer.Location()), space, func(b mlir.Builder, index mlir.Value) []output {
		produced := edit.Inline(b, producer.Region(0), []mlir.Value{index})
		mapping := map[mlir.Value]mlir.Value{}
		for i, result := range producer.Results() {
			if !edit.IsDynamic(result) {
				mapping[result] = produced[i]
			}
		}
		consumed := edit.InlineWith(b, consumer.Region(0), mapping, []mlir.Value{index})
		for i, result := range producer.Results() {
			for _, user := range result.Users() {
				if b.Block().Parent().Contains(user) {
					consumed = edit.Mapped(consumed, map[mlir.Value]mlir.Value{user.Result(0): produced[i]})
					r.ReplaceOp(user, produced[i])
				}
			}
		}
		return append(outputsOf(producer, produced), outputsOf(consumer, consumed)...)
	})
	edit.Describe(merged, producer, consumer)
	n := producer.NumResults()
	r.ReplaceOp(consumer, merged.Results()[n:]...)
	r.ReplaceOp(producer, merged.Results()[:n]...)
	return merged
}
