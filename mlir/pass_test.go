package mlir_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/mlir"
)

func init() {
	register := func(name string, run func(first mlir.Operation) error, dependsOn ...string) {
		mlir.RegisterPass(mlir.Pass{Name: name, DependsOn: dependsOn, Run: func(op mlir.Operation, _ mlir.Options) error {
			return run(op.LookupSymbol("f").Region(0).First().First())
		}})
	}
	register("test-fail", func(op mlir.Operation) error {
		d, _ := errors.AsType[*mlir.Diagnostic](op.Errorf("is %w", errors.ErrUnsupported))
		return fmt.Errorf("lowering: %w", d.Notef(op.Next().Location(), "used here"))
	})
	register("test-panic", func(op mlir.Operation) error { return op.Region(0).Parent().Verify() })
	register("test-break", func(op mlir.Operation) error { op.SetOperands(); return nil })
	register("test-needs-absent", mlir.Operation.Verify, "absent")
}

func TestPassesByName(t *testing.T) {
	twice := function(product + "%b = toy.mul %x, %y : (f32, f32) -> f32\ntoy.print %b : f32")
	for pipeline, want := range map[string]string{
		"":                            "mul print mul print",
		"func.func(toy-lower)":        "arith.mulf print arith.mulf print",
		"toy-pipeline":                "arith.mulf print print",
		"toy-pipeline{to=arith.subf}": "arith.subf print print",
		"builtin.module(func.func(toy-lower{to=arith.addf}), cse)": "arith.addf print print",
	} {
		m := parse(t, twice)
		must(t, m.RunPipeline(pipeline))
		equal(t, outline(m), want)
	}
}

func TestPassErrors(t *testing.T) {
	for pipeline, want := range map[string]string{
		"absent":                    "'absent' does not refer to a registered pass",
		"toy-lower":                 "restricted to 'func.func'",
		"func.func(toy-lower{x=1})": "no such option x",
		"toy-pipeline{x=1}":         "no such option x",
		"toy-pipeline{to=nothing}":  "toy-pipeline: cannot lower to nothing",
		"test-fail":                 "<input>:2:6: lowering: 'toy.mul' op is unsupported operation\n<input>:3:1: note: used here",
		"test-panic":                "panic: mlir: region 0 is out of range: there are 0 (at pass_test.go:",
		"test-break":                "expects 2 operands",
		"test-needs-absent":         "depends on dialect 'absent'",
	} {
		t.Run(pipeline, func(t *testing.T) { fails(t, parse(t, function(product)).RunPipeline(pipeline), want) })
	}
	if err := parse(t, function(product)).RunPipeline("test-fail"); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("the cause is lost from %v", err)
	}
	panics(t, "taken", func() {
		mlir.RegisterPass(mlir.Pass{Name: "cse", Run: func(mlir.Operation, mlir.Options) error { return nil }})
	})
}

func TestVerifyEachCanBeOff(t *testing.T) {
	m := parse(t, function(product))
	manager, err := m.Context().NewPassManager("test-break")
	must(t, err)
	manager.VerifyEach = false
	must(t, manager.Run(m))
	fails(t, m.Verify(), "expects 2 operands")
	equal(t, manager.String(), "builtin.module(test-break)")
}

func TestOptionParsing(t *testing.T) {
	options := mlir.Options{"n": "16", "on": "true"}
	n, err := options.Int("n")
	must(t, err)
	on, err := options.Bool("on")
	must(t, err)
	equal(t, []any{n, on}, []any{16, true})
	_, err = options.Int("on")
	fails(t, err, `option on must be an integer, not "true"`)
}

func TestThreadedPasses(t *testing.T) {
	var source strings.Builder
	for i := range 32 {
		source.WriteString(strings.Replace(function(product), "@f", fmt.Sprint("@f", i), 1) + "\n")
	}
	m := parse(t, source.String())
	m.Context().SetThreaded(true)
	fails(t, m.Clone().RunPipeline("toy-pipeline{to=math.powf}"), "add it to DependsOn")
	must(t, m.RunPipeline("toy-pipeline{to=arith.addf}"))
	equal(t, strings.Count(outline(m), "arith.addf"), 32)
}
