// RUN: %opt %s %passes(gf-lower-iter-to-kernel) | FileCheck %s --implicit-check-not=gf_iter

// An edge's fields are read through the order.
// CHECK-LABEL: @ordered
// CHECK: %[[OUT:.*]] = memref.alloc
// CHECK: gf_kernel.launch {{.*}} inputs(%arg0, %arg1, %arg2, %arg4, %arg3) outputs(%[[OUT]]) {balance = 0
// CHECK-SAME: row(%[[ROW:[^:]*]]: index, %[[OFFSETS:[^:]*]]: memref<?xi32>, %{{[^:]*}}: memref<?xi32>, %[[ORDER:[^:]*]]: memref<?xi32>,
// CHECK: %[[ZERO:.*]] = gf_kernel.load {{.*}} : (memref<f32>)
// CHECK: %[[BEGIN:.*]] = gf_kernel.load_index %[[OFFSETS]], %[[ROW]]
// CHECK: %[[END:.*]] = gf_kernel.load_index %[[OFFSETS]],
// CHECK: %[[TOTAL:.*]] = gf_kernel.fold %[[BEGIN]], %[[END]], %[[ZERO]] {adjoins, commutative}
// CHECK:   %[[EDGE:.*]] = gf_kernel.load_index %[[ORDER]],
// CHECK:   gf_kernel.load %{{.*}}, %[[EDGE]]
// CHECK: gf_kernel.store %[[TOTAL]], %{{.*}}, %[[ROW]]
// CHECK: return %[[OUT]]
func.func @ordered(%offsets: tensor<?xi32>, %sources: tensor<?xi32>, %order: tensor<?xi32>, %w: tensor<?xf32>, %zero: tensor<f32>) -> tensor<?xf32> {
  %space = gf_iter.compressed_rows %offsets, %sources, %order : (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> !gf_iter.space
  %0 = gf_iter.traverse %space : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    %total = gf_iter.reduce %zero {commutative} : (tensor<f32>) -> tensor<f32> edge(%j: index, %e: index) {
      %m = gf_iter.gather %w, %e : (tensor<?xf32>, index) -> tensor<f32>
      gf_iter.yield %m : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
      gf_iter.yield %c : tensor<f32>
    }
    gf_iter.yield %total : tensor<f32>
  }
  return %0 : tensor<?xf32>
}

// A buffer is freed after the last use of any view of it.
// CHECK-LABEL: @freed
// CHECK: %[[TEMPORARY:.*]] = memref.alloc
// CHECK-NOT: memref.dealloc
// CHECK: %[[VIEW:.*]] = memref.reinterpret_cast %[[TEMPORARY]]
// CHECK-NOT: memref.dealloc
// CHECK: gf_kernel.launch {{.*}} inputs(%[[VIEW]])
// CHECK: memref.dealloc %[[TEMPORARY]]
// CHECK-NEXT: return
func.func @freed(%n: index, %x: tensor<?xf32>) -> tensor<?xf32> {
  %space = gf_iter.rows %n : (index) -> !gf_iter.space
  %0 = gf_iter.traverse %space : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    %v = gf_iter.gather %x, %row : (tensor<?xf32>, index) -> tensor<f32>
    gf_iter.yield %v : tensor<f32>
  }
  %view = gf_tensor.reshape %0 : (tensor<?xf32>) -> tensor<?xf32>
  %1 = gf_iter.traverse %space : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    %v = gf_iter.gather %view, %row : (tensor<?xf32>, index) -> tensor<f32>
    gf_iter.yield %v : tensor<f32>
  }
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @unused_argument(%arg0: memref<?xi8>)
func.func @unused_argument(%x: tensor<?xi1>) {
  return
}

// CHECK-LABEL: @no_tensors
// CHECK-NEXT: cf.br
func.func @no_tensors() {
  cf.br ^next
^next:
  return
}

// CHECK-LABEL: @no_results
// CHECK: gf_kernel.launch %arg0
func.func @no_results(%n: index) {
  %space = gf_iter.rows %n : (index) -> !gf_iter.space
  gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: index) {
    gf_iter.yield
  }
  return
}

// An unranked tensor is none of ours, and stays as it is.
// CHECK-LABEL: @unranked
// CHECK-NEXT: tensor.dim %arg1, %arg2 : tensor<*xf32>
func.func @unranked(%x: tensor<?xf32>, %other: tensor<*xf32>, %axis: index) -> index {
  %0 = tensor.dim %other, %axis : tensor<*xf32>
  return %0 : index
}
