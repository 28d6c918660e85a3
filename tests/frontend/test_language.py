import pytest

import pdlpy
from tests.support import rewrite

MODEL = """
func.func @f(%a: i32, %b: i32, %t: tensor<4x8xf16, "enc">, %d: tensor<?x?xf32>, %m: memref<4x8xbf16, strided<[16, 1], offset: 2>, 3>) attributes {t.level = 3} {
  %zero = arith.constant 0x0 : i32
  %minus = arith.constant -0.0 : f32
  %tenth = arith.constant 1.000000e-01 : f32
  %byte = arith.constant 255 : i8
  %left = arith.addi %zero, %a : i32
  %twice = arith.addi %a, %a : i32
  %both:2 = "toy.divmod"(%a, %b) : (i32, i32) -> (i32, i32)
  %second = "toy.use"(%both#1) : (i32) -> f32
  %all = "toy.const"(%both#0, %both#1) {priority = 2, in = "x,y", kind = #toy.kind<size = [1, 2], mode = fast>, d = {e = f16}, modes = [#toy.mode<add>, 2 : i8], splat = dense<0.0> : vector<2xf32>} : (i32, i32) -> i32
  %tensor = "toy.shaped"(%t) : (tensor<4x8xf16, "enc">) -> tensor<8x4xf16>
  %dynamic = "toy.shaped"(%d) : (tensor<?x?xf32>) -> i1
  %buffer = "toy.shaped"(%m) : (memref<4x8xbf16, strided<[16, 1], offset: 2>, 3>) -> i1
  scf.execute_region {
    %inside = "toy.inner"() : () -> i1
    scf.yield
  }
  %opaque = toy.magic %a, %b {flag} : i32
  %after = "toy.after"(%opaque) : (i32) -> i32
  return
}
"""


def found(text, **options):
    matches = pdlpy.find_matches(pdlpy.parse_patterns(text, **options), pdlpy.parse_ir(MODEL))
    return " ".join(match.op.results[0].name for match in matches)


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("o = arith.addi(x, y)", "%left %twice"),
        ("o = arith.addi(x)", ""),
        ("o = arith.addi(x, x)", "%twice"),
        ("o = arith.addi(_, arith.constant())", ""),
        ("o = commutative arith.addi(_, arith.constant())", "%left"),
        ("c = arith.constant() o = arith.addi(c, _)", "%left"),
        ("o = arith.constant() {value = 0}", "%zero"),
        ("o = arith.constant() {value = 0.0}", "%zero"),
        ("o = arith.constant() {value = -0.0}", "%minus"),
        ("o = arith.constant() {value = 0.1}", "%tenth"),
        ('o = arith.constant() {value = 0xFF} where attr(o, "value") == -1', "%byte"),
        ("o = arith.constant() {value = `0 : i64`}", ""),
        ('o = arith.addi(...) {overflowFlags = "none"}', "%left %twice"),
        ("o = arith.constant() {value = v} where 0.05 < v < 0.5", "%tenth"),
        ("o = arith.constant() {value = v} where not v >= 0", "%byte"),
        ('o = toy.const(...) {modes = m} where "add" in m, 2 in m, "mul" not in m', "%all"),
        ('o = toy.const(...) {splat = 0} where not attr(o, "splat") != 0', "%all"),
        ("o = toy.use(both.1) both = toy.divmod(_, _)", "%second"),
        ("o = toy.use(toy.divmod(_, _))", ""),
        ("o = toy.const(both...) both = toy.divmod(...) -> (T, T)", "%all"),
        ("o = toy.divmod(first, rest...) where len(rest) == 1, rest[0] != first", "%both#0"),
        ('o = toy.const(...) {priority = 2, in = s} where "y" in split(s, ",")', "%all"),
        (
            'o = toy.const(...) where attr(o, "kind", "size", 1) == 2, attr(o, "d", "e") == f16',
            "%all",
        ),
        ('o = toy.const(...) {kind = k} where k["mode"] == "fast", k["size"] == [1, 2]', "%all"),
        ("o = toy.const(...) {absent = 7 default 7}", "%all"),
        ("o = toy.const(...) {priority = 7 default 7}", ""),
        ('o = toy.const(...) where attr(o, "absent") < 3', ""),
        ("o = toy.shaped(x: f16[M, K]) -> f16[K, M]", "%tensor"),
        ("o = toy.shaped(x: (f16, bf16)[4, ?])", "%tensor %buffer"),
        ("o = toy.shaped(x: T[...]) where bits(T) == 32", "%dynamic"),
        ("o = toy.shaped(x: f32[N, N])", ""),
        ("o = toy.shaped(x: _[M, _]) where not static(M)", "%dynamic"),
        ("o = toy.shaped(x: _[M, _]) where M == 4 or not M == 4", "%tensor %buffer"),
        ("o = toy.shaped(x: _[M, _]) where M % 2 == 0 or M >= 0", "%tensor %dynamic %buffer"),
        (
            "o = toy.shaped(x: _[M, K]) where (M + K) * 2 / 5 - 1 == 3, 2 < M <= 4, K not in (1, 2)",
            "%tensor %buffer",
        ),
        (
            "o = toy.shaped(x) where container(x) == memref, stride(x, 1) == 1, offset(x) == 2, memory_space(x) == 3",
            "%buffer",
        ),
        ('o = toy.shaped(x) where rank(x) == 2, encoding(x) == "enc"', "%tensor"),
        ('o = _(x) -> f32 where starts_with(upper(name(o)), "TOY.")', "%second"),
        ("o = arith.constant() where uses(o) == 1", "%zero"),
        (
            'o = _() -> _ where present(enclosing(o, "scf.execute_region")), inherited(o, "t.level") == 3',
            "%inside",
        ),
        ("o = toy.divmod(x, _) other = arith.addi(x, x) root o", "%both#0"),
        ("const = toy.inner() let set = 1 where set == 1", "%inside"),
        ("o = toy.magic(...)", ""),
        ("o = toy.after(toy.magic(...))", "%after"),
        ("o = toy.after(toy.magic(x, y))", ""),
        ('o = toy.after(m) m = toy.magic(...) where not has(m, "other")', ""),
    ],
)
def test_a_pattern_matches_these_ops(body, wanted):
    assert found(f"pattern p priority 1 {{ {body} }}") == wanted


