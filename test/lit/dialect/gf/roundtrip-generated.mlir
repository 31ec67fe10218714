// RUN: %opt %s | %opt | FileCheck %s
// RUN: %opt %s --emit-bytecode | %opt | FileCheck %s
// RUN: %opt %s --mlir-print-op-generic | %opt | FileCheck %s

func.func @f(%n: index, %i: tensor<?xi32>, %cutoff: tensor<f32>, %points: tensor<?x3xf32>, %runs: tensor<?x4xi32>, %x: tensor<?xf32>) {
  // CHECK: gf.ranges %arg0, %arg1, %arg1 : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.ranges %n, %i, %i : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  // CHECK: gf.ranges %arg0, %arg1, %arg1, %arg1 :
  %1 = gf.ranges %n, %i, %i, %i : (index, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  // CHECK: gf.stencil %arg1, %arg1, %arg1, %arg1, %arg1 :
  %2 = gf.stencil %i, %i, %i, %i, %i : (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  // CHECK: gf.ranked %arg0, %arg0, %arg1 :
  %3 = gf.ranked %n, %n, %i : (index, index, tensor<?xi32>) -> !gf.relation
  // CHECK: gf.radius %arg0, %arg2, %arg1, %arg1, %arg1, %arg1, %arg3, %arg1, %arg4, %arg5 :
  %4 = gf.radius %n, %cutoff, %i, %i, %i, %i, %points, %i, %runs, %x
      : (index, tensor<f32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?x3xf32>, tensor<?xi32>, tensor<?x4xi32>, tensor<?xf32>) -> !gf.relation
  // CHECK: gf.radius %{{.*}}, %arg4, %arg5, %arg3, %arg1 :
  %5 = gf.radius %n, %cutoff, %i, %i, %i, %i, %points, %i, %runs, %x, %points, %i
      : (index, tensor<f32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?x3xf32>, tensor<?xi32>, tensor<?x4xi32>, tensor<?xf32>, tensor<?x3xf32>, tensor<?xi32>) -> !gf.relation
  // CHECK: gf.tagged %arg5 : (tensor<?xf32>) -> tensor<?xf32>
  %6 = gf.tagged %x : (tensor<?xf32>) -> tensor<?xf32>
  // CHECK: gf.tagged %arg3, %arg1 :
  %7 = gf.tagged %points, %i : (tensor<?x3xf32>, tensor<?xi32>) -> tensor<?x3xf32>
  return
}
