package capi

/*
#include "shim.h"
#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <mlir-c/Target/LLVMIR.h>
#include <stdlib.h>

static void keepFirstError(LLVMDiagnosticInfoRef info, void *to) {
	char **message = to;
	if (!*message && LLVMGetDiagInfoSeverity(info) == LLVMDSError)
		*message = LLVMGetDiagInfoDescription(info);
}

// Without a handler, an error in code generation ends the process.
static char **catchErrors(LLVMContextRef context) {
	char **message = calloc(1, sizeof *message);
	LLVMContextSetDiagnosticHandler(context, keepFirstError, message);
	return message;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"unsafe"
)

var initializeNativeTarget = sync.OnceFunc(func() {
	C.LLVMInitializeNativeTarget()
	C.LLVMInitializeNativeAsmPrinter()
	C.LLVMInitializeNativeAsmParser()
})

func takeMessage(message *C.char) string {
	defer C.LLVMDisposeMessage(message)
	return C.GoString(message)
}

func takeError(err C.LLVMErrorRef) error {
	if err == nil {
		return nil
	}
	message := C.LLVMGetErrorMessage(err)
	defer C.LLVMDisposeErrorMessage(message)
	return errors.New(strings.TrimSpace(C.GoString(message)))
}

// LLVMVersion returns the release of the linked library.
func LLVMVersion() string {
	var major, minor, patch C.unsigned
	C.LLVMGetVersion(&major, &minor, &patch)
	return fmt.Sprintf("%d.%d.%d", major, minor, patch)
}

// HostCPU returns this machine's CPU name and feature list.
func HostCPU() (name, features string) {
	return takeMessage(C.LLVMGetHostCPUName()), takeMessage(C.LLVMGetHostCPUFeatures())
}

// An Output is a form of generated code.
type Output int

// The forms of generated code.
const (
	Object Output = iota
	Assembly
	LLVMIR
)

// A Translation is LLVM IR in an LLVM context of its own.
type Translation struct {
	context C.LLVMContextRef
	module  C.LLVMModuleRef
	caught  **C.char
}

// Translate turns an llvm-dialect module, which it may edit, into LLVM IR. It returns nil on failure.
func Translate(module Op) *Translation {
	t := &Translation{context: C.LLVMContextCreate()}
	t.caught = C.catchErrors(t.context)
	if t.module = C.mlirTranslateModuleToLLVMIR(module, t.context); t.module == nil {
		t.Destroy()
		return nil
	}
	return t
}

// Destroy frees the IR.
func (t *Translation) Destroy() {
	C.LLVMContextDispose(t.context) // which owns the module
	C.LLVMDisposeMessage(*t.caught)
	C.free(unsafe.Pointer(t.caught))
}

// Generate optimizes the IR for a CPU of the host's architecture, and emits it. It may be called once.
func (t *Translation) Generate(cpu, features, pipeline string, output Output) ([]byte, error) {
	machine, release, err := borrowMachine(cpu, features)
	if err != nil {
		return nil, err
	}
	defer release()
	if err := optimize(t.module, machine, pipeline); err != nil {
		return nil, err
	}
	code, err := emit(t.module, machine, output)
	if *t.caught != nil {
		return nil, errors.New(C.GoString(*t.caught))
	}
	return code, err
}

// idleMachines holds target machines by CPU and features. One serves one thread at a time, and takes as long
// to set up as a small function takes to compile.
var idleMachines = struct {
	sync.Mutex
	of map[[2]string][]C.LLVMTargetMachineRef
}{of: map[[2]string][]C.LLVMTargetMachineRef{}}

func borrowMachine(cpu, features string) (machine C.LLVMTargetMachineRef, release func(), err error) {
	key := [2]string{cpu, features}
	idleMachines.Lock()
	defer idleMachines.Unlock()
	if idle := idleMachines.of[key]; len(idle) > 0 {
		machine, idleMachines.of[key] = idle[len(idle)-1], idle[:len(idle)-1]
	} else {
		machine, err = newTargetMachine(cpu, features)
	}
	return machine, func() {
		idleMachines.Lock()
		defer idleMachines.Unlock()
		idleMachines.of[key] = append(idleMachines.of[key], machine)
	}, err
}

func newTargetMachine(cpu, features string) (C.LLVMTargetMachineRef, error) {
	initializeNativeTarget()
	triple := C.LLVMGetDefaultTargetTriple()
	defer C.LLVMDisposeMessage(triple)
	var target C.LLVMTargetRef
	var problem *C.char
	if C.LLVMGetTargetFromTriple(triple, &target, &problem) != 0 {
		return nil, errors.New(takeMessage(problem))
	}
	names, free := cStrings(cpu, features)
	defer free()
	if !C.gfIsUsableCPU(triple, names[0]) {
		return nil, fmt.Errorf("%q is not a CPU of %s", cpu, C.GoString(triple))
	}
	return C.LLVMCreateTargetMachine(target, triple, names[0], names[1],
		C.LLVMCodeGenLevelDefault, C.LLVMRelocPIC, C.LLVMCodeModelDefault), nil
}

func optimize(module C.LLVMModuleRef, machine C.LLVMTargetMachineRef, pipeline string) error {
	triple := C.LLVMGetTargetMachineTriple(machine)
	defer C.LLVMDisposeMessage(triple)
	C.LLVMSetTarget(module, triple)
	layout := C.LLVMCreateTargetDataLayout(machine)
	defer C.LLVMDisposeTargetData(layout)
	C.LLVMSetModuleDataLayout(module, layout)

	var problem *C.char
	broken := C.LLVMVerifyModule(module, C.LLVMReturnStatusAction, &problem) != 0
	if message := takeMessage(problem); broken {
		return fmt.Errorf("invalid LLVM IR: %s", strings.TrimSpace(message))
	}
	options := C.LLVMCreatePassBuilderOptions()
	defer C.LLVMDisposePassBuilderOptions(options)
	text, free := cStrings(pipeline)
	defer free()
	return takeError(C.LLVMRunPasses(module, text[0], machine, options))
}

func emit(module C.LLVMModuleRef, machine C.LLVMTargetMachineRef, output Output) ([]byte, error) {
	kind := C.LLVMCodeGenFileType(C.LLVMObjectFile)
	switch output {
	case LLVMIR:
		return []byte(takeMessage(C.LLVMPrintModuleToString(module))), nil
	case Assembly:
		kind = C.LLVMAssemblyFile
	}
	var buffer C.LLVMMemoryBufferRef
	var problem *C.char
	if C.LLVMTargetMachineEmitToMemoryBuffer(machine, module, kind, &problem, &buffer) != 0 {
		return nil, errors.New(takeMessage(problem))
	}
	defer C.LLVMDisposeMemoryBuffer(buffer)
	return C.GoBytes(unsafe.Pointer(C.LLVMGetBufferStart(buffer)), C.int(C.LLVMGetBufferSize(buffer))), nil
}
