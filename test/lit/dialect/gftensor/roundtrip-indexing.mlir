// RUN: %opt %s | %opt | FileCheck %s
// RUN: %opt %s --emit-bytecode | %opt | FileCheck %s
// RUN: %opt %s --mlir-print-op-generic | %opt | FileCheck %s

func.func @transpose(%a0: tensor<?x2x3xf32>) {
  // CHECK: gf_tensor.transpose %arg0 {axes = array<i64: 0, 2, 1>} : (tensor<?x2x3xf32>) -> tensor<?x3x2xf32>
  %0 = gf_tensor.transpose %a0 {axes = array<i64: 0, 2, 1>} : (tensor<?x2x3xf32>) -> tensor<?x3x2xf32>
  return
}

func.func @slice(%a0: tensor<4xf32>) {
  // CHECK: gf_tensor.slice %arg0 {axes = array<i64: 0>, start = 3 : i64, step = -2 : i64} : (tensor<4xf32>) -> tensor<2xf32>
  %0 = gf_tensor.slice %a0 {axes = array<i64: 0>, start = 3 : i64, step = -2 : i64} : (tensor<4xf32>) -> tensor<2xf32>
  return
}

func.func @spread(%a0: tensor<2xf32>) {
  // CHECK: gf_tensor.spread %arg0 {axes = array<i64: 0>, start = 1 : i64, step = 2 : i64} : (tensor<2xf32>) -> tensor<4xf32>
  %0 = gf_tensor.spread %a0 {axes = array<i64: 0>, start = 1 : i64, step = 2 : i64} : (tensor<2xf32>) -> tensor<4xf32>
  return
}

func.func @concat(%a0: tensor<?x2xf32>, %a1: tensor<?x3xf32>) {
  // CHECK: gf_tensor.concat %arg0, %arg1 {axes = array<i64: 1>} : (tensor<?x2xf32>, tensor<?x3xf32>) -> tensor<?x5xf32>
  %0 = gf_tensor.concat %a0, %a1 {axes = array<i64: 1>} : (tensor<?x2xf32>, tensor<?x3xf32>) -> tensor<?x5xf32>
  return
}

func.func @resample(%a0: tensor<?xf32>, %a1: tensor<i64>, %a2: tensor<i64>, %a3: tensor<i64>, %a4: index) {
  // CHECK: gf_tensor.resample %arg0, %arg1, %arg2, %arg3, %arg4 : (tensor<?xf32>, tensor<i64>, tensor<i64>, tensor<i64>, index) -> tensor<?xf32>
  %0 = gf_tensor.resample %a0, %a1, %a2, %a3, %a4 : (tensor<?xf32>, tensor<i64>, tensor<i64>, tensor<i64>, index) -> tensor<?xf32>
  return
}

func.func @gather(%a0: tensor<4x2xf32>, %a1: tensor<3xi32>) {
  // CHECK: gf_tensor.gather %arg0, %arg1 : (tensor<4x2xf32>, tensor<3xi32>) -> tensor<3x2xf32>
  %0 = gf_tensor.gather %a0, %a1 : (tensor<4x2xf32>, tensor<3xi32>) -> tensor<3x2xf32>
  return
}

func.func @segment_sum(%a0: tensor<3x2xf32>, %a1: tensor<3xi32>) {
  // CHECK: gf_tensor.segment_sum %arg0, %arg1 : (tensor<3x2xf32>, tensor<3xi32>) -> tensor<4x2xf32>
  %0 = gf_tensor.segment_sum %a0, %a1 : (tensor<3x2xf32>, tensor<3xi32>) -> tensor<4x2xf32>
  return
}

func.func @matmul(%a0: tensor<?x3xf32>, %a1: tensor<3x2xf32>) {
  // CHECK: gf_tensor.matmul %arg0, %arg1 : (tensor<?x3xf32>, tensor<3x2xf32>) -> tensor<?x2xf32>
  %0 = gf_tensor.matmul %a0, %a1 : (tensor<?x3xf32>, tensor<3x2xf32>) -> tensor<?x2xf32>
  return
}

func.func @outer_sum(%a0: tensor<?x3xf32>, %a1: tensor<?x2xf32>) {
  // CHECK: gf_tensor.outer_sum %arg0, %arg1 : (tensor<?x3xf32>, tensor<?x2xf32>) -> tensor<3x2xf32>
  %0 = gf_tensor.outer_sum %a0, %a1 : (tensor<?x3xf32>, tensor<?x2xf32>) -> tensor<3x2xf32>
  return
}

func.func @cumsum(%a0: tensor<?xf32>) {
  // CHECK: gf_tensor.cumsum %arg0 {axes = array<i64: 0>, step = -1 : i64} : (tensor<?xf32>) -> tensor<?xf32>
  %0 = gf_tensor.cumsum %a0 {axes = array<i64: 0>, step = -1 : i64} : (tensor<?xf32>) -> tensor<?xf32>
  return
}

func.func @random(%a0: tensor<i64>, %a1: tensor<4xi64>) {
  // CHECK: gf_tensor.random %arg0, %arg1 : (tensor<i64>, tensor<4xi64>) -> tensor<4xf32>
  %0 = gf_tensor.random %a0, %a1 : (tensor<i64>, tensor<4xi64>) -> tensor<4xf32>
  return
}

func.func @cast(%a0: tensor<f16>) {
  // CHECK: gf_tensor.cast %arg0 : (tensor<f16>) -> tensor<bf16>
  %0 = gf_tensor.cast %a0 : (tensor<f16>) -> tensor<bf16>
  return
}

func.func @detach(%a0: tensor<f32>) {
  // CHECK: gf_tensor.detach %arg0 : (tensor<f32>) -> tensor<f32>
  %0 = gf_tensor.detach %a0 : (tensor<f32>) -> tensor<f32>
  return
}

func.func @known(%a0: tensor<f32>, %a1: tensor<f32>) {
  // CHECK: gf_tensor.known %arg0, %arg1 : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %0 = gf_tensor.known %a0, %a1 : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return
}

func.func @grad(%x: tensor<f32>) {
  // CHECK: gf_tensor.grad outputs(%arg0) cotangents(%arg0) inputs(%arg0) {checkpoint = "save", partial}
  %0 = gf_tensor.grad outputs(%x) cotangents(%x) inputs(%x) {checkpoint = "save", partial} : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<f32>
  return
}
