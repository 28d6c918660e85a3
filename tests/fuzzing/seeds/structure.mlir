// Regions, blocks, aliases, locations and resources.
#map = affine_map<(i, j)[s] -> (i * 4 + s floordiv 2, j)>
!tile = tensor<4x?xf32, "packed">
module @outer attributes {toy.level = 2 : i8} {
  func.func private @declared(%unused: i32) -> i32
  func.func @main(%x: i32, %t: !tile, %n: index) -> i32 {
    %c0 = arith.constant 0 : i32 loc(#here)
    %m:2 = util.assume.int %n<umin = 1024, udiv = 256>, %n[<umin = 2>, <umax = 8>] : index, index
    %e = tensor.empty(%m#0) : tensor<?x8xf32>
    %flat = tensor.collapse_shape %e [[0, 1]] : tensor<?x8xf32> into tensor<?xf32>
    %size = affine.apply affine_map<()[s] -> (s ceildiv 4 * 4)>()[%m#1]
    %part = tensor.extract_slice %flat[0] [%size] [1] : tensor<?xf32> to tensor<?xf32>
    "toy.sized"(%part) : (tensor<?xf32>) -> ()
    %sum = arith.addi %x, %c0 overflow<nsw> {toy.note = "a \22 b"} : i32
    %q, %r = "toy.divmod"(%sum, %x) <{mode = #toy.mode<fast>}> {w = 0x7FC00000 : f32} : (i32, i32) -> (i32, i32)
    %loop = scf.for %i = %n to %n step %n iter_args(%carried = %q) -> (i32) {
      %next = "toy.sub"(%carried, %r) : (i32, i32) -> i32
      scf.yield %next : i32
    }
    cf.br ^second
  ^exit(%result: i32 loc("a.py":1:2)):
    return %late : i32
  ^second:
    %late = arith.addi %loop, %c0 : i32
    %w = arith.constant dense_resource<blob> : tensor<1xi32>
    "toy.branch"(%late)[^exit] ({ "toy.end"() : () -> () }, {}) {list = [1, 2.0, {k = array<i64: 1, -2>}]} : (i32) -> ()
  }
}
#here = loc(callsite("f" at "a.py":3:4))
{-# dialect_resources: { builtin: { blob: "0x0400000001000000" } } #-}
// -----
%0 = "toy.const"() {value = dense<[1, 2]> : vector<2xi8>} : () -> memref<2x?xi8, strided<[?, 1], offset: 4>, 3>
