import pytest

import pdlpy
from benchmarks.inputs import matmuls
from tests.support import EXAMPLE, cli

ROCM = pdlpy.load_patterns("rocm")


def matmul(
    op="linalg.matmul_transpose_b",
    a="2048x4096xf16",
    b="1024x4096xf16",
    c="2048x1024xf32",
    zero="0.0",
    attributes="",
):
    a, b, c = (f"tensor<{shape}>" for shape in (a, b, c))
    return f"""func.func @f(%a: {a}, %b: {b}, %c: {c}) {{
  %zero = arith.constant {zero} : f32
  %acc = linalg.fill ins(%zero : f32) outs(%c : {c}) -> {c}
  %0 = {op} {attributes} ins(%a, %b : {a}, {b}) outs(%acc : {c}) -> {c}
  return
}}
"""


def explained(text, patterns=ROCM, **options):
    return str(pdlpy.explain(patterns, pdlpy.parse_ir(text, name="m.ir"), **options))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (matmul(b="1152x4096xf16", c="2048x1152xf32"), "N = 1152 is not a multiple of 256"),
        (matmul(a="512x4096xf16", c="512x1024xf32"), "M = 512 is less than 1024"),
        (
            matmul(a="?x4096xf16", c="?x1024xf32"),
            "M is dynamic, and nothing shows that it is at least 1024",
        ),
        (
            matmul("linalg.batch_matmul", "1x2048x4096xf16", "1x4096x1024xf16", "1x2048x1024xf32"),
            "layout is bmk,bkn->bmn; the pattern needs bmk,nk->bmn",
        ),
        (
            matmul("linalg.batch_matmul", "1x2048x4096xf16", "1x4096x1024xf16", "1x2048x1024xf32"),
            "change the right input from bkn to nk: drop b (size 1) and transpose",
        ),
        (matmul(b="1024x4096xf32"), "the dtype of b is f32; the pattern needs f16"),
        (
            matmul(zero="-0.0"),
            "the attribute value of the arith.constant is -0.0 : f32; the pattern needs 0.0",
        ),
        (
            matmul().replace("outs(%acc", "outs(%c"),
            "acc is a block argument; the pattern needs it from linalg.fill",
        ),
        (
            matmul(attributes='{iree_codegen.ukernel = "none"}'),
            "mm already has the attribute iree_codegen.ukernel",
        ),
        (matmul(attributes="novel_syntax"), "--mlir-print-op-generic"),
        (matmul(a="2048x4096xf64", b="1024x4096xf64"), "is not a contraction: it casts f64 to f32"),
    ],
)
def test_a_miss_is_told_with_the_real_values(text, sentence):
    assert sentence in explained(text)


def test_a_miss_has_both_places_and_no_failure_that_only_follows_from_it():
    text = matmul().replace("outs(%acc", "outs(%c")
    (story,) = pdlpy.explain(ROCM, pdlpy.parse_ir(text, name="m.ir")).ops
    (failure,) = story.misses[0].failures
    assert (str(story.location), story.misses[0].pattern, failure.via) == (
        "m.ir:4:3",
        "pingpong_large_f16",
        "zeroed",
    )
    assert "linalg.fill" in failure.location.source.text.splitlines()[failure.location.line - 1]
    assert str(failure.location) in explained(text)


def test_the_winner_and_the_losers_are_named_and_the_module_is_left_alone():
    module = pdlpy.load_ir(EXAMPLE)
    first = pdlpy.explain(ROCM, module).ops[0]
    assert (first.winner, first.lost) == ("pingpong_large_f16", ("mmt_2048x1280x5120_f16_f16_f32",))
    assert str(module) == EXAMPLE.read_text()


def test_one_pattern_or_one_line_can_be_asked_about():
    told = explained(matmul(), pattern="pingpong_large_bf16")
    assert "won by pingpong_large_f16" in told
    assert "the dtype of a is f16; the pattern needs bf16" in told
    inside_the_first_matmul = pdlpy.explain(ROCM, pdlpy.load_ir(EXAMPLE)).ops[0].location.line + 2
    assert len(pdlpy.explain(ROCM, pdlpy.load_ir(EXAMPLE), line=inside_the_first_matmul).ops) == 1
    assert "No op on line 2" in explained(matmul(), line=2)
    with pytest.raises(pdlpy.PdlError, match="did you mean 'pingpong_large_f16'"):
        explained(matmul(), pattern="pingpong_larg_f16")


def test_a_model_of_10000_ops_fits_on_a_screen():
    told = explained(matmuls(1_500, 100))
    assert "of 1,500 candidate ops" in told
    assert len(told.splitlines()) < 40


