package main

import (
	"context"
	"os"
	"runtime"
	"slices"
	"time"
)

const (
	// sampleTime is the least that one sample takes; it has as many calls as that needs.
	sampleTime = 10 * time.Millisecond
	// A turn takes no new sample after turnTime, and a row no more than leastRounds after rowTime.
	turnTime    = time.Second
	rowTime     = 6 * time.Second
	leastRounds = 3
)

// sample returns the mean seconds of some calls.
func (in *instance) sample(ctx context.Context, calls int) (float64, error) {
	start := time.Now()
	for range calls {
		if _, err := in.call(ctx); err != nil {
			return 0, err
		}
	}
	return time.Since(start).Seconds() / float64(calls), nil
}

// turn returns the seconds a call of some samples. The first calls warm the caches, and count only if they use up the turn.
func (in *instance) turn(ctx context.Context) (times []float64, err error) {
	start, calls := time.Now(), 1
	warming, err := in.sample(ctx, calls)
	for err == nil && warming*float64(calls) < sampleTime.Seconds() {
		calls *= 2
		warming, err = in.sample(ctx, calls)
	}
	for err == nil && len(times) < *repeats && time.Since(start) < turnTime {
		var seconds float64
		seconds, err = in.sample(ctx, calls)
		times = append(times, seconds)
	}
	if len(times) == 0 {
		times = []float64{warming}
	}
	return times, err
}

// timings are seconds a call: ours, and each peer's.
type timings struct {
	ours   []float64
	theirs map[string][]float64
}

// timeWarm takes turns with the peers, if there are any, on the instance that is saved in a folder.
func (in *instance) timeWarm(ctx context.Context, others *peers, folder string) (timings, error) {
	runtime.GC() // The garbage of making the inputs is not the calls'.
	t, start := timings{theirs: map[string][]float64{}}, time.Now()
	for round := 0; round < *rounds && (round < leastRounds || time.Since(start) < rowTime); round++ {
		if others != nil {
			turn, err := others.ask(in.request(folder))
			if err != nil {
				return t, err
			}
			for name, times := range turn {
				t.theirs[name] = append(t.theirs[name], times...)
			}
		}
		if round == 0 { // The peers have loaded and compiled.
			folder, start = "", time.Now()
		}
		times, err := in.turn(ctx)
		if err != nil {
			return t, err
		}
		t.ours = append(t.ours, times...)
	}
	return t, nil
}

// timeCold times first calls, each in a new process with an empty cache. The peer, which takes many seconds, has one.
func (w workload) timeCold(folder string) (t timings, err error) {
	for range *rounds {
		seconds, err := inChild[float64](folder, "-first-of", w.name, folder)
		if err != nil {
			return t, err
		}
		t.ours = append(t.ours, seconds)
	}
	if *alone {
		return t, nil
	}
	cache, err := os.MkdirTemp(folder, "inductor")
	if err != nil {
		return t, err
	}
	others, err := startPeers(folder, "TORCHINDUCTOR_CACHE_DIR="+cache)
	if err != nil {
		return t, err
	}
	defer others.close()
	t.theirs, err = others.ask(w.request(folder))
	return t, err
}

func median(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }
