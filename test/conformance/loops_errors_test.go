package conformance

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/graphfold/graphfold/fold"
)

// checkError also asserts that the error has a line of this file.
func checkError(t *testing.T, err, kind error, words string) {
	t.Helper()
	var placed *fold.Error
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) || !errors.As(err, &placed) || filepath.Base(placed.File) != "loops_errors_test.go" {
		t.Errorf("got %v; want a %v with %q and the caller's line", err, kind, words)
	}
}

func TestMistakesInLoopBodies(t *testing.T) {
	t.Parallel()
	radius := func(ctx context.Context, x tensor) *fold.Graph {
		return must(fold.Radius(ctx, x, 0.5, fold.RadiusOptions{}))
	}
	second := func(_ any, err error) error { return err }
	variable := vector(1).Variable()
	for name, c := range map[string]struct {
		mistake func(ctx context.Context, x tensor) error
		words   string
	}{
		"reading":   {func(ctx context.Context, x tensor) error { return second(x.Sum().Item(ctx)) }, "no value to read"},
		"masking":   {func(ctx context.Context, x tensor) error { return x.Mask(ctx, x.Greater(0)).Err() }, "loop"},
		"sorting":   {func(ctx context.Context, x tensor) error { return x.Argsort(ctx, 0, false).Err() }, "loop"},
		"assigning": {func(ctx context.Context, _ tensor) error { return fold.Assign(ctx, list(variable), list(vector(2))) }, "cannot be assigned"},
		"counting":  {func(ctx context.Context, x tensor) error { return second(radius(ctx, x).CountEdges()) }, "counted"},
		"listing":   {func(ctx context.Context, x tensor) error { src, _ := radius(ctx, x).Edges(); return src.Err() }, "listed"},
		"resolving": {func(ctx context.Context, x tensor) error { rows, _ := radius(ctx, x).ResolveCSR(); return rows.Err() }, "listed"},
		"messages": {func(ctx context.Context, x tensor) error {
			return second((&fold.MessagePassing{Edge: builtInField("distance")}).Messages(fold.Inputs{Graph: radius(ctx, x)}))
		}, "listed"},
		"edge fields": {func(ctx context.Context, x tensor) error {
			return second((&fold.MessagePassing{Edge: edgeValue}).Call(fold.Inputs{Graph: radius(ctx, x), Edge: fold.Data{"x": x}}))
		}, "given fields"},
		"metric": {func(ctx context.Context, x tensor) error {
			return second(fold.Radius(ctx, x, 1, fold.RadiusOptions{Metric: builtInField("distance")}))
		}, "metric"},
		"select on a carried field": {func(ctx context.Context, x tensor) error {
			return second(fold.Radius(ctx, scattered(6, 2), 1, fold.RadiusOptions{
				Fields: fold.Data{"x": x}, Select: func(src, _, _ fold.Fields) tensor { return src.Get("x").Sum().Greater(1) },
			}))
		}, "loop"},
		"select on a carried threshold": {func(ctx context.Context, x tensor) error {
			return second(fold.Radius(ctx, scattered(6, 2), 1, fold.RadiusOptions{
				Select: func(_, _, edge fold.Fields) tensor { return edge.Get("distance").Less(x.Mean()) },
			}))
		}, "loop"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := fold.Repeat(recording, list(scattered(6, 2)), 2, func(ctx context.Context, s []tensor) ([]tensor, error) { return s, c.mistake(ctx, s[0]) })
			checkError(t, err, fold.ErrType, c.words)
		})
	}
	exactly.check(t, plainValues(variable), values{1})
}

func TestTensorsOfABodyStayInIt(t *testing.T) {
	t.Parallel()
	var leaked tensor
	var graph *fold.Graph
	x, runs := scattered(6, 2).RequiresGrad(), 0
	final := repeated(recording, list(x), 3, func(ctx context.Context, s []tensor) []tensor {
		runs++
		leaked, graph = s[0].Sin(), must(fold.Radius(ctx, s[0], 0.5, fold.RadiusOptions{}))
		return list(leaked)
	})
	_, inAnother := fold.Repeat(recording, final, 1, asStep(func(context.Context, []tensor) []tensor { return list(leaked) }))
	_, asInitial := fold.Repeat(recording, list(leaked), 1, asStep(func(_ context.Context, s []tensor) []tensor { return s }))
	out, called := (&fold.MessagePassing{Edge: copied}).Call(fold.Inputs{Graph: graph, Src: fold.Data{"x": x}})
	if called == nil {
		called = out.Realize(recording)
	}
	for name, err := range map[string]error{
		"read": leaked.Realize(recording), "added": leaked.Add(final[0]).Realize(recording), "in another loop": inAnother, "as a state": asInitial, "its graph": called,
	} {
		t.Run(name, func(t *testing.T) { checkError(t, err, fold.ErrValue, "outside") })
	}
	got := computeAll(t, native, withGradients(final[0], x)...)
	near(fold.Float64, got[0]).check(t, got[0], plainValues(x.Sin().Sin().Sin()))
	if runs != 1 {
		t.Errorf("the body ran %d times", runs)
	}
}

