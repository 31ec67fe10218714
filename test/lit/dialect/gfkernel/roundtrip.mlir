// RUN: %opt %s | %opt | FileCheck %s
// RUN: %opt %s --emit-bytecode | %opt | FileCheck %s
// RUN: %opt %s --mlir-print-op-generic | %opt | FileCheck %s

func.func @f(%n: index, %i: memref<?xi32>, %p: memref<f32>, %out: memref<?xf32>) {
  // CHECK: gf_kernel.launch %arg0 sizes(%arg0) inputs(%arg1, %arg2) outputs(%arg3) {balance = 0 : i64, label = "a",
  // CHECK-SAME: schedule = #gf_kernel.schedule<{axis = "edges", block = 16 : i64, lanes = 4 : i64, prefetch = 8 : i64,
  // CHECK-SAME: stream = 64 : i64, tile = 0 : i64, unroll = 2 : i64, work = 1 : i64}>
  gf_kernel.launch %n sizes(%n) inputs(%i, %p) outputs(%out) {
    balance = 0, label = "a",
    schedule = #gf_kernel.schedule<{axis = "edges", lanes = 4, unroll = 2, tile = 0, prefetch = 8, block = 16, stream = 64, work = 1}>
  } : index, index, memref<?xi32>, memref<f32>, memref<?xf32>
      row(%row: index, %end: index, %indices: memref<?xi32>, %whole: memref<f32>, %o: memref<?xf32>) {
    // CHECK: gf_kernel.load_index %{{.*}} : (memref<?xi32>, index) -> index
    %begin = gf_kernel.load_index %indices, %row : (memref<?xi32>, index) -> index
    // CHECK: gf_kernel.load %{{.*}} : (memref<f32>) -> tensor<f32>
    %0 = gf_kernel.load %whole : (memref<f32>) -> tensor<f32>
    // CHECK: gf_kernel.stage %{{.*}} : (tensor<f32>) -> tensor<f32>
    %1 = gf_kernel.stage %0 : (tensor<f32>) -> tensor<f32>
    // CHECK: gf_kernel.fold %{{.*}} {commutative, trips = 9 : i64} : (index, index, tensor<f32>) -> tensor<f32> item(
    %2 = gf_kernel.fold %begin, %end, %1 {commutative, trips = 9} : (index, index, tensor<f32>) -> tensor<f32> item(%item: index) {
      // CHECK: gf_kernel.position %{{.*}} : (index) -> tensor<i64>
      %at = gf_kernel.position %item : (index) -> tensor<i64>
      gf_kernel.yield %1 : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
      gf_kernel.yield %c : tensor<f32>
    }
    // CHECK: gf_kernel.store %{{.*}} : tensor<f32>, memref<?xf32>, index
    gf_kernel.store %2, %o, %row : tensor<f32>, memref<?xf32>, index
    // CHECK-NEXT: gf_kernel.yield
    gf_kernel.yield
  }
  return
}
