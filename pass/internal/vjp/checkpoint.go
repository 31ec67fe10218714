package vjp

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A reversal turns a gf.pull_back into loops. A first sweep keeps the state at the start of
// each segment of about sqrt(n) steps. Then each segment, from the last, is run again to keep
// all its states, and is differentiated a step at a time. Each value of the state has a stack
// of its own, so one that no derivative reads is neither kept nor computed.
type reversal struct {
	*deriver
	op              mlir.Operation
	initial, params []mlir.Value
	err             error
}

// times runs a body on some values a number of times.
func times(b std.Builder, count mlir.Value, initial []mlir.Value, body func(b std.Builder, i mlir.Value, carried []mlir.Value) []mlir.Value) []mlir.Value {
	return b.For(b.Index(0), count, b.Index(1), initial, body)
}

func push(b std.Builder, stacks, state []mlir.Value) (pushed []mlir.Value) {
	for i, stack := range stacks {
		pushed = append(pushed, b.Op(gf.Push.Name, stack.Type(), stack, state[i]))
	}
	return pushed
}

func (r *reversal) pop(b std.Builder, stacks []mlir.Value) (rest, state []mlir.Value) {
	for i, stack := range stacks {
		groups := mlir.Groups{"stack": {stack}}
		if edit.IsDynamic(r.initial[i]) {
			groups["rows"] = []mlir.Value{gftensor.Builder{Builder: b.Builder}.Rows(r.initial[i])}
		}
		popped := gf.Pop.Create(b.Builder, groups, []mlir.Type{stack.Type(), r.initial[i].Type()}, nil)
		rest, state = append(rest, popped.Result(0)), append(state, popped.Result(1))
	}
	return rest, state
}

func (r *reversal) step(b std.Builder, _ mlir.Value, state []mlir.Value) []mlir.Value {
	return edit.Inline(b.Builder, r.op.Region(0), state)
}

// keep pushes a state and those that follow from it by some moves, count in all and at least one.
func (r *reversal) keep(b std.Builder, count mlir.Value, stacks, state []mlir.Value, move func(std.Builder, mlir.Value, []mlir.Value) []mlir.Value) []mlir.Value {
	n := len(stacks)
	last := times(b, b.Sub(count, b.Index(1)), slices.Concat(stacks, state), func(b std.Builder, i mlir.Value, both []mlir.Value) []mlir.Value {
		next := move(b, i, both[n:])
		return append(push(b, both[:n], both[n:]), next...)
	})
	return push(b, last[:n], last[n:])
}

// stepBack takes the stacks, the cotangents of the state and the sums of the parameters' cotangents one step back.
func (r *reversal) stepBack(host std.Builder, _ mlir.Value, carried []mlir.Value) []mlir.Value {
	b, n, m := gftensor.Builder{Builder: host.Builder}, len(r.initial), len(carried)-len(r.initial)-len(r.params)
	stacks, state := r.pop(host, carried[:n])
	found := r.through(b, slices.Concat(state[:m], r.params), carried[n:n+m], &r.err, func() []mlir.Value { return r.step(host, mlir.Value{}, state)[:m] })
	sums := slices.Clone(carried[n+m:])
	for i, term := range found[m:] {
		if !term.IsNil() {
			sums[i] = b.Add(sums[i], term)
		}
	}
	return slices.Concat(stacks, orZeros(b, found[:m], state), sums)
}

// segmentLength returns the least k from 1 on whose square reaches the count or, to save every state, the count.
func (r *reversal) segmentLength(b std.Builder, count mlir.Value) mlir.Value {
	if r.checkpoint == gftensor.Save {
		return b.Max(count, b.Index(1))
	}
	return b.While([]mlir.Value{b.Index(1)},
		func(b std.Builder, k []mlir.Value) mlir.Value { return b.Less(b.Mul(k[0], k[0]), count) },
		func(b std.Builder, k []mlir.Value) []mlir.Value { return []mlir.Value{b.Add(k[0], b.Index(1))} })[0]
}

func (d *deriver) reverse(op mlir.Operation) error {
	r := &reversal{deriver: d, op: op, initial: gf.PullBack.Group(op, "initial"), params: gf.PullBack.Group(op, "params")}
	b, count, n := std.On(d.r.Before(op).At(op.Location())), op.Operand(0), len(r.initial)
	length := r.segmentLength(b, count)
	segments := b.Div(b.Add(count, b.Sub(length, b.Index(1))), length)
	stacks := edit.Map(r.initial, func(mlir.Value) mlir.Value { return b.Op(gf.NewStack.Name, gf.StackType.Get(b.Context())) })
	stacks = r.keep(b, segments, stacks, r.initial, func(b std.Builder, _ mlir.Value, state []mlir.Value) []mlir.Value {
		return times(b, length, state, r.step)
	})
	sums := edit.Map(r.params, func(param mlir.Value) mlir.Value { return zerosLike(gftensor.Builder{Builder: b.Builder}, param) })
	last := times(b, segments, slices.Concat(stacks, gf.PullBack.Group(op, "cotangents"), sums), func(b std.Builder, i mlir.Value, carried []mlir.Value) []mlir.Value {
		first := b.Mul(b.Sub(segments, b.Add(i, b.Index(1))), length)
		steps := b.Min(length, b.Sub(count, first))
		stacks, state := r.pop(b, carried[:n])
		return times(b, steps, append(r.keep(b, steps, stacks, state, r.step), carried[n:]...), r.stepBack)
	})
	d.r.ReplaceOp(op, last[n:]...)
	return r.err
}
