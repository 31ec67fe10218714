// RUN: %opt %s | %opt | FileCheck %s
// RUN: %opt %s --emit-bytecode | %opt | FileCheck %s
// RUN: %opt %s --mlir-print-op-generic | %opt | FileCheck %s

// CHECK-LABEL: @unary
func.func @unary(%x: tensor<?x4xf32>) {
  // CHECK: gf_tensor.neg {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %0 = gf_tensor.neg %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.abs {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %1 = gf_tensor.abs %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.exp {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %2 = gf_tensor.exp %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.log {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %3 = gf_tensor.log %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.log1p {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %4 = gf_tensor.log1p %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.sqrt {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %5 = gf_tensor.sqrt %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.rsqrt {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %6 = gf_tensor.rsqrt %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.tanh {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %7 = gf_tensor.tanh %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.sin {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %8 = gf_tensor.sin %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.cos {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %9 = gf_tensor.cos %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.erf {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %10 = gf_tensor.erf %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.floor {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %11 = gf_tensor.floor %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.relu {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %12 = gf_tensor.relu %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.elu {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %13 = gf_tensor.elu %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.sigmoid {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %14 = gf_tensor.sigmoid %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.silu {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %15 = gf_tensor.silu %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.gelu {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %16 = gf_tensor.gelu %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.softplus {{.*}} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %17 = gf_tensor.softplus %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  return
}

