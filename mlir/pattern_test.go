package mlir_test

import (
	"errors"
	"testing"

	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/internal/toy"
)

const product = "%a = toy.mul %x, %y : (f32, f32) -> f32\ntoy.print %a : f32\n"

func convertMul(op mlir.Operation, patterns ...mlir.Pattern) error {
	return mlir.Conversion{IllegalOps: []string{"toy.mul"}, LegalDialects: []string{"arith"}, Patterns: patterns}.Apply(op)
}

var drivers = map[string]func(mlir.Operation, ...mlir.Pattern) error{
	"greedy": mlir.ApplyGreedily, "once": mlir.ApplyOnce, "conversion": convertMul,
}

func TestDriversAndNewOps(t *testing.T) {
	for name, want := range map[string]string{"greedy": "arith.subf print", "once": "arith.addf print", "conversion": "arith.addf print"} {
		m := parse(t, function(product))
		preferred := toy.Rename("toy.mul", "arith.addf")
		preferred.Benefit = 2
		must(t, drivers[name](m.Operation(), toy.Rename("toy.mul", "arith.divf"), preferred, toy.Rename("arith.addf", "arith.subf")))
		must(t, m.Verify())
		equal(t, outline(m), want)
	}
}

func TestPatternFailures(t *testing.T) {
	for want, rewrite := range map[string]func(mlir.Operation, *mlir.Rewriter) (bool, error){
		"no good":    func(mlir.Operation, *mlir.Rewriter) (bool, error) { return false, errors.New("no good") },
		"panic: bad": func(mlir.Operation, *mlir.Rewriter) (bool, error) { panic("bad") },
		"panic: mlir: use of an erased operation": func(op mlir.Operation, r *mlir.Rewriter) (bool, error) {
			r.ReplaceOp(op, op.Operand(0))
			return op.NumResults() > 0, nil
		},
		"panic: mlir: inside a pattern, erase": func(op mlir.Operation, _ *mlir.Rewriter) (bool, error) {
			op.Next().Erase()
			return true, nil
		},
		"panic: mlir: cannot replace the 1 results": func(op mlir.Operation, r *mlir.Rewriter) (bool, error) {
			r.ReplaceOp(op)
			return true, nil
		},
	} {
		for name, apply := range drivers {
			t.Run(name+"/"+want, func(t *testing.T) {
				p := mlir.Pattern{Root: "toy.mul", Rewrite: rewrite}
				fails(t, apply(parse(t, function(product)).Operation(), p, p), "<input>:2:6: 'toy.mul' op "+want)
			})
		}
	}
}

func TestGreedyLimits(t *testing.T) {
	m := parse(t, function(product))
	var kept *mlir.Rewriter
	restless := mlir.Pattern{Rewrite: func(_ mlir.Operation, r *mlir.Rewriter) (bool, error) {
		kept = r
		return true, nil
	}}
	fails(t, mlir.ApplyGreedily(m.Operation(), restless), "did not converge")
	panics(t, "outside its pattern", func() { kept.Create(mlir.OpSpec{Name: "toy.print"}) })
	fails(t, mlir.ApplyGreedily(m.Operation(), toy.Rename("toy.mull", "")), `unknown op "toy.mull"`)
	fails(t, mlir.ApplyGreedily(find(m, "toy.mul")), "is not isolated from above")
}

func TestModifyInPlace(t *testing.T) {
	m := parse(t, function(product))
	must(t, mlir.ApplyGreedily(m.Operation(), mlir.Pattern{Root: "toy.print", Rewrite: func(op mlir.Operation, r *mlir.Rewriter) (bool, error) {
		mul := op.Operand(0).DefiningOp()
		if mul.IsNil() {
			return false, nil
		}
		r.ModifyInPlace(op, func() { op.SetOperand(0, mul.Operand(1)) })
		r.EraseOp(mul)
		return true, nil
	}}))
	equal(t, outline(m), "print")
	contains(t, m.String(), "toy.print %arg1")
}

const boxed = `
func.func @get(%b: !toy.box<f32>) -> f32 {
  %v = toy.load %b : (!toy.box<f32>) -> f32
  return %v : f32
}
func.func @pass(%b: !toy.box<f32>) -> !toy.box<f32> {
  %v = call @get(%b) : (!toy.box<f32>) -> f32
  return %b : !toy.box<f32>
}`

func unbox() mlir.Conversion {
	return mlir.Conversion{
		LegalDialects:    []string{"memref"},
		IllegalDialects:  []string{"toy"},
		ConvertFunctions: true,
		Patterns:         []mlir.Pattern{toy.Rename("toy.load", "memref.load")},
		ConvertType: func(t mlir.Type) mlir.Type {
			if toy.Box.Is(t) {
				return mlir.MemRefType(nil, toy.Box.Params(t)[0].TypeValue())
			}
			return t
		},
	}
}

func TestConversionOfTypes(t *testing.T) {
	m := parse(t, boxed)
	must(t, unbox().Apply(m.Operation()))
	must(t, m.Verify())
	equal(t, outline(m), "memref.load")
	contains(t, m.String(), "@pass(%arg0: memref<f32>) -> memref<f32>")
}

func TestConversionLegality(t *testing.T) {
	source := function("%a = arith.addf %x, %y : f32\ntoy.print()")
	fails(t, unbox().Apply(parse(t, source).Operation()), "failed to legalize operation 'toy.print'")

	conversion := unbox()
	conversion.IsLegal = map[string]func(mlir.Operation) bool{"toy.print": func(op mlir.Operation) bool { return op.NumOperands() == 0 }}
	must(t, conversion.Apply(parse(t, source).Operation()))
	conversion.Full = true
	fails(t, conversion.Apply(parse(t, source).Operation()), "failed to legalize operation 'arith.addf'")

	conversion.ConvertType = func(mlir.Type) mlir.Type { panic("bad") }
	fails(t, conversion.Apply(parse(t, boxed).Operation()), "in a conversion: panic: bad")
}
