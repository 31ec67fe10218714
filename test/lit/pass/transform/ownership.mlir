// RUN: %opt %s %passes(gf-lower-tensor-to-iter,gf-lower-iter-to-kernel) \
// RUN:   | FileCheck %s --implicit-check-not=memref.dealloc --implicit-check-not=bufferization.clone

// The caller keeps its argument, so the loop gets a clone of that. A swap costs nothing.
// CHECK-LABEL: @swapped
// CHECK: %[[EXP:.*]] = memref.alloc
// CHECK: %[[X:.*]] = bufferization.clone %arg1
// CHECK: %[[LAST:.*]]:2 = scf.for {{.*}} iter_args(%[[A:.*]] = %[[EXP]], %[[B:.*]] = %[[X]])
// CHECK-NEXT: scf.yield %[[B]], %[[A]]
// CHECK: memref.dealloc %[[LAST]]#1
func.func @swapped(%n: index, %x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %e = gf_tensor.exp %x : (tensor<?xf32>) -> tensor<?xf32>
  %0:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %e, %b = %x) -> (tensor<?xf32>, tensor<?xf32>) {
    scf.yield %b, %a : tensor<?xf32>, tensor<?xf32>
  }
  return %0#0 : tensor<?xf32>
}

// CHECK-LABEL: @duplicated
// CHECK: %[[EXP:.*]] = memref.alloc
// CHECK: %[[TWIN:.*]] = bufferization.clone %[[EXP]]
// CHECK: %[[LAST:.*]]:2 = scf.for {{.*}} iter_args(%[[A:.*]] = %[[EXP]], %[[B:.*]] = %[[TWIN]])
// CHECK:   memref.dealloc %[[B]]
// CHECK:   %[[NEXT:.*]] = memref.alloc
// CHECK:   gf_kernel.launch
// CHECK:   memref.dealloc %[[A]]
// CHECK:   %[[AGAIN:.*]] = bufferization.clone %[[NEXT]]
// CHECK:   scf.yield %[[NEXT]], %[[AGAIN]]
// CHECK: memref.dealloc %[[LAST]]#1
func.func @duplicated(%n: index, %x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %e = gf_tensor.exp %x : (tensor<?xf32>) -> tensor<?xf32>
  %0:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %e, %b = %e) -> (tensor<?xf32>, tensor<?xf32>) {
    %next = gf_tensor.neg %a : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next, %next : tensor<?xf32>, tensor<?xf32>
  }
  return %0#0 : tensor<?xf32>
}

// A buffer that the steps read outlives the loop, though it is also its first state.
// CHECK-LABEL: @captured
// CHECK: %[[EXP:.*]] = memref.alloc
// CHECK: %[[FIRST:.*]] = bufferization.clone %[[EXP]]
// CHECK: bufferization.clone %arg1
// CHECK: %[[LAST:.*]]:2 = scf.for {{.*}} iter_args(%[[A:.*]] = %[[FIRST]], %[[B:.*]] = %{{.*}})
// CHECK:   memref.dealloc %[[B]]
// CHECK:   %[[AGAIN:.*]] = bufferization.clone %[[EXP]]
// CHECK:   scf.yield %[[AGAIN]], %[[A]]
// CHECK-DAG: memref.dealloc %[[EXP]]
// CHECK-DAG: memref.dealloc %[[LAST]]#1
func.func @captured(%n: index, %x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %e = gf_tensor.exp %x : (tensor<?xf32>) -> tensor<?xf32>
  %0:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %e, %b = %x) -> (tensor<?xf32>, tensor<?xf32>) {
    scf.yield %e, %a : tensor<?xf32>, tensor<?xf32>
  }
  return %0#0 : tensor<?xf32>
}

// A condition frees what it does not pass on.
// CHECK-LABEL: @dropped_by_a_condition
// CHECK: bufferization.clone %arg0
// CHECK: scf.while (%[[FLAG:.*]] = %{{.*}})
// CHECK:   memref.load %[[FLAG]][]
// CHECK:   memref.dealloc %[[FLAG]]
// CHECK:   scf.condition
// CHECK:   bufferization.clone %arg1
func.func @dropped_by_a_condition(%first: tensor<i1>, %later: tensor<i1>) {
  scf.while (%flag = %first) : (tensor<i1>) -> () {
    %more = tensor.extract %flag[] : tensor<i1>
    scf.condition(%more)
  } do {
    scf.yield %later : tensor<i1>
  }
  return
}

// A stack owns what is pushed, and the runtime what a query gives.
// CHECK-LABEL: @stacks_and_queries
// CHECK: %[[GIVEN:.*]] = gf.query %arg0 {service = "s"} : (memref<?xf32>) -> memref<?xf32>
// CHECK: %[[KEPT:.*]] = bufferization.clone %[[GIVEN]]
// CHECK: gf.push %{{.*}}, %[[KEPT]]
// CHECK: %[[TOP:.*]]:2 = gf.pop
// CHECK: gf.require %[[TOP]]#1
// CHECK: memref.dealloc %[[TOP]]#1
func.func @stacks_and_queries(%x: tensor<?xf32>) {
  %given = gf.query %x {service = "s"} : (tensor<?xf32>) -> tensor<?xf32>
  %empty = gf.new_stack : () -> !gf.stack
  %stack = gf.push %empty, %given : (!gf.stack, tensor<?xf32>) -> !gf.stack
  %rest, %top = gf.pop %stack : (!gf.stack) -> (!gf.stack, tensor<?xf32>)
  gf.require %top {service = "s"} : tensor<?xf32>
  return
}
