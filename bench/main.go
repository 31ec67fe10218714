// Command bench times Graphfold beside its peers, on the same inputs in the
// same run, and prints a Markdown table of ratios. Start it with bench/run.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"regexp"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/compile"
)

var (
	python   = flag.String("python", "python3", "a Python that has NumPy, PyTorch, PyG and MKL")
	only     = flag.String("only", "", "run the workloads whose names match this regular expression")
	threads  = flag.Int("threads", 2, "threads, for us and for the peers")
	rounds   = flag.Int("rounds", 5, "how often we and the peers take turns")
	repeats  = flag.Int("repeats", 7, "timed calls in each turn")
	alone    = flag.Bool("alone", false, "time Graphfold without the peers")
	dump     = flag.String("dump", "", "explain each program, and write its stages into this folder")
	memoryOf = flag.String("memory-of", "", "print the peak memory of this workload, and nothing else")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() error {
	chosen, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if min(*threads, *rounds, *repeats) < 1 {
		return fmt.Errorf("threads, rounds and repeats must be at least 1")
	}
	options := fold.Options{Backend: "native", Threads: *threads, DumpDir: *dump}
	if *dump != "" {
		options.Explain = os.Stderr
	}
	ctx := fold.WithOptions(context.Background(), options)
	if *memoryOf != "" {
		if i := slices.IndexFunc(workloads, func(w workload) bool { return w.name == *memoryOf }); i >= 0 {
			return printMemory(ctx, workloads[i])
		}
		return fmt.Errorf("there is no workload named %q", *memoryOf)
	}
	folder, err := os.MkdirTemp("", "graphfold-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()

	cpu, bits := compile.Host()
	fmt.Printf("%s, %d-bit vectors, %d threads; medians of %d calls\n\n", cpu, bits, *threads, *rounds**repeats)
	fmt.Println("| workload | Graphfold, ms | fastest peer | its ms | ratio | target | peak MiB, of the limit |\n| --- | ---: | --- | ---: | ---: | --- | ---: |")
	for _, w := range workloads {
		if !chosen.MatchString(w.name) {
			continue
		}
		ours, theirs, err := measure(ctx, w, folder)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		memory, err := memoryCell(w)
		if err != nil {
			return fmt.Errorf("%s: measuring memory: %w", w.name, err)
		}
		fmt.Printf("| %s | %.2f | %s | %s |\n", w.name, 1e3*ours, comparison(w, ours, theirs), memory)
	}
	return nil
}

// measure returns the median seconds of our call and of each peer's.
func measure(ctx context.Context, w workload, folder string) (ours float64, theirs map[string]float64, err error) {
	in, err := w.instantiate(ctx)
	if err != nil {
		return 0, nil, err
	}
	if *alone {
		times, err := in.seconds(ctx, *rounds**repeats)
		if err != nil {
			return 0, nil, err
		}
		return median(times), nil, nil
	}
	if err := in.save(ctx, folder); err != nil {
		return 0, nil, err
	}
	others, err := startPeers(*python, folder, *threads)
	if err != nil {
		return 0, nil, err
	}
	defer others.close()

	var ourTimes []float64
	theirTimes := map[string][]float64{}
	for range *rounds {
		turn, err := others.ask(request{folder, w.model.name, w.train, *repeats})
		if err != nil {
			return 0, nil, err
		}
		for name, times := range turn {
			theirTimes[name] = append(theirTimes[name], times...)
		}
		times, err := in.seconds(ctx, *repeats)
		if err != nil {
			return 0, nil, err
		}
		ourTimes, folder = append(ourTimes, times...), ""
	}
	theirs = map[string]float64{}
	for name, times := range theirTimes {
		theirs[name] = median(times)
	}
	return median(ourTimes), theirs, nil
}

func median(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }

// comparison returns the cells about the fastest peer.
func comparison(w workload, ours float64, theirs map[string]float64) string {
	if len(theirs) == 0 {
		return "| | |"
	}
	fastest := slices.MinFunc(slices.Collect(maps.Keys(theirs)), func(a, b string) int { return cmp.Compare(theirs[a], theirs[b]) })
	ratio, verdict := theirs[fastest]/ours, ""
	if w.target > 0 {
		verdict = fmt.Sprintf("%g×, %s", w.target, map[bool]string{true: "met", false: "missed"}[ratio >= w.target])
	}
	return fmt.Sprintf("%s | %.2f | %.2f× | %s", fastest, 1e3*theirs[fastest], ratio, verdict)
}
