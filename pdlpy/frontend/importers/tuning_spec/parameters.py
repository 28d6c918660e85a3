"""`match.param.cmpi`, which compares two lists of integers item by item."""

from collections.abc import Callable, Sequence

from pdlpy.dialects.reading import DYNAMIC
from pdlpy.frontend.importers.tuning_spec.loops import Loops
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.records import frozen
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.sorts import ATTR, INT
from pdlpy.rules.terms import FALSE, literal, make_term

_MOST_LOOPS = 8  # of one role, where both lists have a length that depends on the op


@frozen
class _Item:
    """IREE hands on a `?` as the least integer. Here its `number` is absent."""

    number: Term
    is_least: Term
    type: str = "i64"


def _equal(first: _Item, second: _Item) -> Term:
    are_least = build.all_of([first.is_least, second.is_least])
    return build.any_of([build.equals(first.number, second.number), are_least])


def _less(first: _Item, second: _Item) -> Term:
    only_first = build.all_of([first.is_least, build.negate(second.is_least)])
    return build.any_of([make_term(fn.LT, first.number, second.number), only_first])


def _at_most(first: _Item, second: _Item) -> Term:
    return build.any_of([make_term(fn.LE, first.number, second.number), first.is_least])


_PREDICATES: dict[str, Callable[[_Item, _Item], Term]] = {
    "eq": _equal,
    "ne": lambda first, second: build.negate(_equal(first, second)),
    "lt": _less,
    "le": _at_most,
    "gt": lambda first, second: _less(second, first),
    "ge": lambda first, second: _at_most(second, first),
}


def compared(predicate: str | None, first: Term | Loops, second: Term | Loops) -> list[Term]:
    if predicate not in _PREDICATES:
        raise MalformedError(f"the predicate must be one of {', '.join(_PREDICATES)}")
    holds = _PREDICATES[predicate]
    if isinstance(first, Loops) and isinstance(second, Loops):
        tests = [
            make_term(fn.EQ, first.length, second.length),
            make_term(fn.LE, first.length, _MOST_LOOPS),
        ]
        # Past the end both items are absent, like two of `?`.
        holds_past_the_end = predicate in ("eq", "le", "ge")
        for index in range(_MOST_LOOPS):
            has_ended = FALSE if holds_past_the_end else make_term(fn.LE, first.length, index)
            tests.append(
                build.any_of([holds(_item(first, index), _item(second, index)), has_ended])
            )
        return tests
    left, right = (_item(side, 0) for side in _without_common_addend(first, second))
    if left.type != right.type:
        problem = f"this compares an {left.type} with an {right.type}, on which IREE stops"
        raise MalformedError(problem)
    counts = [
        make_term(fn.EQ, loops.length, 1) for loops in (first, second) if isinstance(loops, Loops)
    ]
    return [*counts, holds(left, right)]


def _without_common_addend(first: Term | Loops, second: Term | Loops) -> Sequence[Term | Loops]:
    """Two counts of one search share the ops inside its target, which need not be looked at."""
    sums = [
        side.args for side in (first, second) if isinstance(side, Term) and side.builtin is fn.ADD
    ]
    if len(sums) == 2 and sums[0][1] is sums[1][1]:
        return sums[0][0], sums[1][0]
    return first, second


def _item(parameter: Term | Loops, index: int) -> _Item:
    if isinstance(parameter, Loops):
        size = parameter.written(index)
        return _Item(size, build.negate(make_term(fn.PRESENT, size)))
    if parameter.sort is INT:
        return _Item(parameter, FALSE)
    attribute = parameter.value
    if parameter.sort is not ATTR or attribute.kind != "integer":
        raise MalformedError("this needs two parameters that hold integers")
    # MLIR reads the bits as signed, whatever the type says.
    bits, type_ = attribute.type.bits or 64, str(attribute.type)
    is_negative = attribute.value > 0 and attribute.value.bit_length() == bits
    value = attribute.value - (1 << bits) if is_negative else attribute.value
    return _Item(literal(value), literal(value == DYNAMIC and type_ == "i64"), type_)
