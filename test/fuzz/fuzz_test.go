package main

import (
	"context"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/testextent"
)

func TestMain(m *testing.M) {
	serveIfWorker()
	os.Exit(m.Run())
}

func TestRandomPrograms(t *testing.T) {
	c := &campaign{seed: 1, programs: 30, workers: 2, mostFailures: 3, log: t.Output()}
	if testextent.AtLeast(testextent.CI) {
		c.programs = 100
	}
	c.run()
	if c.summarize(); c.failed > 0 || c.agreed < c.programs*9/10 || c.unjudged*50 > c.elements {
		t.Error("a program failed, or too much was discarded or left unjudged")
	}
}

func TestHardPrograms(t *testing.T) {
	var w worker
	defer w.stop()
	for line := range strings.Lines(string(must(os.ReadFile("testdata/hard.txt")))) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		if v := w.judge(must(parseProgram(line))); v.Failure != "" || v.Elements == 0 {
			t.Errorf("%s: %+v", line, v)
		}
	}
}

func TestProgramsCoverEveryOp(t *testing.T) {
	// No edge function records these.
	elsewhere := []string{"spread", "outer_sum", "resample", "known"}
	missing := slices.DeleteFunc(gftensor.Ops(), func(op *gftensor.Op) bool { return slices.Contains(elsewhere, op.Name) })
	ctx := fold.WithOptions(t.Context(), byReference)
	for i := 0; i < 3000 && len(missing) > 0; i++ {
		p := generate(1, i)[0]
		p.Order, p.Steps, p.Relation = 0, 0, relation{Kind: "csr", Nodes: 2, Degree: 1}
		if results, err := build(ctx, p); err == nil {
			text, _ := results[0].MLIR(ctx, false) // Plain data has none.
			missing = slices.DeleteFunc(missing, func(op *gftensor.Op) bool { return strings.Contains(text, "gf_tensor."+op.Name+" ") })
		}
	}
	for _, op := range missing {
		t.Errorf("no program uses gf_tensor.%s", op.Name)
	}
}

func TestAPrintedProgramIsTheSame(t *testing.T) {
	for i := range 300 {
		if p := generate(1, i)[0]; p.clone().String() != p.String() {
			t.Errorf("%s reads back as %s", p, p.clone())
		}
	}
}

func withEdge(t *testing.T, edge, data string, order int) *program {
	t.Helper()
	p, err := parseProgram(`{"W":5,"K":2,"H":2,"DType":"float32","Relation":{"Kind":"coo","Nodes":9,"Degree":3,"Hard":"duplicates"},
		"Calls":[{"Reducer":"max","Edge":["` + edge + `"]}]}`)
	if err != nil {
		t.Fatal(err)
	}
	p.Data, p.Order = data, order
	return p
}

// The oracle must see a small error, also at ties and kinks that are exact, and must excuse what rounding decides.
func TestOracle(t *testing.T) {
	for _, c := range []struct {
		edge, data string
		order      int
		off        float64
		allowed    bool
	}{
		{"mul(tanh(src.x), dst.x)", "normal", 0, 1e-7, true},
		{"mul(tanh(src.x), dst.x)", "normal", 0, 2e-5, false},
		{"mul(tanh(src.x), dst.x)", "normal", 0, math.NaN(), false},
		{"mul(tanh(src.x), dst.x)", "normal", 1, 1e-4, false},
		{"relu(sub(src.x, dst.x))", "grid", 1, 1e-4, false},
		{"of_mask(less(log(exp(src.x)), src.x))", "normal", 0, 1, true},
	} {
		p, ctx := withEdge(t, c.edge, c.data, c.order), context.Background()
		truth, got := must(newOracle(ctx, p)), must(compute(ctx, p, byReference))
		values := got[len(got)-1].values
		for e := range values {
			if values[e] < 0 && c.allowed || values[e] == 1 && c.allowed {
				continue // A row with no edge, or a mask that is set already.
			}
			values[e] += c.off
			if err := truth.check(ctx, got, new(verdict)); (err == nil) != c.allowed {
				t.Errorf("%s, order %d, with element %d off by %v: got %v", c.edge, c.order, e, c.off, err)
			}
			values[e] = truth.want[len(got)-1].values[e]
		}
	}
}

func TestACrashIsAVerdictAndTheWorkerGoesOn(t *testing.T) {
	var w worker
	defer w.stop()
	p := withEdge(t, "src.x", "grid", 0)
	broken := p.clone()
	broken.Relation.Nodes = -1 // The builder panics.
	if v := w.judge(broken); v.Failure != "reference: crash" {
		t.Errorf("got %+v, want a crash", v)
	}
	if v := w.judge(p); v.Failure != "" || v.Elements != 2*9*5 {
		t.Errorf("got %+v, want 45 elements from each back end", v)
	}
}

func TestShrinkingKeepsOnlyTheCause(t *testing.T) {
	judge := func(p *program) (v verdict) {
		if p.W >= 3 && slices.ContainsFunc(p.terms(), func(t *term) bool { return t.Op == "erf" }) {
			v.Failure = "wrong"
		}
		return v
	}
	p := withEdge(t, "add(linear(erf(mul(src.x, dst.x)), 2), exp(edge.s))", "normal", 2)
	small, _ := shrink(p, judge(p), judge)
	if want := `{"Seed":0,"DType":"float32","Data":"grid","W":3,"K":1,"H":1,"Relation":{"Kind":"csr","Nodes":1},"Calls":[{"Edge":["erf(src.x)"],"Reducer":"sum"}]}`; small.String() != want {
		t.Errorf("got %s, want %s", small, want)
	}
}
