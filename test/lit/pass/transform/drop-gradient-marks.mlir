// RUN: %opt %s %passes(gf-drop-gradient-marks) --split-input-file --verify-diagnostics | FileCheck %s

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

// CHECK-LABEL: @f
// CHECK-NEXT: gf.apply %arg0 src(%arg3)
func.func @f(%f: !gf.relation, %t: !gf.relation, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %g = gf.reversible %f, %t : (!gf.relation, !gf.relation) -> !gf.relation
  %0 = gf_tensor.known %x, %c : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %1 = gf_tensor.detach %0 : (tensor<?xf32>) -> tensor<?xf32>
  %y = gf.apply %g src(%1) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return %y : tensor<?xf32>
}

// -----

func.func @f(%x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  // expected-error @+1 {{has not been derived; run gf-tensor-vjp first}}
  %dx = gf_tensor.grad outputs(%x) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// -----

// CHECK-LABEL: @root
// CHECK-NEXT: return %arg0
func.func @root(%guess: tensor<?xf32>, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %y = gf.root %guess : (tensor<?xf32>) -> tensor<?xf32> residual(%a: tensor<?xf32>) {
    %0 = gf_tensor.sub %a, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    gf.yield %0 : tensor<?xf32>
  } invert(%rhs: tensor<?xf32>) {
    %0 = gf_tensor.exp %rhs : (tensor<?xf32>) -> tensor<?xf32>
    gf.yield %0 : tensor<?xf32>
  }
  return %y : tensor<?xf32>
}
