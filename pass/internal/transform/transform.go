// Package transform holds the passes from gf down to a scheduled gf_kernel, a
// file for each. None of them depends on the target's instructions.
package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
	"github.com/graphfold/graphfold/pass/internal/sketch"
)

// eachBlock returns the Run of a pass that rewrites the blocks of functions and of their loops.
func eachBlock(rewrite func(mlir.Block, *mlir.Rewriter)) func(mlir.Operation, mlir.Options) error {
	return edit.Once("func.func", func(function mlir.Operation, r *mlir.Rewriter) (bool, error) {
		for _, block := range hostBlocks(function) {
			rewrite(block, r)
		}
		return true, nil
	})
}

// hostBlocks returns the blocks of a function and of its loops, each after those inside it.
func hostBlocks(holder mlir.Operation) (blocks []mlir.Block) {
	for _, region := range holder.Regions() {
		for _, block := range region.Blocks() {
			for _, op := range block.Operations() {
				if edit.IsLoop(op) {
					blocks = append(blocks, hostBlocks(op)...)
				}
			}
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func indexTypes(b mlir.Builder, n int) []mlir.Type {
	return slices.Repeat([]mlir.Type{b.Context().Index()}, n)
}

// An output is what a row yields for one result of its traversal.
type output struct {
	value mlir.Value
	kind  gfiter.Kind
}

func outputs(kind gfiter.Kind, values ...mlir.Value) []output {
	return edit.Map(values, func(v mlir.Value) output { return output{v, kind} })
}

func outputsOf(traverse mlir.Operation, yielded []mlir.Value) []output {
	all := make([]output, len(yielded))
	for i, kind := range gfiter.KindsOf(traverse) {
		all[i] = output{yielded[i], kind}
	}
	return all
}

func newSpace(b mlir.Builder, def *mlir.OpDef, attrs std.Attrs, operands ...mlir.Value) mlir.Value {
	return std.On(b).OpWith(def.Name, attrs, gfiter.SpaceType.Get(b.Context()), operands...)
}

// newTraversal builds a gf_iter.traverse, whose results follow from what its row gives.
func newTraversal(b mlir.Builder, space mlir.Value, row func(b mlir.Builder, index mlir.Value) []output) mlir.Operation {
	ctx, draft := b.Context(), edit.Draft(b, indexTypes(b, 1)...)
	defer b.Erase(draft.Parent())
	given, attrs := row(b.AtEnd(draft), draft.Argument(0)), std.Attrs{}
	if slices.ContainsFunc(given, func(o output) bool { return o.kind != gfiter.PerRow }) {
		attrs["kinds"] = ctx.ArrayAttr(edit.Map(given, func(o output) mlir.Attribute { return ctx.StringAttr(string(o.kind)) })...)
	}
	results := edit.Map(given, func(o output) mlir.Type { return o.kind.ResultType(space, o.value) })
	traverse := gfiter.Traverse.Create(b, mlir.Groups{"space": {space}}, results, attrs)
	edit.Fill(b, traverse.Region(0), gfiter.Yield, indexTypes(b, 1), func(b mlir.Builder, index []mlir.Value) []mlir.Value {
		for _, op := range draft.Operations() {
			b.Move(op)
		}
		draft.Argument(0).ReplaceAllUsesWith(index[0])
		return edit.Map(given, func(o output) mlir.Value { return o.value })
	})
	return traverse
}

// newLoop builds a gf_iter.reduce or, with no combine, a gf_iter.scan. Its results are the state and then the streams.
func newLoop(b mlir.Builder, initial []mlir.Value, streams []mlir.Type, attrs std.Attrs, edge, combine sketch.Body) []mlir.Value {
	state := mlir.TypesOf(initial)
	if combine == nil {
		scan := gfiter.Scan.Create(b, mlir.Groups{"initial": initial}, slices.Concat(state, streams), attrs)
		edit.Fill(b, scan.Region(0), gfiter.Yield, slices.Concat(indexTypes(b, 2), state), edge)
		return scan.Results()
	}
	reduce := gfiter.Reduce.Create(b, mlir.Groups{"identity": initial}, slices.Concat(state, streams), attrs)
	edit.Fill(b, reduce.Region(0), gfiter.Yield, indexTypes(b, 2), edge)
	edit.Fill(b, reduce.Region(1), gfiter.Yield, slices.Concat(state, state), combine)
	return reduce.Results()
}

// reduceItems combines a value of each item of the current row, as a tensor reduction does.
func reduceItems(b mlir.Builder, op *gftensor.Op, t gftensor.Type, item func(mlir.Builder, mlir.Value) mlir.Value) mlir.Value {
	identity := gftensor.Builder{Builder: b}.Full(t, op.Identity(t.DType))
	return newLoop(b, []mlir.Value{identity}, nil, std.Attrs{"commutative": b.Context().UnitAttr()},
		func(b mlir.Builder, indices []mlir.Value) []mlir.Value { return []mlir.Value{item(b, indices[0])} },
		func(b mlir.Builder, pair []mlir.Value) []mlir.Value {
			return []mlir.Value{op.Combine.Build(b, gftensor.Params{}, pair...)}
		})[0]
}

// combinePartials reduces the rows of a tensor in order, on one thread, and converts the result.
func combinePartials(b mlir.Builder, op *gftensor.Op, partial mlir.Value, to gftensor.DType) mlir.Value {
	traverse := newTraversal(b, newSpace(b, gfiter.Single, nil, rowsOf(b, partial)), func(b mlir.Builder, _ mlir.Value) []output {
		total := reduceItems(b, op, gftensor.TypeOf(partial).Row(), func(b mlir.Builder, i mlir.Value) mlir.Value { return gather(b, partial, i) })
		return outputs(gfiter.PerRow, gftensor.Builder{Builder: b}.Cast(total, to))
	})
	edit.Note(traverse, "combines the partial results of %s in a fixed order", op.Name)
	return traverse.Result(0)
}

// completed returns the results of a traversal, with each partial sum added up.
func completed(b mlir.Builder, traverse mlir.Operation) []mlir.Value {
	results := traverse.Results()
	for i, o := range outputsOf(traverse, edit.Yielded(traverse.Region(0))) {
		if o.kind == gfiter.Partial {
			results[i] = combinePartials(b, gftensor.ReduceSum, results[i], gftensor.TypeOf(o.value).DType)
		}
	}
	return results
}
