package capi

/*
#include "shim.h"

static MlirStringRef nameOf(MlirOperation op) { return mlirIdentifierStr(mlirOperationGetName(op)); }

// Counts the ops directly in an op, and stores as many as fit.
static intptr_t listChildren(MlirOperation op, MlirOperation *to, intptr_t room) {
	intptr_t n = 0;
	for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
		for (MlirBlock b = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i)); b.ptr; b = mlirBlockGetNextInRegion(b))
			for (MlirOperation child = mlirBlockGetFirstOperation(b); child.ptr; child = mlirOperationGetNextInBlock(child), n++)
				if (n < room) to[n] = child;
	return n;
}
*/
import "C"

import "unsafe"

// NewModule returns an empty builtin.module.
func NewModule(l Location) Op { return C.mlirModuleGetOperation(C.mlirModuleCreateEmpty(l)) }

// ParseModule parses and verifies text or bytecode. It returns null on failure.
func ParseModule(c Context, source, name string) Op { return C.gfParse(c, ref(source), ref(name)) }

// CloneOp returns a detached deep copy.
func CloneOp(o Op) Op { return C.mlirOperationClone(o) }

// DestroyOp unlinks and frees an op.
func DestroyOp(o Op) { C.mlirOperationDestroy(o) }

// VerifyOp verifies an op and all within it.
func VerifyOp(o Op) bool { return bool(C.mlirOperationVerify(o)) }

// PrintOp prints an op.
func PrintOp(o Op, locations, generic, local bool) string {
	flags := C.mlirOpPrintingFlagsCreate()
	defer C.mlirOpPrintingFlagsDestroy(flags)
	C.mlirOpPrintingFlagsEnableDebugInfo(flags, C.bool(locations), false)
	if local {
		C.mlirOpPrintingFlagsUseLocalScope(flags)
	}
	if generic {
		C.mlirOpPrintingFlagsPrintGenericOpForm(flags)
	}
	return collect(func(f C.MlirStringCallback, to unsafe.Pointer) { C.mlirOperationPrintWithFlags(o, flags, f, to) })
}

// Bytecode serializes an op.
func Bytecode(o Op) []byte {
	return []byte(collect(func(f C.MlirStringCallback, to unsafe.Pointer) { C.mlirOperationWriteBytecode(o, f, to) }))
}

// OpName returns an op's full name.
func OpName(o Op) string { return copyString(C.nameOf(o)) }

// OpLocation returns an op's location.
func OpLocation(o Op) Location { return C.mlirOperationGetLocation(o) }

// OpTraits returns the traits of any op. Pure covers the ops nested in it.
func OpTraits(o Op) Trait { return Trait(C.gfOperationTraits(o)) }

// OpBlock returns the block that holds an op, or null.
func OpBlock(o Op) Block { return C.mlirOperationGetBlock(o) }

// OpParent returns the op that holds an op, or null.
func OpParent(o Op) Op { return C.mlirOperationGetParentOperation(o) }

// OpRoot returns an op's outermost ancestor, which may be itself.
func OpRoot(o Op) Op { return C.gfOperationRoot(o) }

// OpNext returns the next op in the block, or null.
func OpNext(o Op) Op { return C.mlirOperationGetNextInBlock(o) }

// Children returns the ops in the blocks of an op's regions.
func Children(o Op) []Op {
	children := make([]Op, C.listChildren(o, nil, 0))
	if len(children) > 0 {
		C.listChildren(o, first(children), count(children))
	}
	return children
}

// NumOperands counts an op's operands.
func NumOperands(o Op) int { return int(C.mlirOperationGetNumOperands(o)) }

// Operand returns operand i.
func Operand(o Op, i int) Value { return C.mlirOperationGetOperand(o, C.intptr_t(i)) }

// SetOperand replaces operand i.
func SetOperand(o Op, i int, v Value) { C.mlirOperationSetOperand(o, C.intptr_t(i), v) }

// SetOperands replaces all operands.
func SetOperands(o Op, v []Value) { C.mlirOperationSetOperands(o, count(v), first(v)) }

// NumResults counts an op's results.
func NumResults(o Op) int { return int(C.mlirOperationGetNumResults(o)) }

// Result returns result i.
func Result(o Op, i int) Value { return C.mlirOperationGetResult(o, C.intptr_t(i)) }

// NumRegions counts an op's regions.
func NumRegions(o Op) int { return int(C.mlirOperationGetNumRegions(o)) }

// OpRegion returns region i.
func OpRegion(o Op, i int) Region { return C.mlirOperationGetRegion(o, C.intptr_t(i)) }

// OpAttr returns an inherent or discardable attribute, or null.
func OpAttr(o Op, name string) Attr { return C.mlirOperationGetAttributeByName(o, ref(name)) }

// OpAttrs returns all inherent and discardable attributes.
func OpAttrs(o Op) map[string]Attr {
	return byName(gather(C.mlirOperationGetNumAttributes(o), func(i C.intptr_t) C.MlirNamedAttribute {
		return C.mlirOperationGetAttribute(o, i)
	}))
}

