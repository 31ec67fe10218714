// RUN: %opt %s %passes(gf-hoist-parameter-work) | FileCheck %s

// CHECK: gf_tensor.transpose
// CHECK: gf_iter.traverse
// CHECK:   gf_tensor.neg
// CHECK:   gf_tensor.matmul
func.func @f(%n: index, %x: tensor<?x8xf32>, %w: tensor<4x8xf32>, %p: tensor<f32>) -> tensor<?x4xf32> {
  %space = gf_iter.rows %n : (index) -> !gf_iter.space
  %0 = gf_iter.traverse %space : (!gf_iter.space) -> tensor<?x4xf32> row(%row: index) {
    %small = gf_tensor.neg %p : (tensor<f32>) -> tensor<f32>
    %large = gf_tensor.transpose %w {axes = array<i64: 1, 0>} : (tensor<4x8xf32>) -> tensor<8x4xf32>
    %v = gf_iter.gather %x, %row : (tensor<?x8xf32>, index) -> tensor<8xf32>
    %product = gf_tensor.matmul %v, %large : (tensor<8xf32>, tensor<8x4xf32>) -> tensor<4xf32>
    %scaled = gf_tensor.mul %product, %small : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
    gf_iter.yield %scaled : tensor<4xf32>
  }
  return %0 : tensor<?x4xf32>
}
