// RUN: %opt %s %passes(cse,canonicalize) | FileCheck %s

!host = !gf_storage.instance<memref<?xf32>, "host">
!device = !gf_storage.instance<memref<?xf32>, "device">

// An unused instance goes. The others stay apart, and so do the writes to them.
// CHECK-LABEL: @f
// CHECK-COUNT-2: = gf_storage.instance
// CHECK-NOT: = gf_storage.instance
// CHECK-COUNT-2: gf_storage.transfer
func.func @f(%n: index, %h: !host) {
  %a = gf_storage.instance %n : (index) -> !device
  %b = gf_storage.instance %n : (index) -> !device
  %unused = gf_storage.instance %n : (index) -> !device
  %0 = gf_storage.transfer %h, %a : (!host, !device) -> !gf_storage.event
  %1 = gf_storage.transfer %h, %b : (!host, !device) -> !gf_storage.event
  return
}
