// RUN: %opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{a schedule is one dictionary of axis, lanes}}
module attributes {gf_kernel.test = #gf_kernel.schedule<"fast">} {}

// -----

// expected-error @+1 {{a schedule needs an integer for lanes}}
module attributes {gf_kernel.test = #gf_kernel.schedule<{axis = "features", lanes = "4", unroll = 2, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>} {}

// -----

// expected-error @+1 {{it must be features, edges or rows}}
module attributes {gf_kernel.test = #gf_kernel.schedule<{axis = "nodes", lanes = 4, unroll = 2, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>} {}

// -----

// expected-error @+1 {{the schedule's unroll is 0; it must be from 1 to}}
module attributes {gf_kernel.test = #gf_kernel.schedule<{axis = "features", lanes = 4, unroll = 0, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>} {}

// -----

// expected-error @+1 {{the schedule's lanes is 3; it must be a power of two}}
module attributes {gf_kernel.test = #gf_kernel.schedule<{axis = "features", lanes = 3, unroll = 2, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>} {}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  // expected-error @+1 {{cannot run edges across lanes, since its fold is not commutative}}
  gf_kernel.launch %n inputs(%x) outputs(%y) {schedule = #gf_kernel.schedule<{axis = "edges", lanes = 4, unroll = 2, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>}
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    %v = gf_kernel.load %in, %row : (memref<?xf32>, index) -> tensor<f32>
    %0 = gf_kernel.fold %row, %row, %v : (index, index, tensor<f32>) -> tensor<f32> item(%item: index) {
      gf_kernel.yield %v : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_kernel.yield %b : tensor<f32>
    }
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  // expected-error @+1 {{cannot run rows across lanes, since it has a fold whose bounds differ from row to row}}
  gf_kernel.launch %n inputs(%x) outputs(%y) {schedule = #gf_kernel.schedule<{axis = "rows", lanes = 4, unroll = 2, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>}
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    %v = gf_kernel.load %in, %row : (memref<?xf32>, index) -> tensor<f32>
    %0 = gf_kernel.fold %row, %row, %v : (index, index, tensor<f32>) -> tensor<f32> item(%item: index) {
      gf_kernel.yield %v : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_kernel.yield %b : tensor<f32>
    }
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?x4xf32>) {
  // expected-error @+1 {{cannot run rows across lanes, since it stores other than one element a row}}
  gf_kernel.launch %n inputs(%x) outputs(%y) {schedule = #gf_kernel.schedule<{axis = "rows", lanes = 4, unroll = 2, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>}
      : index, memref<?xf32>, memref<?x4xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?x4xf32>) {
    %0 = gf_tensor.constant {value = dense<0.0> : tensor<4xf32>} : () -> tensor<4xf32>
    gf_kernel.store %0, %out, %row : tensor<4xf32>, memref<?x4xf32>, index
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %i: memref<?xi32>, %y: memref<?xf32>) {
  // expected-error @+1 {{cannot run rows across lanes, since it computes indices}}
  gf_kernel.launch %n inputs(%i) outputs(%y) {schedule = #gf_kernel.schedule<{axis = "rows", lanes = 4, unroll = 2, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>}
      : index, memref<?xi32>, memref<?xf32> row(%row: index, %in: memref<?xi32>, %out: memref<?xf32>) {
    %0 = arith.muli %row, %row : index
    gf_kernel.yield
  }
  return
}
