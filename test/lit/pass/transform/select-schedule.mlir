// RUN: %opt %s %passes(gf-select-kernel-schedule{vector-bits=128}) | FileCheck %s --check-prefixes=CHECK,NARROW
// RUN: %opt %s %passes(gf-select-kernel-schedule{vector-bits=512}) | FileCheck %s --check-prefixes=CHECK,WIDE
// RUN: not %opt %s %passes(gf-select-kernel-schedule{vector-bits=100}) 2>&1 | FileCheck %s --check-prefix=REFUSED

// REFUSED: error: {{.*}}vector-bits must be 128, 256 or 512

// CHECK-LABEL: @wide_messages
// CHECK: notes = ["why: {{.*}}axis = "features"
// NARROW-SAME: lanes = 4 :
// WIDE-SAME: lanes = 16 :
// CHECK-SAME: prefetch = {{[1-9]}}
func.func @wide_messages(%n: index, %sources: memref<?xi32>, %xs: memref<?x64xf32>, %result: memref<?x64xf32>) {
  gf_kernel.launch %n inputs(%sources, %xs) outputs(%result)
      : index, memref<?xi32>, memref<?x64xf32>, memref<?x64xf32>
      row(%row: index, %source: memref<?xi32>, %x: memref<?x64xf32>, %out: memref<?x64xf32>) {
    %begin = gf_kernel.load_index %source, %row : (memref<?xi32>, index) -> index
    %zero = gf_tensor.constant {value = dense<0.0> : tensor<64xf32>} : () -> tensor<64xf32>
    %total = gf_kernel.fold %begin, %row, %zero {commutative} : (index, index, tensor<64xf32>) -> tensor<64xf32> item(%item: index) {
      %j = gf_kernel.load_index %source, %item : (memref<?xi32>, index) -> index
      %v = gf_kernel.load %x, %j : (memref<?x64xf32>, index) -> tensor<64xf32>
      gf_kernel.yield %v : tensor<64xf32>
    } combine(%a: tensor<64xf32>, %b: tensor<64xf32>) {
      %c = gf_tensor.add %a, %b : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
      gf_kernel.yield %c : tensor<64xf32>
    }
    gf_kernel.store %total, %out, %row : tensor<64xf32>, memref<?x64xf32>, index
    gf_kernel.yield
  }
  return
}

// CHECK-LABEL: @scalar_messages
// CHECK: axis = "edges"
func.func @scalar_messages(%n: index, %sources: memref<?xi32>, %xs: memref<?xf32>, %result: memref<?xf32>) {
  gf_kernel.launch %n inputs(%sources, %xs) outputs(%result)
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

// CHECK-LABEL: @ordered_messages
// CHECK: axis = "features"
func.func @ordered_messages(%n: index, %sources: memref<?xi32>, %xs: memref<?xf32>, %result: memref<?xf32>) {
  gf_kernel.launch %n inputs(%sources, %xs) outputs(%result)
      : index, memref<?xi32>, memref<?xf32>, memref<?xf32>
      row(%row: index, %source: memref<?xi32>, %x: memref<?xf32>, %out: memref<?xf32>) {
    %begin = gf_kernel.load_index %source, %row : (memref<?xi32>, index) -> index
    %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
    %total = gf_kernel.fold %begin, %row, %zero : (index, index, tensor<f32>) -> tensor<f32> item(%item: index) {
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

// CHECK-LABEL: @scalar_rows
// CHECK: axis = "rows"
func.func @scalar_rows(%n: index, %xs: memref<?xf32>, %result: memref<?xf32>) {
  gf_kernel.launch %n inputs(%xs) outputs(%result)
      : index, memref<?xf32>, memref<?xf32>
      row(%row: index, %x: memref<?xf32>, %out: memref<?xf32>) {
    %v = gf_kernel.load %x, %row : (memref<?xf32>, index) -> tensor<f32>
    %0 = gf_tensor.neg %v : (tensor<f32>) -> tensor<f32>
    gf_kernel.store %0, %out, %row : tensor<f32>, memref<?xf32>, index
    gf_kernel.yield
  }
  return
}

// CHECK-LABEL: @already_chosen
// CHECK: axis = "features", {{.*}} lanes = 2 :
func.func @already_chosen(%n: index, %xs: memref<?xf32>, %result: memref<?xf32>) {
  gf_kernel.launch %n inputs(%xs) outputs(%result) {
    schedule = #gf_kernel.schedule<{axis = "features", lanes = 2, unroll = 2, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>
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
