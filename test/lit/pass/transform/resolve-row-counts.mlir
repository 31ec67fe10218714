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

// CHECK-LABEL: @carried
// CHECK: %[[ROWS:.*]] = tensor.dim %arg1
// CHECK-NEXT: return %[[ROWS]]
func.func @carried(%n: index, %x: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<?xf32> {
    %next = gf_tensor.relu %a : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %rows = tensor.dim %0, %c0 : tensor<?xf32>
  return %rows : index
}

// CHECK-LABEL: @popped
// CHECK-NEXT: return %arg1
func.func @popped(%stack: !gf.stack, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %rest, %top = gf.pop %stack, %n : (!gf.stack, index) -> (!gf.stack, tensor<?xf32>)
  %rows = tensor.dim %top, %c0 : tensor<?xf32>
  return %rows : index
}
