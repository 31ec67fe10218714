package mlir

import (
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/capi"
)

// A Value is an op's result or a block's argument.
type Value struct{ node[capi.Value] }

// A Use is a place where a value is an operand.
type Use struct {
	Op    Operation
	Index int
}

func (s *scope) value(raw capi.Value) Value { return Value{newNode(s, raw)} }

func (s *scope) rawValue(v Value) capi.Value { return v.liveIn(s, "value") }

func (v Value) get() capi.Value { return v.live("value") }

// TypesOf returns the type of each value.
func TypesOf(values []Value) []Type { return mapSlice(values, Value.Type) }

// IsNil reports whether v is the zero handle.
func (v Value) IsNil() bool { return v.scope == nil }

// Context returns the context that v is in.
func (v Value) Context() *Context { v.get(); return v.scope.ctx }

// Type returns v's type.
func (v Value) Type() Type { return v.Context().typ(capi.ValueType(v.raw)) }

// Location returns where v is defined.
func (v Value) Location() Location { return v.Context().location(capi.ValueLocation(v.raw)) }

// IsArgument reports whether v is a block argument.
func (v Value) IsArgument() bool { return capi.IsArgument(v.get()) }

// DefiningOp returns the op whose result v is, or nil for a block argument.
func (v Value) DefiningOp() Operation {
	if v.IsArgument() {
		return Operation{}
	}
	op, _ := capi.ResultOwner(v.raw)
	return v.scope.op(op)
}

// Block returns the block that has v as an argument, or that holds its op.
func (v Value) Block() Block {
	if !v.IsArgument() {
		return v.DefiningOp().Block()
	}
	block, _ := capi.ArgumentOwner(v.raw)
	return v.scope.block(block)
}

// Index returns v's position among its block's arguments or its op's results.
func (v Value) Index() (index int) {
	if v.IsArgument() {
		_, index = capi.ArgumentOwner(v.raw)
	} else {
		_, index = capi.ResultOwner(v.raw)
	}
	return index
}

// isDefinedIn reports whether erasing op would erase v.
func (v Value) isDefinedIn(op Operation) bool {
	if v.IsArgument() {
		return op.Contains(v.Block().Parent())
	}
	return op.Contains(v.DefiningOp())
}

// HasUses reports whether any op has v as an operand.
func (v Value) HasUses() bool { return capi.HasUses(v.get()) }

// Uses returns every use of v, in no particular order.
func (v Value) Uses() []Use {
	var uses []Use
	capi.EachUse(v.get(), func(op capi.Op, i int) { uses = append(uses, Use{v.scope.op(op), i}) })
	return uses
}

// Users returns each op that uses v, once.
func (v Value) Users() []Operation {
	seen := map[Operation]bool{}
	return slices.DeleteFunc(mapSlice(v.Uses(), func(u Use) Operation { return u.Op }), func(op Operation) bool {
		repeated := seen[op]
		seen[op] = true
		return repeated
	})
}

// ReplaceAllUsesWith makes every user of v use other. Inside a pattern, use
// [Rewriter.ReplaceAllUses].
func (v Value) ReplaceAllUsesWith(other Value) { v.replaceUses(capi.Rewriter{}, other) }

func (v Value) replaceUses(r capi.Rewriter, other Value) {
	if v.get() != v.scope.rawValue(other) {
		capi.ReplaceUses(r, v.raw, other.raw)
	}
}

// String describes v for a message.
func (v Value) String() string {
	switch {
	case v.IsNil():
		return "<nil>"
	case v.IsArgument():
		return fmt.Sprintf("argument %d : %v", v.Index(), v.Type())
	}
	return fmt.Sprintf("result %d of %s : %v", v.Index(), v.DefiningOp().Name(), v.Type())
}
