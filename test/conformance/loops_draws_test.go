package conformance

import (
	"context"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/nn"
)

// logged returns a log with its first row dropped and another added.
func logged(log, row tensor) tensor {
	return fold.Concat(list(log.Slice(0, 1, log.Shape()[0]), row.Unsqueeze(0)), 0)
}

func checkRowsDiffer(t *testing.T, log []float64, width int) {
	t.Helper()
	rows := slices.Collect(slices.Chunk(log, width))
	for i, row := range rows {
		if k := slices.IndexFunc(rows, func(other []float64) bool { return slices.Equal(row, other) }); k != i {
			t.Errorf("rows %d and %d have the same draws: %v", k, i, row)
			return
		}
	}
}

const drawWidth = 64

// drawers multiply each element of x by a random factor.
var drawers = map[string]func(x tensor, random *fold.Stream) tensor{
	"rand":    func(x tensor, random *fold.Stream) tensor { return x.Mul(random.Rand(x.DType(), drawWidth)) },
	"randn":   func(x tensor, random *fold.Stream) tensor { return x.Mul(random.Randn(x.DType(), drawWidth)) },
	"randint": func(x tensor, random *fold.Stream) tensor { return x.Mul(random.RandInt(fold.Int32, 1, 9, drawWidth)) },
	"dropout": func(x tensor, random *fold.Stream) tensor { return nn.Dropout(x, 0.5, random) },
	"dropout on edges": func(x tensor, random *fold.Stream) tensor {
		return gathered(must(fold.Regular(drawWidth, 3)), fold.Sum(), x, func(_, dst tensor, _ fold.Fields) tensor { return nn.Dropout(dst, 0.5, random) })
	},
	"dropout on nodes": func(x tensor, random *fold.Stream) tensor {
		kernel := &fold.MessagePassing{Edge: copied, Node: func(_ fold.Fields, x tensor) tensor { return nn.Dropout(x, 0.5, random) }}
		return must(kernel.Call(fold.Inputs{Graph: must(fold.Regular(drawWidth, 1)), Src: fold.Data{"x": x}}))
	},
}

// The draws act on a tensor from outside the loop, so nothing but their seeds keeps them in it.
// That tensor is ones, so its gradient is the sum of the log if the backward pass sees the same draws.
func TestDrawsInLoops(t *testing.T) {
	t.Parallel()
	for name, draw := range drawers {
		for k, kind := range loopKinds[:2] {
			if !exhaustive && len(name)%2 != k {
				continue
			}
			program := func(outer, inner int, setting string) []tensor {
				random, x := fold.NewStream(7), data(fold.Ones(fold.Float64, drawWidth)).RequiresGrad()
				log := fold.Zeros(fold.Float64, outer*(inner+1), drawWidth)
				step := func(_ context.Context, s []tensor) []tensor { return list(logged(s[0], draw(x, random))) }
				log = kind.loop(recording, list(log), outer, func(ctx context.Context, s []tensor) []tensor {
					if inner > 0 {
						s = kind.loop(ctx, s, inner, step)
					}
					return step(ctx, s)
				})[0]
				log = fold.Concat(list(log, draw(x, random).Unsqueeze(0)), 0)
				return list(log, must(fold.Grad(log.Sum(), list(x), fold.Checkpoint(setting)))[0])
			}
			parallel(t, func(t *testing.T) {
				for _, c := range []struct {
					outer, inner int
					setting      string
				}{{17, 0, "auto"}, {5, 5, "auto"}, {10, 0, "save"}, {10, 0, "recompute"}}[:scaled(1+len(name)/16, 4)] {
					all := program(c.outer, c.inner, c.setting)
					log := compute(t, native, all[0])
					checkRowsDiffer(t, log, drawWidth)
					tolerance{1e-12, 1e-12}.check(t, compute(t, native, all[1]), plainValues(all[0].Sum(fold.Along(0))))
					tolerance{1e-12, 1e-12}.check(t, log, compute(t, reference, program(c.outer, c.inner, c.setting)[0]))
				}
			}, "%s/%s", name, kind.name)
		}
	}
}

func TestSeededDrawsInLoopsRepeat(t *testing.T) {
	t.Parallel()
	zeros := fold.Zeros(fold.Float32, 9)
	total := repeated(recording, list(zeros), 4, func(_ context.Context, s []tensor) []tensor { return list(s[0].Add(fold.Rand(fold.Float32, 3, 9))) })[0]
	tolerance{relative: 1e-6}.check(t, compute(t, native, total), plainValues(fold.Rand(fold.Float32, 3, 9).Mul(4)))
}

