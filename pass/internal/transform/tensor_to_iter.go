package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// TensorToIter fuses whole-tensor ops into traversals. An op joins the
// traversal of its users if they all are in one and read it row by row, so
// nothing is computed twice. Outside traversals it leaves only constants, and
// reshapes that can be views.
var TensorToIter = mlir.Pass{
	Name: "gf-lower-tensor-to-iter", Anchor: "builtin.module", DependsOn: []string{"gf_iter", "tensor", "arith"},
	Doc: "Fuse chains of whole-tensor ops into traversals of their rows",
	Run: once("func.func", tensorToIter),
}

// blockElements is about how many elements add up into one partial result.
const blockElements = 1 << 16

func tensorToIter(function mlir.Operation, r *mlir.Rewriter) (matched bool, err error) {
	for _, block := range function.Region(0).Blocks() {
		ops := block.Operations()
		fused := map[mlir.Operation]bool{}
		for last, root := range slices.Backward(ops) {
			if fused[root] || !needsTraversal(root) {
				continue
			}
			g := growGroup(ops[:last+1], fused)
			r.ReplaceAllUses(root.Result(0), g.build(r.Before(root).At(root.Location())))
			for _, member := range slices.Backward(g.members) {
				fused[member] = true
				r.EraseOp(member)
			}
			matched = true
		}
	}
	return matched, nil
}

func needsTraversal(op mlir.Operation) bool {
	switch gftensor.OpOf(op) {
	case nil, gftensor.Reshape:
		return false
	case gftensor.Constant:
		// A traversal that uses a constant gets a copy of it; any other user needs a buffer.
		return slices.ContainsFunc(op.Result(0).Users(), func(user mlir.Operation) bool { return user.Block() == op.Block() })
	}
	return true
}

func isDynamic(v mlir.Value) bool { return v.Type().IsTensor() && gftensor.TypeOf(v).Shape.IsDynamic() }

// reducesRows reports whether op is a reduction along a dynamic axis.
func reducesRows(op mlir.Operation) bool {
	return gftensor.OpOf(op).Kind == gftensor.Reduction && isDynamic(op.Operand(0)) && !isDynamic(op.Result(0))
}

// A group is the ops of one traversal, in order; the last gives its result.
type group struct {
	members []mlir.Operation
	// byRows says that the members work on dynamic tensors, and not on static ones.
	byRows bool
}

// growGroup collects the producers that can join the last of the ops.
func growGroup(ops []mlir.Operation, erased map[mlir.Operation]bool) group {
	root := ops[len(ops)-1]
	g := group{members: []mlir.Operation{root}, byRows: isDynamic(root.Result(0)) || reducesRows(root)}
	inside := map[mlir.Operation]bool{root: true}
	outside := func(user mlir.Operation) bool { return !inside[user] }
	for _, op := range slices.Backward(ops[:len(ops)-1]) {
		if !erased[op] && g.admits(op) && op.Result(0).HasUses() && !slices.ContainsFunc(op.Result(0).Users(), outside) {
			inside[op] = true
			g.members = append(g.members, op)
		}
	}
	slices.Reverse(g.members)
	return g
}

func (g group) admits(op mlir.Operation) bool {
	entry := gftensor.OpOf(op)
	switch {
	case entry == nil || entry == gftensor.Constant || isDynamic(op.Result(0)) != g.byRows:
		return false
	case entry == gftensor.Reshape && g.byRows:
		return entry.KeepsRows(gftensor.TypeOf(op.Operand(0)).Shape, gftensor.TypeOf(op.Result(0)).Shape)
	}
	return g.byRows || !slices.ContainsFunc(op.Operands(), isDynamic)
}

func (g group) root() mlir.Operation { return g.members[len(g.members)-1] }

// build creates the traversal and returns its result.
func (g group) build(b mlir.Builder) mlir.Value {
	root := g.root()
	if reducesRows(root) {
		return g.buildReduction(b)
	}
	space := mlir.OpSpec{Name: gfiter.Single.Name}
	if g.byRows {
		space = mlir.OpSpec{Name: gfiter.Rows.Name, Operands: []mlir.Value{g.rowCount(b)}}
	}
	return traverse(b, space, gftensor.TypeOf(root.Result(0)), g.description(), g.buildRow)
}

func (g group) description() string {
	if names := summary(g.members); names != "" {
		return "fused: " + names
	}
	return "fills its result"
}

