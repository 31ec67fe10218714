// Package bilinear finds the matrix products that hide in a fold whose rows share their items.
//
// A dot of a row's value with an item's is, over many rows and items, one product. So is
// a state that adds items' values, each times a number that may depend on both.
package bilinear

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

// A Dependence says what a value in a fold varies with.
type Dependence uint8

// The parts of a Dependence.
const (
	OnRow Dependence = 1 << iota
	OnItem
	OnBoth = OnRow | OnItem
)

// A Factor is one step from a wide value to a multiple of it: a Neg, or a Mul, Div or Where with a value that is
// the same along the last axis, and may still have that axis's repeats. A Where keeps the elements at which its mask is Keeps, and has 0 at the others.
type Factor struct {
	Op     *gftensor.Op
	Narrow mlir.Value
	Keeps  bool
}

// A Term is a wide value times some factors, the innermost first.
type Term struct {
	Wide    mlir.Value
	Factors []Factor
}

// A Dot is a sum along the last axis of a row's value times an item's, and then times Masks.
type Dot struct {
	Row, Item mlir.Value
	Masks     []Factor
}

// A Recurrence says that the next state is the last times Decay, plus Terms, whose wide values are the item's.
type Recurrence struct {
	Decay []Factor
	Terms []Term
}

// A Fold is what is known of a gf_kernel.fold.
type Fold struct {
	Item, Combine mlir.Block
	Dots          map[mlir.Operation]Dot
	// Linear has the values of the state that products can update, by position.
	Linear map[int]Recurrence

	dependence map[mlir.Value]Dependence
}

// In analyses each shared fold of a launch.
func In(launch mlir.Operation) map[mlir.Operation]*Fold {
	folds := map[mlir.Operation]*Fold{}
	for _, op := range launch.Region(0).First().Operations() {
		if gfkernel.Fold.Is(op) && !op.Attr("shared").IsNil() {
			folds[op] = analyse(op)
		}
	}
	return folds
}

func analyse(fold mlir.Operation) *Fold {
	f := &Fold{
		Item: fold.Region(0).First(), Combine: fold.Region(1).First(),
		Dots: map[mlir.Operation]Dot{}, Linear: map[int]Recurrence{}, dependence: map[mlir.Value]Dependence{},
	}
	f.dependence[fold.Block().Argument(0)], f.dependence[f.Item.Argument(0)] = OnRow, OnItem
	for _, arg := range f.Combine.Arguments() {
		f.dependence[arg] = OnBoth
	}
	for _, op := range edit.Body(f.Item) {
		if dot, ok := f.dot(op); ok {
			f.Dots[op] = dot
		}
	}
	for i := range fold.NumResults() {
		if r, ok := f.recurrence(i); ok {
			f.Linear[i] = r
		}
	}
	needed := f.Needed(true)
	for i := range f.Linear {
		if needed[f.Combine.Argument(i)] { // Something else reads it at each item.
			clear(f.Linear)
		}
	}
	return f
}

// Resolve gives, for an argument on the right of combine, what the item yields for it.
func (f *Fold) Resolve(v mlir.Value) mlir.Value {
	if n := f.Combine.NumArguments() / 2; v.IsArgument() && v.Block() == f.Combine && v.Index() >= n {
		return f.Item.Terminator().Operand(v.Index() - n)
	}
	return v
}

// DependenceOf takes a value that is in the fold or comes before it.
func (f *Fold) DependenceOf(v mlir.Value) Dependence {
	v = f.Resolve(v)
	d, known := f.dependence[v]
	if !known && !v.IsArgument() {
		for _, operand := range edit.Reads(v.DefiningOp()) {
			d |= f.DependenceOf(operand)
		}
		f.dependence[v] = d
	}
	return d
}

// plain looks through what changes no element.
func (f *Fold) plain(v mlir.Value) mlir.Value {
	for v = f.Resolve(v); gfkernel.Stage.Is(v.DefiningOp()) && f.DependenceOf(v) == OnBoth; {
		v = f.Resolve(v.DefiningOp().Operand(0))
	}
	return v
}

func isWide(v mlir.Value) bool {
	t := gftensor.TypeOf(v)
	return gftensor.Floats.Has(t.DType) && len(t.Shape) > 0 && t.Shape[len(t.Shape)-1] > gfkernel.SerialTerms && t.Shape.Elements() > 0
}

// narrow returns a value that is the same along the last axis, or nil. It drops that axis's repeats
// only if the fold makes them, since a fold is given just the values that its own ops read.
func (f *Fold) narrow(v mlir.Value) mlir.Value {
	if shape := gftensor.TypeOf(v).Shape; len(shape) == 0 || shape[len(shape)-1] == 1 {
		return v
	} else if !v.DefiningOp().Is("gf_tensor.broadcast") {
		return mlir.Value{}
	}
	input := f.narrow(v.DefiningOp().Operand(0))
	if input.IsNil() || v.Block() == f.Item || v.Block() == f.Combine {
		return input
	}
	return v
}

func isZero(v mlir.Value) bool {
	return edit.IsConstant(v) && gftensor.ParamsOf(v.DefiningOp()).Value.Float == 0
}

