func.func @f(%x: i8, %y: i8) -> i8 {
  %sum = arith.addi %x, %y : i8
  %back = arith.subi %sum, %y : i8
  return %back : i8
}
