// RUN: %opt %s %passes(gf-hoist-row-invariants) | FileCheck %s

// CHECK: gf_iter.traverse {{.*}}"hoisted to once per row: exp"
// CHECK-NEXT: gf_iter.gather
// CHECK-NEXT: gf_tensor.exp
// CHECK-NEXT: gf_iter.reduce
// CHECK-NEXT: gf_iter.gather
// CHECK-NEXT: gf_tensor.mul
func.func @f(%i: tensor<?xi32>, %x: tensor<?xf32>, %zero: tensor<f32>) -> tensor<?xf32> {
  %space = gf_iter.compressed_rows %i, %i : (tensor<?xi32>, tensor<?xi32>) -> !gf_iter.space
  %0 = gf_iter.traverse %space : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    %total = gf_iter.reduce %zero {commutative} : (tensor<f32>) -> tensor<f32> edge(%j: index, %e: index) {
      %s = gf_iter.gather %x, %j : (tensor<?xf32>, index) -> tensor<f32>
      %d = gf_iter.gather %x, %row : (tensor<?xf32>, index) -> tensor<f32>
      %scale = gf_tensor.exp %d : (tensor<f32>) -> tensor<f32>
      %m = gf_tensor.mul %s, %scale : (tensor<f32>, tensor<f32>) -> tensor<f32>
      gf_iter.yield %m : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
      gf_iter.yield %c : tensor<f32>
    }
    gf_iter.yield %total : tensor<f32>
  }
  return %0 : tensor<?xf32>
}
