import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pdlpy
from pdlpy.matcher.misses import Misses
from pdlpy.matcher.naive import matches_at
from pdlpy.rules.meanings import size_facts
from tests.matcher.generators import modules, pattern_files
from tests.support import EXAMPLE, rewrite


def naive_matches(patterns, module):
    return [
        (op, match.rule.name) for op in module.walk() for match in matches_at(op, patterns.rules)
    ]


@pytest.mark.slow
@settings(max_examples=200)
@given(pattern_files(), modules())
def test_the_matcher_agrees_with_the_naive_one(texts, module):
    patterns = pdlpy.parse_patterns("".join(texts))
    found = [(match.op, match.pattern) for match in pdlpy.find_matches(patterns, module)]
    assert found == naive_matches(patterns, module)


def test_the_two_agree_on_contractions_with_dynamic_sizes():
    patterns, module = pdlpy.load_patterns("rocm"), pdlpy.load_ir(EXAMPLE)
    found = [(match.op, match.pattern) for match in pdlpy.find_matches(patterns, module)]
    assert found == naive_matches(patterns, module) != []


@pytest.mark.slow
@given(pattern_files(), modules())
def test_each_pattern_either_matches_or_has_a_reason(texts, module):
    patterns = pdlpy.parse_patterns("".join(texts))
    matches, misses = naive_matches(patterns, module), Misses(patterns.rules, size_facts())
    for op in module.walk():
        missed = {miss.rule.name for miss in misses.at(op)[0]}
        assert missed == {name for name in patterns.names if (op, name) not in matches}
    assert str(pdlpy.explain(patterns, module))


@pytest.mark.slow
@given(pattern_files(), modules(), st.randoms())
def test_the_order_of_patterns_in_a_file_never_matters(texts, module, chooser):
    shuffled = chooser.sample(texts, len(texts))
    assert rewrite("".join(shuffled), str(module))[0] == rewrite("".join(texts), str(module))[0]


def test_ops_that_no_pattern_asks_about_are_never_parsed():
    broken = '%0 = "t.other"() {v = #undefined} : () -> not_a_type\n'
    assert rewrite("pattern p priority 1 { o = t.a() annotate o { k } }", broken)[0] == broken


def test_a_python_constraint_sees_only_ops_that_passed_all_else():
    seen = []
    text = 'pattern p priority 1 { o = t.a() where spy(o), has(o, "k") }'
    rewrite(text, '"t.a"() : () -> ()\n"t.a"() {k} : () -> ()\n', constraints={"spy": seen.append})
    assert [op.location.line for op in seen] == [2]
