// RUN: %opt %s %passes(gf-lower-to-kernel) | FileCheck %s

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

// CHECK-LABEL: @near_sources
// CHECK: gf_kernel.launch {{.*}}so none is prefetched{{.*}}prefetch = 0 :
func.func @near_sources(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %g = gf.relation %n, %i, %i {gf.class = "near_sources"} : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?x8xf32>) -> tensor<?x8xf32> edge(%s: tensor<8xf32>) {
    gf.yield %s : tensor<8xf32>
  }
  return %0 : tensor<?x8xf32>
}

// CHECK-LABEL: @idle_sources
// CHECK: gf_kernel.launch {{.*}}no work is done once per source{{.*}}prefetch = 64 :
func.func @idle_sources(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %g = gf.relation %n, %i, %i {gf.class = "idle_sources"} : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?x8xf32>) -> tensor<?x8xf32> edge(%s: tensor<8xf32>) {
    gf.yield %s : tensor<8xf32>
  }
  return %0 : tensor<?x8xf32>
}

// CHECK-LABEL: @thin_ranges
// CHECK: gf_kernel.launch {{.*}}each takes its own{{.*}}tile = 0 :
// CHECK: gf_kernel.fold {{.*}} {commutative}
func.func @thin_ranges(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %g = gf.ranges %n, %i, %i {gf.class = "thin_ranges"} : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?x8xf32>) -> tensor<?x8xf32> edge(%s: tensor<8xf32>) {
    gf.yield %s : tensor<8xf32>
  }
  return %0 : tensor<?x8xf32>
}

// CHECK-LABEL: @usual_ranges
// CHECK: gf_kernel.launch {{.*}}rows share their sources{{.*}}tile = 64 :
// CHECK: gf_kernel.fold {{.*}} {commutative, shared}
func.func @usual_ranges(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %g = gf.ranges %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?x8xf32>) -> tensor<?x8xf32> edge(%s: tensor<8xf32>) {
    gf.yield %s : tensor<8xf32>
  }
  return %0 : tensor<?x8xf32>
}
