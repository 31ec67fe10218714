package transform

import (
	"fmt"

	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

const (
	// maxForcedInstructions bounds the straight-line code of a forced schedule, and so the time that LLVM takes over it.
	maxForcedInstructions = 8192
	// maxForcedElements bounds the scratch that one value takes for a tile or a batch.
	maxForcedElements = 1 << 22
)

func sameForced(a, b mlir.Operation) bool {
	return a.Attr(gfkernel.ForcedAttr) == b.Attr(gfkernel.ForcedAttr)
}

// mayShareSchedule reports whether two traversals can merge without a forced schedule reaching
// another kernel's edges, or meeting an op that makes it illegal. Rows across lanes restrict every op.
func mayShareSchedule(a, b mlir.Operation) bool {
	admits := func(forced, other mlir.Operation) bool {
		f, _ := gfkernel.ForcedOn(forced) // Selecting the schedule reports a malformed one.
		return other.Attr(gfkernel.ForcedAttr).IsNil() && f.Axis != gfkernel.Rows && gfiter.Rows.Is(other.Operand(0).DefiningOp())
	}
	return sameForced(a, b) || admits(a, b) || admits(b, a)
}

// instructions estimates the straight-line code of a launch, in the target's instructions.
func instructions(launch mlir.Operation, s gfkernel.Schedule, vectorBits int64) (n int64) {
	launch.Walk(func(op mlir.Operation) {
		entry, cost := gftensor.OpOf(op), int64(1)
		if entry == nil && !gfkernel.Load.Is(op) {
			return
		} else if entry != nil {
			cost = max(entry.Cost, 1)
		}
		t := gftensor.TypeOf(op.Result(0))
		elements, lanes := t.Shape.Elements(), s.Lanes
		vectors, perRegister := elements, vectorBits/8/max(t.DType.Bytes(), 4)
		if s.Axis == gfkernel.Features || s.Axis == gfkernel.Edges && op.Parent() == launch {
			vectors, lanes = (elements+lanes-1)/lanes, min(lanes, elements)
		} else if entry == nil {
			perRegister = 1 // Each lane loads for itself.
		}
		n += cost * min(vectors, s.Unroll) * ((lanes + perRegister - 1) / perRegister)
	})
	return n
}

// forceSchedule returns the default's choices around what is forced, or why that is illegal.
func forceSchedule(launch mlir.Operation, forced gfkernel.Forced, vectorBits int64) (gfkernel.Schedule, string, error) {
	p := profileOf(launch)
	usual, _ := chooseSchedule(launch, p, gfkernel.Forced{}, vectorBits)
	s, reason := chooseSchedule(launch, p, forced, vectorBits)
	if err := s.CheckFor(launch); err != nil {
		return s, "", fmt.Errorf("it %w", err)
	}
	limit := max(maxForcedInstructions, 2*instructions(launch, usual, vectorBits))
	for forced.Unroll == 0 && s.Unroll > 1 && instructions(launch, s, vectorBits) > limit {
		s.Unroll /= 2
	}
	if n := instructions(launch, s, vectorBits); n > limit {
		return s, "", fmt.Errorf("its code would take about %d instructions, and the limit is %d; use fewer lanes or less unrolling", n, limit)
	}
	batched := map[gfkernel.Axis]int64{gfkernel.Edges: p.widestInLoop, gfkernel.Rows: p.widestVaried}[s.Axis]
	for _, at := range []struct{ count, elements int64 }{{s.Tile, p.widestVaried}, {s.Lanes, batched}} {
		if at.count > 1 && at.count*at.elements > maxForcedElements {
			return s, "", fmt.Errorf("%d values of %d elements at once are more than the limit of %d elements", at.count, at.elements, maxForcedElements)
		}
	}
	return s, fmt.Sprintf("the kernel's schedule sets %s; %s", forced, reason), nil
}

// illegal places the error at the loop over edges, since the launch may start with another line's work.
func illegal(launch mlir.Operation, forced gfkernel.Forced, cause error) error {
	at := append(edit.All(launch, gfkernel.IsLoop), launch)[0]
	return at.Location().Errorf("%w (%s) for this kernel: %v", gfkernel.ErrIllegal, forced, cause)
}