def test_a_constraint_works_under_not_and_can_be_declared_late():
    text = """
    pattern p priority 1 { o = arith.addi(x, _) where not zero(x) }
    constraint zero(v) { v = arith.constant() {value = NOTHING} }
    const NOTHING = half(0)
    def half(n) = n / 2
    """
    assert found(text) == "%twice"


def test_a_family_makes_a_pattern_for_each_row():
    text = """
    param strict in (yes, no) = no
    for (T, rows) in [(f16, 4), (bf16, 5)] {
      if strict == no or rows == 5 {
        pattern p_${T}_${rows} priority rows { o = toy.shaped(x: T[rows, _]) }
      }
    }
    """
    assert pdlpy.parse_patterns(text).names == ("p_bf16_5", "p_f16_4")
    assert (found(text), found(text, params={"strict": "yes"})) == ("%tensor", "")


def test_a_parameter_without_a_list_takes_values_like_its_default():
    text = "param rows = 1 pattern p priority 1 { o = toy.shaped(x: _[rows, _]) }"
    assert found(text, params={"rows": 4}) == "%tensor %buffer"
    with pytest.raises(pdlpy.PdlError, match="rows cannot be 'many'"):
        found(text, params={"rows": "many"})


def test_a_file_is_included_once_and_relative_to_its_includer(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "base.pdl").write_text("const RANK = 7")
    (tmp_path / "lib" / "more.pdl").write_text('include "base.pdl" include "cpu"')
    (tmp_path / "main.pdl").write_text(
        'include "lib/base.pdl" include "lib/more.pdl" pattern p priority RANK { o = t.a() }'
    )
    assert pdlpy.load_patterns(tmp_path / "main.pdl").names == ("inner_tiled_ukernel", "p")


