"""Whether the order of rewrites at different ops can change what a run makes of a module.

Priorities also say which op goes first. That is of no account unless one rewrite can change what
becomes of another op.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise

from pdlpy.analysis.canonical_body.notation import Outline
from pdlpy.dialects.registry import FindDefinition
from pdlpy.dialects.traits import Effects
from pdlpy.proofs.diff.cases import DiffCase
from pdlpy.proofs.diff.contest import Winners
from pdlpy.proofs.diff.rivals import Rivals
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.table import OP_NAMES
from pdlpy.rules.model import NEARBY, Reach, Term
from pdlpy.rules.rule import Annotate, Create, Erase, Replace, all_actions, terms_in
from pdlpy.rules.sorts import STR, VALUE
from pdlpy.rules.terms import ROOT, subterms

_Names = frozenset[str] | None  # of ops or of attributes; None is any


class _Aspect(Enum):
    ATTRIBUTES = auto()
    STRUCTURE = auto()  # which ops there are, and who uses their results
    SIZES = auto()  # what the ops prove of dynamic sizes


@frozen
class _Part:
    """One aspect of some ops, which a rewrite changes or a rule looks at."""

    aspect: _Aspect
    ops: _Names = None
    keys: _Names = None

    def meets(self, other: "_Part") -> bool:
        return self.aspect is other.aspect and all(
            a is None or b is None or a & b
            for a, b in ((self.ops, other.ops), (self.keys, other.keys))
        )


def order_dependent(
    cases: Sequence[DiffCase], rivals: Rivals, find: FindDefinition
) -> set[DiffCase]:
    """The cases whose turn matters. With none, any order of the ops gives the same."""
    changers = _by_part((case, part) for case in cases for part in _changed(case))
    for part, owners in list(changers.items()):
        if part.aspect is _Aspect.STRUCTURE and _may_prove_sizes(part.ops, find):
            changers.setdefault(_Part(_Aspect.SIZES), []).extend(owners)
    watchers = _by_part((case, part) for case in cases for part in _watched(case, find))
    # A change of structure can also bring about a match, which may then take another's op.
    overtaking = _Part(_Aspect.STRUCTURE)
    if any(part.aspect is _Aspect.STRUCTURE for part in changers):
        for case in filter(_can_be_brought_about, cases):
            if any(rival.rule.name != case.rule.name for rival in _own(rivals, case)):
                watchers.setdefault(overtaking, []).append(case)
    seen = [part for part in watchers if any(part.meets(changer) for changer in changers)]
    if not seen:
        return set()
    found = {case for part in seen for case in watchers[part]}
    for part, owners in changers.items():
        if part.aspect is _Aspect.STRUCTURE or any(part.meets(earlier) for earlier in seen):
            found.update(owners)
    return {rival for case in found for rival in _own(rivals, case)}


def _may_prove_sizes(ops: _Names, find: FindDefinition) -> bool:
    return ops is None or any(find(name).sizes or name in OP_NAMES for name in ops)


def _own(rivals: Rivals, case: DiffCase) -> Sequence[DiffCase]:
    old, new = rivals.around(case)
    return old if case in old else new


def _by_part(pairs: Iterator[tuple[DiffCase, _Part]]) -> dict[_Part, list[DiffCase]]:
    grouped: dict[_Part, list[DiffCase]] = {}
    for case, part in pairs:
        grouped.setdefault(part, []).append(case)
    return grouped


def _names_of(op: Term, case: DiffCase) -> _Names:
    names = case.rule.graph.possible_names(op)
    return None if names is None else frozenset(names)


def _keys(keys: Sequence[Term]) -> _Names:
    if not (keys and all(key.constant and key.sort is STR for key in keys)):
        return None
    return frozenset(str(key.value).rpartition(":")[2] for key in keys)


def _keys_set(action: Annotate) -> _Names:
    return None if action.passed_on else _keys([key for key, _ in action.attributes])


def _changed(case: DiffCase) -> Iterator[_Part]:
    for action in all_actions(case.rule.actions):
        if isinstance(action, Annotate):
            ops = _names_of(action.op, case)
            yield _Part(_Aspect.ATTRIBUTES, ops, _keys_set(action))
            if case.may_be_refused and case.effect.shape is None:  # an attribute of the op's own
                yield _Part(_Aspect.STRUCTURE, ops)
        elif isinstance(action, Replace | Erase):
            yield _Part(_Aspect.STRUCTURE, _names_of(action.op, case))
        elif isinstance(action, Create):
            yield _Part(_Aspect.STRUCTURE, _names_of(ROOT, case))
    if any(term.calls_python for term in _terms(case, with_tests=False)):
        yield from (_Part(_Aspect.ATTRIBUTES), _Part(_Aspect.STRUCTURE))


def _watched(case: DiffCase, find: FindDefinition) -> Iterator[_Part]:
    """What it reads or changes of other ops than its root."""
    if case.effect.shape and any(_may_have_effects(op, case, find) for op in case.rule.ops[1:]):
        yield _Part(_Aspect.STRUCTURE)  # a write in between can have the rewrite refused
    for term in _terms(case, with_tests=True):
        builtin = term.builtin
        if builtin is None or term.constant:
            continue
        if builtin in (fn.SIZE, fn.OPERAND_SIZE):
            yield _Part(_Aspect.SIZES)
        elif builtin.reach not in NEARBY:
            yield _Part(_Aspect.STRUCTURE)
        if builtin.reach is Reach.DEFINER:
            yield _Part(_Aspect.STRUCTURE, _names_of(term, case))
        if builtin.reach is Reach.ANYWHERE:
            yield _Part(_Aspect.ATTRIBUTES)
        elif builtin is fn.BODY:
            yield _Part(_Aspect.ATTRIBUTES, _in_outlines(case))
        elif builtin.keys and builtin.reach is not Reach.ARGUMENTS:
            yield _Part(_Aspect.ATTRIBUTES, None, _keys(term.args[builtin.keys]))
        elif builtin.keys and term.args[0] is not ROOT:
            yield _Part(
                _Aspect.ATTRIBUTES, _names_of(term.args[0], case), _keys(term.args[builtin.keys])
            )
    for action in all_actions(case.rule.actions):
        if isinstance(action, Annotate) and action.op is not ROOT:
            ops = _names_of(action.op, case)
            yield _Part(_Aspect.ATTRIBUTES, ops, _keys_set(action))
            # The rules for that op may read what this sets, and they count it as their own.
            yield _Part(_Aspect.ATTRIBUTES, ops)
        elif isinstance(action, Replace | Erase) and action.op is not ROOT:
            yield _Part(_Aspect.STRUCTURE)


def _may_have_effects(op: Term, case: DiffCase, find: FindDefinition) -> bool:
    names = _names_of(op, case)
    return names is None or any(find(name).effects is not Effects.NONE for name in names)


def _in_outlines(case: DiffCase) -> _Names:
    """A body that is only compared with outlines can match only if it has no other ops."""
    names: set[str] = set()
    for term in _terms(case, with_tests=True):
        if any(arg.builtin is fn.BODY for arg in term.args):
            outlines = [arg.value for arg in term.args if isinstance(arg.value, Outline)]
            if term.builtin is not fn.SAME or not outlines:
                return None
            names.update(step.name for step in outlines[0].steps())
    return frozenset(names)


def _can_be_brought_about(case: DiffCase) -> bool:
    """Whether its tests can tell one operand from another of the same type."""
    return any(
        subterm.builtin and subterm.builtin.reach is not Reach.TYPES and arg.sort.innermost is VALUE
        for subterm in subterms(test.term for test in case.rule.tests)
        for arg in subterm.args
    )


def _terms(case: DiffCase, with_tests: bool) -> Iterator[Term]:
    return subterms(terms_in((case.rule.actions, case.rule.tests if with_tests else ())))


def out_of_order(pairs: Sequence[Winners]) -> tuple[DiffCase, ...]:
    """Cases that take ops in one order in the old set, and in another in the new, if any do."""
    ranked = []
    for old, new in pairs:
        if old is None or new is None:
            return tuple(filter(None, (old, new)))
        ranked.append((old, new))
    ranked.sort(key=lambda pair: (pair[0].rule.priority, pair[1].rule.priority))
    for (old, new), (next_old, next_new) in pairwise(ranked):
        rise, new_rise = (
            next_old.rule.priority - old.rule.priority,
            next_new.rule.priority - new.rule.priority,
        )
        if new_rise < 0 or (rise == 0) != (new_rise == 0):
            return new, next_new
    return ()
