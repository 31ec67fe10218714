// RUN: %opt %s %passes(gf-lower-to-kernel) --split-input-file --verify-diagnostics

gf.reducer private @sum {commutative} identity {
  %0 = gf_tensor.constant {value = dense<0.0> : tensor<8xf32>} : () -> tensor<8xf32>
  gf.yield %0 : tensor<8xf32>
} lift(%m: tensor<8xf32>) {
  gf.yield %m : tensor<8xf32>
} combine(%a: tensor<8xf32>, %b: tensor<8xf32>) {
  %c = gf_tensor.add %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  gf.yield %c : tensor<8xf32>
} finalize(%s: tensor<8xf32>) {
  gf.yield %s : tensor<8xf32>
}

func.func @f(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %g = gf.relation %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  // expected-error @+1 {{illegal schedule (axis=rows) for this kernel: it cannot run rows across lanes}}
  %0 = gf.apply %g src(%x) {reducer = @sum, gf.forced = {axis = "rows"}} : (!gf.relation, tensor<?x8xf32>) -> tensor<?x8xf32> edge(%s: tensor<8xf32>) {
    gf.yield %s : tensor<8xf32>
  }
  return %0 : tensor<?x8xf32>
}

// -----

gf.reducer private @sum {commutative} identity {
  %0 = gf_tensor.constant {value = dense<0.0> : tensor<64xf32>} : () -> tensor<64xf32>
  gf.yield %0 : tensor<64xf32>
} lift(%m: tensor<64xf32>) {
  gf.yield %m : tensor<64xf32>
} combine(%a: tensor<64xf32>, %b: tensor<64xf32>) {
  %c = gf_tensor.add %a, %b : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  gf.yield %c : tensor<64xf32>
} finalize(%s: tensor<64xf32>) {
  gf.yield %s : tensor<64xf32>
}

func.func @f(%n: index, %i: tensor<?xi32>, %x: tensor<?x64xf32>) -> tensor<?x64xf32> {
  %g = gf.relation %n, %i, %i {gf.class = "idle_sources"} : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  // expected-error @+1 {{use fewer lanes or less unrolling}}
  %0 = gf.apply %g src(%x) {reducer = @sum, gf.forced = {axis = "edges", lanes = 64, unroll = 64}} : (!gf.relation, tensor<?x64xf32>) -> tensor<?x64xf32> edge(%s: tensor<64xf32>) {
    %e = gf_tensor.sin %s : (tensor<64xf32>) -> tensor<64xf32>
    %m = gf_tensor.mul %e, %s : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
    gf.yield %m : tensor<64xf32>
  }
  return %0 : tensor<?x64xf32>
}

// -----

gf.reducer private @sum {commutative} identity {
  %0 = gf_tensor.constant {value = dense<0.0> : tensor<32768xf32>} : () -> tensor<32768xf32>
  gf.yield %0 : tensor<32768xf32>
} lift(%m: tensor<32768xf32>) {
  gf.yield %m : tensor<32768xf32>
} combine(%a: tensor<32768xf32>, %b: tensor<32768xf32>) {
  %c = gf_tensor.add %a, %b : (tensor<32768xf32>, tensor<32768xf32>) -> tensor<32768xf32>
  gf.yield %c : tensor<32768xf32>
} finalize(%s: tensor<32768xf32>) {
  gf.yield %s : tensor<32768xf32>
}

func.func @f(%n: index, %i: tensor<?xi32>, %x: tensor<?x32768xf32>) -> tensor<?x32768xf32> {
  %g = gf.relation %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  // expected-error @+1 {{256 values of 32768 elements at once}}
  %0 = gf.apply %g src(%x) {reducer = @sum, gf.forced = {tile = 256}} : (!gf.relation, tensor<?x32768xf32>) -> tensor<?x32768xf32> edge(%s: tensor<32768xf32>) {
    gf.yield %s : tensor<32768xf32>
  }
  return %0 : tensor<?x32768xf32>
}

// -----

gf.reducer private @sum {commutative} identity {
  %0 = gf_tensor.constant {value = dense<0.0> : tensor<8xf32>} : () -> tensor<8xf32>
  gf.yield %0 : tensor<8xf32>
} lift(%m: tensor<8xf32>) {
  gf.yield %m : tensor<8xf32>
} combine(%a: tensor<8xf32>, %b: tensor<8xf32>) {
  %c = gf_tensor.add %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  gf.yield %c : tensor<8xf32>
} finalize(%s: tensor<8xf32>) {
  gf.yield %s : tensor<8xf32>
}

func.func @f(%n: index, %i: tensor<?xi32>, %x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %g = gf.relation %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  // expected-error @+1 {{must be a dictionary of some fields}}
  %0 = gf.apply %g src(%x) {reducer = @sum, gf.forced = {tiles = 8}} : (!gf.relation, tensor<?x8xf32>) -> tensor<?x8xf32> edge(%s: tensor<8xf32>) {
    gf.yield %s : tensor<8xf32>
  }
  return %0 : tensor<?x8xf32>
}
