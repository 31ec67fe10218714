// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @f(%i: tensor<?xi32>, %j: tensor<?xi64>) {
  // expected-error @+1 {{they must be alike}}
  %0 = gf_iter.compressed_rows %i, %j : (tensor<?xi32>, tensor<?xi64>) -> !gf_iter.space
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{needs a size from 1 to 2^30}}
  %0 = gf_iter.blocks %n {size = 0} : (index) -> !gf_iter.space
  return
}

// -----

func.func @f(%space: !gf_iter.space) {
  // expected-error @+1 {{needs a space that an op of gf_iter defines}}
  gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: index) {
    gf_iter.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %z: tensor<f32>) {
  %space = gf_iter.single %n : (index) -> !gf_iter.space
  // expected-error @+1 {{has row arguments of types (i64), but it gets (index)}}
  gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: i64) {
    gf_iter.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %z: tensor<f32>) {
  %space = gf_iter.rows %n : (index) -> !gf_iter.space
  // expected-error @+1 {{has results of types (tensor<f32>), but its yield gives (tensor<?xf32>)}}
  %r = gf_iter.traverse %space : (!gf_iter.space) -> tensor<f32> row(%row: index) {
    gf_iter.yield %z : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %z: tensor<f32>) {
  %space = gf_iter.single %n : (index) -> !gf_iter.space
  gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: index) {
    // expected-error @+1 {{is in the row region, where all shapes are static, but uses type tensor<?xf32>}}
    %0 = gf_tensor.neg %x : (tensor<?xf32>) -> tensor<?xf32>
    gf_iter.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %z: tensor<f32>) {
  %space = gf_iter.single %n : (index) -> !gf_iter.space
  gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: index) {
    // expected-error @+1 {{cannot be in the row region of gf_iter.traverse}}
    gf_iter.traverse %space : (!gf_iter.space) -> () row(%inner: index) {
      gf_iter.yield
    }
    gf_iter.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %z: tensor<f32>) {
  // expected-error @+1 {{must be directly inside gf_iter.traverse or gf_iter.reduce}}
  %0 = gf_iter.gather %x, %n : (tensor<?xf32>, index) -> tensor<f32>
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %z: tensor<f32>) {
  %space = gf_iter.single %n : (index) -> !gf_iter.space
  gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: index) {
    // expected-error @+1 {{needs the index of the current row, source or edge}}
    %0 = gf_iter.gather %x, %n : (tensor<?xf32>, index) -> tensor<f32>
    gf_iter.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %z: tensor<f32>) {
  %space = gf_iter.single %n : (index) -> !gf_iter.space
  gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: index) {
    // expected-error @+1 {{needs the index of the current row, source or edge}}
    %0 = gf_iter.position %n : (index) -> tensor<i64>
    gf_iter.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %z: tensor<f32>) {
  %space = gf_iter.single %n : (index) -> !gf_iter.space
  gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: index) {
    // expected-error @+1 {{has a result of types (tensor<4xf32>), but one row is (tensor<f32>)}}
    %0 = gf_iter.gather %x, %row : (tensor<?xf32>, index) -> tensor<4xf32>
    gf_iter.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %z: tensor<f32>) {
  %space = gf_iter.rows %n : (index) -> !gf_iter.space
  gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: index) {
    // expected-error @+1 {{is in a traversal of rows that have no edges}}
    %0 = gf_iter.reduce %z : (tensor<f32>) -> tensor<f32> edge(%j: index, %e: index) {
      gf_iter.yield %z : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_iter.yield %a : tensor<f32>
    }
    gf_iter.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %z: tensor<f32>) {
  %space = gf_iter.single %n : (index) -> !gf_iter.space
  gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: index) {
    // expected-error @+1 {{has results of types (tensor<f64>), but the initial state is (tensor<f32>)}}
    %0 = gf_iter.reduce %z : (tensor<f32>) -> tensor<f64> edge(%j: index, %e: index) {
      gf_iter.yield %z : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_iter.yield %a : tensor<f32>
    }
    gf_iter.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %z: tensor<f32>) {
  %space = gf_iter.single %n : (index) -> !gf_iter.space
  gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: index) {
    // expected-error @+1 {{has edge arguments of types (index), but it gets (index, index)}}
    %0 = gf_iter.reduce %z : (tensor<f32>) -> tensor<f32> edge(%j: index) {
      gf_iter.yield %z : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_iter.yield %a : tensor<f32>
    }
    gf_iter.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %z: tensor<f32>) {
  %space = gf_iter.single %n : (index) -> !gf_iter.space
  gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: index) {
    // expected-error @+1 {{has an edge yield of types (), but its results are (tensor<f32>)}}
    %0 = gf_iter.reduce %z : (tensor<f32>) -> tensor<f32> edge(%j: index, %e: index) {
      gf_iter.yield
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_iter.yield %a : tensor<f32>
    }
    gf_iter.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %z: tensor<f32>) {
  %space = gf_iter.single %n : (index) -> !gf_iter.space
  gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: index) {
    // expected-error @+1 {{has combine arguments of types (tensor<f32>), but two states are}}
    %0 = gf_iter.reduce %z : (tensor<f32>) -> tensor<f32> edge(%j: index, %e: index) {
      gf_iter.yield %z : tensor<f32>
    } combine(%a: tensor<f32>) {
      gf_iter.yield %a : tensor<f32>
    }
    gf_iter.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %z: tensor<f32>) {
  %space = gf_iter.single %n : (index) -> !gf_iter.space
  gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: index) {
    // expected-error @+1 {{has a combine yield of types (), but the initial state is (tensor<f32>)}}
    %0 = gf_iter.reduce %z : (tensor<f32>) -> tensor<f32> edge(%j: index, %e: index) {
      gf_iter.yield %z : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_iter.yield
    }
    gf_iter.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %z: tensor<f32>) {
  %space = gf_iter.single %n : (index) -> !gf_iter.space
  gf_iter.traverse %space : (!gf_iter.space) -> () row(%row: index) {
    %0 = gf_iter.reduce %z : (tensor<f32>) -> tensor<f32> edge(%j: index, %e: index) {
      // expected-error @+1 {{cannot be in the edge region of gf_iter.reduce}}
      %1 = arith.negf %z : tensor<f32>
      gf_iter.yield %z : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_iter.yield %a : tensor<f32>
    }
    gf_iter.yield
  }
  return
}
