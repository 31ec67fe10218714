// Package generated declares the relations that store no compressed rows. Each
// is an op of gf, and one of gf_iter with the same operands. Their arrays are
// built by the runtime and are not checked again.
package generated

import (
	"cmp"
	"errors"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/dialect/internal/check"
	"github.com/graphfold/graphfold/mlir"
)

// A Kind is what the two ops share.
type Kind struct {
	operands []mlir.ValueDef
	verify   func(op mlir.Operation) error
}

// Declare returns an op of the kind, whose result has the given type.
func (k Kind) Declare(name string, result *mlir.TypeDef, doc string) *mlir.OpDef {
	return &mlir.OpDef{
		Name: name, Doc: doc, Operands: k.operands, Results: []mlir.ValueDef{{Name: "result", Type: result.Constraint()}},
		Traits: mlir.Pure, Verify: k.verify,
	}
}

func size(name string) mlir.ValueDef { return mlir.ValueDef{Name: name, Type: mlir.AnyIndex} }

func indices(names ...string) (defs []mlir.ValueDef) {
	for _, name := range names {
		defs = append(defs, mlir.ValueDef{Name: name, Type: gftensor.IndexVector})
	}
	return defs
}

// The kinds.
var (
	Ranges = Kind{operands: slices.Concat([]mlir.ValueDef{size("edges")}, indices("firsts", "offsets"),
		[]mlir.ValueDef{{Name: "origins", Type: gftensor.IndexVector, Optional: true}})}
	Stencil = Kind{operands: indices("classes", "offsets", "deltas", "taps", "spans")}
	Ranked  = Kind{operands: append([]mlir.ValueDef{size("rows"), size("k")}, indices("sources")...)}
	Radius  = Kind{verify: verifyRadius, operands: slices.Concat(
		[]mlir.ValueDef{size("capacity"), {Name: "squared_cutoff", Type: gftensor.StaticTensor}},
		indices("rows", "work", "groups", "run_offsets"),
		[]mlir.ValueDef{
			{Name: "centres", Type: gftensor.RowTensor}, {Name: "sources", Type: gftensor.IndexVector}, {Name: "runs", Type: gftensor.RowTensor}, {Name: "coordinates", Type: gftensor.RowTensor},
			{Name: "images", Type: gftensor.RowTensor, Variadic: true},
		})}
)

// The positions of a radius's operands.
const (
	Capacity = iota
	SquaredCutoff
	Rows
	Work
	Groups
	RunOffsets
	Centres
	Sources
	Runs
	Coordinates
	Shifts
	Tags
)

func verifyRadius(op mlir.Operation) error {
	x := op.Operands()
	return Search(x[SquaredCutoff], gftensor.TypeOf(x[Centres]).Row(), x[Sources:], func(t gftensor.Type) mlir.Type { return t.MLIR(op.Context()) })
}

// Search checks what a radius search reads: its cutoff, a point, and the arrays
// from sources on, whose types are tensors or buffers as typeOf gives them.
func Search(cutoff mlir.Value, point gftensor.Type, arrays []mlir.Value, typeOf func(gftensor.Type) mlir.Type) error {
	if len(point.Shape) != 1 || point.Shape[0] == 0 || !gftensor.Floats.Has(point.DType) {
		return errors.New("needs points that are vectors of f32 or f64")
	}
	rows := func(d gftensor.DType, shape ...int64) mlir.Type {
		return typeOf(gftensor.Type{Shape: shape, DType: d}.Rows(gftensor.Dynamic))
	}
	want := []mlir.Type{rows(gftensor.Int32), rows(gftensor.Int32, 4), rows(point.DType)}
	if len(arrays) > len(want) {
		want = append(want, rows(point.DType, point.Shape[0]), rows(gftensor.Int32))
	}
	return cmp.Or(
		check.Types("a cutoff", []mlir.Value{cutoff}, "its points take", []mlir.Type{gftensor.Type{DType: point.DType}.MLIR(cutoff.Context())}),
		check.Types("arrays", arrays, "sources, runs, coordinates, and any shifts and tags are", want),
	)
}
