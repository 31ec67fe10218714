// RUN: gf-opt %s --gf-lower-tensor-to-iter --gf-lower-iter-to-kernel --gf-select-kernel-schedule=vector-bits=128 | FileCheck %s
// RUN: gf-opt %s --gf-lower-to-kernel=vector-bits=128 | FileCheck %s
// RUN: not gf-opt %s --gf-absent 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// CHECK: gf_kernel.launch {{.*}} lanes = 4 :
// UNKNOWN: Unknown command line argument '--gf-absent'
func.func @f(%x: tensor<?x64xf32>) -> tensor<?x64xf32> {
  %0 = gf_tensor.neg %x : (tensor<?x64xf32>) -> tensor<?x64xf32>
  return %0 : tensor<?x64xf32>
}
