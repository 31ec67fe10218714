package gfkernel

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
)

// SerialTerms is the most terms that a float sum adds one after another. A longer
// sum has an order of its own, which every kernel keeps, so that a recomputed value has the same bits.
const SerialTerms = 4

// RunsInBatches reports whether an op can work on several rows or edges, one in each lane.
func RunsInBatches(op mlir.Operation) bool {
	switch entry := gftensor.OpOf(op); {
	case Accumulate.Is(op):
		return gftensor.TypeOf(op.Operand(0)).Shape.Elements() <= SerialTerms
	case entry == nil:
		return !Lookup.Is(op) && !Locate.Is(op) && (!Store.Is(op) || !IsLoop(op.Parent()))
	case entry == gftensor.ReduceSum && gftensor.TypeOf(op.Result(0)).DType.IsFloat():
		return gftensor.TypeOf(op.Operand(0)).Shape.Elements() <= SerialTerms*gftensor.TypeOf(op.Result(0)).Shape.Elements()
	default:
		return entry.Kind != gftensor.Linear && entry != gftensor.Gather && entry != gftensor.Spread && entry != gftensor.Concat
	}
}

// sameInRun reports whether an index is the same for all rows of one class.
func sameInRun(v mlir.Value) bool {
	op := v.DefiningOp()
	switch {
	case op.IsNil() && IsLoop(v.Block().Parent()):
		return sameInRun(v.Block().Parent().Operand(0)) && sameInRun(v.Block().Parent().Operand(1))
	case op.IsNil():
		return v.Index() > 0
	}
	return LoadClass.Is(op) || !slices.ContainsFunc(op.Operands(), func(x mlir.Value) bool { return !sameInRun(x) })
}

// checkAcrossRows returns an error for an op that keeps consecutive rows from running in step.
func checkAcrossRows(op mlir.Operation) error {
	switch {
	case Search.Is(op), IsLoop(op) && !sameInRun(op.Region(0).First().Argument(0)):
		return errors.New("cannot run rows across lanes, since it has a fold whose bounds differ from row to row")
	case strings.HasPrefix(op.Name(), "arith.") && !op.Is("arith.addi") && !sameInRun(op.Result(0)), Store.Is(op) && op.NumOperands() > 2 && !op.Operand(2).IsArgument():
		return errors.New("cannot run rows across lanes, since it computes indices")
	case Store.Is(op) && (op.NumOperands() < 3 || gftensor.TypeOf(op.Operand(0)).Shape.Elements() != 1):
		return errors.New("cannot run rows across lanes, since it stores other than one element a row")
	}
	return nil
}

// CheckFor returns an error if the schedule's axis is illegal for a launch.
func (s Schedule) CheckFor(launch mlir.Operation) (err error) {
	launch.Walk(func(op mlir.Operation) {
		switch acrossLanes := s.Axis == Rows || s.Axis == Edges && Fold.Is(op.Parent()); {
		case err != nil:
		case acrossLanes && (!RunsInBatches(op) || s.Axis == Edges && Accumulate.Is(op)):
			err = fmt.Errorf("cannot run %s across lanes, since it has a %s that works on one at a time", s.Axis, op.Name())
		case s.Axis == Edges && Fold.Is(op) && op.Attr("commutative").IsNil():
			err = errors.New("cannot run edges across lanes, since its fold is not commutative")
		case s.Axis == Rows:
			err = checkAcrossRows(op)
		}
	})
	return err
}
