package gfstorage

import (
	"errors"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
)

// The parts of an instance that a window can have.
const (
	RowsOfPage  = "rows"
	EdgesOfPage = "edges"
	Gathered    = "gathered"
	Totals      = "totals"
)

// paged names the ops whose regions run for each page or tile.
var paged = []string{"gf_task.pages", "gf_task.blocks"}

// Window is room for a part of an instance.
var Window = &mlir.OpDef{
	Name: "gf_storage.window",
	Doc: "Room on the host, until the end of the page or tile, for a part of an instance on disk; a transfer between the two moves that part alone. " +
		"part is the page's \"rows\" or \"edges\"; the rows \"gathered\" through a table of the page, whose indices then count in the window; " +
		"or \"totals\", which starts as zeros and is added to the instance. Without an instance it is room for the page's rows.",
	Operands: []mlir.ValueDef{
		{Name: "of", Type: rowsIn(Disk), Optional: true},
		{Name: "through", Type: IndicesIn(Host), Optional: true},
	},
	Results:    []mlir.ValueDef{{Name: "window", Type: rowsIn(Host)}},
	Properties: []mlir.PropertyDef{{Name: "part", Constraint: mlir.AnyStringAttr}},
	Effects:    []mlir.Effect{{Kind: mlir.Allocate, On: "window"}},
	Parents:    paged,
}

func init() { Window.Verify = verifyWindow }

// rowsIn accepts the instances in a space that have a dynamic count of rows.
func rowsIn(space string) mlir.TypeConstraint {
	return mlir.TypeConstraint{Description: fmt.Sprintf("an instance in the space %q with a dynamic count of rows", space), Accepts: func(t mlir.Type) bool {
		if !InstanceType.Is(t) {
			return false
		}
		held, _ := Held(t)
		_, in := Describe(t)
		return in == space && held.Shape.IsDynamic()
	}}
}

// IndicesIn accepts the instances of memref<?xi32> and memref<?xi64> in a space.
func IndicesIn(space string) mlir.TypeConstraint {
	return mlir.TypeConstraint{Description: fmt.Sprintf("an instance of indices in the space %q", space), Accepts: func(t mlir.Type) bool {
		held, _ := Held(t)
		return rowsIn(space).Accepts(t) && gftensor.IndexVector.Accepts(held.MLIR(t.Context()))
	}}
}

func verifyWindow(op mlir.Operation) error {
	of, through, part := Window.Group(op, "of"), Window.Group(op, "through"), op.Attr("part").Str()
	buffer, _ := Describe(op.Result(0).Type())
	held, _ := Held(buffer)
	switch {
	case !slices.Contains([]string{RowsOfPage, EdgesOfPage, Gathered, Totals}, part):
		return fmt.Errorf("has the part %q; it must be rows, edges, gathered or totals", part)
	case len(of) == 0 && part != RowsOfPage:
		return fmt.Errorf("needs an instance to have the part %q of", part)
	case len(of) > 0 && of[0].Type() != In(buffer, Disk):
		return errors.New("must have the buffer type of its instance")
	case len(of) > 0 && op.Parent().Contains(of[0].Block().Parent()):
		return errors.New("needs an instance from outside its page")
	case (part == Gathered) != (len(through) > 0):
		return errors.New("goes through a table if, and only if, its part is gathered")
	case part == Gathered && (!through[0].IsArgument() || through[0].Block() != op.Block()):
		return errors.New("must go through a table of its own page or tile")
	case part == Totals && held.DType != gftensor.Float64:
		return errors.New("has totals, which must be f64")
	case op.Parent().Is("gf_task.blocks") && part != Gathered && part != Totals:
		return errors.New("is in a tile, so its part must be gathered or totals")
	}
	return nil
}

// WindowOf returns the window at one end of a transfer, or nil.
func WindowOf(transfer mlir.Operation) mlir.Operation {
	for _, end := range transfer.Operands()[:2] {
		if Window.Is(end.DefiningOp()) {
			return end.DefiningOp()
		}
	}
	return mlir.Operation{}
}

// checkWindows checks that in a page, and only there, a transfer is between a window and its own instance.
func checkWindows(transfer mlir.Operation) error {
	window := WindowOf(transfer)
	switch {
	case window.IsNil() && !repeats(transfer.Parent()):
		return nil
	case window.IsNil() || window.Block() != transfer.Block() || window.NumOperands() == 0 || !slices.Contains(transfer.Operands()[:2], window.Operand(0)):
		return errors.New("is in a page, so it must be between a window of that page and the window's instance")
	case window.Attr("part").Str() == Totals && transfer.Operand(1) == window.Result(0):
		return errors.New("cannot fill a window of totals")
	}
	return nil
}
