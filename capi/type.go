package capi

/*
#include "shim.h"
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
*/
import "C"

import "unsafe"

func int64s(s []int64) *C.int64_t { return (*C.int64_t)(first(s)) }

// TypeKind returns a name such as "builtin.tensor", valid while the context is.
func TypeKind(t Type) string { return borrow(C.gfTypeKind(t)) }

// TypeString prints a type.
func TypeString(t Type) string {
	return collect(func(f C.MlirStringCallback, to unsafe.Pointer) { C.mlirTypePrint(t, f, to) })
}

// ParseType returns null on failure.
func ParseType(c Context, text string) Type { return C.mlirTypeParseGet(c, ref(text)) }

// IntegerType returns a signless integer type.
func IntegerType(c Context, bits int) Type { return C.mlirIntegerTypeGet(c, C.unsigned(bits)) }

// IndexType returns index.
func IndexType(c Context) Type { return C.mlirIndexTypeGet(c) }

// F16Type returns f16.
func F16Type(c Context) Type { return C.mlirF16TypeGet(c) }

// BF16Type returns bf16.
func BF16Type(c Context) Type { return C.mlirBF16TypeGet(c) }

// F32Type returns f32.
func F32Type(c Context) Type { return C.mlirF32TypeGet(c) }

// F64Type returns f64.
func F64Type(c Context) Type { return C.mlirF64TypeGet(c) }

// IsFloatType reports whether t is any floating-point type.
func IsFloatType(t Type) bool { return bool(C.mlirTypeIsAFloat(t)) }

// FloatWidth returns the bits in a floating-point type.
func FloatWidth(t Type) int { return int(C.mlirFloatTypeGetWidth(t)) }

// IntegerWidth returns the bits in an integer type.
func IntegerWidth(t Type) int { return int(C.mlirIntegerTypeGetWidth(t)) }

// TensorType returns a ranked tensor type, or reports an error at l.
func TensorType(l Location, shape []int64, elem Type) Type {
	return C.mlirRankedTensorTypeGetChecked(l, count(shape), int64s(shape), elem, Attr{})
}

// MemRefType returns a memref type of identity layout, or reports an error at l.
func MemRefType(l Location, shape []int64, elem Type) Type {
	return C.mlirMemRefTypeContiguousGetChecked(l, elem, count(shape), int64s(shape), Attr{})
}

// VectorType returns a vector type, or reports an error at l.
func VectorType(l Location, shape []int64, elem Type) Type {
	return C.mlirVectorTypeGetChecked(l, count(shape), int64s(shape), elem)
}

// Shape returns the sizes of a ranked shaped type.
func Shape(t Type) []int64 {
	return gather(C.intptr_t(C.mlirShapedTypeGetRank(t)), func(i C.intptr_t) int64 {
		return int64(C.mlirShapedTypeGetDimSize(t, i))
	})
}

// ElementType returns the element type of a shaped type.
func ElementType(t Type) Type { return C.mlirShapedTypeGetElementType(t) }

// FunctionType returns (inputs) -> results.
func FunctionType(c Context, inputs, results []Type) Type {
	return C.mlirFunctionTypeGet(c, count(inputs), first(inputs), count(results), first(results))
}

// FunctionInputs returns the inputs of a function type.
func FunctionInputs(t Type) []Type {
	return gather(C.mlirFunctionTypeGetNumInputs(t), func(i C.intptr_t) Type { return C.mlirFunctionTypeGetInput(t, i) })
}

// FunctionResults returns the results of a function type.
func FunctionResults(t Type) []Type {
	return gather(C.mlirFunctionTypeGetNumResults(t), func(i C.intptr_t) Type { return C.mlirFunctionTypeGetResult(t, i) })
}
