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
	held := heldTypes.Get(buffer)
	return gftensor.Type{Shape: slices.Clone(held.Shape), DType: held.DType}, held.DType != 0
}

var heldTypes = mlir.TypeMemo[gftensor.Type]{Of: func(buffer mlir.Type) gftensor.Type {
	if buffer.IsMemRef() {
		for _, d := range gftensor.DTypes() {
			if t := (gftensor.Type{Shape: buffer.Shape(), DType: d}); t.Shape.Check() == nil && t.Buffer(buffer.Context()) == buffer {
				return t
			}
		}
	}
	return gftensor.Type{}
}}

var (
	anyBuffer = mlir.TypeConstraint{
		Description: "a contiguous memref of i8, i32, i64 or floats that is dynamic at most in its first size",
		Accepts:     func(t mlir.Type) bool { _, ok := Held(t); return ok },
	}
	totalsBuffer = mlir.TypeConstraint{
		Description: "a contiguous memref of f64 with a dynamic count of rows",
		Accepts: func(t mlir.Type) bool {
			held, ok := Held(t)
			return ok && held.DType == gftensor.Float64 && held.Shape.IsDynamic()
		},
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
		Name: "gf_kernel.store", Doc: "Writes the row of an output that is the current row's or edge's, or in a launch of one row a static output whole.",
		Operands: []mlir.ValueDef{
			{Name: "value", Type: gftensor.StaticTensor}, {Name: "buffer", Type: anyBuffer}, {Name: "index", Type: mlir.AnyIndex, Optional: true},
		},
		Effects: []mlir.Effect{{Kind: mlir.Write, On: "buffer"}}, Parents: insideLaunch,
		Verify: func(op mlir.Operation) error { return verifyAccess(op.Operand(0), op.Operands()[1:]) },
	}
	Lookup = &mlir.OpDef{
		Name: "gf_kernel.lookup", Doc: "Reads the row of an input at a computed position, or zeros if it has no such row.",
		Operands: []mlir.ValueDef{{Name: "buffer", Type: anyBuffer}, {Name: "position", Type: check.Position}},
		Results:  []mlir.ValueDef{{Name: "value", Type: gftensor.StaticTensor}},
		Effects:  []mlir.Effect{{Kind: mlir.Read, On: "buffer"}}, Parents: insideLaunch,
		Verify: func(op mlir.Operation) error { return verifyAccess(op.Result(0), op.Operands()) },
	}
	Accumulate = &mlir.OpDef{
		Name: "gf_kernel.accumulate", Doc: "Adds a float value, in f64, to the current block's row of one of the totals.",
		Operands: []mlir.ValueDef{{Name: "value", Type: gftensor.StaticTensor}, {Name: "buffer", Type: totalsBuffer}},
		Effects:  []mlir.Effect{{Kind: mlir.Read, On: "buffer"}, {Kind: mlir.Write, On: "buffer"}}, Parents: insideLaunch,
		Verify: func(op mlir.Operation) error {
			value := gftensor.TypeOf(op.Operand(0))
			if held, _ := Held(op.Operand(1).Type()); !gftensor.Floats.Has(value.DType) || !slices.Equal(value.Shape, held.Shape[1:]) {
				return errors.New("needs a value of f32 or f64 in the shape of one row of its buffer")
			}
			return nil
		},
	}
	LoadClass = &mlir.OpDef{
		Name: "gf_kernel.load_class",
		Doc: "Reads the row's element of classes. From row i on, spans[i mod len(spans)] rows have the same one, so they can run in step. " +
			"A span is at least 1, and reaches no further than the next multiple of that length.",
		Operands: []mlir.ValueDef{{Name: "classes", Type: indexBuffer}, {Name: "spans", Type: indexBuffer}, {Name: "row", Type: mlir.AnyIndex}},
		Results:  []mlir.ValueDef{{Name: "class", Type: mlir.AnyIndex}},
		Effects:  []mlir.Effect{{Kind: mlir.Read, On: "classes"}, {Kind: mlir.Read, On: "spans"}}, Parents: insideLaunch[:1],
		Verify: func(op mlir.Operation) error {
			others := slices.DeleteFunc(op.Block().Operations(), func(other mlir.Operation) bool { return !other.Is(op.Name()) })
			if row := op.Operand(2); row.Block() != op.Block() || !row.IsArgument() || row.Index() != 0 || !op.Operand(1).IsArgument() || len(others) > 1 {
				return errors.New("must be the only one in its launch, and read an input at the current row")
			}
			return nil
		},
	}
	Locate = &mlir.OpDef{
		Name: "gf_kernel.locate", Doc: "Finds the row of an edge: the last one whose offset is not above it. The offsets must ascend, and have a row.",
		Operands: []mlir.ValueDef{{Name: "offsets", Type: indexBuffer}, {Name: "edge", Type: mlir.AnyIndex}},
		Results:  []mlir.ValueDef{{Name: "row", Type: mlir.AnyIndex}},
		Effects:  []mlir.Effect{{Kind: mlir.Read, On: "offsets"}}, Parents: insideLaunch[:1],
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

// follows reports whether an index is another, or comes from it by tables and additions. Those must keep them apart.
func follows(index, from mlir.Value) bool {
	op := index.DefiningOp()
	return index == from || (LoadIndex.Is(op) || op.Is("arith.addi")) &&
		slices.ContainsFunc(op.Operands(), func(v mlir.Value) bool { return follows(v, from) })
}

func isRowNumber(index, slot mlir.Value) bool {
	return index == slot || LoadIndex.Is(index.DefiningOp()) && index.DefiningOp().Operand(1) == slot
}

// HasOneRow reports whether the count of a launch's rows is the constant 1.
func HasOneRow(launch mlir.Operation) bool {
	count := launch.Operand(0).DefiningOp()
	return count.Is("arith.constant") && count.Attr("value").IsInt() && count.Attr("value").Int() == 1
}

// verifyAccesses keeps rows independent: they read inputs and write their own part of outputs.
func verifyAccesses(launch mlir.Operation) error {
	args := launch.Region(0).First().Arguments()
	firstOutput := 1 + len(Launch.Group(launch, "sizes")) + len(Launch.Group(launch, "inputs"))
	firstTotal := firstOutput + len(Launch.Group(launch, "outputs"))
	outputs, totals, operands := args[firstOutput:firstTotal], args[firstTotal:], launch.Operands()
	for i := firstOutput; i < firstTotal+len(Launch.Group(launch, "totals")); i++ {
		if slices.Index(operands, operands[i]) < i {
			return errors.New("writes a buffer that is another of its operands too")
		}
	}
	for _, buffer := range args {
		for _, user := range buffer.Users() {
			switch {
			case !buffer.Type().IsMemRef():
			case Store.Is(user) != slices.Contains(outputs, buffer):
				return user.Errorf("must read an input or write an output of its launch")
			case Accumulate.Is(user) != slices.Contains(totals, buffer):
				return user.Errorf("must be an accumulate if, and only if, its buffer is one of the totals")
			case (Store.Is(user) || Accumulate.Is(user)) && user.Block() != user.Parent().Region(0).First():
				return user.Errorf("cannot write from a combine region")
			case Store.Is(user) && IsLoop(user.Parent()):
				if user.NumOperands() < 3 || !follows(user.Operand(2), user.Block().Argument(0)) {
					return user.Errorf("must write the current edge")
				}
			case Store.Is(user) && user.NumOperands() > 2 && !isRowNumber(user.Operand(2), args[0]):
				return user.Errorf("must write the current row")
			case Store.Is(user) && user.NumOperands() == 2 && !HasOneRow(launch):
				return user.Errorf("writes an output whole, so its launch must have a constant count of one row")
			}
		}
	}
	return nil
}
