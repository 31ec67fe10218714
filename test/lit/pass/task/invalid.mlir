// RUN: %opt %s --split-input-file --verify-diagnostics %passes(gf-plan-device-tasks)

// expected-error @+1 {{must have a single block to be planned}}
func.func @f(%x: memref<?xf32>) {
  cf.br ^end
^end:
  return
}

// -----

// expected-error @+1 {{which no instance can hold}}
func.func @f(%x: memref<?x?xf32>) {
  return
}

// -----

func.func @f(%x: memref<?xf32>) {
  // expected-error @+1 {{gives a value that no instance can hold}}
  %0 = memref.alloc() : memref<4xi16>
  return
}

// -----

func.func @f(%x: memref<?xf32>, %i: index) {
  // expected-error @+1 {{cannot be planned as a task}}
  %0 = memref.load %x[%i] : memref<?xf32>
  return
}

// -----

func.func @f(%x: memref<?xf32>, %c: i1) {
  // expected-error @+1 {{cannot be planned as a task}}
  scf.if %c {
    memref.dealloc %x : memref<?xf32>
  }
  return
}

// -----

func.func @f(%n: index) -> memref<?xf32> {
  %0 = memref.alloc(%n) : memref<?xf32>
  memref.dealloc %0 : memref<?xf32>
  // expected-error @+1 {{uses a buffer that has been freed}}
  return %0 : memref<?xf32>
}

// -----

func.func @f(%x: memref<?xf32>) {
  // expected-error @+1 {{calls a function that is to become a plan}}
  call @f(%x) : (memref<?xf32>) -> ()
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>) {
  scf.for %i = %n to %n step %n {
    // expected-error @+1 {{writes a buffer from outside its loop, which must carry it}}
    gf_kernel.launch %n outputs(%x) : index, memref<?xf32> row(%row: index, %out: memref<?xf32>) {
      gf_kernel.yield
    }
  }
  return
}

// -----

func.func @f(%x: memref<?xf32>, %y: !gf_storage.instance<memref<?xf32>, "host">) {
  // expected-error @+1 {{is part of a plan already, in a function that still has buffers}}
  gf_storage.release %y : !gf_storage.instance<memref<?xf32>, "host">
  return
}

// -----

func.func private @kernel(%n: index) {
  gf_kernel.launch %n : index row(%row: index) {
    gf_kernel.yield
  }
  return
}

func.func @planned(%n: index) -> !gf_storage.event {
  // expected-error @+1 {{calls a function that is to become a plan}}
  %0 = gf_task.launch sizes(%n) {callee = @kernel} : (index) -> !gf_storage.event
  return %0 : !gf_storage.event
}

// -----

func.func @f(%x: memref<?xf32>) {
  // expected-error @+1 {{calls a function that is to become a plan}}
  %0 = constant @f : (memref<?xf32>) -> ()
  return
}
