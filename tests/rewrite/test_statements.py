"""Ops as statements, given places, replaced arguments, and `def`s that hold statements."""

import pytest

import pdlpy
from tests.rewrite.test_regions_as_values import applied, normal, refusal

pytestmark = pytest.mark.llvm

LOOP = """func.func @f(%n: index, %x: f32, %m: memref<f32>) -> f32 {
  %e = math.exp %x : f32
  %r = scf.for %i = %n to %n step %n iter_args(%a = %e) -> f32 {
    %v = "t.work"(%a) : (f32) -> f32
    scf.yield %v : f32
  }
  return %r : f32
}"""
WORK = 'pattern p priority 1 {{ w = t.work(a)  let f = region(enclosing(w, "func.func"), 0)  {} }}'


def order(text):
    return [op.name.partition(".")[2] for op in pdlpy.parse_ir(normal(text)).walk()][2:]


def test_each_op_goes_where_the_rule_says():
    rewrite = """
      insert first in f { let buffer = memref.alloc() -> `memref<f32>` }
      insert last in f { do memref.dealloc(buffer) }
      insert after definer(operand(parent(w), 3)) { let first = arith.constant() {value = 1.0} -> f32  do arith.negf(first) }
      insert before parent(w) { do math.absf(first) }
      do memref.store(a, buffer)
      replace w with memref.load(buffer)"""
    assert order(applied(WORK.format(rewrite), LOOP)) == [
        *("alloc", "exp", "constant", "negf", "absf", "for"),
        *("store", "load", "yield", "dealloc", "return"),
    ]


def test_an_op_leaves_a_new_region():
    rewrite = """replace w with scf.execute_region() ^() {
      insert first in f { let one = arith.constant() {value = 1.0} -> f32 }
      scf.yield(arith.addf(a, one))
    }"""
    assert order(applied(WORK.format(rewrite), LOOP))[:4] == [
        "constant",
        "exp",
        "for",
        "execute_region",
    ]


@pytest.mark.parametrize(
    ("rewrite", "reason"),
    [
        (
            "insert first in f { let v = arith.negf(a) }  replace w with v",
            "where it is not defined",
        ),
        (
            "insert last in f { let v = arith.constant() {value = 0.0} -> f32 }  replace w with v",
            "comes before the new",
        ),
        (
            "let v = arith.negf(a)  insert first in f { do t.use(v) }  replace w with v",
            "where it is not defined",
        ),
        (
            "insert after terminator(parent(w), 0) { do t.a() }  replace w with a",
            "may end its block",
        ),
        ("insert before w { do scf.yield(a) }  replace w with a", "must end a block"),
        (
            "let n = operand(parent(w), 0)  insert before parent(w) { let q = arith.divui(n, n) }  replace w with t.b(q) -> f32",
            "could run where",
        ),
        ("replace a with operand(parent(w), 0)", "but its replacement index"),
        ("replace a with parent(w)", "where it is not defined"),
    ],
)
def test_refusals(rewrite, reason):
    assert reason in refusal(WORK.format(rewrite), LOOP)


def test_a_read_is_not_placed_past_a_write():
    text = """func.func @f(%m: memref<f32>, %x: f32) -> f32 {
      memref.store %x, %m[] : memref<f32>
      %v = memref.load %m[] : memref<f32>
      %n = arith.negf %v : f32
      return %n : f32
    }"""
    rules = """pattern p priority 1 {
      n = arith.negf(memref.load(m))
      insert first in region(parent(n), 0) { let v = affine.load(m) {map = `affine_map<() -> ()>`} -> f32 }
      replace n with arith.negf(v)
    }"""
    assert "would move the read" in refusal(rules, text)


def test_the_argument_of_a_block_is_replaced():
    rules = "pattern p priority 1 { loop = scf.for(_, _, _, start) ^(_, a) { t.work(a)  scf.yield(a) }  replace a with start }"
    output = applied(rules, LOOP.replace("yield %v", "yield %a"))
    assert '"t.work"(%e)' in output and "scf.yield %e" in output and "iter_args(%a = %e)" in output
    wrapping = """pattern p priority 1 {
      f = func.func()
      insert first in region(f, 0) { let v = arith.negf(argument(f, 0, 1)) }
      replace argument(f, 0, 1) with v
    }"""
    assert "math.exp %pdl_0" in applied(wrapping, LOOP) and '"arith.negf"(%x)' in applied(
        wrapping, LOOP
    )


