func.func @f(%t: tensor<4xf32>, %n: index, %v: f32) {
  %a = toy.add %t, %t round zero {label = "x"} : tensor<4xf32>
  %c = toy.cut %a[%n, %n] fill %v steps [1, 2] : tensor<4xf32>
  %l = toy.loop (%a : tensor<4xf32>) {
    toy.end
  }
  return
}
