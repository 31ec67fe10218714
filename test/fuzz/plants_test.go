package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/testextent"
)

// A plant is a miscompilation. In a file of the compiler, the expression right, after some text, becomes wrong.
type plant struct {
	name, file, after, right, wrong string
	// failure is how what it causes must begin.
	failure string
}

var plants = []plant{
	{"short_tail", "pass/internal/cpu/piece.go", "(size-rest)*t.inner, ", "size*t.inner", "size*t.inner-min(rest, 1)", "cpu: "},
	{"slope_of_tanh", "dialect/gftensor/functions.go", "d.Sub(d.N(1), d.Mul(y, ", "y", `d.Apply("abs", y)`, "cpu: wrong value"},
	{"read_past_the_end", "pass/internal/cpu/memory.go", "b.Pick(b.Load(m.buffer, at, ", "extent", "2*extent", "cpu: crash"},
	{"short_scratch", "pass/internal/cpu/scratch.go", "gftensor.Shape{max(", "elements", "elements-1", "cpu: "},
	{"product_out_of_any_reducer", "pass/internal/transform/sink_products.go", "messages[i]) }; ", "onlyAdded(loop, i)", "true", "cpu: wrong value"},
	{"open_cutoff", "pass/internal/cpu/search.go", "near := ", "b.LessEqual", "b.Less", "cpu: wrong value"},
	{"open_cutoff_on_a_device", "internal/triton/internal/lower/items.go", "near := e.Binary(", "std.Builder.LessEqual", "std.Builder.Less", "emulated: wrong value"},
	{"no_mask_on_a_device", "internal/triton/internal/lower/memory.go", "m.Shape)), ", "e.And(m.exists, e.inside(at, m.Shape))", "m.exists", "emulated: error"},
}

const chooser = `package %s

import "os"

func planted[T any](name string, right, wrong T) T {
	if os.Getenv("GF_PLANT") == name {
		return wrong
	}
	return right
}
`

// plantedSources returns the compiler's files, by path, in which the variable GF_PLANT chooses a plant.
func plantedSources(t *testing.T) map[string]string {
	sources := map[string]string{}
	for _, p := range plants {
		path := must(filepath.Abs(filepath.Join("..", "..", p.file)))
		source, folder := string(must(os.ReadFile(path))), filepath.Dir(path)
		if n := strings.Count(source, p.after+p.right); n != 1 || sources[path] != "" {
			t.Fatalf("%s needs a file of its own that has its text once; %s has it %d times", p.name, p.file, n)
		}
		sources[path] = strings.Replace(source, p.after+p.right, fmt.Sprintf("%splanted(%q, %s, %s)", p.after, p.name, p.right, p.wrong), 1)
		sources[filepath.Join(folder, "planted.go")] = fmt.Sprintf(chooser, filepath.Base(folder))
	}
	return sources
}

// buildWith returns a fuzzer that is built as if some files had other text.
func buildWith(t *testing.T, sources map[string]string) string {
	dir, replaced := t.TempDir(), map[string]string{}
	for path, text := range sources {
		replaced[path] = filepath.Join(dir, fmt.Sprint(len(replaced), ".go"))
		must(0, os.WriteFile(replaced[path], []byte(text), 0o600))
	}
	overlay, fuzzer := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "fuzz")
	must(0, os.WriteFile(overlay, must(json.Marshal(map[string]any{"Replace": replaced})), 0o600))
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlay, "-o", fuzzer, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return fuzzer
}

var failure = regexp.MustCompile(`(?s)FAIL program (\d+) of seed 1: (.*?)\n  go run ./test/fuzz -replay '(.*?)'\n`)

// Below the extent huge this only checks that the plants still apply, since they take minutes.
func TestPlantedMiscompilationsAreCaught(t *testing.T) {
	sources := plantedSources(t)
	if !testextent.AtLeast(testextent.Huge) {
		return
	}
	fuzzer := buildWith(t, sources)
	for _, p := range plants {
		t.Run(p.name, func(t *testing.T) {
			run := exec.CommandContext(t.Context(), fuzzer, "-programs", "2000", "-failures", "1")
			run.Env = append(os.Environ(), "GF_PLANT="+p.name)
			out, err := run.CombinedOutput()
			found := failure.FindStringSubmatch(string(out))
			if err == nil || found == nil || !strings.HasPrefix(found[2], p.failure) {
				t.Fatalf("want a failure %q, got %v:\n%s", p.failure, err, out)
			}
			small := must(parseProgram(found[3]))
			t.Logf("program %s fails with %.60q, and shrinks to %s", found[1], found[2], small)
			if len(small.terms()) > 8 {
				t.Error("that is not small")
			}
			var unplanted worker
			defer unplanted.stop()
			if v := unplanted.judge(small); v.Failure != "" {
				t.Errorf("that fails without the plant too: %+v", v)
			}
		})
	}
}
