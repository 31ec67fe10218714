// RUN: %opt %s %passes(cse,canonicalize) | FileCheck %s --implicit-check-not=gf_tensor.exp

// CHECK: %[[A:.*]] = gf_iter.traverse
// CHECK-NOT: gf_iter.traverse
// CHECK: return %[[A]], %[[A]]
func.func @f(%n: index, %x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %space = gf_iter.rows %n : (index) -> !gf_iter.space
  %first = gf_iter.traverse %space : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    %0 = gf_iter.gather %x, %row : (tensor<?xf32>, index) -> tensor<f32>
    %1 = gf_tensor.neg %0 : (tensor<f32>) -> tensor<f32>
    gf_iter.yield %1 : tensor<f32>
  }
  %equal = gf_iter.traverse %space : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    %0 = gf_iter.gather %x, %row : (tensor<?xf32>, index) -> tensor<f32>
    %1 = gf_tensor.neg %0 : (tensor<f32>) -> tensor<f32>
    gf_iter.yield %1 : tensor<f32>
  }
  %unused = gf_iter.traverse %space : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    %0 = gf_iter.gather %x, %row : (tensor<?xf32>, index) -> tensor<f32>
    %1 = gf_tensor.exp %0 : (tensor<f32>) -> tensor<f32>
    gf_iter.yield %1 : tensor<f32>
  }
  return %first, %equal : tensor<?xf32>, tensor<?xf32>
}
