// RUN: %opt %s %passes(gf-hoist-node-products) | FileCheck %s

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

// A node with no edges gives 0 to the product that is differentiated.
// CHECK-LABEL: @both_ends
// CHECK: %[[MASKED:.*]] = gf_tensor.where
// CHECK: gf_tensor.matmul %[[MASKED]]
// CHECK: gf_tensor.known
// CHECK: gf.apply {{.*}}"split: {{.*}}the product of a src field", "{{.*}}the product of a dst field"
// CHECK-NEXT: gf_tensor.add
// CHECK-NEXT: gf.yield
func.func @both_ends(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>, %w: tensor<16x8xf32>) -> tensor<?x8xf32> {
  %f = gf.relation %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %g = gf.reversible %f, %f : (!gf.relation, !gf.relation) -> !gf.relation
  %0 = gf.apply %g src(%x) dst(%x) params(%w) {reducer = @sum} : (!gf.relation, tensor<?x8xf32>, tensor<?x8xf32>, tensor<16x8xf32>) -> tensor<?x8xf32>
      edge(%s: tensor<8xf32>, %d: tensor<8xf32>, %m: tensor<16x8xf32>) {
    %ends = gf_tensor.concat %s, %d {axes = array<i64: 0>} : (tensor<8xf32>, tensor<8xf32>) -> tensor<16xf32>
    %product = gf_tensor.matmul %ends, %m : (tensor<16xf32>, tensor<16x8xf32>) -> tensor<8xf32>
    gf.yield %product : tensor<8xf32>
  }
  return %0 : tensor<?x8xf32>
}

// CHECK-LABEL: @idle_sources
// CHECK: gf.apply {{.*}}"split: the product of a concat, into one for each part", "hoisted to once per node: the product of a dst field"]
// CHECK-NEXT: gf_tensor.matmul {{.*}}(tensor<8xf32>, tensor<8x8xf32>)
// CHECK-NEXT: gf_tensor.add
func.func @idle_sources(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>, %w: tensor<16x8xf32>) -> tensor<?x8xf32> {
  %f = gf.relation %n, %i, %i {gf.class = "idle_sources"} : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %g = gf.reversible %f, %f : (!gf.relation, !gf.relation) -> !gf.relation
  %0 = gf.apply %g src(%x) dst(%x) params(%w) {reducer = @sum} : (!gf.relation, tensor<?x8xf32>, tensor<?x8xf32>, tensor<16x8xf32>) -> tensor<?x8xf32>
      edge(%s: tensor<8xf32>, %d: tensor<8xf32>, %m: tensor<16x8xf32>) {
    %ends = gf_tensor.concat %s, %d {axes = array<i64: 0>} : (tensor<8xf32>, tensor<8xf32>) -> tensor<16xf32>
    %product = gf_tensor.matmul %ends, %m : (tensor<16xf32>, tensor<16x8xf32>) -> tensor<8xf32>
    gf.yield %product : tensor<8xf32>
  }
  return %0 : tensor<?x8xf32>
}
