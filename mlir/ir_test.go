package mlir_test

import (
	"fmt"
	"testing"

	"github.com/graphfold/graphfold/mlir"
)

func TestTypes(t *testing.T) {
	ctx := newContext(t)
	tensor := mlir.TensorType([]int64{mlir.Dynamic, 4}, ctx.BF16())
	signature := ctx.FunctionType([]mlir.Type{ctx.I1(), ctx.Index()}, []mlir.Type{ctx.F16()})
	for text, built := range map[string]mlir.Type{
		"tensor<?x4xbf16>":   tensor,
		"memref<f64>":        mlir.MemRefType(nil, ctx.F64()),
		"vector<8xi32>":      mlir.VectorType([]int64{8}, ctx.I32()),
		"(i1, index) -> f16": signature,
	} {
		parsed, err := ctx.ParseType(text)
		must(t, err)
		if parsed != built || built.String() != text {
			t.Errorf("built %v; want %s", built, text)
		}
	}
	equal(t, tensor.Shape(), []int64{mlir.Dynamic, 4})
	equal(t, tensor.Elem().BitWidth(), 16)
	equal(t, fmt.Sprint(signature.Inputs(), signature.Results()), "[i1 index] [f16]")
	equal(t, []bool{tensor.IsTensor(), tensor.IsMemRef(), ctx.Index().IsIndex(), ctx.Index().IsInteger(), mlir.Type{}.IsFloat()},
		[]bool{true, false, true, false, false})
	_, err := ctx.ParseType("tensor<4x")
	fails(t, err, "expected")
}

func TestAttributes(t *testing.T) {
	ctx := newContext(t)
	ints := mlir.DenseIntAttr(mlir.VectorType([]int64{2, 2}, ctx.Index()), []int64{1, -2, 3, 4})
	floats := mlir.DenseFloatAttr(mlir.VectorType([]int64{2}, ctx.F16()), []float64{0.5, 2})
	mask := mlir.DenseIntAttr(mlir.VectorType([]int64{3}, ctx.I1()), []int64{1, 0, 1})
	splat := mlir.SplatAttr(floats.Type(), mlir.FloatAttr(ctx.F16(), 3))
	dict := ctx.DictAttr(map[string]mlir.Attribute{"b": ctx.UnitAttr(), "a": ctx.ArrayAttr(ctx.SymbolRefAttr("f"))})
	for _, test := range [][2]any{
		{mlir.IntAttr(ctx.I32(), -7).Int(), int64(-7)},
		{mlir.IntAttr(ctx.IntType(8), 255).Int(), int64(-1)},
		{ctx.BoolAttr(true).Bool(), true},
		{ctx.BoolAttr(true).String(), "true"},
		{ctx.StringAttr("a\x00b").Str(), "a\x00b"},
		{ctx.StringAttr("").Str(), ""},
		{ctx.I32ArrayAttr(1, 2).I32s(), []int32{1, 2}},
		{ctx.I64ArrayAttr().I64s(), []int64{}},
		{ints.DenseInts(), []int64{1, -2, 3, 4}},
		{mask.DenseInts(), []int64{1, 0, 1}},
		{floats.DenseFloats(), []float64{0.5, 2}},
		{splat.Splat().Float(), 3.0},
		{dict.String(), "{a = [@f], b}"},
		{dict.Entries()["a"].Elements()[0].Symbol(), "f"},
		{dict.Entries()["b"].IsUnit(), true},
	} {
		equal(t, test[0], test[1])
	}
	parsed, err := ctx.ParseAttr("dense<3.0> : vector<2xf16>")
	must(t, err)
	equal(t, parsed == splat, true)
	_, err = ctx.ParseAttr("[1,")
	fails(t, err, "expected")
}

func TestLocations(t *testing.T) {
	m := newContext(t).NewModule()
	op := m.Builder().At(m.Context().FileLoc("a.py", 3, 4)).Create(mlir.OpSpec{Name: "toy.mul"})
	equal(t, fmt.Sprint(op.Location().Position()), "a.py3 4")
	equal(t, m.Context().UnknownLoc().Errorf("x").Error(), "x")
	fails(t, m.Verify(), "a.py:3:4: 'toy.mul' op expects 2 operands")
	contains(t, m.String(), `"toy.mul"()`)
}

func TestBuildersKeepTheirOwnPlace(t *testing.T) {
	m := parse(t, function("toy.print()"))
	anchor := find(m, "toy.print")
	start, after := m.Builder().AtStart(anchor.Block()), m.Builder().After(anchor)
	start.Create(mlir.OpSpec{Name: "toy.alloc"})
	after.Create(mlir.OpSpec{Name: "toy.store"})
	load := start.Create(mlir.OpSpec{Name: "toy.load"})
	after.Create(mlir.OpSpec{Name: "toy.free"})
	equal(t, outline(m), "alloc load print store free")
	after.Move(load)
	equal(t, outline(m), "alloc print store free load")
}

const nested = `%a = toy.neg %x : (f32) -> f32
%b = toy.scope : () -> f32 body {
  %c = toy.mul %a, %a : (f32, f32) -> f32
  toy.yield %c : f32
}`

func TestClone(t *testing.T) {
	m := parse(t, function(nested))
	neg, scope := find(m, "toy.neg"), find(m, "toy.scope")
	y := neg.Block().Argument(1)
	mapping := map[mlir.Value]mlir.Value{neg.Operand(0): y}
	b := m.Builder().After(scope)
	negCopy, scopeCopy := b.Clone(neg, mapping), b.Clone(scope, mapping)
	must(t, m.Verify())
	equal(t, []bool{
		negCopy.Operand(0) == y,
		scopeCopy.Region(0).First().First().Operand(1) == negCopy.Result(0),
		mapping[scope.Result(0)] == scopeCopy.Result(0),
	}, []bool{true, true, true})

	other := m.Context().NewModule()
	panics(t, "is not mapped", func() { other.Builder().Clone(scope, nil) })
	other.Builder().Clone(find(m, "func.func"), nil)
	want := m.String()
	m.Close()
	equal(t, other.String(), want)
}

