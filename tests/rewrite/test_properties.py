"""Random rules on random IR leave text that reads back the same, and that MLIR accepts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pdlpy
from tests.matcher.generators import modules
from tests.support import run

# These only go down the order pair, two, one, or take ops away, so any mix of them settles.
SHRINKING = [
    "o = t.one(x) replace o with x",
    "o = t.pair(x, y) -> (T, _) replace o with (t.one(x) -> T, y)",
    "o = t.pair(x, y) twin = t.one(x) replace o with (twin, twin)",
    "i = t.one(x) o = t.one(i) replace o with x erase i",
    "o = _(...) {v = 2} erase o",
    "o = t.two(x, x) annotate o { v = 2, k }",
    """o = t.two(x, y) -> T
       replace o with scf.execute_region() ^() { scf.yield(t.one(x) {attrs(o)...} -> T) }""",
    """o = t.pair(x, y) -> (T, U) replace o with scf.if(t.flag() -> i1)
       ^() { let p = t.two(x, y) -> T  scf.yield(p, p) }
       ^() { scf.yield(scf.execute_region() -> T ^() { scf.yield(t.one(y) -> T) }, x) }""",
    """o = t.two(x, y) -> T let n = arith.constant() {value = 1} -> index
       replace o with scf.for(n, n, n, x) ^(_, carried) { scf.yield(t.one(carried) -> T) }""",
    "o = t.two(x, y) -> T replace o with t.wrap(x) ^(v: T) { t.end(t.one(v) -> T, y) }",
    "o = scf.execute_region() ^() { scf.yield(t.one(x)) } replace o with t.one(x)",
    "o = scf.for(_, _, _, x) ^(_, v) { scf.yield(_) } replace o with x",
    "o = t.wrap(x) ^(v) { i = t.one(v)  t.end(i, y) } replace i with y",
    'o = t.one(x) replace o with call("kernel", x)',
    'o = t.two(x, y) replace o with call("kernel_${type(x)}", x, y)',
    'o = t.pair(x, y) replace o with call(outline("part", o, x, y), x, y)',
    'i = t.one(x) o = t.two(i, y) replace o with call(outline("part", o, x, y), x, y) erase i',
    'o = func.func() {sym_visibility = "private"} erase o',
]
# These can undo the others' work.
GROWING = [
    "o = t.one(t.one(x)) -> T replace o with t.two(x, x) -> T",
    "o = commutative t.two(x, t.one(y)) -> T replace o with t.one(t.two(y, x) -> T) {k = 1}",
    "o = t.two(x, y) {k = 1} -> T let p = t.pair(y, x) -> (T, T) replace o with p.1",
    "i = t.one(x) o = t.two(i, _) replace i with t.two(x, x)",
    "o = t.one(x) where uses(x) == 1 replace o with t.two(x, x)",
    "o = func.call(x) replace o with t.one(x)",
]


@st.composite
def rule_sets(draw, rewrites):
    bodies = draw(st.lists(st.sampled_from(rewrites), min_size=1, max_size=6, unique=True))
    return pdlpy.parse_patterns(
        "".join(
            f"pattern p{rewrites.index(body)} priority {draw(st.integers(0, 2))} {{ root o {body} }}"
            for body in bodies
        )
    )


def described(module):
    ops = list(module.walk())
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    nodes = [*(value for block in blocks for value in block.arguments), *ops]
    assert set(module.graph) == set(nodes)
    number = {node: at for at, node in enumerate(nodes)}
    edges = sorted((number[a], number[b], key) for a, b, key in module.graph.edges(keys=True))
    details = [
        (op.name, op.attributes, [v.type for v in op.results], [v.index for v in op.operands])
        for op in ops
    ]
    return edges, details, [number.get(op.parent) for op in ops]


@pytest.mark.slow
@pytest.mark.llvm
def test_after_any_rewrites_the_text_reads_back_the_same_and_mlir_accepts_it():
    rewrites, texts = SHRINKING + GROWING, set()

    @settings(max_examples=300)
    @given(
        modules(types=("i32", "i32", "f32")), st.lists(rule_sets(rewrites), min_size=1, max_size=3)
    )
    def apply_in_turn(module, runs):
        for patterns in runs:
            pdlpy.apply(patterns, module, max_rewrites=40)
            assert described(pdlpy.parse_ir(str(module))) == described(module)
            texts.add(str(module))

    apply_in_turn()
    for made in "scf.execute_region", "scf.if", "scf.for", "t.wrap", "@kernel(", "pdlpy.outlined":
        assert any(made in text for text in texts), made
    flags = "--allow-unregistered-dialect", "--split-input-file"
    run("mlir-opt-22", *flags, text="\n// -----\n".join(sorted(texts)))


def left_to_do(patterns, module, result):
    claimed = {one.op for one in result.applied}
    refused = {(one.op, one.pattern) for one in result.refused}
    found = pdlpy.find_matches(patterns, module)
    return {(one.op, one.pattern) for one in found if one.op not in claimed} - refused


@pytest.mark.slow
@settings(max_examples=150)
@given(modules(types=("i32",)), rule_sets(SHRINKING))
def test_rules_that_only_shrink_settle_and_leave_no_rewrite_to_make(module, patterns):
    result = pdlpy.apply(patterns, module)
    assert result.settled and not left_to_do(patterns, module, result)


@pytest.mark.slow
@settings(max_examples=150)
@given(modules(types=("i32",)), rule_sets(SHRINKING + GROWING))
def test_a_run_stops_early_only_at_its_limit_and_names_a_rule_that_grows(module, patterns):
    result = pdlpy.apply(patterns, module, max_rewrites=200)
    if result.settled:
        assert not left_to_do(patterns, module, result)
    else:
        assert len(result.applied) == 200
        assert any(int(name[1:]) >= len(SHRINKING) for name in result.cycle)
