package gf

import (
	"cmp"
	"errors"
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
		"Both regions take the params last. Without node, the results are the reducer's. After its messages, edge may yield per_edge " +
		"values that are results with a row for each edge, and then values whose totals over all edges are results of static shape.",
	Operands: []mlir.ValueDef{
		{Name: "relation", Type: RelationType.Constraint()},
		{Name: "src", Type: gftensor.RowTensor, Variadic: true},
		{Name: "dst", Type: gftensor.RowTensor, Variadic: true},
		{Name: "edges", Type: gftensor.RowTensor, Variadic: true},
		{Name: "params", Type: gftensor.StaticTensor, Variadic: true},
		{Name: "reducer_params", Type: gftensor.StaticTensor, Variadic: true},
	},
	Results: []mlir.ValueDef{{Name: "results", Type: gftensor.AnyTensor, Variadic: true}},
	Properties: append([]mlir.PropertyDef{
		{Name: "reducer", Constraint: mlir.AnySymbolRefAttr, Optional: true},
		{Name: "per_edge", Constraint: mlir.AnyIntAttr, Optional: true},
		// A recomputed apply is part of a backward pass, and is kept apart from its twin.
		{Name: "recomputed", Constraint: mlir.AnyUnitAttr, Optional: true},
	}, check.Description...),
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

// countTotals returns how many of an op's last results have a static shape.
func countTotals(op mlir.Operation) int {
	n := 0
	for n < op.NumResults() && gftensor.StaticTensor.Accepts(op.Result(op.NumResults()-1-n).Type()) {
		n++
	}
	return n
}

func countPerEdge(op mlir.Operation) int {
	if n := op.Attr("per_edge"); !n.IsNil() {
		return int(n.Int())
	}
	return 0
}

// Parts divides the results of an Apply or a Map, or a list that ends as they
// do, into those for each row, for each edge, and for the whole.
func Parts[T any](op mlir.Operation, list []T) (perRow, perEdge, totals []T) {
	end := len(list) - countTotals(op)
	begin := end - countPerEdge(op)
	return list[:begin:begin], list[begin:end:end], list[end:]
}

// checkResults checks the order of the kinds of result, and returns what the region yields for those after the rows'.
func checkResults(op mlir.Operation) ([]mlir.Type, error) {
	dynamic := op.Results()[:op.NumResults()-countTotals(op)]
	if slices.ContainsFunc(mlir.TypesOf(dynamic), gftensor.StaticTensor.Accepts) {
		return nil, errors.New("must have its totals, whose shapes are static, after its other results")
	}
	if n := countPerEdge(op); n < 0 || n > len(dynamic) {
		return nil, fmt.Errorf("has %d results with rows, so per_edge cannot be %d", len(dynamic), n)
	}
	_, perEdge, totals := Parts(op, op.Results())
	if slices.ContainsFunc(gftensor.TypesOf(totals), func(t gftensor.Type) bool { return !gftensor.Floats.Has(t.DType) }) {
		return nil, errors.New("has a total that is neither f32 nor f64")
	}
	return append(rowTypes(perEdge), mlir.TypesOf(totals)...), nil
}

func verifyApply(op mlir.Operation) error {
	edge, node := op.Region(EdgeRegion), op.Region(NodeRegion)
	others, err := checkResults(op)
	if err != nil {
		return err
	}
	yielded := check.Yielded(edge)
	rows, _, _ := Parts(op, op.Results())
	messages := max(len(yielded)-len(others), 0)
	if op.Attr("reducer").IsNil() && (messages > 0 || len(rows) > 0 || !node.IsEmpty()) {
		return errors.New("has messages, a node region or results for each row, so it needs a reducer")
	}
	fields := rowTypes(Apply.Group(op, "src"), Apply.Group(op, "dst"), Apply.Group(op, "edges"))
	err = cmp.Or(
		check.Types("an edge yield that ends with values", yielded[messages:], "its results for each edge and its totals take", others),
		check.Types("edge arguments", edge.First().Arguments(), "one row of each field and the params are",
			append(fields, mlir.TypesOf(Apply.Group(op, "params"))...)),
		check.Body("edge", edge, "gf.yield"),
	)
	if err != nil || node.IsEmpty() {
		return err
	}
	return cmp.Or(
		check.Types("a node yield", check.Yielded(node), "one row of each result is", rowTypes(rows)),
		check.Body("node", node, "gf.yield"),
	)
}

func verifyApplyAgainstReducer(op mlir.Operation) error {
	if op.Attr("reducer").IsNil() {
		return check.Types("reducer_params", Apply.Group(op, "reducer_params"), "with no reducer it takes", nil)
	}
	name := op.Attr("reducer").Symbol()
	messages, _, _ := Parts(op, check.Yielded(op.Region(EdgeRegion)))
	rows, _, _ := Parts(op, op.Results())
	reducer := op.LookupSymbol(name)
	if !Reducer.Is(reducer) {
		return fmt.Errorf("refers to @%s, which is no gf.reducer", name)
	}
	s := signatureOf(reducer)
	err := cmp.Or(
		check.Types("an edge yield", messages, "the reducer takes", s.messages),
		check.Types("reducer_params", Apply.Group(op, "reducer_params"), "the reducer takes", s.params),
	)
	if node := op.Region(NodeRegion); !node.IsEmpty() {
		return cmp.Or(err, check.Types("node arguments", node.First().Arguments(), "one row of each dst field, the reducer's results and the params are",
			slices.Concat(rowTypes(Apply.Group(op, "dst")), s.results, mlir.TypesOf(Apply.Group(op, "params")))))
	}
	if err == nil && !slices.Equal(rowTypes(rows), s.results) {
		return fmt.Errorf("has no node region, so its results must have rows of the reducer's result types %v", s.results)
	}
	return err
}
