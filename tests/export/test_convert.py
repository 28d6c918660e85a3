"""What `convert` prints. The other tests here run each converted rule beside its original."""

from itertools import product

import pytest

import pdlpy
from pdlpy.export.pattern_language.round_trip import difference
from tests.against_iree.iree_tools import CHIPS, iree_rules
from tests.against_iree.matmuls import EXPANDED, F8, PLAIN, TILED, Matmul, module, numbered
from tests.frontend.importers.judge import ALIASES
from tests.frontend.importers.pdl_cases import CASES, NATIVES, pdl_text
from tests.support import cli, rewrite


def converted(rules, **options):
    return pdlpy.convert(pdlpy.parse_patterns(ALIASES + rules, **options))


@pytest.mark.parametrize("chip", CHIPS)
def test_irees_rules_behave_the_same(chip):
    sizes = [128, 1024, "<umin = 1024, udiv = 128>", ""]
    shapes = product(("f16", "bf16", F8[chip]), (PLAIN, EXPANDED), sizes)
    cases = [Matmul(m=m, dtype=dtype, layout=layout) for dtype, layout, m in shapes]
    proved = "<umin = 1024, udiv = 256>"
    cases += [Matmul(k=k, rhs_k=rhs_k) for k, rhs_k in product((proved, ""), repeat=2)]
    cases += [tiled._replace(m=m, k=k) for tiled in TILED.values() for m, k in ((16, 8), (4, 1))]
    ir = module(numbered(cases))
    original = pdlpy.parse_patterns(iree_rules(chip))
    output, result = rewrite(original, ir)
    assert set(result.counts) == set(original.names) and len(result.applied) < len(cases)
    assert rewrite(pdlpy.convert(original), ir)[0] == output


def test_irees_rules_read_as_contractions():
    text = pdlpy.convert(pdlpy.parse_patterns(iree_rules("gfx942")))
    assert 'contraction "mk,nk->mn" (\n    lhs: f16[M, K], rhs: f16[N, K],' in text
    assert "where M % 256 == 0, K % 64 == 0, N % 256 == 0, size(rhs, 1) % 64 == 0," in text
    assert "lhs: f16[?, ?, 2, 8, 4, 16, 4]" in text
    assert text.count("compilation_info = COMPILATION_INFO,") > 1
    assert text.count("\n  annotate ") == text.count("\npattern ")
    assert max(map(len, text.splitlines())) <= 100


def test_ops_nest_in_the_match_and_in_the_rewrite():
    rules = pdl_text(
        "fold",
        """%x = operand; %t = type; %one = attribute = 1 : i32
        %c = operation "toy.const" {"value" = %one} -> (%t : !t); %c0 = result 0 of %c
        %0 = operation "toy.sub"(%x, %c0 : !v, !v) -> (%t : !t)
        rewrite %0 {; %1 = operation "toy.neg"(%x : !v) -> (%t : !t); %r = result 0 of %1
        %2 = operation "toy.not"(%r : !v); replace %0 with %2; }""",
    )
    assert converted(rules) == (
        "pattern fold priority 1 {\n"
        "  sub = toy.sub(x, toy.const() {value = `1 : i32`} -> t) -> t\n"
        "  replace sub with toy.not(toy.neg(x) -> t)\n"
        "}\n"
    )


def test_all_the_results_of_an_op_are_spread():
    assert "  op = toy.op(d...) -> ()\n  d = toy.d()\n" in converted(CASES["all_results"][0])


def test_a_name_that_is_matched_becomes_a_key():
    rules = pdl_text(
        '"a pattern"',
        """%key = attribute; %op = operation "toy.op" {"key" = %key}
        rewrite %op {; %one = attribute = 1
        apply_native_rewrite "annotateOperation"(%op, %key, %one : !o, !a, !a); }""",
    )
    output, result = rewrite(converted(rules), '"toy.op"() {key = "k"} : () -> ()')
    assert next(pdlpy.parse_ir(output).walk()).attributes["k"].value == 1
    assert result.counts == {"a pattern": 1}


def test_what_the_language_cannot_say_is_refused_at_its_place():
    with pytest.raises(pdlpy.PdlError, match="return annotation") as caught:
        converted(CASES["types"][0] + CASES["native_rewrite_with_two_results"][0], **NATIVES)
    assert "pdl.pattern @native_rewrite_with_two_results" in str(caught.value)


def test_a_constraint_whose_result_would_be_read_as_a_truth_value_is_refused():
    rules = pdl_text(
        "p",
        """%op = operation "toy.op"; %t = apply_native_constraint "pick"(%op : !o) : !t
        rewrite %op {; erase %op; }""",
    )
    with pytest.raises(pdlpy.PdlError, match="annotate what the Python function returns"):
        converted(rules, constraints={"pick": lambda op: None})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (", static(M)", ""),
        ("size(b, 1)", "K"),
        ("M % 4", "M % 8"),
        ("(a: f16", "(a: _"),
        ("fill(_, _)", "fill(_, ...)"),
        ("x = 1", "x = `1 : i32`"),
        ("annotate mm", "root mm annotate acc"),
    ],
)
def test_the_check_behind_convert_sees_a_change(old, new):
    text = """pattern p priority 1 {
      mm = contraction "mk,nk->mn" (a: f16[M, K], b, acc)
      acc = linalg.fill(_, _)
      where M % 4 == 0, size(b, 1) > 2, static(M)
      annotate mm { x = 1 }
    }"""
    first, same, changed = (
        pdlpy.parse_patterns(one).rules[0]
        for one in (text, text.replace(" b,", " b: _[N, K],"), text.replace(old, new))
    )
    assert difference(first, same) is None
    assert difference(first, changed) and difference(changed, first)


def test_a_file_in_the_language_has_nothing_to_convert():
    done = cli("convert", "rocm")
    assert (done.returncode, done.stdout) == (2, "")
    assert "already in pdlpy's language" in done.stderr


def test_skip_unsupported_goes_on_past_rules_that_cannot_be_printed():
    unprintable = """%op = operation "toy.op"; %t = apply_native_constraint "pick"(%op : !o) : !t
    rewrite %op {; erase %op; }"""
    rules = pdl_text("first", unprintable) + CASES["types"][0]
    rules += CASES["native_rewrite_with_two_results"][0]
    constraints = {"pick": lambda op: None}
    patterns = pdlpy.parse_patterns(
        ALIASES + rules, constraints=constraints, rewrites=NATIVES["rewrites"]
    )
    text = pdlpy.convert(patterns, skip_unsupported=True)
    assert len(text.warnings) == 2 and all(f"// {one}\n" in text for one in text.warnings)
    assert "cannot write first" in text.warnings[0]
    assert len(pdlpy.parse_patterns(text).names) == len(patterns.names) - 2 > 0
    with pytest.raises(pdlpy.PdlError) as caught:
        pdlpy.convert(patterns)
    assert "skip-unsupported" not in str(caught.value)


def test_a_computed_key_that_is_set_twice_keeps_both_statements():
    call = 'apply_native_rewrite "annotateOperation"'
    types = "!pdl.operation, !pdl.attribute, !pdl.attribute"
    text = converted(f"""pdl.pattern @p : benefit(1) {{
      %k = attribute
      %o = operation "t.op" {{"k" = %k}}
      rewrite %o {{
        %a = attribute = 1
        %b = attribute = 2
        {call}(%o, %k, %a : {types})
        {call}(%o, %k, %b : {types})
      }}
    }}""")
    assert text.count("annotate o") == 2
