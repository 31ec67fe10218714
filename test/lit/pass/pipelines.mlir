// RUN: %opt %s %passes(gf-lower-to-iter) | tee %t.iter | FileCheck %s --check-prefix=ITER
// RUN: %opt %s %passes(gf-lower-to-kernel{vector-bits=128}) | tee %t.kernel | FileCheck %s --check-prefix=KERNEL
// RUN: %opt %s %passes(gf-lower-to-cpu) | tee %t.cpu | FileCheck %s --check-prefix=CPU --implicit-check-not=math.exp
// RUN: %opt %s %passes(gf-lower-to-llvm) | tee %t.llvm | mlir-translate --mlir-to-llvmir | FileCheck %s --check-prefix=LLVM

// A pipeline starts from any earlier stage, or from its own.
// RUN: for stage in iter kernel cpu llvm; do \
// RUN:   %opt %t.$stage %passes(gf-lower-to-llvm) | mlir-translate --mlir-to-llvmir \
// RUN:     | FileCheck %s --check-prefix=LLVM || exit 1; \
// RUN: done

// The passes need no clean-up between them.
// RUN: %opt %s %passes(gf-lower-domain-to-iter,gf-lower-iter-to-kernel,gf-select-kernel-schedule,gf-lower-tensor-to-cpu) \
// RUN:   | FileCheck %s --check-prefix=CPU

// ITER-NOT: gf.
// ITER: gf_iter.traverse
// ITER-NOT: gf.

// KERNEL-NOT: gf_iter
// KERNEL: gf_kernel.launch {{.*}} lanes = 4 :

// CPU: func.func @main_kernel0
// CPU: vector.load
// CPU: call @main_kernel0

// LLVM: define void @main_kernel0_packed(ptr
// LLVM: <{{[0-9]+}} x float>

gf.reducer private @sum {commutative} identity {
  %zero = gf_tensor.constant {value = dense<0.0> : tensor<16xf32>} : () -> tensor<16xf32>
  gf.yield %zero : tensor<16xf32>
} lift(%m: tensor<16xf32>) {
  gf.yield %m : tensor<16xf32>
} combine(%a: tensor<16xf32>, %b: tensor<16xf32>) {
  %c = gf_tensor.add %a, %b : (tensor<16xf32>, tensor<16xf32>) -> tensor<16xf32>
  gf.yield %c : tensor<16xf32>
} finalize(%s: tensor<16xf32>) {
  gf.yield %s : tensor<16xf32>
}

func.func @main(%n: index, %offsets: tensor<?xi32>, %sources: tensor<?xi32>, %x: tensor<?x16xf32>) -> tensor<?x16xf32> {
  %g = gf.relation %n, %offsets, %sources : (index, tensor<?xi32>, tensor<?xi32>) -> !gf.relation
  %0 = gf.apply %g src(%x) {reducer = @sum} : (!gf.relation, tensor<?x16xf32>) -> tensor<?x16xf32> edge(%s: tensor<16xf32>) {
    %m = gf_tensor.exp %s : (tensor<16xf32>) -> tensor<16xf32>
    gf.yield %m : tensor<16xf32>
  }
  return %0 : tensor<?x16xf32>
}