// CHECK-LABEL: @binary
func.func @binary(%x: tensor<?x4xf32>, %y: tensor<f32>) {
  // CHECK: gf_tensor.add {{.*}} : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  %0 = gf_tensor.add %x, %y : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.sub {{.*}} : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  %1 = gf_tensor.sub %x, %y : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.mul {{.*}} : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  %2 = gf_tensor.mul %x, %y : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.div {{.*}} : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  %3 = gf_tensor.div %x, %y : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.floordiv {{.*}} : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  %4 = gf_tensor.floordiv %x, %y : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.mod {{.*}} : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  %5 = gf_tensor.mod %x, %y : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.pow {{.*}} : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  %6 = gf_tensor.pow %x, %y : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.maximum {{.*}} : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  %7 = gf_tensor.maximum %x, %y : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.minimum {{.*}} : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  %8 = gf_tensor.minimum %x, %y : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.leaky_relu {{.*}} : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  %9 = gf_tensor.leaky_relu %x, %y : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.less {{.*}} : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xi1>
  %10 = gf_tensor.less %x, %y : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xi1>
  // CHECK: gf_tensor.less_equal {{.*}} : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xi1>
  %11 = gf_tensor.less_equal %x, %y : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xi1>
  // CHECK: gf_tensor.equal {{.*}} : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xi1>
  %12 = gf_tensor.equal %x, %y : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xi1>
  // CHECK: gf_tensor.not_equal {{.*}} : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xi1>
  %13 = gf_tensor.not_equal %x, %y : (tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xi1>
  return
}

// CHECK-LABEL: @bits
func.func @bits(%x: tensor<?xi32>) {
  // CHECK: gf_tensor.and {{.*}} : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %0 = gf_tensor.and %x, %x : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  // CHECK: gf_tensor.or {{.*}} : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %1 = gf_tensor.or %x, %x : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  // CHECK: gf_tensor.xor {{.*}} : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %2 = gf_tensor.xor %x, %x : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  // CHECK: gf_tensor.not {{.*}} : (tensor<?xi32>) -> tensor<?xi32>
  %3 = gf_tensor.not %x : (tensor<?xi32>) -> tensor<?xi32>
  return
}

// CHECK-LABEL: @choices
func.func @choices(%m: tensor<4xi1>, %x: tensor<?x4xf32>, %y: tensor<f32>) {
  // CHECK: gf_tensor.where {{.*}} : (tensor<4xi1>, tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  %0 = gf_tensor.where %m, %x, %y : (tensor<4xi1>, tensor<?x4xf32>, tensor<f32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.clamp {{.*}} : (tensor<?x4xf32>, tensor<f32>, tensor<f32>) -> tensor<?x4xf32>
  %1 = gf_tensor.clamp %x, %y, %y : (tensor<?x4xf32>, tensor<f32>, tensor<f32>) -> tensor<?x4xf32>
  // CHECK: gf_tensor.cast {{.*}} : (tensor<f32>) -> tensor<i64>
  %2 = gf_tensor.cast %y : (tensor<f32>) -> tensor<i64>
  return
}

// CHECK-LABEL: @reductions
func.func @reductions(%x: tensor<?x4xf32>, %m: tensor<4xi1>) {
  // CHECK: gf_tensor.reduce_sum {{.*}} {axes = array<i64: 0>} : (tensor<?x4xf32>) -> tensor<4xf32>
  %0 = gf_tensor.reduce_sum %x {axes = array<i64: 0>} : (tensor<?x4xf32>) -> tensor<4xf32>
  // CHECK: gf_tensor.reduce_max {{.*}} {axes = array<i64: 1>} : (tensor<?x4xf32>) -> tensor<?xf32>
  %1 = gf_tensor.reduce_max %x {axes = array<i64: 1>} : (tensor<?x4xf32>) -> tensor<?xf32>
  // CHECK: gf_tensor.reduce_min {{.*}} {axes = array<i64: 0, 1>} : (tensor<?x4xf32>) -> tensor<f32>
  %2 = gf_tensor.reduce_min %x {axes = array<i64: 0, 1>} : (tensor<?x4xf32>) -> tensor<f32>
  // CHECK: gf_tensor.reduce_any {{.*}} {axes = array<i64: 0>} : (tensor<4xi1>) -> tensor<i1>
  %3 = gf_tensor.reduce_any %m {axes = array<i64: 0>} : (tensor<4xi1>) -> tensor<i1>
  // CHECK: gf_tensor.reduce_all {{.*}} {axes = array<i64>} : (tensor<4xi1>) -> tensor<4xi1>
  %4 = gf_tensor.reduce_all %m {axes = array<i64>} : (tensor<4xi1>) -> tensor<4xi1>
  return
}

// CHECK-LABEL: @structural
func.func @structural(%n: index, %x: tensor<?x4xf32>, %y: tensor<4xf32>) {
  // CHECK: gf_tensor.constant {value = dense<true> : tensor<2xi1>} : () -> tensor<2xi1>
  %0 = gf_tensor.constant {value = dense<true> : tensor<2xi1>} : () -> tensor<2xi1>
  // CHECK: gf_tensor.constant {value = dense<1> : tensor<0xi32>} : () -> tensor<0xi32>
  %1 = gf_tensor.constant {value = dense<1> : tensor<0xi32>} : () -> tensor<0xi32>
  // CHECK: gf_tensor.iota : () -> tensor<3xi64>
  %2 = gf_tensor.iota : () -> tensor<3xi64>
  // CHECK: gf_tensor.iota {{.*}} : (index) -> tensor<?xi64>
  %3 = gf_tensor.iota %n : (index) -> tensor<?xi64>
  // CHECK: gf_tensor.broadcast {{.*}} : (tensor<4xf32>, index) -> tensor<?x4xf32>
  %4 = gf_tensor.broadcast %y, %n : (tensor<4xf32>, index) -> tensor<?x4xf32>
  // CHECK: gf_tensor.reshape {{.*}} : (tensor<?x4xf32>) -> tensor<?x2x2xf32>
  %5 = gf_tensor.reshape %x : (tensor<?x4xf32>) -> tensor<?x2x2xf32>
  // CHECK: gf_tensor.reshape {{.*}} : (tensor<?x4xf32>, index) -> tensor<?xf32>
  %6 = gf_tensor.reshape %x, %n : (tensor<?x4xf32>, index) -> tensor<?xf32>
  return
}
