// RUN: %opt %s %passes(gf-lower-to-kernel,gf-lower-tensor-to-cpu) | FileCheck %s

gf.reducer private @sum {commutative} identity {
  %0 = gf_tensor.constant {value = dense<0.0> : tensor<8xf32>} : () -> tensor<8xf32>
  gf.yield %0 : tensor<8xf32>
} lift(%m: tensor<8xf32>) {
  gf.yield %m : tensor<8xf32>
} combine(%a: tensor<8xf32>, %b: tensor<8xf32>) {
  %c = gf_tensor.add %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  gf.yield %c : tensor<8xf32>
} finalize(%s: tensor<8xf32>) {
  gf.yield %s : tensor<8xf32>
}

// The dots are a product, with no sum across lanes. So is the weighted sum, unless a value is not finite.
// CHECK-LABEL: func.func @attention_kernel0
// CHECK: arith.extf %{{.*}} : f32 to f64
// CHECK-NOT: vector.shuffle
// CHECK: %{{.*}}:{{[0-9]+}} = scf.for
// CHECK: llvm.intr.fmuladd{{.*}} -> vector<8xf32>
// CHECK: %[[SIZE:.*]] = math.absf %{{.*}} : f64
// CHECK: arith.cmpf olt, %[[SIZE]]
// CHECK: scf.if
// CHECK: } else {
// CHECK: %{{.*}}:{{[0-9]+}} = scf.for
// CHECK: llvm.intr.fmuladd{{.*}} -> vector<8xf32>
// CHECK: call @attention_kernel0{{.*}}gf_kernel.tile = 64
func.func @attention(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %g = gf.ranges %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) dst(%x) {reducer = @sum} : (!gf.relation, tensor<?x8xf32>, tensor<?x8xf32>) -> tensor<?x8xf32>
      edge(%s: tensor<8xf32>, %d: tensor<8xf32>) {
    %terms = gf_tensor.mul %s, %d : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
    %score = gf_tensor.reduce_sum %terms {axes = array<i64: 0>} : (tensor<8xf32>) -> tensor<f32>
    %m = gf_tensor.mul %score, %s : (tensor<f32>, tensor<8xf32>) -> tensor<8xf32>
    gf.yield %m : tensor<8xf32>
  }
  return %0 : tensor<?x8xf32>
}
