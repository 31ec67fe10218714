package capi

// #include "shim.h"
import "C"

import "unsafe"

// A Trait is a set of op traits.
type Trait uint

// The traits that the shim can give to an op.
const (
	TraitTerminator        Trait = C.GfTraitTerminator
	TraitIsolatedFromAbove Trait = C.GfTraitIsolatedFromAbove
	TraitNoTerminator      Trait = C.GfTraitNoTerminator
	TraitSymbol            Trait = C.GfTraitSymbol
	TraitSymbolTable       Trait = C.GfTraitSymbolTable
	TraitConstantLike      Trait = C.GfTraitConstantLike
	TraitCommutative       Trait = C.GfTraitCommutative
	TraitPure              Trait = C.GfTraitPure
	TraitRecursiveEffects  Trait = C.GfTraitRecursiveEffects
)

// The kinds of memory effect, and their targets other than an operand group's index.
const (
	EffectRead     = C.GfEffectRead
	EffectWrite    = C.GfEffectWrite
	EffectAllocate = C.GfEffectAllocate
	EffectFree     = C.GfEffectFree

	OnAnything = C.GfOnAnything
	OnResults  = C.GfOnResults
)

// A Dialect is the process-wide identity of a dialect written in Go.
type Dialect struct{ p unsafe.Pointer }

// DeclareDialect returns a dialect whose callback gets HookLoadDialect, once a
// context, and HookMaterialize.
func DeclareDialect(name string, callback Callback) Dialect {
	return Dialect{C.gfDialectDeclare(ref(name), C.GfCallback(callback))}
}

// AddTo registers the dialect, and reports false if its name is taken.
func (d Dialect) AddTo(r Registry) bool { return bool(C.gfRegistryAdd(r, d.p)) }

// An OpDeclaration describes an op to the shim.
type OpDeclaration struct {
	Name                          string
	Callback                      Callback // gets the verify, fold and canonicalize hooks
	Traits                        Trait
	HasResults, HasFold           bool
	Operands, Properties, Regions []string
	Variadic                      []int32 // nonzero for each variadic operand group
	Effects                       []int32 // pairs of kind and target
}

// DefineOp adds an op to the dialect that is being loaded.
func DefineOp(c Context, op *OpDeclaration) {
	C.gfDefineOp(c, C.GfOpDeclaration{
		name:       ref(op.Name),
		callback:   C.GfCallback(op.Callback),
		traits:     C.unsigned(op.Traits),
		hasResults: C.bool(op.HasResults),
		hasFold:    C.bool(op.HasFold),
		operands:   stringArray(c, op.Operands),
		properties: stringArray(c, op.Properties),
		regions:    stringArray(c, op.Regions),
		variadic:   I32ArrayAttr(c, op.Variadic),
		effects:    I32ArrayAttr(c, op.Effects),
	})
}

// DefineType adds a type to the dialect that is being loaded.
func DefineType(c Context, name string, verify Callback) {
	C.gfDefineType(c, ref(name), C.GfCallback(verify))
}

// DefineAttr adds an attribute to the dialect that is being loaded.
func DefineAttr(c Context, name string, verify Callback) {
	C.gfDefineAttr(c, ref(name), C.GfCallback(verify))
}

// DefinedType instantiates a type of a loaded Go dialect with an array of
// parameters, unverified. It returns null if the dialect has no such type.
func DefinedType(name string, params Attr) Type { return C.gfDefinedType(ref(name), params) }

// DefinedAttr is DefinedType for attributes.
func DefinedAttr(name string, params Attr) Attr { return C.gfDefinedAttr(ref(name), params) }

// DefinedTypeParams returns the parameters of a Go dialect's type.
func DefinedTypeParams(t Type) []Attr { return ArrayElements(C.gfDefinedTypeParams(t)) }

// DefinedAttrParams returns the parameters of a Go dialect's attribute.
func DefinedAttrParams(a Attr) []Attr { return ArrayElements(C.gfDefinedAttrParams(a)) }