def test_results_are_replaced_one_by_one():
    text = 'func.func @f(%x: f32, %y: f32) -> (f32, f32) {\n%r:2 = "t.two"(%x, %y) : (f32, f32) -> (f32, f32)\nreturn %r#0, %r#1 : f32, f32\n}'
    output = applied(
        "pattern p priority 1 { m = t.two(x, y)  replace m.0 with y  replace m.1 with x }", text
    )
    assert "return %y, %x" in output and "t.two" not in output


NEST = """def number(n) = arith.constant() {value = n} -> index

def fill(value, buffer, at) {
  if len(at) == rank(buffer) {
    do memref.store(value, buffer, at...)
  } else {
    do scf.for(number(0), memref.dim(buffer, number(len(at))), number(1)) ^(i) {
      do fill(value, buffer, [at..., i])
      scf.yield()
    }
  }
}

def power(x, n) {
  let result = x
  if n > 1 { set result = arith.mulf(lower = power(x, n - 1), x) }
  return result
}

pattern fill priority 1 {
  op = t.fill(value, buffer) {power = n}
  do fill(power(value, int(n)), buffer, [])
  erase op
}"""


def filling(rank):
    type_ = f"memref<{'?x' * rank}f32>"
    return f'func.func @f(%x: f32, %m: {type_}) {{\n"t.fill"(%x, %m) {{power = 3}} : (f32, {type_}) -> ()\nreturn\n}}'


@pytest.mark.parametrize("rank", [0, 1, 3, 8])
def test_a_loop_nest_is_written_once_for_any_rank(rank):
    names = order(applied(NEST, filling(rank)))
    assert (names.count("for"), names.count("store"), names.count("mulf")) == (rank, 1, 2)


def test_past_the_limit_a_def_gives_up():
    assert "fill calls itself past the limit of 8" in refusal(NEST, filling(9))


def test_a_def_with_statements_is_not_for_a_match():
    with pytest.raises(pdlpy.PdlError, match="holds statements"):
        pdlpy.parse_patterns(
            "def f(x) { return true }  pattern p priority 1 { r = t.a(x)  where f(x) }"
        )


def test_the_other_commands_do_not_claim_to_understand_these():
    patterns = pdlpy.parse_patterns(
        "pattern p priority 1 { r = arith.addi(x, y)  insert before r { let s = arith.subi(x, y) }  replace r with s }"
    )
    assert pdlpy.verify(patterns).patterns[0].verdict != "proved"
    with pytest.raises(pdlpy.PdlError, match="no counterpart of `insert`"):
        pdlpy.convert(patterns, to="pdl")
    assert pdlpy.check(pdlpy.parse_patterns(NEST)).passed


def test_a_buffer_does_not_leave_a_parallel_loop():
    text = 'func.func @f(%x: f32) {\nscf.forall (%i) in (4) {\n%v = "t.work"(%x) : (f32) -> f32\n}\nreturn\n}'
    rewrite = "insert first in f { let m = memref.alloc() -> `memref<f32>` }  replace w with t.via(m) -> f32"
    assert "could run where" in refusal(WORK.format(rewrite), text)


@pytest.mark.parametrize(
    ("more", "verdict"), [("replace x with arith.subi(x, x)", "wrong"), ("do spoil(x)", "unknown")]
)
def test_verify_does_not_pass_over_what_it_cannot_follow(more, verdict):
    rule = f"pattern p priority 1 {{ r = arith.addi(x, arith.constant() {{value = 0}})  replace r with x  {more} }}"
    patterns = pdlpy.parse_patterns(rule, rewrites={"spoil": lambda rewriter, x: None})
    assert pdlpy.verify(patterns).patterns[0].verdict == verdict


def test_a_value_of_an_implied_body_has_users():
    rules = """pattern p priority 1 {
      m = linalg.map(...) ^(v, ...) { linalg.yield(_) }
      annotate m { first = name(users(v)[0]) }
    }"""
    module = pdlpy.parse_ir("""func.func @f(%t: tensor<4xf32>) {
      %m = linalg.map { math.exp } ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>)
      return
    }""")
    pdlpy.apply(pdlpy.parse_patterns(rules), module)
    assert 'first = "math.exp"' in str(module)
