package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// TensorToIter fuses whole-tensor ops into traversals. An op joins the
// traversal of its users if they all are in one and read it row by row, so
// nothing is computed twice. Outside traversals it leaves only constants, and
// reshapes that can be views.
var TensorToIter = mlir.Pass{
	Name: "gf-lower-tensor-to-iter", Anchor: "builtin.module", DependsOn: []string{"gf_iter", "tensor", "arith"},
	Doc: "Fuse chains of whole-tensor ops into traversals of their rows",
	Run: eachBlock(tensorToIter),
}

// blockElements is about how many elements add up into one partial result.
const blockElements = 1 << 16

func tensorToIter(block mlir.Block, r *mlir.Rewriter) {
	ops := block.Operations()
	fused := map[mlir.Operation]bool{}
	for last, root := range slices.Backward(ops) {
		switch {
		case fused[root] || gftensor.OpOf(root) == nil:
		case !root.Result(0).HasUses():
			r.EraseOp(root)
		case needsTraversal(root):
			g := growGroup(ops[:last+1], fused)
			r.ReplaceAllUses(root.Result(0), g.build(r.Before(root).At(root.Location())))
			for _, member := range slices.Backward(g.members) {
				fused[member] = true
				r.EraseOp(member)
			}
		}
	}
}

func needsTraversal(op mlir.Operation) bool {
	if gftensor.OpOf(op) == gftensor.Constant {
		// A traversal that uses a constant gets a copy of it; any other user needs a buffer.
		return slices.ContainsFunc(op.Result(0).Users(), edit.OnHost)
	}
	return gftensor.OpOf(op) != gftensor.Reshape
}

// A group is the ops of one traversal, in order; the last gives its result.
type group struct {
	members []mlir.Operation
	// byRows says that the members work on dynamic tensors, and not on static ones.
	byRows bool
}

func hasRows(op mlir.Operation) bool {
	return edit.IsDynamic(op.Result(0)) || slices.ContainsFunc(op.Operands(), edit.IsDynamic)
}

// growGroup collects the producers that can join the last of the ops.
func growGroup(ops []mlir.Operation, erased map[mlir.Operation]bool) group {
	root := ops[len(ops)-1]
	g := group{members: []mlir.Operation{root}, byRows: hasRows(root)}
	inside := map[mlir.Operation]bool{root: true}
	readsWhole := func(user mlir.Operation) bool { return !inside[user] || gftensor.OpOf(user) == gftensor.Resample }
	// producers holds those of the members that the walk has yet to reach.
	producers := map[mlir.Operation]bool{}
	addProducers := func(member mlir.Operation) {
		for _, v := range member.Operands() {
			if !v.IsArgument() && v.Block() == root.Block() {
				producers[v.DefiningOp()] = true
			}
		}
	}
	addProducers(root)
	for i := len(ops) - 2; i >= 0 && len(producers) > 0; i-- {
		if op := ops[i]; producers[op] && !erased[op] {
			if delete(producers, op); g.admits(op) && !slices.ContainsFunc(op.Result(0).Users(), readsWhole) {
				inside[op], g.members = true, append(g.members, op)
				addProducers(op)
			}
		}
	}
	slices.Reverse(g.members)
	return g
}

func (g group) admits(op mlir.Operation) bool {
	switch entry := gftensor.OpOf(op); {
	case entry == nil || entry == gftensor.Constant:
		return false
	case g.byRows:
		return keepsRows(op) || entry == gftensor.Resample
	}
	return !hasRows(op)
}

func (g group) root() mlir.Operation { return g.members[len(g.members)-1] }

