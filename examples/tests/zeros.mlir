func.func @zero(%x: i32) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  // expect: add_zero
  %a = arith.addi %x, %zero : i32
  // expect: none
  %b = arith.addi %x, %x : i32
  return %a, %b : i32, i32
}
