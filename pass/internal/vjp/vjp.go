// Package vjp derives gradients in reverse mode, from IR to IR.
//
// A tensor op has its rule in the op table. The gradient of an apply that only
// adds is two more such applies, one over the transposed relation. Any other
// apply is first restated in those terms: see restate.go.
package vjp

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
	"github.com/graphfold/graphfold/pass/internal/sketch"
)

// Pass replaces each gf_tensor.grad, in order, with ops that can be
// differentiated again. It needs a gf.reversible wherever a gradient flows to a
// src field, and leaves dead ops behind.
var Pass = mlir.Pass{
	Name: "gf-tensor-vjp", Anchor: "builtin.module", DependsOn: []string{"gf", "tensor", "arith"},
	Doc: "Replace each gf_tensor.grad with the ops that compute the gradients",
	Run: edit.Once("func.func", tensorVJP),
}

// A deriver expands one gf_tensor.grad.
type deriver struct {
	r          *mlir.Rewriter
	grad       mlir.Operation
	checkpoint string
	reducers   *sketch.Reducers
}

func tensorVJP(function mlir.Operation, r *mlir.Rewriter) (matched bool, err error) {
	reducers := &sketch.Reducers{Function: function}
	for _, block := range function.Region(0).Blocks() {
		for _, grad := range slices.DeleteFunc(block.Operations(), func(op mlir.Operation) bool { return !gftensor.Grad.Is(op) }) {
			d := deriver{r: r, grad: grad, checkpoint: gftensor.Auto, reducers: reducers}
			if checkpoint := grad.Attr("checkpoint"); !checkpoint.IsNil() {
				d.checkpoint = checkpoint.Str()
			}
			if err := d.expand(); err != nil {
				return true, err
			}
			matched = true
		}
	}
	return matched, nil
}

func (d *deriver) group(name string) []mlir.Value { return gftensor.Grad.Group(d.grad, name) }

func (d *deriver) before() []mlir.Operation {
	ops := d.grad.Block().Operations()
	return ops[:slices.Index(ops, d.grad)]
}

func (d *deriver) tape() *tape {
	return newTape(d.before(), d.group("inputs"), d.group("outputs"), !d.grad.Attr("partial").IsNil())
}

func (d *deriver) expand() error {
	for _, op := range d.tape().ops {
		if gf.Apply.Is(op) && !onlyAdds(op) && d.checkpoint != gftensor.Recompute {
			d.r.ReplaceOp(op, d.restate(d.r.Before(op).At(op.Location()), op)...)
		}
	}
	t, b := d.tape(), gftensor.Builder{Builder: d.r.Before(d.grad).At(d.grad.Location())}
	for i, cotangent := range d.group("cotangents") {
		t.add(b, d.group("outputs")[i], b.Cast(cotangent, gftensor.TypeOf(cotangent).DType.Computed()))
	}
	if err := d.sweep(b, t); err != nil {
		return err
	}
	d.r.ReplaceOp(d.grad, edit.Map(d.group("inputs"), func(input mlir.Value) mlir.Value {
		return b.Cast(t.orZeros(b, input), gftensor.TypeOf(input).DType)
	})...)
	return nil
}

// sweep carries the cotangents of a tape from its last op to its first.
func (d *deriver) sweep(b gftensor.Builder, t *tape) (err error) {
	for _, op := range slices.Backward(t.ops) {
		switch at := (gftensor.Builder{Builder: b.At(op.Location())}); {
		case !slices.ContainsFunc(op.Results(), t.flowsFrom):
		case gftensor.OpOf(op) != nil:
			t.tensorOp(at, op)
		case gf.Apply.Is(op) && onlyAdds(op):
			err = d.apply(at, t, op)
		case gf.Apply.Is(op):
			err = d.recompute(at, t, op)
		case gf.Map.Is(op):
			d.mapOp(at, t, op)
		case gf.Scan.Is(op):
			d.scan(at, t, op)
		default:
			err = op.Errorf("has no derivative, but a gradient flows through it")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// recompute restates an apply where its gradient is wanted, and leaves the forward one as it is.
func (d *deriver) recompute(b gftensor.Builder, t *tape, apply mlir.Operation) error {
	first := len(d.before())
	results, inputs := d.restate(b.Builder, apply), edit.Pick(apply.Operands(), edit.Where(apply.Operands(), t.isActive))
	twin := newTape(d.before()[first:], inputs, results, false)
	for i, result := range apply.Results() {
		if t.flowsFrom(result) {
			twin.add(b, results[i], t.cotangents[result])
		}
	}
	err := d.sweep(b, twin)
	for i, input := range inputs {
		if cotangent := twin.cotangents[input]; !cotangent.IsNil() && slices.Index(inputs, input) == i {
			t.add(b, input, cotangent)
		}
	}
	return err
}

// describe labels an op of the backward pass after the forward one.
func describe(op, forward mlir.Operation, format string, args ...any) {
	if label := edit.Label(forward); label != "" {
		op.SetAttr("label", op.Context().StringAttr("gradient of "+label))
	}
	edit.Note(op, format, args...)
}
