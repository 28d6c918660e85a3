"""A rewrite leaves alone an op that does more than its rule has allowed for."""

from fnmatch import fnmatchcase

import pytest

from pdlpy.dialects.hints import NEUTRAL
from pdlpy.dialects.registry import all_shipped
from tests.support import rewrite


def outcome(rule, ir):
    """The reason for a refusal, or else "applied"."""
    _, result = rewrite(f"pattern p priority 1 {{ {rule} }}", ir)
    (found,) = [*(one.reason for one in result.refused), *("applied" for _ in result.applied)]
    return found


def narrowing(mode, user='"t.use"(%n) : (f16) -> f16'):
    return f"""func.func @f(%x: f32) -> f16 {{
      %n = arith.truncf %x {mode} : f32 to f16
      %r = {user}
      return %r : f16
    }}"""


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("n = arith.truncf(x) replace n with t.narrow(x)", "has 'roundingmode'"),
        ("n = _(x: f32) replace n with t.narrow(x)", "has 'roundingmode'"),
        ("r = t.use(arith.truncf(x)) replace r with t.both(x)", "has 'roundingmode'"),
        ("n = arith.truncf(x) {roundingmode = _ default 0} replace n with t.narrow(x)", "applied"),
        ("n = arith.truncf(x) replace n with t.narrow(x) {attrs(n)...}", "applied"),
        ("n = arith.truncf(x) annotate n {seen}", "applied"),
        ("n = arith.truncf(x) r = t.use(n) replace r with t.other(n)", "applied"),
    ],
)
def test_a_rounding_mode_must_be_mentioned(rule, expected):
    assert expected in outcome(rule, narrowing("downward"))


@pytest.mark.parametrize("mode", ["", "to_nearest_even", "fastmath<fast>", "{mine = 1}"])
def test_an_attribute_that_changes_nothing_needs_no_mention(mode):
    assert outcome("n = arith.truncf(x) replace n with t.narrow(x)", narrowing(mode)) == "applied"


def test_an_op_that_is_bypassed_is_not_saved_by_a_use_that_the_rule_did_not_ask_for():
    twice = narrowing("downward", '"t.pair"(%n, %n) : (f16, f16) -> f16')
    assert "roundingmode" in outcome(
        "r = t.pair(arith.truncf(x), y) replace r with t.f(x, y)", twice
    )
    assert outcome("n = arith.truncf(_) r = t.pair(n, n) replace r with t.f(n)", twice) == "applied"


def product(start):
    return f"""func.func @f(%a: tensor<4x4xf32>, %given: tensor<4x4xf32>) -> tensor<4x4xf32> {{
      %zeros = arith.constant dense<0.0> : tensor<4x4xf32>
      %ones = arith.constant dense<1.0> : tensor<4x4xf32>
      %r = linalg.matmul ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>)
                         outs({start} : tensor<4x4xf32>) -> tensor<4x4xf32>
      return %r : tensor<4x4xf32>
    }}"""


@pytest.mark.parametrize(
    "match", ["contraction _ (a, b)", "contraction _ (a, b, _)", "linalg.matmul(a, b, _)"]
)
@pytest.mark.parametrize("start", ["%zeros", "%ones", "%given", "%a"])
def test_an_accumulator_is_dropped_only_if_it_is_zero(match, start):
    dropped = outcome(f"mm = {match} replace mm with t.mm(a, b)", product(start))
    assert ("applied" if start == "%zeros" else f"adds to {start}") in dropped
    kept = outcome(f"mm = {match} replace mm with t.mm(a, b, operand(mm, 2))", product(start))
    assert kept == "applied"


@pytest.mark.parametrize(("attribute", "size"), [("strides", 3), ("dilations", 4)])
def test_a_convolution_by_meaning_must_ask_how_it_slides(attribute, size):
    types = "tensor<1x8x1xf32>", "tensor<3x1x1xf32>", f"tensor<1x{size}x1xf32>"
    ir = f"""func.func @f(%x: {types[0]}, %w: {types[1]}, %o: {types[2]}) -> {types[2]} {{
      %r = linalg.conv_1d_nwc_wcf {{{attribute} = dense<2> : tensor<1xi64>}}
        ins(%x, %w : {types[0]}, {types[1]}) outs(%o : {types[2]}) -> {types[2]}
      return %r : {types[2]}
    }}"""
    rule = "c = convolution _ (x, w, o) replace c with t.conv(x, w, o)"
    assert f"must ask for {attribute}(...)" in outcome(rule, ir)
    assert outcome(f"{rule} {{by = {attribute}(c)}}", ir) == "applied"


@pytest.mark.parametrize(
    ("ops", "key"), [(ops, key) for ops, keys, _ in NEUTRAL for key in keys.split()]
)
def test_each_harmless_attribute_is_one_that_some_op_has(ops, key):
    assert any(
        key in definition.attributes and fnmatchcase(name, glob)
        for name, definition in all_shipped()
        for glob in ops.split()
    )
