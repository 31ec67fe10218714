// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @f(%n: index, %i: tensor<?xi32>, %cutoff: tensor<f32>, %points: tensor<?x3xf32>, %runs: tensor<?x4xi32>, %x: tensor<?xf32>) {
  // expected-error @+1 {{needs points that are vectors of f32 or f64}}
  %0 = gf.radius %n, %cutoff, %i, %i, %i, %i, %runs, %i, %runs, %x
      : (index, tensor<f32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?x4xi32>, tensor<?xi32>, tensor<?x4xi32>, tensor<?xf32>) -> !gf.relation
  return
}

// -----

func.func @f(%n: index, %i: tensor<?xi32>, %cutoff: tensor<f32>, %points: tensor<?x3xf32>, %runs: tensor<?x4xi32>, %x: tensor<?xf32>) {
  // expected-error @+1 {{needs points that are vectors of f32 or f64}}
  %0 = gf.radius %n, %cutoff, %i, %i, %i, %i, %x, %i, %runs, %x
      : (index, tensor<f32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xf32>, tensor<?xi32>, tensor<?x4xi32>, tensor<?xf32>) -> !gf.relation
  return
}

// -----

func.func @f(%n: index, %i: tensor<?xi32>, %cutoff: tensor<f32>, %points: tensor<?x3xf32>, %runs: tensor<?x4xi32>, %x: tensor<?xf32>, %wide: tensor<f64>) {
  // expected-error @+1 {{has a cutoff of types (tensor<f64>), but its points take (tensor<f32>)}}
  %0 = gf.radius %n, %wide, %i, %i, %i, %i, %points, %i, %runs, %x
      : (index, tensor<f64>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?x3xf32>, tensor<?xi32>, tensor<?x4xi32>, tensor<?xf32>) -> !gf.relation
  return
}

// -----

func.func @f(%n: index, %i: tensor<?xi32>, %cutoff: tensor<f32>, %points: tensor<?x3xf32>, %runs: tensor<?x4xi32>, %x: tensor<?xf32>) {
  // expected-error @+1 {{but sources, runs, coordinates, and any shifts and tags are (tensor<?xi32>, tensor<?x4xi32>, tensor<?xf32>)}}
  %0 = gf.radius %n, %cutoff, %i, %i, %i, %i, %points, %i, %i, %x
      : (index, tensor<f32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?x3xf32>, tensor<?xi32>, tensor<?xi32>, tensor<?xf32>) -> !gf.relation
  return
}

// -----

func.func @f(%n: index, %i: tensor<?xi32>, %cutoff: tensor<f32>, %points: tensor<?x3xf32>, %runs: tensor<?x4xi32>, %x: tensor<?xf32>) {
  // expected-error @+1 {{any shifts and tags are (tensor<?xi32>, tensor<?x4xi32>, tensor<?xf32>, tensor<?x3xf32>, tensor<?xi32>)}}
  %0 = gf.radius %n, %cutoff, %i, %i, %i, %i, %points, %i, %runs, %x, %points
      : (index, tensor<f32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?x3xf32>, tensor<?xi32>, tensor<?x4xi32>, tensor<?xf32>, tensor<?x3xf32>) -> !gf.relation
  return
}

// -----

func.func @f(%x: tensor<?xf32>) {
  // expected-error @+1 {{has a result of types (tensor<?xi32>), but its table is (tensor<?xf32>)}}
  %0 = gf.tagged %x : (tensor<?xf32>) -> tensor<?xi32>
  return
}