// SetOpAttr sets an inherent or discardable attribute.
func SetOpAttr(o Op, name string, a Attr) { C.mlirOperationSetAttributeByName(o, ref(name), a) }

// RemoveOpAttr removes an inherent or discardable attribute.
func RemoveOpAttr(o Op, name string) { C.gfRemoveAttribute(o, ref(name)) }

// AttrsFit checks a dictionary against the inherent attributes of the named op,
// and reports an error at l if one is of the wrong kind.
func AttrsFit(op string, l Location, attrs Attr) bool {
	return bool(C.gfAttributesFit(ref(op), l, attrs))
}

// LookupSymbol searches the nearest symbol table. It returns null on failure.
func LookupSymbol(from Op, name string) Op { return C.gfLookupSymbol(from, ref(name)) }

// FirstBlock returns a region's entry block, or null.
func FirstBlock(r Region) Block { return C.mlirRegionGetFirstBlock(r) }

// AddBlock appends a block whose arguments have the given types and locations.
func AddBlock(r Region, types []Type, locations []Location) Block {
	b := C.mlirBlockCreate(count(types), first(types), first(locations))
	C.mlirRegionAppendOwnedBlock(r, b)
	return b
}

// NextBlock returns the next block in the region, or null.
func NextBlock(b Block) Block { return C.mlirBlockGetNextInRegion(b) }

// BlockParent returns the op that holds a block, or null.
func BlockParent(b Block) Op {
	if C.mlirBlockGetParentRegion(b).ptr == nil {
		return Op{}
	}
	return C.mlirBlockGetParentOperation(b)
}

// FirstOp returns a block's first op, or null.
func FirstOp(b Block) Op { return C.mlirBlockGetFirstOperation(b) }

// Terminator returns a block's last op if it is a terminator, and otherwise null.
func Terminator(b Block) Op { return C.gfBlockTerminator(b) }

// NumArguments counts a block's arguments.
func NumArguments(b Block) int { return int(C.mlirBlockGetNumArguments(b)) }

// Argument returns block argument i.
func Argument(b Block, i int) Value { return C.mlirBlockGetArgument(b, C.intptr_t(i)) }

// AddArgument appends a block argument.
func AddArgument(b Block, t Type, l Location) Value { return C.mlirBlockAddArgument(b, t, l) }

// EraseArgument removes an unused block argument.
func EraseArgument(b Block, i int) { C.mlirBlockEraseArgument(b, C.unsigned(i)) }

// ValueType returns a value's type.
func ValueType(v Value) Type { return C.mlirValueGetType(v) }

// ValueLocation returns where a value is defined.
func ValueLocation(v Value) Location { return C.mlirValueGetLocation(v) }

// IsArgument reports whether v is a block argument and not an op's result.
func IsArgument(v Value) bool { return bool(C.mlirValueIsABlockArgument(v)) }

// ArgumentOwner returns a block argument's block and position.
func ArgumentOwner(v Value) (Block, int) {
	return C.mlirBlockArgumentGetOwner(v), int(C.mlirBlockArgumentGetArgNumber(v))
}

// ResultOwner returns a result's op and position.
func ResultOwner(v Value) (Op, int) {
	return C.mlirOpResultGetOwner(v), int(C.mlirOpResultGetResultNumber(v))
}

// HasUses reports whether any op has v as an operand.
func HasUses(v Value) bool { return C.mlirValueGetFirstUse(v).ptr != nil }

// EachUse calls visit with each op that uses v, and the operand's position.
func EachUse(v Value, visit func(Op, int)) {
	for use := C.mlirValueGetFirstUse(v); use.ptr != nil; use = C.mlirOpOperandGetNextUse(use) {
		visit(C.mlirOpOperandGetOwner(use), int(C.mlirOpOperandGetOperandNumber(use)))
	}
}

// ReplaceUses redirects every use of a value, and tells r unless it is null.
func ReplaceUses(r Rewriter, of, with Value) {
	if r.ptr == nil {
		C.mlirValueReplaceAllUsesOfWith(of, with)
		return
	}
	C.mlirRewriterBaseReplaceAllUsesWith(r, of, with)
}

// An Insertion is a place for ops: in Block before Before, or at its end if
// that is null. Rewriter, unless null, is told of each op put there.
type Insertion struct {
	Rewriter Rewriter
	Block    Block
	Before   Op
}

func (at Insertion) c() C.GfInsertion {
	return C.GfInsertion{rewriter: at.Rewriter, block: at.Block, before: at.Before}
}

// Create inserts a new op. attrs is a dictionary or null.
func (at Insertion) Create(name string, l Location, operands []Value, results []Type, attrs Attr, regions int) Op {
	return C.gfCreate(at.c(), ref(name), l, first(operands), count(operands), first(results), count(results), attrs, C.intptr_t(regions))
}

// Clone inserts a deep copy of o that uses to[i] in place of from[i].
func (at Insertion) Clone(o Op, from, to []Value) Op {
	return C.gfClone(at.c(), o, first(from), first(to), count(from))
}

// Move takes o from its block and inserts it.
func (at Insertion) Move(o Op) { C.gfMove(at.c(), o) }
