package mlir

import (
	"fmt"

	"github.com/graphfold/graphfold/capi"
)

// An Operation is an op in a module. Inside a pattern, change ops through the
// [Rewriter]. Slices that its methods return are copies.
type Operation struct{ node[capi.Op] }

func (s *scope) op(raw capi.Op) Operation { return Operation{newNode(s, raw)} }

func (op Operation) get() capi.Op { return op.live("operation") }

// IsNil reports whether op is the zero handle.
func (op Operation) IsNil() bool { return op.scope == nil }

// Context returns the context that op is in.
func (op Operation) Context() *Context { op.get(); return op.scope.ctx }

// Name returns the full name, such as "arith.addf".
func (op Operation) Name() string { return capi.OpName(op.get()) }

// Is reports whether op is not nil and has the given name.
func (op Operation) Is(name string) bool { return !op.IsNil() && op.Name() == name }

// Has reports whether op, of any dialect, has all the traits. For [Pure], the
// ops nested in it count too.
func (op Operation) Has(traits Trait) bool { return Trait(capi.OpTraits(op.get()))&traits == traits }

// Location returns where op comes from.
func (op Operation) Location() Location { return op.Context().location(capi.OpLocation(op.raw)) }

// NumOperands counts the operands.
func (op Operation) NumOperands() int { return capi.NumOperands(op.get()) }

// Operand returns operand i.
func (op Operation) Operand(i int) Value {
	checkIndex("operand", i, op.NumOperands())
	return op.scope.value(capi.Operand(op.raw, i))
}

// Operands returns all operands.
func (op Operation) Operands() []Value {
	return sequence(op.NumOperands(), func(i int) Value { return op.scope.value(capi.Operand(op.raw, i)) })
}

// SetOperand replaces operand i.
func (op Operation) SetOperand(i int, v Value) {
	checkIndex("operand", i, op.NumOperands())
	capi.SetOperand(op.raw, i, op.scope.rawValue(v))
}

// SetOperands replaces all operands. It leaves operandSegmentSizes as it is.
func (op Operation) SetOperands(values ...Value) {
	capi.SetOperands(op.get(), mapSlice(values, op.scope.rawValue))
}

// NumResults counts the results.
func (op Operation) NumResults() int { return capi.NumResults(op.get()) }

// Result returns result i.
func (op Operation) Result(i int) Value {
	checkIndex("result", i, op.NumResults())
	return op.scope.value(capi.Result(op.raw, i))
}

// Results returns all results.
func (op Operation) Results() []Value {
	return sequence(op.NumResults(), func(i int) Value { return op.scope.value(capi.Result(op.raw, i)) })
}

// Attr returns an inherent or discardable attribute, or nil if op has none of that name.
func (op Operation) Attr(name string) Attribute { return op.Context().attr(capi.OpAttr(op.raw, name)) }

// Attrs returns all inherent and discardable attributes.
func (op Operation) Attrs() map[string]Attribute { return op.Context().attrMap(capi.OpAttrs(op.raw)) }

// SetAttr sets an inherent or discardable attribute.
func (op Operation) SetAttr(name string, a Attribute) {
	op.Context().fittingAttrs(op.Name(), map[string]Attribute{name: a})
	capi.SetOpAttr(op.raw, name, a.raw)
}

// RemoveAttr removes an attribute if op has it.
func (op Operation) RemoveAttr(name string) { capi.RemoveOpAttr(op.get(), name) }

// NumRegions counts the regions.
func (op Operation) NumRegions() int { return capi.NumRegions(op.get()) }

// Region returns region i.
func (op Operation) Region(i int) Region {
	checkIndex("region", i, op.NumRegions())
	return Region{newNode(op.scope, capi.OpRegion(op.raw, i)), op}
}

// Regions returns all regions.
func (op Operation) Regions() []Region { return sequence(op.NumRegions(), op.Region) }

// Block returns the block that holds op, or nil for a module's own op.
func (op Operation) Block() Block { return op.scope.block(capi.OpBlock(op.get())) }

