// RUN: %opt %s %passes(gf-resolve-row-counts,canonicalize) | FileCheck %s --implicit-check-not=gf_tensor.relu

gf.reducer private @sum {commutative} identity {
  %0 = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %0 : tensor<f32>
} lift(%m: tensor<f32>) {
  gf.yield %m : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %c : tensor<f32>
} finalize(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
}

// CHECK-LABEL: @f
// CHECK: %[[OFFSETS:.*]] = tensor.dim %arg1
// CHECK: %[[ROWS:.*]] = arith.addi %[[OFFSETS]], %c-1
// CHECK: return %[[ROWS]]
func.func @f(%n: index, %offsets: tensor<?xi32>, %sources: tensor<?xi32>, %x: tensor<?xf32>) -> index {
  %g = gf.relation %n, %offsets, %sources : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  %1 = gf_tensor.relu %0 : (tensor<?xf32>) -> tensor<?xf32>
  %zero = arith.constant 0 : index
  %rows = tensor.dim %1, %zero : tensor<?xf32>
  return %rows : index
}
