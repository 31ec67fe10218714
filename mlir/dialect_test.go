package mlir_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/internal/toy"
)

func formatSample(t *testing.T) string {
	text, err := os.ReadFile("testdata/format.mlir")
	must(t, err)
	return string(text)
}

func TestRoundTrip(t *testing.T) {
	want := formatSample(t)
	m := parse(t, want)
	for form, source := range map[string]string{
		"custom":    m.String(),
		"generic":   m.Print(mlir.PrintOptions{Generic: true}),
		"locations": m.Print(mlir.PrintOptions{Locations: true}),
		"bytecode":  string(m.Bytecode()),
		"clone":     m.Clone().String(),
	} {
		t.Run(form, func(t *testing.T) { equal(t, parse(t, source).String(), want) })
	}
}

func TestUpstreamPassesRespectDeclarations(t *testing.T) {
	const (
		mul   = "%a = toy.mul %x, %y : (f32, f32) -> f32\n"
		use   = "toy.print %a, %b : f32, f32\n"
		loadA = "%a = toy.load %n : (index) -> f32\n"
		loadB = "%b = toy.load %n : (index) -> f32\n"
		store = "toy.store %x, %n : f32, index\n"
		one   = "%c = toy.constant {value = 1.0 : f32} : () -> f32\n"
		apply = "toy.apply %x {reducers = [@used]} : (f32) -> () edge { toy.yield }"
	)
	loop := func(body string) string { return function("scf.for %i = %n to %n step %n {\n" + body + "}") }
	for _, test := range []struct{ name, passes, source, want string }{
		{"Pure is merged", "cse", function(mul + "%b = toy.mul %x, %y : (f32, f32) -> f32\n" + use), "mul print"},
		{"Pure is erased", "canonicalize", function(mul), ""},
		{"Pure is hoisted", "loop-invariant-code-motion", loop(mul + "toy.print %a : f32\n"), "mul scf.for print scf.yield"},
		{"properties differ", "cse", function(mul + `%b = toy.mul %x, %y {tag = #toy.tag<"t">} : (f32, f32) -> f32` + "\n" + use), "mul mul print"},
		{"Commutative", "canonicalize", function(one + "%a = toy.mul %c, %x : (f32, f32) -> f32\ntoy.print %a : f32"), "print"},
		{"ConstantLike", "canonicalize", function("toy.print()\n" + one + "toy.print %c : f32"), "constant print print"},
		{"canonicalization pattern", "canonicalize", function("%a = toy.neg %x : (f32) -> f32\n%b = toy.neg %a : (f32) -> f32\ntoy.print %b : f32"), "print"},
		{"RecursiveEffects, pure body", "canonicalize", function("toy.scope : () -> () body { toy.yield }"), ""},
		{"RecursiveEffects, writing body", "canonicalize", function("toy.scope : () -> () body {\n" + store + "toy.yield }"), "scope store yield"},
		{"reads are merged", "cse", function(loadA + loadB + use), "load print"},
		{"a write parts reads", "cse", function(loadA + store + loadB + use), "load store load print"},
		{"a read is not hoisted", "loop-invariant-code-motion", loop(loadA + store), "scf.for load store scf.yield"},
		{"an unused allocation is erased", "canonicalize", function("%a = toy.alloc : () -> index"), ""},
		{"allocations are not merged", "cse", function("%a = toy.alloc : () -> f32\n%b = toy.alloc : () -> f32\n" + use), "alloc alloc print"},
		{"a free stays", "canonicalize", function("toy.free %n : index"), "free"},
		{"Symbol", "symbol-dce", "toy.reducer private @used\ntoy.reducer private @dead\ntoy.reducer @open\n" + function(apply), "reducer reducer apply yield"},
		{"SymbolTable and NoTerminator", "symbol-dce", "toy.table body { toy.reducer private @dead\ntoy.reducer @open }", "table reducer"},
	} {
		t.Run(test.name, func(t *testing.T) {
			m := parse(t, test.source)
			must(t, m.RunPipeline(test.passes))
			equal(t, outline(m), test.want)
		})
	}
}

func TestFoldMaterializesConstant(t *testing.T) {
	m := parse(t, function("%c = toy.constant {value = 3.0 : f32} : () -> f32\n%a = toy.mul %c, %c : (f32, f32) -> f32\ntoy.print %a : f32"))
	must(t, m.RunPipeline("canonicalize"))
	equal(t, outline(m), "constant print")
	equal(t, find(m, "toy.constant").Attr("value").Float(), 9)
}

