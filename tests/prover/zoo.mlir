// Ops of many kinds, on which every built-in gives known, absent and unproved results.
func.func @zoo(%any: index, %flag: i1, %h: f16, %unranked: tensor<*xf32>,
               %shared: memref<4x?xi8, strided<[?, 2], offset: 8>, 3>, %plain: memref<2x8xf16>,
               %lanes: vector<4xi32>, %coded: tensor<8xf32, "k">) attributes {k = 4, s = "outer"} {
  %n = util.assume.int %any<umin = 4, umax = 12, udiv = 4> : index
  %m = util.assume.int %any<umin = 2, umax = 6, udiv = 2> : index
  %r = util.assume.int %any<umin = 1, umax = 3> : index
  %a = tensor.empty(%n, %m) : tensor<?x?xf16>
  %b = tensor.empty(%m, %r) : tensor<?x?xf16>
  %c = tensor.empty(%n, %r) : tensor<?x?xf32>
  %square = tensor.empty(%n, %n) : tensor<?x?xf32>
  %wild = tensor.empty(%any) : tensor<?x8xi8>
  %fixed = tensor.empty() : tensor<8x3xi8>
  %sums = tensor.empty(%any) : tensor<?x3xi32>
  %none = tensor.empty() : tensor<0x1xf32>
  %mm = linalg.matmul {k = 2, s = "ab.c"} ins(%a, %b : tensor<?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %qq = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>, k = [0, 1]} ins(%wild, %fixed : tensor<?x8xi8>, tensor<8x3xi8>) outs(%sums : tensor<?x3xi32>) -> tensor<?x3xi32>
  %0:2 = "t.pair"(%a, %b) {k = 1, v = 0.1 : f32, s = "a"} : (tensor<?x?xf16>, tensor<?x?xf16>) -> (f16, tensor<?x4xf32>)
  %1 = "t.two"(%square, %square) {k = 0, v = -0.0 : f16, s = @a} : (tensor<?x?xf32>, tensor<?x?xf32>) -> i32
  %2 = "t.two"(%fixed, %none) {k = -1 : i8, v = 0x7F800000 : f32, s = f32} : (tensor<8x3xi8>, tensor<0x1xf32>) -> i32
  %3 = "t.two"(%b, %a) {k = true, v = 0x7FC00000 : f32, s = #t.kind<a>} : (tensor<?x?xf16>, tensor<?x?xf16>) -> index
  %4 = "t.two"(%shared, %plain) {k = dense<1> : tensor<2xi64>, v = dense<[1.0, 2.5]> : tensor<2xf32>, s = ["a", "b"]} : (memref<4x?xi8, strided<[?, 2], offset: 8>, 3>, memref<2x8xf16>) -> vector<4xi32>
  %5 = "t.two"(%coded, %lanes) {k = array<i32: 2, 4, 8>, v = {k = 3, s = "b"}, s = #t.kind<k = 2>} : (tensor<8xf32, "k">, vector<4xi32>) -> tensor<8xf32, "k">
  %6 = "t.one"(%unranked) {k = 3 : i4, v = 2.5, s = ""} : (tensor<*xf32>) -> f32
  %7 = arith.cmpi eq, %1, %2 {k = 8 : ui8, v = 1.0 : f32, s} : i32
  %8 = arith.addi %1, %1 overflow<nsw, nuw> : i32
  %9 = unknown.form %a with %h
  %10 = "t.two"(%9, %0#1) {k = 4, v = [[1], 2.5, "a"]} : (f32, tensor<?x4xf32>) -> f16
  "t.region"(%flag) ({
    %inner = "t.one"(%mm) {v = 0} : (tensor<?x?xf32>) -> f32
    "t.none"(%h, %inner) : (f16, f32) -> ()
  }) {k = 2, s = "b"} : (i1) -> ()
  return
}
