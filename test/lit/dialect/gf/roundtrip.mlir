// RUN: %opt %s | %opt | FileCheck %s
// RUN: %opt %s --emit-bytecode | %opt | FileCheck %s
// RUN: %opt %s --mlir-print-op-generic | %opt | FileCheck %s

// CHECK: gf.reducer private @sum {commutative} identity {
// CHECK: } lift(%{{.*}}: tensor<f32>) {
// CHECK: } combine(%{{.*}}: tensor<f32>, %{{.*}}: tensor<f32>) {
// CHECK: } finalize(%{{.*}}: tensor<f32>) {
// CHECK-NEXT: gf.yield %{{.*}} : tensor<f32>
gf.reducer private @sum {commutative} identity {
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

// CHECK: gf.reducer private @last identity(%{{.*}}: tensor<f32>) {
gf.reducer private @last identity(%p: tensor<f32>) {
  gf.yield %p : tensor<f32>
} lift(%m: tensor<f32>, %p: tensor<f32>) {
  gf.yield %m : tensor<f32>
} combine(%a: tensor<f32>, %b: tensor<f32>, %p: tensor<f32>) {
  gf.yield %b : tensor<f32>
} finalize(%s: tensor<f32>, %p: tensor<f32>) {
  gf.yield %s : tensor<f32>
}

func.func @f(%n: index, %i: tensor<?xi32>, %x: tensor<?xf32>, %p: tensor<f32>) {
  // CHECK: gf.relation %arg0, %arg1, %arg1 : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.relation %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  // CHECK: gf.relation %arg0, %arg1, %arg1, %arg1 :
  %1 = gf.relation %n, %i, %i, %i : (index, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  // CHECK: gf.apply %0 src(%arg2) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(
  %2 = gf.apply %0 src(%x) {reducer = @sum} : (!gf.relation, tensor<?xf32>) -> tensor<?xf32> edge(%s: tensor<f32>) {
    gf.yield %s : tensor<f32>
  }
  // CHECK: gf.apply %1 dst(%arg2) edges(%arg2) params(%arg3) reducer_params(%arg3) {label = "all", reducer = @last}
  // CHECK: } node(
  %3:2 = gf.apply %1 dst(%x) edges(%x) params(%p) reducer_params(%p) {label = "all", reducer = @last}
      : (!gf.relation, tensor<?xf32>, tensor<?xf32>, tensor<f32>, tensor<f32>) -> (tensor<?xf32>, tensor<?xf32>)
      edge(%d: tensor<f32>, %e: tensor<f32>, %q: tensor<f32>) {
    gf.yield %e : tensor<f32>
  } node(%d: tensor<f32>, %total: tensor<f32>, %q: tensor<f32>) {
    gf.yield %d, %total : tensor<f32>, tensor<f32>
  }
  return
}
