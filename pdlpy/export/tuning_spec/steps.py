"""What a matcher of a tuning spec can ask. Ops and values are terms that start at the root."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product

from attrs import evolve

from pdlpy import limits
from pdlpy.export.converted import UnsayableError
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.types import Type
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.terms import ROOT


@frozen
class HasMeaning:
    """IREE's matcher for a contraction or a convolution. It gives the lists of loop sizes."""

    keyword: str
    dtypes: tuple[Type, ...]
    maps: str | None


@frozen
class LoopsAre:
    role: int  # the position of that list among the matcher's results
    sizes: tuple[int, ...]  # -1 is any


@frozen
class LoopsCompare:
    predicate: str
    roles: tuple[int, int]


@frozen
class Exists:
    handle: Term


@frozen
class HasName:
    op: Term
    names: tuple[str, ...]


@frozen
class Counted:
    op: Term
    part: str  # "operand" or "result"
    count: int


@frozen
class HasType:
    value: Term
    type: Type  # a `?` of a tensor is any size


@frozen
class Bounded:
    value: Term
    dim: int
    low: int = 0
    high: int | None = None


@frozen
class Multiple:
    value: Term
    dim: int
    divisor: int


@frozen
class FindsOps:
    """How many ops there are with one of the names, among an op and those in it."""

    op: Term
    count: int
    names: tuple[str, ...] = ()


@frozen
class HasEntry:
    """Whether the op itself has this attribute, whatever the ops in it have."""

    op: Term
    key: str
    value: Attribute
    holds: bool = True


@frozen
class HasNoConfig:
    op: Term


@frozen
class Includes:
    """One of the sequences that check the root's body."""

    sequence: str


@frozen
class Unless:
    steps: tuple[Step, ...]


Step = (
    HasMeaning | LoopsAre | LoopsCompare | Exists | HasName | Counted | HasType | Bounded | Multiple
    | FindsOps | HasEntry | HasNoConfig | Includes | Unless
)  # fmt: skip
Steps = tuple[Step, ...]
Alternatives = list[Steps]  # one of them must pass

ALWAYS: Alternatives = [()]
NEVER: Alternatives = []


def handle(term: Term) -> Term:
    """The term itself, if a matcher can get from the root to that op or value."""
    if (term.builtin is fn.DEFINER and term.args[0].builtin is fn.OPERAND) or (
        term.builtin in (fn.OPERAND, fn.RESULT)
        and term.args[1].constant
        and term.args[1].value >= 0
    ):
        handle(term.args[0])
    elif term is not ROOT:
        raise UnsayableError("a spec gets only from an op to its operands and their producers")
    return term


def too_many() -> UnsayableError:
    return UnsayableError(
        f"it needs more than the limit of {limits.EXPORTED_ENTRIES:,} entries;"
        " name its element types and strides, or give the sizes of a product divisors"
    )


def all_of(parts: Iterable[Alternatives]) -> Alternatives:
    found = ALWAYS
    for part in parts:
        if len(found) * len(part) > limits.EXPORTED_ENTRIES:
            raise too_many()
        merged = (_merged(first + second) for first, second in product(found, part))
        found = list(dict.fromkeys(steps for steps in merged if steps is not None))
    return found


def any_of(parts: Iterable[Alternatives]) -> Alternatives:
    found: dict[Steps, None] = {}
    for part in parts:
        found |= dict.fromkeys(part)
        if len(found) > limits.EXPORTED_ENTRIES:
            raise too_many()
    return ALWAYS if () in found else list(found)


def without_needless(alternatives: Alternatives) -> Alternatives:
    """Drops each that passes only where another does, which has wider bounds."""
    rivals: dict[frozenset[Step], list[Steps]] = {}
    for steps in alternatives:
        others = frozenset(step for step in steps if not isinstance(step, Bounded))
        rivals.setdefault(others, []).append(steps)
    needless = set()
    for group in rivals.values():
        bounds = {steps: _bounds(steps) for steps in group}
        for steps, own in bounds.items():
            wider = (rival for rival in group if rival is not steps and rival not in needless)
            if any(_are_within(own, bounds[rival]) for rival in wider):
                needless.add(steps)
    return [steps for steps in alternatives if steps not in needless]


def _bounds(steps: Steps) -> dict[tuple[Term, int], Bounded]:
    return {(step.value, step.dim): step for step in steps if isinstance(step, Bounded)}


def _are_within(
    narrow: dict[tuple[Term, int], Bounded], wide: dict[tuple[Term, int], Bounded]
) -> bool:
    for size, outer in wide.items():
        inner = narrow.get(size)
        if inner is None or inner.low < outer.low:
            return False
        if outer.high is not None and (inner.high is None or inner.high > outer.high):
            return False
    return True


def none_of(alternatives: Alternatives) -> Alternatives:
    return NEVER if () in alternatives else [tuple(map(Unless, alternatives))]


def _merged(steps: Steps) -> Steps | None:
    """With one step for the bounds of each size. None if no size is within them."""
    kept: dict[object, Step] = {}
    for step in steps:
        if not isinstance(step, Bounded):
            kept[step] = step
            continue
        earlier = kept.get((step.value, step.dim), step)
        assert isinstance(earlier, Bounded)
        low = max(step.low, earlier.low)
        high = min(
            (bound for bound in (step.high, earlier.high) if bound is not None), default=None
        )
        if high is not None and high < low:
            return None
        kept[step.value, step.dim] = evolve(step, low=low, high=high)
    return tuple(kept.values())