func TestInvalidIR(t *testing.T) {
	const edge = ` ({ toy.yield }, {}) : (f32) -> ()`
	for _, test := range [][2]string{
		{"toy.scope : () -> () body { toy.yield\ntoy.yield }", "must be the last operation"},
		{"toy.scope : () -> () body { toy.print() }", "region 'body' must end with toy.yield"},
		{"toy.scope : () -> ()", "region 'body' must have one block, but has 0"},
		{`"toy.scope"() : () -> ()`, "expects 1 region, but has 0"},
		{"toy.table body { toy.yield }", "must be directly inside toy.apply or"},
		{"toy.table body { toy.reducer @r identity { toy.print() } }", "block with no terminator"},
		{"toy.table body { toy.reducer @r\ntoy.reducer @r }", "redefinition of symbol"},
		{`toy.table body { "toy.reducer"() ({}, {}) : () -> () }`, "requires property 'sym_name'"},
		{"toy.apply %x {reducers = []} : (f32) -> () edge { toy.yield %y : f32 }", "using value defined outside the region"},
		{"toy.apply %x {reducers = [@f]} : (f32) -> () edge { toy.yield }", "names @f, which is not a reducer"},
		{"toy.apply %x {reducers = [1]} : (f32) -> () edge { toy.yield }", "each element is a symbol reference"},
		{"toy.apply %x bias(%x, %x) {reducers = []} : (f32, f32, f32) -> () edge { toy.yield }", "at most one operand 'bias'"},
		{`"toy.apply"(%x) <{reducers = []}>` + edge, "requires property 'operandSegmentSizes'"},
		{`"toy.apply"(%x) <{reducers = [], operandSegmentSizes = array<i32: 1, 2, -2, 0>}>` + edge, "has 1 operands, but"},
		{"%a = toy.mul %x : (f32) -> f32", "expects 2 operands, but has 1"},
		{"%a = toy.mul %x, %n : (f32, index) -> f32", "operand 'b' must be a float, but is index"},
		{"toy.mul %x, %y : (f32, f32) -> ()", "expects 1 result, but has 0"},
		{"%a = toy.constant : () -> f32", "requires property 'value'"},
		{`%a = "toy.constant"() <{valeu = 1.0}> : () -> f32`, `unknown property "valeu"`},
		{`"toy.print"() <{a = 1}> : () -> ()`, "property"},
		{"%a = toy.alloc : () -> !toy.box<1>", "toy.box: needs one type"},
		{"%a = toy.alloc : () -> !toy.token<1>", "toy.token takes no parameters"},
		{"%a = toy.alloc : () -> !toy.crate", "unknown type 'crate'"},
		{"toy.print() {a = #toy.tag}", "toy.tag: panic: runtime error: index out of range"},
		{`"toy.absent"() : () -> ()`, "unregistered operation 'toy.absent'"},
	} {
		t.Run(test[1], func(t *testing.T) {
			_, err := newContext(t).Parse(function(test[0]))
			fails(t, err, test[1])
		})
	}
}

func TestVerifierErrorIsTyped(t *testing.T) {
	_, err := newContext(t).ParseNamed("in.mlir", function(`%a = toy.faulty {mode = "refuse"} : () -> f32`))
	d, ok := errors.AsType[*mlir.Diagnostic](err)
	if !ok || !errors.Is(err, toy.ErrRefused) {
		t.Fatalf("got %#v", err)
	}
	equal(t, []any{d.File, d.Line, d.Column, d.Message}, []any{"in.mlir", 2, 6, "'toy.faulty' op is refused"})
}

func TestPanicBecomesDiagnostic(t *testing.T) {
	for _, mode := range []string{"verify", "symbols", "fold", "canonicalize"} {
		t.Run(mode, func(t *testing.T) {
			m, err := newContext(t).Parse(function(`%a = toy.faulty {mode = "` + mode + `"} : () -> f32`))
			if err == nil {
				err = m.RunPipeline("canonicalize")
			}
			fails(t, err, "<input>:2:6: 'toy.faulty' op panic: runtime error: invalid memory address or nil pointer dereference (at toy.go:")
		})
	}
}

