// RUN: %opt %s %passes(gf-lower-tensor-to-cpu) | FileCheck %s --implicit-check-not=gf_tensor --implicit-check-not=gf_kernel.launch

// CHECK-LABEL: func.func @features_kernel0(%arg0: index, %arg1: index,
// CHECK-SAME: gf_kernel.entry
// CHECK: scf.for %{{.*}} = %arg0 to %arg1
// CHECK: memref.prefetch
// CHECK: vector.load {{.*}} vector<4xf32>
// CHECK-LABEL: func.func @features(
// CHECK: call @features_kernel0(%{{[^,]*}}, %arg0, {{.*}} {gf_kernel.balance = 2 : i64, gf_kernel.work = 7 : i64}
func.func @features(%n: index, %sources: memref<?xi32>, %xs: memref<?x4xf32>, %result: memref<?x4xf32>) {
  gf_kernel.launch %n inputs(%sources, %xs) outputs(%result) {
    balance = 0,
    schedule = #gf_kernel.schedule<{axis = "features", lanes = 4, unroll = 2, tile = 0, prefetch = 8, block = 0, stream = 0, work = 7}>
  }
      : index, memref<?xi32>, memref<?x4xf32>, memref<?x4xf32>
      row(%row: index, %source: memref<?xi32>, %x: memref<?x4xf32>, %out: memref<?x4xf32>) {
    %begin = gf_kernel.load_index %source, %row : (memref<?xi32>, index) -> index
    %zero = gf_tensor.constant {value = dense<0.0> : tensor<4xf32>} : () -> tensor<4xf32>
    %total = gf_kernel.fold %begin, %row, %zero {commutative} : (index, index, tensor<4xf32>) -> tensor<4xf32> item(%item: index) {
      %j = gf_kernel.load_index %source, %item : (memref<?xi32>, index) -> index
      %v = gf_kernel.load %x, %j : (memref<?x4xf32>, index) -> tensor<4xf32>
      gf_kernel.yield %v : tensor<4xf32>
    } combine(%a: tensor<4xf32>, %b: tensor<4xf32>) {
      %c = gf_tensor.add %a, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      gf_kernel.yield %c : tensor<4xf32>
    }
    gf_kernel.store %total, %out, %row : tensor<4xf32>, memref<?x4xf32>, index
    gf_kernel.yield
  }
  return
}

// CHECK-LABEL: func.func @edges_kernel0
// CHECK: arith.addf {{.*}} : vector<8xf32>
func.func @edges(%n: index, %sources: memref<?xi32>, %xs: memref<?xf32>, %result: memref<?xf32>) {
  gf_kernel.launch %n inputs(%sources, %xs) outputs(%result) {
    schedule = #gf_kernel.schedule<{axis = "edges", lanes = 8, unroll = 2, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>
  }
      : index, memref<?xi32>, memref<?xf32>, memref<?xf32>
      row(%row: index, %source: memref<?xi32>, %x: memref<?xf32>, %out: memref<?xf32>) {
    %begin = gf_kernel.load_index %source, %row : (memref<?xi32>, index) -> index
    %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
    %total = gf_kernel.fold %begin, %row, %zero {commutative} : (index, index, tensor<f32>) -> tensor<f32> item(%item: index) {
      %j = gf_kernel.load_index %source, %item : (memref<?xi32>, index) -> index
      %v = gf_kernel.load %x, %j : (memref<?xf32>, index) -> tensor<f32>
      gf_kernel.yield %v : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
      gf_kernel.yield %c : tensor<f32>
    }
    gf_kernel.store %total, %out, %row : tensor<f32>, memref<?xf32>, index
    gf_kernel.yield
  }
  return
}

// CHECK-LABEL: func.func @rows_kernel0
// CHECK: arith.negf {{.*}} : vector<4xf32>
func.func @rows(%n: index, %xs: memref<?xf32>, %result: memref<?xf32>) {
  gf_kernel.launch %n inputs(%xs) outputs(%result) {
    schedule = #gf_kernel.schedule<{axis = "rows", lanes = 4, unroll = 2, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>
  }
      : index, memref<?xf32>, memref<?xf32>
      row(%row: index, %x: memref<?xf32>, %out: memref<?xf32>) {
    %v = gf_kernel.load %x, %row : (memref<?xf32>, index) -> tensor<f32>
    %0 = gf_tensor.neg %v : (tensor<f32>) -> tensor<f32>
    gf_kernel.store %0, %out, %row : tensor<f32>, memref<?xf32>, index
    gf_kernel.yield
  }
  return
}

// Wide values loop, so the code does not grow with them.
// CHECK-LABEL: func.func @wide_kernel0
// CHECK-COUNT-2: scf.for
// CHECK-COUNT-2: arith.negf
// CHECK-NOT: arith.negf
// CHECK: return
func.func @wide(%n: index, %xs: memref<?x4096xf32>, %result: memref<?x4096xf32>) {
  gf_kernel.launch %n inputs(%xs) outputs(%result) {
    schedule = #gf_kernel.schedule<{axis = "features", lanes = 4, unroll = 2, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>
  }
      : index, memref<?x4096xf32>, memref<?x4096xf32>
      row(%row: index, %x: memref<?x4096xf32>, %out: memref<?x4096xf32>) {
    %v = gf_kernel.load %x, %row : (memref<?x4096xf32>, index) -> tensor<4096xf32>
    %0 = gf_tensor.neg %v : (tensor<4096xf32>) -> tensor<4096xf32>
    gf_kernel.store %0, %out, %row : tensor<4096xf32>, memref<?x4096xf32>, index
    gf_kernel.yield
  }
  return
}

// A kernel takes a name that is free.
// CHECK-LABEL: func.func @taken_kernel1
// CHECK: call @taken_kernel1
func.func private @taken_kernel0()
func.func @taken(%n: index, %xs: memref<?xf32>, %result: memref<?xf32>) {
  gf_kernel.launch %n inputs(%xs) outputs(%result) {
    schedule = #gf_kernel.schedule<{axis = "features", lanes = 4, unroll = 2, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>
  }
      : index, memref<?xf32>, memref<?xf32>
      row(%row: index, %x: memref<?xf32>, %out: memref<?xf32>) {
    %v = gf_kernel.load %x, %row : (memref<?xf32>, index) -> tensor<f32>
    %0 = gf_tensor.neg %v : (tensor<f32>) -> tensor<f32>
    gf_kernel.store %0, %out, %row : tensor<f32>, memref<?xf32>, index
    gf_kernel.yield
  }
  return
}
