func.func @conv(%x: tensor<1x64x10x10xf16>, %w: tensor<8x64x3x3xf16>, %acc: tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32> {
  %r = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x64x10x10xf16>, tensor<8x64x3x3xf16>) outs(%acc : tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32>
  return %r : tensor<1x8x8x8xf32>
}
func.func @grouped(%x: tensor<1x2x16x10x10xf16>, %w: tensor<2x4x16x3x3xf16>, %acc: tensor<1x2x4x8x8xf32>) -> tensor<1x2x4x8x8xf32> {
  %r = linalg.conv_2d_ngchw_gfchw ins(%x, %w : tensor<1x2x16x10x10xf16>, tensor<2x4x16x3x3xf16>) outs(%acc : tensor<1x2x4x8x8xf32>) -> tensor<1x2x4x8x8xf32>
  return %r : tensor<1x2x4x8x8xf32>
}
func.func @attention(%q: !torch.vtensor<[1,2,8,64],f16>) -> !torch.vtensor<[1,2,8,64],f16> {
  %none = torch.constant.none
  %zero = torch.constant.float 0.0
  %false = torch.constant.bool false
  %r = torch.aten.scaled_dot_product_attention %q, %q, %q, %none, %zero, %false, %none, %false : !torch.vtensor<[1,2,8,64],f16>, !torch.vtensor<[1,2,8,64],f16>, !torch.vtensor<[1,2,8,64],f16>, !torch.none, !torch.float, !torch.bool, !torch.none, !torch.bool -> !torch.vtensor<[1,2,8,64],f16>
  return %r : !torch.vtensor<[1,2,8,64],f16>
}
func.func @dot(%a: tensor<512x4096xf16>, %b: tensor<4096x8xf16>, %acc: tensor<512x8xf32>) -> tensor<512x8xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<512x4096xf16>, tensor<4096x8xf16>) outs(%acc : tensor<512x8xf32>) -> tensor<512x8xf32>
  return %r : tensor<512x8xf32>
}
func.func @tuned(%a: tensor<2048x1280xf16>, %b: tensor<1280x1280xf16>, %acc: tensor<2048x1280xf32>) -> tensor<2048x1280xf32> {
  %r = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>] ins(%a, %b : tensor<2048x1280xf16>, tensor<1280x1280xf16>) outs(%acc : tensor<2048x1280xf32>) -> tensor<2048x1280xf32>
  return %r : tensor<2048x1280xf32>
}
func.func @vetoed(%a: tensor<2048x8192xf16>, %b: tensor<1280x8192xf16>, %acc: tensor<2048x1280xf32>) -> tensor<2048x1280xf32> {
  %r = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>] ins(%a, %b : tensor<2048x8192xf16>, tensor<1280x8192xf16>) outs(%acc : tensor<2048x1280xf32>) -> tensor<2048x1280xf32>
  return %r : tensor<2048x1280xf32>
}
func.func @gate_and_up(%x: tensor<8x4xf16>, %w: tensor<2x4xf16>, %v: tensor<2x4xf16>, %acc: tensor<8x2xf16>) -> (tensor<8x2xf16>, tensor<8x2xf16>) {
  %r:2 = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%x, %w, %v : tensor<8x4xf16>, tensor<2x4xf16>, tensor<2x4xf16>) outs(%acc, %acc : tensor<8x2xf16>, tensor<8x2xf16>) {
  ^bb0(%a: f16, %b: f16, %c: f16, %s: f16, %t: f16):
    %ab = arith.mulf %a, %b : f16
    %ac = arith.mulf %a, %c : f16
    %gate = arith.addf %s, %ab : f16
    %up = arith.addf %t, %ac : f16
    linalg.yield %gate, %up : f16, f16
  } -> (tensor<8x2xf16>, tensor<8x2xf16>)
  return %r#0, %r#1 : tensor<8x2xf16>, tensor<8x2xf16>
}
