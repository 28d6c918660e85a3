// One op for each kind of fragment.
gpu.module @kernels {
func.func @f0(%a: !gpu.mma_matrix<16x16xf16, "COp">, %b: !gpu.mma_matrix<16x16xf16, "COp">) -> !gpu.mma_matrix<16x16xf16, "COp"> {
  %c = gpu.subgroup_mma_elementwise maxf %a, %b : (!gpu.mma_matrix<16x16xf16, "COp">, !gpu.mma_matrix<16x16xf16, "COp">) -> !gpu.mma_matrix<16x16xf16, "COp">
  return %c : !gpu.mma_matrix<16x16xf16, "COp">
}
func.func @f1(%a: !gpu.mma_matrix<32x8xf32, "COp">, %b: !gpu.mma_matrix<32x8xf32, "COp">) -> !gpu.mma_matrix<32x8xf32, "COp"> {
  %c = gpu.subgroup_mma_elementwise addf %a, %b : (!gpu.mma_matrix<32x8xf32, "COp">, !gpu.mma_matrix<32x8xf32, "COp">) -> !gpu.mma_matrix<32x8xf32, "COp">
  return %c : !gpu.mma_matrix<32x8xf32, "COp">
}
func.func @f2(%a: !gpu.mma_matrix<16x16xf16, "AOp">) -> !gpu.mma_matrix<16x16xf16, "AOp"> {
  %c = gpu.subgroup_mma_elementwise negatef %a : (!gpu.mma_matrix<16x16xf16, "AOp">) -> !gpu.mma_matrix<16x16xf16, "AOp">
  return %c : !gpu.mma_matrix<16x16xf16, "AOp">
}
}
