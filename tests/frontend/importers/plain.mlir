func.func @f(%a: i32, %b: i32, %f: f32) {
  %zero = "toy.const"() {value = 0 : i32} : () -> i32
  %one = "toy.const"() {value = 1 : i32} : () -> i32
  %0 = "toy.add"(%a, %zero) : (i32, i32) -> i32
  %1 = "toy.add"(%0, %one) : (i32, i32) -> i32
  %2 = "toy.sub"(%1, %b) : (i32, i32) -> i32
  %3 = "toy.sub"(%2, %f) : (i32, f32) -> i32
  %4:2 = "toy.divmod"(%3, %b) : (i32, i32) -> (i32, i32)
  %5 = "toy.copy"(%4#0) : (i32) -> i32
  %6 = "toy.copy"(%4#1) : (i32) -> i32
  %7:2 = "toy.forward"(%5, %f) : (i32, f32) -> (i32, f32)
  %8 = "toy.pack"(%6, %7#1) : (i32, f32) -> i64
  %9:2 = "toy.unpack"(%8) : (i64) -> (i32, f32)
  %10 = "toy.rotate"(%7#0, %9#0, %9#1) {by = 1} : (i32, i32, f32) -> i32
  "toy.use"(%10) : (i32) -> ()
  "test.op"() {mark} : () -> ()
  "toy.op"(%a) {mark} : (i32) -> ()
  return
}
