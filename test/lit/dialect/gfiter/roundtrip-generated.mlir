// RUN: %opt %s | %opt | FileCheck %s
// RUN: %opt %s --emit-bytecode | %opt | FileCheck %s
// RUN: %opt %s --mlir-print-op-generic | %opt | FileCheck %s

func.func @f(%n: index, %i: tensor<?xi32>, %cutoff: tensor<f32>, %points: tensor<?x3xf32>, %runs: tensor<?x4xi32>, %x: tensor<?xf32>) {
  // CHECK: gf_iter.ranges %arg0, %arg1, %arg1 : (index, tensor<?xi32>, tensor<?xi32>) -> !gf_iter.space
  %0 = gf_iter.ranges %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf_iter.space
  // CHECK: gf_iter.ranges %arg0, %arg1, %arg1, %arg1 :
  %1 = gf_iter.ranges %n, %i, %i, %i : (index, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> !gf_iter.space
  // CHECK: gf_iter.stencil %arg1, %arg1, %arg1, %arg1, %arg1 :
  %2 = gf_iter.stencil %i, %i, %i, %i, %i : (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> !gf_iter.space
  // CHECK: gf_iter.ranked %arg0, %arg0, %arg1 :
  %3 = gf_iter.ranked %n, %n, %i : (index, index, tensor<?xi32>) -> !gf_iter.space
  // CHECK: gf_iter.neighbourhoods %arg0, %arg2, %arg1, %arg1, %arg1, %arg1, %arg3, %arg1, %arg4, %arg5 :
  %4 = gf_iter.neighbourhoods %n, %cutoff, %i, %i, %i, %i, %points, %i, %runs, %x
      : (index, tensor<f32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?x3xf32>, tensor<?xi32>, tensor<?x4xi32>, tensor<?xf32>) -> !gf_iter.space
  // CHECK: gf_iter.neighbourhoods %{{.*}}, %arg4, %arg5, %arg3, %arg1 :
  %5 = gf_iter.neighbourhoods %n, %cutoff, %i, %i, %i, %i, %points, %i, %runs, %x, %points, %i
      : (index, tensor<f32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?x3xf32>, tensor<?xi32>, tensor<?x4xi32>, tensor<?xf32>, tensor<?x3xf32>, tensor<?xi32>) -> !gf_iter.space
  %out = gf_iter.traverse %5 : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    %total = gf_iter.reduce %cutoff {commutative} : (tensor<f32>) -> tensor<f32> edge(%source: index, %edge: index) {
      // CHECK: %[[TAG:.*]] = gf_iter.tag %{{.*}} : (index) -> index
      %tag = gf_iter.tag %edge : (index) -> index
      // CHECK: gf_iter.gather %arg5, %[[TAG]]
      %m = gf_iter.gather %x, %tag : (tensor<?xf32>, index) -> tensor<f32>
      gf_iter.yield %cutoff : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_iter.yield %b : tensor<f32>
    }
    gf_iter.yield %total : tensor<f32>
  }
  %listed = gf_iter.traverse %0 : (!gf_iter.space) -> tensor<?xf32> row(%row: index) {
    %total = gf_iter.reduce %cutoff {commutative} : (tensor<f32>) -> tensor<f32> edge(%source: index, %edge: index) {
      // CHECK: gf_iter.tag %{{.*}}, %arg1 : (index, tensor<?xi32>) -> index
      %tag = gf_iter.tag %edge, %i : (index, tensor<?xi32>) -> index
      gf_iter.yield %cutoff : tensor<f32>
    } combine(%a: tensor<f32>, %b: tensor<f32>) {
      gf_iter.yield %b : tensor<f32>
    }
    gf_iter.yield %total : tensor<f32>
  }
  return
}
