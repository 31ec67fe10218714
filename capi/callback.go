package capi

/*
#include "shim.h"
extern int gfDispatch(GfCallback, GfCall *);
*/
import "C"

import (
	"runtime/cgo"
	"unsafe"
)

func init() { C.gfSetDispatcher((*[0]byte)(C.gfDispatch)) }

// A Callback is a Go function that the shim can call, on any thread.
type Callback cgo.Handle

// NewCallback keeps f callable until Release. f must not panic.
func NewCallback(f func(Call) Answer) Callback { return Callback(cgo.NewHandle(f)) }

// Release frees the callback.
func (c Callback) Release() { cgo.Handle(c).Delete() }

//export gfDispatch
func gfDispatch(callback C.GfCallback, call *C.GfCall) C.int {
	return C.int(cgo.Handle(callback).Value().(func(Call) Answer)(Call{call}))
}

// An Answer is a callback's result.
type Answer int

// The answers. Only HookLegality may be Undecided.
const (
	No        Answer = C.GfNo
	Yes       Answer = C.GfYes
	Undecided Answer = C.GfUndecided
)

// A Hook says why a callback with several purposes is called.
type Hook int

// The hooks of dialects, ops and conversions.
const (
	HookLoadDialect      Hook = C.GfHookLoadDialect
	HookMaterialize      Hook = C.GfHookMaterialize
	HookVerifyStructure  Hook = C.GfHookVerifyStructure
	HookVerify           Hook = C.GfHookVerify
	HookVerifySymbolUses Hook = C.GfHookVerifySymbolUses
	HookFold             Hook = C.GfHookFold
	HookCanonicalize     Hook = C.GfHookCanonicalize
	HookLegality         Hook = C.GfHookLegality
	HookConvertType      Hook = C.GfHookConvertType
)

// A Call holds a callback's arguments, and is valid until it returns.
type Call struct{ c *C.GfCall }

// Hook returns the reason for the call.
func (c Call) Hook() Hook { return Hook(c.c.hook) }

// Context returns the context that the call concerns.
func (c Call) Context() Context { return c.c.context }

// Op returns the op that the call concerns.
func (c Call) Op() Op { return c.c.op }

// Block returns the block in which to materialize a constant.
func (c Call) Block() Block { return c.c.block }

// Location returns the location of the constant to materialize.
func (c Call) Location() Location { return c.c.location }

// Rewriter returns a pattern's rewriter.
func (c Call) Rewriter() Rewriter { return c.c.rewriter }

// Patterns returns the set that takes canonicalization patterns.
func (c Call) Patterns() PatternSet { return c.c.patterns }

// Type returns the type to materialize, or to convert in place.
func (c Call) Type() *Type { return &c.c._type }

// Attrs returns the parameters to verify, or the constants to fold or materialize.
func (c Call) Attrs() []Attr { return unsafe.Slice(c.c.attrs, c.c.numAttrs) }

// Values returns a pattern's operands, or the slots for values that a fold gives.
func (c Call) Values() []Value { return unsafe.Slice(c.c.values, c.c.numValues) }

// Folded returns the slots for constants that a fold gives.
func (c Call) Folded() []Attr { return unsafe.Slice(c.c.folded, c.c.numValues) }

// Strings returns the values of a pass's options, in declaration order.
func (c Call) Strings() []string {
	refs := unsafe.Slice(c.c.strings, c.c.numStrings)
	return gather(count(refs), func(i C.intptr_t) string { return copyString(refs[i]) })
}

// Reply gives back a pipeline's text, or the reason for answering No.
func (c Call) Reply(text string) { C.gfReply(c.c, ref(text)) }
