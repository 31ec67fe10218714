// Package shim is the C++ that supplies what the MLIR C API lacks. It has no Go
// API: package capi includes shim.h. It is a package of its own so that editing
// Go code does not recompile it.
package shim

// #cgo CPPFLAGS: -I/usr/lib/llvm-22/include -DGF_LLVM_MAJOR=22 -DGF_LLVM_MINOR=1
// #cgo CXXFLAGS: -std=c++17 -fno-exceptions -DNDEBUG -O1 -g0
// #cgo LDFLAGS: -L/usr/lib/llvm-22/lib -Wl,-rpath,/usr/lib/llvm-22/lib -lMLIR -lLLVM
// #include "require.h"
import "C"
