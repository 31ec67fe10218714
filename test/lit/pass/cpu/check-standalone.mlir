// RUN: %opt %s %passes(gf-lower-to-llvm) --split-input-file --verify-diagnostics

func.func private @kernel() {
  return
}

func.func @task() {
  // expected-error @+1 {{'gf_task.launch' op cannot be lowered to llvm: only Graphfold's runtime has tasks, stacks and services}}
  %done = gf_task.launch {callee = @kernel} : () -> !gf_storage.event
  %instance = gf_storage.instance : () -> !gf_storage.instance<memref<f32>, "host">
  gf_storage.release %instance, %done : !gf_storage.instance<memref<f32>, "host">, !gf_storage.event
  return
}

// -----

func.func @service(%flag: tensor<i1>) {
  // expected-error @+1 {{'gf.require' op cannot be lowered to llvm}}
  gf.require %flag {service = "require"} : tensor<i1>
  return
}
