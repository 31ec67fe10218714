// Package gfkernel is the gf_kernel dialect: how work and local resources are
// laid out. A launch is a program for one row, on buffers, with a schedule. The
// kind of relation is gone: what is left are bounds and loads of indices.
package gfkernel

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/dialect/internal/check"
	"github.com/graphfold/graphfold/mlir"
)

// Dialect is the gf_kernel dialect.
var Dialect = &mlir.Dialect{
	Name: "gf_kernel", Doc: "Kernels over rows, on buffers, with their schedules.",
	Attrs: []*mlir.AttrDef{ScheduleAttr, TilingAttr},
	Ops:   []*mlir.OpDef{Launch, Fold, Scan, Search, Load, LoadIndex, LoadClass, Locate, Lookup, Store, Accumulate, Position, Stage, Yield},
}

// Launch runs a kernel.
var Launch = &mlir.OpDef{
	Name: "gf_kernel.launch",
	Doc: "Runs row for each of the rows, in any order and on any threads; its arguments are the row's number " +
		"and then the other operands. balance is the number of the input that holds each row's first edge. " +
		"schedule is for a CPU, and tiling for a device. With totals, rows run in order within blocks of the given size, and each block adds into its own row of every total.",
	Operands: []mlir.ValueDef{
		{Name: "rows", Type: mlir.AnyIndex},
		{Name: "sizes", Type: mlir.AnyIndex, Variadic: true},
		{Name: "inputs", Type: anyBuffer, Variadic: true},
		{Name: "outputs", Type: anyBuffer, Variadic: true},
		{Name: "totals", Type: totalsBuffer, Variadic: true},
		{Name: "block", Type: mlir.AnyIndex, Optional: true},
	},
	Properties: append([]mlir.PropertyDef{
		{Name: "schedule", Constraint: ScheduleAttr.Constraint(), Optional: true},
		{Name: "tiling", Constraint: TilingAttr.Constraint(), Optional: true},
		{Name: "balance", Constraint: mlir.AnyIntAttr, Optional: true},
	}, check.Description...),
	Regions: []mlir.RegionDef{{Name: "row", Terminator: "gf_kernel.yield"}},
	Traits:  mlir.IsolatedFromAbove,
	Effects: []mlir.Effect{{Kind: mlir.Read, On: "inputs"}, {Kind: mlir.Write, On: "outputs"}, {Kind: mlir.Write, On: "totals"}},
}

// Fold combines a value from each item of a range.
var Fold = &mlir.OpDef{
	Name: "gf_kernel.fold",
	Doc: "Runs item for each index in [begin, end) and combines what it yields. The identity must be the unit of " +
		"combine. trips, if known, is the usual length of the range. shared says that neighbouring rows have most of their items in common, " +
		"and adjoins that item may also run for the indices from 0 to begin.",
	Operands: []mlir.ValueDef{
		{Name: "begin", Type: mlir.AnyIndex},
		{Name: "end", Type: mlir.AnyIndex},
		{Name: "identity", Type: gftensor.StaticTensor, Variadic: true},
	},
	Results: []mlir.ValueDef{{Name: "state", Type: gftensor.StaticTensor, Variadic: true}},
	Properties: []mlir.PropertyDef{
		check.Commutative, {Name: "trips", Constraint: mlir.AnyIntAttr, Optional: true}, {Name: "shared", Constraint: mlir.AnyUnitAttr, Optional: true},
		{Name: "adjoins", Constraint: mlir.AnyUnitAttr, Optional: true},
	},
	Regions: []mlir.RegionDef{{Name: "item", Terminator: "gf_kernel.yield"}, {Name: "combine", Terminator: "gf_kernel.yield"}},
	Traits:  mlir.RecursiveEffects,
	Parents: []string{"gf_kernel.launch"},
	Verify: func(op mlir.Operation) error {
		return cmp.Or(checkState(op), check.Accumulation(op, op.Operands()[2:], "item", 1, inItem...))
	},
}

// Scan carries a state through the items of a range.
var Scan = &mlir.OpDef{
	Name: "gf_kernel.scan", Doc: "Runs item for each index in [begin, end), in order or in reverse, on the state that the last one yielded.",
	Operands: []mlir.ValueDef{
		{Name: "begin", Type: mlir.AnyIndex},
		{Name: "end", Type: mlir.AnyIndex},
		{Name: "initial", Type: gftensor.StaticTensor, Variadic: true},
	},
	Results:    []mlir.ValueDef{{Name: "state", Type: gftensor.StaticTensor, Variadic: true}},
	Properties: []mlir.PropertyDef{check.Reverse},
	Regions:    []mlir.RegionDef{{Name: "item", Terminator: "gf_kernel.yield"}},
	Traits:     mlir.RecursiveEffects,
	Parents:    []string{"gf_kernel.launch"},
	Verify: func(op mlir.Operation) error {
		return cmp.Or(checkState(op), check.Recurrence(op, op.Operands()[2:], "item", 1, inItem...))
	},
}

