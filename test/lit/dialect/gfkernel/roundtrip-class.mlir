// RUN: %opt %s | %opt | FileCheck %s
// RUN: %opt %s --emit-bytecode | %opt | FileCheck %s
// RUN: %opt %s --mlir-print-op-generic | %opt | FileCheck %s

// Rows of one class have the same bounds, so a fold may run across them.
// CHECK: axis = "rows"{{.*}} row(%[[ROW:[^:]*]]: index, %[[IN:[^:]*]]: memref
// CHECK-NEXT: gf_kernel.load_class %[[IN]], %[[IN]], %[[ROW]] : (memref<?xi32>, memref<?xi32>, index) -> index
func.func @f(%n: index, %i: memref<?xi32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%i) outputs(%y) {schedule = #gf_kernel.schedule<{axis = "rows", lanes = 4, unroll = 2, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>}
      : index, memref<?xi32>, memref<?xf32> row(%row: index, %in: memref<?xi32>, %out: memref<?xf32>) {
    %class = gf_kernel.load_class %in, %in, %row : (memref<?xi32>, memref<?xi32>, index) -> index
    %v = gf_tensor.constant {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
    %0 = gf_kernel.fold %class, %class, %v : (index, index, tensor<f32>) -> tensor<f32> item(%item: index) {
      gf_kernel.yield %v : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_kernel.yield %b : tensor<f32>
    }
    gf_kernel.store %0, %out, %row : tensor<f32>, memref<?xf32>, index
    gf_kernel.yield
  }
  return
}
