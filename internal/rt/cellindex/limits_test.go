package cellindex_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/rt/emulated"
	"github.com/graphfold/graphfold/internal/rt/spatial"
	"github.com/graphfold/graphfold/internal/rt/spatial/clouds"
	"github.com/graphfold/graphfold/internal/testextent"
)

func TestAwkwardCloudsStayLinear(t *testing.T) {
	const n = 3000
	r := rand.New(rand.NewPCG(2, 3))
	draw := func(shape string, dims int) []float64 { return clouds.Draw[float64](r, shape, n, dims) }
	lastAxes := draw("uniform", 6)
	for i := range lastAxes {
		lastAxes[i] *= float64(i % 6 / 3)
	}
	for name, q := range map[string]spatial.Query[float64]{
		"outliers":      cloudQuery(draw("outliers", 3), 3, 0.05),
		"tiny cutoff":   cloudQuery(draw("flat", 3), 3, 1e-25),
		"far off":       cloudQuery(draw("offset", 3), 3, 1e-5),
		"clusters":      cloudQuery(draw("clusters", 3), 3, 0.002),
		"scales":        cloudQuery(draw("scales", 3), 3, 1e-6),
		"constant axes": cloudQuery(lastAxes, 6, 0.05),
		"periodic":      inUnitCube(cloudQuery(draw("clusters", 3), 3, 0.002)),
	} {
		device.Collect()
		before := device.Usage().Bytes
		x := must(builder.Build(t.Context(), inBuffers(q)))
		bytes := device.Usage().Bytes - before
		if edges, candidates := walk[float64](x); candidates > 60*n+10*len(edges) || bytes > 400*n {
			t.Errorf("%s: %d candidates in %d bytes for %d edges", name, candidates, bytes, len(edges))
		}
	}
}

func TestASmallBatchIsOneRun(t *testing.T) {
	q := cloudQuery(clouds.Draw[float32](rand.New(rand.NewPCG(1, 2)), "uniform", 320, 3), 3, 0.4)
	for i := range 320 {
		q.Destinations.Labels = append(q.Destinations.Labels, int64(i%20))
	}
	for slot, runs := range runsOf(must(builder.Build(t.Context(), inBuffers(q)))) {
		if len(runs) != 4 {
			t.Fatalf("slot %d has the runs %v", slot, runs)
		}
	}
}

func TestOnlyAFewNumbersReachTheHost(t *testing.T) {
	n, merges := 5000, int64(5)
	if testextent.AtLeast(testextent.CI) {
		n, merges = 40000, 6 // Total takes more than one step.
	}
	open := cloudQuery(clouds.Draw[float32](rand.New(rand.NewPCG(1, 2)), "uniform", n, 3), 3, 0.02)
	for _, c := range []struct {
		query           spatial.Query[float32]
		launches, waits int64
	}{{open, merges + 4, 1}, {inUnitCube(open), merges + 7, 2}} {
		q := inBuffers(c.query)
		first := must(builder.Build(t.Context(), q))
		before := device.Usage()
		second := must(builder.Build(t.Context(), q))
		after := device.Usage()
		got := [4]int64{after.Launches - before.Launches, after.Downloads - before.Downloads, after.DownloadedBytes - before.DownloadedBytes, after.Uploads - before.Uploads}
		if want := [4]int64{c.launches, c.waits, 16 * c.waits, 0}; got != want {
			t.Errorf("launches, downloads, their bytes and uploads are %v, not %v", got, want)
		}
		if !slices.Equal(read[int32](first.Rows), read[int32](second.Rows)) || !reflect.DeepEqual(runsOf(first), runsOf(second)) {
			t.Error("two builds differ")
		}
		if edges, _ := walk[float32](first); !slices.Equal(edges, listed(t, must(spatial.NewIndex(t.Context(), c.query)))) {
			t.Error("the host has other edges")
		}
	}
}

func TestBadInputGivesTheHostsError(t *testing.T) {
	type query = spatial.Query[float32]
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	twoCells := func(q *query) { q.Cells, q.Periodic = slices.Repeat(q.Cells, 2), slices.Repeat(q.Periodic, 2) }
	for cause, spoil := range map[string]func(q *query){
		"position 199 is not finite": func(q *query) { q.Cells, q.Periodic, q.Destinations.Coordinates[599] = nil, nil, nan },
		"candidate 0 is not finite": func(q *query) {
			q.Cells, q.Periodic, q.Sources = nil, nil, &spatial.Points[float32]{Coordinates: []float32{0, -inf, 0}}
		},
		"position 1 is not finite": func(q *query) { q.Destinations.Coordinates[5] = nan },
		"position 2 is not finite": func(q *query) { q.Destinations.Coordinates[6], q.Periodic = inf, make([]bool, 3) },
		"negative or NaN":          func(q *query) { q.Cutoff = math.NaN() },
		"cell 0 is not finite":     func(q *query) { q.Cells[7] = inf },
		"singular":                 func(q *query) { q.Cells[4] = 0 },
		"need batch labels":        twoCells,
		"cells away":               func(q *query) { q.Destinations.Coordinates[0] = 1e30 },
		"periodic images":          func(q *query) { q.Cutoff = 999.5 },
		"too far from its cell": func(q *query) {
			for i := range q.Destinations.Coordinates {
				q.Cells[0], q.Destinations.Coordinates[i] = 0.7, 1e9+1e5*float32(i)
			}
		},
		"label -1, which has no cell": func(q *query) {
			twoCells(q)
			q.Destinations.Labels = append(make([]int64, 199), -1)
		},
	} {
		q := inUnitCube(cloudQuery(make([]float32, 600), 3, 0.5))
		spoil(&q)
		_, want := spatial.NewIndex(t.Context(), q)
		_, err := builder.Build(t.Context(), inBuffers(q))
		if mistake := new(*spatial.InputError); !errors.As(err, mistake) || err.Error() != fmt.Sprint(want) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, and the host gives %v", cause, err, want)
		}
	}
	_, err := builder.Build(t.Context(), inBuffers(inUnitCube(cloudQuery(make([]float32, 3*5000), 3, 40))))
	if !strings.Contains(fmt.Sprint(err), "runs of candidates") {
		t.Errorf("half a million images for each row gave %v", err)
	}
}

func TestAFailedBuildKeepsNoMemory(t *testing.T) {
	q := inUnitCube(cloudQuery(clouds.Draw[float32](rand.New(rand.NewPCG(1, 2)), "uniform", 200, 3), 3, 0.1))
	for limit := int64(4000); ; limit += 4000 {
		small := rt.NewDevice(emulated.New(emulated.MemoryLimit(limit)))
		b, buffers := builderOn(small), inBuffers(q)
		_, err := b.Build(t.Context(), buffers)
		if err == nil && limit > 12000 {
			break
		}
		// The positions and the frame's tables stay.
		if held := small.Usage().Bytes; !errors.Is(err, rt.ErrOutOfMemory) || held > 3000 {
			t.Fatalf("with %d bytes it gave %v, and holds %d", limit, err, held)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := builder.Build(ctx, inBuffers(q)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled build gave %v", err)
	}
}
