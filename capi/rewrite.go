package capi

// #include "shim.h"
import "C"

import "unsafe"

// NewPatternSet returns an empty set.
func NewPatternSet(c Context) PatternSet { return C.mlirRewritePatternSetCreate(c) }

// DestroyPatternSet frees a set from NewPatternSet.
func DestroyPatternSet(s PatternSet) { C.mlirRewritePatternSetDestroy(s) }

// AddPattern adds a pattern for the ops named root, or for all if it is empty.
func AddPattern(s PatternSet, root string, benefit int, rewrite Callback) {
	C.gfAddPattern(s, ref(root), C.unsigned(benefit), C.GfCallback(rewrite))
}

// ApplyGreedily empties s into the greedy driver, and reports whether it converged.
func ApplyGreedily(o Op, s PatternSet) bool { return bool(C.gfApplyGreedily(o, s)) }

// ApplyOnce empties s into the walk driver.
func ApplyOnce(o Op, s PatternSet) { C.gfApplyOnce(o, s) }

// ReplaceOp replaces an op's results and erases it.
func ReplaceOp(r Rewriter, o Op, values []Value) {
	C.mlirRewriterBaseReplaceOpWithValues(r, o, count(values), first(values))
}

// EraseOp erases an op through a rewriter.
func EraseOp(r Rewriter, o Op) { C.mlirRewriterBaseEraseOp(r, o) }

// ModifyOp tells a rewriter that modify changes o in place.
func ModifyOp(r Rewriter, o Op, modify func()) {
	C.mlirRewriterBaseStartOpModification(r, o)
	defer C.mlirRewriterBaseFinalizeOpModification(r, o)
	modify()
}

// A Conversion is one use of the dialect conversion driver.
type Conversion struct{ p unsafe.Pointer }

// NewConversion returns a conversion whose callback gets HookLegality and
// HookConvertType. With functions, it converts signatures, calls and returns.
func NewConversion(c Context, callback Callback, functions bool) Conversion {
	return Conversion{C.gfConversionCreate(c, C.GfCallback(callback), C.bool(functions))}
}

// AddPattern adds a pattern whose calls carry the converted operands.
func (c Conversion) AddPattern(root string, benefit int, rewrite Callback) {
	C.gfConversionAddPattern(c.p, ref(root), C.unsigned(benefit), C.GfCallback(rewrite))
}

// Apply runs a full or partial conversion, once.
func (c Conversion) Apply(o Op, full bool) bool {
	return bool(C.gfConversionApply(c.p, o, C.bool(full)))
}

// Destroy frees the conversion.
func (c Conversion) Destroy() { C.gfConversionDestroy(c.p) }
