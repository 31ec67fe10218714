// RUN: %opt %s %passes(gf-lower-iter-to-kernel) --split-input-file --verify-diagnostics

// expected-error @+1 {{computes on tensors, so it must have a single block}}
func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  cf.br ^next
^next:
  return %x : tensor<?xf32>
}

// -----

// expected-error @+1 {{has the type tensor<i8> in its signature}}
func.func @f(%x: tensor<i8>) -> tensor<i8> {
  return %x : tensor<i8>
}

// -----

func.func @f() -> tensor<f32> {
  // expected-error @+1 {{only a traversal may use it here}}
  %0 = gf_tensor.constant {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @f(%x: tensor<?xf32>) {
  // expected-error @+1 {{tensor work must be in a gf_iter.traverse by now}}
  %0 = gf_tensor.neg %x : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func private @outside(tensor<?xf32>)
func.func @f(%x: tensor<?xf32>) {
  // expected-error @+1 {{tensor work must be in a gf_iter.traverse by now}}
  func.call @outside(%x) : (tensor<?xf32>) -> ()
  return
}

// -----

func.func @f(%x: tensor<?xf32>, %c: i1) {
  // expected-error @+1 {{tensor work must be in a gf_iter.traverse by now}}
  scf.if %c {
    %0 = gf_tensor.neg %x : (tensor<?xf32>) -> tensor<?xf32>
  }
  return
}

// -----

func.func @f(%n: index, %c: i1) {
  %space = gf_iter.rows %n : (index) -> !gf_iter.space
  // expected-error @+1 {{tensor work must be in a gf_iter.traverse by now}}
  scf.if %c {
    gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: index) {
      gf_iter.yield
    }
  }
  return
}

// -----

func.func private @effect() -> !gf_iter.space
func.func @f(%x: tensor<?xf32>) {
  // expected-error @+1 {{tensor work must be in a gf_iter.traverse by now}}
  %space = func.call @effect() : () -> !gf_iter.space
  return
}
