// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @f(%n: index, %i: tensor<?xi32>, %z: tensor<f32>, %x: tensor<?xf32>) {
  %space = gf_iter.stencil %i, %i, %i, %i, %i : (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> !gf_iter.space
  %out = gf_iter.traverse %space : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    %total = gf_iter.reduce %z {commutative} : (tensor<f32>) -> tensor<f32> edge(%source: index, %edge: index) {
      // expected-error @+1 {{needs the index of the current edge}}
      %tag = gf_iter.tag %source : (index) -> index
      gf_iter.yield %z : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_iter.yield %b : tensor<f32>
    }
    gf_iter.yield %total : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %i: tensor<?xi32>, %z: tensor<f32>, %x: tensor<?xf32>) {
  %space = gf_iter.ranked %n, %n, %i : (index, index, tensor<?xi32>) -> !gf_iter.space
  %out = gf_iter.traverse %space : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    %total = gf_iter.reduce %z {commutative} : (tensor<f32>) -> tensor<f32> edge(%source: index, %edge: index) {
      // expected-error @+1 {{needs tags, since the edges of gf_iter.ranked have none}}
      %tag = gf_iter.tag %edge : (index) -> index
      gf_iter.yield %z : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_iter.yield %b : tensor<f32>
    }
    gf_iter.yield %total : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %i: tensor<?xi32>, %cutoff: tensor<f32>, %points: tensor<?x3xf32>, %runs: tensor<?x4xi32>, %x: tensor<?xf32>) {
  %space = gf_iter.neighbourhoods %n, %cutoff, %i, %i, %i, %i, %points, %i, %runs, %x
      : (index, tensor<f32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?x3xf32>, tensor<?xi32>, tensor<?x4xi32>, tensor<?xf32>) -> !gf_iter.space
  %out = gf_iter.traverse %space : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    %total = gf_iter.reduce %cutoff {commutative} : (tensor<f32>) -> tensor<f32> edge(%source: index, %edge: index) {
      // expected-error @+1 {{needs tags, since the edges of gf_iter.neighbourhoods have none}}
      %tag = gf_iter.tag %edge : (index) -> index
      gf_iter.yield %cutoff : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_iter.yield %b : tensor<f32>
    }
    gf_iter.yield %total : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %i: tensor<?xi32>, %z: tensor<f32>, %x: tensor<?xf32>) {
  %space = gf_iter.stencil %i, %i, %i, %i, %i : (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> !gf_iter.space
  %out = gf_iter.traverse %space : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    %total = gf_iter.reduce %z {commutative} : (tensor<f32>) -> tensor<f32> edge(%source: index, %edge: index) {
      // expected-error @+1 {{needs the number of an edge, but those of gf_iter.stencil have none}}
      %m = gf_iter.gather %x, %edge : (tensor<?xf32>, index) -> tensor<f32>
      gf_iter.yield %z : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_iter.yield %b : tensor<f32>
    }
    gf_iter.yield %total : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %i: tensor<?xi32>, %cutoff: tensor<f32>, %points: tensor<?x3xf32>, %runs: tensor<?x4xi32>, %x: tensor<?xf32>) {
  %space = gf_iter.neighbourhoods %n, %cutoff, %i, %i, %i, %i, %points, %i, %runs, %x
      : (index, tensor<f32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?x3xf32>, tensor<?xi32>, tensor<?x4xi32>, tensor<?xf32>) -> !gf_iter.space
  %out = gf_iter.traverse %space : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    // expected-error @+1 {{needs its edges in order, but those of gf_iter.neighbourhoods have none}}
    %total = gf_iter.reduce %cutoff : (tensor<f32>) -> tensor<f32> edge(%source: index, %edge: index) {
      gf_iter.yield %cutoff : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_iter.yield %b : tensor<f32>
    }
    gf_iter.yield %total : tensor<f32>
  }
  return
}

// -----

func.func @f(%n: index, %i: tensor<?xi32>, %z: tensor<f32>, %x: tensor<?xf32>) {
  %space = gf_iter.stencil %i, %i, %i, %i, %i : (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> !gf_iter.space
  // expected-error @+1 {{has a result for each edge, but those of gf_iter.stencil have no numbers}}
  %out = gf_iter.traverse %space {kinds = ["edge"]} : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    %each = gf_iter.reduce {commutative} : () -> tensor<f32> edge(%source: index, %edge: index) {
      gf_iter.yield %z : tensor<f32>
    } combine {
      gf_iter.yield
    }
    gf_iter.yield %each : tensor<f32>
  }
  return
}
