// Package capi is the cgo layer under package mlir: the parts of the MLIR and
// LLVM C APIs that it uses, and a C++ shim for what they lack.
//
// Nothing here checks its arguments, and LLVM is built without assertions, so
// misuse crashes the process. Use package mlir instead. The zero value of each
// handle is null.
package capi

/*
#include "shim.h"
#include <mlir-c/Pass.h>
#include <stdlib.h>
#include <string.h>

typedef struct { char *data; size_t length, capacity; } GfText;

void gfAppendText(MlirStringRef part, void *to) {
	GfText *text = to;
	if (part.length == 0) return;
	if (text->length + part.length > text->capacity) {
		text->capacity = 2 * (text->length + part.length);
		text->data = realloc(text->data, text->capacity);
	}
	memcpy(text->data + text->length, part.data, part.length);
	text->length += part.length;
}
*/
import "C"

import "unsafe"

// Handles to MLIR's objects.
type (
	Context     = C.MlirContext
	Registry    = C.MlirDialectRegistry
	Op          = C.MlirOperation
	Region      = C.MlirRegion
	Block       = C.MlirBlock
	Value       = C.MlirValue
	Type        = C.MlirType
	Attr        = C.MlirAttribute
	Location    = C.MlirLocation
	Rewriter    = C.MlirRewriterBase
	PatternSet  = C.MlirRewritePatternSet
	PassManager = C.MlirPassManager
)

// ref lends s to C for one call.
func ref(s string) C.MlirStringRef {
	return C.MlirStringRef{data: (*C.char)(unsafe.Pointer(unsafe.StringData(s))), length: C.size_t(len(s))}
}

// borrow views memory that C owns.
func borrow(s C.MlirStringRef) string {
	return unsafe.String((*byte)(unsafe.Pointer(s.data)), int(s.length))
}

func copyString(s C.MlirStringRef) string { return C.GoStringN(s.data, C.int(s.length)) }

func first[T any](s []T) *T { return unsafe.SliceData(s) }

func count[T any](s []T) C.intptr_t { return C.intptr_t(len(s)) }

// gather returns at(0), ..., at(n-1).
func gather[T any](n C.intptr_t, at func(C.intptr_t) T) []T {
	items := make([]T, n)
	for i := range n {
		items[i] = at(i)
	}
	return items
}

// collect returns what write sends to its string callback.
func collect(write func(C.MlirStringCallback, unsafe.Pointer)) string {
	var text C.GfText
	write(C.MlirStringCallback(C.gfAppendText), unsafe.Pointer(&text))
	defer C.free(unsafe.Pointer(text.data))
	return string(unsafe.Slice((*byte)(unsafe.Pointer(text.data)), text.length))
}

// cStrings copies strings to the C heap until free is called.
func cStrings(strings ...string) (copies []*C.char, free func()) {
	for _, s := range strings {
		copies = append(copies, C.CString(s))
	}
	return copies, func() {
		for _, c := range copies {
			C.free(unsafe.Pointer(c))
		}
	}
}
