package mlir

import "github.com/graphfold/graphfold/capi"

// OptMain runs mlir-opt's driver with the upstream dialects, the given ones and
// every registered pass, and returns its exit code. args is as os.Args. It
// shuts LLVM down, and may itself exit, so call it last in main.
func OptMain(args []string, dialects ...*Dialect) int {
	if len(args) == 0 {
		misuse("OptMain needs the program's name as its first argument")
	}
	passRegistry.Lock()
	registerUpstreamPasses()
	passRegistry.Unlock()
	registry := capi.NewRegistry()
	defer capi.DestroyRegistry(registry)
	RegisterDialects(registry, dialects...)
	return capi.OptMain(args, registry)
}
