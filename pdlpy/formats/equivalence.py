"""Shows that a converted rule, loaded again, has the tests and actions of its original."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations

from pdlpy.dialects.registry import shipped
from pdlpy.facts.effects import may_be_pure
from pdlpy.language.print.actions import merged
from pdlpy.rules import build
from pdlpy.rules.functions import term
from pdlpy.rules.model import Annotate, Assign, Create, Rule
from pdlpy.rules.printer import Printer
from pdlpy.rules.terms import ROOT, Term
from pdlpy.source import Location, shorten

_COUNTS = {"operand_count": "operand", "result_count": "result"}
_MOST_LISTED = 64


def opened(rule: Rule) -> tuple[dict[Term, Term], list[Term]]:
    """The value among whose users each op is sought, and the tests with those searches undone."""
    searches, tests = {}, []
    pending = [test.term for test in reversed(rule.tests)]
    while pending:
        test = pending.pop()
        if test.fn == "some_user":
            searches[test.args[0]] = test.args[1]
            pending += reversed(build.conjuncts(test.args[2]))
        else:
            tests.append(test)
    return dict(sorted(searches.items(), key=lambda search: search[0].value)), tests


def consequences(tests: Iterable[Term]) -> set[Term]:
    """Other tests that are true wherever all of these are."""
    found = {term("is_read", ROOT), term("present", ROOT)}
    for test in tests:
        if test.fn not in ("eq", "same", "le", "present"):
            continue
        for part in _evaluated(test.args):
            if test.fn != "present" or part is not test.args[0]:
                found.add(term("present", part))
            if part.fn in ("operand", "result") and part.args[1].constant:
                found.update(_at_least(part.args[0], part.fn, part.args[1].value + 1))
        subject, other = test.args[::-1] if test.fn == "le" else (test.args[0], test.args[-1])
        if subject.fn in _COUNTS and other.constant:
            part_name = _COUNTS[subject.fn]
            found.update(_at_least(subject.args[0], part_name, other.value))
            found.update(_exist(subject.args[0], part_name, other.value))
        if subject.fn == "layout":
            found.update(_of_contraction(subject.args[0], other))
    return found


def _evaluated(terms: Sequence[Term]) -> Iterator[Term]:
    """The parts that must exist for these terms to exist."""
    for one in terms:
        if not one.constant:
            yield one
        strict = one.function and one.function.mode in ("strict", "contextual")
        if strict and one.sort != "bool":
            yield from _evaluated(one.args)


def _at_least(op: Term, part: str, count: int) -> Iterator[Term]:
    return (term("le", n + 1, term(f"{part}_count", op)) for n in range(min(count, _MOST_LISTED)))


def _exist(op: Term, part: str, count: int) -> Iterator[Term]:
    for index in range(min(count, _MOST_LISTED)):
        yield term("present", term(part, op, index))
        yield term("present", term(f"{part}s", op, index + 1))


def _of_contraction(op: Term, layout: Term) -> Iterator[Term]:
    yield term("eq", term("operand_count", op), 3)
    yield from _at_least(op, "operand", 3)
    yield from _exist(op, "operand", 3)
    ranks = [term("rank", term("type", term("operand", op, index))) for index in range(3)]
    yield from (term("le", 0, rank) for rank in ranks)
    if layout.constant:
        maps = layout.value.maps
        yield from (term("eq", rank, len(loops)) for rank, loops in zip(ranks, maps) if loops)
        for loop in layout.value.loops:
            sizes = [term("operand_size", op, *place) for place in layout.value.places(loop)]
            yield from (term("eq", *pair) for pair in combinations(sizes, 2))


class _Meaning:
    """A rule's parts in a form that ignores how variables are numbered and values are reached."""

    def __init__(self, rule: Rule) -> None:
        searches, tests = opened(rule)
        actions = merged(rule.actions)
        made = [action.variable for action in actions if isinstance(action, Create | Assign)]
        self.keys: dict[Term, Hashable] = {one: n for n, one in enumerate([*searches, *made])}
        self.aliases = {
            term("result", term("definer", test.args[0].args[0]), test.args[1]): test.args[0]
            for test in tests
            if test.fn == "eq" and test.args[0].fn == "result_index" and test.args[1].constant
        }
        self.searches = self.of(tuple(searches.values()))
        self.tests = {self.of(test): test for test in tests}
        sought = (term("present", user) for user in searches)
        self.known = {*self.tests, *map(self.of, [*consequences(tests), *sought])}
        self.actions = [(type(action), self.of(action)) for action in actions]
        names = {test.args[0]: test.args[1].value for test in tests if test.fn == "same"}
        erases = not all(isinstance(action, Annotate | Create) for action in actions)
        self.tidied = {
            self.of(op) for op in rule.ops if erases and _may_be_pure(names.get(term("name", op)))
        }

    def of(self, part: object) -> Hashable:
        if isinstance(part, Term):
            if part not in self.keys:
                self.keys[part] = self.of_term(part)
            return self.keys[part]
        if isinstance(part, tuple) and not isinstance(part, Location):
            return tuple(map(self.of, part))
        return None

    def of_term(self, one: Term) -> Hashable:
        if one in self.aliases:
            return self.of(self.aliases[one].args[0])
        if one.fn == "literal":
            return one.sort, one.value
        if one.fn == "at" and one.args[0].fn in ("operands", "results") and one.args[1].value == 0:
            return self.of(term(one.args[0].fn[:-1], *one.args[0].args))
        if one.fn == "text" and [arg.value for arg in one.args] == ["", None, ""]:
            return self.of(one.args[1])
        if one.fn == "python":
            return one.function and one.function.spelling, one.sort, self.of(one.args)
        arguments = map(self.of, one.args)
        return one.fn, frozenset(arguments) if one.fn in ("eq", "same") else tuple(arguments)


def _may_be_pure(name: str | None) -> bool:
    return name is None or may_be_pure(shipped(name).effects)


def difference(original: Rule, converted: Rule) -> str | None:
    first, second = _Meaning(original), _Meaning(converted)
    for rule, one, other, fate in (
        (original, first, second, "lose"),
        (converted, second, first, "gain"),
    ):
        for key, test in one.tests.items():
            if key not in other.known:
                shown = shorten(Printer(rule.bindings).text(test))
                hint = " (annotate what the Python function returns)" * test.uses_python
                return f"it would {fate} the condition {shown}{hint}"
    if first.searches != second.searches:
        return "its other roots would be sought among the users of other values"
    if first.actions != second.actions:
        return "its rewrite would change"
    if first.tidied != second.tidied:
        return "an op that it matches through a range would stay behind when it loses its users"
    return None
