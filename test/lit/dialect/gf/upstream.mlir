// RUN: %opt %s %passes(cse,canonicalize,symbol-dce) | FileCheck %s --implicit-check-not=@largest

// CHECK: gf.reducer private @sum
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

gf.reducer private @largest {commutative} identity {
  %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %zero : tensor<f32>
} lift(%m: tensor<f32>) {
  gf.yield %m : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  %c = gf_tensor.maximum %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %c : tensor<f32>
} finalize(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
}

// CHECK-LABEL: @f
// CHECK-NEXT: %[[A:.*]] = gf.apply
// CHECK-NOT: gf.apply
// CHECK: return %[[A]], %[[A]]
func.func @f(%g: !gf.relation, %x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %first = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  %equal = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  %unused = gf.apply %g src(%x) {reducer = @largest} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return %first, %equal : tensor<?xf32>, tensor<?xf32>
}
