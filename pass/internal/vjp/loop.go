package vjp

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A loop is a count of steps on a state of tensors.
type loop struct {
	count                         mlir.Value
	step                          mlir.Block
	initial, state, next, results []mlir.Value
}

// loopOf reads an scf.for from 0 by 1 whose body ignores the index, or an scf.while that counts its steps in its first value.
func loopOf(op mlir.Operation) (l loop, ok bool) {
	if op.Is("scf.for") {
		l.step = op.Region(0).First()
		l.count, l.initial, l.results, l.next = op.Operand(1), op.Operands()[3:], op.Results(), l.step.Terminator().Operands()
		ok = edit.IsIndex(op.Operand(0), 0) && edit.IsIndex(op.Operand(2), 1) && !l.step.Argument(0).HasUses()
	} else {
		before := op.Region(0).First()
		if op.NumOperands() == 0 || !edit.IsIndex(op.Operand(0), 0) || !slices.Equal(before.Arguments(), before.Terminator().Operands()[1:]) {
			return l, false
		}
		l.step = op.Region(1).First()
		l.count, l.initial, l.results, l.next = op.Result(0), op.Operands()[1:], op.Results()[1:], l.step.Terminator().Operands()[1:]
		counted := l.step.Terminator().Operand(0).DefiningOp()
		ok = counted.Is("arith.addi") && counted.Operand(0) == l.step.Argument(0) && edit.IsIndex(counted.Operand(1), 1) &&
			len(l.step.Argument(0).Users()) == 1 && len(counted.Result(0).Uses()) == 1
	}
	l.state = l.step.Arguments()[1:]
	return l, ok && !slices.ContainsFunc(mlir.TypesOf(l.state), func(t mlir.Type) bool { return !gftensor.AnyTensor.Accepts(t) })
}

// flowing returns the positions in the state that carry a cotangent at some step, and the outer values that it reaches.
// Leaving the others out saves their work, and keeps a zero from meeting an infinite slope.
func (l loop) flowing(t *tape) (positions []int, params []mlir.Value) {
	outer := t.activeAmong(edit.ReadsOf(l.step))
	varying := edit.Where(l.initial, t.isActive)
	positions = edit.Where(l.results, t.flowsFrom)
	for {
		inner := newTape(edit.Body(l.step), slices.Concat(edit.Pick(l.state, varying), outer), edit.Pick(l.next, positions), true)
		settled := true
		for i := range l.state {
			if inner.active[l.next[i]] && !slices.Contains(varying, i) {
				varying, settled = append(varying, i), false
			}
			if inner.needed[l.state[i]] && inner.active[l.state[i]] && !slices.Contains(positions, i) {
				positions, settled = append(positions, i), false
			}
		}
		if settled {
			return slices.DeleteFunc(positions, func(i int) bool { return !slices.Contains(varying, i) }),
				slices.DeleteFunc(outer, func(v mlir.Value) bool { return !inner.needed[v] })
		}
	}
}

// loop gives the gradient of a loop as a gf.pull_back.
func (d *deriver) loop(b gftensor.Builder, t *tape, op mlir.Operation) error {
	l, ok := loopOf(op)
	if !ok {
		return op.Errorf("has no derivative: a loop needs a state of tensors, and must count its steps from 0 by 1 and not read that count")
	}
	order, params := l.flowing(t)
	if len(order) == 0 {
		return nil
	}
	var cotangents []mlir.Value
	for _, i := range order {
		if cotangents = append(cotangents, t.cotangents[l.results[i]]); !t.flowsFrom(l.results[i]) {
			cotangents[len(cotangents)-1] = zerosLike(b, l.initial[i])
		}
	}
	inputs := slices.Concat(edit.Pick(l.initial, order), params)
	for i := range l.state {
		if !slices.Contains(order, i) {
			order = append(order, i)
		}
	}
	initial := edit.Pick(l.initial, order)
	groups := mlir.Groups{"count": {l.count}, "initial": initial, "cotangents": cotangents, "params": params}
	pull := gf.PullBack.Create(b.Builder, groups, edit.Map(inputs, cotangentType), std.Attrs{"checkpoint": b.Context().StringAttr(d.checkpoint)})
	counts := func(inner mlir.Operation) bool { return slices.Contains(inner.Operands(), l.step.Argument(0)) }
	step := edit.Repeating(slices.DeleteFunc(edit.Body(l.step), counts), edit.Pick(l.state, order), edit.Pick(l.next, order))
	edit.Fill(b.Builder, pull.Region(0), gf.Yield, mlir.TypesOf(initial), step)
	t.addAll(b, inputs, pull.Results())
	return nil
}

// pullBack gives the gradient of a loop's gradient. Its results times their cotangents are
// its own cotangents times the tangents of the loop, and those come from a loop like any other.
func (d *deriver) pullBack(b gftensor.Builder, t *tape, op mlir.Operation) (err error) {
	initial, given, params := gf.PullBack.Group(op, "initial"), gf.PullBack.Group(op, "cotangents"), gf.PullBack.Group(op, "params")
	n, m := len(initial), len(given)
	// A parameter whose gradient has no cotangent gets no tangent, since a zero could meet an infinite slope.
	moved := edit.Where(op.Results()[m:], t.flowsFrom)
	params = edit.Pick(params, moved)
	// Each gets a value of its own, so that no gradient flows here to one that is an input too.
	seeds := edit.Map(slices.Concat(op.Results()[:m], edit.Pick(op.Results()[m:], moved)), func(result mlir.Value) mlir.Value {
		seed := t.orZeros(b, result)
		return b.Apply("known", seed, seed)
	})
	step := func(host std.Builder, _ mlir.Value, both []mlir.Value) []mlir.Value {
		b, state := gftensor.Builder{Builder: host.Builder}, both[:n]
		blank := edit.Map(state[:m], func(v mlir.Value) mlir.Value { return zerosLike(b, v) })
		tangents := d.through(b, blank, slices.Concat(both[n:], seeds[m:]), &err, func() []mlir.Value {
			return d.through(b, slices.Concat(state[:m], params), blank, &err, func() []mlir.Value { return edit.Inline(b.Builder, op.Region(0), state)[:m] })
		})
		return append(edit.Inline(b.Builder, op.Region(0), state), orZeros(b, tangents, state)...)
	}
	var tangents []mlir.Value
	inputs, host := t.activeAmong(slices.Concat(initial, edit.ReadsOf(op.Region(0).First()))), std.On(b.Builder)
	gradients := d.through(b, inputs, given, &err, func() []mlir.Value {
		tangents = host.For(host.Index(0), op.Operand(0), host.Index(1), slices.Concat(initial, seeds[:m]), step)[n:]
		return tangents
	})
	t.addAll(b, slices.Concat(inputs, given), slices.Concat(gradients, tangents))
	return err
}
