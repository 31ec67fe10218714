// The stock mlir-opt knows the dialects through the plugin alone, and then knows all their ops.
// RUN: not mlir-opt %s 2>&1 | FileCheck %s --check-prefix=WITHOUT
// RUN: not %opt %s 2>&1 | FileCheck %s --check-prefix=WITH

// WITHOUT: unregistered dialect
// WITH: unregistered operation 'gf.absent' found in dialect ('gf')
"gf.absent"() : () -> ()
