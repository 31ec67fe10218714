module {
  toy.reducer private @sum {commutative} identity {
    %0 = toy.constant {value = 0.000000e+00 : f32} : () -> f32
    toy.yield %0 : f32
  } combine(%arg0: f32, %arg1: f32) {
    %0 = toy.mul %arg0, %arg1 {note = 1 : i32, tag = #toy.tag<"x">} : (f32, f32) -> f32
    toy.yield %0 : f32
  }
  toy.table body {
  }
  func.func @f(%arg0: !toy.token, %arg1: !toy.box<f32>, %arg2: f32) -> f32 {
    toy.print()
    %0 = toy.apply %arg0 src(%arg1) dst(%arg2, %arg2) {reducers = [@sum]} : (!toy.token, !toy.box<f32>, f32, f32) -> f32 edge(%arg3: f32) {
      toy.yield %arg3 : f32
    } node {
      toy.yield
    }
    toy.apply %arg0 bias(%0) {reducers = []} : (!toy.token, f32) -> () edge {
      toy.yield
    }
    toy.print %0, %arg1 : f32, !toy.box<f32>
    return %0 : f32
  }
}
