"""Finds entries whose outcome depends on the order in which ops are visited.

IREE visits a producer before its users, and the ops in a body before the op that holds them. pdlpy
goes by priority first, and then from the last op to the first. The two agree as long as each entry
looks only at the attributes of its own root, and sets only those.
"""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import product

from attrs import evolve

from pdlpy.analysis.canonical_body.notation import Outline
from pdlpy.dialects.registry import shipped
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.consequences import consequences
from pdlpy.rules.meanings import meaning_asked
from pdlpy.rules.meanings.multiply_add import BODY_OPS
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Annotate, Rule
from pdlpy.rules.terms import ROOT, make_term, subterms

_Answers = dict[Hashable, set[object]]  # for questions about one op, those that a rule accepts


@frozen
class _Touch:
    """An attribute that a rule reads or sets. A `key` of None is any."""

    op: Term
    key: str | None
    sets: bool = False
    needs: bool = False  # whether the rule may match only once the attribute is there

    def may_meet(self, other: "_Touch") -> bool:
        """Whether they would be one attribute on one op, which at least one of them sets."""
        return (self.sets or other.sets) and len({self.key, other.key} - {None}) < 2


@frozen
class _Look:
    """A question about the ops in a body: those with these names, for these keys. None is any."""

    names: frozenset[str] | None
    keys: frozenset[str] | None
    is_flat: bool = False  # whether none of those ops has a body of its own

    def sees(self, setter: "_Entry", touch: _Touch) -> bool:
        if not touch.sets or (self.keys is not None and touch.key not in (None, *self.keys)):
            return False
        names, bodies = (
            setter.answers[touch.op].get(_seen_from(ROOT, make_term(asked, ROOT)))
            for asked in (fn.NAME, fn.BODY)
        )
        if self.is_flat and bodies and Outline(()) not in bodies:
            return False
        return self.names is None or names is None or not self.names.isdisjoint(names)


class _Entry:
    """What a rule does to attributes, and what it knows of the ops that have them."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.touches = list(dict.fromkeys(_touches(rule)))
        self.elsewhere = [touch for touch in self.touches if touch.op is not ROOT]
        self.looks = list(dict.fromkeys(_looks(rule)))

    @cached_property
    def answers(self) -> dict[Term, _Answers]:
        tests = [test.term for test in self.rule.tests]
        tests += consequences(tests)
        return {op: _answers(tests, op) for op in {touch.op for touch in self.touches}}

    def reaches(self, other: "_Entry", theirs: Sequence[_Touch]) -> bool:
        """Whether what this touches on a producer can be one of the other's touches."""
        return any(self.meets(a, other, b) for a, b in product(self.elsewhere, theirs))

    def meets(self, own: _Touch, other: "_Entry", theirs: _Touch) -> bool:
        """Whether the two can be one attribute of one op, which at least one of them sets."""
        if not own.may_meet(theirs):
            return False
        first, second = self.answers[own.op], other.answers[theirs.op]
        return all(first[asked] & second[asked] for asked in first.keys() & second.keys())


