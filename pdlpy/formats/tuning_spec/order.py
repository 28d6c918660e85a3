"""Finds entries whose outcome depends on the order in which ops are visited.

IREE visits a producer before its users. pdlpy goes by priority first. The two agree as long as each
entry looks only at the attributes of its own root, and sets only those.
"""

from collections.abc import Hashable, Iterator
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

from pdlpy.dialects.registry import shipped
from pdlpy.facts.outline.notation import Outline
from pdlpy.meanings import meaning_asked
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Annotate, Rule
from pdlpy.rules.terms import ROOT, subterms, term
from pdlpy.structure.tests import consequences

_Answers = dict[Hashable, set[object]]  # for questions about one op, those that a rule accepts


class _Touch(NamedTuple):
    """An attribute that a rule reads or sets. A `key` of None is any."""

    op: Term
    key: str | None
    sets: bool = False
    needs: bool = False  # whether the rule may match only once the attribute is there


class _Entry:
    """What a rule does to attributes, and what it knows of the ops that have them."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.touches = list(dict.fromkeys(_touches(rule)))
        self.elsewhere = [touch for touch in self.touches if touch.op is not ROOT]

    @cached_property
    def answers(self) -> dict[Term, _Answers]:
        tests = [test.term for test in self.rule.tests]
        tests += consequences(tests)
        return {op: _answers(tests, op) for op in {touch.op for touch in self.touches}}

    def meets(self, own: _Touch, other: "_Entry", theirs: _Touch) -> bool:
        """Whether the two can be one attribute of one op, which at least one of them sets."""
        if not (own.sets or theirs.sets) or len({own.key, theirs.key} - {None}) > 1:
            return False
        first, second = self.answers[own.op], other.answers[theirs.op]
        return all(first[asked] & second[asked] for asked in first.keys() & second.keys())


class Order:
    """The entries of one list so far."""

    def __init__(self) -> None:
        self._entries: list[_Entry] = []
        self._reaching: list[_Entry] = []  # those that touch a producer

    def add(self, rule: Rule) -> str | None:
        """Takes the next entry, unless there is a reason not to."""
        new = _Entry(rule)
        for earlier in self._reaching:
            if any(earlier.meets(a, new, b) for a, b in product(earlier.elsewhere, new.touches)):
                return (
                    f"it could take an op whose attributes {earlier.rule.name} reads or sets as a"
                    " producer's; IREE goes by the order of the ops and pdlpy by that of the list,"
                    f" so list it before {earlier.rule.name}"
                )
        for own in (touch for touch in new.elsewhere if touch.sets):
            for other in (*self._entries, new):
                if any(one.needs and new.meets(own, other, one) for one in other.touches):
                    return (
                        f"it sets {own.key} on a producer, which {other.rule.name} could then take;"
                        " IREE does not come back to an op"
                    )
        self._entries.append(new)
        self._reaching += [new] * bool(new.elsewhere)
        return None


@lru_cache(maxsize=1024)
def _read_by(test: Term) -> tuple[_Touch, ...]:
    """The entries of a spec share most of their tests."""
    rules_out = test.builtin is fn.NOT and test.args[0].builtin is fn.PRESENT
    touches = []
    for part in subterms([test]):
        if part.builtin is fn.ATTR_OF:
            touches.append(_Touch(part.args[0], part.args[1].value, needs=not rules_out))
        elif part.builtin is fn.ATTR_NAMES:
            touches.append(_Touch(part.args[0], None))
    return tuple(touches)


def _touches(rule: Rule) -> Iterator[_Touch]:
    for test in rule.tests:
        yield from _read_by(test.term)
    for action in rule.actions:
        if isinstance(action, Annotate):
            yield from (_Touch(action.op, key.value, sets=True) for key, _ in action.attributes)


def _answers(tests: list[Term], op: Term) -> _Answers:
    """Attributes are left out, since a run changes them."""
    name, found = term(fn.NAME, op), dict[Term, set[object]]()
    for test in tests:
        options = test.args if test.builtin is fn.OR else (test,)
        asked = options[0].args[0] if options and options[0].args else test
        is_choice = all(
            one.builtin in (fn.EQ, fn.SAME) and one.args[0] is asked and one.args[1].constant
            for one in options
        )
        if is_choice and asked.builtin not in (fn.ATTR_OF, fn.ATTR_NAMES, fn.ADD):
            found.setdefault(asked, {one.args[1].value for one in options})
        is_asserted = is_choice or test.builtin is fn.PRESENT
        if is_asserted and asked.args == (op,) and (meaning := meaning_asked(asked)):
            found.setdefault(name, set(meaning.op_names))
    definitions = [shipped(str(one)) for one in found.get(name, [""])]
    if all(one.is_known and not one.traits.has_regions for one in definitions):
        found.setdefault(term(fn.BODY, op), {Outline(())})
    return {_seen_from(op, asked): answers for asked, answers in found.items()}


def _seen_from(op: Term, asked: Term) -> Hashable:
    """The same for two rules only if it is the same question about their two ops."""
    if asked is op:
        return ROOT
    if asked.constant:
        return asked
    if asked is ROOT:
        return object()
    return asked.builtin, *(_seen_from(op, arg) for arg in asked.args)
