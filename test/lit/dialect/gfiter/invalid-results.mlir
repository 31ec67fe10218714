// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @f(%n: index, %x: tensor<?xf32>, %p: tensor<f32>, %k: tensor<i64>) {
  %space = gf_iter.blocks %n {size = 8} : (index) -> !gf_iter.space
  // expected-error @+1 {{needs a kind for each result}}
  %0 = gf_iter.traverse %space {kinds = []} : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    gf_iter.yield %p : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %p: tensor<f32>, %k: tensor<i64>) {
  %space = gf_iter.blocks %n {size = 8} : (index) -> !gf_iter.space
  // expected-error @+1 {{which is not row, edge or partial}}
  %0 = gf_iter.traverse %space {kinds = ["node"]} : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    gf_iter.yield %p : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %p: tensor<f32>, %k: tensor<i64>) {
  %space = gf_iter.blocks %n {size = 8} : (index) -> !gf_iter.space
  // expected-error @+1 {{has a partial sum that is of neither f32 nor f64}}
  %0 = gf_iter.traverse %space {kinds = ["partial"]} : (!gf_iter.space) -> tensor<?xf64> row(%row: index) {
    gf_iter.yield %k : tensor<i64>
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %p: tensor<f32>, %k: tensor<i64>) {
  %space = gf_iter.blocks %n {size = 8} : (index) -> !gf_iter.space
  // expected-error @+1 {{but its yield gives (tensor<?xf64>)}}
  %0 = gf_iter.traverse %space {kinds = ["partial"]} : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    gf_iter.yield %p : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %p: tensor<f32>, %k: tensor<i64>) {
  %space = gf_iter.blocks %n {size = 8} : (index) -> !gf_iter.space
  // expected-error @+1 {{must yield a stream for each result of the kind edge}}
  %0 = gf_iter.traverse %space {kinds = ["edge"]} : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    gf_iter.yield %p : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %p: tensor<f32>, %k: tensor<i64>) {
  %space = gf_iter.blocks %n {size = 8} : (index) -> !gf_iter.space
  %0 = gf_iter.traverse %space {kinds = ["row"]} : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    // expected-error @+1 {{has a stream that is used other than by its traversal's yield}}
    %last, %stream = gf_iter.scan %p : (tensor<f32>) -> (tensor<f32>, tensor<f32>) edge(%source: index, %edge: index, %state: tensor<f32>) {
      gf_iter.yield %state, %state : tensor<f32>, tensor<f32>
    }
    %1 = gf_tensor.neg %stream : (tensor<f32>) -> tensor<f32>
    gf_iter.yield %p : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %p: tensor<f32>, %k: tensor<i64>) {
  %space = gf_iter.blocks %n {size = 8} : (index) -> !gf_iter.space
  %0 = gf_iter.traverse %space {kinds = ["row"]} : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    // expected-error @+1 {{has edge arguments of types (index, index), but it gets}}
    %last = gf_iter.scan %p : (tensor<f32>) -> tensor<f32> edge(%source: index, %edge: index) {
      gf_iter.yield %p : tensor<f32>
    }
    gf_iter.yield %p : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %p: tensor<f32>, %k: tensor<i64>) {
  %space = gf_iter.blocks %n {size = 8} : (index) -> !gf_iter.space
  %0 = gf_iter.traverse %space {kinds = ["row"]} : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    // expected-error @+1 {{but one row is (tensor<f32>)}}
    %1 = gf_iter.lookup %x, %k : (tensor<?xf32>, tensor<i64>) -> tensor<2xf32>
    gf_iter.yield %p : tensor<f32>
  }
  return
}
