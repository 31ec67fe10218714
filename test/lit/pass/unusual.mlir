// Valid programs that no front end writes still come out as LLVM IR.
// RUN: %opt %s %passes(gf-lower-to-llvm) --split-input-file \
// RUN:   | mlir-translate --mlir-to-llvmir --split-input-file | FileCheck %s

// CHECK: define {{.*}}@empty(
func.func @empty() {
  return
}

// -----

// CHECK: define {{.*}}@unused_result(
func.func @unused_result(%x: tensor<?xf32>) {
  %0 = gf_tensor.exp %x : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

// CHECK: define {{.*}}@returns_its_argument(
func.func @returns_its_argument(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  return %x, %x : tensor<?xf32>, tensor<?xf32>
}

// -----

// CHECK: define {{.*}}@no_features(
func.func @no_features(%x: tensor<?x0xf32>) -> (tensor<0xf32>, tensor<?xf32>) {
  %0 = gf_tensor.reduce_sum %x {axes = array<i64: 0>} : (tensor<?x0xf32>) -> tensor<0xf32>
  %1 = gf_tensor.reduce_max %x {axes = array<i64: 1>} : (tensor<?x0xf32>) -> tensor<?xf32>
  return %0, %1 : tensor<0xf32>, tensor<?xf32>
}

// -----

// CHECK: define {{.*}}@reshaped_constant(
func.func @reshaped_constant(%n: index) -> tensor<?x2xi1> {
  %0 = gf_tensor.constant {value = dense<true> : tensor<4xi1>} : () -> tensor<4xi1>
  %1 = gf_tensor.reshape %0, %n : (tensor<4xi1>, index) -> tensor<?x2xi1>
  return %1 : tensor<?x2xi1>
}

// -----

// CHECK: define {{.*}}@huge_static(
func.func @huge_static(%x: tensor<1000000x1000xf64>) -> tensor<1000xf64> {
  %0 = gf_tensor.reduce_sum %x {axes = array<i64: 0>} : (tensor<1000000x1000xf64>) -> tensor<1000xf64>
  return %0 : tensor<1000xf64>
}

// -----

// CHECK: define {{.*}}@size_from_a_loop(
func.func @size_from_a_loop(%n: index) -> tensor<?xi64> {
  %size = scf.for %i = %n to %n step %n iter_args(%sum = %n) -> index {
    %next = arith.addi %sum, %i : index
    scf.yield %next : index
  }
  %0 = gf_tensor.iota %size : (index) -> tensor<?xi64>
  return %0 : tensor<?xi64>
}

// -----

// CHECK: define {{.*}}@yields_an_outer_value(
func.func @yields_an_outer_value(%n: index, %p: tensor<4xf32>) -> (tensor<?x4xf32>, tensor<?x4xf32>) {
  %space = gf_iter.rows %n : (index) -> !gf_iter.space
  %0:2 = gf_iter.traverse %space : (!gf_iter.space) -> (tensor<?x4xf32>, tensor<?x4xf32>) row(%row: index) {
    gf_iter.yield %p, %p : tensor<4xf32>, tensor<4xf32>
  }
  return %0#0, %0#1 : tensor<?x4xf32>, tensor<?x4xf32>
}

// -----

// CHECK: define {{.*}}@launch_in_a_loop(
func.func @launch_in_a_loop(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c = arith.constant 2 : index
  scf.for %i = %c to %n step %c {
    gf_kernel.launch %i inputs(%x) outputs(%y) : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
      %v = gf_kernel.load %in, %row : (memref<?xf32>, index) -> tensor<f32>
      gf_kernel.store %v, %out, %row : tensor<f32>, memref<?xf32>, index
      gf_kernel.yield
    }
  }
  return
}

// -----

// CHECK: define {{.*}}@no_fields(
gf.reducer private @sum {commutative} identity {
  %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %zero : tensor<f32>
} lift(%m: tensor<f32>) {
  gf.yield %m : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %c : tensor<f32>
} finalize(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
}
func.func @no_fields(%n: index, %i: tensor<?xi64>) -> tensor<?xf32> {
  %g = gf.relation %n, %i, %i, %i : (index, tensor<?xi64>, tensor<?xi64>, tensor<?xi64>) -> !gf.relation
  %0 = gf.apply %g {reducer = @sum} : (!gf.relation) -> tensor<?xf32> edge {
    %one = gf_tensor.constant {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
    gf.yield %one : tensor<f32>
  }
  return %0 : tensor<?xf32>
}
