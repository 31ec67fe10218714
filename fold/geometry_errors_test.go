package fold_test

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

type (
	options = fold.RadiusOptions
	among   = fold.Neighbours
)

func matrix(columns int, values ...float32) tensor {
	return fold.FromSlice(values, len(values)/columns, columns)
}

func labelsOf(labels ...int64) tensor { return fold.FromSlice(labels) }

var (
	threePoints = matrix(2, 0, 0, 0.5, 0, 0, 0.25)
	nan, inf    = float32(math.NaN()), float32(math.Inf(1))
)

func radius(positions tensor, cutoff float64, o options) error {
	return failure(fold.Radius(background, positions, cutoff, o))
}

func TestBadPoints(t *testing.T) {
	three, two := labelsOf(0, 0, 1), labelsOf(0, 1)
	for _, build := range []func(tensor, among) error{
		func(positions tensor, n among) error { return radius(positions, 1, options{Neighbours: n}) },
		func(positions tensor, n among) error { return failure(fold.KNN(background, positions, 1, n)) },
	} {
		checkSays(t,
			refused(build(matrix(2, 0, 0, 1, nan), among{}), fold.ErrValue, "position 1 is not finite: its coordinate 1 is NaN"),
			refused(build(threePoints, among{Candidates: matrix(2, -inf, 0)}), fold.ErrValue, "candidate 0 is not finite"),
			refused(build(nil, among{}), fold.ErrType, "nil"),
			refused(build(ones(), among{}), fold.ErrValue, "positions has shape []"),
			refused(build(ones(3), among{Candidates: ones(4)}), fold.ErrValue, "positions has shape [3]; it must be [points, dimensions]"),
			refused(build(ones(3, 0), among{}), fold.ErrValue, "positions has shape [3, 0]"),
			refused(build(threePoints, among{Candidates: ones(2, 2, 2)}), fold.ErrValue, "candidates has shape [2, 2, 2]"),
			refused(build(threePoints, among{Candidates: ones(2, 3)}), fold.ErrValue, "dimensions must agree"),
			refused(build(threePoints, among{Candidates: fold.Ones(fold.Float64, 2, 2)}), fold.ErrType, "candidates is float64"),
			refused(build(fold.Ones(fold.Complex64, 2, 2), among{}), fold.ErrType, "complex"),
			refused(build(threePoints, among{Batch: two}), fold.ErrValue, "batch has shape [2], but there are 3 positions"),
			refused(build(threePoints, among{Batch: ones(3)}), fold.ErrType, "batch must hold int32 or int64"),
			refused(build(threePoints, among{Batch: three, CandidateBatch: three}), fold.ErrValue, "pair of labels"),
			refused(build(threePoints, among{Candidates: threePoints, Batch: three}), fold.ErrValue, "pair of labels"),
			refused(build(threePoints, among{Candidates: threePoints, CandidateBatch: three}), fold.ErrValue, "pair of labels"),
			refused(build(threePoints, among{Candidates: threePoints, Batch: three, CandidateBatch: two}), fold.ErrValue, "there are 3 candidates"),
		)
	}
	check(t,
		refused(failure(fold.KNN(background, threePoints, -1, among{})), fold.ErrValue, "k must not be negative"),
		refused(failure(fold.KNN(background, threePoints, 3, among{})), fold.ErrValue, "k = 3 is too large: each position has only 2"),
		refused(failure(fold.KNN(background, threePoints, math.MaxInt, among{IncludeSelf: true})), fold.ErrValue, "has only 3"),
		refused(failure(fold.KNN(background, threePoints, 1, among{Batch: three})), fold.ErrValue, "position 2, with the batch label 1, has only 0"),
		refused(failure(fold.KNN(background, threePoints, 1, among{Candidates: ones(0, 2)})), fold.ErrValue, "has only 0"),
		refused(failure(fold.Radius(background, threePoints, -1, options{})), fold.ErrValue, "the cutoff is -1"),
		refused(failure(fold.Radius(background, threePoints, math.NaN(), options{})), fold.ErrValue, "the cutoff is NaN"),
	)
}

// checkSays is check for mistakes that a helper made.
func checkSays(t *testing.T, mistakes ...mistake) {
	t.Helper()
	for _, m := range mistakes {
		if placed := (*fold.Error)(nil); errors.As(m.err, &placed) {
			placed.Line = m.line
		}
		check(t, m)
	}
}

