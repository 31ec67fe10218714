package transform

import (
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// PruneLoops finds the values of a loop's state that only feed themselves, such as the
// forward states in the gradient of a linear step. It makes them constant, for canonicalize to drop.
var PruneLoops = mlir.Pass{
	Name: "gf-prune-loops", Anchor: "builtin.module",
	Doc: "Stop computing the parts of a loop's state that no result needs",
	Run: edit.Once("func.func", pruneLoops),
}

// A carried value of a loop is an argument of its first region, with its first value and the operand that gives its next.
type carried struct {
	argument, initial mlir.Value
	yield             mlir.Operation
	position          int
}

func carriedBy(loop mlir.Operation) (all []carried) {
	args, initial := loop.Region(0).First().Arguments(), loop.Operands()
	if loop.Is("scf.for") {
		args, initial = args[1:], initial[3:]
	}
	for i, arg := range args {
		all = append(all, carried{arg, initial[i], loop.Region(loop.NumRegions() - 1).First().Terminator(), i})
	}
	return all
}

// sourcesOf returns the values that an argument or a result of a loop can be, the first of them from outside it if it can be one such.
func sourcesOf(v mlir.Value) (loop mlir.Operation, sources []mlir.Value) {
	if loop = v.DefiningOp(); v.IsArgument() {
		loop = v.Block().Parent()
	}
	i := v.Index()
	switch {
	case !edit.IsLoop(loop):
		return mlir.Operation{}, nil
	case loop.Is("scf.while") && v.Block() != loop.Region(0).First():
		return loop, []mlir.Value{loop.Region(0).First().Terminator().Operand(1 + i)}
	case loop.Is("scf.for") && v.IsArgument():
		if i--; i < 0 {
			return loop, nil
		}
	}
	c := carriedBy(loop)[i]
	return loop, []mlir.Value{c.initial, c.yield.Operand(i)}
}

type liveness map[mlir.Value]bool

func (live liveness) need(values ...mlir.Value) {
	for len(values) > 0 {
		v := values[len(values)-1]
		if values = values[:len(values)-1]; live[v] {
			continue
		}
		live[v] = true
		if loop, sources := sourcesOf(v); !loop.IsNil() {
			values = append(append(values, sources...), controls(loop)...)
		} else if !v.IsArgument() {
			values = append(values, edit.Reads(v.DefiningOp())...)
		}
	}
}

// controls returns the values that decide how often a loop, and each around it, runs.
func controls(loop mlir.Operation) (values []mlir.Value) {
	for ; edit.IsLoop(loop); loop = loop.Parent() {
		if loop.Is("scf.for") {
			values = append(values, loop.Operands()[:3]...)
		} else {
			values = append(values, loop.Region(0).First().Terminator().Operand(0))
		}
	}
	return values
}

func pruneLoops(function mlir.Operation, r *mlir.Rewriter) (bool, error) {
	loops := edit.All(function, func(op mlir.Operation) bool { return edit.IsLoop(op) && edit.OnHost(op) })
	if len(loops) == 0 {
		return false, nil
	}
	live := liveness{}
	for _, block := range hostBlocks(function) {
		for _, op := range block.Operations() {
			hasEffect := !edit.IsLoop(op) && !op.Is("scf.yield") && !op.Is("scf.condition") && !isPure(op)
			if hasEffect {
				live.need(append(edit.Reads(op), controls(op.Parent())...)...)
			}
		}
	}
	for _, loop := range loops {
		for _, c := range carriedBy(loop) {
			if !live[c.argument] && (loop.Is("scf.while") || !live[loop.Result(c.position)]) {
				r.ModifyInPlace(c.yield, func() { c.yield.SetOperand(c.position, c.initial) })
			}
		}
	}
	return true, nil
}

// isPure reports whether op matters for its results alone. A return has no effect either, but hands values on.
func isPure(op mlir.Operation) bool { return op.Has(mlir.Pure) && !op.Has(mlir.Terminator) }
