// Loads of elements that are wider than, as wide as and narrower than a byte.
func.func @f0(%m: memref<64x64xi16, 1>, %i: index) -> vector<8xi16> {
  %v = amdgpu.global_transpose_load %m[%i, %i] : memref<64x64xi16, 1> -> vector<8xi16>
  return %v : vector<8xi16>
}
func.func @f1(%m: memref<64x64xi4, 3>, %i: index) -> vector<16xi4> {
  %v = amdgpu.transpose_load %m[%i, %i] : memref<64x64xi4, 3> -> vector<16xi4>
  return %v : vector<16xi4>
}
func.func @f2(%m: memref<?x32xi8, strided<[64, 1], offset: 16>, #gpu.address_space<workgroup>>, %i: index) -> vector<8xi8> {
  %v = amdgpu.transpose_load %m[%i, %i] : memref<?x32xi8, strided<[64, 1], offset: 16>, #gpu.address_space<workgroup>> -> vector<8xi8>
  return %v : vector<8xi8>
}