// buildReduction reduces blocks of rows in parallel, and then their partial
// results in order. The blocks depend on the shape alone, so the bits do too.
func (g group) buildReduction(b mlir.Builder) mlir.Value {
	root := g.root()
	ctx, op, result := b.Context(), gftensor.OpOf(root), gftensor.TypeOf(root.Result(0))
	combining := func(item func(mlir.Builder, mlir.Value) mlir.Value) func(mlir.Builder, mlir.Value) mlir.Value {
		return func(b mlir.Builder, _ mlir.Value) mlir.Value {
			identity := gftensor.Constant.Build(b, gftensor.Params{Shape: result.Shape, DType: result.DType, Value: op.Identity(result.DType)})
			return reduceRow(b, []mlir.Value{identity}, std.Attrs{"commutative": ctx.UnitAttr()},
				func(b mlir.Builder, indices []mlir.Value) []mlir.Value { return []mlir.Value{item(b, indices[0])} },
				func(b mlir.Builder, pair []mlir.Value) []mlir.Value {
					return []mlir.Value{op.Combine.Build(b, gftensor.Params{}, pair...)}
				})[0]
		}
	}
	size := max(blockElements/max(gftensor.TypeOf(root.Operand(0)).Shape.Elements(), 1), 64)
	blocks := mlir.OpSpec{Name: gfiter.Blocks.Name, Operands: []mlir.Value{g.rowCount(b)}, Attrs: std.Attrs{"size": mlir.IntAttr(ctx.I64(), size)}}
	partial := traverse(b, blocks, result.Rows(gftensor.Dynamic), g.description(), combining(g.buildRow))
	all := mlir.OpSpec{Name: gfiter.Single.Name, Operands: []mlir.Value{rowsOf(b, partial)}}
	return traverse(b, all, result, "combines the partial results of "+op.Name+" in a fixed order",
		combining(func(b mlir.Builder, i mlir.Value) mlir.Value { return gather(b, partial, i) }))
}

func traverse(b mlir.Builder, space mlir.OpSpec, result gftensor.Type, description string, row func(mlir.Builder, mlir.Value) mlir.Value) mlir.Value {
	ctx := b.Context()
	space.Results = []mlir.Type{gfiter.SpaceType.Get(ctx)}
	op := gfiter.Traverse.Create(b, mlir.Groups{"space": b.Create(space).Results()}, []mlir.Type{result.MLIR(ctx)}, nil)
	note(op, "%s", description)
	fill(b, op.Region(0), gfiter.Yield, indexTypes(b, 1), func(b mlir.Builder, index []mlir.Value) []mlir.Value {
		return []mlir.Value{row(b, index[0])}
	})
	return op.Result(0)
}

func rowsOf(b mlir.Builder, tensor mlir.Value) mlir.Value {
	return std.On(b).Op("tensor.dim", b.Context().Index(), tensor, std.On(b).Index(0))
}

// rowCount asks the first member, none of whose operands is computed in the group.
func (g group) rowCount(b mlir.Builder) mlir.Value {
	operands := g.members[0].Operands()
	if i := slices.IndexFunc(operands, isDynamic); i >= 0 {
		return rowsOf(b, operands[i])
	}
	return operands[len(operands)-1]
}

// buildRow computes one row of each member. For a reduction of rows, that is the row's share.
func (g group) buildRow(b mlir.Builder, index mlir.Value) mlir.Value {
	rows := map[mlir.Value]mlir.Value{}
	for _, member := range g.members {
		if !g.byRows {
			b.Clone(member, rows)
			continue
		}
		b := b.At(member.Location())
		op, rank := gftensor.OpOf(member), len(gftensor.TypeOf(member.Result(0)).Shape)
		operands := mapAll(member.Operands()[:len(op.Operands)], func(v mlir.Value) mlir.Value {
			t := gftensor.TypeOf(v)
			switch _, known := rows[v]; {
			case !t.Shape.IsDynamic() && len(t.Shape) == rank: // Its leading size is 1, and is broadcast.
				return gftensor.Reshape.Build(b, gftensor.Params{Shape: t.Row().Shape}, v)
			case !t.Shape.IsDynamic():
				return v
			case !known:
				rows[v] = gather(b, v, index)
			}
			return rows[v]
		})
		rows[member.Result(0)] = rowOf(b, member, operands, index)
	}
	return rows[g.root().Result(0)]
}

// rowOf builds an op again without its axis of rows.
func rowOf(b mlir.Builder, member mlir.Operation, operands []mlir.Value, index mlir.Value) mlir.Value {
	op, whole := gftensor.OpOf(member), gftensor.ParamsOf(member)
	p := gftensor.Params{DType: whole.DType}
	switch {
	case op == gftensor.Iota:
		return std.On(b).Op(gfiter.Position.Name, gftensor.Type{DType: gftensor.Int64}.MLIR(b.Context()), index)
	case op.Kind == gftensor.Structural:
		p.Shape = whole.Shape[1:]
	case op.Kind == gftensor.Reduction:
		for _, axis := range whole.Axes {
			if axis > 0 {
				p.Axes = append(p.Axes, axis-1)
			}
		}
	}
	return op.Build(b, p, operands...)
}
