package transform

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// The options by which a tiling learns of its device.
var (
	WarpSize    = mlir.Option{Name: "warp-size", Doc: "threads of a warp", Default: "32"}
	SharedBytes = mlir.Option{Name: "shared-bytes", Doc: "most shared memory of one program", Default: "232448"}
)

// SelectTiling gives a tiling, and a note of the reasons, to each launch that has none.
// Of a forced schedule it takes tile as the rows and lanes as the edges.
var SelectTiling = mlir.Pass{
	Name: "gf-select-kernel-tiling", Anchor: "builtin.module", Options: []mlir.Option{WarpSize, SharedBytes},
	Doc: "Choose the rows, edges, elements and warps of each launch's programs on a device",
	Run: func(module mlir.Operation, options mlir.Options) error {
		warp, warpErr := options.Int(WarpSize.Name)
		shared, sharedErr := options.Int(SharedBytes.Name)
		if warpErr != nil || sharedErr != nil || warp != 32 && warp != 64 || shared < leastShared {
			return errors.New("warp-size must be 32 or 64, and shared-bytes at least 49152")
		}
		return edit.Once(gfkernel.Launch.Name, func(launch mlir.Operation, r *mlir.Rewriter) (bool, error) {
			if !launch.Attr("tiling").IsNil() {
				return false, nil
			}
			t, reason, err := selectTiling(launch, int64(warp), int64(shared))
			if err != nil {
				return false, err
			}
			r.ModifyInPlace(launch, func() {
				launch.SetAttr("tiling", t.Attr(launch.Context()))
				edit.Note(launch, "why: %s", reason)
			})
			return true, nil
		})(module, options)
	},
}

const (
	leastShared = 48 << 10
	// sharedPerElement leaves room for the two operands of a float64 product, and for its result on the way to another layout.
	sharedPerElement = 24
	// A tile of rows aims at usualElements, so that many programs share a processor. Registers hold mostElements, or twice that around a product.
	usualElements, usualThreads, mostElements = 1024, 128, 4096
	// A tile of edges aims at one warp, with up to these for each thread. Triton spreads a warp over
	// features and rows first, so a row's edges then meet in one thread, and no step needs a barrier.
	elementsOfThread, edgesOfThread = 16, 2
	// A product's matrix is read once for the rows or edges of a tile, so it wants this many.
	leastInProduct, mostInProduct = 16, 64
	// Rows run in step, so a step should take a part of a short row or of a run of candidates. A range or a block is longer.
	leastEdges, edgesOfRow, edgesOfRange = 4, 8, 32
	// A thread takes fewer elements where they would need more than these registers in one loop, or instructions in all.
	registersOfThread, instructionsOfThread = 64, 2048
)

// powerBelow returns the greatest power of two that is not above n, or 1.
func powerBelow(n int64) int64 { return max(launches.PowerOfTwo(n+1)/2, 1) }

func selectTiling(launch mlir.Operation, warpSize, sharedBytes int64) (gfkernel.Tiling, string, error) {
	f := footprintOf(launch)
	t, perThread := gfkernel.Tiling{Elements: mostElements}, int64(elementsOfThread)
	reason := fmt.Sprintf("values that differ between rows have up to %d padded elements", f.varied)
	if f.product {
		t.Elements, reason = 2*mostElements, reason+"; a tile shares the matrices of its products"
	}
	t.Elements = min(t.Elements, powerBelow(sharedBytes/sharedPerElement))
	switch {
	case f.product && f.loops: // A thread also holds the loop's state.
		perThread /= 2
	case !f.product:
		perThread = powerBelow(min(perThread, registersOfThread*f.varied/f.registers, instructionsOfThread*f.varied/f.instructions))
	}
	members := max(min(usualElements, usualThreads*perThread)/f.varied, 1)
	switch {
	case f.product && !f.edgeProduct && len(f.folds) > 0: // Only the rows share a matrix, so there must be enough of those.
		members = min(max(t.Elements/f.carried, leastInProduct), 2*leastInProduct*leastEdges)
	case f.product && f.loops:
		members = min(max(t.Elements/f.varied, leastInProduct), mostInProduct)
	case f.product:
		members = mostInProduct
	case f.loops && !f.long:
		members = max(warpSize*min(perThread, edgesOfThread*f.varied)/f.varied, min(t.Elements/f.varied, leastEdges), 1)
	}
	limit := t.Elements / f.terms
	reason += divideTile(launch, f, min(members, limit), limit, &t)

	forced, err := gfkernel.ForcedOn(launch)
	if err != nil {
		return t, "", illegal(launch, forced, err)
	}
	if forced.Tile != 0 || forced.Lanes != 0 {
		t.Rows, t.Edges = launches.PowerOfTwo(cmp.Or(forced.Tile, t.Rows)), cmp.Or(forced.Lanes, t.Edges)
		if reason = "the kernel's schedule sets the rows by tile and the edges by lanes; " + reason; t.Rows*t.Edges > limit {
			return t, "", illegal(launch, forced, fmt.Errorf("%d rows of %d edges are more than the %d that a device can take at once", t.Rows, t.Edges, limit))
		}
	}
	busy := min(max(t.Rows*t.Edges*f.varied, f.widest), t.Elements)
	if t.Warps = min(max(busy/(warpSize*perThread), 1), 8); f.product {
		t.Warps = max(t.Warps, usualThreads/warpSize)
	}
	return t, reason, nil
}

// divideTile shares some members between rows and edges, and returns the reason. It may take more, up to a limit.
func divideTile(launch mlir.Operation, f footprint, members, limit int64, t *gfkernel.Tiling) (reason string) {
	has := func(test func(mlir.Operation) bool) bool { return len(edit.All(launch, test)) > 0 }
	least := int64(leastEdges)
	switch t.Edges = 1; {
	case len(f.folds) == 0 && f.loops:
		least, reason = 1, "; edges go in order, one of each row at a time"
	case len(f.folds) == 0:
		least = 1
	case has(gfkernel.LoadClass.Is):
		least, reason = 1, "; neighbouring rows have their sources at the same distances, so they take one edge each at a time"
	case f.long:
		t.Edges, least, reason = members, edgesOfRange, "; rows are few and long, so a program takes one"
	case has(func(op mlir.Operation) bool { return !op.Attr("shared").IsNil() }):
		t.Edges, reason = edgesOfRange, "; rows are ranges of sources"
	case has(gfkernel.Search.Is):
		t.Edges, reason = edgesOfRow, "; the edges are candidates, masked by their distance"
	case f.edgeProduct:
		t.Edges = leastInProduct
	case f.product:
		t.Edges, least = min(leastEdges, max(members/leastInProduct, 1)), 1
	case f.varied > edgesOfRow:
		t.Edges = leastEdges
	default:
		t.Edges = edgesOfRow
	}
	t.Edges = min(t.Edges, members)
	if !slices.ContainsFunc(f.folds, func(fold mlir.Operation) bool { _, ok := launches.SeparableShape(fold); return !ok }) {
		t.Edges = max(t.Edges, min(least, limit)) // Wide state then goes a part at a time.
	}
	if t.Rows = max(members/t.Edges, 1); gfkernel.HasOneRow(launch) {
		t.Rows = 1
	}
	return reason
}
