// Ops for rules/language.pdl. Those marked `stays` must not change.
func.func @matching(%x: i32, %y: i32, %f: f32, %h: tensor<4xf16>, %b: tensor<4xbf16>,
                    %a: tensor<4x64x?xf16>, %s: tensor<4x4xf32>, %d: tensor<?x?xf32>) -> i32 {
  "toy.mode"() : () -> ()
  %input = "toy.native_input"() : () -> i32
  %native = "toy.native"(%input) : (i32) -> i32
  "toy.family"(%h) : (tensor<4xf16>) -> ()
  "toy.family"(%b) : (tensor<4xbf16>) -> ()
  "toy.min"() : () -> ()
  "toy.max"() : () -> ()
  "toy.claimed"() {stays} : () -> ()
  %inner = "toy.inner"() : () -> i32
  "toy.outer"(%inner) : (i32) -> ()
  %zero = arith.constant 0 : i32
  %sum = arith.addi %zero, %x : i32
  "toy.any"(%x, %x) {wildcard} : (i32, i32) -> ()
  "toy.any"(%x, %y) {stays, wildcard} : (i32, i32) -> ()
  %source = "toy.source"(%f) : (f32) -> i32
  "toy.nested"(%x, %source) : (i32, i32) -> ()
  %both:2 = "toy.divmod"(%x, %y) : (i32, i32) -> (i32, f32)
  "toy.second"(%both#1) : (f32) -> ()
  "toy.second"(%both#0) {stays} : (i32) -> ()
  "toy.all"(%both#0, %both#1) : (i32, f32) -> ()
  "toy.left"(%y) : (i32) -> ()
  "toy.right"(%y) : (i32) -> ()
  "toy.forms"() {hex = 0xFF : i32, byte = 255 : i8, real = 2.0 : f32, splat = dense<0> : tensor<2xi32>, word = "eq",
                 symbol = @f, case = #toy.mode<up>, typed = 1 : i32, bound = [1, 2], flag} : () -> ()
  "toy.zero"() {value = 0.0 : f32} : () -> ()
  "toy.zero"() {stays, value = -0.0 : f32} : () -> ()
  %shapes:2 = "toy.shapes"(%a, %s, %b, %f) : (tensor<4x64x?xf16>, tensor<4x4xf32>, tensor<4xbf16>, f32) -> (i1, index)
  "toy.square"(%s) : (tensor<4x4xf32>) -> ()
  "toy.square"(%d) {stays} : (tensor<?x?xf32>) -> ()
  return %sum : i32
}
func.func @conditions(%x: i32, %n: index) {
  %zero = arith.constant 0 : i32
  "toy.conditions"(%x, %zero) {n = 16, ratio = 0.5 : f32} : (i32, i32) -> ()
  %m = util.assume.int %n<umin = 128, umax = 4096, udiv = 64> : index
  %known = tensor.empty(%m) : tensor<?x8xf32>
  "toy.dynamic"(%known) : (tensor<?x8xf32>) -> ()
  %unknown = tensor.empty(%n) : tensor<?x8xf32>
  "toy.dynamic"(%unknown) {stays} : (tensor<?x8xf32>) -> ()
  return
}
func.func @contractions(%a: tensor<4x4xi8>, %c: tensor<4x4xi32>, %h: tensor<2x4x4xf16>, %f: tensor<2x4x4xf32>) {
  %0 = linalg.generic {indexing_maps = [affine_map<(k, m, n) -> (m, k)>, affine_map<(k, m, n) -> (n, k)>, affine_map<(k, m, n) -> (m, n)>],
                       iterator_types = ["reduction", "parallel", "parallel"]}
      ins(%a, %a : tensor<4x4xi8>, tensor<4x4xi8>) outs(%c : tensor<4x4xi32>) {
  ^bb0(%x: i8, %y: i8, %acc: i32):
    %x32 = arith.extui %x : i8 to i32
    %y32 = arith.extsi %y : i8 to i32
    %product = arith.muli %x32, %y32 : i32
    %sum = arith.addi %acc, %product : i32
    linalg.yield %sum : i32
  } -> tensor<4x4xi32>
  %1 = linalg.batch_matmul ins(%h, %h : tensor<2x4x4xf16>, tensor<2x4x4xf16>) outs(%f : tensor<2x4x4xf32>) -> tensor<2x4x4xf32>
  return
}
func.func @functions(%x: i32, %t: tensor<2x3xf16, "packed">, %m: memref<4x4xf32, strided<[8, 1], offset: 2>, 3>,
                     %mapped: memref<4x4xf32, affine_map<(d0, d1) -> (d0 * 16 + d1 + 5)>>, %v: vector<4xi8>)
    attributes {toy.target = "gpu"} {
  "toy.attributes"() {config = {name = "big", tile = [8, 16]}, list = [1 : i16, 2 : i16], real = 1.5 : f32, t = f16,
                      layout = #toy.layout<rows = 4>} : () -> ()
  %made = "toy.make"() : () -> i32
  toy.opaque_scope {
    %ops:2 = "toy.ops"(%made, %x, %x) {operandSegmentSizes = array<i32: 1, 2>} : (i32, i32, i32) -> (i32, f32)
    "toy.use"(%ops#0, %ops#1, %made, %made) : (i32, f32, i32, i32) -> ()
  }
  "toy.types"(%t, %m, %mapped, %v) : (tensor<2x3xf16, "packed">, memref<4x4xf32, strided<[8, 1], offset: 2>, 3>,
      memref<4x4xf32, affine_map<(d0, d1) -> (d0 * 16 + d1 + 5)>>, vector<4xi8>) -> ()
  "toy.strings"() : () -> ()
  return
}
func.func @rewriting(%x: i32, %y: i32) -> (i32, i32, i32) {
  "toy.overwrite"() {key = 1, other} : () -> ()
  %unused = arith.subi %x, %y : i32
  "toy.remove"(%unused) : (i32) -> ()
  %swapped:2 = "toy.swap"(%x, %y) : (i32, i32) -> (i32, i32)
  %same:2 = "toy.forward"(%swapped#0, %swapped#1) : (i32, i32) -> (i32, i32)
  %built = "toy.build"(%x, %y, %x) : (i32, i32, i32) -> i32 loc("model.py":3:1)
  return %same#0, %same#1, %built : i32, i32, i32
}
