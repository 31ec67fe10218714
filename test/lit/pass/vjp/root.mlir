// RUN: %opt %s %passes(gf-tensor-vjp,canonicalize) | FileCheck %s

// The inverses here are stand-ins that are easy to tell apart.

// CHECK-LABEL: @symmetric
// CHECK: %[[SOLVED:.*]] = gf_tensor.exp %arg2
// CHECK: %[[ADJOINT:.*]] = gf.root %[[SOLVED]]
// CHECK-NOT: invert_transposed
// CHECK: gf_tensor.neg %[[ADJOINT]]
func.func @symmetric(%guess: tensor<?xf32>, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %y = gf.root %guess : (tensor<?xf32>) -> tensor<?xf32> residual(%a: tensor<?xf32>) {
    %0 = gf_tensor.sub %a, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    gf.yield %0 : tensor<?xf32>
  } invert(%rhs: tensor<?xf32>) {
    %0 = gf_tensor.exp %rhs : (tensor<?xf32>) -> tensor<?xf32>
    gf.yield %0 : tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// The adjoint is a root of the transpose, so its inverses change places.
// CHECK-LABEL: @transposed
// CHECK: %[[SOLVED:.*]] = gf_tensor.tanh %arg2
// CHECK: gf.root %[[SOLVED]]
// CHECK: } invert(
// CHECK-NEXT: gf_tensor.tanh
// CHECK: } invert_transposed(
// CHECK-NEXT: gf_tensor.exp
func.func @transposed(%guess: tensor<?xf32>, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %y = gf.root %guess : (tensor<?xf32>) -> tensor<?xf32> residual(%a: tensor<?xf32>) {
    %0 = gf_tensor.sub %a, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    gf.yield %0 : tensor<?xf32>
  } invert(%rhs: tensor<?xf32>) {
    %0 = gf_tensor.exp %rhs : (tensor<?xf32>) -> tensor<?xf32>
    gf.yield %0 : tensor<?xf32>
  } invert_transposed(%rhs: tensor<?xf32>) {
    %0 = gf_tensor.tanh %rhs : (tensor<?xf32>) -> tensor<?xf32>
    gf.yield %0 : tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// No gradient flows into the way that the solution was found.
// CHECK-LABEL: @not_to_the_solution
// CHECK-NOT: {{gf.root|%arg2 }}
// CHECK: %[[ZEROS:.*]] = gf_tensor.broadcast
// CHECK-NEXT: return %[[ZEROS]]
func.func @not_to_the_solution(%guess: tensor<?xf32>, %x: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %y = gf.root %guess : (tensor<?xf32>) -> tensor<?xf32> residual(%a: tensor<?xf32>) {
    %0 = gf_tensor.sub %a, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    gf.yield %0 : tensor<?xf32>
  } invert(%rhs: tensor<?xf32>) {
    %0 = gf_tensor.exp %rhs : (tensor<?xf32>) -> tensor<?xf32>
    gf.yield %0 : tensor<?xf32>
  }
  %dx = gf_tensor.grad outputs(%y) cotangents(%c) inputs(%guess) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}
