// RUN: %opt %s %passes(gf-prune-traversals) | FileCheck %s --implicit-check-not=gf_tensor.exp

// The third value of the state goes. The second stays, since the first needs it.
// CHECK: %[[ONE:.*]] = gf_iter.traverse {{.*}} -> tensor<?xf32> row(
// CHECK: gf_iter.reduce %arg1, %arg1 :
// CHECK: return %[[ONE]], %[[ONE]]
func.func @f(%n: index, %p: tensor<f32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %space = gf_iter.blocks %n {size = 8} : (index) -> !gf_iter.space
  %0:3 = gf_iter.traverse %space : (!gf_iter.space) -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) row(%row: index) {
    %state:3 = gf_iter.reduce %p, %p, %p : (tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>) edge(%source: index, %edge: index) {
      %e = gf_tensor.exp %p : (tensor<f32>) -> tensor<f32>
      gf_iter.yield %p, %p, %e : tensor<f32>, tensor<f32>, tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>, %c: tensor<f32>, %x: tensor<f32>, %y: tensor<f32>, %z: tensor<f32>) {
      %sum = gf_tensor.add %a, %y : (tensor<f32>, tensor<f32>) -> tensor<f32>
      gf_iter.yield %sum, %b, %z : tensor<f32>, tensor<f32>, tensor<f32>
    }
    gf_iter.yield %state#0, %state#0, %state#2 : tensor<f32>, tensor<f32>, tensor<f32>
  }
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xf32>
}
