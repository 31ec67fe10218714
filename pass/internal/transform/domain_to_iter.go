package transform

import (
	"errors"
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// DomainToIter needs each apply's relation to come from an op that it knows. It
// leaves no gf.apply; relations and reducers are left for dead-code removal.
var DomainToIter = mlir.Pass{
	Name: "gf-lower-domain-to-iter", Anchor: "builtin.module", DependsOn: []string{"gf_iter"},
	Doc: "Turn each gf.apply into a traversal by destination, with its reducer inlined and its gathers explicit",
	Run: once(gf.Apply.Name, domainToIter),
}

func domainToIter(apply mlir.Operation, r *mlir.Rewriter) (bool, error) {
	relation := apply.Operand(0).DefiningOp()
	if !gf.Relation.Is(relation) {
		return false, errors.New("cannot be lowered, since its relation is not defined by an op that says how to visit it")
	}
	space := std.On(r.Builder).Op(gfiter.CompressedRows.Name, gfiter.SpaceType.Get(r.Context()), relation.Operands()[1:]...)
	traverse := gfiter.Traverse.Create(r.Builder, mlir.Groups{"space": {space}}, mlir.TypesOf(apply.Results()), copyAttrs(apply, "label"))
	reducer := apply.LookupSymbol(apply.Attr("reducer").Symbol())
	fill(r.Builder, traverse.Region(0), gfiter.Yield, indexTypes(r.Builder, 1), func(b mlir.Builder, row []mlir.Value) []mlir.Value {
		return buildRow(b, apply, reducer, row[0])
	})

	parts := "the edge function" + listed(apply.Region(gf.EdgeRegion)) + ", the reducer @" + apply.Attr("reducer").Symbol()
	if node := apply.Region(gf.NodeRegion); !node.IsEmpty() {
		parts += ", the node function" + listed(node)
	}
	note(traverse, "fused: %s; nothing is stored per edge", parts)
	r.ReplaceOp(apply, traverse.Results()...)
	return true, nil
}

func listed(region mlir.Region) string {
	if names := summary(region.First().Operations()); names != "" {
		return " (" + names + ")"
	}
	return ""
}

func buildRow(b mlir.Builder, apply, reducer mlir.Operation, row mlir.Value) []mlir.Value {
	params, constants := gf.Apply.Group(apply, "params"), gf.Apply.Group(apply, "reducer_params")
	rule := func(b mlir.Builder, region int, args ...mlir.Value) []mlir.Value {
		return inline(b, reducer.Region(region).First(), args, constants)
	}
	dst := gatherAll(b, gf.Apply.Group(apply, "dst"), row)
	state := reduceRow(b, rule(b, gf.IdentityRegion), copyAttrs(reducer, "commutative"),
		func(b mlir.Builder, indices []mlir.Value) []mlir.Value {
			src, edge := gatherAll(b, gf.Apply.Group(apply, "src"), indices[0]), gatherAll(b, gf.Apply.Group(apply, "edges"), indices[1])
			return rule(b, gf.LiftRegion, inline(b, apply.Region(gf.EdgeRegion).First(), src, dst, edge, params)...)
		},
		func(b mlir.Builder, pair []mlir.Value) []mlir.Value { return rule(b, gf.CombineRegion, pair...) })
	aggregate := rule(b, gf.FinalizeRegion, state...)
	if node := apply.Region(gf.NodeRegion); !node.IsEmpty() {
		return inline(b, node.First(), dst, aggregate, params)
	}
	return aggregate
}

// reduceRow builds a gf_iter.reduce and returns its state.
func reduceRow(b mlir.Builder, identity []mlir.Value, attrs std.Attrs, edge, combine func(mlir.Builder, []mlir.Value) []mlir.Value) []mlir.Value {
	state := mlir.TypesOf(identity)
	reduce := gfiter.Reduce.Create(b, mlir.Groups{"identity": identity}, state, attrs)
	fill(b, reduce.Region(0), gfiter.Yield, indexTypes(b, 2), edge)
	fill(b, reduce.Region(1), gfiter.Yield, slices.Concat(state, state), combine)
	return reduce.Results()
}

func gather(b mlir.Builder, tensor, index mlir.Value) mlir.Value {
	return std.On(b).Op(gfiter.Gather.Name, gftensor.TypeOf(tensor).Row().MLIR(b.Context()), tensor, index)
}

func gatherAll(b mlir.Builder, tensors []mlir.Value, index mlir.Value) []mlir.Value {
	return mapAll(tensors, func(tensor mlir.Value) mlir.Value { return gather(b, tensor, index) })
}
