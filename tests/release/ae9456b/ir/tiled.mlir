// Data-tiled matmuls: the first for gfx942, the second for gfx950.
func.func @f16(%any: index) -> tensor<16x4x2x4x8x4x4x16x4xf32> {
  %t0 = tensor.empty() : tensor<16x8x2x8x4x16x4xf16>
  %t1 = tensor.empty() : tensor<4x8x4x4x4x16x4xf16>
  %t2 = tensor.empty() : tensor<16x4x2x4x8x4x4x16x4xf32>
  %result = iree_codegen.inner_tiled ins(%t0, %t1) outs(%t2) <indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>], kind = #iree_gpu.data_tiled_mma_layout<intrinsic = MFMA_F32_16x16x16_F16, intrinsics_m = 8, subgroups_m = 2, intrinsics_n = 4, subgroups_n = 4>, semantics = #iree_gpu.mma_semantics<distributed = false, opaque = false>>  : tensor<16x8x2x8x4x16x4xf16>, tensor<4x8x4x4x4x16x4xf16> into tensor<16x4x2x4x8x4x4x16x4xf32>
  return %result : tensor<16x4x2x4x8x4x4x16x4xf32>
}
func.func @f4(%any: index) -> tensor<16x4x2x2x4x8x4x16x4xf32> {
  %t0 = tensor.empty() : tensor<16x8x1x2x4x2x4x16x32xf4E2M1FN>
  %t1 = tensor.empty() : tensor<4x8x1x2x8x2x4x16x32xf4E2M1FN>
  %t2 = tensor.empty() : tensor<16x8x2x4x16x4x2xf8E8M0FNU>
  %t3 = tensor.empty() : tensor<4x8x2x4x16x8x2xf8E8M0FNU>
  %t4 = tensor.empty() : tensor<16x4x2x2x4x8x4x16x4xf32>
  %result = iree_codegen.inner_tiled ins(%t0, %t1, %t2, %t3) outs(%t4) <indexing_maps = [affine_map<(m, n, k, b) -> (m, k, b)>, affine_map<(m, n, k, b) -> (n, k, b)>, affine_map<(m, n, k, b) -> (m, k)>, affine_map<(m, n, k, b) -> (n, k)>, affine_map<(m, n, k, b) -> (m, n)>], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>, #linalg.iterator_type<reduction>], kind = #iree_gpu.data_tiled_scaled_mma_layout<intrinsic = MFMA_SCALE_F32_16x16x128_B32, lhs_elem_type = f4E2M1FN, rhs_elem_type = f4E2M1FN, acc_elem_type = f32, intrinsics_m = 4, subgroups_m = 2, intrinsics_n = 8, subgroups_n = 2, intrinsics_k = 2, operands_interleaving_intrinsics_m = [2], operands_interleaving_intrinsics_n = [3], operands_interleaving_intrinsics_k = [2, 3]>, semantics = #iree_gpu.mma_semantics<distributed = false, opaque = false>>  : tensor<16x8x1x2x4x2x4x16x32xf4E2M1FN>, tensor<4x8x1x2x8x2x4x16x32xf4E2M1FN>, tensor<16x8x2x4x16x4x2xf8E8M0FNU>, tensor<4x8x2x4x16x8x2xf8E8M0FNU> into tensor<16x4x2x2x4x8x4x16x4xf32>
  return %result : tensor<16x4x2x2x4x8x4x16x4xf32>
}
