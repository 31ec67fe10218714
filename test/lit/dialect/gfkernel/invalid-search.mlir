// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @f(%n: index, %s: memref<?xi32>, %r: memref<?x4xi32>, %x: memref<?xf32>, %p: memref<3xf32>) {
  gf_kernel.launch %n sizes(%n) inputs(%s, %r, %x, %p) : index, index, memref<?xi32>, memref<?x4xi32>, memref<?xf32>, memref<3xf32>
      row(%row: index, %room: index, %sources: memref<?xi32>, %runs: memref<?x4xi32>, %coordinates: memref<?xf32>, %point: memref<3xf32>) {
    %cutoff = gf_tensor.constant {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
    %centre = gf_kernel.load %point : (memref<3xf32>) -> tensor<3xf32>
    // expected-error @+1 {{needs a capacity that is one of the sizes of its launch}}
    %count, %positions, %found, %tags = gf_kernel.search %row, %row, %row, %row, %cutoff, %centre, %sources, %runs, %coordinates
        : (index, index, index, index, tensor<f32>, tensor<3xf32>, memref<?xi32>, memref<?x4xi32>, memref<?xf32>) -> (index, memref<?xi32>, memref<?xi32>, memref<?xi32>)
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %s: memref<?xi32>, %r: memref<?x4xi32>, %x: memref<?xf32>, %p: memref<3xf32>) {
  gf_kernel.launch %n sizes(%n) inputs(%s, %r, %x, %p) : index, index, memref<?xi32>, memref<?x4xi32>, memref<?xf32>, memref<3xf32>
      row(%row: index, %room: index, %sources: memref<?xi32>, %runs: memref<?x4xi32>, %coordinates: memref<?xf32>, %point: memref<3xf32>) {
    %cutoff = gf_tensor.constant {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
    %centre = gf_kernel.load %point : (memref<3xf32>) -> tensor<3xf32>
    // expected-error @+1 {{but hits are (memref<?xi32>, memref<?xi32>, memref<?xi32>)}}
    %count, %positions, %found, %tags = gf_kernel.search %row, %row, %row, %room, %cutoff, %centre, %sources, %runs, %coordinates
        : (index, index, index, index, tensor<f32>, tensor<3xf32>, memref<?xi32>, memref<?x4xi32>, memref<?xf32>) -> (index, memref<?xi64>, memref<?xi64>, memref<?xi64>)
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %s: memref<?xi32>, %r: memref<?x4xi32>, %x: memref<?xf32>, %p: memref<3xf32>) {
  gf_kernel.launch %n sizes(%n) inputs(%s, %r, %x, %p) : index, index, memref<?xi32>, memref<?x4xi32>, memref<?xf32>, memref<3xf32>
      row(%row: index, %room: index, %sources: memref<?xi32>, %runs: memref<?x4xi32>, %coordinates: memref<?xf32>, %point: memref<3xf32>) {
    %cutoff = gf_tensor.constant {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
    %centre = gf_kernel.load %point : (memref<3xf32>) -> tensor<3xf32>
    // expected-error @+1 {{but its points take (tensor<f32>)}}
    %count, %positions, %found, %tags = gf_kernel.search %row, %row, %row, %room, %centre, %centre, %sources, %runs, %coordinates
        : (index, index, index, index, tensor<3xf32>, tensor<3xf32>, memref<?xi32>, memref<?x4xi32>, memref<?xf32>) -> (index, memref<?xi32>, memref<?xi32>, memref<?xi32>)
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %s: memref<?xi32>, %r: memref<?x4xi32>, %x: memref<?xf32>, %p: memref<3xf32>) {
  gf_kernel.launch %n sizes(%n) inputs(%s, %r, %x, %p) : index, index, memref<?xi32>, memref<?x4xi32>, memref<?xf32>, memref<3xf32>
      row(%row: index, %room: index, %sources: memref<?xi32>, %runs: memref<?x4xi32>, %coordinates: memref<?xf32>, %point: memref<3xf32>) {
    %cutoff = gf_tensor.constant {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
    %centre = gf_kernel.load %point : (memref<3xf32>) -> tensor<3xf32>
    %count, %positions, %found, %tags = gf_kernel.search %row, %row, %row, %room, %cutoff, %centre, %sources, %runs, %coordinates
        : (index, index, index, index, tensor<f32>, tensor<3xf32>, memref<?xi32>, memref<?x4xi32>, memref<?xf32>) -> (index, memref<?xi32>, memref<?xi32>, memref<?xi32>)
    // expected-error @+1 {{cannot use a list of hits; only gf_kernel.load_index can}}
    %0 = gf_kernel.load %positions, %row : (memref<?xi32>, index) -> tensor<i32>
    gf_kernel.yield
  }
  return
}