func checkState(loop mlir.Operation) error {
	return check.Types("results", loop.Results(), "the initial state is", mlir.TypesOf(loop.Operands()[2:]))
}

// IsLoop reports whether op is a Fold or a Scan.
func IsLoop(op mlir.Operation) bool { return op.Is("gf_kernel.fold") || op.Is("gf_kernel.scan") }

var (
	insideLaunch = []string{"gf_kernel.launch", "gf_kernel.fold", "gf_kernel.scan"}
	inItem       = []string{
		"arith.addi", "gf_kernel.load", "gf_kernel.lookup", "gf_kernel.store", "gf_kernel.accumulate", "gf_kernel.position", "gf_kernel.stage", "gf_kernel.yield",
	}
)

// Position is an index as a value.
var Position = &mlir.OpDef{
	Name: "gf_kernel.position", Doc: "An index, as a tensor.",
	Operands: []mlir.ValueDef{{Name: "index", Type: mlir.AnyIndex}},
	Results:  []mlir.ValueDef{{Name: "position", Type: check.Position}},
	Traits:   mlir.Pure, Parents: insideLaunch,
}

// Stage ends a stage of a kernel.
var Stage = &mlir.OpDef{
	Name:     "gf_kernel.stage",
	Doc:      "Computes a value here, once, into registers or scratch. A value that is not staged is computed where it is read.",
	Operands: []mlir.ValueDef{{Name: "value", Type: gftensor.StaticTensor}},
	Results:  []mlir.ValueDef{{Name: "staged", Type: gftensor.StaticTensor}},
	Traits:   mlir.Pure, Parents: insideLaunch,
	Verify: func(op mlir.Operation) error {
		return check.Types("a result", op.Results(), "its operand is", mlir.TypesOf(op.Operands()))
	},
}

// Yield ends the regions of Launch, Fold and Scan.
var Yield = check.Yield("gf_kernel.yield", insideLaunch...)

// indexArithmetic is the upstream ops that a row may compute its bounds with.
var indexArithmetic = []string{"arith.constant", "arith.addi", "arith.subi", "arith.muli", "arith.divsi", "arith.minsi", "arith.maxsi"}

func init() { Launch.Verify = verifyLaunch }

func verifyLaunch(op mlir.Operation) error {
	row := op.Region(0)
	err := cmp.Or(
		check.Types("row arguments", row.First().Arguments(), "the row and the other operands are", mlir.TypesOf(op.Operands())),
		check.Types("a yield", check.Yielded(row), "a row gives", nil),
		check.Body("row", row, append([]string{"gf_kernel."}, indexArithmetic...)...),
	)
	if err != nil {
		return err
	}
	op.Walk(func(inner mlir.Operation) {
		switch {
		case err != nil || inner == op:
		case Launch.Is(inner):
			err = inner.Errorf("cannot be inside another launch")
		case strings.HasPrefix(inner.Name(), "arith.") && (!slices.Contains(indexArithmetic, inner.Name()) || !inner.Result(0).Type().IsIndex()):
			err = inner.Errorf("must compute an index here")
		case inner.Is("arith.divsi"):
			if by := inner.Operand(1).DefiningOp(); !by.Is("arith.constant") || by.Attr("value").Int() <= 0 {
				err = inner.Errorf("must divide by a positive constant here")
			}
		}
	})
	if err != nil {
		return err
	}
	if (len(Launch.Group(op, "totals")) == 0) != (len(Launch.Group(op, "block")) == 0) {
		return errors.New("needs a block size if, and only if, it has totals")
	}
	if balance := op.Attr("balance"); !balance.IsNil() {
		inputs := Launch.Group(op, "inputs")
		if i := balance.Int(); i < 0 || i >= int64(len(inputs)) || !indexBuffer.Accepts(inputs[i].Type()) {
			return errors.New("has a balance that is not the number of an input of indices")
		}
	}
	if err := verifyAccesses(op); err != nil || op.Attr("schedule").IsNil() {
		return err
	}
	return ScheduleOf(op).CheckFor(op)
}