func TestBadIndicesInLoopsAreNamed(t *testing.T) {
	t.Parallel()
	table := vector(1, 2, 3)
	for name, use := range map[string]func(index tensor) tensor{
		"gather":      func(index tensor) tensor { return table.Gather(index) },
		"segment sum": func(index tensor) tensor { return vector(1).SegmentSum(index, 3) },
		"typed edges": func(index tensor) tensor {
			kernel := &fold.MessagePassing{Edge: func(_, _, edge fold.Fields) tensor { return table.Gather(edge.Get("kind")) }}
			return must(kernel.Call(fold.Inputs{Graph: intoRows(1, 0), Edge: fold.Data{"kind": index}}))
		},
	} {
		for _, options := range []fold.Options{native, reference} {
			parallel(t, func(t *testing.T) {
				// The index starts at 0 and moves by a stride.
				walk := func(n, stride int) tensor {
					return repeated(recording, list(vector(0), wholeNumbers([]int{0})), n, func(_ context.Context, s []tensor) []tensor {
						return list(s[0].Add(use(s[1]).Sum()), s[1].Add(counter(stride)))
					})[0]
				}
				ctx := fold.WithOptions(t.Context(), options)
				checkError(t, walk(9, 1).Realize(ctx), fold.ErrIndex, "3")
				checkError(t, walk(2, -7).Realize(ctx), fold.ErrIndex, "-7")
				checkError(t, walk(2, 4294967297).Realize(ctx), fold.ErrIndex, "4294967297")
				exactly.check(t, compute(t, options, walk(3, 1)), values{map[bool]float64{true: 3, false: 6}[name == "segment sum"]})
			}, "%s/%s", name, options.Backend)
		}
	}
}

func TestPointsThatBlowUpInALoop(t *testing.T) {
	t.Parallel()
	for _, options := range []fold.Options{native, reference} {
		final := repeated(recording, list(scattered(6, 2)), 4, func(ctx context.Context, s []tensor) []tensor {
			return list(summed(must(fold.Radius(ctx, s[0], 0.5, fold.RadiusOptions{})), copied, s[0]).Mul(math.NaN()))
		})
		checkError(t, final[0].Realize(fold.WithOptions(t.Context(), options)), fold.ErrValue, "NaN")
	}
}

func TestWhileAtItsLimit(t *testing.T) {
	t.Parallel()
	// The loop needs three steps.
	upToEight := func(ctx context.Context, x tensor, limit int, options ...fold.LoopOption) tensor {
		return must(fold.While(ctx, list(x), asCondition(func(s []tensor) tensor { return s[0].Less(8) }),
			asStep(func(_ context.Context, s []tensor) []tensor { return list(s[0].Mul(2)) }), limit, options...))[0]
	}
	for _, options := range []fold.Options{native, reference} {
		ctx, x := fold.WithOptions(t.Context(), options), vector(1).RequiresGrad()
		short := upToEight(ctx, x, 2)
		inner := repeated(ctx, list(x), 5, func(ctx context.Context, s []tensor) []tensor { return list(upToEight(ctx, s[0], 3).Div(16)) })[0]
		for _, failing := range list(short, short, upToEight(ctx, x, 0), gradientsOfSum(upToEight(ctx, x, 2), x)[0], inner) {
			checkError(t, failing.Realize(ctx), fold.ErrRuntime, "max_iterations")
		}
		exactly.check(t, compute(t, options, upToEight(ctx, x, 3)), values{8})
		exactly.check(t, compute(t, options, upToEight(ctx, vector(9), 0)), values{9})
		exactly.check(t, compute(t, options, upToEight(ctx, x, 2, fold.StopAtLimit())), values{4})
		exactly.check(t, compute(t, options, upToEight(ctx, x, 9, fold.StopAtLimit())), values{8})
	}
}

// None of these loops would end, so one that misses the cancellation runs into the tests' time limit.
func TestCancellingStopsALoop(t *testing.T) {
	t.Parallel()
	turn := func(_ context.Context, s []tensor) []tensor { return list(s[0].Cos()) }
	for name, program := range map[string]func(n int) tensor{
		"scalar": func(n int) tensor { return repeated(recording, list(vector(1).Reshape()), n, turn)[0] },
		"no kernel": func(n int) tensor {
			return stoppedAtLimit(recording, list(vector(1), vector(2)), n, func(_ context.Context, s []tensor) []tensor { return list(s[1], s[0]) })[0]
		},
		"inner": func(n int) tensor {
			return repeated(recording, list(vector(1, 2)), 2, func(ctx context.Context, s []tensor) []tensor { return countedDown(ctx, s, n, turn) })[0]
		},
		"graph": func(n int) tensor { c := diffusion(square, fold.Float64, 3); return c.f(repeated, n, c.at)[0] },
	} {
		for _, options := range []fold.Options{native, reference} {
			parallel(t, func(t *testing.T) {
				before := compute(t, options, program(3))
				ctx, cancel := context.WithCancel(fold.WithOptions(t.Context(), options))
				defer time.AfterFunc(30*time.Millisecond, cancel).Stop()
				if err := program(1 << 49).Realize(ctx); !errors.Is(err, context.Canceled) {
					t.Errorf("got %v, want the cancellation", err)
				}
				exactly.check(t, compute(t, options, program(3)), before)
			}, "%s/%s", name, options.Backend)
		}
	}
}
