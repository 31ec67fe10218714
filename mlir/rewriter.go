package mlir

import (
	"slices"

	"github.com/graphfold/graphfold/capi"
)

// A Rewriter changes IR on behalf of a pattern driver. Its builder starts just
// before the matched op, with that op's location. It is valid, as are builders
// that derive from it, until the pattern returns.
type Rewriter struct {
	Builder
	operands []Value
}

// rewrite is the state of one call to a pattern.
type rewrite struct {
	raw        capi.Rewriter
	scope      *scope
	conversion *Conversion // nil under the other drivers
	erased     bool
	done       bool
}

func (r *rewrite) get() capi.Rewriter {
	if r == nil || r.done {
		misuse("use of a rewriter outside its pattern")
	}
	return r.raw
}

// Operands returns the matched op's operands. In a [Conversion] they have
// converted types, unlike those that the op itself gives.
func (r *Rewriter) Operands() []Value { return slices.Clone(r.operands) }

// ConvertType applies the type converter of a [Conversion]. Under the other
// drivers it returns t.
func (r *Rewriter) ConvertType(t Type) Type {
	r.rewrite.get()
	if r.rewrite.conversion == nil {
		return t
	}
	return r.rewrite.conversion.convert(t)
}

// ReplaceOp replaces each result of op with a value, and erases op.
func (r *Rewriter) ReplaceOp(op Operation, values ...Value) {
	raw := r.rewrite.get()
	if op.NumResults() != len(values) {
		misuse("cannot replace the %d results of %s with %d values", op.NumResults(), op.Name(), len(values))
	}
	replacements := mapSlice(values, r.rewrite.scope.rawValue)
	if slices.ContainsFunc(values, func(v Value) bool { return v.isDefinedIn(op) }) {
		misuse("cannot replace %s with a value that it defines", op.Name())
	}
	r.retire(op)
	capi.ReplaceOp(raw, op.raw, replacements)
}

// EraseOp erases op. Its results must be unused, or in a [Conversion], become so.
func (r *Rewriter) EraseOp(op Operation) {
	raw := r.rewrite.get()
	if r.rewrite.conversion == nil {
		op.checkUnused()
	}
	r.retire(op)
	capi.EraseOp(raw, op.raw)
}

func (r *Rewriter) retire(op Operation) {
	op.liveIn(r.rewrite.scope, "operation")
	if r.before == op {
		r.before = op.Next()
	}
	op.retire()
	r.rewrite.erased = true
}

// ReplaceAllUses makes every user of a value use another.
func (r *Rewriter) ReplaceAllUses(of, with Value) { of.replaceUses(r.rewrite.get(), with) }

// ModifyInPlace runs modify, which may change op's operands and attributes.
func (r *Rewriter) ModifyInPlace(op Operation, modify func()) {
	capi.ModifyOp(r.rewrite.get(), op.liveIn(r.rewrite.scope, "operation"), modify)
}
