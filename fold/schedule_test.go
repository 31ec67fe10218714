package fold_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

func newPull() *fold.MessagePassing {
	return &fold.MessagePassing{Edge: func(src, _, _ fold.Fields) *fold.Tensor { return src.Get("x") }}
}

func ringInputs(t *testing.T, n int) fold.Inputs {
	g, err := fold.Regular(n, 5)
	if err != nil {
		t.Fatal(err)
	}
	return fold.Inputs{Graph: g, Src: fold.Data{"x": fold.Randn(fold.Float32, 1, n)}}
}

// tuned tunes a kernel, and returns the explanation of a call after that.
func tuned(ctx context.Context, t *testing.T, k *fold.MessagePassing, in fold.Inputs, candidates ...fold.Schedule) string {
	t.Helper()
	winner, err := k.Tune(ctx, in, candidates...)
	if err != nil || winner != k.Schedule || len(candidates) > 0 && !slices.Contains(candidates, winner) {
		t.Fatalf("Tune gave %v and the error %v, and set %v", winner, err, k.Schedule)
	}
	_, callErr := k.Call(in)
	text, err := k.Explain(ctx)
	if err := errors.Join(callErr, err); err != nil {
		t.Fatal(err)
	}
	return text
}

func TestTuningIsRememberedForTheSameSetting(t *testing.T) {
	t.Setenv("GF_CACHE", "on")
	t.Setenv("GF_CACHE_DIR", t.TempDir())
	candidates, first := []fold.Schedule{{Lanes: 2}, {Axis: "features", Prefetch: fold.Off}}, newPull()
	on := func(threads int) context.Context {
		return fold.WithOptions(t.Context(), fold.Options{Threads: threads})
	}
	tuned(on(1), t, first, ringInputs(t, 40), candidates...)
	for _, c := range []struct {
		threads, nodes, candidates int
		remembered                 bool
	}{{1, 40, 2, true}, {1, 41, 2, true}, {2, 40, 2, false}, {1, 400, 2, false}, {1, 40, 1, false}} {
		k := newPull()
		text := tuned(on(c.threads), t, k, ringInputs(t, c.nodes), candidates[:c.candidates]...)
		if strings.Contains(text, "remembered") != c.remembered || c.remembered && k.Schedule != first.Schedule {
			t.Errorf("%+v: the first winner was %v, and then:\n%s", c, first.Schedule, text)
		}
	}

	k := newPull()
	_, callErr := k.Call(ringInputs(t, 40))
	if text, err := k.Explain(on(1)); callErr != nil || err != nil || strings.Contains(text, "tuned") || strings.Contains(text, "schedule sets") {
		t.Errorf("a kernel that was not tuned has the errors %v and %v, and:\n%s", callErr, err, text)
	}
}

// The reducer is not associative, so the order of its edges shows.
func TestTuningRejectsOtherResults(t *testing.T) {
	k, in := newPull(), ringInputs(t, 40)
	k.Reducer = fold.Custom(fold.Rules{
		Commutative: true, Identity: func() []fold.Operand { return []fold.Operand{0} },
		Combine: func(left, right []*fold.Tensor) []fold.Operand { return []fold.Operand{left[0].Add(right[0]).Div(2)} },
	})
	serial := fold.Schedule{Axis: "features"}
	if text := tuned(t.Context(), t, k, in, serial, fold.Schedule{}); k.Schedule == serial || !strings.Contains(text, "1 whose results differed") {
		t.Errorf("%v won:\n%s", k.Schedule, text)
	}
	if _, err := k.Tune(t.Context(), in, serial); !errors.Is(err, fold.ErrRuntime) {
		t.Errorf("with no candidate that agrees, the error is %v", err)
	}
}

func TestAFailedTuningLeavesTheSchedule(t *testing.T) {
	k, in, before := newPull(), ringInputs(t, 40), fold.Schedule{Lanes: 4}
	k.Schedule = before
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		ctx        context.Context
		candidates []fold.Schedule
		want       error
	}{
		{cancelled, nil, context.Canceled},
		{t.Context(), []fold.Schedule{{}, {Axis: "rows"}}, fold.ErrSchedule},
		{t.Context(), []fold.Schedule{{Tile: -2}}, fold.ErrValue},
		{fold.WithOptions(t.Context(), fold.Options{Backend: "reference"}), nil, fold.ErrValue},
	} {
		if _, err := k.Tune(c.ctx, in, c.candidates...); !errors.Is(err, c.want) || k.Schedule != before {
			t.Errorf("got the error %v and the schedule %v, want %v and %v", err, k.Schedule, c.want, before)
		}
	}
}

// The two programs share their entry in the cache.
func TestAnIllegalScheduleNamesEachCallsLine(t *testing.T) {
	k, in := newPull(), ringInputs(t, 40)
	k.Schedule = fold.Schedule{Axis: "rows"}
	one, _ := k.Call(in)
	next, _ := k.Call(in)
	a, _ := errors.AsType[*fold.Error](one.Realize(t.Context()))
	b, _ := errors.AsType[*fold.Error](next.Realize(t.Context()))
	if a == nil || b == nil || b.Line != a.Line+1 {
		t.Errorf("the errors are %v and %v", a, b)
	}
}
