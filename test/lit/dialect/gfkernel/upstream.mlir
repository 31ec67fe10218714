// RUN: %opt %s %passes(cse,canonicalize) | FileCheck %s --implicit-check-not=gf_kernel.stage

// Equal loads merge and dead values go, but a launch that writes stays.
// CHECK-LABEL: @writes
// CHECK: gf_kernel.launch
// CHECK-NEXT: %[[V:.*]] = gf_kernel.load
// CHECK-NEXT: gf_tensor.add %[[V]], %[[V]]
// CHECK-NEXT: gf_kernel.store
func.func @writes(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    %v = gf_kernel.load %in, %row : (memref<?xf32>, index) -> tensor<f32>
    %w = gf_kernel.load %in, %row : (memref<?xf32>, index) -> tensor<f32>
    %unused = gf_kernel.stage %v : (tensor<f32>) -> tensor<f32>
    %0 = gf_tensor.add %v, %w : (tensor<f32>, tensor<f32>) -> tensor<f32>
    gf_kernel.store %0, %out, %row : tensor<f32>, memref<?xf32>, index
    gf_kernel.yield
  }
  return
}

// CHECK-LABEL: @only_reads
// CHECK-NEXT: return
func.func @only_reads(%n: index, %x: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) : index, memref<?xf32> row(%row: index, %in: memref<?xf32>) {
    gf_kernel.yield
  }
  return
}
