// Each way to pass operands and flags; which ops are lowered depends on the chip.
func.func @f16(%a: vector<4xf16>, %b: vector<4xf16>, %c: vector<4xf32>) -> vector<4xf32> {
  %d = amdgpu.mfma 16x16x16 %a * %b + %c {} blgp = none : vector<4xf16>, vector<4xf16>, vector<4xf32>
  return %d : vector<4xf32>
}
func.func @permuted(%a: f32, %b: f32, %c: vector<32xf32>) -> vector<32xf32> {
  %d = amdgpu.mfma 32x32x1 %a * %b + %c {cbsz = 1 : i32, abid = 1 : i32, blocks = 2 : i32} blgp = bcast_second_32 : f32, f32, vector<32xf32>
  return %d : vector<32xf32>
}
func.func @bf16(%a: vector<2xbf16>, %b: vector<2xbf16>, %c: vector<4xf32>) -> vector<4xf32> {
  %d = amdgpu.mfma 16x16x8 %a * %b + %c {} blgp = none : vector<2xbf16>, vector<2xbf16>, vector<4xf32>
  return %d : vector<4xf32>
}
func.func @i8(%a: vector<8xi8>, %b: vector<8xi8>, %c: vector<4xi32>) -> vector<4xi32> {
  %d = amdgpu.mfma 16x16x32 %a * %b + %c {} blgp = none : vector<8xi8>, vector<8xi8>, vector<4xi32>
  return %d : vector<4xi32>
}
func.func @xf32(%a: vector<2xf32>, %b: vector<2xf32>, %c: vector<4xf32>) -> vector<4xf32> {
  %d = amdgpu.mfma 16x16x8 %a * %b + %c {reducePrecision} blgp = none : vector<2xf32>, vector<2xf32>, vector<4xf32>
  return %d : vector<4xf32>
}
func.func @negated(%a: f64, %b: f64, %c: vector<4xf64>) -> vector<4xf64> {
  %d = amdgpu.mfma 16x16x4 %a * %b + %c {negateA, negateC} blgp = none : f64, f64, vector<4xf64>
  return %d : vector<4xf64>
}
