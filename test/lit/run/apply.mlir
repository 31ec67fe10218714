// Runs gf.apply with upstream's mlir-runner, on a graph whose row 1 has no edge.
// The program is lowered until it takes buffers, joined to its caller, and lowered the rest of the way.
// RUN: split-file %s %t
// RUN: for bits in 128 256 512; do \
// RUN:   %opt %t/program.mlir --pass-pipeline="builtin.module(gf-lower-to-kernel{vector-bits=$bits})" \
// RUN:     | sed -e '/^module/d' -e '/^}/d' | cat - %t/caller.mlir \
// RUN:     | %opt %passes(gf-lower-to-llvm) | %runner | FileCheck %s || exit 1; \
// RUN: done

//--- program.mlir
gf.reducer private @sum {commutative} identity {
  %zero = gf_tensor.constant {value = dense<0.0> : tensor<3xf32>} : () -> tensor<3xf32>
  gf.yield %zero : tensor<3xf32>
} lift(%m: tensor<3xf32>) {
  gf.yield %m : tensor<3xf32>
} combine(%a: tensor<3xf32>, %b: tensor<3xf32>) {
  %c = gf_tensor.add %a, %b : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  gf.yield %c : tensor<3xf32>
} finalize(%s: tensor<3xf32>) {
  gf.yield %s : tensor<3xf32>
}

gf.reducer private @total {commutative} identity {
  %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %zero : tensor<f32>
} lift(%m: tensor<f32>) {
  gf.yield %m : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>) {
  %c = gf_tensor.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %c : tensor<f32>
} finalize(%s: tensor<f32>) {
  gf.yield %s : tensor<f32>
}

