// RUN: %opt %s %passes(gf-lower-to-kernel) | FileCheck %s --check-prefix=KERNEL
// RUN: %opt %s %passes(gf-lower-to-cpu) | FileCheck %s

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

// Each run of rows of one class goes in batches of 32, of 8 or of 1, with plain loads of its sources.
// KERNEL-LABEL: @stencil(
// KERNEL: axis = "rows"{{.*}} lanes = 32
// KERNEL: gf_kernel.load_class
// CHECK-LABEL: func.func {{.*}}@stencil_kernel0
// CHECK: scf.while
// CHECK-NOT: gather
// CHECK: vector.load {{.*}} : memref<?xf32>, vector<32xf32>
// CHECK-NOT: gather
// CHECK: vector.load {{.*}} : memref<?xf32>, vector<8xf32>
// CHECK-NOT: gather
// CHECK: memref.load {{.*}} : memref<?xf32>
func.func @stencil(%i: tensor<?xi32>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %g = gf.stencil %i, %i, %i, %i, %i : (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return %0 : tensor<?xf32>
}

// Each lane keeps a total of its own, and they are added up after the block.
// KERNEL-LABEL: @total(
// KERNEL: totals({{.*}}axis = "rows"
// CHECK-LABEL: func.func {{.*}}@total_kernel0
// CHECK: arith.addf {{.*}} : vector<8xf64>
// CHECK: arith.addf {{.*}} : vector<4xf64>
// CHECK: arith.addf {{.*}} : vector<2xf64>
func.func @total(%x: tensor<?xf32>) -> tensor<f32> {
  %0 = gf_tensor.reduce_sum %x {axes = array<i64: 0>} : (tensor<?xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}
