// Package tt declares the ops of Triton's dialect that kernels use, so that upstream's
// passes can merge and drop them. Their generic form is what Triton reads, and Triton checks their types.
package tt

import (
	"errors"

	"github.com/graphfold/graphfold/mlir"
)

// Dialect is the tt dialect.
var Dialect = &mlir.Dialect{
	Name: "tt", Doc: "Triton's IR: programs over tiles.", Types: []*mlir.TypeDef{PointerType},
	DependsOn: []string{"arith"},
	MaterializeConstant: func(b mlir.Builder, value mlir.Attribute, t mlir.Type) mlir.Operation {
		return b.Create(mlir.OpSpec{Name: "arith.constant", Results: []mlir.Type{t}, Attrs: map[string]mlir.Attribute{"value": value}})
	},
	Ops: []*mlir.OpDef{
		{
			Name: "tt.func", Traits: mlir.Symbol | mlir.IsolatedFromAbove, Properties: properties("function_type", "arg_attrs"),
			Regions: []mlir.RegionDef{{Name: "body", Terminator: "tt.return"}},
		},
		terminator("tt.return"), terminator("tt.reduce.return"), terminator("tt.scan.return"),
		pure("tt.get_program_id", "axis"), pure("tt.get_num_programs", "axis"), pure("tt.make_range", "start", "end"),
		moving("tt.splat"), moving("tt.broadcast"), moving("tt.expand_dims", "axis"), moving("tt.reshape"), moving("tt.trans", "order"),
		pure("tt.gather", "axis", "efficient_layout"), pure("tt.addptr"), pure("tt.bitcast"), pure("tt.dot", "inputPrecision", "maxNumImpreciseAcc"),
		pure("tt.precise_divf"), pure("tt.precise_sqrt"), pure("tt.extern_elementwise", "libname", "libpath", "symbol", "pure"),
		combining("tt.reduce", "axis"), combining("tt.scan", "axis", "reverse"),
		{
			Name: "tt.load", Operands: []mlir.ValueDef{{Name: "pointer"}, {Name: "mask", Optional: true}, {Name: "other", Optional: true}},
			Results: values("loaded"), Effects: []mlir.Effect{{Kind: mlir.Read}},
		},
		{Name: "tt.store", Operands: values("operands"), Effects: []mlir.Effect{{Kind: mlir.Write}}},
	},
}

// PointerType is written !tt.ptr<f32>.
var PointerType = &mlir.TypeDef{
	Name: "tt.ptr", Doc: "An address in the device's memory.",
	Verify: func(params []mlir.Attribute) error {
		if len(params) != 1 || !params[0].IsType() {
			return errors.New("a pointer has the type of its elements")
		}
		return nil
	},
}

// Pointer returns the type of the address of an element.
func Pointer(element mlir.Type) mlir.Type {
	return PointerType.Get(element.Context(), mlir.TypeAttr(element))
}

// Pointee undoes Pointer.
func Pointee(pointer mlir.Type) mlir.Type { return PointerType.Params(pointer)[0].TypeValue() }

func values(name string) []mlir.ValueDef { return []mlir.ValueDef{{Name: name, Variadic: true}} }

func properties(names ...string) (defs []mlir.PropertyDef) {
	for _, name := range names {
		defs = append(defs, mlir.PropertyDef{Name: name})
	}
	return defs
}

func pure(name string, attributes ...string) *mlir.OpDef {
	return &mlir.OpDef{Name: name, Operands: values("operands"), Results: values("results"), Properties: properties(attributes...), Traits: mlir.Pure}
}

// moving declares an op that only moves elements, and so leaves a constant one.
func moving(name string, attributes ...string) *mlir.OpDef {
	def := pure(name, attributes...)
	def.Fold = func(op mlir.Operation, constants []mlir.Attribute) []mlir.FoldResult {
		if len(constants) != 1 || constants[0].IsNil() || op.NumResults() != 1 || !op.Result(0).Type().IsTensor() {
			return nil
		}
		t, element := op.Result(0).Type(), constants[0]
		if element.IsSplat() {
			element = element.Splat()
		}
		if !element.IsInt() && !element.IsFloat() || element.Type() != t.Elem() {
			return nil
		}
		return []mlir.FoldResult{{Attr: mlir.SplatAttr(t, element)}}
	}
	return def
}

func terminator(name string) *mlir.OpDef {
	return &mlir.OpDef{Name: name, Operands: values("operands"), Traits: mlir.Terminator | mlir.Pure}
}

func combining(name string, attributes ...string) *mlir.OpDef {
	def := pure(name, attributes...)
	def.Regions = []mlir.RegionDef{{Name: "combine", Terminator: name + ".return"}}
	return def
}
