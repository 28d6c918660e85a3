"""`check` and `diff` on rules that go through lists."""

import random

import pytest

import pdlpy
from pdlpy.matcher.compiler import evaluate
from pdlpy.matcher.environment import environment
from pdlpy.proofs.smt.lists import POSITION
from pdlpy.proofs.smt.query import Prover, Query
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.terms import subterms
from tests.proofs.check.test_check import rules, summary
from tests.proofs.check.test_models import is_really
from tests.proofs.diff.test_by_proof import ranked, shows_itself
from tests.proofs.verify.tensors.interpreter import interpreted

OP = "o = t.op(x) {p = p, q = q}"
OPS = "\n".join(
    f'%x{n} = "t.in"() : () -> {type_}\n"t.op"(%x{n}) {{p = {p}, q = {q}}} : ({type_}) -> ()'
    for n, (type_, p, q) in enumerate(
        [
            ("tensor<2x3xf32>", "[1, 0]", "array<i64: 1, 0>"),
            ("tensor<?x3xf32>", "[0, 1]", "[0, -1]"),
            ("tensor<f32>", "[]", "[2]"),
            ("tensor<*xf32>", "[1.5, 2]", '["a", 0]'),
            ("f32", "3", "dense<1> : tensor<2xi32>"),
            ("tensor<1x2x3x4x5x?xf32>", "[0, 1, 2, 3, 4, 9]", "[5, 4, 3, 2, 1, 0]"),
            ("tensor<1x1x1x1x1x2xf32>", "[0, 1, 2, 3, 4, 5]", "#arith.fastmath<nnan, ninf>"),
        ]
    )
)
LISTS = [
    "[int(n) for n in p]",
    "[int(q[i]) for i in range(len(q))]",
    "[int(p[i]) for i in q]",
    "[dim(x, i) for i in range(rank(x))]",
    "[size(x, i) for i in range(rank(x))]",
    "[size(x, i) for i in p if i > 0]",
    "[[int(n) for n in p]..., 2, range(rank(x))...]",
    "(if rank(x) == 2 then [1, 0] else [int(n) + 1 for n in q])",
    "repeat(1, len([n for n in p if n != 1]))",
]
TESTS = [
    "all([n > 0 for n in A])",
    "any([n == 3 for n in A])",
    "all([any([m < n for m in B]) for n in A])",
    "A == B",
    "sum(A) == len(B)",
    "product(A) > 5",
    "2 in A",
    "index_of(1, A) == B[0]",
]


@pytest.mark.parametrize("count", [1, pytest.param(12, marks=pytest.mark.slow)])
@pytest.mark.parametrize("shape", TESTS)
def test_the_axioms_allow_every_real_op(shape, count):
    """Each term but those of a Skolem position is pinned to its real value."""
    chooser, facts = random.Random(shape), size_facts()
    ops = [op for op in pdlpy.parse_ir(OPS).walk() if op.name == "t.op"]
    for _ in range(count):
        text = shape.replace("A", chooser.choice(LISTS)).replace("B", chooser.choice(LISTS))
        (rule,) = pdlpy.parse_patterns(rules(f"{OP} where {text}")).rules
        query = Query(Prover(timeout=60))
        for test in rule.tests:
            query.use(test.term)
        query.complete()
        real = [t for t in query.terms if not any(p.builtin is POSITION for p in subterms([t]))]
        pinned = []
        for op in ops:
            values = {term: evaluate(term, environment(op, facts)) for term in real}
            pinned.append({query.switch(is_really(query, *one, op)): one for one in values.items()})
        for op, pins in zip(ops, pinned):
            assert query.solve(pins), (text, op, [pins[n] for n in query.smallest_core(list(pins))])


SIZES = "o = t.op(x) where {}([dim(x, i) > {} for i in range(rank(x))])"


