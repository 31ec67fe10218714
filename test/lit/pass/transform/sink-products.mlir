// RUN: %opt %s %passes(gf-lower-domain-to-iter,gf-sink-products,canonicalize) | FileCheck %s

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

// A row with no edge gives 0, whatever the matrix holds.
// CHECK-LABEL: @linear
// CHECK: gf_iter.traverse {{.*}}"sunk to once per row: matmul
// CHECK: %[[SUMS:.*]]:3 = gf_iter.reduce
// CHECK-NOT: gf_tensor.matmul
// CHECK: %[[EMPTY:.*]] = gf_tensor.equal %[[SUMS]]#1
// CHECK: %[[PRODUCT:.*]] = gf_tensor.matmul %[[SUMS]]#2
// CHECK: gf_tensor.where %[[EMPTY]], %{{.*}}, %[[PRODUCT]]
func.func @linear(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>, %w: tensor<8x8xf32>) -> tensor<?x8xf32> {
  %g = gf.relation %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) params(%w) {reducer = @sum} : (!gf.relation, tensor<?x8xf32>, tensor<8x8xf32>) -> tensor<?x8xf32>
      edge(%s: tensor<8xf32>, %m: tensor<8x8xf32>) {
    %product = gf_tensor.matmul %s, %m : (tensor<8xf32>, tensor<8x8xf32>) -> tensor<8xf32>
    gf.yield %product : tensor<8xf32>
  }
  return %0 : tensor<?x8xf32>
}

// CHECK-LABEL: @curved
// CHECK: gf_iter.reduce
// CHECK: gf_tensor.matmul
// CHECK-NEXT: gf_tensor.relu
func.func @curved(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>, %w: tensor<8x8xf32>) -> tensor<?x8xf32> {
  %g = gf.relation %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) params(%w) {reducer = @sum} : (!gf.relation, tensor<?x8xf32>, tensor<8x8xf32>) -> tensor<?x8xf32>
      edge(%s: tensor<8xf32>, %m: tensor<8x8xf32>) {
    %product = gf_tensor.matmul %s, %m : (tensor<8xf32>, tensor<8x8xf32>) -> tensor<8xf32>
    %r = gf_tensor.relu %product : (tensor<8xf32>) -> tensor<8xf32>
    gf.yield %r : tensor<8xf32>
  }
  return %0 : tensor<?x8xf32>
}
