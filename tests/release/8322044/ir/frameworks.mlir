func.func @f(%x: tensor<2x3x4xf32>) -> (tensor<f32>, tensor<4x3x2xf32>, tensor<2x3x4xf32>) {
  %factor = stablehlo.constant dense<0.797884583> : tensor<f32>
  %once = stablehlo.transpose %x, dims = [1, 2, 0] : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
  %twice = stablehlo.transpose %once, dims = [1, 0, 2] : (tensor<3x4x2xf32>) -> tensor<4x3x2xf32>
  %gate = stablehlo.logistic %x : tensor<2x3x4xf32>
  %silu = stablehlo.multiply %x, %gate : tensor<2x3x4xf32>
  return %factor, %twice, %silu : tensor<f32>, tensor<4x3x2xf32>, tensor<2x3x4xf32>
}
func.func @g(%x: !torch.vtensor<[8,64],f16>, %w: !torch.vtensor<[256,64],f16>, %b: !torch.vtensor<[256],f16>) -> !torch.vtensor<[8,256],f16> {
  %linear = torch.aten.linear %x, %w, %b : !torch.vtensor<[8,64],f16>, !torch.vtensor<[256,64],f16>, !torch.vtensor<[256],f16> -> !torch.vtensor<[8,256],f16>
  %silu = torch.aten.silu %linear : !torch.vtensor<[8,256],f16> -> !torch.vtensor<[8,256],f16>
  return %silu : !torch.vtensor<[8,256],f16>
}
