// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @f(%a0: tensor<f16>) {
  // expected-error @+1 {{the dtype must be int32, int64, float32 or float64, not float16}}
  %0 = gf_tensor.neg %a0 : (tensor<f16>) -> tensor<f16>
  return
}

// -----

func.func @f(%a0: tensor<i64>, %a1: tensor<i64>) {
  // expected-error @+1 {{the result must be int64, float32 or float64, not bool}}
  %0 = gf_tensor.random %a0, %a1 : (tensor<i64>, tensor<i64>) -> tensor<i1>
  return
}

// -----

func.func @f(%a0: tensor<2x3xf32>) {
  // expected-error @+1 {{are no permutation}}
  %0 = gf_tensor.transpose %a0 {axes = array<i64: 0, 0>} : (tensor<2x3xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a0: tensor<?x3xf32>) {
  // expected-error @+1 {{a dynamic axis must stay first}}
  %0 = gf_tensor.transpose %a0 {axes = array<i64: 1, 0>} : (tensor<?x3xf32>) -> tensor<?x3xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>) {
  // expected-error @+1 {{must be one axis of shape [4]}}
  %0 = gf_tensor.slice %a0 {axes = array<i64: 1>, start = 0, step = 1} : (tensor<4xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%a0: tensor<4x2xf32>) {
  // expected-error @+1 {{may differ only along axis 0}}
  %0 = gf_tensor.slice %a0 {axes = array<i64: 0>, start = 0, step = 1} : (tensor<4x2xf32>) -> tensor<2x1xf32>
  return
}

// -----

func.func @f(%a0: tensor<?xf32>, %a1: tensor<?xf32>) {
  // expected-error @+1 {{axis 0 must be static}}
  %0 = gf_tensor.concat %a0, %a1 {axes = array<i64: 0>} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>) {
  // expected-error @+1 {{3 elements from 0 in steps of 2 do not fit in 4}}
  %0 = gf_tensor.slice %a0 {axes = array<i64: 0>, start = 0, step = 2} : (tensor<4xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a0: tensor<2xf32>) {
  // expected-error @+1 {{2 elements from 0 in steps of -1 do not fit in 4}}
  %0 = gf_tensor.spread %a0 {axes = array<i64: 0>, start = 0, step = -1} : (tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>, %a1: tensor<i64>, %a2: tensor<i64>, %a3: tensor<i64>, %a4: index) {
  // expected-error @+1 {{must be alike, with dynamic rows}}
  %0 = gf_tensor.resample %a0, %a1, %a2, %a3, %a4 : (tensor<4xf32>, tensor<i64>, tensor<i64>, tensor<i64>, index) -> tensor<?xf32>
  return
}

// -----

func.func @f(%a0: tensor<?xf32>, %a1: tensor<i32>, %a2: tensor<i64>, %a3: tensor<i64>, %a4: index) {
  // expected-error @+1 {{must be int64 scalars}}
  %0 = gf_tensor.resample %a0, %a1, %a2, %a3, %a4 : (tensor<?xf32>, tensor<i32>, tensor<i64>, tensor<i64>, index) -> tensor<?xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>, %a1: tensor<f32>) {
  // expected-error @+1 {{an index must be int32 or int64, not float32}}
  %0 = gf_tensor.gather %a0, %a1 : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f(%a0: tensor<?xf32>, %a1: tensor<i32>) {
  // expected-error @+1 {{must have static shapes}}
  %0 = gf_tensor.gather %a0, %a1 : (tensor<?xf32>, tensor<i32>) -> tensor<f32>
  return
}

// -----

func.func @f(%a0: tensor<0xf32>, %a1: tensor<i32>) {
  // expected-error @+1 {{has no rows to index}}
  %0 = gf_tensor.gather %a0, %a1 : (tensor<0xf32>, tensor<i32>) -> tensor<f32>
  return
}

// -----

func.func @f(%a0: tensor<3xf32>, %a1: tensor<2xi32>) {
  // expected-error @+1 {{do not go with an index}}
  %0 = gf_tensor.segment_sum %a0, %a1 : (tensor<3xf32>, tensor<2xi32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a0: tensor<?x3xf32>, %a1: tensor<4x2xf32>) {
  // expected-error @+1 {{do not multiply}}
  %0 = gf_tensor.matmul %a0, %a1 : (tensor<?x3xf32>, tensor<4x2xf32>) -> tensor<?x2xf32>
  return
}

// -----

func.func @f(%a0: tensor<3x2xf32>, %a1: tensor<4x2xf32>) {
  // expected-error @+1 {{must differ at most in a static last axis}}
  %0 = gf_tensor.outer_sum %a0, %a1 : (tensor<3x2xf32>, tensor<4x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>) {
  // expected-error @+1 {{the step must be 1 or -1}}
  %0 = gf_tensor.cumsum %a0 {axes = array<i64: 0>, step = 2} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a0: tensor<2xf32>, %a1: tensor<3xf32>) {
  // expected-error @+1 {{shapes [2] and [3] differ}}
  %0 = gf_tensor.known %a0, %a1 : (tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%o: tensor<f32>, %c: tensor<f32>, %i: tensor<i32>) {
  // expected-error @+1 {{takes only floats}}
  %0 = gf_tensor.grad outputs(%o) cotangents(%c) inputs(%i) : (tensor<f32>, tensor<f32>, tensor<i32>) -> tensor<i32>
  return
}

// -----

func.func @f(%o: tensor<f32>, %c: tensor<f64>, %i: tensor<f32>) {
  // expected-error @+1 {{needs a cotangent of the same type}}
  %0 = gf_tensor.grad outputs(%o) cotangents(%c) inputs(%i) : (tensor<f32>, tensor<f64>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f(%o: tensor<f32>, %c: tensor<f32>, %i: tensor<f32>) {
  // expected-error @+1 {{needs a result of the same type}}
  %0 = gf_tensor.grad outputs(%o) cotangents(%c) inputs(%i) : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%o: tensor<f32>, %c: tensor<f32>, %i: tensor<f32>) {
  // expected-error @+1 {{"auto", "save" or "recompute"}}
  %0 = gf_tensor.grad outputs(%o) cotangents(%c) inputs(%i) {checkpoint = "all"} : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<f32>
  return
}
