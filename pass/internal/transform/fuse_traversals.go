package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// FuseTraversals merges a traversal into one that reads its results only at the
// row that made them. So tensor ops join the node function of the apply before
// them, and a row's backward pass follows its forward pass while the edges are in
// the cache. Results that are no longer read are left for gf-prune-traversals.
var FuseTraversals = mlir.Pass{
	Name: "gf-fuse-traversals", Anchor: "builtin.module",
	Doc: "Merge each traversal with those whose results it reads row by row",
	Run: eachBlock(func(block mlir.Block, r *mlir.Rewriter) {
		for op := block.First(); !op.IsNil(); op = op.Next() {
			for fused := gfiter.Traverse.Is(op); fused; {
				op, fused = fuseProducer(op, r)
			}
		}
	}),
}

func fuseProducer(consumer mlir.Operation, r *mlir.Rewriter) (mlir.Operation, bool) {
	for _, v := range edit.Reads(consumer) {
		producer := v.DefiningOp()
		if !gfiter.Traverse.Is(producer) || producer.Block() != consumer.Block() {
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
