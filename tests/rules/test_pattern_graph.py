"""What `rule.graph` says of the ops of a rule."""

import pytest
from attrs import evolve

import pdlpy
from pdlpy.rules import builtins as fn
from pdlpy.rules.pattern_graph import Count
from pdlpy.rules.terms import ROOT, make_term

FIRST, SECOND = (make_term(fn.OPERAND, ROOT, index) for index in range(2))
INNER = make_term(fn.DEFINER, FIRST)


def rule_of(match):
    return pdlpy.parse_patterns(
        f"pattern p priority 1 {{\n{match}\nannotate r {{seen = 1}}\n}}"
    ).rules[0]


def test_names_and_equal_values_of_nested_ops():
    graph = rule_of("r = arith.addf(arith.negf(x), x)").graph
    assert graph.named == {ROOT: "arith.addf", INNER: "arith.negf"}
    assert graph.root_names == ("arith.addf",)
    assert (SECOND, make_term(fn.OPERAND, INNER, 0)) in graph.equalities


@pytest.mark.parametrize(
    ("match", "count"),
    [
        ("r = t.op(a, b)", Count(2, True)),
        ("r = t.op()", Count(0, True)),
        ("r = t.op(a, ...)", Count(1)),
        ("r = t.op(...)", Count()),
        ("r = t.op(a, ...)\nwhere operand_count(r) >= 3", Count(3)),
        ("r = t.op(a, ...)\nwhere operand_count(r) == 3", Count(3, True)),
    ],
)
def test_counts(match, count):
    graph = rule_of(match).graph
    assert graph.operand_count(ROOT) == count
    assert graph.result_count(ROOT) == Count()
    assert count.allows(count.least)
    assert not count.allows(count.least - 1)
    assert count.allows(count.least + 1) == (count.exact is None)


@pytest.mark.parametrize(
    ("condition", "names"),
    [
        ('name(r) in ["t.a", "t.b"]', ("t.a", "t.b")),
        ('name(r) == "t.a" or uses(r) == 1', None),
        ('name(r) == "t.a" or name(definer(x)) == "t.b"', None),
        ('name(r) != "t.a"', None),
    ],
)
def test_only_a_choice_of_one_ops_names_limits_them(condition, names):
    graph = rule_of(f"r = _(x)\nwhere {condition}").graph
    assert graph.root_names == names
    assert graph.name(ROOT) is None


def test_a_name_narrows_a_meaning():
    match = 'r = contraction "mk,kn->mn" (a, b, c)'
    graph = rule_of(match).graph
    assert graph.root_meaning.keyword == "contraction"
    assert graph.root_names == graph.root_meaning.op_names
    narrowed = rule_of(match + '\nwhere name(r) == "linalg.matmul"').graph
    assert narrowed.root_names == ("linalg.matmul",)
    assert narrowed.root_meaning is None
    assert narrowed.meanings == graph.meanings


def test_an_op_that_is_sought_among_users_is_in_the_graph():
    rule = rule_of("c = math.cos(x)\nr = math.sin(x)")
    (user,) = rule.graph.searches
    assert rule.graph.searches[user] is FIRST
    assert sorted(rule.graph.named.values()) == ["math.cos", "math.sin"]
    assert all(test.builtin is not fn.SOME_USER for test in rule.graph.tests)


def test_an_op_in_a_region_is_in_the_graph():
    graph = rule_of("r = linalg.generic(x, y) ^(v, _) { linalg.yield(v) }").graph
    ending = make_term(fn.TERMINATOR, ROOT, 0)
    assert graph.name(ending) == "linalg.yield"


def test_attributes_belong_to_their_op():
    graph = rule_of("r = t.op(t.inner() {c = z}) {a = x, b = `unit`}").graph
    assert list(graph.attributes(ROOT)) == ["a", "b"]
    assert graph.constants[graph.attributes(ROOT)["b"]].value.text == "unit"


def test_a_rule_with_other_tests_has_another_graph():
    rule = rule_of("r = t.op(x)")
    assert rule.graph.named
    assert not evolve(rule, tests=()).graph.named
