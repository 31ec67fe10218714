// RUN: %opt %s %passes(gf-lower-to-iter) | FileCheck %s --check-prefix=ITER --implicit-check-not=gf.
// RUN: %opt %s %passes(gf-lower-to-kernel) | FileCheck %s --check-prefix=KERNEL --implicit-check-not=gf_iter
// RUN: %opt %s %passes(gf-lower-to-llvm) | mlir-translate --mlir-to-llvmir | FileCheck %s --check-prefix=LLVM

// ITER: gf_iter.ranges
// ITER: gf_iter.ranges
// ITER: gf_iter.stencil
// ITER: gf_iter.tag
// ITER: gf_iter.ranked
// ITER: gf_iter.neighbourhoods
// ITER: gf_iter.tag

gf.reducer private @sum {commutative} identity {
  %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %zero : tensor<f32>
} lift(%m: tensor<f32>) {
  gf.yield %m : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %c : tensor<f32>
} finalize(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
}

// The items are the sources, and an edge's number follows from them.
// KERNEL-LABEL: @ranges(
// KERNEL: gf_kernel.fold {{.*}} {commutative, shared} {{.*}} item(%[[SOURCE:.*]]: index)
// KERNEL-NOT: gf_kernel.load_index
// KERNEL: gf_kernel.load %{{.*}}, %[[SOURCE]]
// LLVM-LABEL: define void @ranges_kernel0_packed
func.func @ranges(%n: index, %i: tensor<?xi32>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %g = gf.ranges %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) edges(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
      edge(%s: tensor<f32>, %e: tensor<f32>) {
    %m = gf_tensor.mul %s, %e : (tensor<f32>, tensor<f32>) -> tensor<f32>
    gf.yield %m : tensor<f32>
  }
  return %0 : tensor<?xf32>
}

// KERNEL-LABEL: @transposed_ranges(
// KERNEL: gf_kernel.fold {{.*}} item(%[[SOURCE:.*]]: index)
// KERNEL: %[[ORIGIN:.*]] = gf_kernel.load_index %{{.*}}, %[[SOURCE]]
// KERNEL: %[[EDGE:.*]] = arith.addi %[[ORIGIN]],
// KERNEL: gf_kernel.load %{{.*}}, %[[EDGE]]
// LLVM-LABEL: define void @transposed_ranges_kernel0_packed
func.func @transposed_ranges(%n: index, %i: tensor<?xi32>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %g = gf.ranges %n, %i, %i, %i : (index, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) edges(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
      edge(%s: tensor<f32>, %e: tensor<f32>) {
    %m = gf_tensor.mul %s, %e : (tensor<f32>, tensor<f32>) -> tensor<f32>
    gf.yield %m : tensor<f32>
  }
  return %0 : tensor<?xf32>
}

// KERNEL-LABEL: @stencil(
// KERNEL: gf_kernel.launch {{.*}} row(%[[ROW:[^:]*]]: index
// KERNEL: gf_kernel.fold {{.*}} item(%[[ITEM:.*]]: index)
// KERNEL: %[[DELTA:.*]] = gf_kernel.load_index %{{.*}}, %[[ITEM]]
// KERNEL: %[[SOURCE:.*]] = arith.addi %[[DELTA]], %[[ROW]]
// KERNEL: gf_kernel.load %{{.*}}, %[[SOURCE]]
// LLVM-LABEL: define void @stencil_kernel0_packed
func.func @stencil(%i: tensor<?xi32>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %g = gf.stencil %i, %i, %i, %i, %i : (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %w = gf.tagged %x : (tensor<?xf32>) -> tensor<?xf32>
  %0 = gf.apply %g src(%x) edges(%w) {reducer = @sum} : (!gf.relation, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
      edge(%s: tensor<f32>, %e: tensor<f32>) {
    %m = gf_tensor.mul %s, %e : (tensor<f32>, tensor<f32>) -> tensor<f32>
    gf.yield %m : tensor<f32>
  }
  return %0 : tensor<?xf32>
}

// KERNEL-LABEL: @ranked(
// KERNEL: %[[BEGIN:.*]] = arith.muli %{{.*}}, %[[K:.*]] : index
// KERNEL: %[[END:.*]] = arith.addi %[[BEGIN]], %[[K]]
// KERNEL: gf_kernel.fold %[[BEGIN]], %[[END]],
// LLVM-LABEL: define void @ranked_kernel0_packed
func.func @ranked(%n: index, %i: tensor<?xi32>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %g = gf.ranked %n, %n, %i : (index, index, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) edges(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
      edge(%s: tensor<f32>, %e: tensor<f32>) {
    %m = gf_tensor.mul %s, %e : (tensor<f32>, tensor<f32>) -> tensor<f32>
    gf.yield %m : tensor<f32>
  }
  return %0 : tensor<?xf32>
}

// The fold runs over the hits of a search.
// KERNEL-LABEL: @radius(
// KERNEL: %[[FOUND:[^:]*]]:4 = gf_kernel.search
// KERNEL: gf_kernel.fold %{{[^,]*}}, %[[FOUND]]#0,
// KERNEL: gf_kernel.load_index %[[FOUND]]#1,
// KERNEL: gf_kernel.load_index %[[FOUND]]#2,
// LLVM-LABEL: define void @radius_kernel0_packed
func.func @radius(%n: index, %i: tensor<?xi32>, %cutoff: tensor<f32>, %points: tensor<?x3xf32>, %runs: tensor<?x4xi32>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %g = gf.radius %n, %cutoff, %i, %i, %i, %i, %points, %i, %runs, %x, %points, %i
      : (index, tensor<f32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?x3xf32>, tensor<?xi32>, tensor<?x4xi32>, tensor<?xf32>, tensor<?x3xf32>, tensor<?xi32>) -> !gf.relation
  %w = gf.tagged %x : (tensor<?xf32>) -> tensor<?xf32>
  %0 = gf.apply %g src(%x) edges(%w) {reducer = @sum} : (!gf.relation, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
      edge(%s: tensor<f32>, %e: tensor<f32>) {
    %m = gf_tensor.mul %s, %e : (tensor<f32>, tensor<f32>) -> tensor<f32>
    gf.yield %m : tensor<f32>
  }
  return %0 : tensor<?xf32>
}
