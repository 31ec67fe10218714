// RUN: %opt %s %passes(gf-tensor-vjp,gf-drop-gradient-marks,gf-resolve-row-counts,gf-prune-loops,canonicalize) \
// RUN:   | FileCheck %s --implicit-check-not=gf.pull_back --implicit-check-not=gf_tensor.grad

// One state is kept for each segment. Then each segment is run again, and taken back a step at a time.
// CHECK-LABEL: @checkpoints
// CHECK: %[[LENGTH:.*]] = scf.while
// CHECK: gf.new_stack
// CHECK: scf.for
// CHECK:   scf.for %{{.*}} to %[[LENGTH]]
// CHECK-NEXT: gf_tensor.tanh
// CHECK:   gf.push
// CHECK: scf.for
// CHECK:   gf.pop
// CHECK:   scf.for
// CHECK-NEXT: gf_tensor.tanh
// CHECK-NEXT: gf.push
// CHECK:   scf.for
// CHECK:     %[[STATE:.*]]:2 = gf.pop
// CHECK:     gf_tensor.tanh %[[STATE]]#1
func.func @checkpoints(%n: index, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<?xf32> {
    %next = gf_tensor.tanh %a : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// CHECK-LABEL: @one_segment
// CHECK-NOT: scf.while
// CHECK: arith.maxsi %arg0, %c1
// CHECK-NOT: scf.while
// CHECK: gf.pop
func.func @one_segment(%n: index, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<?xf32> {
    %next = gf_tensor.tanh %a : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) {checkpoint = "save"} : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// The gradient of a linear step keeps no states.
// CHECK-LABEL: @linear
// CHECK-NOT: {{gf.push|gf.pop|gf_tensor.mul}}
// CHECK: scf.for {{.*}} iter_args(%{{.*}} = %arg2) -> (tensor<?xf32>)
// CHECK-NOT: {{gf.push|gf.pop|gf_tensor.mul}}
// CHECK: scf.for {{.*}} iter_args(%[[COTANGENT:.*]] = %{{.*}}) -> (tensor<?xf32>)
// CHECK-NEXT: gf_tensor.mul %[[COTANGENT]], %arg3
// CHECK-NOT: {{gf.push|gf.pop|gf_tensor.mul}}
func.func @linear(%n: index, %x: tensor<?xf32>, %c: tensor<?xf32>, %p: tensor<f32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<?xf32> {
    %next = gf_tensor.mul %a, %p : (tensor<?xf32>, tensor<f32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// An outer value gets the sum over the steps.
// CHECK-LABEL: @parameter
// CHECK: gf.pop
// CHECK: %[[STATE:.*]]:2 = gf.pop
// CHECK: %[[TERM:.*]] = gf_tensor.mul %{{.*}}, %[[STATE]]#1
// CHECK: %[[SUM:.*]] = gf_tensor.add %{{.*}}, %[[TERM]]
// CHECK: scf.yield {{.*}}, %[[SUM]] :
func.func @parameter(%n: index, %x: tensor<?xf32>, %c: tensor<?xf32>, %p: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<?xf32> {
    %next = gf_tensor.mul %a, %p : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%p) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// The gradient takes as many steps as the loop did.
// CHECK-LABEL: @counted_while
// CHECK: %[[STEPS:.*]] = scf.while
// CHECK: scf.while
// CHECK: arith.cmpi slt, %{{.*}}, %[[STEPS]]
// CHECK: gf.pop
func.func @counted_while(%n: index, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps, %y = scf.while (%i = %c0, %a = %x) : (index, tensor<?xf32>) -> (index, tensor<?xf32>) {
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

// The second order reverses a loop that carries the state and its tangent, so each has a stack.
// CHECK-LABEL: @second_order
// CHECK: gf.new_stack
// CHECK-NEXT: gf.new_stack
// CHECK: gf.pop
func.func @second_order(%n: index, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<?xf32> {
    %next = gf_tensor.tanh %a : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %ddx = gf_tensor.grad outputs(%dx) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %ddx : tensor<?xf32>
}

// A gradient in a step does not go back through earlier steps.
// CHECK-LABEL: @in_a_step
// CHECK-NOT: gf.new_stack
// CHECK: scf.for {{.*}} iter_args(%[[STATE:.*]] = %arg1)
// CHECK-NEXT: %[[EXP:.*]] = gf_tensor.exp %[[STATE]]
// CHECK-NEXT: %[[NEXT:.*]] = gf_tensor.mul %arg2, %[[EXP]]
// CHECK-NEXT: scf.yield %[[NEXT]]
func.func @in_a_step(%n: index, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<?xf32> {
    %e = gf_tensor.exp %a : (tensor<?xf32>) -> tensor<?xf32>
    %next = gf_tensor.grad outputs(%e) cotangents(%c) inputs(%a) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %y : tensor<?xf32>
}
