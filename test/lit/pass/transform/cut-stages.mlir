// RUN: %opt %s %passes(gf-cut-stages,gf-cut-stages) | FileCheck %s --implicit-check-not=gf_kernel.stage

// CHECK-LABEL: @one_loop
func.func @one_loop(%n: index, %xs: memref<?x4xf32>, %result: memref<?x4xf32>) {
  gf_kernel.launch %n inputs(%xs) outputs(%result)
      : index, memref<?x4xf32>, memref<?x4xf32>
      row(%row: index, %x: memref<?x4xf32>, %out: memref<?x4xf32>) {
    %v = gf_kernel.load %x, %row : (memref<?x4xf32>, index) -> tensor<4xf32>
    %0 = gf_tensor.exp %v : (tensor<4xf32>) -> tensor<4xf32>
    %1 = gf_tensor.mul %0, %0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    gf_kernel.store %1, %out, %row : tensor<4xf32>, memref<?x4xf32>, index
    gf_kernel.yield
  }
  return
}

// CHECK-LABEL: @broadcast
// CHECK: %[[EXP:.*]] = gf_tensor.exp
// CHECK-NEXT: gf_kernel.stage %[[EXP]]
func.func @broadcast(%n: index, %xs: memref<?xf32>, %result: memref<?x4xf32>) {
  gf_kernel.launch %n inputs(%xs) outputs(%result)
      : index, memref<?xf32>, memref<?x4xf32>
      row(%row: index, %x: memref<?xf32>, %out: memref<?x4xf32>) {
    %v = gf_kernel.load %x, %row : (memref<?xf32>, index) -> tensor<f32>
    %0 = gf_tensor.exp %v : (tensor<f32>) -> tensor<f32>
    %1 = gf_tensor.broadcast %0 : (tensor<f32>) -> tensor<4xf32>
    gf_kernel.store %1, %out, %row : tensor<4xf32>, memref<?x4xf32>, index
    gf_kernel.yield
  }
  return
}

// CHECK-LABEL: @two_readers
// CHECK: %[[EXP:.*]] = gf_tensor.exp
// CHECK-NEXT: %[[KEPT:.*]] = gf_kernel.stage %[[EXP]]
// CHECK-NEXT: gf_tensor.reduce_sum %[[KEPT]]
// CHECK-NEXT: gf_tensor.div %[[KEPT]]
func.func @two_readers(%n: index, %xs: memref<?x4xf32>, %result: memref<?x4xf32>) {
  gf_kernel.launch %n inputs(%xs) outputs(%result)
      : index, memref<?x4xf32>, memref<?x4xf32>
      row(%row: index, %x: memref<?x4xf32>, %out: memref<?x4xf32>) {
    %v = gf_kernel.load %x, %row : (memref<?x4xf32>, index) -> tensor<4xf32>
    %0 = gf_tensor.exp %v : (tensor<4xf32>) -> tensor<4xf32>
    %1 = gf_tensor.reduce_sum %0 {axes = array<i64: 0>} : (tensor<4xf32>) -> tensor<f32>
    %2 = gf_tensor.div %0, %1 : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
    gf_kernel.store %2, %out, %row : tensor<4xf32>, memref<?x4xf32>, index
    gf_kernel.yield
  }
  return
}

// CHECK-LABEL: @inner_loop
// CHECK: %[[EXP:.*]] = gf_tensor.exp
// CHECK-NEXT: gf_kernel.stage %[[EXP]]
func.func @inner_loop(%n: index, %sources: memref<?xi32>, %xs: memref<?xf32>, %result: memref<?xf32>) {
  gf_kernel.launch %n inputs(%sources, %xs) outputs(%result)
      : index, memref<?xi32>, memref<?xf32>, memref<?xf32>
      row(%row: index, %source: memref<?xi32>, %x: memref<?xf32>, %out: memref<?xf32>) {
    %d = gf_kernel.load %x, %row : (memref<?xf32>, index) -> tensor<f32>
    %scale = gf_tensor.exp %d : (tensor<f32>) -> tensor<f32>
    %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
    %total = gf_kernel.fold %row, %row, %zero {commutative} : (index, index, tensor<f32>) -> tensor<f32> item(%item: index) {
      %j = gf_kernel.load_index %source, %item : (memref<?xi32>, index) -> index
      %v = gf_kernel.load %x, %j : (memref<?xf32>, index) -> tensor<f32>
      %m = gf_tensor.mul %v, %scale : (tensor<f32>, tensor<f32>) -> tensor<f32>
      gf_kernel.yield %m : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
      gf_kernel.yield %c : tensor<f32>
    }
    gf_kernel.store %total, %out, %row : tensor<f32>, memref<?xf32>, index
    gf_kernel.yield
  }
  return
}