func TestBadCells(t *testing.T) {
	flags, batch := fold.FromSlice([]bool{true, false, true}), among{Batch: labelsOf(0, 1, 2)}
	twoCells := matrix(2, 1, 0, 0, 1).BroadcastTo(2, 2, 2)
	checkSays(t,
		refused(radius(threePoints, 1, options{Periodic: matrix(2, 1, 2, 2, 4)}), fold.ErrValue, "cell 0 is singular"),
		refused(radius(threePoints, 1, options{Periodic: fold.FromSlice([]float32{1, 0})}), fold.ErrValue, "cell 0 is singular"),
		refused(radius(threePoints, 1, options{Periodic: fold.FromSlice([]float32{1, nan})}), fold.ErrValue, "cell 0 is not finite"),
		refused(radius(threePoints, 1e6, options{Periodic: ones(2)}), fold.ErrValue, "periodic images"),
		refused(radius(threePoints, math.Inf(1), options{Periodic: ones(2)}), fold.ErrValue, "periodic images"),
		refused(radius(matrix(2, 1e30, 0), 1, options{Periodic: ones(2)}), fold.ErrValue, "cells away from its cell"),
		refused(radius(threePoints, 1, options{Periodic: ones()}), fold.ErrValue, "periodic has shape []"),
		refused(radius(threePoints, 1, options{Periodic: ones(3)}), fold.ErrValue, "it must be [2], [2, 2] or [labels, 2, 2]"),
		refused(radius(threePoints, 1, options{Periodic: ones(0, 2, 2)}), fold.ErrValue, "periodic has shape [0, 2, 2]"),
		refused(radius(threePoints, 1, options{Periodic: fold.Ones(fold.Float64, 2)}), fold.ErrType, "periodic is float64"),
		refused(radius(threePoints, 1, options{Periodic: fold.FromSlice([]bool{true, true})}), fold.ErrType, "periodic holds bools"),
		refused(radius(threePoints, 1, options{Periodic: fold.FromSlice([]float32{1, -3})}), fold.ErrValue, "periodic has -3 at position 1"),
		refused(radius(threePoints, 1, options{Periodic: ones(2), PBC: ones(2)}), fold.ErrType, "pbc must hold bools, not float32"),
		refused(radius(threePoints, 1, options{Periodic: twoCells}), fold.ErrValue, "batch must say"),
		refused(radius(threePoints, 1, options{Periodic: twoCells, Neighbours: batch}), fold.ErrValue, "label 2, which has no cell"),
		refused(radius(threePoints, 1, options{Periodic: ones(2), PBC: flags}), fold.ErrValue, "pbc has shape [3]"),
		refused(radius(threePoints, 1, options{PBC: flags}), fold.ErrValue, "periodic gives no box or cell"),
	)
}

func TestBadMetricsAndSelects(t *testing.T) {
	field := func(name string) func(_, _, edge fold.Fields) tensor {
		return func(_, _, edge fold.Fields) tensor { return edge.Get(name) }
	}
	positive := func(src, _, _ fold.Fields) tensor { return src.Get("x").Greater(0) }
	// Neither of these grows with the image along the second axis.
	unwrapped := func(src, dst, _ fold.Fields) tensor { return src.Get("position").Sub(dst.Get("position")).Norm() }
	flat := func(_, _, edge fold.Fields) tensor { return edge.Get("displacement").Index(0).Abs() }
	crowd := fold.Rand(fold.Float32, 1, 100, 2)
	checkSays(t,
		refused(radius(threePoints, 1, options{Metric: field("displacement")}), fold.ErrValue, "metric must give one value for an edge, not shape [2]"),
		refused(radius(threePoints, 1, options{Metric: positive, Fields: fold.Data{"x": ones(3)}}), fold.ErrType, "metric must give a real number, not bool"),
		refused(radius(threePoints, 0, options{Select: field("distance")}), fold.ErrType, "select must give a bool, not float32"),
		refused(radius(threePoints, 1, options{Select: func(_, _, _ fold.Fields) tensor { return nil }}), fold.ErrType, "nil"),
		refused(radius(ones(0, 2), 1, options{Select: positive}), fold.ErrField, `src has no field "x"`),
		refused(radius(threePoints, 1, options{Select: positive, Fields: fold.Data{"x": ones(2)}}), fold.ErrValue, `field "x" has shape [2]`),
		refused(radius(threePoints, 1, options{Fields: fold.Data{"x": ones(3)}}), fold.ErrType, "there is neither"),
		refused(radius(threePoints, 1, options{Select: positive, CandidateFields: fold.Data{"x": ones(3)}}), fold.ErrType, "but no candidates"),
		refused(radius(threePoints, 1, options{Metric: flat, Periodic: fold.FromSlice([]float32{1, nan})}), fold.ErrValue, "cell 0 is not finite"),
		refused(radius(threePoints, 1, options{Neighbours: among{Candidates: ones(3, 2)}, Select: positive, Fields: fold.Data{"x": ones(3)}}), fold.ErrField, `src has no field "x"`),
		refused(radius(crowd, 0.5, options{Periodic: ones(2), Metric: unwrapped}), fold.ErrValue, "the metric must grow with edge.displacement"),
		refused(radius(crowd, 0.5, options{Periodic: ones(2), Metric: flat}), fold.ErrValue, "along cell vector 1"),
		refused(radius(crowd, math.Inf(1), options{Periodic: ones(2), Metric: field("distance")}), fold.ErrValue, "periodic images"),
		refused(radius(crowd, 1e5, options{Periodic: ones(2), Metric: field("distance")}), fold.ErrValue, "periodic images"),
	)
}

