func.func @f(%image: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %soft = pixel.blur %image by 2 : tensor<8x8xf32>
  %detail = pixel.sub %image, %soft : tensor<8x8xf32>
  %twice = toy.add %detail, %detail round zero : tensor<8x8xf32>
  return %twice : tensor<8x8xf32>
}
