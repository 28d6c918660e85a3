// An op for each pattern of the docs.
#mk = affine_map<(m, n, k) -> (m, k)>
#nk = affine_map<(m, n, k) -> (n, k)>
#mn = affine_map<(m, n, k) -> (m, n)>
func.func @rows_512(%a: tensor<512x256xf16>, %b: tensor<1024x256xf16>, %out: tensor<512x1024xf32>) -> tensor<512x1024xf32> {
  %zero = arith.constant 0.0 : f32
  %acc = linalg.fill ins(%zero : f32) outs(%out : tensor<512x1024xf32>) -> tensor<512x1024xf32>
  %mm = linalg.matmul indexing_maps = [#mk, #nk, #mn]
      ins(%a, %b : tensor<512x256xf16>, tensor<1024x256xf16>) outs(%acc : tensor<512x1024xf32>) -> tensor<512x1024xf32>
  return %mm : tensor<512x1024xf32>
}
func.func @vetoed(%a: tensor<2048x8192xf16>, %b: tensor<1280x8192xf16>, %out: tensor<2048x1280xf32>) -> tensor<2048x1280xf32> {
  %zero = arith.constant 0.0 : f32
  %acc = linalg.fill ins(%zero : f32) outs(%out : tensor<2048x1280xf32>) -> tensor<2048x1280xf32>
  %mm = linalg.matmul indexing_maps = [#mk, #nk, #mn]
      ins(%a, %b : tensor<2048x8192xf16>, tensor<1280x8192xf16>) outs(%acc : tensor<2048x1280xf32>) -> tensor<2048x1280xf32>
  return %mm : tensor<2048x1280xf32>
}
func.func @f16(%a: tensor<8x64xf16>, %b: tensor<64x8xf16>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<8x64xf16>, tensor<64x8xf16>) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
func.func @f32(%a: tensor<?x32xf32>, %b: tensor<32x8xf32>, %c: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<?x32xf32>, tensor<32x8xf32>) outs(%c : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %0 : tensor<?x8xf32>
}
func.func @scalars(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %zero, %x : i32
  %total = "toy.sum"(%same, %y, %x) : (i32, i32, i32) -> i32
  return %total : i32
}
