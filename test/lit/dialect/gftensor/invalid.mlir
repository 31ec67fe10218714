// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<i8>) {
  // expected-error @+1 {{operand 'input' must be a tensor of i1, i32, i64 or floats}}
  %0 = gf_tensor.neg %x : (tensor<i8>) -> tensor<i8>
  return
}

// -----

func.func @f(%x: tensor<4x?xf32>) {
  // expected-error @+1 {{dynamic at most in its first size}}
  %0 = gf_tensor.neg %x : (tensor<4x?xf32>) -> tensor<4x?xf32>
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{expects 2 operands, but has 1}}
  %0 = gf_tensor.add %x : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<f32>, %y: tensor<f64>) {
  // expected-error @+1 {{the operands have different dtypes, float32 and float64}}
  %0 = gf_tensor.add %x, %y : (tensor<f32>, tensor<f64>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<?xi32>) {
  // expected-error @+1 {{the dtype must be float32 or float64, not int32}}
  %0 = gf_tensor.exp %x : (tensor<?xi32>) -> tensor<?xi32>
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{the mask must be bool, not float32}}
  %0 = gf_tensor.where %x, %x, %x : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<?xf32>, %y: tensor<4xf32>) {
  // expected-error @+1 {{shapes [?] and [4] do not broadcast}}
  %0 = gf_tensor.add %x, %y : (tensor<?xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<?xf32>, %y: tensor<2x1xf32>) {
  // expected-error @+1 {{shape [2, ?] has a dynamic size after the first}}
  %0 = gf_tensor.add %x, %y : (tensor<?xf32>, tensor<2x1xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%x: tensor<33554432x1xf32>, %y: tensor<33554432xf32>) {
  // expected-error @+1 {{has more than 2^48 elements}}
  %0 = gf_tensor.add %x, %y : (tensor<33554432x1xf32>, tensor<33554432xf32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{has a result of type tensor<f32>, but its operands give tensor<i1>}}
  %0 = gf_tensor.less %x, %x : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{requires property 'axes'}}
  %0 = gf_tensor.reduce_sum %x : (tensor<4xf32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{axis 1 is out of range for shape [4]}}
  %0 = gf_tensor.reduce_sum %x {axes = array<i64: 1>} : (tensor<4xf32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<?x4xf32>) {
  // expected-error @+1 {{the axes [1, 0] must ascend}}
  %0 = gf_tensor.reduce_sum %x {axes = array<i64: 1, 0>} : (tensor<?x4xf32>) -> tensor<f32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{property 'value' must be a splat}}
  %0 = gf_tensor.constant {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{has a value of type tensor<f32>, but a result of type tensor<4xf32>}}
  %0 = gf_tensor.constant {value = dense<1.0> : tensor<f32>} : () -> tensor<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{the result must be a vector, not [2, 2]}}
  %0 = gf_tensor.iota : () -> tensor<2x2xi64>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs a size operand for the rows of its result}}
  %0 = gf_tensor.iota : () -> tensor<?xi64>
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{has a size operand, but the rows of its result are known without it}}
  %0 = gf_tensor.iota %n : (index) -> tensor<2xi64>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{shape [4] does not broadcast to [1]}}
  %0 = gf_tensor.broadcast %x : (tensor<4xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{shape [4] has 4 elements and [3] has 3}}
  %0 = gf_tensor.reshape %x : (tensor<4xf32>) -> tensor<3xf32>
  return
}
