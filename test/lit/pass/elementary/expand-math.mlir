// RUN: %opt %s %passes(gf-expand-math) | FileCheck %s

// CHECK-LABEL: @expanded
// CHECK-NOT: math.{{exp|log|tanh|erf}}
// CHECK: return
func.func @expanded(%v: vector<8xf32>, %s: f64) {
  %exp = math.exp %v : vector<8xf32>
  %expm1 = math.expm1 %v : vector<8xf32>
  %log = math.log %v : vector<8xf32>
  %log1p = math.log1p %v : vector<8xf32>
  %tanh = math.tanh %v : vector<8xf32>
  %erf = math.erf %v : vector<8xf32>
  %erfc = math.erfc %v : vector<8xf32>
  %exp64 = math.exp %s : f64
  %expm164 = math.expm1 %s : f64
  %log64 = math.log %s : f64
  %log1p64 = math.log1p %s : f64
  %tanh64 = math.tanh %s : f64
  return
}

// CHECK-LABEL: @left_alone
func.func @left_alone(%d: f64, %h: f16, %t: tensor<4xf32>, %m: vector<2x2xf32>, %s: vector<[4]xf32>, %z: vector<f32>) {
  // CHECK-NEXT: math.erf
  %0 = math.erf %d : f64
  // CHECK-NEXT: math.sin
  %1 = math.sin %d : f64
  // CHECK-NEXT: math.exp
  %2 = math.exp %h : f16
  // CHECK-NEXT: math.exp
  %3 = math.exp %t : tensor<4xf32>
  // CHECK-NEXT: math.exp
  %4 = math.exp %m : vector<2x2xf32>
  // CHECK-NEXT: math.exp
  %5 = math.exp %s : vector<[4]xf32>
  // CHECK-NEXT: math.exp
  %6 = math.exp %z : vector<f32>
  return
}
