// Runs whole-tensor ops of unusual shapes with upstream's mlir-runner.
// The program is lowered until it takes buffers, joined to its caller, and lowered the rest of the way.
// RUN: split-file %s %t
// RUN: for bits in 128 256 512; do \
// RUN:   %opt %t/program.mlir --pass-pipeline="builtin.module(gf-lower-to-kernel{vector-bits=$bits})" \
// RUN:     | sed -e '/^module/d' -e '/^}/d' | cat - %t/caller.mlir \
// RUN:     | %opt %passes(gf-lower-to-llvm) | %runner | FileCheck %s || exit 1; \
// RUN: done

//--- program.mlir
func.func @program(%three: index, %many: index, %x: tensor<?x2xf32>)
    -> (tensor<2x2xf32>, tensor<2x3xf32>, tensor<?x2xf32>, tensor<?xf32>, tensor<1xf32>) {
  %constant = gf_tensor.constant {value = dense<2.5> : tensor<2x2xf32>} : () -> tensor<2x2xf32>

  // A dynamic tensor, viewed as a static one.
  %view = gf_tensor.reshape %x : (tensor<?x2xf32>) -> tensor<2x3xf32>
  %iota = gf_tensor.iota : () -> tensor<3xi64>
  %steps = gf_tensor.cast %iota : (tensor<3xi64>) -> tensor<3xf32>
  %static = gf_tensor.mul %view, %steps : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>

  // A reduction of rows, broadcast back to them.
  %largest = gf_tensor.reduce_max %x {axes = array<i64: 0>} : (tensor<?x2xf32>) -> tensor<2xf32>
  %kept = gf_tensor.reshape %largest : (tensor<2xf32>) -> tensor<1x2xf32>
  %shifted = gf_tensor.sub %x, %kept : (tensor<?x2xf32>, tensor<1x2xf32>) -> tensor<?x2xf32>

  // A sum over no features.
  %none = gf_tensor.constant {value = dense<1.0> : tensor<0xf32>} : () -> tensor<0xf32>
  %empty = gf_tensor.broadcast %none, %three : (tensor<0xf32>, index) -> tensor<?x0xf32>
  %zeros = gf_tensor.reduce_sum %empty {axes = array<i64: 1>} : (tensor<?x0xf32>) -> tensor<?xf32>

  // A count of odd numbers, over several blocks of rows.
  %one = gf_tensor.constant {value = dense<1> : tensor<i64>} : () -> tensor<i64>
  %numbers = gf_tensor.iota %many : (index) -> tensor<?xi64>
  %odd = gf_tensor.and %numbers, %one : (tensor<?xi64>, tensor<i64>) -> tensor<?xi64>
  %sum = gf_tensor.reduce_sum %odd {axes = array<i64: 0>} : (tensor<?xi64>) -> tensor<i64>
  %float = gf_tensor.cast %sum : (tensor<i64>) -> tensor<f32>
  %count = gf_tensor.reshape %float : (tensor<f32>) -> tensor<1xf32>

  return %constant, %static, %shifted, %zeros, %count
      : tensor<2x2xf32>, tensor<2x3xf32>, tensor<?x2xf32>, tensor<?xf32>, tensor<1xf32>
}

//--- caller.mlir
func.func private @printMemrefF32(memref<*xf32>) attributes {llvm.emit_c_interface}
memref.global "private" constant @x : memref<3x2xf32> = dense<[[1., 6.], [3., 4.], [5., 2.]]>

func.func @main() {
  %three = arith.constant 3 : index
  %many = arith.constant 200003 : index
  %x_data = memref.get_global @x : memref<3x2xf32>
  %x = memref.cast %x_data : memref<3x2xf32> to memref<?x2xf32>
  %out:5 = func.call @program(%three, %many, %x)
      : (index, index, memref<?x2xf32>) -> (memref<2x2xf32>, memref<2x3xf32>, memref<?x2xf32>, memref<?xf32>, memref<1xf32>)

  // CHECK: data =
  // CHECK-NEXT{LITERAL}: [[2.5, 2.5],
  // CHECK-NEXT{LITERAL}: [2.5, 2.5]]
  %0 = memref.cast %out#0 : memref<2x2xf32> to memref<*xf32>
  func.call @printMemrefF32(%0) : (memref<*xf32>) -> ()

  // CHECK: data =
  // CHECK-NEXT{LITERAL}: [[0, 6, 6],
  // CHECK-NEXT{LITERAL}: [0, 5, 4]]
  %1 = memref.cast %out#1 : memref<2x3xf32> to memref<*xf32>
  func.call @printMemrefF32(%1) : (memref<*xf32>) -> ()

  // CHECK: data =
  // CHECK-NEXT{LITERAL}: [[-4, 0],
  // CHECK-NEXT{LITERAL}: [-2, -2],
  // CHECK-NEXT{LITERAL}: [0, -4]]
  %2 = memref.cast %out#2 : memref<?x2xf32> to memref<*xf32>
  func.call @printMemrefF32(%2) : (memref<*xf32>) -> ()

  // CHECK: data =
  // CHECK-NEXT{LITERAL}: [0, 0, 0]
  %3 = memref.cast %out#3 : memref<?xf32> to memref<*xf32>
  func.call @printMemrefF32(%3) : (memref<*xf32>) -> ()

  // CHECK: data =
  // CHECK-NEXT{LITERAL}: [100001]
  %4 = memref.cast %out#4 : memref<1xf32> to memref<*xf32>
  func.call @printMemrefF32(%4) : (memref<*xf32>) -> ()
  return
}
