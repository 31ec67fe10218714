package fold_test

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/nn"
	"github.com/graphfold/graphfold/fold/optim"
)

type model struct {
	Net    *nn.MLP
	Norms  map[string]*nn.LayerNorm
	Self   *model
	Buffer tensor
}

func newModel(seed uint64) *model {
	m := &model{Net: nn.NewMLP(fold.NewStream(seed), 4, 8, 4), Norms: map[string]*nn.LayerNorm{"in": nn.NewLayerNorm(4)}, Buffer: ones(1)}
	m.Self = m
	return m
}

func liveBytes() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// The tensors are small enough to live on the Go heap, where a leak of one a step would show.
func TestTrainingCompilesNothingAndKeepsNothing(t *testing.T) {
	for _, jit := range []bool{false, true} {
		m, random, graph, runs := newModel(1), fold.NewStream(2), ring(200), 0
		optimizer := must(optim.Adam(nn.Parameters(m), optim.DefaultAdam()))
		kernel := fold.MessagePassing{Edge: func(src, _, _ fold.Fields) tensor {
			return nn.Dropout(m.Net.Forward(m.Norms["in"].Forward(src.Get("x"))), 0.1, random)
		}}
		step := func(ctx context.Context, args []tensor) ([]tensor, error) {
			runs++
			loss := nn.MSE(must(kernel.Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": args[0]}})), ones(200, 4))
			return []tensor{loss}, optimizer.Step(ctx, must(fold.Grad(loss, nn.Parameters(m))))
		}
		if jitted := fold.Jit(step); jit {
			step = func(ctx context.Context, args []tensor) ([]tensor, error) { return jitted.Call(ctx, args...) }
		}
		var first, last float64
		var settled uint64
		for i := range 200 {
			if err := optimizer.SetLR(compiled, 0.03/float64(1+i/50)); err != nil {
				t.Fatal(err)
			}
			loss := must(step(compiled, []tensor{fold.Randn(fold.Float32, uint64(i), 200, 4)}))[0]
			if last = must(loss.Item(compiled)); i == 0 {
				first = last
			} else if i == 20 {
				settled = liveBytes()
			}
			for _, result := range []tensor{loss, m.Net.Layers[0].Weight} {
				if run, _ := result.Execution(); run.Backend != "cpu-llvm" || i > 0 && !run.CacheHit {
					t.Fatalf("jit %v: step %d ran as %+v", jit, i, run)
				}
			}
		}
		if grown := int64(liveBytes() - settled); grown > 200<<10 {
			t.Errorf("jit %v: 180 steps kept %d bytes", jit, grown)
		}
		if last > first/5 || jit != (runs == 1) {
			t.Errorf("jit %v: the loss went from %v to %v in %d runs of the function", jit, first, last, runs)
		}
		runtime.KeepAlive(step)
	}
}

func TestStateDict(t *testing.T) {
	from, to := newModel(1), newModel(2)
	state := nn.StateDict(from)
	want := []string{"net.layers.0.bias", "net.layers.0.weight", "net.layers.1.bias", "net.layers.1.weight", "norms.in.bias", "norms.in.weight"}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(state))); diff != "" {
		t.Error(diff)
	}
	output := func(m *model) []float64 { return must(m.Net.Forward(ones(4)).Float64s(background)) }
	if slices.Equal(output(from), output(to)) {
		t.Error("two seeds gave one model")
	}
	if err := nn.LoadStateDict(background, to, state, true); err != nil || !slices.Equal(output(from), output(to)) {
		t.Errorf("after loading: %v, %v and %v", err, output(from), output(to))
	}
}

func TestAnEmbeddedStructKeepsItsParameters(t *testing.T) {
	type head struct{ Out, hidden *nn.LayerNorm }
	outer := struct {
		*model
		head
	}{newModel(1), head{nn.NewLayerNorm(1), nn.NewLayerNorm(1)}}
	named := nn.NamedParameters(outer)
	if len(named) != 8 || named["head.out.bias"] != outer.Out.Bias || named["model.net.layers.0.bias"] != outer.Net.Layers[0].Bias {
		t.Errorf("got %q", slices.Sorted(maps.Keys(named)))
	}
	outer.Net.Activation = nil
	if err := outer.Net.Forward(ones(4)).Err(); !errors.Is(err, fold.ErrType) {
		t.Errorf("an MLP with no activation gave %v", err)
	}
}

func TestJitNoticesAReadUnderAnotherContext(t *testing.T) {
	jitted := fold.Jit(func(_ context.Context, args []tensor) ([]tensor, error) {
		doubled := args[0].Mul(2)
		return []tensor{doubled.Add(1)}, doubled.Realize(background)
	})
	for _, x := range []float64{1, 2} {
		if got := must(must(jitted.Call(background, fold.Full(fold.Float64, x)))[0].Item(background)); got != 2*x+1 || jitted.Blocker() == nil {
			t.Errorf("for %v: got %v, and the blocker %v", x, got, jitted.Blocker())
		}
	}
}

func TestAssignChangesNothingOnAnError(t *testing.T) {
	v := ones(2).Variable()
	cancelled, cancel := context.WithCancel(background)
	cancel()
	assign := func(variable, value tensor) error {
		return fold.Assign(background, []tensor{v, variable}, []tensor{v.Mul(3), value})
	}
	for kind, err := range map[error]error{
		fold.ErrValue:    assign(ones(2), ones(2)),
		fold.ErrType:     assign(v, fold.Arange(2)),
		fold.ErrIndex:    assign(v, ones(2).Gather(fold.Arange(2).Add(1))),
		context.Canceled: fold.Assign(cancelled, []tensor{v}, []tensor{v.Mul(3)}),
	} {
		if got := must(v.Float64s(background)); !errors.Is(err, kind) || !slices.Equal(got, []float64{1, 1}) {
			t.Errorf("got %v and %v, want %v and no change", err, got, kind)
		}
	}
}