// build creates the traversal and returns its result.
func (g group) build(b mlir.Builder) mlir.Value {
	root := g.root()
	op, kind := gftensor.OpOf(root), gfiter.PerRow
	switch {
	case !g.byRows:
		return g.traverse(b, newSpace(b, gfiter.Single, nil), kind, g.buildWhole).Result(0)
	case op == gftensor.Cumsum && !keepsRows(root):
		return g.traverse(b, newSpace(b, gfiter.Single, nil, rowsOf(b, root.Result(0))), gfiter.PerEdge, g.buildRunningSum).Result(0)
	case edit.IsDynamic(root.Result(0)):
		return g.traverse(b, newSpace(b, gfiter.Rows, nil, rowsOf(b, root.Result(0))), kind, g.buildRow).Result(0)
	case op == gftensor.OuterSum || isOneFloatSum(root):
		return completed(b, g.traverse(b, newSpace(b, gfiter.Rows, nil, rowsOf(b, root.Operand(0))), gfiter.Partial, g.buildRow))[0]
	}
	// Blocks of rows reduce in parallel. They depend on the shape alone, so the bits do too.
	size := max(blockElements/max(gftensor.TypeOf(root.Operand(0)).Shape.Elements(), 1), 64)
	blocks := newSpace(b, gfiter.Blocks, std.Attrs{"size": mlir.IntAttr(b.Context().I64(), size)}, rowsOf(b, root.Operand(0)))
	result := gftensor.TypeOf(root.Result(0))
	partial := g.traverse(b, blocks, kind, func(b mlir.Builder, _ mlir.Value) mlir.Value { return reduceItems(b, op, result, g.buildRow) })
	return combinePartials(b, op, partial.Result(0), result.DType)
}

// isOneFloatSum reports whether an op adds floats up to one number. As a total, that can join the traversal that makes them.
func isOneFloatSum(op mlir.Operation) bool {
	t := gftensor.TypeOf(op.Result(0))
	return gftensor.OpOf(op) == gftensor.ReduceSum && gftensor.Floats.Has(t.DType) && t.Shape.Elements() == 1
}

func (g group) traverse(b mlir.Builder, space mlir.Value, kind gfiter.Kind, row func(mlir.Builder, mlir.Value) mlir.Value) mlir.Operation {
	traverse := newTraversal(b, space, func(b mlir.Builder, index mlir.Value) []output { return outputs(kind, row(b, index)) })
	if names := edit.Summary(g.members); names != "" {
		edit.Note(traverse, "fused: %s", names)
	} else {
		edit.Note(traverse, "stores a %s", gftensor.OpOf(g.root()).Name)
	}
	return traverse
}

func (g group) buildWhole(b mlir.Builder, _ mlir.Value) mlir.Value {
	copies := map[mlir.Value]mlir.Value{}
	for _, member := range g.members {
		b.Clone(member, copies)
	}
	return copies[g.root().Result(0)]
}

// buildRow computes one row of each member. For a sum or a reduction of rows, that is the row's share.
func (g group) buildRow(b mlir.Builder, index mlir.Value) mlir.Value {
	rows := map[mlir.Value]mlir.Value{}
	for _, member := range g.members {
		b := b.At(member.Location())
		row := func(v mlir.Value) mlir.Value {
			if rows[v].IsNil() {
				rows[v] = gather(b, v, index)
			}
			return rows[v]
		}
		if gftensor.OpOf(member) == gftensor.Cumsum && !keepsRows(member) {
			return row(member.Operand(0))
		}
		rows[member.Result(0)] = rowOf(b, member, index, row)
	}
	return rows[g.root().Result(0)]
}

// buildRunningSum carries floats in float64, so that a long sum stays accurate.
func (g group) buildRunningSum(b mlir.Builder, _ mlir.Value) mlir.Value {
	row, attrs := gftensor.TypeOf(g.root().Result(0)).Row(), std.Attrs{}
	carried := row
	if row.DType.IsFloat() {
		carried.DType = gftensor.Float64
	}
	if gftensor.ParamsOf(g.root()).Step < 0 {
		attrs["reverse"] = b.Context().UnitAttr()
	}
	zero := gftensor.Builder{Builder: b}.Full(carried, gftensor.Literal{})
	return newLoop(b, []mlir.Value{zero}, []mlir.Type{row.MLIR(b.Context())}, attrs, func(inner mlir.Builder, args []mlir.Value) []mlir.Value {
		b := gftensor.Builder{Builder: inner}
		total := b.Add(args[2], b.Cast(g.buildRow(inner, args[0]), carried.DType))
		return []mlir.Value{total, b.Cast(total, row.DType)}
	}, nil)[1]
}