// Parent returns the op that holds op, or nil.
func (op Operation) Parent() Operation { return op.scope.op(capi.OpParent(op.get())) }

// Next returns the following op in the block, or nil.
func (op Operation) Next() Operation {
	if op.Block().IsNil() {
		return Operation{}
	}
	return op.scope.op(capi.OpNext(op.raw))
}

// Contains reports whether other is op or is nested in it.
func (op Operation) Contains(other Operation) bool {
	op.get()
	for !other.IsNil() && other != op {
		other = other.Parent()
	}
	return other == op
}

// Walk visits op and then each op nested in it, in order. visit may erase ops.
// Ops that it adds to a block whose walk has begun are not visited.
func (op Operation) Walk(visit func(Operation)) {
	op.get()
	visit(op)
	op.eachChild(func(child Operation) { child.Walk(visit) })
}

// WalkPostOrder is Walk, but visits each op after those nested in it.
func (op Operation) WalkPostOrder(visit func(Operation)) {
	op.get()
	op.eachChild(func(child Operation) { child.WalkPostOrder(visit) })
	if !op.scope.isErased(identify(op.raw)) {
		visit(op)
	}
}

func (op Operation) eachChild(visit func(Operation)) {
	if op.scope.isErased(identify(op.raw)) {
		return
	}
	children := mapSlice(capi.Children(op.raw), op.scope.op)
	for _, child := range children {
		if !op.scope.isErased(identify(child.raw)) {
			visit(child)
		}
	}
}

// Erase removes and frees an op whose results are unused.
func (op Operation) Erase() {
	if !capi.IsThreaded(op.Context().raw) && op.scope.rewriting.Load() > 0 {
		misuse("inside a pattern, erase %s with Rewriter.EraseOp", op.Name())
	}
	op.checkUnused()
	op.retire()
	capi.DestroyOp(op.raw)
}

func (op Operation) checkUnused() {
	for i, result := range op.Results() {
		if result.HasUses() {
			misuse("cannot erase %s: %s uses result %d", op.Name(), result.Users()[0].Name(), i)
		}
	}
}

// retire invalidates every handle to op and to the IR in it.
func (op Operation) retire() {
	if op.Block().IsNil() {
		misuse("cannot erase a top-level op: close its module")
	}
	var handles []identity
	addValues := func(values []Value) {
		for _, v := range values {
			handles = append(handles, identify(v.raw))
		}
	}
	op.Walk(func(nested Operation) {
		handles = append(handles, identify(nested.raw))
		addValues(nested.Results())
		for _, region := range nested.Regions() {
			handles = append(handles, identify(region.raw))
			for _, block := range region.Blocks() {
				handles = append(handles, identify(block.raw))
				addValues(block.Arguments())
			}
		}
	})
	for _, id := range handles {
		op.scope.markErased(id)
	}
}

// LookupSymbol finds a symbol in the nearest symbol table, which may be op
// itself. It returns nil if there is none of that name.
func (op Operation) LookupSymbol(name string) Operation {
	return op.scope.op(capi.LookupSymbol(op.get(), name))
}

// Verify checks op and all the IR in it.
func (op Operation) Verify() error {
	return op.Context().capture("verification failed", func() bool { return capi.VerifyOp(op.raw) })
}

// Errorf returns a [*Diagnostic] at op whose message starts "'name' op ". Return
// it from a verifier, pattern or pass. It reports nothing by itself.
func (op Operation) Errorf(format string, args ...any) error {
	return op.Location().Errorf("'%s' op %w", op.Name(), fmt.Errorf(format, args...))
}

// PrintOptions select what is printed.
type PrintOptions struct {
	Locations bool // add loc(...) to every op
	Generic   bool // use the generic form; IR that does not verify always does
	Local     bool // look at nothing around the op: names restart in it, and no aliases are used
}

// Print returns op's text.
func (op Operation) Print(options PrintOptions) string {
	return capi.PrintOp(op.get(), options.Locations, options.Generic, options.Local)
}

// String returns op's text without locations.
func (op Operation) String() string {
	if op.IsNil() {
		return "<nil>"
	}
	return op.Print(PrintOptions{})
}