class Order:
    """The entries of one list so far."""

    def __init__(self) -> None:
        self._entries: list[_Entry] = []
        self._reaching: list[_Entry] = []  # those that touch a producer
        self._touches: set[_Touch] = set()  # of all the entries, which share most of them
        self._looks: dict[_Look, _Entry] = {}  # each with the first entry that has it

    def add(self, rule: Rule) -> str | None:
        """Takes the next entry, unless there is a reason not to."""
        new = _Entry(rule)
        self._touches.update(new.touches)
        pairs = product(new.touches, self._touches)
        can_clash = any(a.may_meet(b) for a, b in pairs if not (a.op is b.op is ROOT))
        if can_clash and (problem := self._clash_on_a_producer(new)):
            return problem
        for look, earlier in self._looks.items():
            if any(look.sees(new, touch) for touch in new.touches):
                return (
                    f"it could annotate an op in a body that {earlier.rule.name} looks into; IREE"
                    f" comes to the inner op first, so list it before {earlier.rule.name}"
                )
        for own in (touch for touch in new.elsewhere if touch.sets):
            for other in (*self._entries, new):
                if any(touch.needs and new.meets(own, other, touch) for touch in other.touches):
                    return (
                        f"it sets {own.key} on a producer, which {other.rule.name} could then take;"
                        " IREE does not come back to an op"
                    )
        self._entries.append(new)
        self._looks = dict.fromkeys(new.looks, new) | self._looks
        self._reaching += [new] * bool(new.elsewhere)
        return None

    def _clash_on_a_producer(self, new: _Entry) -> str | None:
        for earlier in self._reaching:
            if earlier.reaches(new, new.touches):
                return (
                    f"it could take an op whose attributes {earlier.rule.name} reads or sets as a"
                    " producer's; IREE goes by the order of the ops and pdlpy by that of the list,"
                    f" so list it before {earlier.rule.name}"
                )
        for level in (*self._entries, new):
            at_root = [touch for touch in level.touches if touch.op is ROOT]
            if level.rule.priority == new.rule.priority and new.reaches(level, at_root):
                return (
                    f"it reads or sets the attributes of a producer that {level.rule.name} could"
                    " take; IREE comes to the producer first, and at one priority pdlpy to its user"
                )
        return None


@lru_cache(maxsize=1024)
def _read_by(test: Term) -> tuple[_Touch, ...]:
    """The entries of a spec share most of their tests."""
    rules_out = test.builtin is fn.NOT and test.args[0].builtin is fn.PRESENT
    touches = []
    for part in subterms([test]):
        if part.builtin in (fn.ATTR_OF, fn.WORD):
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


def _looks(rule: Rule) -> Iterator[_Look]:
    for op, look in (found for test in rule.tests for found in _looks_of(test.term)):
        is_narrowed = look.names is None and op in rule.graph.meanings
        yield evolve(look, names=BODY_OPS) if is_narrowed else look


@lru_cache(maxsize=1024)
def _looks_of(test: Term) -> tuple[tuple[Term, _Look], ...]:
    """Each with the op that has the body."""
    found = []
    for part in subterms([test]):
        if part.builtin is fn.SAME and part.args[0].builtin is fn.BODY and part.args[1].constant:
            steps = list(part.args[1].value.steps())
            is_flat = not any(step.regions for step in steps)
            look = _Look(frozenset(step.name for step in steps), None, is_flat)
            found += [(part.args[0].args[0], look)] * bool(steps)
        elif part.builtin is fn.COUNT_INSIDE and part.args[2].constant:
            op, names, keys = part.args[0], part.args[1].value, part.args[2].value.value
            found += [(op, _Look(frozenset(names or ()) or None, frozenset(keys)))] * bool(keys)
    return tuple(found)


def _answers(tests: list[Term], op: Term) -> _Answers:
    """Attributes are left out, since a run changes them."""
    name, found = make_term(fn.NAME, op), dict[Term, set[object]]()
    for test in tests:
        options = test.args if test.builtin is fn.OR else (test,)
        asked = options[0].args[0] if options and options[0].args else test
        is_choice = all(
            option.builtin in (fn.EQ, fn.SAME)
            and option.args[0] is asked
            and option.args[1].constant
            for option in options
        )
        if is_choice and asked.builtin not in (fn.ATTR_OF, fn.WORD, fn.ATTR_NAMES, fn.ADD, fn.IF):
            found.setdefault(asked, {option.args[1].value for option in options})
        is_asserted = is_choice or test.builtin is fn.PRESENT
        if is_asserted and asked.args == (op,) and (meaning := meaning_asked(asked)):
            found.setdefault(name, set(meaning.op_names))
    has_operands = make_term(fn.LE, 1, make_term(fn.OPERAND_COUNT, op))
    if has_operands in tests or make_term(fn.EQ, make_term(fn.OPERAND_COUNT, op), 0) in tests:
        found[has_operands] = {has_operands in tests}
    definitions = [shipped(str(op_name)) for op_name in found.get(name, [""])]
    if all(definition.is_known and not definition.traits.has_regions for definition in definitions):
        found.setdefault(make_term(fn.BODY, op), {Outline(())})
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
