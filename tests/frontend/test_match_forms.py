"""Alternatives, ops that are named where they stand, `users`, and `...` in the middle of a list."""

import pytest

import pdlpy
from tests.support import rewrite

EITHER = """pattern either priority 1 {
  r = arith.negf(arith.mulf(x, w) or arith.addf(arith.mulf(x, w), b))
  annotate r { biased = present(b), takers = len(users(x)) }
}"""
TEXT = """func.func @f(%x: f32, %w: f32, %b: f32) {
  %m = arith.mulf %x, %w : f32
  %plain = arith.negf %m : f32
  %n = arith.mulf %x, %x : f32
  %s = arith.addf %n, %b : f32
  %biased = arith.negf %s : f32
  %other = arith.negf %x : f32
  "t.many"(%x, %w, %w, %b) : (f32, f32, f32, f32) -> ()
  "t.many"(%b) : (f32) -> ()
  return
}"""


def found(match):
    patterns = pdlpy.parse_patterns(f"pattern p priority 1 {{ {match} }}")
    assert not patterns.warnings
    return pdlpy.find_matches(patterns, pdlpy.parse_ir(TEXT))


def names(matches):
    return [match.op.results[0].name for match in matches]


def test_a_name_of_the_other_side_is_absent():
    output, _ = rewrite(EITHER, TEXT)
    assert "%m {biased = false, takers = 4" in output and "%s {biased = true, takers = 4" in output
    assert output.count("takers") == 2


def test_the_first_side_goes_first_and_the_second_gets_its_turn():
    matches = found("r = arith.negf(arith.mulf(x, _) or x)")
    assert [match.bindings["x"].name for match in matches] == ["%x", "%s", "%x"]
    (match,) = found(
        'r = arith.negf(arith.mulf(x, _) or x)  where name(definer(x)) == "arith.mulf"'
    )
    assert match.bindings["x"].name == "%m"


@pytest.mark.parametrize(
    ("match", "expected"),
    [
        ("r = arith.addf(x, _) or arith.mulf(x, x)", ["%n", "%s"]),
        (
            "m = arith.mulf(x, w)  s = arith.addf(m, _)  r = arith.negf(m or s)",
            ["%plain", "%biased"],
        ),
        (
            "r = arith.negf(m = arith.mulf(_, _) or arith.addf(_, _))  where uses(m) == 1",
            ["%plain", "%biased"],
        ),
        (
            "r = arith.negf((m = arith.mulf(_, _)) or _)  where present(m)",
            ["%plain"],
        ),
        ("r = arith.addf(n = arith.mulf(x, x), _)  where users(n)[0] == r", ["%s"]),
        ("r = arith.negf((arith.mulf(_, _) or arith.addf(_, _)): f16)", []),
    ],
)
def test_what_matches(match, expected):
    assert names(found(match)) == expected


def test_the_ops_of_the_side_that_matched_go_with_the_root():
    rules = EITHER.replace(
        EITHER.splitlines()[2],
        "replace r with if present(b) then t.fma(x, w, b) -> f32 else t.mul(x, w) -> f32",
    )
    output, result = rewrite(rules, TEXT)
    assert len(result.applied) == 2 and "mulf" not in output and "addf" not in output


def test_alternatives_in_a_constraint_and_in_a_region():
    rules = """constraint product(v) { v = arith.mulf(_, _) or arith.addf(arith.mulf(_, _), _) }
    pattern p priority 1 { r = arith.negf(v)  where not product(v) }"""
    assert names(pdlpy.find_matches(pdlpy.parse_patterns(rules), pdlpy.parse_ir(TEXT))) == [
        "%other"
    ]
    rules = "pattern p priority 1 { m = linalg.map(_, _) ^(v, ...) { linalg.yield(e = math.exp(v) or math.log(v)) } annotate m { f = name(e) } }"
    text = "func.func @f(%t: tensor<2xf32>) {\n%m = linalg.map { math.log } ins(%t : tensor<2xf32>) outs(%t : tensor<2xf32>)\nreturn\n}"
    assert 'f = "math.log"' in rewrite(rules, text)[0]


def test_a_rest_before_the_last_operand():
    (match,) = found("r = t.many(first, between..., last)")
    assert [value.name for value in match.bindings["between"]] == ["%w", "%w"]
    assert [match.bindings[name].name for name in ("first", "last")] == ["%x", "%b"]
    assert [len(match.op.operands) for match in found("r = t.many(..., last)")] == [4, 1]


def test_check_and_diff_see_each_side():
    apart = """pattern a priority 2 { r = arith.negf(arith.mulf(_, _))  annotate r { t.a } }
    pattern b priority 3 { r = arith.negf(arith.addf(_, _))  annotate r { t.a } }"""
    joined = "pattern c priority 1 { r = arith.negf(arith.mulf(_, _) or arith.addf(_, _))  annotate r { t.a } }"
    assert pdlpy.diff(*map(pdlpy.parse_patterns, (apart, joined))).same is True
    (finding,) = pdlpy.check(pdlpy.parse_patterns(apart + joined)).findings
    assert (finding.kind, finding.pattern) == ("shadowed", "c")
    assert pdlpy.check(pdlpy.parse_patterns(EITHER)).passed


def test_verify_judges_each_side():
    rules = "pattern p priority 1 { r = arith.subi(arith.addi(x, y) or arith.%s(y, x), y)  replace r with x }"
    verdicts = [
        pdlpy.verify(pdlpy.parse_patterns(rules % op)).patterns[0].verdict
        for op in ("addi", "muli")
    ]
    assert verdicts == ["proved", "wrong"]


@pytest.mark.parametrize(
    ("match", "message"),
    [
        ("r = t.a(..., x, ...)", "only one `...`"),
        ("r = t.a(n = 3)", "only an op can be named"),
        ("r = t.a(x) ^region(r, 0)", "kept only by a new op"),
        (f"r = t.a({', '.join(['t.b() or t.c()'] * 9)})", "limit of 256 alternatives"),
        ("r = t.a((n = t.b()) or _)  erase n", "must be on each side"),
    ],
)
def test_mistakes(match, message):
    with pytest.raises(pdlpy.PdlError, match=message):
        found(match)
