package transform

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/launches"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/bilinear"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// VectorBits is the option by which a schedule learns of its target.
var VectorBits = mlir.Option{Name: "vector-bits", Doc: "width of the target's vector registers", Default: "256"}

// SelectSchedule gives a schedule, and a note of the reasons, to each launch
// that has none. It looks at the program, the target and the class of the graph,
// so one compiled kernel serves every graph of a class. It keeps the fields that
// are forced, and fails if they are illegal.
var SelectSchedule = mlir.Pass{
	Name: "gf-select-kernel-schedule", Anchor: "builtin.module", Options: []mlir.Option{VectorBits},
	Doc: "Choose the vector axis, unrolling, tiling, prefetching and blocking of each launch",
	Run: func(module mlir.Operation, options mlir.Options) error {
		bits, err := options.Int(VectorBits.Name)
		if err != nil || bits != 128 && bits != 256 && bits != 512 {
			return errors.New("vector-bits must be 128, 256 or 512")
		}
		return edit.Once(gfkernel.Launch.Name, func(launch mlir.Operation, r *mlir.Rewriter) (bool, error) {
			if !launch.Attr("schedule").IsNil() {
				return false, nil
			}
			s, reason, err := selectSchedule(launch, int64(bits))
			if err != nil {
				return false, err
			}
			r.ModifyInPlace(launch, func() {
				launch.SetAttr("schedule", s.Attr(launch.Context()))
				edit.Note(launch, "why: %s", reason)
			})
			return true, nil
		})(module, options)
	},
}

const (
	// narrowElements is the most elements of a value that leave most lanes of a vector empty.
	narrowElements = 4
	// cheapItem is the work of an edge that costs little more than its loop.
	cheapItem = 16
	// unrolledInstructions bounds the straight-line code of a stage.
	unrolledInstructions = 1024
	// prefetchVectors of gathered rows are kept in flight: CPUs with wider vectors can wait for more.
	prefetchVectors = 128
	// Less than prefetchedBytes an edge is gathered faster than it is asked for. Two rows of more than tiledPrefetchBytes an edge would crowd the cache.
	prefetchedBytes, tiledPrefetchBytes = 16, 1024
	// streamBytes is an output that would push the inputs out of the caches.
	streamBytes = 4 << 20
	// usualEdges stands for the length of a row where that is unknown.
	usualEdges = 16
	// A tile has up to maxTile items, and up to tileElements of its widest value.
	minTile, maxTile = 8, 64
	tileElements     = 1 << 18
	// A matrix of uncachedElements is fetched anew for each tile of rows, which is then twice as long.
	uncachedElements = 1 << 17
)

// A profile is what a schedule is chosen from.
type profile struct {
	loops        []mlir.Operation
	widest       int64 // the most elements of any value
	widestInLoop int64
	widestVaried int64 // the same for a value that is no parameter
	instructions int64 // for one element of every wide value
	rowWork      int64
	itemWork     int64
	// gathered holds the bytes of a row of each buffer that an edge reads through an index.
	gathered map[mlir.Value]int64
}

func profileOf(launch mlir.Operation) profile {
	p := profile{gathered: map[mlir.Value]int64{}}
	launch.Walk(func(op mlir.Operation) {
		if gfkernel.IsLoop(op) {
			p.loops = append(p.loops, op)
		}
		entry, isLoad := gftensor.OpOf(op), gfkernel.Load.Is(op) || gfkernel.Lookup.Is(op)
		if entry == nil && !isLoad {
			return
		}
		t := gftensor.TypeOf(op.Result(0))
		elements, work, cost := t.Shape.Elements(), t.Shape.Elements(), int64(1)
		if entry != nil {
			if work, cost = entry.Work(gftensor.TypesOf(op.Operands()), t.Shape), entry.Cost; entry.Kind == gftensor.Reduction {
				elements = gftensor.TypeOf(op.Operand(0)).Shape.Elements()
			}
		}
		if isLoad && op.NumOperands() == 1 {
			work = 0
		} else if entry != gftensor.OuterSum && entry != gftensor.SegmentSum {
			p.widestVaried = max(p.widestVaried, elements)
		}
		if p.widest = max(p.widest, elements); elements > narrowElements {
			p.instructions += cost
		}
		if !gfkernel.IsLoop(op.Parent()) {
			p.rowWork += work
			return
		}
		p.widestInLoop, p.itemWork = max(p.widestInLoop, elements), p.itemWork+work
		if !launches.GatheredThrough(op).IsNil() {
			p.gathered[op.Operand(0)] = elements * t.DType.Bytes()
		}
	})
	return p
}

// trips returns the usual length of the launch's loops, or 0 if it is unknown.
func (p profile) trips() int64 {
	if len(p.loops) == 0 || p.loops[0].Attr("trips").IsNil() {
		return 0
	}
	return min(max(p.loops[0].Attr("trips").Int(), 1), 1<<16)
}

func selectSchedule(launch mlir.Operation, vectorBits int64) (s gfkernel.Schedule, reason string, err error) {
	forced, err := gfkernel.ForcedOn(launch)
	if err != nil || forced == (gfkernel.Forced{}) {
		s, reason = chooseSchedule(launch, profileOf(launch), gfkernel.Forced{}, vectorBits)
	} else if s, reason, err = forceSchedule(launch, forced, vectorBits); err != nil {
		err = illegal(launch, forced, err)
	}
	return s, reason, err
}

