func.func @f(%eight: tensor<8xf32>, %three: tensor<3xf32>, %x: i32) -> i64 {
  "toy.tile"(%eight) : (tensor<8xf32>) -> ()
  "toy.tile"(%three) : (tensor<3xf32>) -> ()
  "toy.pair"(%x, %x) : (i32, i32) -> ()
  %long = "toy.cast"(%x) : (i32) -> i64
  return %long : i64
}
