// Package plugin serves dialects and passes written in Go to the stock mlir-opt.
// A plugin is a main package that calls [Serve] from init:
//
//	func init() { plugin.Serve("toy", "1.0", []*mlir.Dialect{toy}, registerPasses) }
//	func main() {}
//
// Build it with -buildmode=c-shared, and name its passes in --pass-pipeline:
//
//	mlir-opt --load-dialect-plugin=toy.so --load-pass-plugin=toy.so \
//		--pass-pipeline='builtin.module(toy-lower)' in.mlir
package plugin

import (
	"sync"
	"unsafe"

	"github.com/graphfold/graphfold/capi"
	entry "github.com/graphfold/graphfold/capi/plugin"
	"github.com/graphfold/graphfold/mlir"
)

// Serve sets what the plugin offers. registerPasses, which may be nil, calls
// [mlir.RegisterPass] and [mlir.RegisterPipeline]. It runs once, under either
// of mlir-opt's two flags.
func Serve(name, version string, dialects []*mlir.Dialect, registerPasses func()) {
	passes := sync.OnceFunc(func() {
		if registerPasses != nil {
			registerPasses()
		}
	})
	var served sync.Map
	entry.Serve(name, version, func(registry unsafe.Pointer) {
		if _, repeated := served.LoadOrStore(registry, nil); !repeated {
			mlir.RegisterDialects(capi.RegistryAt(registry), dialects...)
		}
		passes()
	}, passes)
}
