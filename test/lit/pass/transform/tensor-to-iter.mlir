// RUN: %opt %s %passes(gf-lower-tensor-to-iter) | FileCheck %s

// CHECK-LABEL: @chain
// CHECK: gf_iter.rows
// CHECK: gf_iter.traverse
// CHECK-NEXT: gf_iter.gather
// CHECK-NEXT: gf_tensor.mul {{.*}} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT: gf_tensor.reduce_sum {{.*}} {axes = array<i64: 0>} : (tensor<4xf32>) -> tensor<f32>
// CHECK-NOT: gf_iter.traverse
func.func @chain(%x: tensor<?x4xf32>, %p: tensor<4xf32>) -> tensor<?xf32> {
  %0 = gf_tensor.mul %x, %p : (tensor<?x4xf32>, tensor<4xf32>) -> tensor<?x4xf32>
  %1 = gf_tensor.reduce_sum %0 {axes = array<i64: 1>} : (tensor<?x4xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// A value that is needed whole is not computed again.
// CHECK-LABEL: @shared
// CHECK: %[[EXP:.*]] = gf_iter.traverse
// CHECK: gf_tensor.exp
// CHECK: gf_iter.traverse
// CHECK-NEXT: gf_iter.gather %[[EXP]]
// CHECK-NEXT: gf_tensor.neg
func.func @shared(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = gf_tensor.exp %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = gf_tensor.neg %0 : (tensor<?xf32>) -> tensor<?xf32>
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @across_rows
// CHECK: gf_iter.blocks
// CHECK: %[[PARTIAL:.*]] = gf_iter.traverse {{.*}} -> tensor<?x4xf32>
// CHECK: gf_iter.single %
// CHECK: gf_iter.traverse {{.*}} -> tensor<4xf32>
// CHECK: gf_iter.gather %[[PARTIAL]]
// CHECK: gf_tensor.maximum
func.func @across_rows(%x: tensor<?x4xf32>) -> tensor<4xf32> {
  %0 = gf_tensor.reduce_max %x {axes = array<i64: 0>} : (tensor<?x4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @iota
// CHECK: gf_iter.rows %arg0
// CHECK: gf_iter.position
func.func @iota(%n: index) -> tensor<?xi64> {
  %0 = gf_tensor.iota %n : (index) -> tensor<?xi64>
  return %0 : tensor<?xi64>
}

// CHECK-LABEL: @returned_constant
// CHECK: gf_iter.single : ()
// CHECK: %[[FILLED:.*]] = gf_iter.traverse
// CHECK: return %[[FILLED]]
func.func @returned_constant() -> tensor<4xf32> {
  %0 = gf_tensor.constant {value = dense<2.0> : tensor<4xf32>} : () -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @view
// CHECK-NEXT: gf_tensor.reshape
func.func @view(%x: tensor<?x4xf32>, %n: index) -> tensor<?xf32> {
  %0 = gf_tensor.reshape %x, %n : (tensor<?x4xf32>, index) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// A sum of floats to one number is a total of a traversal of rows.
// CHECK-LABEL: @dot
// CHECK: gf_iter.rows
// CHECK: %[[PARTIAL:.*]] = gf_iter.traverse {{.*}}kinds = ["partial"]
// CHECK: gf_tensor.mul
// CHECK: gf_iter.single %
// CHECK: gf_iter.gather %[[PARTIAL]]
func.func @dot(%x: tensor<?xf32>) -> tensor<f32> {
  %0 = gf_tensor.mul %x, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %1 = gf_tensor.reduce_sum %0 {axes = array<i64: 0>} : (tensor<?xf32>) -> tensor<f32>
  return %1 : tensor<f32>
}