// chooseSchedule returns a schedule and its reasons. Each choice follows those before it, forced or not.
func chooseSchedule(launch mlir.Operation, p profile, forced gfkernel.Forced, vectorBits int64) (gfkernel.Schedule, string) {
	s := gfkernel.Schedule{Lanes: vectorBits / 8 / launches.ElementBytes(launch), Stream: streamBytes}
	// Half of the registers may hold one value: AVX-512 has 32, the others 16.
	s.Unroll = min(max(vectorBits/32, 8), max(unrolledInstructions/max(p.instructions, 1), 1))
	lanes, reason := s.Lanes, chooseAxis(launch, p, &s)
	if forced.Axis != "" && forced.Axis != s.Axis {
		s.Lanes, reason = lanes, "by default "+reason
	}
	if s = forced.Over(s); forced.Tile == 0 {
		reason += chooseTile(launch, p, &s)
	}

	var gatheredBytes int64
	for _, bytes := range p.gathered {
		gatheredBytes += bytes
	}
	s.Work = p.rowWork
	if len(p.loops) > 0 {
		// A row's own work is spread over a usual number of edges.
		s.Block, s.Work = launches.FoldBlock, (p.itemWork+gatheredBytes/4+8)*max(p.trips(), 1)+p.rowWork/usualEdges
		if p.trips() == 0 && launch.Attr("balance").IsNil() {
			s.Work *= usualEdges
		}
	}
	s.Work = min(max(s.Work, 1), 1<<40)
	if gf.HasClass(launch, gf.IdleSources) {
		reason += "; most sources of this graph have fewer than two edges, so no work is done once per source"
	}
	switch {
	case gf.HasClass(launch, gf.NearSources) && forced.Prefetch == 0:
		reason += "; most sources of this graph lie next to those of the rows before, so none is prefetched"
	case gf.HasClass(launch, gf.ThinRanges):
		reason += "; few rows of this graph share their sources, so each takes its own"
	case s.Axis == gfkernel.Features && gatheredBytes >= prefetchedBytes && forced.Prefetch == 0:
		s.Prefetch = min(max(prefetchVectors*vectorBits/8/gatheredBytes, 4), 64)
		if s.Tile > 0 && gatheredBytes <= tiledPrefetchBytes { // The next row's first phase reads all its edges at once.
			s.Prefetch = max(s.Prefetch, 2*usualEdges)
		}
		reason += fmt.Sprintf("; an edge gathers %d bytes, which are prefetched", gatheredBytes)
	}
	return forced.Over(s), reason
}

// chooseAxis sets the axis, and returns the reason.
func chooseAxis(launch mlir.Operation, p profile, s *gfkernel.Schedule) string {
	legal := func(axis gfkernel.Axis) bool {
		s.Axis = axis
		return s.CheckFor(launch) == nil
	}
	switch {
	case slices.ContainsFunc(slices.Collect(maps.Values(bilinear.In(launch))), (*bilinear.Fold).AcrossRows):
		s.Axis = gfkernel.Features
		return "rows share their sources, so in the loop over those a tile of rows runs across the lanes, and its dots and weighted sums are matrix products"
	case len(p.loops) == 0 && p.widest <= narrowElements && legal(gfkernel.Rows):
		if len(edit.All(launch, launches.IsLongChain)) > 0 {
			s.Lanes *= 4 // The steps of several vectors then overlap.
		}
		return "a row is too narrow to fill a vector, so rows run across the lanes"
	case len(edit.All(launch, gfkernel.LoadClass.Is)) > 0 && p.widestVaried <= narrowElements && legal(gfkernel.Rows):
		if p.itemWork <= cheapItem {
			s.Lanes *= 4 // More rows share the cost of finding each source.
		}
		return "neighbouring rows have their sources at the same distances, so rows run across the lanes"
	case len(p.loops) > 0 && p.widestInLoop <= narrowElements && !slices.ContainsFunc(p.loops, needsFeatures) && legal(gfkernel.Edges):
		if p.trips() > 0 {
			s.Lanes *= 4 // Long runs gain from several accumulators.
		}
		return "messages are scalars, so edges run across the lanes"
	}
	s.Axis = gfkernel.Features
	return fmt.Sprintf("values have up to %d elements, which run across the lanes", p.widest)
}

func needsFeatures(loop mlir.Operation) bool {
	return gfkernel.Scan.Is(loop) || slices.ContainsFunc(gftensor.TypesOf(loop.Results()), func(t gftensor.Type) bool { return t.Shape.Elements() > 1 })
}

// chooseTile sets the tile, and returns the reason if there is one.
func chooseTile(launch mlir.Operation, p profile, s *gfkernel.Schedule) string {
	var gaining []mlir.Operation
	manyRows := !launch.Operand(0).DefiningOp().Is("arith.constant")
	launch.Walk(func(op mlir.Operation) {
		inBatch := s.Axis == gfkernel.Rows || s.Axis == gfkernel.Edges && (gfkernel.Fold.Is(op) || gfkernel.Fold.Is(op.Parent()))
		if launches.GainsFromTile(op, s.Lanes) && !inBatch && (gfkernel.Fold.Is(op.Parent()) || op.Parent() == launch && manyRows) {
			gaining = append(gaining, op)
		}
	})
	most := int64(maxTile)
	if len(p.loops) == 0 && p.widest >= uncachedElements {
		most *= 2
	}
	tile := min(tileElements/max(p.widestVaried, 1), most) / minTile * minTile
	if len(gaining) == 0 || tile == 0 {
		return ""
	}
	s.Tile = tile
	reason := ""
	if slices.ContainsFunc(gaining, gfkernel.Fold.Is) {
		reason = fmt.Sprintf("; tiles of %d rows share each block of sources", tile)
	}
	if names := edit.Summary(gaining); names != "" {
		reason += fmt.Sprintf("; tiles of %d rows or edges go at once through %s", tile, names)
	}
	return reason
}
