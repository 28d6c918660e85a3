from hypothesis import given, settings
from hypothesis import strategies as st

import pdlpy
from tests.matcher.generators import modules

REWRITES = [
    "o = t.one(x) replace o with x",
    "o = t.one(t.one(x)) -> T replace o with t.two(x, x) -> T",
    "o = commutative t.two(x, t.one(y)) -> T replace o with t.one(t.two(y, x) -> T) {k = 1}",
    "o = t.two(x, y) {k = 1} -> T let p = t.pair(y, x) -> (T, T) replace o with p.1",
    "o = t.pair(x, y) -> (T, _) replace o with (t.one(x) -> T, y)",
    "o = t.pair(x, y) twin = t.one(x) replace o with (twin, twin)",
    "i = t.one(x) o = t.two(i, _) replace i with t.two(x, x) root o",
    "i = t.one(x) o = t.one(i) replace o with x erase i",
    "o = _(...) {v = 2} erase o",
    "o = t.two(x, x) annotate o { v = 2, k }",
    "o = t.one(x) where uses(x) == 1 replace o with t.two(x, x)",
]


@st.composite
def rule_sets(draw):
    bodies = draw(st.lists(st.sampled_from(REWRITES), min_size=1, max_size=5, unique=True))
    # A statement of the match must come before the rewrite.
    bodies = [f"root o {body.removesuffix(' root o')}" for body in bodies]
    return pdlpy.parse_patterns(
        "".join(
            f"pattern p{n} priority {draw(st.integers(0, 2))} {{ {body} }}"
            for n, body in enumerate(bodies)
        )
    )


def described(module):
    ops = list(module.walk())
    nodes = [*ops[0].regions[0].blocks[0].arguments, *ops]
    assert set(module.graph) == set(nodes)
    edges = sorted(
        (nodes.index(a), nodes.index(b), key) for a, b, key in module.graph.edges(keys=True)
    )
    details = [
        (op.name, op.attributes, [v.type for v in op.results], [v.index for v in op.operands])
        for op in ops
    ]
    return edges, details


@settings(max_examples=300)
@given(modules(types=("i32", "i32", "f32")), st.lists(rule_sets(), min_size=1, max_size=3))
def test_after_any_rewrites_the_text_reads_back_to_the_same_graph(module, runs):
    for patterns in runs:
        pdlpy.apply(patterns, module, max_rewrites=40)
        edges, details = described(module)
        assert described(pdlpy.parse_ir(str(module))) == (edges, details)
        assert all(definition < user for definition, user, _ in edges)


@settings(max_examples=200)
@given(modules(types=("i32",)), rule_sets())
def test_a_run_that_settles_leaves_no_rewrite_to_make(module, patterns):
    result = pdlpy.apply(patterns, module, max_rewrites=200)
    claimed = {one.op for one in result.applied}
    refused = {(one.op, one.pattern) for one in result.refused}
    left = {(m.op, m.pattern) for m in pdlpy.find_matches(patterns, module) if m.op not in claimed}
    assert not result.settled or left <= refused
