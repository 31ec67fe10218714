// Command bench times Graphfold beside its peers, on the same inputs in the
// same run, and prints a Markdown table of ratios. Start it with bench/run.
package main

import (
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
	python  = flag.String("python", "python3", "a Python that has NumPy, PyTorch and MKL")
	only    = flag.String("only", "", "run the workloads whose names match this regular expression")
	threads = flag.Int("threads", 2, "threads, for us and for the peers")
	rounds  = flag.Int("rounds", 5, "how often we and the peers take turns")
	repeats = flag.Int("repeats", 7, "timed calls in each turn")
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
	folder, err := os.MkdirTemp("", "graphfold-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()

	cpu, bits := compile.Host()
	fmt.Printf("%s, %d-bit vectors, %d threads; medians of %d calls\n\n", cpu, bits, *threads, *rounds**repeats)
	fmt.Println("| workload | Graphfold, ms | MKL, ms | torch.sparse, ms | ratio to the faster | target |\n| --- | ---: | ---: | ---: | ---: | --- |")
	ctx := fold.WithOptions(context.Background(), fold.Options{Backend: "native", Threads: *threads})
	for _, w := range workloads {
		if !chosen.MatchString(w.name) {
			continue
		}
		ours, theirs, err := measure(ctx, w, folder)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		printRow(w, ours, theirs)
	}
	return nil
}

// measure returns the median seconds of our call and of each peer's.
func measure(ctx context.Context, w workload, folder string) (ours float64, theirs map[string]float64, err error) {
	in, err := w.instantiate()
	if err != nil {
		return 0, nil, err
	}
	if err := in.save(ctx, folder); err != nil {
		return 0, nil, err
	}
	others, err := startPeers(*python, *threads)
	if err != nil {
		return 0, nil, err
	}
	defer others.close()

	var ourTimes []float64
	theirTimes := map[string][]float64{}
	for range *rounds {
		turn, err := others.ask(request{folder, w.reducer, *repeats})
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

func printRow(w workload, ours float64, theirs map[string]float64) {
	fastest := func() float64 { return slices.Min(slices.Collect(maps.Values(theirs))) }
	ratio, mkl, verdict := fastest()/ours, "", ""
	if seconds, ok := theirs["MKL"]; ok {
		mkl = fmt.Sprintf("%.2f", 1e3*seconds)
		delete(theirs, "MKL") // What is left are PyTorch's ways.
	}
	if w.target > 0 {
		verdict = fmt.Sprintf("%g×, %s", w.target, map[bool]string{true: "met", false: "missed"}[ratio >= w.target])
	}
	fmt.Printf("| %s | %.2f | %s | %.2f | %.2f× | %s |\n", w.name, 1e3*ours, mkl, 1e3*fastest(), ratio, verdict)
}
