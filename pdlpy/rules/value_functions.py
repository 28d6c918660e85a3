"""The built-in functions on numbers, truth values, strings and lists."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pdlpy import limits
from pdlpy.facts.layout import Layout
from pdlpy.facts.sizes import intervals
from pdlpy.facts.sizes.intervals import Number, Size
from pdlpy.ir import floats
from pdlpy.ir.attributes import Attribute, number_of, string_of
from pdlpy.ir.literals.cursor import COMMENT, QUOTED, STRING, WORD, MalformedError, escape, one_line
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.types import Type
from pdlpy.rules.terms import UNPROVED, Term, Unproved
from pdlpy.source import shorten

Evaluate = Callable[[Term], Any]

ROUNDING = 128  # a literal such as 0.1 matches a float that is off by at most 1 part in this
_STRINGS = re.compile(rf"({STRING})|{COMMENT}")


def conjunction(evaluate: Evaluate, *terms: Term) -> Any:
    return _kleene(evaluate, terms, decisive=False)


def disjunction(evaluate: Evaluate, *terms: Term) -> Any:
    return _kleene(evaluate, terms, decisive=True)


def _kleene(evaluate: Evaluate, terms: Sequence[Term], decisive: bool) -> Any:
    outcome = not decisive
    for term in terms:
        truth = evaluate(term)
        if truth is decisive:
            return truth
        if type(truth) is Unproved:
            outcome = truth  # type: ignore[assignment]
    return outcome


def present(evaluate: Evaluate, term: Term) -> Any:
    value = evaluate(term)
    return value if type(value) is Unproved else value is not None


def or_else(evaluate: Evaluate, term: Term, default: Term) -> Any:
    value = evaluate(term)
    return evaluate(default) if value is None else value


def choose(evaluate: Evaluate, condition: Term, then: Term, otherwise: Term) -> Any:
    truth = evaluate(condition)
    return truth if type(truth) is Unproved else evaluate(then if truth else otherwise)


def equal(first: Number, second: Number) -> bool | Unproved:
    if type(first) is type(second) is int:
        return first == second
    truth = intervals.equal(first, second)
    return UNPROVED if truth is None else truth


def at_most(first: Number, second: Number) -> bool | Unproved:
    if type(first) is int and type(second) is int:
        return first <= second
    truth = intervals.at_most(first, second)
    return UNPROVED if truth is None else truth


def less(first: Number, second: Number) -> bool | Unproved:
    truth = intervals.at_most(second, first)
    return UNPROVED if truth is None else not truth


def by_divisor(function: Callable[[Number, int], Number]) -> Callable[[Number, Number], Any]:
    def run(number: Number, divisor: Number) -> Any:
        if isinstance(divisor, Size):
            return UNPROVED
        return function(number, divisor) if divisor > 0 else None

    return run


def is_rounded(number: float) -> bool:
    """Whether MLIR must round this literal to hold it as an f32."""
    return floats.round_to(parse_type("f32"), number) != number


def other_reading(value: int, type_: Type) -> int | None:
    """A signless integer with its top bit set has two: `-1 : i8` is also 255, `true` also -1."""
    bits = 64 if type_.bits is None else type_.bits
    if not type_.text.startswith("i") or bits > 4 * limits.NUMBER_DIGITS:
        return None
    if bits == 1:
        return -1 if value else None
    return value + (1 << bits) if value < 0 else None


def is_number(attribute: Attribute, number: float | Size) -> bool | Unproved:
    found = number_of(attribute)
    if found is None or found.type is None:
        return False
    value, type_ = found.value, found.type
    if isinstance(number, Size):
        return UNPROVED
    if value == 0 and number == 0:
        return math.copysign(1, value) == math.copysign(1, number)
    if value == number:
        return True
    if found.kind == "integer":
        return other_reading(value, type_) == number
    if isinstance(number, int) or not is_rounded(number):
        return False
    close = abs(value - number) * ROUNDING <= abs(number)
    return bool(close and floats.round_to(type_, number) == value)


def integer_of(attribute: Attribute) -> int | None:
    number = number_of(attribute)
    return number.value if number and number.kind == "integer" else None


def float_of(attribute: Attribute) -> float | None:
    """An integer stays one, so that comparing it loses nothing."""
    number = number_of(attribute)
    return None if number is None or number.value != number.value else number.value


def holds(wanted: Any, items: Sequence[Attribute]) -> bool:
    """`x in array`, by the same rules as `x == item`."""
    if isinstance(wanted, str):
        return wanted in map(string_of, items)
    return any(is_number(one, wanted) for one in items)


def item(items: Sequence[Any], index: Number) -> Any:
    if not isinstance(index, int):
        return UNPROVED
    return items[index] if 0 <= index < len(items) else None


def rest(items: Sequence[Any], start: Number) -> Any:
    if not isinstance(start, int):
        return UNPROVED
    return tuple(items[start:]) if 0 <= start <= len(items) else None


def attribute_item(attribute: Attribute, index: Number) -> Attribute | Unproved | None:
    return attribute.get(index) if isinstance(index, int) else UNPROVED


def index_of(wanted: Any, items: Sequence[Any]) -> int | None:
    return items.index(wanted) if wanted in items else None


def spliced(parts: Iterable[Any]) -> list[Any]:
    items = [one for part in parts for one in (part if type(part) is tuple else (part,))]
    if len(items) > limits.COMPUTED_LENGTH:
        raise MalformedError("this list is past the limit of its length")
    return items


def steps(count: int) -> range:
    if count > limits.LOOP_STEPS:
        raise MalformedError(f"{count:,} steps are past the limit of {limits.LOOP_STEPS:,}")
    return range(count)


def repeat(value: Any, count: Number) -> Any:
    return (value,) * len(steps(count)) if isinstance(count, int) else UNPROVED


def known(function: Callable[..., Any]) -> Callable[..., Any]:
    """A dynamic size has no number to write down."""

    def dynamic(value: Any) -> bool:
        return isinstance(value, Size) or (type(value) is tuple and any(map(dynamic, value)))

    return lambda *values: UNPROVED if dynamic(values) else function(*values)


def keyword(word: str) -> Attribute | None:
    return parse_attribute(word) if WORD.fullmatch(word) else None


def _as_text(value: Any) -> str:
    if isinstance(value, Attribute):
        return string_of(value) or (str(value.value) if value.kind == "integer" else value.text)
    return str(value) if isinstance(value, str | Layout) else spell(value)


def _joined(pieces: list[str]) -> str:
    if sum(map(len, pieces)) > limits.COMPUTED_LENGTH:
        raise MalformedError(
            f"this text is past the limit of {limits.COMPUTED_LENGTH:,} characters"
        )
    return "".join(pieces)


def fill_text(*pieces: Any) -> str:
    return _joined(list(map(_as_text, pieces)))


def fill_mlir(*pieces: Any) -> Attribute:
    """Pieces alternate between written text and values. A string stays a string in any place."""
    filled, in_string = [], False
    for written, value in zip(pieces[::2], [*pieces[1::2], None]):
        filled.append(written)
        if '"' in written:
            ending = _STRINGS.findall('"' * in_string + written)
            in_string = bool(ending and ending[-1] and not QUOTED.fullmatch(ending[-1]))
        if value is not None:
            filled.append(escape(_as_text(value)) if in_string else spell(value))
    text = _joined(filled)
    try:
        return parse_attribute(text)
    except MalformedError as error:
        raise MalformedError(f"{error}, in `{shorten(one_line(text), 80)}`") from None