func TestOperandGroups(t *testing.T) {
	m := parse(t, function(""))
	ctx, entry := m.Context(), find(m, "func.func").Region(0).First()
	x, y := entry.Argument(0), entry.Argument(1)
	b := m.Builder().AtStart(entry)
	op := toy.Apply.Create(b, mlir.Groups{"graph": {x}, "dst": {y, x}}, nil, map[string]mlir.Attribute{"reducers": ctx.ArrayAttr()})
	b.AtEnd(toy.Apply.Region(op, "edge").AddBlock()).Create(mlir.OpSpec{Name: "toy.yield"})
	must(t, m.Verify())
	contains(t, m.String(), "toy.apply %arg0 dst(%arg1, %arg0) {reducers = []}")
	if dst := toy.Apply.Group(op, "dst"); len(dst) != 2 || dst[0] != y || dst[1] != x || len(toy.Apply.Group(op, "src")) != 0 {
		t.Errorf("dst is %v", dst)
	}
	panics(t, `no operand group "edge"`, func() { toy.Apply.Group(op, "edge") })
	panics(t, "expects one operand 'graph'", func() { toy.Apply.Spec(ctx, nil, nil, nil) })
}

func TestProperties(t *testing.T) {
	m := parse(t, function("%a = toy.mul %x, %y {note} : (f32, f32) -> f32"))
	op, tag := find(m, "toy.mul"), toy.Tag.Get(m.Context(), m.Context().StringAttr("t"))
	equal(t, op.Attr("tag").IsNil(), true)
	op.SetAttr("tag", tag)
	contains(t, op.Print(mlir.PrintOptions{Generic: true}), `<{tag = #toy.tag<"t">}> {note}`)
	equal(t, len(op.Attrs()), 2)
	equal(t, toy.Tag.Params(op.Attrs()["tag"])[0].Str(), "t")
	op.RemoveAttr("tag")
	op.RemoveAttr("note")
	equal(t, len(op.Attrs()), 0)
}

func TestDefinedType(t *testing.T) {
	ctx := newContext(t)
	box := toy.Box.Get(ctx, mlir.TypeAttr(ctx.F32()))
	parsed, err := ctx.ParseType("!toy.box<f32>")
	must(t, err)
	equal(t, []bool{box == parsed, toy.Box.Is(box), toy.Box.Is(ctx.F32())}, []bool{true, true, false})
	equal(t, toy.Box.Params(box)[0].TypeValue().String(), "f32")
	panics(t, "needs one type", func() { toy.Box.Get(ctx) })
	panics(t, "not a !toy.box", func() { toy.Box.Params(ctx.F32()) })
	panics(t, "not listed", func() { (&mlir.TypeDef{Name: "toy.stray"}).Get(ctx) })
}

func TestMalformedDialect(t *testing.T) {
	with := func(ops ...*mlir.OpDef) *mlir.Dialect { return &mlir.Dialect{Name: "bad", Ops: ops} }
	for want, dialect := range map[string]*mlir.Dialect{
		"is taken":             {Name: "arith"},
		"of the form bad.name": with(&mlir.OpDef{Name: "op"}),
		"is repeated":          with(&mlir.OpDef{Name: "bad.op"}, &mlir.OpDef{Name: "bad.op"}),
		"a ConstantLike op":    with(&mlir.OpDef{Name: "bad.op", Traits: mlir.ConstantLike}),
		`an effect is on "x"`:  with(&mlir.OpDef{Name: "bad.op", Effects: []mlir.Effect{{On: "x"}}}),
	} {
		panics(t, want, func() { mlir.NewContext(dialect) })
	}
}

func TestDialectsMayDependOnEachOther(t *testing.T) {
	ctx := mlir.NewContext(
		&mlir.Dialect{Name: "a", DependsOn: []string{"b"}},
		&mlir.Dialect{Name: "b", DependsOn: []string{"a"}, Ops: []*mlir.OpDef{{Name: "b.op"}}})
	defer ctx.Close()
	must(t, ctx.LoadDialect("a"))
	ctx.SetThreaded(true) // so that Create cannot load b itself
	op := ctx.NewModule().Builder().Create(mlir.OpSpec{Name: "b.op"})
	equal(t, strings.TrimSpace(op.String()), "b.op")
}
