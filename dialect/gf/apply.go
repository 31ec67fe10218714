package gf

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/dialect/internal/check"
	"github.com/graphfold/graphfold/mlir"
)

// The regions of an Apply, by position.
const (
	EdgeRegion = iota
	NodeRegion
)

// Apply is one round of message passing.
var Apply = &mlir.OpDef{
	Name: "gf.apply",
	Doc: "Row i of the results is node(dst[i], the reducer over edge(src[j], dst[i], edges[e]) for each edge e = (j -> i)). " +
		"Both regions take the params last. Without node, the results are the reducer's.",
	Operands: []mlir.ValueDef{
		{Name: "relation", Type: RelationType.Constraint()},
		{Name: "src", Type: gftensor.RowTensor, Variadic: true},
		{Name: "dst", Type: gftensor.RowTensor, Variadic: true},
		{Name: "edges", Type: gftensor.RowTensor, Variadic: true},
		{Name: "params", Type: gftensor.StaticTensor, Variadic: true},
		{Name: "reducer_params", Type: gftensor.StaticTensor, Variadic: true},
	},
	Results: []mlir.ValueDef{{Name: "results", Type: gftensor.RowTensor, Variadic: true}},
	Properties: []mlir.PropertyDef{
		{Name: "reducer", Constraint: mlir.AnySymbolRefAttr},
		{Name: "label", Constraint: mlir.AnyStringAttr, Optional: true},
	},
	Regions: []mlir.RegionDef{
		{Name: "edge", Terminator: "gf.yield"},
		{Name: "node", Terminator: "gf.yield", Optional: true},
	},
	Traits: mlir.Pure | mlir.IsolatedFromAbove,
}

func init() { Apply.Verify, Apply.SymbolUses = verifyApply, verifyApplyAgainstReducer }

// rowTypes returns the type of one row of each value.
func rowTypes(values ...[]mlir.Value) []mlir.Type {
	var types []mlir.Type
	for _, v := range slices.Concat(values...) {
		types = append(types, gftensor.TypeOf(v).Row().MLIR(v.Context()))
	}
	return types
}

func verifyApply(op mlir.Operation) error {
	edge, node := op.Region(EdgeRegion), op.Region(NodeRegion)
	fields := rowTypes(Apply.Group(op, "src"), Apply.Group(op, "dst"), Apply.Group(op, "edges"))
	err := cmp.Or(
		check.Types("edge arguments", edge.First().Arguments(), "one row of each field and the params are",
			append(fields, mlir.TypesOf(Apply.Group(op, "params"))...)),
		check.Body("edge", edge, "gf.yield"),
	)
	if err != nil || node.IsEmpty() {
		return err
	}
	return cmp.Or(
		check.Types("a node yield", check.Yielded(node), "one row of each result is", rowTypes(op.Results())),
		check.Body("node", node, "gf.yield"),
	)
}

func verifyApplyAgainstReducer(op mlir.Operation) error {
	name := op.Attr("reducer").Symbol()
	reducer := op.LookupSymbol(name)
	if !Reducer.Is(reducer) {
		return fmt.Errorf("refers to @%s, which is no gf.reducer", name)
	}
	s := signatureOf(reducer)
	err := cmp.Or(
		check.Types("an edge yield", check.Yielded(op.Region(EdgeRegion)), "the reducer takes", s.messages),
		check.Types("reducer_params", Apply.Group(op, "reducer_params"), "the reducer takes", s.params),
	)
	if node := op.Region(NodeRegion); !node.IsEmpty() {
		return cmp.Or(err, check.Types("node arguments", node.First().Arguments(), "one row of each dst field, the reducer's results and the params are",
			slices.Concat(rowTypes(Apply.Group(op, "dst")), s.results, mlir.TypesOf(Apply.Group(op, "params")))))
	}
	if err == nil && !slices.Equal(rowTypes(op.Results()), s.results) {
		return fmt.Errorf("has no node region, so its results must have rows of the reducer's result types %v", s.results)
	}
	return err
}
