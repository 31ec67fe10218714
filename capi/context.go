package capi

/*
#include "shim.h"
#include <mlir-c/RegisterEverything.h>
*/
import "C"

import (
	"runtime"
	"unsafe"
)

// NewRegistry returns a registry of all upstream dialects.
func NewRegistry() Registry {
	registry := C.mlirDialectRegistryCreate()
	C.mlirRegisterAllDialects(registry)
	return registry
}

// RegistryAt views a C++ DialectRegistry.
func RegistryAt(p unsafe.Pointer) Registry { return Registry{ptr: p} }

// DestroyRegistry frees a registry from NewRegistry.
func DestroyRegistry(r Registry) { C.mlirDialectRegistryDestroy(r) }

// NewContext returns a single-threaded context.
func NewContext(r Registry) Context { return C.gfContextCreate(r) }

// RegisterTranslations lets the context's modules be translated to LLVM IR.
func RegisterTranslations(c Context) { C.mlirRegisterAllLLVMTranslations(c) }

// DestroyContext frees a context.
func DestroyContext(c Context) { C.mlirContextDestroy(c) }

// SetThreaded lets passes and verifiers run on several threads.
func SetThreaded(c Context, on bool) { C.mlirContextEnableMultithreading(c, C.bool(on)) }

// IsThreaded reports whether the context may use several threads.
func IsThreaded(c Context) bool { return bool(C.gfContextIsThreaded(c)) }

// IsDialectLoaded reports whether the dialect is loaded.
func IsDialectLoaded(c Context, name string) bool { return bool(C.gfDialectIsLoaded(c, ref(name))) }

// LoadDialect loads a dialect, and reports whether it is registered.
func LoadDialect(c Context, name string) bool {
	return C.mlirContextGetOrLoadDialect(c, ref(name)).ptr != nil
}

// IsOpRegistered reports whether a loaded dialect defines the op.
func IsOpRegistered(c Context, name string) bool {
	return bool(C.mlirContextIsRegisteredOperation(c, ref(name)))
}

// A Diagnostic is a copy of an MLIR diagnostic.
type Diagnostic struct {
	Location Location
	Message  string
	Notes    []Diagnostic
}

func copyDiagnostic(d C.MlirDiagnostic) Diagnostic {
	return Diagnostic{
		Location: C.mlirDiagnosticGetLocation(d),
		Message:  collect(func(f C.MlirStringCallback, to unsafe.Pointer) { C.mlirDiagnosticPrint(d, f, to) }),
		Notes: gather(C.mlirDiagnosticGetNumNotes(d), func(i C.intptr_t) Diagnostic {
			return copyDiagnostic(C.mlirDiagnosticGetNote(d, i))
		}),
	}
}

// CaptureErrors runs f and returns the errors reported on its thread, which no
// other handler then sees.
func CaptureErrors(c Context, f func()) (errors []Diagnostic) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	handler := NewCallback(func(call Call) Answer {
		errors = append(errors, copyDiagnostic(call.c.diagnostic))
		return Yes
	})
	defer handler.Release()
	defer C.mlirContextDetachDiagnosticHandler(c, C.gfCaptureDiagnostics(c, C.GfCallback(handler)))
	f()
	return errors
}

// EmitError reports d to the handlers of its location's context.
func EmitError(d Diagnostic) {
	c := C.mlirLocationGetContext(d.Location)
	var locations []Location
	var messages []string
	for _, note := range d.Notes {
		locations = append(locations, note.Location)
		messages = append(messages, note.Message)
	}
	C.gfEmitError(d.Location, ref(d.Message), first(locations), stringArray(c, messages))
}

// UnknownLocation returns the unknown location.
func UnknownLocation(c Context) Location { return C.mlirLocationUnknownGet(c) }

// FileLocation returns the location file:line:column.
func FileLocation(c Context, file string, line, column int) Location {
	return C.mlirLocationFileLineColGet(c, ref(file), C.unsigned(line), C.unsigned(column))
}

// LocationPosition returns the first file position within l, or zeros.
func LocationPosition(l Location) (file string, line, column int) {
	if l = C.gfFindFileLocation(l); l.ptr == nil {
		return "", 0, 0
	}
	return copyString(C.mlirIdentifierStr(C.mlirLocationFileLineColRangeGetFilename(l))),
		int(C.mlirLocationFileLineColRangeGetStartLine(l)),
		int(C.mlirLocationFileLineColRangeGetStartColumn(l))
}

// LocationString prints a location.
func LocationString(l Location) string {
	return collect(func(f C.MlirStringCallback, to unsafe.Pointer) { C.mlirLocationPrint(l, f, to) })
}