def test_ops_are_explained_as_they_were_when_a_rewrite_took_them():
    rules = """
    pattern special priority 3 { o = t.a(x, x) replace o with x }
    pattern plain priority 2 { o = t.a(x, t.b()) replace o with x }
    pattern drop priority 1 { o = t.b() erase o }
    pattern unsafe priority 1 { o = t.c() erase o }"""
    text = '%0 = "t.c"() : () -> i1\n%1 = "t.b"() : () -> i1\n%2 = "t.a"(%0, %1) : (i1, i1) -> i1\nt.use %2'
    refused, dropped, replaced = pdlpy.explain(
        pdlpy.parse_patterns(rules), pdlpy.parse_ir(text)
    ).ops
    assert "%0 is still used" in refused.refused["unsafe"]
    assert (dropped.winner, replaced.winner) == ("drop", "plain")
    assert replaced.misses[0].failures[0].reason == "operand 1 of o is %1, but x is %0"


def test_an_instruction_that_the_chip_lacks_names_the_chips_that_have_it():
    text = """func.func @f(%a: vector<8xi8>, %c: vector<4xi32>) {
      %0 = amdgpu.mfma 16x16x32 %a * %a + %c blgp = none : vector<8xi8>, vector<8xi8>, vector<4xi32>
      return
    }"""
    done = cli("explain", "mfma", "-", "-D", "chip=gfx908", input=text)
    assert "chip is gfx908; the pattern needs one of gfx940, gfx942, gfx950" in done.stdout


def test_text_from_a_model_cannot_drive_the_terminal():
    patterns = pdlpy.parse_patterns('pattern p priority 1 { o = t.a() {k = "x"} }')
    assert "\\x1b[2J" in explained('"t.a"() {k = "\\1B[2J"} : () -> ()', patterns)


def test_a_constraint_under_not_is_called_by_its_name():
    rule = 'include "rocm" pattern p priority 1 { o = contraction _ (_, _, acc) where not zeroed(acc) }'
    assert "zeroed(...) holds" in explained(matmul(), pdlpy.parse_patterns(rule), pattern="p")


ADD_TO_ONE = """func.func @f(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %sum = arith.addi %x, %one : i32
  return %sum : i32
}"""


@pytest.mark.parametrize(
    ("match", "would_help"),
    [
        ("arith.addi(arith.constant(), _)", True),
        ("arith.addi(arith.constant(), arith.constant())", False),
        ("arith.addi(arith.constant(), arith.muli(_, _))", False),
        ("commutative arith.addi(arith.constant(), arith.constant())", False),
        ("commutative arith.addi(arith.constant() {value = 2}, _)", False),
    ],
)
def test_commutative_is_advised_only_where_it_would_help(match, would_help):
    patterns = pdlpy.parse_patterns(f"pattern p priority 1 {{ o = {match} annotate o {{ hit }} }}")
    told = str(pdlpy.explain(patterns, pdlpy.parse_ir(ADD_TO_ONE), pattern="p"))
    assert "missed: p" in told
    assert ("write `commutative`" in told) == would_help


def test_an_op_that_a_rewrite_made_is_told_apart():
    patterns = pdlpy.parse_patterns(
        "pattern p priority 1 { o = arith.addi(x, c) c = arith.constant()"
        " replace o with arith.addi(c, x) }"
    )
    explanation = pdlpy.explain(patterns, pdlpy.parse_ir(ADD_TO_ONE))
    assert [(one.winner, one.is_new) for one in explanation.ops] == [("p", False), (None, True)]
    assert str(explanation).count("made by a rewrite at ") == 1


def test_each_op_has_its_own_nearest_among_many_rules():
    tiers = "".join(
        f"""pattern rows_{rows} priority 1 {{
          mm = contraction "mk,nk->mn" (a: f16[M, K], b: f16[N, K], _)
          where M >= {rows}, M <= {rows}, N == 1024, K == 1
          annotate mm {{ tuned }}
        }}"""
        for rows in range(1024, 1024 + 128 * 100, 128)
    )
    stories = pdlpy.explain(pdlpy.parse_patterns(tiers), pdlpy.parse_ir(matmuls(50))).ops
    nearest = [(story.misses[0].pattern, len(story.misses[0].failures)) for story in stories]
    assert nearest == [(f"rows_{1024 + 128 * (n % 25)}", 1 + n // 25) for n in range(50)]


def test_a_match_that_another_rewrite_has_undone_is_a_miss():
    patterns = pdlpy.parse_patterns("""
      pattern zero priority 2 { r = arith.addi(x, arith.constant() {value = 0}) replace r with x }
      pattern once priority 1 { r = arith.subi(x, y) where uses(x) == 1 annotate r {k} }""")
    text = explained(
        """func.func @f(%y: i32) -> i32 {
          %z = arith.constant 0 : i32
          %c = arith.addi %y, %z : i32
          %s = arith.subi %c, %y : i32
          return %s : i32
        }""",
        patterns,
    )
    assert "missed: once" in text and "lost" not in text
