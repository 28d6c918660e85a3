"""Random functions of toy ops, and random patterns about them, for the property tests."""

from hypothesis import strategies as st

import pdlpy

TYPES = ("i32", "tensor<4x8xf16>", "tensor<8x8xf16>", "tensor<?x8xf32>")
ARITIES = {"t.one": 1, "t.two": 2, "t.pair": 2}


@st.composite
def modules(draw, types=TYPES):
    builder = pdlpy.FunctionBuilder()
    values = [builder.argument(type_) for type_ in types]
    for name in draw(st.lists(st.sampled_from(list(ARITIES)), min_size=4, max_size=14)):
        operands = [draw(st.sampled_from(values[-4:])) for _ in range(ARITIES[name])]
        results = [draw(st.sampled_from(types))] * (1 + (name == "t.pair"))
        attributes = draw(st.dictionaries(st.sampled_from("kv"), st.integers(0, 2)))
        values += builder.op(name, operands, results, attributes)
    return builder.build(values[-2:])


def _operands(depth):
    leaves = st.sampled_from(["x", "y", "_", "x: T", "y: f16[M, 8]", "_: _[4, _]", "_: i32"])
    return leaves | leaves | _ops(depth - 1) if depth else leaves


@st.composite
def _ops(draw, depth):
    name = draw(st.sampled_from(list(ARITIES)))
    operands = [draw(_operands(depth)) for _ in range(ARITIES[name])]
    marker = "commutative " * (len(operands) == 2 and draw(st.booleans()))
    attributes = draw(st.sampled_from(["", "", " {k = 1}", " {k}", " {v = 0 default 0}"]))
    return f"{marker}{draw(st.sampled_from([name] * 4 + ['_']))}({', '.join(operands)}){attributes}"


_CONDITIONS = [
    "true",
    'not has(o, "v")',
    'attr(o, "k") >= 1 or uses(o) == 1',
    "size(operand(o, 0), 0) % 8 == 0",
    "not size(operand(o, 0), 0) < 8",
    'name(o) in ("t.one", "t.pair")',
    "rank(o) == 2 and dtype(o) != f32",
]


@st.composite
def pattern_files(draw):
    patterns = []
    for number in range(draw(st.integers(1, 6))):
        body = f"o = {draw(_ops(1))} where {draw(st.sampled_from(_CONDITIONS))}"
        if draw(st.booleans()) and "(x" in body:
            body += " other = t.one(x)"
        patterns.append(
            f"pattern p{number} priority {draw(st.integers(0, 2))} {{ {body} annotate o {{ by = {number} }} }}\n"
        )
    return patterns
