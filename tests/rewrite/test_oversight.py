"""A rewrite leaves alone an op that does more than its rule has allowed for."""

from fnmatch import fnmatchcase

import pytest

import pdlpy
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


MAPS = "affine_map<(i, j) -> (i, j)>", "affine_map<(i, j) -> (j, i)>"
SPELT = {
    "indexing_maps": (
        "linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps = [?, " + MAPS[0] + "]"
        " ins(%t : tensor<2x2xf32>) outs(%t : tensor<2x2xf32>) -> tensor<2x2xf32>",
        *MAPS,
    ),
    "permutation_map": (
        "vector.transfer_read %t[%i, %i], %x {in_bounds = [true, true], permutation_map = ?}"
        " : tensor<2x2xf32>, vector<2x2xf32>",
        *MAPS,
    ),
    "in_bounds": (
        "vector.transfer_read %t[%i, %i], %x {in_bounds = [?]} : tensor<2x2xf32>, vector<2xf32>",
        *("true", "false"),
    ),
    "map": ("affine.load %m[?] : memref<4xf32>", "symbol(%i)", "symbol(%i) + 1"),
}
ARGUMENTS = "%t: tensor<2x2xf32>, %v: vector<2xf32>, %m: memref<4xf32>, %i: index, %x: f32"
ANY_OP = 'r = _(operands...) -> T where name(r) != "t.new", len(operands) > 1'


@pytest.mark.parametrize("key", SPELT)
def test_an_attribute_that_a_custom_form_can_leave_out_must_be_mentioned(key):
    text, *values = SPELT[key]
    plain, telling = (
        outcome(
            f"{ANY_OP} replace r with t.new(operands...)",
            f"func.func @f({ARGUMENTS}) {{ %r = {text.replace('?', value)}\nreturn }}",
        )
        for value in values
    )
    assert (plain, f"has '{key}'" in telling) == ("applied", True)


REDUCTIONS = {
    "vector.reduction(v, _)": "vector.reduction <{0}>, %v, %start : vector<2xf32> into f32",
    "linalg.reduce(v, _)": "linalg.reduce {{ arith.{1} }} ins(%t : tensor<2x2xf32>)"
    " outs(%starts : tensor<f32>) dimensions = [0, 1]",
    "stablehlo.reduce(v, _)": "stablehlo.reduce(%t init: %starts) applies stablehlo.{2}"
    " across dimensions = [0, 1] : (tensor<2x2xf32>, tensor<f32>) -> tensor<f32>",
}


@pytest.mark.parametrize("match", REDUCTIONS)
@pytest.mark.parametrize(
    ("kinds", "start", "expected"),
    [
        (("add", "addf", "add"), 0.0, "applied"),
        (("add", "addf", "add"), 2.0, "adds to %start"),
        (("mul", "mulf", "multiply"), 0.0, "starts from %start"),
    ],
)
def test_a_reduction_loses_only_zeros_that_it_adds_to(match, kinds, start, expected):
    ir = f"""func.func @f({ARGUMENTS}) {{
      %start = arith.constant {start} : f32
      %starts = arith.constant dense<{start}> : tensor<f32>
      %r = {REDUCTIONS[match].format(*kinds)}
      return
    }}"""
    assert expected in outcome(f"r = {match} replace r with t.kernel(v)", ir)
    known = match.replace("_)", f"arith.constant() {{value = {start}}})")
    assert outcome(f"r = {known} replace r with t.kernel(v)", ir) == "applied"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("_", "adds to"),
        ("arith.constant()", "adds to"),
        ("arith.constant() {value = 3.0}", "applied"),
    ],
)
def test_to_match_a_fill_is_not_to_know_its_value(value, expected):
    filled = """%three = arith.constant 3.0 : f32
      %f = linalg.fill ins(%three : f32) outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
      %r ="""
    rule = f"mm = linalg.matmul(a, b, linalg.fill({value}, _)) replace mm with t.mm(a, b)"
    assert expected in outcome(rule, product("%f").replace("%r =", filled))


@pytest.mark.parametrize(
    ("match", "mention"),
    [
        ("r = arith.truncf(x)", "{roundingmode = _ default 0}"),
        ("r = convolution _ (x, _, _)", "where present(strides(r)) or not present(strides(r))"),
    ],
)
def test_diff_does_not_take_a_rule_that_is_refused_for_one_that_is_not(match, mention):
    old, new = (
        pdlpy.parse_patterns(f"pattern p priority 1 {{ {match} {more} replace r with t.f(x) }}")
        for more in ("", mention)
    )
    assert (pdlpy.diff(old, new).same is True, pdlpy.diff(new, new).same) == (False, True)
