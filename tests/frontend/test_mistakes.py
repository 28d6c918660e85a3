"""A rule whose ops cannot be as their definitions say loads, with a warning."""

import pytest

import pdlpy
from pdlpy.frontend.libraries import library_names
from tests.dialects.samples import samples


def warnings(body):
    return pdlpy.parse_patterns(f"pattern p priority 1 {{\n{body}\n}}").warnings


@pytest.mark.parametrize(
    ("body", "place", "message"),
    [
        ("o = arith.adi(x, y)", "2:5", "did you mean 'arith.addi' or 'arith.andi'"),
        (
            "o = t.a(x)\nreplace o with torch.aten.rellu(x)",
            "3:16",
            "did you mean 'torch.aten.relu'",
        ),
        ("o = arith.andi(x, y, z)", "2:5", "never match: arith.andi has 2 operands, not 3"),
        ("o = arith.andi(x, y, z, ...)", "2:5", "not 3 or more"),
        ("o = torch.aten.linear(x, w)", "2:5", "has 3 operands, not 2"),
        ("o = arith.andi(x, y) -> (a, b)", "2:5", "has 1 result, not 2"),
        (
            "o = t.a(x)\nreplace o with arith.andi(x)",
            "3:16",
            "refused: arith.andi has 2 operands, not 1",
        ),
        ("o = t.a(x)\nreplace o with arith.cmpi(x, x)", "3:16", "needs the attribute predicate"),
        (
            "o = arith.addf(x: i32, y)",
            "2:5",
            "needs a float, or a vector or tensor of them, not i32",
        ),
        ("o = arith.addf(x, y: (i8, i32)[M])", "2:5", "not a dtype of i32 or i8"),
        ("o = arith.addf(x, y) -> i32", "2:5", "not i32"),
        ("o = arith.addi(x: i32, y: i64)", "2:5", "one type, not i32 and i64"),
        (
            "o = arith.addi(x, y)\nreplace o with arith.addf(x, y)",
            "3:16",
            "not what arith.addi has there",
        ),
        ("o = arith.addi(arith.mulf(a, b), y)", "2:16", "arith.mulf needs a float"),
        ("o = torch.aten.relu(x: f16)", "2:5", "AnyTorchTensorType"),
        (
            "o = stablehlo.dot_general(a, b) {contracting_dims = d}",
            "2:34",
            "called dot_dimension_numbers",
        ),
        ("o = stablehlo.transpose(a) {dims = [1, 0]}", "2:36", "called permutation"),
        ("o = arith.cmpi(a, b) {predicat}", "2:23", "did you mean 'predicate'"),
        ('o = stablehlo.compare(a, b) {comparison_direction = "gt"}', "2:53", 'never "gt"'),
        ("s = math.sin(x)\nc = math.coss(x)\nannotate s { a }", "3:5", "math.cos"),
    ],
)
def test_a_mistake_is_pointed_out(body, place, message):
    (warning,) = warnings(body)
    assert warning.startswith(f"<patterns>:{place}: warning:") and message in warning


@pytest.mark.parametrize(
    "body",
    [
        "o = toy.anything(x, y, z)",
        "o = arith.cmpi(a, b) {visited, my.predicat}",
        "o = flow.not_defined_here(x)",
        "o = arith.addf(x: (f32, i32), y)",
        "o = arith.addf(x: f8E5M2FNUZ[M, N], ...)",
        "o = arith.addi(x: T, y)\nreplace o with arith.muli(x, y)",
        "o = arith.sitofp(x)\nreplace o with arith.negf(arith.uitofp(x) -> type(o))",
        "o = t.a(xs...)\nreplace o with arith.addi(xs...)",
        "o = t.a(x)\nif is_float(x) { replace o with arith.addf(x, x) } else { replace o with arith.addi(x, x) }",
        "o = torch.aten.linear(x, w: f16[N, K], torch.constant.none())",
        "o = tensor.extract(t: f32[N], i: index) -> f32",
    ],
)
def test_a_rule_that_can_work_has_no_warning(body):
    assert warnings(body) == ()


@pytest.mark.parametrize("name", library_names())
def test_the_shipped_libraries_have_none(name):
    assert pdlpy.load_patterns(name).warnings == ()


def test_pdl_is_held_against_the_definitions_too():
    text = 'pdl.pattern : benefit(1) {\n%x = operand\n%o = operation "arith.adi"(%x : !pdl.value)\nrewrite %o { erase %o }\n}'
    (warning,) = pdlpy.parse_patterns(text).warnings
    assert ":3:" in warning and "arith.addi" in warning


@pytest.mark.slow
@pytest.mark.llvm
@pytest.mark.xdist_group("definitions")
def test_a_rule_that_describes_a_valid_op_has_none():
    def typed(values, how):
        return ", ".join(how(value.type) for value in values)

    def by_dtype(type_):
        return f"_: `{type_.dtype}`[...]" if type_.shape is not None else f"_: `{type_}`"

    bodies = {
        f"o = {op.name}({typed(op.operands, how)}) -> ({typed(op.results, '`{}`'.format)})"
        for text in samples("iree-opt")
        for op in pdlpy.parse_ir(text).walk()
        if not op.opaque and all(value.type for value in (*op.operands, *op.results))
        for how in ("_: `{}`".format, by_dtype)
    }
    text = "\n".join(
        f"pattern p{at} priority 1 {{ {body} }}" for at, body in enumerate(sorted(bodies))
    )
    assert len(bodies) > 1000 and pdlpy.parse_patterns(text).warnings == ()
