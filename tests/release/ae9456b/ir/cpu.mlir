// IREE has bitcode for the first intrinsic only.
func.func @bf16(%any: index) -> tensor<16x4x1x16xf32> attributes {hal.executable.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {llvm_ukernels = "inner_tiled", native_vector_size = 64 : i64,
      cpu_features = "+avx512f,+avx512bf16,+avx512vnni", target_triple = "x86_64-unknown-unknown-eabi-elf",
      iree_codegen.ukernel_provider = #iree_cpu.ukernel_provider}>} {
  %t0 = tensor.empty() : tensor<16x8x1x2xbf16>
  %t1 = tensor.empty() : tensor<4x8x16x2xbf16>
  %t2 = tensor.empty() : tensor<16x4x1x16xf32>
  %result = iree_codegen.inner_tiled ins(%t0, %t1) outs(%t2) <indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>], kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX512BF16_1x16x2_F32_BF16>, semantics = #iree_cpu.mma_semantics<>>  : tensor<16x8x1x2xbf16>, tensor<4x8x16x2xbf16> into tensor<16x4x1x16xf32>
  return %result : tensor<16x4x1x16xf32>
}
func.func @f32(%any: index) -> tensor<16x4x1x16xf32> attributes {hal.executable.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {llvm_ukernels = "inner_tiled", native_vector_size = 64 : i64,
      cpu_features = "+avx512f,+avx512bf16,+avx512vnni", target_triple = "x86_64-unknown-unknown-eabi-elf",
      iree_codegen.ukernel_provider = #iree_cpu.ukernel_provider}>} {
  %t0 = tensor.empty() : tensor<16x8x1x1xf32>
  %t1 = tensor.empty() : tensor<4x8x16x1xf32>
  %t2 = tensor.empty() : tensor<16x4x1x16xf32>
  %result = iree_codegen.inner_tiled ins(%t0, %t1) outs(%t2) <indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>], kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX512_1x16x1_F32_F32>, semantics = #iree_cpu.mma_semantics<>>  : tensor<16x8x1x1xf32>, tensor<4x8x16x1xf32> into tensor<16x4x1x16xf32>
  return %result : tensor<16x4x1x16xf32>
}
