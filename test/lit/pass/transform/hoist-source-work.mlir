// RUN: %opt %s %passes(gf-hoist-source-work) | FileCheck %s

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

// CHECK-LABEL: @costly
// CHECK: %[[EACH:.*]] = gf.map
// CHECK-NEXT: gf_tensor.tanh
// CHECK: gf.apply %{{.*}} src(%[[EACH]]) {{.*}}"hoisted to once per source: tanh"
// CHECK-NEXT: gf.yield
func.func @costly(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %g = gf.relation %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?x8xf32>) -> tensor<?x8xf32> edge(%s: tensor<8xf32>) {
    %m = gf_tensor.tanh %s : (tensor<8xf32>) -> tensor<8xf32>
    gf.yield %m : tensor<8xf32>
  }
  return %0 : tensor<?x8xf32>
}

// CHECK-LABEL: @cheap
// CHECK-NOT: gf.map
// CHECK: gf.apply
// CHECK-NEXT: gf_tensor.neg
func.func @cheap(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %g = gf.relation %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?x8xf32>) -> tensor<?x8xf32> edge(%s: tensor<8xf32>) {
    %m = gf_tensor.neg %s : (tensor<8xf32>) -> tensor<8xf32>
    gf.yield %m : tensor<8xf32>
  }
  return %0 : tensor<?x8xf32>
}

// CHECK-LABEL: @idle_sources
// CHECK-NOT: gf.map
// CHECK: gf.apply
// CHECK-NEXT: gf_tensor.tanh
func.func @idle_sources(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %g = gf.relation %n, %i, %i {gf.class = "idle_sources"} : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?x8xf32>) -> tensor<?x8xf32> edge(%s: tensor<8xf32>) {
    %m = gf_tensor.tanh %s : (tensor<8xf32>) -> tensor<8xf32>
    gf.yield %m : tensor<8xf32>
  }
  return %0 : tensor<?x8xf32>
}
