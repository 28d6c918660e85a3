"""How a rule about sizes asks for the facts that it builds on.

A rule is a generator. It yields each question it needs answered, so that chains of any length
are followed without recursion. It returns None where the IR shows nothing.
"""

from collections.abc import Generator, Iterable
from typing import TypeVar

from pdlpy.analysis.sizes import linear
from pdlpy.analysis.sizes.linear import Sum
from pdlpy.ir.nodes import Value
from pdlpy.records import frozen


@frozen
class Growth:
    """Asks what one turn of a loop adds to a number or size that it carries."""

    argument: Value
    yielded: Value
    dim: int | None


@frozen
class Signed:
    """Asks for what holds of an integer even if its top bit is set and read as a sign."""

    value: Value


Question = tuple[Value, int | None]  # a value and one of its dimensions, or None for a scalar
_Result = TypeVar("_Result")
Asking = Generator[Question | Growth | Signed, Sum, _Result]
Rule = Asking[Sum | None]


def asked_about(question: Question | Growth | Signed) -> Value:
    if isinstance(question, Growth):
        return question.argument
    return question.value if isinstance(question, Signed) else question[0]


def numbers(items: Iterable[Value | int]) -> Asking[list[Sum]]:
    known = []
    for item in items:
        known.append(linear.constant(item) if isinstance(item, int) else (yield item, None))
    return known


def signed_numbers(values: Iterable[Value]) -> Asking[list[Sum]]:
    known = []
    for value in values:
        known.append((yield Signed(value)))
    return known
