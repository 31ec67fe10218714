// RUN: %opt %s %passes(gf-tensor-vjp) --split-input-file --verify-diagnostics

func.func @from_one(%n: index, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-error @+1 {{has no derivative: a loop needs a state of tensors, and must count its steps from 0 by 1 and not read that count}}
  %y = scf.for %i = %c1 to %n step %c1 iter_args(%a = %x) -> tensor<?xf32> {
    %next = gf_tensor.tanh %a : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// -----

func.func @strided(%n: index, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-error @+1 {{has no derivative: a loop needs a state of tensors, and must count its steps from 0 by 1 and not read that count}}
  %y = scf.for %i = %c0 to %n step %n iter_args(%a = %x) -> tensor<?xf32> {
    %next = gf_tensor.tanh %a : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// -----

func.func @integer_counter(%n: i32, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  // expected-error @+1 {{has no derivative: a loop needs a state of tensors, and must count its steps from 0 by 1 and not read that count}}
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> (tensor<?xf32>) : i32 {
    %next = gf_tensor.tanh %a : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// -----

func.func @reads_the_count(%n: index, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-error @+1 {{has no derivative: a loop needs a state of tensors, and must count its steps from 0 by 1 and not read that count}}
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<?xf32> {
    gf.require %i {service = "s"} : index
    %next = gf_tensor.tanh %a : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// -----

func.func @while_from_one(%n: index, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-error @+1 {{has no derivative: a loop needs a state of tensors, and must count its steps from 0 by 1 and not read that count}}
  %steps, %y = scf.while (%i = %c1, %a = %x) : (index, tensor<?xf32>) -> (index, tensor<?xf32>) {
    %more = arith.cmpi slt, %i, %n : index
    scf.condition(%more) %i, %a : index, tensor<?xf32>
  } do {
  ^bb0(%i: index, %a: tensor<?xf32>):
    %j = arith.addi %i, %c1 : index
    %next = gf_tensor.tanh %a : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %j, %next : index, tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// -----

func.func @while_strided(%n: index, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-error @+1 {{has no derivative: a loop needs a state of tensors, and must count its steps from 0 by 1 and not read that count}}
  %steps, %y = scf.while (%i = %c0, %a = %x) : (index, tensor<?xf32>) -> (index, tensor<?xf32>) {
    %more = arith.cmpi slt, %i, %n : index
    scf.condition(%more) %i, %a : index, tensor<?xf32>
  } do {
  ^bb0(%i: index, %a: tensor<?xf32>):
    %j = arith.addi %i, %n : index
    %next = gf_tensor.tanh %a : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %j, %next : index, tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// -----

func.func @while_passes_another_value(%n: index, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-error @+1 {{has no derivative: a loop needs a state of tensors, and must count its steps from 0 by 1 and not read that count}}
  %steps, %y = scf.while (%i = %c0, %a = %x) : (index, tensor<?xf32>) -> (index, tensor<?xf32>) {
    %more = arith.cmpi slt, %i, %n : index
    scf.condition(%more) %i, %x : index, tensor<?xf32>
  } do {
  ^bb0(%i: index, %a: tensor<?xf32>):
    %j = arith.addi %i, %c1 : index
    %next = gf_tensor.tanh %a : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %j, %next : index, tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// -----

func.func @while_without_a_count(%more: i1, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  // expected-error @+1 {{has no derivative: a loop needs a state of tensors, and must count its steps from 0 by 1 and not read that count}}
  %y = scf.while : () -> tensor<?xf32> {
    scf.condition(%more) %x : tensor<?xf32>
  } do {
  ^bb0(%a: tensor<?xf32>):
    scf.yield
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// -----

func.func @carries_a_size(%n: index, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-error @+1 {{has no derivative: a loop needs a state of tensors, and must count its steps from 0 by 1 and not read that count}}
  %y, %size = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %k = %n) -> (tensor<?xf32>, index) {
    scf.yield %a, %k : tensor<?xf32>, index
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// -----

func.func @branch(%flag: i1, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  // expected-error @+1 {{has no derivative, but a gradient flows through it}}
  %y = scf.if %flag -> tensor<?xf32> {
    scf.yield %x : tensor<?xf32>
  } else {
    scf.yield %c : tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// -----

func.func @through_a_stack(%x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %empty = gf.new_stack : () -> !gf.stack
  // expected-error @+1 {{has no derivative, but a gradient flows through it}}
  %stack = gf.push %empty, %x : (!gf.stack, tensor<?xf32>) -> !gf.stack
  %rest, %y = gf.pop %stack : (!gf.stack) -> (!gf.stack, tensor<?xf32>)
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// -----

func.func @through_a_number(%x: tensor<f32>, %c: tensor<f32>) -> tensor<f32> {
  // expected-error @+1 {{has no derivative, but a gradient flows through it}}
  %number = tensor.extract %x[] : tensor<f32>
  %y = tensor.from_elements %number : tensor<f32>
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<f32>
  return %dx : tensor<f32>
}

// -----

func.func @in_a_later_block(%x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %y = gf_tensor.exp %x : (tensor<?xf32>) -> tensor<?xf32>
  cf.br ^next
^next:
  // expected-error @+1 {{needs a function of a single block}}
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}
