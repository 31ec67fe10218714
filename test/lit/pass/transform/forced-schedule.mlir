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

// CHECK-LABEL: @fuses_with_tensor_ops
// CHECK: gf_kernel.launch {{.*}}sets lanes=2 prefetch=0{{.*}}block = 128 : i64, lanes = 2 : i64, prefetch = 0 :
// CHECK-NOT: gf_kernel.launch
// CHECK: gf_tensor.exp
func.func @fuses_with_tensor_ops(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %g = gf.relation %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) {reducer = @sum, gf.forced = {lanes = 2, prefetch = 0}} : (!gf.relation, tensor<?x8xf32>) -> tensor<?x8xf32> edge(%s: tensor<8xf32>) {
    gf.yield %s : tensor<8xf32>
  }
  %1 = gf_tensor.exp %0 : (tensor<?x8xf32>) -> tensor<?x8xf32>
  return %1 : tensor<?x8xf32>
}

// CHECK-LABEL: @fuses_only_with_its_like
// CHECK: gf_kernel.launch {{.*}}lanes = 8 :
// CHECK: gf_kernel.launch {{.*}}sibling applies{{.*}}lanes = 2 :
// CHECK-NOT: gf_kernel.launch
func.func @fuses_only_with_its_like(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>) -> (tensor<?x8xf32>, tensor<?x8xf32>, tensor<?x8xf32>) {
  %g = gf.relation %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) {reducer = @sum, gf.forced = {lanes = 2, prefetch = 0}} : (!gf.relation, tensor<?x8xf32>) -> tensor<?x8xf32> edge(%s: tensor<8xf32>) {
    gf.yield %s : tensor<8xf32>
  }
  %1 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?x8xf32>) -> tensor<?x8xf32> edge(%s: tensor<8xf32>) {
    %m = gf_tensor.neg %s : (tensor<8xf32>) -> tensor<8xf32>
    gf.yield %m : tensor<8xf32>
  }
  %2 = gf.apply %g src(%x) {reducer = @sum, gf.forced = {lanes = 2, prefetch = 0}} : (!gf.relation, tensor<?x8xf32>) -> tensor<?x8xf32> edge(%s: tensor<8xf32>) {
    %m = gf_tensor.relu %s : (tensor<8xf32>) -> tensor<8xf32>
    gf.yield %m : tensor<8xf32>
  }
  return %0, %1, %2 : tensor<?x8xf32>, tensor<?x8xf32>, tensor<?x8xf32>
}
