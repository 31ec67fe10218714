// Runs loops with upstream's mlir-runner, where a clone is a copy and each free is real.
// RUN: split-file %s %t
// RUN: %opt %t/program.mlir %passes(gf-lower-to-kernel) \
// RUN:   | sed -e '/^module/d' -e '/^}/d' | cat - %t/caller.mlir \
// RUN:   | %opt %passes(gf-lower-to-llvm) | %runner | FileCheck %s

//--- program.mlir
func.func @fibonacci(%n: index, %x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %x) -> (tensor<?xf32>, tensor<?xf32>) {
    %sum = gf_tensor.add %a, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %b, %sum : tensor<?xf32>, tensor<?xf32>
  }
  return %0#1 : tensor<?xf32>
}

// Doubles x until its sum reaches 100.
func.func @doubled(%x: tensor<?xf32>) -> tensor<?xf32> {
  %limit = gf_tensor.constant {value = dense<100.0> : tensor<f32>} : () -> tensor<f32>
  %0 = scf.while (%a = %x) : (tensor<?xf32>) -> tensor<?xf32> {
    %sum = gf_tensor.reduce_sum %a {axes = array<i64: 0>} : (tensor<?xf32>) -> tensor<f32>
    %below = gf_tensor.less %sum, %limit : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %more = tensor.extract %below[] : tensor<i1>
    scf.condition(%more) %a : tensor<?xf32>
  } do {
  ^bb0(%a: tensor<?xf32>):
    %next = gf_tensor.add %a, %a : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

//--- caller.mlir
func.func private @printMemrefF32(memref<*xf32>) attributes {llvm.emit_c_interface}
memref.global "private" constant @x : memref<3xf32> = dense<[1., 2., 3.]>

func.func @print_and_free(%x: memref<?xf32>) {
  %0 = memref.cast %x : memref<?xf32> to memref<*xf32>
  func.call @printMemrefF32(%0) : (memref<*xf32>) -> ()
  memref.dealloc %x : memref<?xf32>
  return
}

func.func @main() {
  %none = arith.constant 0 : index
  %ten = arith.constant 10 : index
  %data = memref.get_global @x : memref<3xf32>
  %x = memref.cast %data : memref<3xf32> to memref<?xf32>

  // CHECK: [144, 288, 432]
  %0 = func.call @fibonacci(%ten, %x) : (index, memref<?xf32>) -> memref<?xf32>
  func.call @print_and_free(%0) : (memref<?xf32>) -> ()

  // CHECK: [1, 2, 3]
  %1 = func.call @fibonacci(%none, %x) : (index, memref<?xf32>) -> memref<?xf32>
  func.call @print_and_free(%1) : (memref<?xf32>) -> ()

  // CHECK: [32, 64, 96]
  %2 = func.call @doubled(%x) : (memref<?xf32>) -> memref<?xf32>
  func.call @print_and_free(%2) : (memref<?xf32>) -> ()
  return
}
