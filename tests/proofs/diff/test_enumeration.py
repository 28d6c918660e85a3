"""`diff` against applying both sets to every op of a universe that can tell the rules apart."""

import random
from collections import Counter

import pytest

import pdlpy
from pdlpy.proofs.diff import by_proof
from tests.proofs.check.test_brute_force import condition, universe

SEEDS = range(24)
VALUES = "1", "1", "2", "2", "M", "M + M", "M * 2", None


def random_rule(chooser):
    conditions = [condition(chooser) for _ in range(chooser.choice((1, 1, 2)))]
    return chooser.randrange(4), conditions, chooser.choice(VALUES)


def edited(rules, chooser):
    """An edit that a person might make, which may or may not change what the rules do."""
    rules, at = list(rules), chooser.randrange(len(rules))
    priority, conditions, value = rules[at]
    extra = condition(chooser, 0)
    rules[at : at + 1] = chooser.choice(
        [
            [(priority, [*conditions, part], value) for part in (extra, f"not ({extra})")],
            [(priority, conditions, value), (priority, [*conditions, extra], value)],
            [(chooser.randrange(4), conditions, value)],
            [(priority, conditions, chooser.choice(VALUES))],
            [(priority, [*conditions, extra], value)],
            [(priority, conditions, value), random_rule(chooser)],
            [],
        ]
    )
    return rules


def loaded(rules, prefix):
    text = "constraint zero(v) { v = t.zero() }\n"
    for number, (priority, conditions, value) in enumerate(rules):
        action = f"annotate o {{ tile = {value} }}" if value else ""
        match = f"o = t.op(x: T[M], flag) where {', '.join(conditions)}"
        text += f"pattern {prefix}{number} priority {priority} {{ {match} {action} }}\n"
    return pdlpy.parse_patterns(text)


def pair(seed):
    chooser = random.Random(seed)
    rules = [random_rule(chooser) for _ in range(chooser.randint(2, 4))]
    return loaded(rules, "p"), loaded(edited(rules, chooser), "q")


def changes_by_apply(old, new, module):
    """For each op whose tile is not the same, its line and the two patterns."""
    outcomes = []
    for patterns in old, new:
        copy = module.copy()
        winners = {one.op: one.pattern for one in pdlpy.apply(patterns, copy).applied}
        outcomes.append([(op, op.attribute("tile"), winners.get(op)) for op in copy.walk()])
    return {a[0].location.line: (a[2], b[2]) for a, b in zip(*outcomes) if a[1] != b[1]}


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_diff_finds_what_enumeration_finds(seed, monkeypatch):
    # Odd seeds take the way that large rule sets do.
    monkeypatch.setattr(by_proof, "_FEW_CASES", 0 if seed % 2 else 100)
    old, new = pair(seed)
    expected = changes_by_apply(old, new, universe())
    listed = pdlpy.diff(old, new, universe()).differences
    assert {one.location.line: (one.old, one.new) for one in listed} == expected
    report = pdlpy.diff(old, new)
    assert report.same is (not expected) and not report.undecided, str(report)
    assert {(one.old, one.new) for one in report.differences} == set(expected.values())
    for one in report.differences:
        shown = changes_by_apply(old, new, pdlpy.parse_ir(one.witness))
        assert list(shown.values()) == [(one.old, one.new)]


@pytest.mark.slow
def test_the_pairs_are_of_both_kinds():
    kinds = Counter(bool(changes_by_apply(*pair(seed), universe())) for seed in SEEDS[:12])
    assert min(kinds[True], kinds[False]) >= 3
