"""`match.param.cmpi`, which compares two lists of integers item by item."""

from collections.abc import Callable
from typing import NamedTuple

from pdlpy.dialects.reading import DYNAMIC
from pdlpy.formats.tuning_spec.loops import Loops
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.sorts import ATTR, INT
from pdlpy.rules.terms import FALSE, TRUE, literal, term

_MOST_LOOPS = 8  # of one role, where both lists have a length that depends on the op
_PREDICATES: dict[str, Callable[[Term, Term], Term]] = {
    "eq": build.equals,
    "ne": lambda first, second: build.negate(build.equals(first, second)),
    "lt": lambda first, second: term(fn.LT, first, second),
    "le": lambda first, second: term(fn.LE, first, second),
    "gt": lambda first, second: term(fn.LT, second, first),
    "ge": lambda first, second: term(fn.LE, second, first),
}


class _Single(NamedTuple):
    """A parameter of one number."""

    number: Term
    type: str = "i64"


def compared(predicate: str | None, first: Term | Loops, second: Term | Loops) -> list[Term]:
    if predicate not in _PREDICATES:
        raise MalformedError(f"the predicate must be one of {', '.join(_PREDICATES)}")
    holds = _PREDICATES[predicate]
    left, right = (one if isinstance(one, Loops) else _single(one) for one in (first, second))
    types = ["i64" if isinstance(one, Loops) else one.type for one in (left, right)]
    if types[0] != types[1]:
        raise MalformedError("this compares an {} with an {}, on which IREE stops".format(*types))
    match left, right:
        case Loops(), Loops():
            return _pairwise(holds, left, right)
        case Loops(), _Single(number):
            return _one_loop(left, lambda size: holds(size, number))
        case _Single(number), Loops():
            return _one_loop(right, lambda size: holds(number, size))
    assert isinstance(left, _Single) and isinstance(right, _Single)
    return [holds(left.number, right.number)]


def _single(parameter: Term) -> _Single:
    if parameter.sort is INT:
        return _Single(parameter)
    attribute = parameter.value
    if parameter.sort is not ATTR or attribute.kind != "integer":
        raise MalformedError("this needs two parameters that hold integers")
    # MLIR reads the bits as signed, whatever the type says.
    bits = attribute.type.bits or 64
    is_negative = attribute.value > 0 and attribute.value.bit_length() == bits
    value = attribute.value - (1 << bits) if is_negative else attribute.value
    return _Single(literal(value), str(attribute.type))


def _one_loop(loops: Loops, holds: Callable[[Term], Term]) -> list[Term]:
    size = loops.written(0)
    test, if_dynamic = holds(size), holds(literal(DYNAMIC))
    # The size of a `?` is absent, which fails every comparison but `!=`. Often that is right.
    if if_dynamic is TRUE and test.builtin is not fn.NOT:
        test = build.any_of([test, build.negate(term(fn.PRESENT, size))])
    elif if_dynamic is not (TRUE if test.builtin is fn.NOT else FALSE):
        test = holds(_marked(size))
    return [term(fn.EQ, loops.length, 1), test]


def _pairwise(holds: Callable[[Term, Term], Term], left: Loops, right: Loops) -> list[Term]:
    tests = [term(fn.EQ, left.length, right.length), term(fn.LE, left.length, _MOST_LOOPS)]
    for index in range(_MOST_LOOPS):
        pair = holds(_marked(left.written(index)), _marked(right.written(index)))
        tests.append(build.any_of([term(fn.LE, left.length, index), pair]))
    return tests


def _marked(size: Term) -> Term:
    """As IREE hands a size on, with the least integer for a `?`."""
    return term(fn.IF, term(fn.PRESENT, size), size, DYNAMIC, sort=INT)
