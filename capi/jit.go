package capi

/*
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <stdlib.h>

static void keepLastError(void *to, LLVMErrorRef error) {
	LLVMErrorRef *last = to;
	if (*last) LLVMConsumeError(*last);
	*last = error;
}

// The linker gives the cause of a failed lookup only to the session's reporter.
static LLVMErrorRef *catchLinkErrors(LLVMOrcLLJITRef jit) {
	LLVMErrorRef *last = calloc(1, sizeof *last);
	LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit), keepLastError, last);
	return last;
}

// A host that opened this code with RTLD_LOCAL does not expose these libraries.
static void searchLibrary(LLVMOrcLLJITRef jit, const char *path) {
	LLVMOrcDefinitionGeneratorRef generator;
	LLVMErrorRef error = LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(
		&generator, path, LLVMOrcLLJITGetGlobalPrefix(jit), NULL, NULL);
	if (error) LLVMConsumeError(error);
	else LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit), generator);
}

static void searchRuntimeLibraries(LLVMOrcLLJITRef jit) {
	searchLibrary(jit, "libm.so.6");
	searchLibrary(jit, "libgcc_s.so.1");
}

static void *pointerTo(LLVMOrcExecutorAddress address) { return (void *)address; }

static void callWithPointers(void *function, void *a, void *b, void *c, void *d, void *e, void *f) {
	((void (*)(void *, void *, void *, void *, void *, void *))function)(a, b, c, d, e, f);
}
*/
import "C"

import (
	"errors"
	"unsafe"
)

// A JIT holds loaded objects. Its methods must not run concurrently.
type JIT struct {
	jit       C.LLVMOrcLLJITRef
	linkError *C.LLVMErrorRef
}

// LoadObjects copies object files into a JIT of their own.
func LoadObjects(objects [][]byte) (*JIT, error) {
	initializeNativeTarget()
	var jit C.LLVMOrcLLJITRef
	if err := takeError(C.LLVMOrcCreateLLJIT(&jit, nil)); err != nil {
		return nil, err
	}
	j := &JIT{jit, C.catchLinkErrors(jit)}
	C.searchRuntimeLibraries(jit)
	name, free := cStrings("object")
	defer free()
	for _, object := range objects {
		buffer := C.LLVMCreateMemoryBufferWithMemoryRangeCopy((*C.char)(unsafe.Pointer(first(object))), C.size_t(len(object)), name[0])
		if err := takeError(C.LLVMOrcLLJITAddObjectFile(jit, C.LLVMOrcLLJITGetMainJITDylib(jit), buffer)); err != nil {
			return nil, errors.Join(err, j.Destroy())
		}
	}
	return j, nil
}

// Lookup returns a symbol's address, and links its object the first time.
func (j *JIT) Lookup(symbol string) (unsafe.Pointer, error) {
	name, free := cStrings(symbol)
	defer free()
	var address C.LLVMOrcExecutorAddress
	if err := takeError(C.LLVMOrcLLJITLookup(j.jit, &address, name[0])); err != nil {
		return nil, errors.Join(j.takeLinkError(), err)
	}
	return C.pointerTo(address), nil
}

func (j *JIT) takeLinkError() error {
	err := takeError(*j.linkError)
	*j.linkError = nil
	return err
}

// Destroy frees the code.
func (j *JIT) Destroy() error {
	defer C.free(unsafe.Pointer(j.linkError))
	return errors.Join(takeError(C.LLVMOrcDisposeLLJIT(j.jit)), j.takeLinkError())
}

// CallWithPointers calls a C function of at most six pointers that returns nothing.
func CallWithPointers(function unsafe.Pointer, args [6]unsafe.Pointer) {
	C.callWithPointers(function, args[0], args[1], args[2], args[3], args[4], args[5])
}