@pytest.mark.parametrize(
    ("bodies", "found"),
    [
        ([SIZES.format("all", 0), SIZES.format("all", 1)], ["shadowed b a"]),
        ([SIZES.format("all", 1), SIZES.format("all", 0)], []),
        ([SIZES.format("any", 0), SIZES.format("any", 1)], ["shadowed b a"]),
        ([SIZES.format("any", 0), SIZES.format("all", 1)], []),  # at rank 0
        ([f"{OP} where all([n > 3 for n in p]), 2 in [int(n) for n in p]"], ["never_matches a"]),
        (
            [
                f"{OP} where all([int(n) >= 0 for n in p])",
                f"{OP} where all([int(p[i]) == i for i in range(len(p))]), p[0] == 0",
            ],
            ["shadowed b a"],
        ),
        # They differ only past the positions that are tried one by one.
        (
            [f"{OP} where len([n for n in p]) < 9", f"{OP} where all([n > 0 for n in p])"],
            ["unknown b"],
        ),
    ],
)
def test_check(bodies, found):
    assert summary(rules(*bodies)) == found


def test_a_tie_has_a_witness_with_such_a_list():
    bodies = f"{OP} where 3 in [int(n) for n in p]", f"{OP} where sum([int(n) for n in p]) == 7"
    (found,) = pdlpy.check(pdlpy.parse_patterns(rules(*bodies, priorities=[1, 1]))).findings
    op = next(op for op in pdlpy.parse_ir(found.witness).walk() if op.name == "t.op")
    numbers = [item.value for item in op.attribute("p").value]
    assert (found.kind, sum(numbers), 3 in numbers) == ("tie", 7, True)


TWO = "o = stablehlo.transpose(stablehlo.transpose(x) {permutation = p}) {permutation = q} -> T"
UNDONE = TWO + " where all([int({}[{}[i]]) == i for i in range(len(p))])"


def test_a_shadow_that_rests_on_valid_ops_says_up_to_which_rank():
    undone = (UNDONE.replace("{}", a, 1).replace("{}", b, 1) for a, b in ("pq", "qp"))
    (found,) = pdlpy.check(pdlpy.parse_patterns(rules(*undone))).findings
    assert found.kind == "shadowed" and "up to rank 4" in found.message
    assert interpreted([(found.witness, None)]) != [None]


def test_a_dynamic_size_is_a_way_past_a_rival():
    static = f"{TWO} where present(elements(x)), all([n >= 0 for n in p])"
    assert "shadowed b a" not in summary(rules(static, TWO))


def merge(order):
    return ranked(f"{TWO} replace o with stablehlo.transpose(x) {{permutation = {order}}} -> T")


def test_diff_sees_through_the_spelling_of_a_list():
    other = merge("[int(p[q[k]]) for k in range(len(q))]")
    assert pdlpy.diff(merge("[int(p[i]) for i in q]"), other).same is True


def test_diff_shows_a_valid_module_on_which_two_lists_differ():
    old, new = merge("[int(p[i]) for i in q]"), merge("[int(q[i]) for i in p]")
    found = pdlpy.diff(old, new).differences
    assert found and all(shows_itself(old, new, one) for one in found)
    assert None not in interpreted([(one.witness, None) for one in found])


def test_a_cycle_of_tensor_rules_is_found():
    text = """pattern swap priority 1 {
      o = stablehlo.reverse(stablehlo.transpose(x) {permutation = p}) {dimensions = d} -> T
      let flipped = stablehlo.reverse(x) {dimensions = [int(p[i]) for i in d]} -> type(x)
      replace o with stablehlo.transpose(flipped) {permutation = p} -> T
    }
    pattern back priority 1 {
      o = stablehlo.transpose(stablehlo.reverse(x) {dimensions = d}) {permutation = p} -> T
      let dims = [index_of(int(i), [int(n) for n in p]) for i in d]
      replace o with stablehlo.reverse(stablehlo.transpose(x) {permutation = p} -> T) {dimensions = dims} -> T
    }"""
    assert [found.split()[0] for found in summary(text)] == ["cycle"]
