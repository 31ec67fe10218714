// RUN: %opt %s | %opt | FileCheck %s
// RUN: %opt %s --emit-bytecode | %opt | FileCheck %s
// RUN: %opt %s --mlir-print-op-generic | %opt | FileCheck %s

// CHECK-LABEL: @services
func.func @services(%x: tensor<?xf32>, %buffer: memref<?xf32>, %n: index, %holds: tensor<i1>) -> tensor<?xi32> {
  // CHECK: %[[GRAPH:.*]] = gf.query %arg0, %arg1, %arg2 {place = 3 : i64, service = "nearest"} : (tensor<?xf32>, memref<?xf32>, index) -> !gf.object
  %graph = gf.query %x, %buffer, %n {service = "nearest", place = 3} : (tensor<?xf32>, memref<?xf32>, index) -> !gf.object
  // CHECK: gf.query %[[GRAPH]] {service = "operands"} : (!gf.object) -> (index, tensor<?xi32>)
  %0:2 = gf.query %graph {service = "operands"} : (!gf.object) -> (index, tensor<?xi32>)
  // CHECK: gf.require %arg3 {message = "diverged", service = "require"} : tensor<i1>
  gf.require %holds {service = "require", message = "diverged"} : tensor<i1>
  return %0#1 : tensor<?xi32>
}

// CHECK-LABEL: @stacks
func.func @stacks(%x: tensor<?xf32>, %buffer: memref<?xf32>, %n: index) {
  // CHECK: %[[EMPTY:.*]] = gf.new_stack : () -> !gf.stack
  %0 = gf.new_stack : () -> !gf.stack
  // CHECK: %[[ONE:.*]] = gf.push %[[EMPTY]], %arg0 : (!gf.stack, tensor<?xf32>) -> !gf.stack
  %1 = gf.push %0, %x : (!gf.stack, tensor<?xf32>) -> !gf.stack
  // CHECK: %[[TWO:.*]] = gf.push %[[ONE]], %arg1 : (!gf.stack, memref<?xf32>) -> !gf.stack
  %2 = gf.push %1, %buffer : (!gf.stack, memref<?xf32>) -> !gf.stack
  // CHECK: %[[TOP:.*]]:2 = gf.pop %[[TWO]] : (!gf.stack) -> (!gf.stack, memref<?xf32>)
  %3:2 = gf.pop %2 : (!gf.stack) -> (!gf.stack, memref<?xf32>)
  // CHECK: gf.pop %[[TOP]]#0, %arg2 : (!gf.stack, index) -> (!gf.stack, tensor<?xf32>)
  %4:2 = gf.pop %3#0, %n : (!gf.stack, index) -> (!gf.stack, tensor<?xf32>)
  return
}

// CHECK-LABEL: @roots
func.func @roots(%x: tensor<?xf32>) {
  // CHECK: gf.root %arg0 : (tensor<?xf32>) -> tensor<?xf32> residual(
  // CHECK: } invert(
  // CHECK-NOT: invert_transposed
  %0 = gf.root %x : (tensor<?xf32>) -> tensor<?xf32> residual(%a: tensor<?xf32>) {
    gf.yield %a : tensor<?xf32>
  } invert(%a: tensor<?xf32>) {
    gf.yield %a : tensor<?xf32>
  }
  // CHECK: gf.root
  // CHECK: } invert_transposed(
  %1 = gf.root %x : (tensor<?xf32>) -> tensor<?xf32> residual(%a: tensor<?xf32>) {
    gf.yield %a : tensor<?xf32>
  } invert(%a: tensor<?xf32>) {
    gf.yield %a : tensor<?xf32>
  } invert_transposed(%a: tensor<?xf32>) {
    gf.yield %a : tensor<?xf32>
  }
  return
}

// CHECK-LABEL: @pull_back
func.func @pull_back(%n: index, %x: tensor<?xf32>, %c: tensor<?xf32>, %p: tensor<f32>) {
  // CHECK: gf.pull_back %arg0 initial(%arg1) cotangents(%arg2) params(%arg3) {checkpoint = "save"} : (index, tensor<?xf32>, tensor<?xf32>, tensor<f32>) -> (tensor<?xf32>, tensor<f32>) step(
  %0:2 = gf.pull_back %n initial(%x) cotangents(%c) params(%p) {checkpoint = "save"} : (index, tensor<?xf32>, tensor<?xf32>, tensor<f32>) -> (tensor<?xf32>, tensor<f32>) step(%a: tensor<?xf32>) {
    %next = gf_tensor.mul %a, %p : (tensor<?xf32>, tensor<f32>) -> tensor<?xf32>
    gf.yield %next : tensor<?xf32>
  }
  return
}