func TestBadGeneratedGraphs(t *testing.T) {
	check(t,
		refused(failure(fold.Dense(-1, 2)), fold.ErrValue, "the number of sources is -1"),
		refused(failure(fold.Dense(2, math.MaxInt)), fold.ErrValue, "the number of destinations"),
		refused(failure(fold.Dense(1<<40, 1<<40)), fold.ErrValue, "more than 2^60 pairs"),
		refused(failure(fold.Triangular(-3)), fold.ErrValue, "is -3"),
		refused(failure(fold.CuSeqlens([]int{}, true)), fold.ErrValue, "offsets is empty"),
		refused(failure(fold.CuSeqlens([]int{1, 2}, true)), fold.ErrValue, "offsets has 1 at position 0"),
		refused(failure(fold.CuSeqlens([]int32{0, 3, 2}, false)), fold.ErrValue, "offsets has 2 at position 2"),
		refused(failure(fold.Regular(-1, 1)), fold.ErrValue, "n is -1"),
		refused(failure(fold.Regular(1, -1)), fold.ErrValue, "degree is -1"),
		refused(failure(fold.Regular(1<<40, 1<<40)), fold.ErrValue, "more than 2^60 edges"),
		refused(failure(fold.Cat(triangle(), nil)), fold.ErrType, "graph 1 is nil"),
		refused(failure(fold.Stencil(nil, fold.Taps{})), fold.ErrValue, "at least one axis"),
		refused(failure(fold.Stencil(make([]int, 100), fold.Taps{})), fold.ErrValue, "the grid has 100 axes"),
		refused(failure(fold.Stencil([]int{2, -1}, fold.Taps{})), fold.ErrValue, "dims has -1 at position 1"),
		refused(failure(fold.Stencil([]int{1 << 40, 1 << 40}, fold.Taps{})), fold.ErrValue, "larger than 2^47"),
		refused(failure(fold.Stencil([]int{2, 2}, fold.Offsets([]int{0, 1}, []int{1}))), fold.ErrValue, "offset 1 has 1 entries"),
		refused(failure(fold.Stencil([]int{2, 2}, fold.Taps{}, true, false, true)), fold.ErrValue, "periodic has 3 flags"),
		refused(failure(fold.Stencil([]int{2}, fold.Moore(-1, true))), fold.ErrValue, "the radius of a stencil is -1"),
		refused(failure(fold.Stencil([]int{2, 2}, fold.Moore(math.MaxInt, true))), fold.ErrValue, "offsets"),
		refused(failure(fold.Stencil([]int{2, 2, 2}, fold.VonNeumann(1000, false))), fold.ErrValue, "offsets"),
	)
}

func TestGeneratedGraphsBeyondMemory(t *testing.T) {
	huge := must(fold.Dense(1<<46, 4))
	sources, _ := huge.Edges()
	for i, err := range []error{
		failure(fold.Dense(1, 1<<46)), failure(fold.Regular(1<<10, 1<<40)), failure(fold.Stencil([]int{1 << 23, 1 << 23}, fold.Taps{})),
		sources.Err(), huge.OutDegree().Err(), failure(huge.Transpose()), failure(fold.Cat(huge, triangle())),
	} {
		if !errors.Is(err, fold.ErrMemory) {
			t.Errorf("case %d: got %v, want an ErrMemory", i, err)
		}
	}
}

func TestACancelledSearch(t *testing.T) {
	ctx, cancel := context.WithCancel(background)
	cancel()
	for _, err := range []error{failure(fold.Radius(ctx, threePoints, 1, options{})), failure(fold.KNN(ctx, threePoints, 1, among{}))} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the context's error", err)
		}
	}
}
