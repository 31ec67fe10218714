// RUN: %opt %s %passes(cse,canonicalize,symbol-dce) | FileCheck %s --implicit-check-not=@uncalled

!host = !gf_storage.instance<memref<?xf32>, "host">

// CHECK: func.func private @work
func.func private @work(memref<?xf32>)
func.func private @uncalled(memref<?xf32>)

// CHECK-LABEL: @writes_stay
// CHECK-COUNT-2: gf_task.launch
func.func @writes_stay(%a: !host) {
  %0 = gf_task.launch writes(%a) {callee = @work} : (!host) -> !gf_storage.event
  %1 = gf_task.launch writes(%a) {callee = @work} : (!host) -> !gf_storage.event
  return
}

// A join drops repeated events, and those that have happened.
// CHECK-LABEL: @joins
// CHECK-NEXT: %[[NOW:.*]] = gf_task.event
// CHECK-NEXT: %[[BOTH:.*]] = gf_task.join %arg0, %arg1 :
// CHECK-NEXT: return %[[NOW]], %arg0, %[[BOTH]]
func.func @joins(%a: !gf_storage.event, %b: !gf_storage.event) -> (!gf_storage.event, !gf_storage.event, !gf_storage.event) {
  %now = gf_task.event : () -> !gf_storage.event
  %0 = gf_task.join %now, %now : (!gf_storage.event, !gf_storage.event) -> !gf_storage.event
  %1 = gf_task.join %now, %a : (!gf_storage.event, !gf_storage.event) -> !gf_storage.event
  %2 = gf_task.join %a, %b, %a : (!gf_storage.event, !gf_storage.event, !gf_storage.event) -> !gf_storage.event
  return %0, %1, %2 : !gf_storage.event, !gf_storage.event, !gf_storage.event
}
