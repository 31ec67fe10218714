// RUN: %opt %s %passes(gf-lower-to-kernel,gf-lower-tensor-to-cpu) | FileCheck %s

// Four rows of three vectors stay in registers.
// CHECK-LABEL: func.func @product_kernel0
// CHECK: %{{.*}}:12 = scf.for
// CHECK-COUNT-12: llvm.intr.fmuladd{{.*}} -> vector<8xf32>
// CHECK-NEXT: scf.yield
// CHECK: call @product_kernel0{{.*}}gf_kernel.tile = 64
func.func @product(%x: tensor<?x40xf32>, %w: tensor<40x48xf32>) -> tensor<?x48xf32> {
  %0 = gf_tensor.matmul %x, %w : (tensor<?x40xf32>, tensor<40x48xf32>) -> tensor<?x48xf32>
  return %0 : tensor<?x48xf32>
}

gf.reducer private @sum {commutative} identity {
  %0 = gf_tensor.constant {value = dense<0.0> : tensor<16xf32>} : () -> tensor<16xf32>
  gf.yield %0 : tensor<16xf32>
} lift(%m: tensor<16xf32>) {
  gf.yield %m : tensor<16xf32>
} combine(%a: tensor<16xf32>, %b: tensor<16xf32>) {
  %c = gf_tensor.add %a, %b : (tensor<16xf32>, tensor<16xf32>) -> tensor<16xf32>
  gf.yield %c : tensor<16xf32>
} finalize(%s: tensor<16xf32>) {
  gf.yield %s : tensor<16xf32>
}

// The exp of one score for each edge runs on two vectors of edges, in the code for long rows and in that for short ones.
// CHECK-LABEL: func.func @scores_kernel0
// CHECK-NOT: math.exp
// CHECK: math.exp %{{.*}} : vector<16xf32>
// CHECK-NOT: math.exp
// CHECK: math.exp %{{.*}} : vector<16xf32>
// CHECK-NOT: math.exp
func.func @scores(%n: index, %offsets: tensor<?xi32>, %sources: tensor<?xi32>, %x: tensor<?x16xf32>) -> tensor<?x16xf32> {
  %g = gf.relation %n, %offsets, %sources : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?x16xf32>) -> tensor<?x16xf32> edge(%s: tensor<16xf32>) {
    %score = gf_tensor.reduce_sum %s {axes = array<i64: 0>} : (tensor<16xf32>) -> tensor<f32>
    %weight = gf_tensor.exp %score : (tensor<f32>) -> tensor<f32>
    %m = gf_tensor.mul %weight, %s : (tensor<f32>, tensor<16xf32>) -> tensor<16xf32>
    gf.yield %m : tensor<16xf32>
  }
  return %0 : tensor<?x16xf32>
}
