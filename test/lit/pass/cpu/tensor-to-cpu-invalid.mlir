// RUN: %opt %s %passes(gf-lower-tensor-to-cpu) --split-input-file --verify-diagnostics

func.func @f(%n: index) {
  // expected-error @+1 {{has no schedule; run gf-select-kernel-schedule first}}
  gf_kernel.launch %n : index row(%row: index) {
    gf_kernel.yield
  }
  return
}

// -----

%n = arith.constant 1 : index
// expected-error @+1 {{must be in a func.func to be lowered}}
gf_kernel.launch %n {
  schedule = #gf_kernel.schedule<{axis = "features", lanes = 4, unroll = 2, tile = 0, prefetch = 0, block = 0, stream = 0, work = 1}>
} : index row(%row: index) {
  gf_kernel.yield
}
