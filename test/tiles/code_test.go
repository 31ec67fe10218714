package tiles

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/tritonworker"
)

func needTriton(t *testing.T) {
	t.Helper()
	if _, err := tritonworker.Find(t.Context()); errors.Is(err, tritonworker.ErrMissing) {
		t.Skip(err)
	}
}

// weightedSum runs w * x on the emulated device.
func weightedSum(t *testing.T, schedule fold.Schedule, width int) (*fold.MessagePassing, error) {
	t.Helper()
	graph, edges := graphOfDegrees(4, 0, 1, 9, 5)
	kernel := &fold.MessagePassing{Reducer: fold.Sum(), Schedule: schedule, Edge: func(src, _, edge fold.Fields) tensor { return src.Get("x").Mul(edge.Get("w")) }}
	in := fold.Inputs{Graph: graph, Src: fold.Data{"x": random(fold.Float32, 1, 4, width)}, Edge: fold.Data{"w": random(fold.Float32, 2, edges)}}
	want := must(must(kernel.Call(in)).Float64s(reference))
	got, err := must(kernel.Call(in)).Float64s(emulated)
	for i := range got {
		if !(math.Abs(got[i]-want[i]) < 1e-5) {
			t.Fatalf("element %d is %v, want %v", i, got[i], want[i])
		}
	}
	return kernel, err
}

func TestWideGathersAre128BitLoads(t *testing.T) {
	t.Parallel()
	needTriton(t)
	// Rows of 33 features are not aligned, so a wide load of them would fault.
	for width, wide := range map[int]bool{32: true, 100: true, 128: true, 33: false} {
		t.Run(fmt.Sprint(width), func(t *testing.T) {
			ptx := must(must(weightedSum(t, fold.Schedule{}, width)).Code(emulated, "ptx"))
			wantText(t, ptx, "ld.global.v4.b32", wide)
			wantText(t, ptx, "st.global.v4.b32", wide)
			wantText(t, ptx, "atom.", false)
			if wide {
				wantText(t, ptx, "bar.sync", false)
			}
		})
	}
}

func TestProductsAreFullFloat32UnlessAsked(t *testing.T) {
	t.Parallel()
	const fine = 1 + 0x1p-13
	for tf32, want := range map[bool]float64{false: 64 * fine, true: 64} {
		t.Run(fmt.Sprint("tf32=", tf32), func(t *testing.T) {
			ctx := fold.WithOptions(context.Background(), fold.Options{Backend: "native", Device: "emulated", TF32: tf32})
			x, ones := fold.Full(fold.Float32, fine, 128, 64), fold.Ones(fold.Float32, 64, 64)
			if err := fold.Realize(ctx, x, ones); err != nil {
				t.Fatal(err)
			}
			product := x.Matmul(ones)
			if got := must(product.Float64s(ctx))[0]; got != want {
				t.Errorf("the product is %v, want %v", got, want)
			}
			needTriton(t)
			wantText(t, must(product.GeneratedCode(ctx, "ptx")), "tf32", tf32)
		})
	}
}

func TestAScheduleSetsRowsAndEdges(t *testing.T) {
	t.Parallel()
	for _, schedule := range []fold.Schedule{{Tile: 1, Lanes: 1}, {Tile: 2, Lanes: 64}, {Tile: 256, Lanes: 2}} {
		explained := must(must(weightedSum(t, schedule, 40)).Explain(emulated))
		wantText(t, explained, fmt.Sprintf("rows=%d edges=%d ", schedule.Tile, schedule.Lanes), true)
	}
	_, err := weightedSum(t, fold.Schedule{Tile: 256, Lanes: 64}, 40)
	if !errors.Is(err, fold.ErrSchedule) || !strings.Contains(err.Error(), "256 rows of 64 edges are more than the 4096") {
		t.Errorf("too large a tile gives: %v", err)
	}
}
