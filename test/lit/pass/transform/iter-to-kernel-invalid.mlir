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

// -----

func.func @f(%space: !gf_iter.space, %more: i1) {
  // expected-error @+1 {{has a value that cannot be put in a buffer}}
  scf.while (%s = %space) : (!gf_iter.space) -> () {
    scf.condition(%more)
  } do {
    scf.yield %space : !gf_iter.space
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %buffer: memref<?xf32>) {
  // expected-error @+1 {{computes on tensors, so it cannot carry a buffer}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %buffer) -> memref<?xf32> {
    gf.require %x {service = "s"} : tensor<?xf32>
    scf.yield %a : memref<?xf32>
  }
  return
}

// -----

func.func @f(%x: tensor<f32>) -> f32 {
  // expected-error @+1 {{can only read a tensor<i1>, such as the condition of a loop}}
  %0 = tensor.extract %x[] : tensor<f32>
  return %0 : f32
}

// -----

func.func @f(%x: tensor<?xi1>, %i: index) -> i1 {
  // expected-error @+1 {{can only read a tensor<i1>, such as the condition of a loop}}
  %0 = tensor.extract %x[%i] : tensor<?xi1>
  return %0 : i1
}

// -----

func.func @f(%stack: !gf.stack) {
  // expected-error @+1 {{must be the only use of its stack, and in the block that has it}}
  %0:2 = gf.pop %stack : (!gf.stack) -> (!gf.stack, tensor<?xf32>)
  %1:2 = gf.pop %stack : (!gf.stack) -> (!gf.stack, tensor<?xf32>)
  return
}

// -----

func.func @f(%n: index, %stack: !gf.stack) {
  scf.for %i = %n to %n step %n {
    // expected-error @+1 {{must be the only use of its stack, and in the block that has it}}
    %0:2 = gf.pop %stack : (!gf.stack) -> (!gf.stack, tensor<?xf32>)
  }
  return
}

// -----

func.func @f(%n: index, %i: tensor<?xi32>) -> !gf.relation {
  %g = gf.relation %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  // expected-error @+1 {{has a value that cannot be put in a buffer}}
  %both = gf.reversible %g, %g : (!gf.relation, !gf.relation) -> !gf.relation
  return %both : !gf.relation
}
