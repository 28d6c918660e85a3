"""The elements of constants, and modules that another library holds."""

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from iree.compiler import ir
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func
from xdsl.parser import Parser

import pdlpy
from tests.support import rewrite


def constant(array, as_hex):
    written = f'"0x{array.tobytes().hex()}"' if as_hex else array.tolist()
    return f"dense<{written}> : tensor<{''.join(f'{size}x' for size in array.shape)}f32>"


def computed(expression, attribute):
    rules = f"pattern p priority 1 {{ c = t.c() {{v = v}}  annotate c {{ r = {expression} }} }}"
    output, _ = rewrite(rules, f'"t.c"() {{v = {attribute}}} : () -> ()')
    return next(pdlpy.parse_ir(output).walk()).attributes.get("r")


@given(st.lists(st.integers(1, 4), min_size=1, max_size=3), st.booleans(), st.data())
def test_a_slice_and_a_reshape_are_numpys(shape, as_hex, data):
    array = numpy.arange(numpy.prod(shape), dtype="float32").reshape(shape) - 2.5
    starts, steps = (
        [data.draw(st.integers(low, size - 1 + low)) for size in shape] for low in (0, 1)
    )
    part = array[tuple(slice(start, None, step) for start, step in zip(starts, steps))]
    found = computed(f"sliced(v, {starts}, {list(part.shape)}, {steps})", constant(array, as_hex))
    assert (found.type.shape, found.elements) == (part.shape, tuple(part.flat))
    turned = array.reshape(shape[::-1])
    found = computed(f"reshaped(v, f32{shape[::-1]})", constant(array, as_hex))
    assert found == pdlpy.parse_attribute(constant(turned, False))


@pytest.mark.parametrize(
    "expression",
    [
        "sliced(v, [1], [2])",
        "sliced(v, [0, 0], [1, 1])",
        "sliced(v, [0], [2], [2])",
        "reshaped(v, i8[3])",
        "splat(v, i8[3])",
        "reshaped(v, i16[2])",
    ],
)
def test_what_does_not_fit_is_absent(expression):
    assert computed(expression, "dense<[1, 2]> : tensor<2xi8>") is None


@pytest.mark.parametrize(
    ("text", "elements"),
    [
        ("dense<[[1, -2], [3, 4]]> : tensor<2x2xi8>", (1, -2, 3, 4)),
        ('dense<"0xFF01"> : tensor<2xi8>', (-1, 1)),
        ('dense<"0xFF01"> : tensor<2xui8>', (255, 1)),
        ("dense<1.5> : vector<3xbf16>", (1.5, 1.5, 1.5)),
        ("dense<[true, false]> : tensor<2xi1>", (True, False)),
        ("dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f32>>", (1 + 2j, 3 + 4j)),
        ("dense<> : tensor<0xi8>", ()),
        ("3 : i8", None),
    ],
)
def test_python_reads_the_elements(text, elements):
    assert pdlpy.parse_attribute(text).elements == elements


RULES = "pattern p priority 1 { s = arith.addi(x, arith.constant() {value = 0})  replace s with x }"
TEXT = """func.func @f(%x: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.addi %x, %0 : i32
  %2 = arith.muli %1, %1 : i32 loc("model.py":7:3)
  func.return %2 : i32
}"""


def rewritten(foreign):
    module = pdlpy.parse_ir(foreign)
    assert pdlpy.apply(pdlpy.parse_patterns(RULES), module).counts == {"p": 1}
    return str(module)


def test_there_and_back_with_mlirs_bindings():
    with ir.Context():
        given = ir.Module.parse(TEXT)
        back = ir.Module.parse(rewritten(given)).operation.get_asm(enable_debug_info=True)
    assert "addi" in str(given) and "addi" not in back and '"model.py":7:3' in back


def test_there_and_back_with_xdsl():
    context = Context()
    for dialect in builtin.Builtin, func.Func, arith.Arith:
        context.load_dialect(dialect)
    back = Parser(context, rewritten(Parser(context, TEXT).parse_module())).parse_module()
    back.verify()
    assert [op.name for op in back.walk()][2:] == ["arith.muli", "func.return"]
