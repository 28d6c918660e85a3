"""`body`, `captured`, `count_inside` and `attr_names` in pattern files."""

import pytest

import pdlpy
from pdlpy import limits
from tests.support import rewrite

RELU = "(%x: f32, %out: f32) {%y = arith.maximumf(%x, %outer0) : f32; linalg.yield(%y)}"
IR = """func.func @f(%t: tensor<4xf32>) {
  %zero = arith.constant 0.0 : f32
  %0 = linalg.map ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) {k = 1} (%in: f32, %init: f32) {
    %1 = arith.maximumf %in, %zero fastmath<none> : f32
    linalg.yield %1 : f32
  }
  return
}"""


def pattern(condition, op="linalg.map"):
    return f"pattern p priority 1 {{\n  op = {op}(...)\n  where {condition}\n  annotate op {{ hit }}\n}}"


@pytest.mark.parametrize(
    ("condition", "hits"),
    [
        (f'body(op) == "{RELU}"', 1),
        (f'body(op) == "{RELU.replace("%outer0", "%out")}"', 0),
        (f'body(op) == "{RELU.replace("0) :", "0) {fastmath = #arith.fastmath<none>} :")}"', 1),
        ('attr(captured(op, 0), "value") == 0.0', 1),
        ("present(captured(op, 1))", 0),
        ("count_inside(op, [], `{}`) == 2", 1),
        ('count_inside(op, ["arith.maximumf"], `{fastmath = #arith.fastmath<none>}`) == 1', 1),
        ("count_inside(op, [], `{k = 1}`) == 1", 0),
        ('attr_names(op) == ["k"]', 1),
    ],
)
def test_a_condition(condition, hits):
    assert len(rewrite(pattern(condition), IR)[1].applied) == hits


@pytest.mark.parametrize(
    "inside",
    [
        "odd.form %zero",
        '"t.op"() ({\n"t.br"()[^next] : () -> ()\n^next:\n"t.end"() : () -> ()\n}) : () -> ()',
        '"t.op"() : () -> ()\n' * limits.BODY_OPS,
        '"t.op"() ({\n' * (limits.BODY_DEPTH + 1) + "}) : () -> ()\n" * (limits.BODY_DEPTH + 1),
    ],
    ids=["opaque", "blocks", "long", "deep"],
)
def test_a_body_that_is_not_known_is_not_known_to_differ(inside):
    differs = pattern('body(op) != ""')
    assert rewrite(differs, IR)[1].applied
    assert not rewrite(differs, IR.replace("%1 =", f"{inside}\n%1 ="))[1].applied


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [("%outer0", "%w", "%w is not defined"), ("%y =", "%x =", "%x is taken"), (";", "", "';'")],
)
def test_a_mistake_in_an_outline_has_a_place(old, new, problem):
    with pytest.raises(pdlpy.PdlError, match=problem) as caught:
        pdlpy.parse_patterns(pattern(f'body(op) == "{RELU.replace(old, new)}"'))
    assert caught.value.location.line == 3


@pytest.mark.parametrize("name", ["body", "captured", "count_inside", "attr_names"])
def test_a_file_may_have_its_own_use_for_the_name(name):
    texts = [
        f"def {name}(x) = 1\n" + pattern(f"{name}(op) == 1"),
        pattern('has(op, "k")').replace("op", name),
    ]
    assert all(rewrite(text, IR)[1].applied for text in texts)
    assert rewrite(pattern(f"{name}(op)"), IR, constraints={name: lambda op: True})[1].applied
