// RUN: %opt %s %passes(gf-tensor-vjp,canonicalize) | FileCheck %s --implicit-check-not=gf_tensor.grad

// CHECK-LABEL: @both_uses
// CHECK: %[[COS:.*]] = gf_tensor.cos %arg0
// CHECK: %[[THROUGH:.*]] = gf_tensor.mul %arg1, %[[COS]]
// CHECK: gf_tensor.add %arg1, %[[THROUGH]]
func.func @both_uses(%x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %0 = gf_tensor.sin %x : (tensor<?xf32>) -> tensor<?xf32>
  %y = gf_tensor.add %x, %0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// CHECK-LABEL: @detached
// CHECK: %[[ZERO:.*]] = gf_tensor.constant {value = dense<0.0
// CHECK: gf_tensor.broadcast %[[ZERO]]
func.func @detached(%x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %y = gf_tensor.detach %x : (tensor<?xf32>) -> tensor<?xf32>
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// CHECK-LABEL: @known
// CHECK-NEXT: %[[DX:.*]] = gf_tensor.neg %arg1
// CHECK-NEXT: return %[[DX]]
func.func @known(%x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %0 = gf_tensor.neg %x : (tensor<?xf32>) -> tensor<?xf32>
  %y = gf_tensor.known %0, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// CHECK-LABEL: @broadcast
// CHECK-NEXT: gf_tensor.reduce_sum %arg1 {axes = array<i64: 0>}
func.func @broadcast(%x: tensor<?xf32>, %c: tensor<?xf32>, %p: tensor<f32>) -> tensor<f32> {
  %y = gf_tensor.add %x, %p : (tensor<?xf32>, tensor<f32>) -> tensor<?xf32>
  %dp = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%p) : (tensor<?xf32>, tensor<?xf32>, tensor<f32>) -> tensor<f32>
  return %dp : tensor<f32>
}