// peel returns the wide value of which another is a multiple, if it is one.
func (f *Fold) peel(v mlir.Value) (mlir.Value, Factor, bool) {
	if v.IsArgument() {
		return v, Factor{}, false
	}
	switch op, x := gftensor.OpOf(v.DefiningOp()), v.DefiningOp().Operands(); {
	case op == gftensor.Neg:
		return f.plain(x[0]), Factor{Op: op}, true
	case (op == gftensor.Mul || op == gftensor.Div) && !f.narrow(x[1]).IsNil():
		return f.plain(x[0]), Factor{Op: op, Narrow: f.narrow(x[1])}, true
	case op == gftensor.Mul && !f.narrow(x[0]).IsNil():
		return f.plain(x[1]), Factor{Op: op, Narrow: f.narrow(x[0])}, true
	case op == gftensor.Where && !f.narrow(x[0]).IsNil() && isZero(x[1]):
		return f.plain(x[2]), Factor{op, f.narrow(x[0]), false}, true
	case op == gftensor.Where && !f.narrow(x[0]).IsNil() && isZero(x[2]):
		return f.plain(x[1]), Factor{op, f.narrow(x[0]), true}, true
	}
	return v, Factor{}, false
}

func (f *Fold) dot(sum mlir.Operation) (dot Dot, ok bool) {
	if gftensor.OpOf(sum) != gftensor.ReduceSum || !isWide(sum.Operand(0)) {
		return dot, false
	}
	terms := f.plain(sum.Operand(0))
	last := int64(len(gftensor.TypeOf(terms).Shape) - 1)
	if !terms.DefiningOp().Is("gf_tensor.mul") || !slices.Equal(gftensor.ParamsOf(sum).Axes, []int64{last}) {
		return dot, false
	}
	for _, v := range terms.DefiningOp().Operands() {
		for v = f.plain(v); f.DependenceOf(v) == OnBoth; {
			var mask Factor
			if v, mask, ok = f.peel(v); !ok || mask.Op != gftensor.Where {
				return dot, false
			}
			dot.Masks = append(dot.Masks, mask)
		}
		if f.DependenceOf(v) == OnRow && v.Block() != f.Item {
			dot.Row = v
		} else if f.DependenceOf(v) == OnItem {
			dot.Item = v
		}
	}
	return dot, !dot.Row.IsNil() && !dot.Item.IsNil()
}

// terms restates a value as a sum of multiples of one state and of the item's values.
func (f *Fold) terms(v, state mlir.Value) (terms []Term, ok bool) {
	const most = 4
	if v = f.plain(v); v == state || f.DependenceOf(v) == OnItem && isWide(v) {
		return []Term{{Wide: v}}, true
	}
	if inner, factor, ok := f.peel(v); ok {
		terms, ok = f.terms(inner, state)
		for i := range terms {
			terms[i].Factors = append(terms[i].Factors, factor)
		}
		return terms, ok
	}
	if !v.DefiningOp().Is("gf_tensor.add") || !isWide(v) {
		return nil, false
	}
	if terms, ok = f.terms(v.DefiningOp().Operand(0), state); !ok {
		return nil, false
	}
	more, ok := f.terms(v.DefiningOp().Operand(1), state)
	return append(terms, more...), ok && len(terms)+len(more) <= most
}

func (f *Fold) recurrence(i int) (r Recurrence, ok bool) {
	state := f.Combine.Argument(i)
	if !isWide(state) {
		return r, false
	}
	terms, ok := f.terms(f.Combine.Terminator().Operand(i), state)
	own := edit.Where(terms, func(t Term) bool { return t.Wide == state })
	if !ok || len(own) != 1 {
		return r, false
	}
	r.Decay = terms[own[0]].Factors
	r.Terms = slices.Delete(terms, own[0], own[0]+1)
	return r, true
}

// Narrows returns the values that some factors read.
func Narrows(factors []Factor) (values []mlir.Value) {
	for _, factor := range factors {
		if !factor.Narrow.IsNil() {
			values = append(values, factor.Narrow)
		}
	}
	return values
}

// Needed returns the values that each pair of a row and an item still needs, once products give the dots and, if asked, the linear states.
func (f *Fold) Needed(linear bool) map[mlir.Value]bool {
	needed := map[mlir.Value]bool{}
	var need func(values ...mlir.Value)
	need = func(values ...mlir.Value) {
		for _, v := range values {
			if v = f.Resolve(v); needed[v] {
				continue
			}
			needed[v] = true
			if dot, ok := f.Dots[v.DefiningOp()]; ok {
				need(Narrows(dot.Masks)...)
			} else if !v.IsArgument() && (v.Block() == f.Item || v.Block() == f.Combine) {
				need(v.DefiningOp().Operands()...)
			}
		}
	}
	for i, next := range f.Combine.Terminator().Operands() {
		r, ok := f.Linear[i]
		if !ok || !linear {
			need(next)
			continue
		}
		need(Narrows(r.Decay)...)
		for _, term := range r.Terms {
			need(Narrows(term.Factors)...)
		}
	}
	return needed
}

// AcrossRows reports whether the fold can, and had better, run with a row in each lane: it has
// products, or else narrow values that are read from no array of edges.
func (f *Fold) AcrossRows() bool {
	needed, products := f.Needed(false), len(f.Dots)+len(f.Linear) > 0
	return !slices.ContainsFunc(slices.Concat(edit.Body(f.Item), edit.Body(f.Combine)), func(op mlir.Operation) bool {
		_, isDot := f.Dots[op]
		switch {
		case op.NumResults() == 0:
			return true
		case isDot || !needed[op.Result(0)] || !op.Result(0).Type().IsTensor():
			return false
		}
		wide := gftensor.TypeOf(op.Result(0)).Shape.Elements() > gfkernel.SerialTerms
		return !gfkernel.RunsInBatches(op) || !products && (wide || gfkernel.Load.Is(op) && f.DependenceOf(op.Result(0)) == OnBoth)
	})
}