func TestUsesAndWalk(t *testing.T) {
	m := parse(t, function(nested))
	a, y := find(m, "toy.neg").Result(0), find(m, "toy.neg").Block().Argument(1)
	equal(t, []int{len(a.Uses()), len(a.Users()), y.Index()}, []int{2, 1, 1})
	equal(t, y.DefiningOp().IsNil(), true)
	a.ReplaceAllUsesWith(y)
	equal(t, []bool{a.HasUses(), find(m, "toy.mul").Operand(0) == y}, []bool{false, true})

	var order []string
	find(m, "toy.scope").WalkPostOrder(func(op mlir.Operation) { order = append(order, op.Name()) })
	equal(t, order, []string{"toy.mul", "toy.yield", "toy.scope"})
	m.Operation().Walk(func(op mlir.Operation) {
		if op.Is("toy.scope") {
			op.Erase()
		}
	})
	equal(t, outline(m), "neg")
}

func TestUpstreamTraits(t *testing.T) {
	m := parse(t, function("%c = arith.constant 1.0 : f32\n%a = arith.addf %c, %x : f32"))
	equal(t, []bool{
		find(m, "arith.constant").Has(mlir.ConstantLike | mlir.Pure),
		find(m, "arith.addf").Has(mlir.Commutative),
		find(m, "arith.addf").Has(mlir.Terminator),
		find(m, "func.func").Has(mlir.Symbol | mlir.IsolatedFromAbove),
	}, []bool{true, true, false, true})
	equal(t, find(m, "arith.addf").Block().Terminator().Name(), "func.return")
}

func TestMisusePanics(t *testing.T) {
	m := parse(t, function(nested))
	ctx, neg, b := m.Context(), find(m, "toy.neg"), m.Builder()
	foreign := parse(t, function(nested))
	for want, f := range map[string]func(){
		"nil operation":                 func() { mlir.Operation{}.Name() },
		"nil value":                     func() { mlir.Value{}.Type() },
		"nil block":                     func() { mlir.Block{}.Operations() },
		"nil region":                    func() { mlir.Region{}.AddBlock() },
		"nil type":                      func() { mlir.TensorType(nil, mlir.Type{}) },
		"nil location":                  func() { b.At(mlir.Location{}) },
		"nil module":                    func() { (*mlir.Module)(nil).Body() },
		"no insertion point":            func() { mlir.Builder{}.Create(mlir.OpSpec{Name: "toy.print"}) },
		"<nil> is not an integer":       func() { neg.Attr("absent").Int() },
		"operand 1 is out of range":     func() { neg.Operand(1) },
		"result -1 is out of range":     func() { neg.Result(-1) },
		"region 0 is out of range":      func() { neg.Region(0) },
		"f32 is not shaped":             func() { ctx.F32().Shape() },
		"index is not an integer":       func() { ctx.Index().BitWidth() },
		"i32 is not a float":            func() { mlir.FloatAttr(ctx.I32(), 1) },
		"shape [0] of f32":              func() { mlir.VectorType([]int64{0}, ctx.F32()) },
		"shape [-1] of f32":             func() { mlir.TensorType([]int64{-1}, ctx.F32()) },
		"has 2 elements, not 1":         func() { mlir.DenseIntAttr(mlir.VectorType([]int64{2}, ctx.I32()), []int64{1}) },
		"is not an element of":          func() { mlir.SplatAttr(mlir.VectorType([]int64{2}, ctx.I32()), ctx.BoolAttr(true)) },
		`unknown op "arith.absent"`:     func() { b.Create(mlir.OpSpec{Name: "arith.absent"}) },
		`"absent" is not registered`:    func() { b.Create(mlir.OpSpec{Name: "absent.op"}) },
		"operand 0 of toy.print is nil": func() { b.Create(mlir.OpSpec{Name: "toy.print", Operands: []mlir.Value{{}}}) },
		"'sym_name' failed to satisfy":  func() { find(m, "func.func").SetAttr("sym_name", ctx.UnitAttr()) },
		"from another context":          func() { ctx.ArrayAttr(foreign.Context().UnitAttr()) },
		"from another module":           func() { neg.SetOperand(0, find(foreign, "toy.neg").Result(0)) },
		"toy.mul uses result 0":         neg.Erase,
		"close its module":              m.Operation().Erase,
	} {
		panics(t, want, f)
	}
	must(t, m.Verify())
}

func TestDeadHandlesPanic(t *testing.T) {
	m := parse(t, function(nested))
	ctx, neg, mul := m.Context(), find(m, "toy.neg"), find(m, "toy.mul")
	f32, product, body, clone := ctx.F32(), mul.Result(0), mul.Block(), m.Clone()
	manager, err := ctx.NewPassManager("cse")
	must(t, err)

	mul.Parent().Erase()
	panics(t, "erased operation", func() { mul.Name() })
	panics(t, "erased value", func() { product.Type() })
	panics(t, "erased block", func() { body.First() })

	m.Close()
	m.Close()
	panics(t, "module is closed", func() { neg.Name() })
	must(t, clone.Verify())

	ctx.Close()
	panics(t, "module is closed", func() { clone.Body() })
	panics(t, "context is closed", func() { f32.IsFloat() })
	panics(t, "closed context", func() { ctx.F32() })
	panics(t, "closed pass manager", func() { _ = manager.Run(clone) })
}
