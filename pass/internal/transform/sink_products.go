package transform

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfiter"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// SinkProducts turns a sum over edges of x @ W into the sum of x, times W. It
// needs row invariants hoisted. Only the rounding of the sum changes, as with any schedule.
var SinkProducts = mlir.Pass{
	Name: "gf-sink-products", Anchor: "builtin.module",
	Doc: "Multiply by a matrix after a sum over edges, and not for each edge",
	Run: edit.Once(gfiter.Reduce.Name, sinkProducts),
}

// An addend is one term of a message. outside lists the negations and the products with one number that lead from it to the message.
type addend struct {
	value   mlir.Value
	outside []mlir.Operation
	negated bool
}

// addendsOf takes a message apart, as far as nothing else needs the parts.
func addendsOf(v mlir.Value, loop mlir.Operation) []addend {
	op, entry := v.DefiningOp(), tensorOpOf(v)
	if entry == nil || len(v.Uses()) > 1 || !edit.DefinedIn(loop, v) {
		return []addend{{value: v}}
	}
	whole := slices.DeleteFunc(op.Operands(), func(x mlir.Value) bool { return x.Type() != v.Type() })
	var addends []addend
	switch {
	case (entry == gftensor.Add || entry == gftensor.Sub) && len(whole) == 2, entry == gftensor.Neg:
		for i, operand := range whole {
			for _, a := range addendsOf(operand, loop) {
				a.negated = a.negated != (entry == gftensor.Neg || entry == gftensor.Sub && i == 1)
				addends = append(addends, a)
			}
		}
	case entry == gftensor.Add && len(whole) == 1: // The other broadcasts, as a bias does.
		addends = append(addendsOf(whole[0], loop), addend{value: otherOperand(op, whole[0])})
	case entry == gftensor.Mul && len(whole) == 1 && len(gftensor.TypeOf(otherOperand(op, whole[0])).Shape) <= 1 && isScalar(otherOperand(op, whole[0])):
		addends = edit.Map(addendsOf(whole[0], loop), func(a addend) addend { return addend{a.value, append(a.outside, op), a.negated} })
	default:
		addends = []addend{{value: v}}
	}
	return addends
}

func otherOperand(op mlir.Operation, v mlir.Value) mlir.Value {
	return op.Operand(1 - slices.Index(op.Operands(), v))
}

func (a addend) sinks(loop mlir.Operation, state mlir.Value) bool {
	if tensorOpOf(a.value) != gftensor.Matmul || len(a.value.Uses()) > 1 || a.value.Type() != state.Type() || !edit.DefinedIn(loop, a.value) {
		return false
	}
	matrix := a.value.DefiningOp().Operand(1)
	shape := gftensor.TypeOf(matrix).Shape
	return !edit.DefinedIn(loop, matrix) && len(shape) == 2 && shape.Elements() >= worthAProduct && shape[1] > 2
}

// on does to another value what leads from the addend to the message.
func (a addend) on(b gftensor.Builder, v mlir.Value, copies map[mlir.Value]mlir.Value) mlir.Value {
	for _, product := range a.outside {
		at := slices.IndexFunc(product.Operands(), func(x mlir.Value) bool { return x.Type() != product.Result(0).Type() })
		v = b.Mul(v, edit.Mapped(product.Operands(), copies)[at])
	}
	if a.negated {
		return b.Neg(v)
	}
	return v
}

// onlyAdded reports whether a value of a reduce's state is a plain sum that no other reads.
func onlyAdded(loop mlir.Operation, i int) bool {
	pair, sum := stateArguments(loop, i), edit.Yielded(loop.Region(1))[i]
	return tensorOpOf(sum) == gftensor.Add && len(sum.Uses()) == 1 &&
		!slices.ContainsFunc(pair, func(v mlir.Value) bool { return len(v.Uses()) != 1 || v.Users()[0] != sum.DefiningOp() })
}

func sinkProducts(loop mlir.Operation, r *mlir.Rewriter) (bool, error) {
	n, messages := loop.NumOperands(), edit.Yielded(loop.Region(0))
	var sunk []addend
	var owners []int
	kept := map[int][]addend{}
	for i := range n {
		addends := addendsOf(messages[i], loop)
		if sinks := func(a addend) bool { return a.sinks(loop, messages[i]) }; onlyAdded(loop, i) && slices.ContainsFunc(addends, sinks) {
			for _, k := range edit.Where(addends, sinks) {
				sunk, owners = append(sunk, addends[k]), append(owners, i)
			}
			kept[i] = slices.DeleteFunc(addends, sinks)
		}
	}
	if len(sunk) == 0 {
		return false, nil
	}
	b := gftensor.Builder{Builder: r.Before(loop).At(loop.Location())}
	zeros := func(b gftensor.Builder, v mlir.Value) mlir.Value {
		return b.Full(gftensor.TypeOf(v), gftensor.Literal{})
	}
	initial := append(loop.Operands(), b.Scalar(gftensor.Int64, 0))
	for _, a := range sunk {
		initial = append(initial, zeros(b, a.value.DefiningOp().Operand(0)))
	}
	edge := func(inner mlir.Builder, indices []mlir.Value) []mlir.Value {
		b, copies := gftensor.Builder{Builder: inner}, map[mlir.Value]mlir.Value{}
		yielded := edit.InlineWith(inner, loop.Region(0), copies, indices)
		state := append(slices.Clone(yielded[:n]), b.Scalar(gftensor.Int64, 1))
		for i := range n {
			if rest, split := kept[i]; split {
				state[i] = zeros(b, state[i])
				for _, a := range rest {
					state[i] = b.Add(state[i], a.on(b, edit.Mapped([]mlir.Value{a.value}, copies)[0], copies))
				}
			}
		}
		for _, a := range sunk {
			state = append(state, a.on(b, copies[a.value].DefiningOp().Operand(0), copies))
		}
		return append(state, yielded[n:]...)
	}
	combine := func(b mlir.Builder, pair []mlir.Value) []mlir.Value {
		left, right := pair[:len(initial)], pair[len(initial):]
		next := edit.Inline(b, loop.Region(1), left[:n], right[:n])
		for i := n; i < len(initial); i++ {
			next = append(next, gftensor.Builder{Builder: b}.Add(left[i], right[i]))
		}
		return next
	}
	results := newLoop(b.Builder, initial, mlir.TypesOf(loop.Results()[n:]), edit.CopyAttrs(loop, "commutative"), edge, combine)
	state, empty := slices.Clone(results[:n]), b.Equal(results[n], b.Scalar(gftensor.Int64, 0))
	for k, a := range sunk {
		// A row with no edge gives 0 even if the matrix is not finite.
		product := b.Where(empty, zeros(b, a.value), b.Apply("matmul", results[n+1+k], a.value.DefiningOp().Operand(1)))
		if i := owners[k]; len(kept[i]) == 0 && slices.Index(owners, i) == k {
			state[i] = product
		} else {
			state[i] = b.Add(state[i], product)
		}
	}
	r.ModifyInPlace(loop.Parent(), func() { edit.Note(loop.Parent(), "sunk to once per row: matmul, which follows the sum over edges") })
	r.ReplaceOp(loop, append(state, results[len(initial):]...)...)
	return true, nil
}
