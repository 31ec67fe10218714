// RUN: %opt %s %passes(gf-lower-domain-to-iter) --split-input-file --verify-diagnostics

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

func.func @f(%g: !gf.relation, %x: tensor<?xf32>) {
  // expected-error @+1 {{its relation is not defined by an op that says how to visit it}}
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return
}
