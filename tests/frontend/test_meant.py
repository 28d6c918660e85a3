"""What a rule says is what happens, or the file does not load."""

import pytest

import pdlpy
from tests.support import rewrite

CONSTANTS = "const TILE = 64  param mode in (fast, exact) = fast"


def load(match):
    return pdlpy.parse_patterns(
        f"{CONSTANTS} pattern p priority 1 {{ r = {match} annotate r {{k}} }}"
    )


@pytest.mark.parametrize(
    ("match", "cure"),
    [
        ("arith.cmpi(x, y) {predicate = sge}", '"sge"'),
        ("arith.cmpi(x, y) {predicate = SLT}", '"slt"'),
        ("stablehlo.compare(x, y) {comparison_direction = LT}", '"LT"'),
        ("arith.addi(x, y) {overflowFlags = nsw}", 'flags, with `where "nsw" in flags`'),
        ("arith.constant() {value = zero}", "0"),
        ("t.op() {size = TIEL}", "TILE"),
        ("t.op(x: f16[TILES, _])", "TILE"),
    ],
)
def test_a_name_that_looks_like_a_value_is_no_wildcard(match, cure):
    with pytest.raises(pdlpy.PdlError) as caught:
        load(match)
    assert caught.value.message.endswith(f"matches anything; write {cure}, or else _")


@pytest.mark.parametrize(
    "match",
    [
        "arith.cmpi(x, y) {predicate = p}",
        "arith.cmpi(x, y) {predicate = _}",
        "arith.constant() {value = zero} where zero == 0",
        "t.op(x: f16[TILE, M])",
    ],
)
def test_any_other_name_is_one(match):
    assert load(match).warnings == ()


WIDE = """func.func @f(%x: i32) -> (i32, i32) {
  %low, %high = arith.mului_extended %x, %x : i32
  return RESULTS : i32, i32
}"""


@pytest.mark.parametrize(("results", "stays"), [("%low, %high", True), ("%high, %high", False)])
def test_one_result_is_replaced_alone(results, stays):
    rule = "pattern p priority 1 { m = arith.mului_extended(x, y) replace m.1 with t.high(x, y) }"
    text, result = rewrite(rule, WIDE.replace("RESULTS", results))
    assert f"return {results.replace('%high', '%pdl_0')} :" in text
    assert (result.counts, "mului_extended" in text) == ({"p": 1}, stays)


@pytest.mark.parametrize("written", ["7", "7 : i64"])
@pytest.mark.parametrize("value", ["n", "`${n}`"])
def test_a_matched_number_keeps_its_type_however_it_was_written(written, value):
    rule = f"""pattern p priority 1 {{
      r = t.op() {{n = n}} replace r with arith.constant() {{value = {value}}}
    }}"""
    _, result = rewrite(rule, f'%r = "t.op"() {{n = {written}}} : () -> f64')
    assert [one.reason for one in result.refused] == [
        "the new arith.constant would have type i64, not f64"
    ]


@pytest.mark.parametrize("value", ["7", "int(n)", "n + 0", "`7`", "`${int(n)}`"])
def test_a_rule_s_own_number_takes_the_type_of_its_constant(value):
    rule = f"""pattern p priority 1 {{
      r = t.op() {{n = n}} replace r with arith.constant() {{value = {value}}}
    }}"""
    assert "{value = 7 : i8}" in rewrite(rule, '%r = "t.op"() {n = 7} : () -> i8')[0]


def test_a_refusal_and_a_miss_are_told_in_the_rule_s_own_words():
    numbers = ", ".join(map(str, range(1025)))
    ir = f"""%c = arith.constant dense<[{numbers}]> : tensor<1025xi32>
      %h = arith.constant 0.5 : f32"""
    patterns = pdlpy.parse_patterns("""
      pattern doubled priority 2 {
        c = arith.constant() {value = a} -> i32[_]
        annotate c { twice = [2 * row[0] for row in side_by_side(a)] }
      }
      pattern large priority 1 {
        c = arith.constant() {value = a} -> f32  where a * a > 1.0  annotate c { large }
      }""")
    told = str(pdlpy.explain(patterns, pdlpy.parse_ir(ir)))
    assert "1,024" in told and "side_by_side(a)" in told
    assert "a * a" in told and "float(" not in told


def test_constants_that_can_be_written_to_are_not_merged():
    rule = (
        "pattern p priority 1 { c = _() let d = earlier_copy(c) where present(d) replace c with d }"
    )
    merged = []
    for op, type_ in ("vtensor", "!torch.vtensor<[],f32>"), ("tensor", "!torch.tensor<[],f32>"):
        line = f"torch.{op}.literal(dense<0.0> : tensor<f32>) : {type_}"
        ir = f'%a = {line}\n%b = {line}\n"t.use"(%a, %b) : ({type_}, {type_}) -> ()'
        merged.append(len(rewrite(rule, ir)[1].applied))
    assert merged == [1, 0]


@pytest.mark.parametrize(
    ("number", "type_"), [(2**64 - 1, "f64"), (2**63, "i128"), (2**100, "i128"), (-(2**70), "f64")]
)
def test_a_large_number_keeps_its_value(number, type_):
    made = f"arith.constant() {{value = {number}}}"
    rule = f"pattern p priority 1 {{ r = t.op() replace r with {made} }}"
    text, _ = rewrite(rule, f'%r = "t.op"() : () -> {type_}')
    (constant,) = pdlpy.parse_ir(text).walk()
    assert constant.attributes["value"].value == (float(number) if type_ == "f64" else number)


def test_so_does_one_in_a_list():
    rule = f"pattern p priority 1 {{ r = t.op() annotate r {{k = array(f64, [{2**63}])}} }}"
    assert "array<f64: 9.223372036854776e+18>" in rewrite(rule, '"t.op"() : () -> ()')[0]


@pytest.mark.parametrize("block", ["for i in range(2)", "if uses(r) == 0"])
def test_a_let_in_a_block_is_no_update(block):
    rule = f"pattern p priority 1 {{ r = t.op() let n = 1 {block} {{ let n = n * 2 }} annotate r {{n = n}} }}"
    with pytest.raises(pdlpy.PdlError, match=r"write `set n = \.\.\.`"):
        pdlpy.parse_patterns(rule)
    assert pdlpy.parse_patterns(rule.replace("n * 2", "n * 2 annotate r {m = n}")).names
