func.func @f(%a: i32, %b: i32, %c: i32) {
  %0 = arith.muli %a, %b : i32
  %1 = arith.addi %0, %c : i32
  %2 = arith.addi %1, %c : i32
  %3 = "toy.twice"(%2, %b) : (i32, i32) -> i32
  "toy.use"(%3) : (i32) -> ()
  return
}
