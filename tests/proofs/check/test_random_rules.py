"""On random rule sets from the whole language, no rule that `check` calls dead ever fires."""

import random
from collections import Counter
from functools import cache

import pytest

import pdlpy
from pdlpy.matcher.compiler import evaluate
from pdlpy.rules.printer import Printer
from pdlpy.rules.sorts import ATTR, BOOL, INT, STR, TYPE
from pdlpy.rules.terms import ROOT
from tests.proofs.check.random_terms import MODELLED, ZOO, RandomTerms, is_known, zoo_ops

SEEDS = range(60)
MATCHES = [
    *["o = _(...)"] * 4,
    "o = t.two(x, y)",
    "o = t.two(x, x)",
    "o = commutative t.two(x: f32[_, _], y)",
    "o = _(x: T[M, N], rest...) where M % 2 == 0",
    "o = _(tensor.empty(...), ...) {k = 1 default 1}",
    "o = _(x, ...) other = t.two(x, _)",
    "o = contraction _ (a, b, c)",
]
REWRITES = [
    *["annotate o {{ hit }}"] * 4,
    "annotate o {{ hit = {number} }}",
    "erase o",
    "if {condition} {{ erase o }} else {{ annotate o {{ hit }} }}",
    "if {condition} {{ annotate o {{ hit = {number} }} }}",
    "for i in range(2) {{ annotate o {{ hit = i }} }}",
    "",
]


def text_of(term):
    return f"({Printer({'o': ROOT}).text(term)})"


def loads(condition):
    """Not every term of the normal form can be written: `word` and `ints` come from other syntax."""
    try:
        pdlpy.parse_patterns(f"pattern p priority 1 {{ o = _(...) where {condition} }}")
    except pdlpy.PdlError:
        return False
    return True


def conditions_about(term, chooser):
    """Conditions that overlap and contradict one another, as those of a real library do."""
    text = text_of(term)
    if term.sort is BOOL:
        return [text]
    found = [f"present({text})"]
    values = [value for _, env in zoo_ops() if is_known(value := evaluate(term, env))]
    for value in (chooser.choice(values) for _ in range(2)):
        if term.sort is INT:
            bound = value if type(value) is int else value.low
            found += [f"{text} {sign} {bound}" for sign in ("==", "<=", ">")]
            found += [f"{text} % 2 == 0", f"exact({text})"]
        elif term.sort in (TYPE, ATTR):
            found.append(f"{text} == `{value}`")
        elif term.sort is STR:
            found.append(f'{text} == "{value}"')
    return found


def rule_set(seed):
    chooser = random.Random(seed)
    terms = RandomTerms(chooser)
    pool = []
    for builtin in MODELLED[seed % len(SEEDS) :: len(SEEDS)]:
        calls = (terms.call_of(builtin, depth=1) for _ in range(100))
        pool += conditions_about(next(filter(None, calls)), chooser)
    pool = list(filter(loads, pool)) or ["true"]

    def condition(depth=1):
        if depth and chooser.random() < 0.25:
            return f"({condition(0)} or {condition(0)})"
        return f"{chooser.choice(('', '', 'not '))}({chooser.choice(pool)})"

    matches = chooser.sample(MATCHES, 2)
    text = ""
    for number in range(6):
        where = ", ".join(condition() for _ in range(chooser.choice((1, 1, 2))))
        size = f"operand_size(o, 0, {chooser.randrange(2)})"
        rewrite = chooser.choice(REWRITES).format(condition=condition(), number=size)
        body = f"{chooser.choice(matches)} root o where {where} {rewrite}"
        text += f"pattern p{number} priority {chooser.randrange(6)} {{ {body} }}\n"
    return text


@cache
def outcome(seed):
    text = rule_set(seed)
    patterns, module = pdlpy.parse_patterns(text), pdlpy.parse_ir(ZOO)
    findings = pdlpy.check(patterns).findings
    dead = {one.pattern: one.kind for one in findings if one.kind in ("never_matches", "shadowed")}
    return text, dead, {one.pattern for one in pdlpy.apply(patterns, module).applied}


@pytest.mark.slow
@pytest.mark.xdist_group("random rules")
@pytest.mark.parametrize("seed", SEEDS)
def test_no_rule_that_is_called_dead_fires(seed):
    text, dead, fired = outcome(seed)
    assert fired.isdisjoint(dead), text


@pytest.mark.slow
@pytest.mark.xdist_group("random rules")
def test_the_rule_sets_have_many_dead_rules_and_many_that_fire():
    counts = Counter()
    for _, dead, fired in map(outcome, SEEDS):
        counts.update([*dead.values(), *["fired"] * len(fired)])
    assert min(counts[kind] for kind in ("never_matches", "shadowed", "fired")) >= 15, counts
