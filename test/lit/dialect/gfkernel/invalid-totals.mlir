// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @f(%n: index, %x: memref<?xf64>, %t: memref<?xf64>) {
  // expected-error @+1 {{needs a block size if, and only if, it has totals}}
  gf_kernel.launch %n inputs(%x) totals(%t)
      : index, memref<?xf64>, memref<?xf64> row(%row: index, %in: memref<?xf64>, %total: memref<?xf64>) {
    %v = gf_kernel.load %in, %row : (memref<?xf64>, index) -> tensor<f64>
    gf_kernel.accumulate %v, %total : tensor<f64>, memref<?xf64>
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf64>, %t: memref<?xf64>) {
  gf_kernel.launch %n inputs(%x) totals(%t) block(%n)
      : index, memref<?xf64>, memref<?xf64>, index row(%row: index, %in: memref<?xf64>, %total: memref<?xf64>, %size: index) {
    %v = gf_kernel.load %in, %row : (memref<?xf64>, index) -> tensor<f64>
    // expected-error @+1 {{must be an accumulate if, and only if, its buffer is one of the totals}}
    gf_kernel.accumulate %v, %in : tensor<f64>, memref<?xf64>
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf64>, %t: memref<?xf64>) {
  gf_kernel.launch %n inputs(%x) totals(%t) block(%n)
      : index, memref<?xf64>, memref<?xf64>, index row(%row: index, %in: memref<?xf64>, %total: memref<?xf64>, %size: index) {
    %v = gf_kernel.load %in, %row : (memref<?xf64>, index) -> tensor<f64>
    %w = gf_tensor.broadcast %v : (tensor<f64>) -> tensor<2xf64>
    // expected-error @+1 {{in the shape of one row of its buffer}}
    gf_kernel.accumulate %w, %total : tensor<2xf64>, memref<?xf64>
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf64>, %t: memref<?xf64>) {
  gf_kernel.launch %n inputs(%x) totals(%t) block(%n)
      : index, memref<?xf64>, memref<?xf64>, index row(%row: index, %in: memref<?xf64>, %total: memref<?xf64>, %size: index) {
    %v = gf_kernel.load %in, %row : (memref<?xf64>, index) -> tensor<f64>
    %0 = gf_kernel.fold %row, %row, %v : (index, index, tensor<f64>) -> tensor<f64> item(%item: index) {
      gf_kernel.yield %v : tensor<f64>
    } combine(%a: tensor<f64>, %b: tensor<f64>) {
      // expected-error @+1 {{cannot write from a combine region}}
      gf_kernel.accumulate %v, %total : tensor<f64>, memref<?xf64>
      gf_kernel.yield %b : tensor<f64>
    }
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf64>, %t: memref<?xf64>) {
  gf_kernel.launch %n inputs(%x) totals(%t) block(%n)
      : index, memref<?xf64>, memref<?xf64>, index row(%row: index, %in: memref<?xf64>, %total: memref<?xf64>, %size: index) {
    %v = gf_kernel.load %in, %row : (memref<?xf64>, index) -> tensor<f64>
    // expected-error @+1 {{has item arguments of types (index), but it gets}}
    %0 = gf_kernel.scan %row, %row, %v : (index, index, tensor<f64>) -> tensor<f64> item(%item: index) {
      gf_kernel.yield %v : tensor<f64>
    }
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?x8xf64>, %t: memref<?x8xf64>) {
  // expected-error @+1 {{cannot run rows across lanes, since it has a gf_kernel.accumulate that works on one at a time}}
  gf_kernel.launch %n inputs(%x) totals(%t) block(%n) {
    schedule = #gf_kernel.schedule<{axis = "rows", lanes = 4, unroll = 2, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>}
      : index, memref<?x8xf64>, memref<?x8xf64>, index row(%row: index, %in: memref<?x8xf64>, %total: memref<?x8xf64>, %size: index) {
    %v = gf_kernel.load %in, %row : (memref<?x8xf64>, index) -> tensor<8xf64>
    gf_kernel.accumulate %v, %total : tensor<8xf64>, memref<?x8xf64>
    gf_kernel.yield
  }
  return
}
