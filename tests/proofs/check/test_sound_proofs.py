"""Rules that look dead to a careless prover. Each fires, so `check` must not call it dead."""

import pytest

import pdlpy
from tests.support import rewrite

DYNAMIC = """func.func @f(%any: index) {
  %n = util.assume.int %any<umin = 32, udiv = 32> : index
  %t = tensor.empty(%n, %any) : tensor<?x?xf32>
  %r = "t.op"(%t) : (tensor<?x?xf32>) -> f32
  "t.use"(%r) : (f32) -> ()
  return
}"""
SIZED = "o = t.op(x: f32[M, N])"
BOTH_EXACT = f"{SIZED} where exact(M), exact(N)"
IF_UNUSED = "o = t.op(x) where uses(o) == 0 erase o"


@pytest.mark.parametrize(
    ("higher", "lower"),
    [
        (IF_UNUSED, "o = t.op(x) if uses(o) > 0 { annotate o { kept } } else { erase o }"),
        (IF_UNUSED, "o = t.op(x) for i in range(1 - uses(o)) { erase o } annotate o { kept }"),
        (
            'o = t.op(x) where has(o, "k")',
            'o = t.op(x) if has(o, "k") { annotate o { v = attr(o, "k") } } else { annotate o { v } }',
        ),
        ('o = t.op(x) annotate o { v = attr(o, "k") }', "o = t.op(x) annotate o { v }"),
        ("o = t.op(x) erase o", "o = t.op(x) annotate o { v }"),
        (BOTH_EXACT, f"{SIZED} where len([M, N]) == 2 annotate o {{ v }}"),
        (BOTH_EXACT, f"{SIZED} where [N, M][1] % 32 == 0 annotate o {{ v }}"),
        (BOTH_EXACT, f"{SIZED} where repeat(M, 2)[0] >= 32 annotate o {{ v }}"),
        (BOTH_EXACT, f"{SIZED} where [M, N] == [M, N] annotate o {{ v }}"),
    ],
)
def test_a_rule_that_fires_is_not_proved_to_be_shadowed(higher, lower):
    text = f"pattern high priority 2 {{ {higher} }} pattern low priority 1 shadowed_by high {{ {lower} }}"
    assert rewrite(text, DYNAMIC)[1].counts == {"low": 1}
    (finding,) = pdlpy.check(pdlpy.parse_patterns(text)).findings
    assert finding.kind in ("not_shadowed", "unknown")


@pytest.mark.parametrize(
    ("rewrite_above", "claim"),
    [
        ("annotate o { note }", "can never win"),
        ("annotate o { predicate = 1 }", "can win only where"),
    ],
)
def test_a_shadow_is_absolute_only_if_nothing_can_refuse_the_rewrite_above(rewrite_above, claim):
    match = "o = arith.cmpi(x, y)"
    text = f"pattern a priority 2 {{ {match} {rewrite_above} }} pattern b priority 1 {{ {match} annotate o {{ b }} }}"
    ir = "func.func @f(%x: i8) {\n%r = arith.cmpi eq, %x, %x : i8\nreturn\n}"
    assert ("b" in rewrite(text, ir)[1].counts) == (claim != "can never win")
    assert claim in pdlpy.check(pdlpy.parse_patterns(text)).findings[0].message


def test_a_branch_that_erases_hides_no_tie():
    branches = "o = t.op(x) if uses(o) == 0 { erase o } else { annotate o { kept } }"
    in_use = "o = t.op(x) where uses(o) == 1 annotate o { used }"
    text = f"pattern a priority 1 {{ {branches} }} pattern b priority 1 {{ {in_use} }}"
    assert [one.kind for one in pdlpy.check(pdlpy.parse_patterns(text)).findings] == ["tie"]


@pytest.mark.parametrize(
    ("attribute", "condition"),
    [
        ("dense<3> : tensor<2xi64>", "a == 3, a[1] == 3, len(items(a)) == 2"),
        ("dense<0.5> : tensor<2xf32>", "a == 0.5, a[0] == 0.5"),
        ("0x7C00 : f16", "a == 1e999, a > 70000.0"),
        ("0xFF800000 : f32", "a < -1e300"),
        ("0x7FC00000 : f32", "not a < 0.0, not a >= 0.0"),
        ("7 : i3", "a == 7, a == -1"),
        ("true", "a == 1, a == -1"),
        ("0.1 : f16", "a == 0.1, a < 0.1"),
    ],
)
def test_a_rule_that_fires_is_not_proved_never_to_match(attribute, condition):
    text = f"pattern p priority 1 {{ o = t.op() {{k = a}} where {condition} }}"
    assert rewrite(text, f'"t.op"() {{k = {attribute}}} : () -> ()')[1].counts == {"p": 1}
    assert list(pdlpy.check(pdlpy.parse_patterns(text)).findings) == []


def nothing(op: pdlpy.Op) -> int | None:
    return None


def above_a_declared_shadow(body):
    text = f"""pattern high priority 2 {{ {SIZED}\n {body} }}
        pattern low priority 1 shadowed_by high {{ {SIZED}\n annotate o {{ v }} }}"""
    return pdlpy.parse_patterns(text, constraints={"nothing": nothing})


@pytest.mark.parametrize(
    "body",
    [
        "annotate o { v = nothing(o) }",
        "let n = 1\n set n = nothing(o)\n annotate o { v = n }",
        'let a = `1`\n set a = attr(o, "k")\n annotate o { v = a }',
        "let n = 1\n set n = N\n annotate o { v = n }",
        "for n in [M, N] { annotate o { v = n } }",
        "for n in [1, 0] { annotate o { v = 6 % n } }",
    ],
)
def test_a_value_that_is_worked_out_during_the_rewrite_may_be_missing(body):
    patterns = above_a_declared_shadow(body)
    assert rewrite(patterns, DYNAMIC)[1].counts == {"low": 1}
    (finding,) = pdlpy.check(patterns).findings
    assert finding.kind in ("not_shadowed", "unknown")


@pytest.mark.parametrize(
    "body",
    [
        "let n = 1\n if uses(o) > 1 { set n = 2 }\n annotate o { v = n }",
        "for n in [1, 0] { annotate o { v = n } }",
    ],
)
def test_a_variable_that_holds_only_constants_is_never_missing(body):
    (finding,) = pdlpy.check(above_a_declared_shadow(body)).findings
    assert (finding.kind, finding.expected) == ("shadowed", True)
