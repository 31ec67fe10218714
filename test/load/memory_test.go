package load

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
)

// Go and LLVM take about 2 GB of addresses before any work.
var caps = []string{"-d 700000", "-v 3000000"}

func TestAScriptGoesOnAfterMemoryRanOut(t *testing.T) {
	for i, way := range []string{"lists", "tensors", "strings", "graph", "doubling", "tolist", "broadcast"} {
		for j, ulimit := range caps {
			if j != i%2 && !huge {
				continue
			}
			t.Run(way+ulimit, func(t *testing.T) {
				out, errs, status := outputs(t, child(t, ulimit, "script", "testdata/memory.py", way))
				if status != 0 || !strings.HasPrefix(out, "MemoryError: ") || !strings.Contains(out, "ulimit "+ulimit[:2]) || !strings.HasSuffix(out, "then 192000.0\n") {
					t.Errorf("the status is %d after %q\n%s", status, out, errs)
				}
			})
		}
	}
}

// readTooMuch keeps copies of a tensor on Go's heap until one is refused.
func readTooMuch([]string) {
	x := fold.Ones(fold.Float64, 1<<22)
	var kept [][]float64
	for {
		values, err := fold.Values[float64](compiled, x)
		if err != nil {
			_, widened := x.Float64s(compiled)
			fmt.Println(len(kept) > 0, errors.Is(err, fold.ErrMemory), errors.Is(widened, fold.ErrMemory), kept[0][0], total(x))
			return
		}
		kept = append(kept, values)
	}
}

func TestValuesThatDoNotFitAreAnError(t *testing.T) {
	for _, ulimit := range caps {
		if out, errs, _ := outputs(t, child(t, ulimit, "values")); out != fmt.Sprintln(true, true, true, 1, float64(1<<22)) {
			t.Errorf("ulimit %s: it printed %q\n%s", ulimit, out, errs)
		}
	}
}
