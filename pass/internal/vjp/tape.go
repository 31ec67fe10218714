package vjp

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A tape is the ops between some inputs and outputs, with the cotangents found so far.
type tape struct {
	ops []mlir.Operation
	// active holds the values that vary with an input.
	active map[mlir.Value]bool
	// needed holds those that an output depends on.
	needed map[mlir.Value]bool
	// barriers holds the values from which no gradient flows on.
	barriers   map[mlir.Value]bool
	cotangents map[mlir.Value]mlir.Value
}

func isFloat(v mlir.Value) bool {
	t, ok := gftensor.TypeFrom(v.Type())
	return ok && t.DType.IsFloat()
}

// hidesFloats reports whether a value can vary with an input, though it can have no cotangent.
func hidesFloats(v mlir.Value) bool { return v.Type().IsFloat() || gf.StackType.Is(v.Type()) }

// check refuses a path through such a value, which would lose its gradient.
func (t *tape) check() error {
	for _, op := range t.ops {
		if slices.ContainsFunc(op.Results(), func(v mlir.Value) bool { return t.needed[v] && hidesFloats(v) }) {
			return op.Errorf(noDerivative)
		}
	}
	return nil
}

const noDerivative = "has no derivative, but a gradient flows through it"

// derivable returns the operands to which a gradient can flow.
func derivable(op mlir.Operation) (operands []mlir.Value) {
	entry := gftensor.OpOf(op)
	if gf.Root.Is(op) {
		return edit.ReadsOf(op.Region(0).First())
	} else if entry == nil {
		return edit.Reads(op)
	}
	for i, rule := range entry.Derive {
		if rule != nil {
			operands = append(operands, op.Operand(i))
		}
	}
	return operands
}

// newTape keeps the ops on a path from an input to an output. With partial, each path starts at its last input.
func newTape(ops []mlir.Operation, inputs, outputs []mlir.Value, partial bool) *tape {
	t := &tape{active: map[mlir.Value]bool{}, barriers: map[mlir.Value]bool{}, cotangents: map[mlir.Value]mlir.Value{}}
	for _, input := range inputs {
		t.active[input], t.barriers[input] = isFloat(input), partial
	}
	varies := func(op mlir.Operation) bool { return slices.ContainsFunc(derivable(op), t.isActive) }
	for _, op := range ops {
		if varies(op) {
			for _, result := range op.Results() {
				t.active[result] = isFloat(result) || hidesFloats(result)
			}
		}
	}
	needed := map[mlir.Value]bool{}
	for _, output := range outputs {
		needed[output] = true
	}
	for _, op := range slices.Backward(ops) {
		if slices.ContainsFunc(op.Results(), func(v mlir.Value) bool { return needed[v] && t.active[v] && !t.barriers[v] }) && varies(op) {
			t.ops = append(t.ops, op)
			for _, operand := range derivable(op) {
				needed[operand] = true
			}
		}
	}
	slices.Reverse(t.ops)
	t.needed = needed
	return t
}

func (t *tape) isActive(v mlir.Value) bool { return t.active[v] }

// activeAmong returns each active value once.
func (t *tape) activeAmong(values []mlir.Value) (active []mlir.Value) {
	for _, v := range values {
		if t.active[v] && !slices.Contains(active, v) {
			active = append(active, v)
		}
	}
	return active
}

func (t *tape) flowsFrom(v mlir.Value) bool { return !t.cotangents[v].IsNil() && !t.barriers[v] }

func (t *tape) add(b gftensor.Builder, v, cotangent mlir.Value) {
	if !t.active[v] || cotangent.IsNil() {
		return
	}
	if earlier := t.cotangents[v]; !earlier.IsNil() {
		cotangent = b.Add(earlier, cotangent)
	}
	t.cotangents[v] = cotangent
}

func (t *tape) orZeros(b gftensor.Builder, v mlir.Value) mlir.Value {
	if cotangent := t.cotangents[v]; !cotangent.IsNil() {
		return cotangent
	}
	return zerosLike(b, v)
}

func cotangentType(v mlir.Value) mlir.Type {
	t := gftensor.TypeOf(v)
	t.DType = t.DType.Computed()
	return t.MLIR(v.Context())
}

// zerosLike returns a cotangent of 0 for a value.
func zerosLike(b gftensor.Builder, v mlir.Value) mlir.Value {
	return b.BroadcastLike(b.Scalar(gftensor.TypeOf(v).DType.Computed(), 0), v)
}

// orZeros fills in the cotangents that some values lack.
func orZeros(b gftensor.Builder, cotangents, values []mlir.Value) []mlir.Value {
	for i, cotangent := range cotangents {
		if cotangent.IsNil() {
			cotangents[i] = zerosLike(b, values[i])
		}
	}
	return cotangents
}

func (t *tape) tensorOp(b gftensor.Builder, op mlir.Operation) {
	entry, result := gftensor.OpOf(op), op.Result(0)
	d := gftensor.Derivation{Builder: b, Params: gftensor.ParamsOf(op), X: op.Operands(), Y: result, G: t.cotangents[result]}
	for i, rule := range entry.Derive {
		if rule == nil || !t.active[d.X[i]] {
			continue
		}
		cotangent := rule(d)
		if entry.Broadcasts() {
			cotangent = b.SumTo(cotangent, gftensor.TypeOf(d.X[i]).Shape)
		}
		t.add(b, d.X[i], cotangent)
	}
}
