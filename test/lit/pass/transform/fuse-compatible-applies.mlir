// RUN: %opt %s %passes(gf-fuse-compatible-applies) | FileCheck %s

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

gf.reducer private @max {commutative} identity {
  %0 = gf_tensor.constant {value = dense<0xFF800000> : tensor<f32>} : () -> tensor<f32>
  gf.yield %0 : tensor<f32>
} lift(%m: tensor<f32>) {
  gf.yield %m : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  %c = gf_tensor.maximum %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %c : tensor<f32>
} finalize(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
}

// CHECK: gf.reducer private @sum_and_max {commutative}
// CHECK: } combine(%[[A:[^:]*]]: tensor<f32>, %[[B:[^:]*]]: tensor<f32>, %[[C:[^:]*]]: tensor<f32>, %[[D:[^:]*]]: tensor<f32>)
// CHECK-NEXT: gf_tensor.add %[[A]], %[[C]]
// CHECK-NEXT: gf_tensor.maximum %[[B]], %[[D]]

// A user of the first moves past the second.
// CHECK-LABEL: @siblings
// CHECK-NEXT: %[[BOTH:.*]]:2 = gf.apply {{.*}} reducer = @sum_and_max
// CHECK: %[[USER:.*]] = gf_tensor.neg %[[BOTH]]#0
// CHECK-NEXT: return %[[USER]], %[[BOTH]]#1
func.func @siblings(%g: !gf.relation, %h: !gf.relation, %x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    %m = gf_tensor.exp %s : (tensor<f32>) -> tensor<f32>
    gf.yield %m : tensor<f32>
  }
  %1 = gf_tensor.neg %0 : (tensor<?xf32>) -> tensor<?xf32>
  %2 = gf.apply %g src(%x) {reducer = @max} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return %1, %2 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @dependent
// CHECK-COUNT-2: gf.apply
func.func @dependent(%g: !gf.relation, %h: !gf.relation, %x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  %1 = gf_tensor.neg %0 : (tensor<?xf32>) -> tensor<?xf32>
  %2 = gf.apply %g src(%1) {reducer = @max} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return %2 : tensor<?xf32>
}

// CHECK-LABEL: @other_relation
// CHECK-COUNT-2: gf.apply
func.func @other_relation(%g: !gf.relation, %h: !gf.relation, %x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  %1 = gf.apply %h src(%x) {reducer = @max} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @recomputed
// CHECK-COUNT-2: gf.apply
func.func @recomputed(%g: !gf.relation, %h: !gf.relation, %x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  %1 = gf.apply %g src(%x) {reducer = @max, recomputed} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}
