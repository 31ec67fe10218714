// Stops the build with one sentence when LLVM is missing or is another release.
#pragma once

#if !__has_include(<mlir-c/IR.h>) || !__has_include(<llvm/Config/llvm-config.h>)
#error "Graphfold needs LLVM and MLIR 22.1: run `apt-get install libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools`, or set GF_LLVM_PREFIX and source llvmbuild/env.sh"
#else
#include <llvm/Config/llvm-config.h>
#if LLVM_VERSION_MAJOR != GF_LLVM_MAJOR || LLVM_VERSION_MINOR != GF_LLVM_MINOR
#error "Graphfold needs LLVM and MLIR 22.1 but found another release: run `apt-get install libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools`, or set GF_LLVM_PREFIX and source llvmbuild/env.sh"
#endif
#endif
