package gf

import (
	"cmp"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/dialect/internal/check"
	"github.com/graphfold/graphfold/mlir"
)

// Map is a node function apart from its messages.
var Map = &mlir.OpDef{
	Name: "gf.map",
	Doc: "Row i of the results is row(fields[i], params), for count rows. " +
		"The last results may have static shapes, and are then totals over all rows.",
	Operands: []mlir.ValueDef{
		{Name: "count", Type: mlir.AnyIndex},
		{Name: "fields", Type: gftensor.RowTensor, Variadic: true},
		{Name: "params", Type: gftensor.StaticTensor, Variadic: true},
	},
	Results:    []mlir.ValueDef{{Name: "results", Type: gftensor.AnyTensor, Variadic: true}},
	Properties: check.Description,
	Regions:    []mlir.RegionDef{{Name: "row", Terminator: "gf.yield"}},
	Traits:     mlir.Pure | mlir.IsolatedFromAbove,
}

func init() { Map.Verify = verifyMap }

func verifyMap(op mlir.Operation) error {
	totals, err := checkResults(op)
	if err != nil {
		return err
	}
	row := op.Region(0)
	rows, _, _ := Parts(op, op.Results())
	return cmp.Or(
		check.Types("row arguments", row.First().Arguments(), "one row of each field and the params are",
			append(rowTypes(Map.Group(op, "fields")), mlir.TypesOf(Map.Group(op, "params"))...)),
		check.Types("a row yield", check.Yielded(row), "its results take", append(rowTypes(rows), totals...)),
		check.Body("row", row, "gf.yield"),
	)
}
