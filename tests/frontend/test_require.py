"""`require`: what `check` proves of it, and what `apply`, `explain` and `coverage` do with it."""

import pytest

import pdlpy
from tests.support import REPOSITORY, rewrite

IR = '%0 = "t.in"() : () -> tensor<48xf32>\n"t.op"(%0) : (tensor<48xf32>) -> ()'
TILED = """
constraint whole(size, tile) { where size % tile == 0 }
pattern big priority 2 { op = t.op(x: f32[M]) where M % STEP == 0 require whole(M, 32)
  annotate op { big } }
pattern small priority 1 { op = t.op(x: f32[M]) where M % 16 == 0 annotate op { small } }
"""


def findings(text):
    return pdlpy.check(pdlpy.parse_patterns(text)).findings


def test_the_conditions_prove_it():
    assert not findings(TILED.replace("STEP", "64"))


def test_an_unmet_one_has_a_witness_and_shadows_nothing():
    loose = TILED.replace("STEP", "16")
    [finding] = findings(loose)
    assert finding.kind == "unmet" and finding.fails
    assert "whole: `size % tile == 0` is not proved, where size is " in finding.message
    assert [one.pattern for one in rewrite(loose, finding.witness)[1].refused] == ["big"]


def test_the_op_goes_to_the_next_pattern_and_explain_says_why():
    patterns = pdlpy.parse_patterns(TILED.replace("STEP", "16"))
    assert dict(rewrite(patterns, IR)[1].counts).get("small") == 1
    assert "size is 48 and tile is 32" in str(pdlpy.explain(patterns, pdlpy.parse_ir(IR)))


def test_a_condition_can_have_its_own_words():
    rule = 'pattern p priority 1 { op = t.op(x: f32[M]) VERB M > 64 else "only ${M} rows" }'
    for verb in ("where", "require"):
        patterns = pdlpy.parse_patterns(rule.replace("VERB", verb))
        assert "only 48 rows" in str(pdlpy.explain(patterns, pdlpy.parse_ir(IR)))


def test_it_is_still_a_name():
    rules = """def twice(require) = require * 2
      pattern require priority 1 { require // the op
        = t.op(_) annotate require { require = twice(2) } }"""
    assert "require = 4" in rewrite(rules, IR)[0]


def test_it_cannot_follow_the_rewrite():
    with pytest.raises(pdlpy.PdlError, match="between the match and the rewrite"):
        pdlpy.parse_patterns("pattern p priority 1 { op = t.op() erase op require true }")


def test_rocm_fails_when_a_condition_is_loosened():
    text = (REPOSITORY / "patterns" / "rocm.pdl").read_text()
    found = findings(text.replace("where M % 256 == 0", "where M % 2 == 0"))
    unmet = {one.pattern for one in found if one.kind == "unmet"}
    assert unmet == {"pingpong_large_f16", "pingpong_large_bf16"}
