#include "_cgo_export.h"

#include <stdint.h>

// These mirror mlir::DialectPluginLibraryInfo and mlir::PassPluginLibraryInfo.

enum { pluginAPIVersion = 1 };

typedef struct {
  uint32_t apiVersion;
  const char *name, *version;
  void (*registerDialects)(void *registry);
} DialectPluginInfo;

typedef struct {
  uint32_t apiVersion;
  const char *name, *version;
  void (*registerPasses)(void);
} PassPluginInfo;

DialectPluginInfo mlirGetDialectPluginInfo(void) {
  return (DialectPluginInfo){pluginAPIVersion, gfPluginName(),
                             gfPluginVersion(), gfPluginRegisterDialects};
}

PassPluginInfo mlirGetPassPluginInfo(void) {
  return (PassPluginInfo){pluginAPIVersion, gfPluginName(), gfPluginVersion(),
                          gfPluginRegisterPasses};
}
