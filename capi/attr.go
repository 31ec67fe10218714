package capi

/*
#include "shim.h"
#include <mlir-c/BuiltinAttributes.h>
*/
import "C"

import "unsafe"

// AttrKind returns a name such as "builtin.string", valid while the context is.
func AttrKind(a Attr) string { return borrow(C.gfAttributeKind(a)) }

// AttrString prints an attribute.
func AttrString(a Attr) string {
	return collect(func(f C.MlirStringCallback, to unsafe.Pointer) { C.mlirAttributePrint(a, f, to) })
}

// AttrType returns the type of a typed attribute, and otherwise none.
func AttrType(a Attr) Type { return C.mlirAttributeGetType(a) }

// ParseAttr returns null on failure.
func ParseAttr(c Context, text string) Attr { return C.mlirAttributeParseGet(c, ref(text)) }

// IntegerAttr returns v wrapped to an integer or index type.
func IntegerAttr(t Type, v int64) Attr { return C.gfIntegerAttr(t, C.int64_t(v)) }

// IntegerValue returns the low 64 bits of an integer attribute.
func IntegerValue(a Attr) int64 { return int64(C.gfIntegerAttrValue(a)) }

// FloatAttr returns v rounded to a floating-point type.
func FloatAttr(c Context, t Type, v float64) Attr { return C.mlirFloatAttrDoubleGet(c, t, C.double(v)) }

// FloatValue returns the value of a float attribute.
func FloatValue(a Attr) float64 { return float64(C.mlirFloatAttrGetValueDouble(a)) }

// StringAttr returns a string attribute.
func StringAttr(c Context, s string) Attr { return C.mlirStringAttrGet(c, ref(s)) }

// StringValue returns the value of a string attribute.
func StringValue(a Attr) string { return copyString(C.mlirStringAttrGetValue(a)) }

// UnitAttr returns the unit attribute.
func UnitAttr(c Context) Attr { return C.mlirUnitAttrGet(c) }

// TypeAttr returns an attribute that holds t.
func TypeAttr(t Type) Attr { return C.mlirTypeAttrGet(t) }

// TypeValue returns the type that a type attribute holds.
func TypeValue(a Attr) Type { return C.mlirTypeAttrGetValue(a) }

// SymbolRefAttr returns @name.
func SymbolRefAttr(c Context, name string) Attr { return C.mlirFlatSymbolRefAttrGet(c, ref(name)) }

// IsSymbolRef reports whether a is a flat symbol reference.
func IsSymbolRef(a Attr) bool { return bool(C.mlirAttributeIsAFlatSymbolRef(a)) }

// SymbolRefValue returns the name in a flat symbol reference.
func SymbolRefValue(a Attr) string { return copyString(C.mlirFlatSymbolRefAttrGetValue(a)) }

// ArrayAttr returns an array of attributes.
func ArrayAttr(c Context, items []Attr) Attr {
	return C.mlirArrayAttrGet(c, count(items), first(items))
}

// ArrayElements returns the elements of an array attribute.
func ArrayElements(a Attr) []Attr {
	return gather(C.mlirArrayAttrGetNumElements(a), func(i C.intptr_t) Attr { return C.mlirArrayAttrGetElement(a, i) })
}

func stringArray(c Context, strings []string) Attr {
	return ArrayAttr(c, gather(count(strings), func(i C.intptr_t) Attr { return StringAttr(c, strings[i]) }))
}

// DictionaryAttr returns a dictionary attribute.
func DictionaryAttr(c Context, entries map[string]Attr) Attr {
	named := make([]C.MlirNamedAttribute, 0, len(entries))
	for name, a := range entries {
		named = append(named, C.MlirNamedAttribute{name: C.mlirIdentifierGet(c, ref(name)), attribute: a})
	}
	return C.mlirDictionaryAttrGet(c, count(named), first(named))
}

// DictionaryEntries returns the entries of a dictionary attribute.
func DictionaryEntries(a Attr) map[string]Attr {
	return byName(gather(C.mlirDictionaryAttrGetNumElements(a), func(i C.intptr_t) C.MlirNamedAttribute {
		return C.mlirDictionaryAttrGetElement(a, i)
	}))
}

func byName(named []C.MlirNamedAttribute) map[string]Attr {
	entries := make(map[string]Attr, len(named))
	for _, entry := range named {
		entries[copyString(C.mlirIdentifierStr(entry.name))] = entry.attribute
	}
	return entries
}

// I32ArrayAttr returns array<i32: ...>.
func I32ArrayAttr(c Context, v []int32) Attr {
	return C.mlirDenseI32ArrayGet(c, count(v), (*C.int32_t)(first(v)))
}

// IsI32Array reports whether a is array<i32: ...>.
func IsI32Array(a Attr) bool { return bool(C.mlirAttributeIsADenseI32Array(a)) }

// I32ArrayValues returns the elements of array<i32: ...>.
func I32ArrayValues(a Attr) []int32 {
	return gather(C.mlirDenseArrayGetNumElements(a), func(i C.intptr_t) int32 { return int32(C.mlirDenseI32ArrayGetElement(a, i)) })
}

// I64ArrayAttr returns array<i64: ...>.
func I64ArrayAttr(c Context, v []int64) Attr { return C.mlirDenseI64ArrayGet(c, count(v), int64s(v)) }

// IsI64Array reports whether a is array<i64: ...>.
func IsI64Array(a Attr) bool { return bool(C.mlirAttributeIsADenseI64Array(a)) }

// I64ArrayValues returns the elements of array<i64: ...>.
func I64ArrayValues(a Attr) []int64 {
	return gather(C.mlirDenseArrayGetNumElements(a), func(i C.intptr_t) int64 { return int64(C.mlirDenseI64ArrayGetElement(a, i)) })
}

// DenseAttr returns dense elements of type t from all its scalars, or from one to repeat.
func DenseAttr(t Type, scalars []Attr) Attr {
	return C.mlirDenseElementsAttrGet(t, count(scalars), first(scalars))
}

// IsSplat reports whether dense elements are all equal.
func IsSplat(a Attr) bool { return bool(C.mlirDenseElementsAttrIsSplat(a)) }

// SplatValue returns the scalar that a splat repeats.
func SplatValue(a Attr) Attr { return C.mlirDenseElementsAttrGetSplatValue(a) }

// DenseElement returns the scalar at a position of dense elements.
func DenseElement(a Attr, position []uint64) Attr {
	return C.mlirElementsAttrGetValue(a, count(position), (*C.uint64_t)(first(position)))
}
