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
  %maps = "t.one"(%unranked) {k = affine_map<(i, j) -> (j, i)>, v = affine_map<(i) -> ()>, s = affine_map<(i, j) -> (i + j)>} : (tensor<*xf32>) -> f32
  %6 = "t.one"(%unranked) {k = 3 : i4, v = 2.5, s = ""} : (tensor<*xf32>) -> f32
  %7 = arith.cmpi eq, %1, %2 {k = 8 : ui8, v = 1.0 : f32, s} : i32
  %8 = arith.addi %1, %1 overflow<nsw, nuw> : i32
  %9 = unknown.form %a with %h
  %10 = "t.two"(%9, %0#1) {k = 4, v = [[1], 2.5, "a"]} : (f32, tensor<?x4xf32>) -> f16
  "t.region"(%flag) ({
    %inner = "t.one"(%mm) {v = 0} : (tensor<?x?xf32>) -> f32
    "t.none"(%h, %inner) : (f16, f32) -> ()
  }) {k = 2, s = "b"} : (i1) -> ()
  %looped = scf.for %i = %n to %m step %r iter_args(%sum = %h) -> f16 {
    %read = memref.load %plain[%i, %i] : memref<2x8xf16>
    memref.store %sum, %plain[%i, %n] : memref<2x8xf16>
    scf.if %flag {
      "t.none"(%read) : (f16) -> ()
    }
    %next = arith.addf %sum, %read : f16
    scf.yield %next : f16
  }
  scf.execute_region {
    cf.br ^next
  ^next:
    scf.yield
  }
  return
}

#m = affine_map<(m, n, k, b) -> (m, k, b)>
#n = affine_map<(m, n, k, b) -> (n, k, b)>
#mn = affine_map<(m, n, k, b) -> (m, n)>
func.func @meanings(%x: tensor<?x2x8xf16>, %w: tensor<2x3xf16>, %y: tensor<?x2x3xf32>, %q: tensor<2x?x4xf16>, %s: f32, %f4: tensor<2x2x4xf4E2M1FN>, %e8: tensor<2x2xf8E8M0FNU>, %h: tensor<2x2x4xf32>, %o: tensor<2x2xf32>, %t: !torch.vtensor<[?,4,8],f32>, %g: !torch.vtensor<[4,2,3],f32>, %kv: !torch.vtensor<[2,4,8],f32>, %qs: !torch.vtensor<[4,?,8],f32>, %any: !torch.int, %causal: !torch.bool) {
  %0 = linalg.depthwise_conv_1d_ncw_cw {strides = dense<2> : tensor<1xi64>} ins(%x, %w : tensor<?x2x8xf16>, tensor<2x3xf16>) outs(%y : tensor<?x2x3xf32>) -> tensor<?x2x3xf32>
  %1 = iree_linalg_ext.attention {indexing_maps = [affine_map<(b, m, n, d, s) -> (b, m, d)>, affine_map<(b, m, n, d, s) -> (b, s, d)>, affine_map<(b, m, n, d, s) -> (b, s, n)>, affine_map<(b, m, n, d, s) -> ()>, affine_map<(b, m, n, d, s) -> (b, m, n)>]} ins(%q, %q, %q, %s : tensor<2x?x4xf16>, tensor<2x?x4xf16>, tensor<2x?x4xf16>, f32) outs(%q : tensor<2x?x4xf16>) {
  ^bb0(%score: f32):
    iree_linalg_ext.yield %s : f32
  } -> tensor<2x?x4xf16>
  %2 = linalg.generic {indexing_maps = [#m, #n, affine_map<(m, n, k, b) -> (m, k)>, affine_map<(m, n, k, b) -> (n, k)>, #mn], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%f4, %f4, %e8, %e8 : tensor<2x2x4xf4E2M1FN>, tensor<2x2x4xf4E2M1FN>, tensor<2x2xf8E8M0FNU>, tensor<2x2xf8E8M0FNU>) outs(%o : tensor<2x2xf32>) {
  ^bb0(%a: f4E2M1FN, %b: f4E2M1FN, %sa: f8E8M0FNU, %sb: f8E8M0FNU, %c: f32):
    %l = arith.scaling_extf %a, %sa : f4E2M1FN, f8E8M0FNU to f32
    %r = arith.scaling_extf %b, %sb : f4E2M1FN, f8E8M0FNU to f32
    %p = arith.mulf %l, %r : f32
    %sum = arith.addf %c, %p : f32
    linalg.yield %sum : f32
  } -> tensor<2x2xf32>
  %3:2 = linalg.generic {indexing_maps = [#m, #n, #n, #mn, #mn], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%h, %h, %h : tensor<2x2x4xf32>, tensor<2x2x4xf32>, tensor<2x2x4xf32>) outs(%o, %o : tensor<2x2xf32>, tensor<2x2xf32>) {
  ^bb0(%a: f32, %b: f32, %b2: f32, %c: f32, %c2: f32):
    %p = arith.mulf %a, %b : f32
    %sum = arith.addf %c, %p : f32
    %p2 = arith.mulf %a, %b2 : f32
    %sum2 = arith.addf %c2, %p2 : f32
    linalg.yield %sum, %sum2 : f32, f32
  } -> (tensor<2x2xf32>, tensor<2x2xf32>)
  %4 = stablehlo.dot_general %q, %h, batching_dims = [0] x [0], contracting_dims = [2] x [2] : (tensor<2x?x4xf16>, tensor<2x2x4xf32>) -> tensor<2x3x2xf32>
  %none = torch.constant.none
  %one = torch.constant.int 1
  %two = torch.constant.int 2
  %zero = torch.constant.float 0.0
  %true = torch.constant.bool true
  %ones = torch.prim.ListConstruct %one : (!torch.int) -> !torch.list<int>
  %anys = torch.prim.ListConstruct %any : (!torch.int) -> !torch.list<int>
  %5 = torch.aten.conv1d %t, %g, %t, %anys, %ones, %ones, %two : !torch.vtensor<[?,4,8],f32>, !torch.vtensor<[4,2,3],f32>, !torch.vtensor<[?,4,8],f32>, !torch.list<int>, !torch.list<int>, !torch.list<int>, !torch.int -> !torch.vtensor<[?,4,?],f32>
  %6 = torch.aten.scaled_dot_product_attention %qs, %kv, %kv, %none, %zero, %causal, %none, %true : !torch.vtensor<[4,?,8],f32>, !torch.vtensor<[2,4,8],f32>, !torch.vtensor<[2,4,8],f32>, !torch.none, !torch.float, !torch.bool, !torch.none, !torch.bool -> !torch.vtensor<[4,?,8],f32>
  %7 = tosa.conv2d %x with an unknown form
  return
}
func.func @equal_constants() {
  %first = arith.constant {k = 1.5 : f32, v = 7 : i32} 1.5 : f32
  %again = arith.constant {k = 1.5 : f32, v = 7 : i32} 1.5 : f32
  %whole = arith.constant {k = 2.5 : f32, v = 7 : i32} 7 : i32
  return
}
func.func @calls_itself() {
  func.call @calls_itself() : () -> ()
  return
}
func.func private @unused()
