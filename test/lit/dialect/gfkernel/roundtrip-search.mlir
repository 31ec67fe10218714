// RUN: %opt %s | %opt | FileCheck %s
// RUN: %opt %s --emit-bytecode | %opt | FileCheck %s
// RUN: %opt %s --mlir-print-op-generic | %opt | FileCheck %s

func.func @f(%n: index, %s: memref<?xi32>, %r: memref<?x4xi32>, %x: memref<?xf32>, %p: memref<3xf32>) {
  gf_kernel.launch %n sizes(%n) inputs(%s, %r, %x, %p) : index, index, memref<?xi32>, memref<?x4xi32>, memref<?xf32>, memref<3xf32>
      row(%row: index, %room: index, %sources: memref<?xi32>, %runs: memref<?x4xi32>, %coordinates: memref<?xf32>, %point: memref<3xf32>) {
    %cutoff = gf_tensor.constant {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
    %centre = gf_kernel.load %point : (memref<3xf32>) -> tensor<3xf32>
    // CHECK: gf_kernel.search {{.*}} memref<?x4xi32>, memref<?xf32>) -> (index, memref<?xi32>, memref<?xi32>, memref<?xi32>)
    %count, %positions, %found, %tags = gf_kernel.search %row, %row, %row, %room, %cutoff, %centre, %sources, %runs, %coordinates
        : (index, index, index, index, tensor<f32>, tensor<3xf32>, memref<?xi32>, memref<?x4xi32>, memref<?xf32>) -> (index, memref<?xi32>, memref<?xi32>, memref<?xi32>)
    // CHECK: gf_kernel.fold {{.*}} {commutative, shared}
    %0 = gf_kernel.fold %row, %count, %cutoff {commutative, shared} : (index, index, tensor<f32>) -> tensor<f32> item(%item: index) {
      // CHECK: gf_kernel.load_index
      %hit = gf_kernel.load_index %positions, %item : (memref<?xi32>, index) -> index
      // CHECK: arith.addi
      %source = arith.addi %hit, %row : index
      gf_kernel.yield %cutoff : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_kernel.yield %b : tensor<f32>
    }
    gf_kernel.yield
  }
  return
}
