// Package plugin exports the two C entry points that mlir-opt looks for in a
// plugin. Use it through package mlir/plugin.
package plugin

import "C"

import "unsafe"

var served struct {
	name, version *C.char
	dialects      func(registry unsafe.Pointer)
	passes        func()
}

// Serve sets what the entry points offer. dialects gets a C++ DialectRegistry.
// Call it from an init function.
func Serve(name, version string, dialects func(registry unsafe.Pointer), passes func()) {
	served.name, served.version = C.CString(name), C.CString(version)
	served.dialects, served.passes = dialects, passes
}

//export gfPluginName
func gfPluginName() *C.char { return served.name }

//export gfPluginVersion
func gfPluginVersion() *C.char { return served.version }

//export gfPluginRegisterDialects
func gfPluginRegisterDialects(registry unsafe.Pointer) { served.dialects(registry) }

//export gfPluginRegisterPasses
func gfPluginRegisterPasses() { served.passes() }
