// RUN: %opt %s %passes(gf-lower-domain-to-iter) | FileCheck %s --implicit-check-not=gf.apply

gf.reducer private @norm {commutative} identity {
  %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %zero : tensor<f32>
} lift(%m: tensor<f32>) {
  %0 = gf_tensor.abs %m : (tensor<f32>) -> tensor<f32>
  gf.yield %0 : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %c : tensor<f32>
} finalize(%s: tensor<f32>) {
  %0 = gf_tensor.sqrt %s : (tensor<f32>) -> tensor<f32>
  gf.yield %0 : tensor<f32>
}

// CHECK-LABEL: @f
// CHECK-SAME: %[[OFFSETS:[^:]*]]: tensor<?xi32>, %[[SOURCES:[^:]*]]: tensor<?xi32>, %[[X:[^:]*]]: tensor<?xf32>, %[[Y:[^:]*]]: tensor<?xf32>, %[[W:[^:]*]]: tensor<?xf32>
// CHECK: %[[ROWS:.*]] = gf_iter.compressed_rows %[[OFFSETS]], %[[SOURCES]] :
// CHECK: gf_iter.traverse %[[ROWS]] {label = "f", {{.*}} row(%[[ROW:.*]]: index)
// CHECK:   %[[D:.*]] = gf_iter.gather %[[Y]], %[[ROW]]
// CHECK:   %[[STATE:.*]] = gf_iter.reduce {{.*}} {commutative} {{.*}} edge(%[[J:.*]]: index, %[[E:.*]]: index)
// CHECK:     %[[S:.*]] = gf_iter.gather %[[X]], %[[J]]
// CHECK:     %[[C:.*]] = gf_iter.gather %[[W]], %[[E]]
// CHECK:     %[[M:.*]] = gf_tensor.div %[[S]], %[[C]]
// CHECK:     gf_tensor.abs %[[M]]
// CHECK:   } combine(
// CHECK:     gf_tensor.add
// CHECK:   %[[TOTAL:.*]] = gf_tensor.sqrt %[[STATE]]
// CHECK:   gf_tensor.sub %[[D]], %[[TOTAL]]
func.func @f(%offsets: tensor<?xi32>, %sources: tensor<?xi32>, %x: tensor<?xf32>, %y: tensor<?xf32>, %w: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %g = gf.relation %n, %offsets, %sources : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) dst(%y) edges(%w) {label = "f", reducer = @norm}
      : (!gf.relation, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
      edge(%s: tensor<f32>, %d: tensor<f32>, %c: tensor<f32>) {
    %m = gf_tensor.div %s, %c : (tensor<f32>, tensor<f32>) -> tensor<f32>
    gf.yield %m : tensor<f32>
  } node(%d: tensor<f32>, %total: tensor<f32>) {
    %r = gf_tensor.sub %d, %total : (tensor<f32>, tensor<f32>) -> tensor<f32>
    gf.yield %r : tensor<f32>
  }
  return %0 : tensor<?xf32>
}
