// RUN: %opt %s %passes(canonicalize,cse) | FileCheck %s

// CHECK-LABEL: @unchanged
// CHECK-NEXT: return %arg0
func.func @unchanged(%x: tensor<?x4xf32>, %mask: tensor<i1>) -> tensor<?x4xf32> {
  %one = gf_tensor.constant {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %unused = gf_tensor.exp %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %0 = gf_tensor.mul %one, %x : (tensor<f32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  %1 = gf_tensor.div %0, %one : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  %2 = gf_tensor.cast %1 : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %3 = gf_tensor.broadcast %2 : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %4 = gf_tensor.reshape %3 : (tensor<?x4xf32>) -> tensor<?x2x2xf32>
  %5 = gf_tensor.reshape %4 : (tensor<?x2x2xf32>) -> tensor<?x4xf32>
  %6 = gf_tensor.where %mask, %5, %5 : (tensor<i1>, tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  %7 = gf_tensor.reduce_sum %6 {axes = array<i64>} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  return %7 : tensor<?x4xf32>
}

// Adding zero turns -0 into 0, and this product broadcasts.
// CHECK-LABEL: @kept
// CHECK: gf_tensor.add
// CHECK: gf_tensor.mul
func.func @kept(%x: tensor<f32>) -> tensor<4xf32> {
  %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %ones = gf_tensor.constant {value = dense<1.0> : tensor<4xf32>} : () -> tensor<4xf32>
  %0 = gf_tensor.add %x, %zero : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %1 = gf_tensor.mul %0, %ones : (tensor<f32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @constants
// CHECK-NEXT: %[[C:.*]] = gf_tensor.constant {value = dense<true> : tensor<2x2xi1>}
// CHECK-NEXT: return %[[C]]
func.func @constants() -> tensor<2x2xi1> {
  %0 = gf_tensor.constant {value = dense<true> : tensor<i1>} : () -> tensor<i1>
  %1 = gf_tensor.broadcast %0 : (tensor<i1>) -> tensor<4xi1>
  %2 = gf_tensor.reshape %1 : (tensor<4xi1>) -> tensor<2x2xi1>
  return %2 : tensor<2x2xi1>
}

// Equal ops merge, unless their properties differ.
// CHECK-LABEL: @merged
// CHECK-NEXT: %[[A:.*]] = gf_tensor.reduce_sum
// CHECK-NEXT: %[[B:.*]] = gf_tensor.reduce_sum
// CHECK-NEXT: return %[[A]], %[[A]], %[[B]]
func.func @merged(%x: tensor<4x4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %0 = gf_tensor.reduce_sum %x {axes = array<i64: 0>} : (tensor<4x4xf32>) -> tensor<4xf32>
  %1 = gf_tensor.reduce_sum %x {axes = array<i64: 0>} : (tensor<4x4xf32>) -> tensor<4xf32>
  %2 = gf_tensor.reduce_sum %x {axes = array<i64: 1>} : (tensor<4x4xf32>) -> tensor<4xf32>
  return %0, %1, %2 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}
