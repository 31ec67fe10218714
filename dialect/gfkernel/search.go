package gfkernel

import (
	"cmp"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/dialect/internal/check"
	"github.com/graphfold/graphfold/dialect/internal/generated"
	"github.com/graphfold/graphfold/mlir"
)

// Search lists the neighbours of a point.
var Search = &mlir.OpDef{
	Name: "gf_kernel.search",
	Doc: "Filters the candidates of the runs from begin to end, as gf.radius describes, and gives the count of the hits, each as a " +
		"place in the lists of the candidates' sources and tags. The lists are scratch with room for capacity. arrays is sources, runs, coordinates, and any shifts and tags.",
	Operands: []mlir.ValueDef{
		{Name: "slot", Type: mlir.AnyIndex}, {Name: "begin", Type: mlir.AnyIndex}, {Name: "end", Type: mlir.AnyIndex}, {Name: "capacity", Type: mlir.AnyIndex},
		{Name: "squared_cutoff", Type: gftensor.StaticTensor}, {Name: "centre", Type: gftensor.StaticTensor},
		{Name: "arrays", Type: anyBuffer, Variadic: true},
	},
	Results: []mlir.ValueDef{
		{Name: "count", Type: mlir.AnyIndex}, {Name: "hits", Type: indexBuffer}, {Name: "sources", Type: indexBuffer}, {Name: "tags", Type: indexBuffer},
	},
	Effects: []mlir.Effect{{Kind: mlir.Read, On: "arrays"}}, Parents: []string{"gf_kernel.launch"},
	Verify: verifySearch,
}

// HitsType returns the type of a Search's lists.
func HitsType(ctx *mlir.Context) mlir.Type { return mlir.MemRefType([]int64{mlir.Dynamic}, ctx.I32()) }

func verifySearch(op mlir.Operation) error {
	ctx, x := op.Context(), op.Operands()
	if capacity := x[3]; !capacity.IsArgument() || capacity.Index() == 0 {
		return op.Errorf("needs a capacity that is one of the sizes of its launch")
	}
	for _, list := range op.Results()[1:] {
		for _, user := range list.Users() {
			if !user.Is("gf_kernel.load_index") {
				return user.Errorf("cannot use a list of hits; only gf_kernel.load_index can")
			}
		}
	}
	return cmp.Or(
		check.Types("lists", op.Results()[1:], "hits are", []mlir.Type{HitsType(ctx), HitsType(ctx), HitsType(ctx)}),
		generated.Search(x[4], gftensor.TypeOf(x[5]), x[6:], func(t gftensor.Type) mlir.Type { return t.Buffer(ctx) }),
	)
}
