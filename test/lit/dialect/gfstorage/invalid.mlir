// RUN: %opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{an instance has a buffer type and the name of a space}}
func.func private @f(!gf_storage.instance<"host">)

// -----

// expected-error @+1 {{is not a buffer that kernels take}}
func.func private @f(!gf_storage.instance<tensor<?xf32>, "host">)

// -----

// expected-error @+1 {{it must be host, device or disk}}
func.func private @f(!gf_storage.instance<memref<?xf32>, "tape">)

// -----

!host = !gf_storage.instance<memref<?xf32>, "host">
func.func @f() {
  // expected-error @+1 {{needs a count of rows if, and only if, that is dynamic in its type}}
  %0 = gf_storage.instance : () -> !host
  return
}

// -----

!host = !gf_storage.instance<memref<?xf32>, "host">
!wide = !gf_storage.instance<memref<?x4xf32>, "device">
func.func @f(%a: !host, %b: !wide) {
  // expected-error @+1 {{copies memref<?xf32> into memref<?x4xf32>}}
  %0 = gf_storage.transfer %a, %b : (!host, !wide) -> !gf_storage.event
  return
}

// -----

!host = !gf_storage.instance<memref<?xf32>, "host">
func.func @f(%a: !host, %b: !host) {
  // expected-error @+1 {{has both ends in the space "host"}}
  %0 = gf_storage.transfer %a, %b : (!host, !host) -> !gf_storage.event
  return
}
