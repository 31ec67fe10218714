package transform

import (
	"errors"
	"fmt"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
)

// VectorBits is the option by which a schedule learns of its target.
var VectorBits = mlir.Option{Name: "vector-bits", Doc: "width of the target's vector registers", Default: "256"}

// SelectSchedule gives a schedule, and a note of the reasons, to each launch
// that has none. It looks at the program and the target alone, never at the
// data, so one compiled kernel serves every graph.
var SelectSchedule = mlir.Pass{
	Name: "gf-select-kernel-schedule", Anchor: "builtin.module", Options: []mlir.Option{VectorBits},
	Doc: "Choose the vector axis, unrolling, prefetching and blocking of each launch",
	Run: func(module mlir.Operation, options mlir.Options) error {
		bits, err := options.Int(VectorBits.Name)
		if err != nil || bits != 128 && bits != 256 && bits != 512 {
			return errors.New("vector-bits must be 128, 256 or 512")
		}
		return once(gfkernel.Launch.Name, func(launch mlir.Operation, r *mlir.Rewriter) (bool, error) {
			if !launch.Attr("schedule").IsNil() {
				return false, nil
			}
			r.ModifyInPlace(launch, func() { selectSchedule(launch, int64(bits)) })
			return true, nil
		})(module, options)
	},
}

const (
	// narrowElements is the most elements of a value that leave most lanes of a vector empty.
	narrowElements = 4
	// unrolledInstructions bounds the straight-line code of a stage.
	unrolledInstructions = 1024
	// foldBlock steps in float32 lose about one part in a million.
	foldBlock = 128
	// prefetchVectors of gathered rows are kept in flight: CPUs with wider vectors can wait for more.
	prefetchVectors = 128
	// streamBytes is an output that would push the inputs out of the caches.
	streamBytes = 4 << 20
)

// A profile is what a schedule is chosen from.
type profile struct {
	fold          mlir.Operation // the last one, or nil
	widest        int64          // the most elements of any value
	widestInFold  int64
	elementBytes  int64 // of the narrowest number that has most elements
	instructions  int64 // for one element of every value
	rowWork       int64
	itemWork      int64
	gatheredBytes int64 // of the rows that an edge reads through an index
}

func profileOf(launch mlir.Operation) profile {
	p := profile{elementBytes: 8}
	launch.Walk(func(op mlir.Operation) {
		if gfkernel.Fold.Is(op) {
			p.fold = op
		}
		entry, isLoad := gftensor.OpOf(op), gfkernel.Load.Is(op)
		if entry == nil && !isLoad {
			return
		}
		t, cost, inFold := gftensor.TypeOf(op.Result(0)), int64(1), gfkernel.Fold.Is(op.Parent())
		elements := t.Shape.Elements()
		if entry != nil {
			if cost = entry.Cost; entry.Kind == gftensor.Reduction {
				elements = gftensor.TypeOf(op.Operand(0)).Shape.Elements()
			}
		}
		p.widest, p.instructions = max(p.widest, elements), p.instructions+cost
		if t.DType.Bytes() == 4 {
			p.elementBytes = 4
		}
		if !inFold {
			p.rowWork += cost * elements
			return
		}
		p.widestInFold, p.itemWork = max(p.widestInFold, elements), p.itemWork+cost*elements
		if isLoad && op.NumOperands() > 1 && gfkernel.LoadIndex.Is(op.Operand(1).DefiningOp()) {
			p.gatheredBytes += elements * t.DType.Bytes()
		}
	})
	return p
}

func selectSchedule(launch mlir.Operation, vectorBits int64) {
	p := profileOf(launch)
	s := gfkernel.Schedule{Lanes: vectorBits / 8 / p.elementBytes, Stream: streamBytes}
	// Half of the registers may hold one value: AVX-512 has 32, the others 16.
	s.Unroll = min(max(vectorBits/32, 8), max(unrolledInstructions/max(p.instructions, 1), 1))
	reason := chooseAxis(launch, p, &s)

	s.Work = p.rowWork
	if !p.fold.IsNil() {
		s.Block, s.Work = foldBlock, p.itemWork+p.gatheredBytes/4+8
		if trips := p.fold.Attr("trips"); !trips.IsNil() {
			s.Work *= min(max(trips.Int(), 1), 1<<16)
		}
	}
	s.Work = min(max(s.Work, 1), 1<<40)
	if s.Axis == gfkernel.Features && p.gatheredBytes > 0 {
		s.Prefetch = min(max(prefetchVectors*vectorBits/8/p.gatheredBytes, 4), 64)
		reason += fmt.Sprintf("; an edge gathers %d bytes, which are prefetched", p.gatheredBytes)
	}
	launch.SetAttr("schedule", s.Attr(launch.Context()))
	note(launch, "why: %s", reason)
}

// chooseAxis sets the axis, and returns the reason.
func chooseAxis(launch mlir.Operation, p profile, s *gfkernel.Schedule) string {
	legal := func(axis gfkernel.Axis) bool {
		s.Axis = axis
		return s.CheckFor(launch) == nil
	}
	switch {
	case p.fold.IsNil() && p.widest <= narrowElements && legal(gfkernel.Rows):
		return "a row is too narrow to fill a vector, so rows run across the lanes"
	case !p.fold.IsNil() && p.widestInFold <= narrowElements && hasScalarState(p.fold) && legal(gfkernel.Edges):
		if !p.fold.Attr("trips").IsNil() {
			s.Lanes *= 4 // Long runs gain from several accumulators.
		}
		return "messages are scalars, so edges run across the lanes"
	}
	s.Axis = gfkernel.Features
	return fmt.Sprintf("values have up to %d elements, which run across the lanes", p.widest)
}

func hasScalarState(fold mlir.Operation) bool {
	for _, t := range gftensor.TypesOf(fold.Results()) {
		if t.Shape.Elements() > 1 {
			return false
		}
	}
	return true
}