def test_a_string_that_is_filled_in_stays_a_string():
    nasty = 'x", injected = "\\ \n`${1}'
    text = 'param s = "" pattern p priority 1 { o = toy.inner() annotate o { a = `[${s}, "<${s}>"]`, b = s } }'
    module = pdlpy.parse_ir(MODEL)
    pdlpy.apply(pdlpy.parse_patterns(text, {"s": nasty}), module)
    (op,) = (op for op in pdlpy.parse_ir(str(module)).walk() if op.name == "toy.inner")
    assert [item.value for item in op.attributes["a"].value] == [nasty, f"<{nasty}>"]
    assert list(op.attributes) == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "pattern p priority 1 { o = t.a(x: f16[Rows]) where ^Row > 1 }",
            "'Row' is not bound; did you mean 'Rows'?",
        ),
        ("pattern p priority 1 { o = t.a(x) replace o with ^y }", "'y' is not bound"),
        ("pattern p priority 1 { o = t.a(x: ^BF16[M]) }", "did you mean 'bf16'?"),
        ("const A = true ^&& true", "write `and`"),
        ("pattern p priority 1 { o = t.a(x) where ^parent(o) }", "present(...)"),
        ("pattern p priority 1 { o = t.a(x: ^fp16[M]) }", "did you mean 'f16'?"),
        (
            "pattern p priority 1 { o = t.a(x) where ^rnak(x) == 1 }",
            "unknown function 'rnak'; did you mean 'rank'?",
        ),
        ("pattern p priority 1 { o = t.a(x) where ^rank(x, 1) == 1 }", "rank takes 1 argument"),
        (
            "pattern p priority 1 { o = t.a(x: T[M]) where T ^== M }",
            "cannot compare a type with an integer",
        ),
        ("pattern p priority 1 { o = t.a(x: T[^T]) }", "cannot compare"),
        ("pattern p priority 1 { o = t.a(x: T[M]) where ^M }", "expected a condition"),
        ("pattern p priority 1 { o = t.a(x: T[M]) where M % ^0 == 0 }", "above zero"),
        (
            "pattern p priority 1 { o = t.a() } pattern ^p priority 2 { o = t.b() }",
            "duplicate pattern 'p'",
        ),
        ("pattern p ^{ o = t.a() }", "expected 'priority'"),
        ("pattern ^p priority 1 shadowed_by q { o = t.a() }", "'q', which is not a pattern"),
        ("pattern ^p priority 1 { }", "matches no op"),
        ("pattern p priority 1 { o = t.a(x) u = ^t.b(y) erase o }", "'u' is not connected"),
        ("pattern p priority 1 { o = t.a(x) erase o where ^x == x }", "go before the rewrite"),
        ("pattern p priority 1 { o = t.a() annotate o { k = ^`#t.a<` } }", "not an MLIR attribute"),
        ('pattern p priority 1 { o = t.a() annotate o { k = "${^nope}" } }', "'nope' is not bound"),
        ('pattern p priority 1 { o = contraction ^"mk,nk" (a, b, c) }', "a layout has a letter"),
        (
            'pattern p priority 1 { o = contraction "mk,nk->mn" (a: ^f16[M], b, c) }',
            "rank 2, not 1",
        ),
        ("pattern p priority 1 { o = t.a()^", "found the end of the text"),
        ('const A = ^"open', "never closed"),
        ("const A = B const B = ^A", "in terms of itself"),
        (
            "constraint c(v) { where ^c(v) } pattern p priority 1 { o = t.a() where c(o) }",
            "in terms of itself",
        ),
        ("constraint unused(v) { where ^w == v }", "'w' is not bound"),
        ("param a in (x, y) = ^z", "one of x, y"),
        ("param arch in (one, two) = one const A = arch == ^tow", "did you mean 'two'?"),
        ("for (^a, b) in [(1, 2), (3,)] { }", "each row must have 2 items"),
        ('include ^"nowhere.pdl"', "cannot read nowhere.pdl"),
    ],
)
def test_a_mistake_is_reported_at_load_with_a_caret(text, message):
    with pytest.raises(pdlpy.PdlError) as raised:
        pdlpy.parse_patterns("\n" + text.replace("^", ""), name="r.pdl")
    heading, *_, excerpt, caret = str(raised.value).split("\n")
    assert heading.startswith(f"r.pdl:2:{text.index('^') + 1}: error: ")
    assert message in heading
    assert excerpt[caret.index("^") :].startswith(text.partition("^")[2][:5])


def test_text_that_is_filled_in_can_fill_in_text_itself():
    text = """const T = f16
    pattern p priority 1 { o = toy.inner() annotate o { a = `#t.a<${keyword("K_${T}")}>`, b = "${upper("k_${T}")}" } }"""
    module = pdlpy.parse_ir(MODEL)
    pdlpy.apply(pdlpy.parse_patterns(text), module)
    assert '{a = #t.a<K_f16>, b = "K_F16"}' in str(module)


@pytest.mark.parametrize(
    "condition",
    ["type(o) == i8", "type(x) == f32", "type(a) == i16", "len(s) == 3", "uses(o) == 0"],
)
def test_a_function_with_two_meanings_takes_the_one_that_fits(condition):
    rule = f"pattern p priority 1 {{ o = t.a(x) {{k = a}} let s = name(o) where {condition} }}"
    ir = 'func.func @f(%x: f32) {\n%r = "t.a"(%x) {k = 1 : i16} : (f32) -> i8\nreturn\n}'
    assert rewrite(rule, ir)[1].counts == {"p": 1}
