// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @f(%n: index, %x: memref<?xf32, strided<[2]>>, %y: memref<?xf32>) {
  // expected-error @+1 {{operand 'inputs' must be a contiguous memref}}
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32, strided<[2]>>, memref<?xf32> row(%row: index, %in: memref<?xf32, strided<[2]>>, %out: memref<?xf32>) {
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  // expected-error @+1 {{has row arguments of types (index), but the row and the other operands are}}
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index) {
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  // expected-error @+1 {{has a yield of types (tensor<f32>), but a row gives ()}}
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    %v = gf_kernel.load %in, %row : (memref<?xf32>, index) -> tensor<f32>
    gf_kernel.yield %v : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    // expected-error @+1 {{cannot be in the row region of gf_kernel.launch}}
    %0 = memref.load %in[%row] : memref<?xf32>
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    // expected-error @+1 {{cannot be inside another launch}}
    gf_kernel.launch %row : index row(%inner: index) {
      gf_kernel.yield
    }
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    // expected-error @+1 {{must compute an index here}}
    %0 = arith.constant 1.0 : f32
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    // expected-error @+1 {{is in the row region, where all shapes are static, but uses type index}}
    %0 = gf_tensor.iota %row : (index) -> tensor<?xi64>
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  // expected-error @+1 {{has a balance that is not the number of an input of indices}}
  gf_kernel.launch %n inputs(%x) outputs(%y) {balance = 0}
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xi32>, %y: memref<?xf32>) {
  // expected-error @+1 {{has a balance that is not the number of an input of indices}}
  gf_kernel.launch %n inputs(%x) outputs(%y) {balance = 1}
      : index, memref<?xi32>, memref<?xf32> row(%row: index, %in: memref<?xi32>, %out: memref<?xf32>) {
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  // expected-error @+1 {{writes a buffer that is another of its operands too}}
  gf_kernel.launch %n inputs(%x) outputs(%x)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    // expected-error @+1 {{must read an input or write an output of its launch}}
    %0 = gf_kernel.load %out, %row : (memref<?xf32>, index) -> tensor<f32>
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    %v = gf_kernel.load %in, %row : (memref<?xf32>, index) -> tensor<f32>
    // expected-error @+1 {{must read an input or write an output of its launch}}
    gf_kernel.store %v, %in, %row : tensor<f32>, memref<?xf32>, index
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    %v = gf_kernel.load %in, %row : (memref<?xf32>, index) -> tensor<f32>
    %c0 = arith.constant 0 : index
    // expected-error @+1 {{must write the current row}}
    gf_kernel.store %v, %out, %c0 : tensor<f32>, memref<?xf32>, index
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<f32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<f32> row(%row: index, %in: memref<?xf32>, %out: memref<f32>) {
    %v = gf_kernel.load %in, %row : (memref<?xf32>, index) -> tensor<f32>
    // expected-error @+1 {{writes an output whole, so its launch must have a constant count of one row}}
    gf_kernel.store %v, %out : tensor<f32>, memref<f32>
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    // expected-error @+1 {{needs an index if, and only if, its buffer has a dynamic count of rows}}
    %0 = gf_kernel.load %in : (memref<?xf32>) -> tensor<f32>
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    // expected-error @+1 {{has a value of types (tensor<4xf32>), but the buffer holds (tensor<f32>)}}
    %0 = gf_kernel.load %in, %row : (memref<?xf32>, index) -> tensor<4xf32>
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    // expected-error @+1 {{operand 'buffer' must be memref<?xi32> or memref<?xi64>}}
    %0 = gf_kernel.load_index %in, %row : (memref<?xf32>, index) -> index
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    %v = gf_kernel.load %in, %row : (memref<?xf32>, index) -> tensor<f32>
    // expected-error @+1 {{has a result of types (tensor<4xf32>), but its operand is (tensor<f32>)}}
    %0 = gf_kernel.stage %v : (tensor<f32>) -> tensor<4xf32>
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{must be directly inside gf_kernel.launch or gf_kernel.fold}}
  %0 = gf_kernel.position %n : (index) -> tensor<i64>
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    %v = gf_kernel.load %in, %row : (memref<?xf32>, index) -> tensor<f32>
    // expected-error @+1 {{has item arguments of types (i64), but it gets (index)}}
    %0 = gf_kernel.fold %row, %row, %v : (index, index, tensor<f32>) -> tensor<f32> item(%item: i64) {
      gf_kernel.yield %v : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_kernel.yield %b : tensor<f32>
    }
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    %v = gf_kernel.load %in, %row : (memref<?xf32>, index) -> tensor<f32>
    %0 = gf_kernel.fold %row, %row, %v : (index, index, tensor<f32>) -> tensor<f32> item(%item: index) {
      // expected-error @+1 {{must write the current edge}}
      gf_kernel.store %v, %out, %row : tensor<f32>, memref<?xf32>, index
      gf_kernel.yield %v : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_kernel.yield %b : tensor<f32>
    }
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    %v = gf_kernel.load %in, %row : (memref<?xf32>, index) -> tensor<f32>
    %0 = gf_kernel.fold %row, %row, %v : (index, index, tensor<f32>) -> tensor<f32> item(%item: index) {
      // expected-error @+1 {{cannot be in the item region of gf_kernel.fold}}
      %1 = arith.muli %item, %row : index
      gf_kernel.yield %v : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_kernel.yield %b : tensor<f32>
    }
    gf_kernel.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  gf_kernel.launch %n inputs(%x) outputs(%y)
      : index, memref<?xf32>, memref<?xf32> row(%row: index, %in: memref<?xf32>, %out: memref<?xf32>) {
    %v = gf_kernel.load %in, %row : (memref<?xf32>, index) -> tensor<f32>
    %0 = gf_kernel.fold %row, %row, %v : (index, index, tensor<f32>) -> tensor<f32> item(%item: index) {
      %at = gf_kernel.position %item : (index) -> tensor<i64>
      // expected-error @+1 {{must compute an index here}}
      %1 = arith.addi %at, %at : tensor<i64>
      gf_kernel.yield %v : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_kernel.yield %b : tensor<f32>
    }
    gf_kernel.yield
  }
  return
}
