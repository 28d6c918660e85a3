func.func @f(%t: tensor<2x4xf32>, %m: memref<4xf32>, %v: f32, %n: index, %x: i32) -> (tensor<2x4xf32>, i32) {
  %e = linalg.map { math.exp } ins(%t : tensor<2x4xf32>) outs(%t : tensor<2x4xf32>)
  %r = linalg.map ins(%e : tensor<2x4xf32>) outs(%t : tensor<2x4xf32>) (%a: f32, %o: f32) {
    %b = arith.negf %a : f32
    linalg.yield %b : f32
  }
  scf.for %i = %n to %n step %n {
    memref.store %v, %m[%i] : memref<4xf32>
  }
  %c = arith.constant 3 : i32
  %p = arith.muli %x, %x : i32
  %s = arith.addi %c, %p : i32
  return %r, %s : tensor<2x4xf32>, i32
}
