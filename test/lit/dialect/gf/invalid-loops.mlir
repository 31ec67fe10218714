// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<*xf32>) {
  // expected-error @+1 {{must be an index, a !gf.object, a tensor}}
  %0 = gf.query %x {service = "s"} : (tensor<*xf32>) -> index
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{must be an index, a !gf.object, a tensor}}
  %0 = gf.query %n {service = "s"} : (index) -> tensor<?x?xf32>
  return
}

// -----

func.func @f(%x: memref<?x?xf32>) {
  // expected-error @+1 {{must be an index, a !gf.object, a tensor}}
  gf.require %x {service = "s"} : memref<?x?xf32>
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{'service'}}
  gf.require %n : index
  return
}

// -----

func.func @f(%s: !gf.stack, %x: tensor<*xf32>) {
  // expected-error @+1 {{, or the buffer of one}}
  %0 = gf.push %s, %x : (!gf.stack, tensor<*xf32>) -> !gf.stack
  return
}

// -----

func.func @f(%s: !gf.stack) {
  // expected-error @+1 {{, or the buffer of one}}
  %0:2 = gf.pop %s : (!gf.stack) -> (!gf.stack, memref<4xi8, strided<[2]>>)
  return
}

// -----

func.func @f(%x: tensor<?xi32>) {
  // expected-error @+1 {{has a gradient for floats alone}}
  %0 = gf.root %x : (tensor<?xi32>) -> tensor<?xi32> residual(%a: tensor<?xi32>) {
    gf.yield %a : tensor<?xi32>
  } invert(%a: tensor<?xi32>) {
    gf.yield %x : tensor<?xi32>
  }
  return
}

// -----

func.func @f(%x: tensor<?xf32>) {
  // expected-error @+1 {{has results}}
  %0 = gf.root %x : (tensor<?xf32>) -> tensor<f32> residual(%a: tensor<?xf32>) {
    gf.yield %a : tensor<?xf32>
  } invert(%a: tensor<?xf32>) {
    gf.yield %x : tensor<?xf32>
  }
  return
}

// -----

func.func @f(%x: tensor<?xf32>) {
  // expected-error @+1 {{has region arguments}}
  %0 = gf.root %x : (tensor<?xf32>) -> tensor<?xf32> residual(%a: tensor<?xf32>) {
    gf.yield %a : tensor<?xf32>
  } invert(%a: tensor<f32>) {
    gf.yield %x : tensor<?xf32>
  }
  return
}

// -----

func.func @f(%x: tensor<?xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{has a yield}}
  %0 = gf.root %x : (tensor<?xf32>) -> tensor<?xf32> residual(%a: tensor<?xf32>) {
    gf.yield %a : tensor<?xf32>
  } invert(%a: tensor<?xf32>) {
    gf.yield %s : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{has more cotangents than its state has values}}
  %0 = gf.pull_back %n initial(%x) cotangents(%x, %x) : (index, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> step(%a: tensor<?xf32>) {
    gf.yield %a : tensor<?xf32>
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xi32>) {
  // expected-error @+1 {{has a gradient for floats alone}}
  %0 = gf.pull_back %n initial(%x) cotangents(%x) : (index, tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32> step(%a: tensor<?xi32>) {
    gf.yield %a : tensor<?xi32>
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{has region arguments}}
  %0 = gf.pull_back %n initial(%x) cotangents(%x) : (index, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> step(%a: tensor<f32>) {
    gf.yield %a : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{has a yield}}
  %0 = gf.pull_back %n initial(%x) cotangents(%x) : (index, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> step(%a: tensor<?xf32>) {
    gf.yield %s : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{has cotangents}}
  %0 = gf.pull_back %n initial(%x) cotangents(%s) : (index, tensor<?xf32>, tensor<f32>) -> tensor<?xf32> step(%a: tensor<?xf32>) {
    gf.yield %a : tensor<?xf32>
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{has results}}
  %0 = gf.pull_back %n initial(%x) cotangents(%x) params(%s) : (index, tensor<?xf32>, tensor<?xf32>, tensor<f32>) -> tensor<?xf32> step(%a: tensor<?xf32>) {
    gf.yield %a : tensor<?xf32>
  }
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>) {
  %0 = gf.map %n : (index) -> tensor<?xf32> row {
    // expected-error @+1 {{gives the values of one edge or row, which must have static shapes}}
    gf.yield %x : tensor<?xf32>
  }
  return
}
