// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @f(%g: !gf.relation, %n: index, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{must have its totals, whose shapes are static, after its other results}}
  %0:2 = gf.apply %g src(%x) {per_edge = 1} : (!gf.relation, tensor<?xf32>) -> (tensor<f32>, tensor<?xf32>) edge(%s: tensor<f32>) {
    gf.yield %s, %s : tensor<f32>, tensor<f32>
  }
  return
}

// -----

func.func @f(%g: !gf.relation, %n: index, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{has 1 results with rows, so per_edge cannot be 2}}
  %0 = gf.apply %g src(%x) {per_edge = 2} : (!gf.relation, tensor<?xf32>) -> (tensor<?xf32>) edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return
}

// -----

func.func @f(%g: !gf.relation, %n: index, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{has a total that is neither f32 nor f64}}
  %0 = gf.apply %g src(%x) : (!gf.relation, tensor<?xf32>) -> (tensor<i32>) edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return
}

// -----

func.func @f(%g: !gf.relation, %n: index, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{so it needs a reducer}}
  %0 = gf.apply %g src(%x) : (!gf.relation, tensor<?xf32>) -> (tensor<?xf32>) edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return
}

// -----

func.func @f(%g: !gf.relation, %n: index, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{its results for each edge and its totals take (tensor<f64>)}}
  %0 = gf.apply %g src(%x) {per_edge = 1} : (!gf.relation, tensor<?xf32>) -> (tensor<?xf64>) edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return
}

// -----

func.func @f(%g: !gf.relation, %n: index, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{with no reducer it takes ()}}
  %0 = gf.apply %g src(%x) reducer_params(%p) {per_edge = 1} : (!gf.relation, tensor<?xf32>, tensor<f32>) -> (tensor<?xf32>) edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return
}

// -----

// expected-error @+1 {{has share arguments of types (tensor<f32>), but two states and the parameters are}}
gf.reducer private @r {commutative} identity {
  %0 = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %0 : tensor<f32>
} lift(%m: tensor<f32>) {
  gf.yield %m : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %c : tensor<f32>
} finalize(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
} share(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
}

// -----

// expected-error @+1 {{has a share yield of types ()}}
gf.reducer private @r {commutative} identity {
  %0 = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %0 : tensor<f32>
} lift(%m: tensor<f32>) {
  gf.yield %m : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %c : tensor<f32>
} finalize(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
} share(%s: tensor<f32>, %row: tensor<f32>) {
  gf.yield
}

// -----

func.func @f(%g: !gf.relation, %n: index, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{has row arguments of types ()}}
  gf.map %n fields(%x) : (index, tensor<?xf32>) -> () row {
    gf.yield
  }
  return
}

// -----

func.func @f(%g: !gf.relation, %n: index, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{has a row yield of types ()}}
  %0 = gf.map %n fields(%x) : (index, tensor<?xf32>) -> tensor<?xf32> row(%v: tensor<f32>) {
    gf.yield
  }
  return
}

// -----

func.func @f(%g: !gf.relation, %n: index, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{but the initial state is (tensor<?xf32>)}}
  %0 = gf.scan %g initial(%x) : (!gf.relation, tensor<?xf32>) -> tensor<?xf64> step(%v: tensor<f32>) {
    gf.yield
  }
  return
}

// -----

func.func @f(%g: !gf.relation, %n: index, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{has step arguments of types ()}}
  %0 = gf.scan %g initial(%x) : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> step {
    gf.yield
  }
  return
}

// -----

func.func @f(%g: !gf.relation, %n: index, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{has a step yield of types ()}}
  %0 = gf.scan %g initial(%x) : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> step(%v: tensor<f32>) {
    gf.yield
  }
  return
}
