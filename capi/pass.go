package capi

/*
#include "shim.h"
#include <mlir-c/Pass.h>
#include <mlir-c/RegisterEverything.h>
#include <stdlib.h>
*/
import "C"

import (
	"errors"
	"strings"
	"unsafe"
)

// RegisterUpstreamPasses registers them unless the host program has.
func RegisterUpstreamPasses() {
	if !PassExists("cse") {
		C.mlirRegisterAllPasses()
	}
}

// PassExists reports whether a pass or pipeline has this name.
func PassExists(name string) bool { return bool(C.gfPassExists(ref(name))) }

// A Pass is a pass or pipeline that is being declared.
type Pass struct{ p unsafe.Pointer }

// DeclarePass starts a declaration. An empty anchor allows any op.
func DeclarePass(name, doc, anchor string, callback Callback) Pass {
	return Pass{C.gfPassDeclare(ref(name), ref(doc), ref(anchor), C.GfCallback(callback))}
}

// AddOption declares a string option.
func (p Pass) AddOption(name, doc, initial string) {
	C.gfPassAddOption(p.p, ref(name), ref(doc), ref(initial))
}

// AddDependency names a dialect to load before the pass runs.
func (p Pass) AddDependency(dialect string) { C.gfPassAddDependency(p.p, ref(dialect)) }

// Register makes it a pass, whose callback runs on an op.
func (p Pass) Register() { C.gfRegisterPass(p.p) }

// RegisterPipeline makes it a pipeline, whose callback replies with its text.
func (p Pass) RegisterPipeline() { C.gfRegisterPipeline(p.p) }

// NewPassManager parses a list of passes to run on a builtin.module.
func NewPassManager(c Context, passes string) (PassManager, error) {
	m := C.mlirPassManagerCreateOnOperation(c, ref("builtin.module"))
	// The parser's error printer reads up to a NUL.
	text, free := cStrings(passes)
	defer free()
	var result C.MlirLogicalResult
	problem := collect(func(f C.MlirStringCallback, to unsafe.Pointer) {
		result = C.mlirOpPassManagerAddPipeline(C.mlirPassManagerGetAsOpPassManager(m), C.mlirStringRefCreateFromCString(text[0]), f, to)
	})
	if result.value == 0 {
		DestroyPassManager(m)
		return PassManager{}, errors.New(strings.TrimSpace(problem))
	}
	return m, nil
}

// DestroyPassManager frees a pass manager.
func DestroyPassManager(m PassManager) { C.mlirPassManagerDestroy(m) }

// RunPasses reports whether every pass succeeded.
func RunPasses(m PassManager, o Op, verifyEach bool) bool {
	C.mlirPassManagerEnableVerifier(m, C.bool(verifyEach))
	return C.mlirPassManagerRunOnOp(m, o).value != 0
}

// PipelineString prints a pass manager's passes with their options.
func PipelineString(m PassManager) string {
	return collect(func(f C.MlirStringCallback, to unsafe.Pointer) {
		C.mlirPrintPassPipeline(C.mlirPassManagerGetAsOpPassManager(m), f, to)
	})
}

// OptMain runs mlir-opt's driver and returns its exit code.
func OptMain(args []string, r Registry) int {
	// LLVM keeps argv for its crash reports, so it is never freed.
	copies, _ := cStrings(args...)
	argv := unsafe.Slice((**C.char)(C.calloc(C.size_t(len(args)+1), C.size_t(unsafe.Sizeof(copies[0])))), len(args)+1)
	copy(argv, copies)
	return int(C.gfOptMain(C.int(len(args)), first(argv), r))
}
