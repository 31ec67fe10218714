// RUN: %opt %s | %opt | FileCheck %s
// RUN: %opt %s --emit-bytecode | %opt | FileCheck %s
// RUN: %opt %s --mlir-print-op-generic | %opt | FileCheck %s

func.func @f(%n: index, %i: tensor<?xi32>, %x: tensor<?xf32>, %zero: tensor<f32>) {
  // CHECK: gf_iter.compressed_rows %arg1, %arg1, %arg1 : (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> !gf_iter.space
  %0 = gf_iter.compressed_rows %i, %i, %i : (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> !gf_iter.space
  // CHECK: gf_iter.rows %arg0 :
  %1 = gf_iter.rows %n : (index) -> !gf_iter.space
  // CHECK: gf_iter.blocks %arg0 {size = 64 : i64} :
  %2 = gf_iter.blocks %n {size = 64} : (index) -> !gf_iter.space
  // CHECK: gf_iter.single %arg0 :
  %3 = gf_iter.single %n : (index) -> !gf_iter.space
  // CHECK: gf_iter.single : () ->
  %4 = gf_iter.single : () -> !gf_iter.space
  // CHECK: gf_iter.traverse %0 {label = "a", notes = ["b"]} : (!gf_iter.space) -> (tensor<?xi64>, tensor<?xf32>) row(%[[ROW:.*]]: index)
  %5:2 = gf_iter.traverse %0 {label = "a", notes = ["b"]} : (!gf_iter.space) -> (tensor<?xi64>, tensor<?xf32>) row(%row: index) {
    // CHECK: gf_iter.position %[[ROW]] : (index) -> tensor<i64>
    %at = gf_iter.position %row : (index) -> tensor<i64>
    // CHECK: gf_iter.reduce %arg3 {commutative} : (tensor<f32>) -> tensor<f32> edge(%[[SOURCE:[^:]*]]: index,
    %total = gf_iter.reduce %zero {commutative} : (tensor<f32>) -> tensor<f32> edge(%source: index, %edge: index) {
      // CHECK: gf_iter.gather %arg2, %[[SOURCE]] : (tensor<?xf32>, index) -> tensor<f32>
      %m = gf_iter.gather %x, %source : (tensor<?xf32>, index) -> tensor<f32>
      gf_iter.yield %m : tensor<f32>
    // CHECK: } combine(
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_iter.yield %b : tensor<f32>
    }
    // CHECK: gf_iter.yield %{{.*}}, %{{.*}} : tensor<i64>, tensor<f32>
    gf_iter.yield %at, %total : tensor<i64>, tensor<f32>
  }
  return
}
