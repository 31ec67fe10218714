// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @f(%n: index, %i: tensor<?xi32>, %j: tensor<?xi64>) {
  // expected-error @+1 {{they must be alike}}
  %0 = gf.relation %n, %i, %j : (index, tensor<?xi32>, tensor<?xi64>) -> !gf.relation
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>) {
  // expected-error @+1 {{operand 'offsets' must be tensor<?xi32> or tensor<?xi64>}}
  %0 = gf.relation %n, %x, %x : (index, tensor<?xf32>, tensor<?xf32>) -> !gf.relation
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{must be directly inside gf.reducer or gf.apply}}
  gf.yield
}

// -----

// expected-error @+1 {{needs at least one message, one value of state and one result}}
gf.reducer private @sum {commutative} identity {
  gf.yield
} lift(%m: tensor<f32>) {
  gf.yield %m : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %c : tensor<f32>
} finalize(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
}

// -----

// expected-error @+1 {{has a message or parameter of type f32, which is no tensor of static shape}}
gf.reducer private @sum {commutative} identity {
  %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %zero : tensor<f32>
} lift(%m: f32) {
  %0 = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %0 : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %c : tensor<f32>
} finalize(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
}

// -----

// expected-error @+1 {{has lift arguments of types (tensor<f32>, tensor<f32>), but messages and parameters are (tensor<f32>, tensor<f64>)}}
gf.reducer private @sum {commutative} identity(%p: tensor<f64>) {
  gf.yield %p : tensor<f64>
} lift(%m: tensor<f32>, %p: tensor<f32>) {
  gf.yield %m : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %c : tensor<f32>
} finalize(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
}

// -----

// expected-error @+1 {{has a lift yield of types (tensor<f64>), but the state is (tensor<f32>)}}
gf.reducer private @sum {commutative} identity {
  %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %zero : tensor<f32>
} lift(%m: tensor<f64>) {
  gf.yield %m : tensor<f64>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %c : tensor<f32>
} finalize(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
}

// -----

// expected-error @+1 {{has combine arguments of types (tensor<f32>), but two states and the parameters are}}
gf.reducer private @sum {commutative} identity {
  %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %zero : tensor<f32>
} lift(%m: tensor<f32>) {
  gf.yield %m : tensor<f32>
} combine(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
} finalize(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
}

// -----

// expected-error @+1 {{has a combine yield of types (), but the state is (tensor<f32>)}}
gf.reducer private @sum {commutative} identity {
  %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %zero : tensor<f32>
} lift(%m: tensor<f32>) {
  gf.yield %m : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  gf.yield
} finalize(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
}

// -----

// expected-error @+1 {{has finalize arguments of types (tensor<f64>), but the state and the parameters are (tensor<f32>)}}
gf.reducer private @sum {commutative} identity {
  %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %zero : tensor<f32>
} lift(%m: tensor<f32>) {
  gf.yield %m : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %c : tensor<f32>
} finalize(%s: tensor<f64>) {
  gf.yield %s : tensor<f64>
}

// -----

gf.reducer private @sum {commutative} identity {
  %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %zero : tensor<f32>
} lift(%m: tensor<f32>) {
  // expected-error @+1 {{cannot be in the lift region of gf.reducer}}
  %0 = arith.negf %m : tensor<f32>
  gf.yield %0 : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %c : tensor<f32>
} finalize(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
}

// -----

func.func @f(%g: !gf.relation, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{has edge arguments of types (tensor<4xf32>), but one row of each field and the params are (tensor<f32>)}}
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<4xf32>) {
    gf.yield %s : tensor<4xf32>
  }
  return
}

// -----

func.func @f(%g: !gf.relation, %x: tensor<?xf32>, %p: tensor<f32>) {
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    // expected-error @+1 {{cannot be in the edge region of gf.apply}}
    %1 = arith.negf %s : tensor<f32>
    gf.yield %1 : tensor<f32>
  }
  return
}

// -----

func.func @f(%g: !gf.relation, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-note @+1 {{required by region isolation constraints}}
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    // expected-error @+1 {{using value defined outside the region}}
    gf.yield %p : tensor<f32>
  }
  return
}

// -----

func.func @f(%g: !gf.relation, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{has a node yield of types (tensor<f32>), but one row of each result is (tensor<4xf32>)}}
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?x4xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  } node(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return
}

// -----

func.func @f(%g: !gf.relation, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{refers to @f, which is no gf.reducer}}
  %0 = gf.apply %g src(%x) {reducer = @f} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return
}

// -----

func.func @f(%g: !gf.relation, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{refers to @absent, which is no gf.reducer}}
  %0 = gf.apply %g src(%x) {reducer = @absent} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return
}

// -----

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
func.func @f(%g: !gf.relation, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{property 'reducer' must be a symbol reference}}
  %0 = gf.apply %g src(%x) {reducer = @sum::@inner} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return
}

// -----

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
func.func @f(%g: !gf.relation, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{has an edge yield of types (), but the reducer takes (tensor<f32>)}}
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield
  }
  return
}

// -----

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
func.func @f(%g: !gf.relation, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{has reducer_params of types (tensor<f32>), but the reducer takes ()}}
  %0 = gf.apply %g src(%x) reducer_params(%p) {reducer = @sum} : (!gf.relation, tensor<?xf32>, tensor<f32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return
}

// -----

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
func.func @f(%g: !gf.relation, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{has node arguments of types (tensor<f32>, tensor<f32>), but one row of each dst field, the reducer's results and the params are (tensor<f32>)}}
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  } node(%a: tensor<f32>, %b: tensor<f32>) {
    gf.yield %a : tensor<f32>
  }
  return
}

// -----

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
func.func @f(%g: !gf.relation, %x: tensor<?xf32>, %p: tensor<f32>) {
  // expected-error @+1 {{has no node region, so its results must have rows of the reducer's result types}}
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?x4xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  return
}