// Associative, but not commutative: the last message that is not zero, and the count of messages.
gf.reducer private @last identity {
  %zero = gf_tensor.constant {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %zero, %zero : tensor<f32>, tensor<f32>
} lift(%m: tensor<f32>) {
  %one = gf_tensor.constant {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  gf.yield %m, %one : tensor<f32>, tensor<f32>
} combine(%a: tensor<f32>, %i: tensor<f32>, %b: tensor<f32>, %j: tensor<f32>) {
  %set = gf_tensor.cast %b : (tensor<f32>) -> tensor<i1>
  %last = gf_tensor.where %set, %b, %a : (tensor<i1>, tensor<f32>, tensor<f32>) -> tensor<f32>
  %count = gf_tensor.add %i, %j : (tensor<f32>, tensor<f32>) -> tensor<f32>
  gf.yield %last, %count : tensor<f32>, tensor<f32>
} finalize(%last: tensor<f32>, %count: tensor<f32>) {
  gf.yield %last, %count : tensor<f32>, tensor<f32>
}

func.func @program(%n: index, %offsets: tensor<?xi32>, %sources: tensor<?xi32>, %order: tensor<?xi32>, %x: tensor<?x3xf32>, %w: tensor<?xf32>)
    -> (tensor<?x3xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) {
  %g = gf.relation %n, %offsets, %sources, %order : (index, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %wide = gf.apply %g src(%x) dst(%x) edges(%w) {reducer = @sum}
      : (!gf.relation, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?xf32>) -> tensor<?x3xf32>
      edge(%s: tensor<3xf32>, %d: tensor<3xf32>, %c: tensor<f32>) {
    %m = gf_tensor.mul %c, %s : (tensor<f32>, tensor<3xf32>) -> tensor<3xf32>
    gf.yield %m : tensor<3xf32>
  } node(%d: tensor<3xf32>, %total: tensor<3xf32>) {
    %r = gf_tensor.sub %total, %d : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
    gf.yield %r : tensor<3xf32>
  }

  %two = gf_tensor.constant {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %twos = gf_tensor.broadcast %two, %n : (tensor<f32>, index) -> tensor<?xf32>
  %narrow = gf.apply %g src(%twos) edges(%w) params(%two) {reducer = @total}
      : (!gf.relation, tensor<?xf32>, tensor<?xf32>, tensor<f32>) -> tensor<?xf32>
      edge(%s: tensor<f32>, %c: tensor<f32>, %p: tensor<f32>) {
    %0 = gf_tensor.mul %c, %s : (tensor<f32>, tensor<f32>) -> tensor<f32>
    %m = gf_tensor.add %0, %p : (tensor<f32>, tensor<f32>) -> tensor<f32>
    gf.yield %m : tensor<f32>
  }

  %ordered:2 = gf.apply %g edges(%w) {reducer = @last} : (!gf.relation, tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) edge(%c: tensor<f32>) {
    gf.yield %c : tensor<f32>
  }
  return %wide, %narrow, %ordered#0, %ordered#1 : tensor<?x3xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>
}

//--- caller.mlir
func.func private @printMemrefF32(memref<*xf32>) attributes {llvm.emit_c_interface}
memref.global "private" constant @offsets : memref<4xi32> = dense<[0, 2, 2, 5]>
memref.global "private" constant @sources : memref<5xi32> = dense<[1, 2, 0, 0, 2]>
memref.global "private" constant @order : memref<5xi32> = dense<[4, 3, 2, 1, 0]>
memref.global "private" constant @x : memref<3x3xf32> = dense<[[1., 2., 3.], [4., 5., 6.], [7., 8., 9.]]>
memref.global "private" constant @w : memref<5xf32> = dense<[1., 2., 3., 4., 5.]>

func.func @main() {
  %n = arith.constant 3 : index
  %offsets_data = memref.get_global @offsets : memref<4xi32>
  %offsets = memref.cast %offsets_data : memref<4xi32> to memref<?xi32>
  %sources_data = memref.get_global @sources : memref<5xi32>
  %sources = memref.cast %sources_data : memref<5xi32> to memref<?xi32>
  %order_data = memref.get_global @order : memref<5xi32>
  %order = memref.cast %order_data : memref<5xi32> to memref<?xi32>
  %x_data = memref.get_global @x : memref<3x3xf32>
  %x = memref.cast %x_data : memref<3x3xf32> to memref<?x3xf32>
  %w_data = memref.get_global @w : memref<5xf32>
  %w = memref.cast %w_data : memref<5xf32> to memref<?xf32>
  %out:4 = func.call @program(%n, %offsets, %sources, %order, %x, %w)
      : (index, memref<?xi32>, memref<?xi32>, memref<?xi32>, memref<?x3xf32>, memref<?xf32>) -> (memref<?x3xf32>, memref<?xf32>, memref<?xf32>, memref<?xf32>)

  // CHECK: data =
  // CHECK-NEXT{LITERAL}: [[47, 55, 63],
  // CHECK-NEXT{LITERAL}: [-4, -5, -6],
  // CHECK-NEXT{LITERAL}: [5, 10, 15]]
  %0 = memref.cast %out#0 : memref<?x3xf32> to memref<*xf32>
  func.call @printMemrefF32(%0) : (memref<*xf32>) -> ()

  // CHECK: data =
  // CHECK-NEXT{LITERAL}: [22, 0, 18]
  %1 = memref.cast %out#1 : memref<?xf32> to memref<*xf32>
  func.call @printMemrefF32(%1) : (memref<*xf32>) -> ()

  // CHECK: data =
  // CHECK-NEXT{LITERAL}: [4, 0, 1]
  %2 = memref.cast %out#2 : memref<?xf32> to memref<*xf32>
  func.call @printMemrefF32(%2) : (memref<*xf32>) -> ()

  // CHECK: data =
  // CHECK-NEXT{LITERAL}: [2, 0, 3]
  %3 = memref.cast %out#3 : memref<?xf32> to memref<*xf32>
  func.call @printMemrefF32(%3) : (memref<*xf32>) -> ()
  return
}