// The backward pass must take as many steps as the forward one did.
func TestDrawsInAConditionAreFreshAndKept(t *testing.T) {
	t.Parallel()
	counts := map[float64]bool{}
	for seed := range uint64(12) {
		random, x := fold.NewStream(seed), vector(1).RequiresGrad()
		sum := must(fold.While(recording, list(vector(0)), asCondition(func([]tensor) tensor { return random.Bernoulli(0.9) }),
			asStep(func(_ context.Context, s []tensor) []tensor { return list(s[0].Add(x)) }), 1000))[0]
		steps := compute(t, native, sum)
		exactly.check(t, compute(t, native, gradientsOfSum(sum, x)[0]), steps)
		counts[steps[0]] = true
	}
	if len(counts) < 4 {
		t.Errorf("twelve seeds give only these counts of steps: %v", counts)
	}
}

func TestLoopsInsideJit(t *testing.T) {
	t.Parallel()
	for _, kind := range loopKinds[:2] {
		parallel(t, func(t *testing.T) {
			const steps = 5
			random, rate, recorded := fold.NewStream(1), vector(0.5).RequiresGrad(), 0
			jitted := fold.Jit(func(ctx context.Context, args []tensor) ([]tensor, error) {
				recorded++
				s := kind.loop(ctx, list(args[0], fold.Zeros(fold.Float32, steps, drawWidth)), steps, func(_ context.Context, s []tensor) []tensor {
					return list(s[0].Add(rate.Mul(args[1])), logged(s[1], random.Rand(fold.Float32, drawWidth)))
				})
				slope := gradientsOfSum(s[0], rate)
				return append(s, slope...), fold.Assign(ctx, list(rate), list(rate.Add(1)))
			})
			var log []float64
			for call := range 4 {
				x := float64(call + 1)
				got := computeAll(t, native, must(jitted.Call(recording, vector(float32(x)), vector(float32(2*x))))...)
				exactly.check(t, append(got[0], got[2]...), values{x + steps*(x-0.5)*2*x, steps * 2 * x})
				log = append(log, got[1]...)
			}
			checkRowsDiffer(t, log, drawWidth)
			if recorded != 1 || jitted.Blocker() != nil {
				t.Errorf("the function ran %d times: %v", recorded, jitted.Blocker())
			}
		}, "%s", kind.name)
	}
}

func TestJitWithLoopsHasGradients(t *testing.T) {
	at := normals(fold.Float64, []int{4}, []int{4})
	bend := func(_ context.Context, x []tensor) []tensor { return list(x[0].Mul(x[1]).Sin().Add(0.5), x[1]) }
	shared := fold.Jit(asStep(bend))
	checkLoops(t, []int{5, 0, 2},
		loopCase{name: "Jit in a loop", at: at, f: func(loop looper, n int, v []tensor) []tensor {
			jitted := fold.Jit(asStep(bend))
			inside := loop(recording, v[:1], n, func(ctx context.Context, s []tensor) []tensor {
				return must(jitted.Call(ctx, must(jitted.Call(ctx, s[0], v[1]))...))[:1]
			})
			return must(jitted.Call(recording, inside[0], v[1]))[:1]
		}},
		loopCase{name: "a loop in Jit, replayed", at: at, f: func(loop looper, n int, v []tensor) []tensor {
			jitted := fold.Jit(asStep(func(ctx context.Context, x []tensor) []tensor { return loop(ctx, x, n, bend) }))
			return must(jitted.Call(recording, v[1], must(jitted.Call(recording, v...))[0]))[:1]
		}},
		loopCase{name: "one Jit in many loops", at: at, f: func(loop looper, n int, v []tensor) []tensor {
			return loop(recording, v, n, func(ctx context.Context, s []tensor) []tensor { return must(shared.Call(ctx, s...)) })
		}},
	)
}

func TestJitInsideALoopDrawsAfresh(t *testing.T) {
	t.Parallel()
	random := fold.NewStream(2)
	jitted := fold.Jit(asStep(func(_ context.Context, s []tensor) []tensor {
		return list(logged(s[0], random.Rand(fold.Float32, drawWidth)))
	}))
	log := must(jitted.Call(recording, fold.Zeros(fold.Float32, 13, drawWidth)))
	for range 2 {
		log = repeated(recording, log, 3, func(ctx context.Context, s []tensor) []tensor {
			return must(jitted.Call(ctx, must(jitted.Call(ctx, s...))...))
		})
	}
	checkRowsDiffer(t, compute(t, native, log[0]), drawWidth)
}
