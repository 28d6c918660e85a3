func.func @f(%x: i32, %y: i32, %f: f32) -> (i32, i32, i32, i32, i32, f32, f32, vector<2xi32>) {
  %c3 = arith.constant 3 : i32
  %c200 = arith.constant -200 : i32
  %twice = arith.addi %x, %x : i32
  %shifted = arith.shrui %c200, %c3 : i32
  %inner = arith.addi %y, %c3 overflow<nsw> : i32
  %sum = arith.addi %inner, %c200 overflow<nsw> : i32
  %difference = arith.subi %x, %y : i32
  %back = arith.addi %difference, %y : i32
  %product = arith.muli %x, %y : i32
  %half = arith.constant 0.5 : f32
  %tenth = arith.constant 0.1 : f32
  %folded = arith.addf %half, %tenth : f32
  %negated = arith.negf %f : f32
  %again = arith.negf %negated : f32
  %a = arith.constant dense<[1, 6]> : vector<2xi32>
  %b = arith.constant dense<3> : vector<2xi32>
  %xor = arith.xori %a, %b : vector<2xi32>
  return %twice, %shifted, %sum, %back, %product, %folded, %again, %xor : i32, i32, i32, i32, i32, f32, f32, vector<2xi32>
}
