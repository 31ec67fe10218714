package gfkernel

import (
	"errors"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/dialect/internal/check"
	"github.com/graphfold/graphfold/mlir"
)

// Held returns the type of the tensor that a buffer type holds, if it holds one.
func Held(buffer mlir.Type) (gftensor.Type, bool) {
	if buffer.IsMemRef() {
		for _, d := range gftensor.DTypes() {
			if t := (gftensor.Type{Shape: buffer.Shape(), DType: d}); t.Shape.Check() == nil && t.Buffer(buffer.Context()) == buffer {
				return t, true
			}
		}
	}
	return gftensor.Type{}, false
}

var (
	anyBuffer = mlir.TypeConstraint{
		Description: "a contiguous memref of i8, i32, i64, f32 or f64 that is dynamic at most in its first size",
		Accepts:     func(t mlir.Type) bool { _, ok := Held(t); return ok },
	}
	indexBuffer = mlir.TypeConstraint{
		Description: "memref<?xi32> or memref<?xi64>",
		Accepts: func(t mlir.Type) bool {
			held, ok := Held(t)
			return ok && gftensor.IndexVector.Accepts(held.MLIR(t.Context()))
		},
	}
)

// The accesses to buffers. A bool is stored as an i8 that is 0 or 1.
var (
	Load = &mlir.OpDef{
		Name: "gf_kernel.load", Doc: "Reads one row of an input that has a dynamic count of them, or with no index a static input whole.",
		Operands: []mlir.ValueDef{{Name: "buffer", Type: anyBuffer}, {Name: "index", Type: mlir.AnyIndex, Optional: true}},
		Results:  []mlir.ValueDef{{Name: "value", Type: gftensor.StaticTensor}},
		Effects:  []mlir.Effect{{Kind: mlir.Read, On: "buffer"}}, Parents: insideLaunch,
		Verify: func(op mlir.Operation) error { return verifyAccess(op.Result(0), op.Operands()) },
	}
	Store = &mlir.OpDef{
		Name: "gf_kernel.store", Doc: "Writes the current row of an output, or in a launch of one row a static output whole.",
		Operands: []mlir.ValueDef{
			{Name: "value", Type: gftensor.StaticTensor}, {Name: "buffer", Type: anyBuffer}, {Name: "index", Type: mlir.AnyIndex, Optional: true},
		},
		Effects: []mlir.Effect{{Kind: mlir.Write, On: "buffer"}}, Parents: []string{"gf_kernel.launch"},
		Verify: func(op mlir.Operation) error { return verifyAccess(op.Operand(0), op.Operands()[1:]) },
	}
	LoadIndex = &mlir.OpDef{
		Name: "gf_kernel.load_index", Doc: "Reads one element of an input of indices.",
		Operands: []mlir.ValueDef{{Name: "buffer", Type: indexBuffer}, {Name: "index", Type: mlir.AnyIndex}},
		Results:  []mlir.ValueDef{{Name: "loaded", Type: mlir.AnyIndex}},
		Effects:  []mlir.Effect{{Kind: mlir.Read, On: "buffer"}}, Parents: insideLaunch,
	}
)

// verifyAccess checks a value against a place: a buffer and perhaps an index.
func verifyAccess(value mlir.Value, place []mlir.Value) error {
	held, _ := Held(place[0].Type())
	if indexed := len(place) > 1; indexed != held.Shape.IsDynamic() {
		return errors.New("needs an index if, and only if, its buffer has a dynamic count of rows")
	} else if indexed {
		held = held.Row()
	}
	return check.Types("a value", []mlir.Value{value}, "the buffer holds", []mlir.Type{held.MLIR(value.Context())})
}

// verifyAccesses keeps rows independent: they read inputs and write their own part of outputs.
func verifyAccesses(launch mlir.Operation) error {
	args := launch.Region(0).First().Arguments()
	firstOutput := len(args) - len(Launch.Group(launch, "outputs"))
	outputs, operands := args[firstOutput:], launch.Operands()
	for i := firstOutput; i < len(operands); i++ {
		if slices.Index(operands, operands[i]) < i {
			return errors.New("writes a buffer that is another of its operands too")
		}
	}
	count := operands[0].DefiningOp()
	oneRow := count.Is("arith.constant") && count.Attr("value").IsInt() && count.Attr("value").Int() == 1
	for _, buffer := range args {
		for _, user := range buffer.Users() {
			switch {
			case !buffer.Type().IsMemRef():
			case Store.Is(user) != slices.Contains(outputs, buffer):
				return user.Errorf("must read an input or write an output of its launch")
			case Store.Is(user) && user.NumOperands() > 2 && user.Operand(2) != args[0]:
				return user.Errorf("must write the current row")
			case Store.Is(user) && user.NumOperands() == 2 && !oneRow:
				return user.Errorf("writes an output whole, so its launch must have a constant count of one row")
			}
		}
	}
	return nil
}
