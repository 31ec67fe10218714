// RUN: %opt %s %passes(gf-lower-to-iter) | FileCheck %s --implicit-check-not=gf_iter.traverse
// RUN: %opt %s %passes(gf-lower-to-llvm) | mlir-translate --mlir-to-llvmir | FileCheck %s --check-prefix=LLVM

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

// CHECK-LABEL: @invariants
// CHECK: %[[EXP:.*]] = gf_iter.traverse
// CHECK:   gf_tensor.exp
// CHECK: scf.for
// CHECK:   gf_iter.traverse
// CHECK:     gf_iter.gather %[[EXP]]
// LLVM: define {{.*}}@invariants(
func.func @invariants(%n: index, %x: tensor<?xf32>, %p: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %step = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<?xf32> {
    %e = gf_tensor.exp %p : (tensor<?xf32>) -> tensor<?xf32>
    %next = gf_tensor.mul %a, %e : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// A step of conjugate gradients is three passes over vectors, with the scalars between them.
// CHECK-LABEL: @conjugate_gradients
// CHECK: scf.for
// CHECK:   gf_iter.traverse {{.*}}kinds = ["row", "partial"]
// CHECK:   gf_iter.traverse {{.*}} -> tensor<f32> row
// CHECK:   gf_iter.traverse {{.*}}kinds = ["row", "partial"]
// CHECK:   gf_iter.traverse {{.*}} -> (tensor<f32>, tensor<f32>) row
// CHECK:   gf_iter.traverse {{.*}} -> (tensor<?xf32>, tensor<?xf32>) row
// CHECK:   scf.yield
// LLVM: define {{.*}}@conjugate_gradients(
func.func @conjugate_gradients(%n: index, %i: tensor<?xi32>, %b: tensor<?xf32>, %bb: tensor<f32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %g = gf.relation %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0:4 = scf.for %step = %c0 to %n step %c1 iter_args(%x = %b, %r = %b, %p = %b, %rr = %bb) -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<f32>) {
    %q = gf.apply %g src(%p) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
      gf.yield %s : tensor<f32>
    }
    %qp = gf_tensor.mul %q, %p : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    %curvature = gf_tensor.reduce_sum %qp {axes = array<i64: 0>} : (tensor<?xf32>) -> tensor<f32>
    %alpha = gf_tensor.div %rr, %curvature : (tensor<f32>, tensor<f32>) -> tensor<f32>
    %dx = gf_tensor.mul %alpha, %p : (tensor<f32>, tensor<?xf32>) -> tensor<?xf32>
    %x1 = gf_tensor.add %x, %dx : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    %dr = gf_tensor.mul %alpha, %q : (tensor<f32>, tensor<?xf32>) -> tensor<?xf32>
    %r1 = gf_tensor.sub %r, %dr : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    %squares = gf_tensor.mul %r1, %r1 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    %rr1 = gf_tensor.reduce_sum %squares {axes = array<i64: 0>} : (tensor<?xf32>) -> tensor<f32>
    %beta = gf_tensor.div %rr1, %rr : (tensor<f32>, tensor<f32>) -> tensor<f32>
    %dp = gf_tensor.mul %beta, %p : (tensor<f32>, tensor<?xf32>) -> tensor<?xf32>
    %p1 = gf_tensor.add %r1, %dp : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %x1, %r1, %p1, %rr1 : tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<f32>
  }
  return %0#0 : tensor<?xf32>
}

// Applies merge in a step too, and the counter may be any integer.
// CHECK-LABEL: @applies_in_a_step
// CHECK: scf.for
// CHECK:   gf_iter.traverse
// CHECK-NEXT: gf_iter.reduce
// CHECK-NOT: gf_iter.reduce
// LLVM: define {{.*}}@applies_in_a_step(
func.func @applies_in_a_step(%n: index, %i: tensor<?xi32>, %x: tensor<?xf32>, %y: tensor<?xf32>, %k: i32, %end: i32) -> (tensor<?xf32>, tensor<?xf32>) {
  %g = gf.relation %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0:2 = scf.for %step = %k to %end step %k iter_args(%a = %x, %b = %y) -> (tensor<?xf32>, tensor<?xf32>) : i32 {
    %1 = gf.apply %g src(%a) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
      gf.yield %s : tensor<f32>
    }
    %2 = gf.apply %g src(%b) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
      gf.yield %s : tensor<f32>
    }
    scf.yield %2, %1 : tensor<?xf32>, tensor<?xf32>
  }
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xf32>
}
