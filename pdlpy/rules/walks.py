"""The walks over terms and actions that the provers and the exporters share.

None of them gives a term a value. Each reader does that in its own domain.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence

from attrs import evolve

from pdlpy.records import frozen
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Action, Annotate, Branch, Test, parts_of
from pdlpy.rules.terms import literal, variable, with_args
from pdlpy.source import Location

Replacement = Callable[[Term], Term | None]  # None keeps the term


def substitute(whole: Term, replacement: Replacement) -> Term:
    """`replacement` is offered each part after its arguments. What is then constant is folded."""
    return _substitute(whole, replacement, {})


def _substitute(term: Term, replacement: Replacement, done: dict[Term, Term]) -> Term:
    """Not a closure: one that calls itself is a cycle, and the command collects no cycles."""
    if term.constant:
        return term
    if term not in done:
        rebuilt = _rebuilt(term, tuple([_substitute(arg, replacement, done) for arg in term.args]))
        done[term] = (None if rebuilt.constant else replacement(rebuilt)) or rebuilt
    return done[term]


def bind(term: Term, bound: Term, value: Term) -> Term:
    """With the value wherever that variable is free."""
    if not bound.variables <= term.free_variables:
        return term
    if term is bound:
        return value
    return _rebuilt(term, tuple([bind(arg, bound, value) for arg in term.args]))


def renumbered(term: Term) -> Term:
    """Each loop's variable is named for the loops inside it. So equal comprehensions are one term,
    whichever rules they come from."""
    if max(term.variables, default=-1) < 0 or term.builtin is None:
        return term
    args = tuple(map(renumbered, term.args))
    if term.builtin is fn.EACH:
        inner = min(number for arg in args for number in (0, *arg.variables))
        own = variable(inner - 1, args[0].sort)
        args = tuple([bind(arg, args[0], own) for arg in args])
    return with_args(term, args)


def _rebuilt(term: Term, args: tuple[Term, ...]) -> Term:
    if args == term.args:
        return term
    match term.builtin:
        case fn.AND | fn.OR:
            parts = [literal(arg.value is True) if _is_decided(arg) else arg for arg in args]
            return build.all_of(parts) if term.builtin is fn.AND else build.any_of(parts)
        case fn.IF if _is_decided(args[0]):
            return args[1] if args[0].value else args[2]
        case fn.SIZE:
            return build.size(*args)
    return with_args(term, args)


def _is_decided(condition: Term) -> bool:
    return condition.constant and isinstance(condition.value, bool)


@frozen
class PathCondition:
    """What stands in a path for an `if`: the arm that follows runs if `condition` is `truth`."""

    condition: Term
    truth: bool
    location: Location

    @property
    def test(self) -> Test:
        return Test(self.condition if self.truth else build.negate(self.condition), self.location)


def paths(
    actions: Sequence[Action], splits_on: Callable[[Term], bool] = lambda condition: True
) -> Iterator[tuple[PathCondition | Action, ...]]:
    """Each path through the `if`s, as a straight list. The path through `then` comes first.

    Where a condition is unproved no path is taken, as the rewrite is refused. An `if` stays whole
    if it is in a loop or a region, or if `splits_on` is false of its condition.
    """
    pending: list[tuple[tuple[PathCondition | Action, ...], int]] = [(tuple(actions), 0)]
    while pending:
        steps, start = pending.pop()
        for at, step in enumerate(steps[start:], start):
            if isinstance(step, Branch) and splits_on(step.condition):
                for truth, arm in (False, step.otherwise), (True, step.then):
                    guard = PathCondition(step.condition, truth, step.location)
                    pending.append(((*steps[:at], guard, *arm, *steps[at + 1 :]), at))
                break
        else:
            yield steps


def merge_annotations(actions: Sequence[Action], with_computed_keys: bool = False) -> list[Action]:
    """One `annotate` for each run of them on one op. PDL and specs set one attribute at a time.

    A computed key may be any of the others, so no entry beside it can be dropped. The result can
    then have one key twice, which the pattern language does not allow.
    """
    merged: list[Action] = []
    for action in actions:
        last = merged[-1] if merged else None
        if (
            isinstance(action, Annotate)
            and isinstance(last, Annotate)
            and last.op is action.op
            and not action.passed_on  # those would replace what the last one names
        ):
            entries = (*last.attributes, *action.attributes)
            if all(key.constant for key, _ in entries):
                merged[-1] = evolve(last, attributes=tuple(dict(entries).items()))
                continue
            if with_computed_keys:
                merged[-1] = evolve(last, attributes=entries)
                continue
        merged.append(action)
    return merged


class CanonicalKeys:
    """Gives the parts of one rule keys that ignore locations and the numbers of variables.

    Variables are numbered as they are met, so two rules that differ only in those get equal keys
    if their parts are asked for in one order. A subclass ignores more by overriding `of_call`.
    """

    def __init__(self) -> None:
        self._numbers: dict[Term, int] = {}

    def of(self, part: object) -> Hashable:
        """Of a term, an action, or a tuple of those."""
        if isinstance(part, Term):
            return self.of_term(part)
        if isinstance(part, Location):
            return None
        if parts := parts_of(part):
            return type(part), *map(self.of, parts)
        assert isinstance(part, Hashable)
        return part

    def of_term(self, term: Term) -> Hashable:
        if term.builtin:
            return self.of_call(term)
        if term.variables:
            return self._numbers.setdefault(term, len(self._numbers)), term.sort
        return term

    def of_call(self, call: Term) -> Hashable:
        assert call.builtin is not None
        # Each load makes a new built-in for a Python function.
        called = getattr(call.builtin.evaluate, "__wrapped__", call.builtin)
        return id(called), call.sort, *map(self.of_term, call.args)
