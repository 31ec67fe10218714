// RUN: %opt %s %passes(gf-lower-domain-to-iter,gf-lower-tensor-to-iter,cse,gf-fuse-traversals) | FileCheck %s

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

// CHECK-LABEL: @into_the_node_function
// CHECK: %[[BOTH:.*]]:2 = gf_iter.traverse
// CHECK:   %[[TOTAL:.*]] = gf_iter.reduce
// CHECK-NOT: gf_iter.traverse
// CHECK:   gf_tensor.relu %[[TOTAL]]
// CHECK: return %[[BOTH]]#1
func.func @into_the_node_function(%n: index, %offsets: tensor<?xi32>, %sources: tensor<?xi32>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %g = gf.relation %n, %offsets, %sources : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  %1 = gf_tensor.relu %0 : (tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// A source may be any row, so all must be done first.
// CHECK-LABEL: @read_at_the_source
// CHECK-COUNT-2: gf_iter.traverse
func.func @read_at_the_source(%n: index, %offsets: tensor<?xi32>, %sources: tensor<?xi32>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %g = gf.relation %n, %offsets, %sources : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf_tensor.relu %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = gf.apply %g src(%0) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @siblings
// CHECK: %[[BOTH:.*]]:2 = gf_iter.traverse
// CHECK-NOT: gf_iter.traverse
// CHECK: return %[[BOTH]]#0, %[[BOTH]]#1
func.func @siblings(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = gf_tensor.exp %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = gf_tensor.neg %x : (tensor<?xf32>) -> tensor<?xf32>
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @scalars
// CHECK: %[[BOTH:.*]]:2 = gf_iter.traverse
// CHECK-NOT: gf_iter.traverse
// CHECK: return %[[BOTH]]#0, %[[BOTH]]#1
func.func @scalars(%x: tensor<f32>, %y: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %0 = gf_tensor.exp %x : (tensor<f32>) -> tensor<f32>
  %1 = gf_tensor.neg %y : (tensor<f32>) -> tensor<f32>
  return %0, %1 : tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @strangers
// CHECK-COUNT-2: gf_iter.traverse
func.func @strangers(%x: tensor<?xf32>, %y: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = gf_tensor.exp %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = gf_tensor.neg %y : (tensor<?xf32>) -> tensor<?xf32>
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}
