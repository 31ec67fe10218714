package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/graphfold/graphfold/internal/compile"
)

// A row is what was measured of a workload. Times are medians, in seconds.
type row struct {
	workload
	skipped      bool
	ours, theirs float64
	// fastest names the peer, or is empty if none ran.
	fastest string
	// A cold row has neither of these.
	memory footprint
	floor  floor
}

func (r *row) setTimes(t timings) {
	r.ours = median(t.ours)
	for name, times := range t.theirs {
		if seconds := median(times); r.fastest == "" || seconds < r.theirs {
			r.fastest, r.theirs = name, seconds
		}
	}
}

func (r row) ratio() float64 { return r.theirs / r.ours }

func tableHead(l limits) string {
	cpu, bits := compile.Host()
	return fmt.Sprintf("%s, %d-bit vectors, %d threads; measured limits: %.1f GB/s of memory, %.0f GFLOP/s of FMA\n\n",
		cpu, bits, *threads, l.bytesPerSecond/1e9, l.flopsPerSecond/1e9) +
		"| workload | Graphfold, ms | fastest peer | its ms | ratio | must | aim | peak MiB, of the limit | share of the machine's limit |\n" +
		"| --- | ---: | --- | ---: | ---: | --- | --- | ---: | ---: |\n"
}

func (r row) String() string {
	if r.skipped {
		return fmt.Sprintf("| %s | | skipped: it needs %s of the public data |%s\n", r.name, r.file, strings.Repeat(" |", 6))
	}
	comparison, resources := "| | | |", "|"
	if r.fastest != "" {
		comparison = fmt.Sprintf("%s | %s | %.2f× | %s | %s", r.fastest, milliseconds(r.theirs), r.ratio(), r.verdict(r.must), r.verdict(r.aim))
	}
	if !r.cold {
		resources = fmt.Sprintf("%s | %.0f%% of %s", r.memory, 100*r.floor.seconds/r.ours, r.floor.limit)
	}
	return fmt.Sprintf("| %s | %s | %s | %s |\n", r.name, milliseconds(r.ours), comparison, resources)
}

func (r row) verdict(target float64) string {
	switch {
	case target == 0:
		return ""
	case r.ratio() < target:
		return fmt.Sprintf("%g×, missed", target)
	}
	return fmt.Sprintf("%g×, met", target)
}

func (f footprint) String() string {
	text := fmt.Sprintf("%d of %d", f.Peak/mebibyte, f.Limit/mebibyte)
	if f.Peak > f.Limit {
		text += ", over"
	}
	return text
}

// milliseconds keeps at least three digits.
func milliseconds(seconds float64) string {
	return fmt.Sprintf("%.*f", max(0, 2-int(math.Floor(math.Log10(1e3*seconds)))), 1e3*seconds)
}
