package capi

// #cgo CPPFLAGS: -I/usr/lib/llvm-22/include -I${SRCDIR}/internal/shim
// #cgo LDFLAGS: -L/usr/lib/llvm-22/lib -Wl,-rpath,/usr/lib/llvm-22/lib
// #cgo LDFLAGS: -lMLIRCAPIRegisterEverything -lMLIRCAPITarget -lMLIRCAPITransforms -lMLIRCAPIIR -lMLIR -lLLVM
import "C"

import _ "github.com/graphfold/graphfold/capi/internal/shim" // links the C++
