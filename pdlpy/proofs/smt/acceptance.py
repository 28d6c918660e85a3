"""What a rule that matches still needs to get its op, as far as terms can say it.

A refused rewrite leaves the op to the next pattern. Three refusals follow from the rule alone:
a requirement is unmet, a value that it needs is absent or not proved, and the root that it erases
is still in use. `certainty` has what rules out the other grounds.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pdlpy.records import frozen
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import (
    Action,
    Annotate,
    Branch,
    Create,
    Erase,
    Loop,
    Replace,
    Rule,
    Test,
    all_actions,
    uses_rewriter,
)
from pdlpy.rules.terms import FALSE, ROOT, TRUE, make_term, subterms


class Acceptance(NamedTuple):
    """The rewrite is made only if `needed` holds. It is not refused if `enough` holds too."""

    needed: list[Test]
    enough: list[Test]


@frozen
class _Need:
    test: Test
    is_certain: bool  # whether it is known when the action that has it runs


def acceptance(rule: Rule) -> Acceptance:
    actions = list(all_actions(rule.actions))
    removals = [action for action in actions if isinstance(action, Erase | Replace)]
    # With another removal, or with Python, the root's users might go too.
    root_alone = len(removals) == 1 and not any(uses_rewriter(action) for action in actions)
    needs = [
        need for need in _needs(rule.actions, TRUE, True, root_alone) if need.test.term is not TRUE
    ]
    return Acceptance(
        [*rule.requires, *(need.test for need in needs if need.is_certain)],
        [need.test for need in needs if not need.is_certain],
    )


def _needs(
    actions: Sequence[Action], path: Term, is_certain: bool, root_alone: bool
) -> Iterator[_Need]:
    """`path` is the condition under which these actions run, if that `is_certain`."""

    def need(condition: Term, action: Action) -> _Need:
        return _Need(
            Test(build.any_of([build.negate(path), condition]), action.location), is_certain
        )

    for action in actions:
        for value in _values(action):
            if not (value.is_beyond_proof or value is ROOT):
                yield need(make_term(fn.PRESENT, value), action)
            elif any(subterm.builtin is fn.EACH for subterm in subterms([value])):
                # The solver cannot tell when a comprehension over new ops has a value.
                yield _Need(Test(FALSE, action.location), is_certain=False)
        if isinstance(action, Erase) and action.op is ROOT:
            unused = need(make_term(fn.EQ, make_term(fn.OP_USES, ROOT), 0), action)
            if root_alone:
                yield unused
        elif isinstance(action, Create):
            for region in action.regions:
                yield from _needs(region.actions, path, is_certain, root_alone)
        elif isinstance(action, Loop):
            yield from _needs(action.body, path, False, root_alone)
        elif isinstance(action, Branch) and action.condition.is_beyond_proof:
            yield from _needs(action.then + action.otherwise, path, False, root_alone)
        elif isinstance(action, Branch):
            holds = action.condition
            for arm, taken in (action.then, holds), (action.otherwise, build.negate(holds)):
                yield from _needs(arm, build.all_of([path, taken]), is_certain, root_alone)


def _values(action: Action) -> Iterator[Term]:
    """The terms that an action cannot do without."""
    if isinstance(action, Annotate | Create):
        yield from (part for entry in action.attributes for part in entry)
        yield from action.passed_on
    match action:
        case Create():
            yield from (action.name, *action.operands, *(action.types or ()))
            yield from (region.kept for region in action.regions if region.kept)
        case Replace():
            yield from (action.op, *action.values)
        case Annotate() | Erase():
            yield action.op
        case Branch():
            yield action.condition
        case Loop():
            yield action.items
