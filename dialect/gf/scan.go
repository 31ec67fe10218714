package gf

import (
	"cmp"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/dialect/internal/check"
	"github.com/graphfold/graphfold/mlir"
)

// Scan carries a state through the edges of each row. The gradient of a Scan is two more.
var Scan = &mlir.OpDef{
	Name: "gf.scan",
	Doc: "Starts row i from initial[i], and runs step(state, edges[e], params) on its edges in order, or in reverse. step yields " +
		"the next state and then values for the edge. The results are each row's last state, and then those values for each edge.",
	Operands: []mlir.ValueDef{
		{Name: "relation", Type: RelationType.Constraint()},
		{Name: "initial", Type: gftensor.RowTensor, Variadic: true},
		{Name: "edges", Type: gftensor.RowTensor, Variadic: true},
		{Name: "params", Type: gftensor.StaticTensor, Variadic: true},
	},
	Results:    []mlir.ValueDef{{Name: "results", Type: gftensor.RowTensor, Variadic: true}},
	Properties: append([]mlir.PropertyDef{check.Reverse}, check.Description...),
	Regions:    []mlir.RegionDef{{Name: "step", Terminator: "gf.yield"}},
	Traits:     mlir.Pure | mlir.IsolatedFromAbove,
}

func init() { Scan.Verify = verifyScan }

func verifyScan(op mlir.Operation) error {
	step, initial := op.Region(0), Scan.Group(op, "initial")
	return cmp.Or(
		check.Types("results", op.Results()[:min(len(initial), op.NumResults())], "the initial state is", mlir.TypesOf(initial)),
		check.Types("step arguments", step.First().Arguments(), "the state, one row of each field and the params are",
			slices.Concat(rowTypes(initial, Scan.Group(op, "edges")), mlir.TypesOf(Scan.Group(op, "params")))),
		check.Types("a step yield", check.Yielded(step), "one row of each result is", rowTypes(op.Results())),
		check.Body("step", step, "gf.yield"),
	)
}
