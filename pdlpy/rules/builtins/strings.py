"""Strings, and the text that `${...}` fills in."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from pdlpy import limits
from pdlpy.ir.attributes import Attribute, string_of
from pdlpy.ir.literals import cursor
from pdlpy.ir.literals.arrays import dense_array
from pdlpy.ir.literals.cursor import (
    COMMENT,
    NUMBER,
    QUOTED,
    STRING,
    MalformedError,
    escape,
    one_line,
)
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.literals.spell import plain_number, spell, to_attribute
from pdlpy.rules import sorts
from pdlpy.rules.builtins.lists import for_exact_numbers, not_negative
from pdlpy.rules.model import UNSPELT, Builtin, Reach, Term, Theory, Wording
from pdlpy.rules.solver.formulas import both, implies, neg
from pdlpy.rules.solver.models import PARTIAL, TOTAL, never, uninterpreted
from pdlpy.rules.sorts import ANY, ATTR, BOOL, INT, STR, STRS
from pdlpy.source import shorten

_STRINGS = re.compile(rf"({STRING})|{COMMENT}")
_NUMBER = re.compile(NUMBER)
_DENSE_ARRAY = re.compile(r"\barray<(\w++) ?: ?\Z")  # what comes before the items


def _as_text(value: Any) -> str:
    if isinstance(value, Attribute):
        return string_of(value) or (str(value.value) if value.kind == "integer" else value.text)
    sort = sorts.BY_PYTHON_TYPE.get(type(value))
    is_written_as_string = sort is STR or (sort and sort.parse)
    return str(value) if is_written_as_string else spell(value)


def _joined(pieces: list[str]) -> str:
    if sum(map(len, pieces)) > limits.COMPUTED_LENGTH:
        raise MalformedError(
            f"this text is past the limit of {limits.COMPUTED_LENGTH:,} characters"
        )
    return "".join(pieces)


def _fill_text(*pieces: Any) -> str:
    return _joined(list(map(_as_text, pieces)))


def _fill_mlir(*pieces: Any) -> Attribute:
    """Pieces alternate between written text and values. A string stays a string in any place."""
    filled, in_string = [], False
    for written, value in zip(pieces[::2], [*pieces[1::2], None]):
        filled.append(written)
        if '"' in written:
            ending = _STRINGS.findall('"' * in_string + written)
            in_string = bool(ending and ending[-1] and not QUOTED.fullmatch(ending[-1]))
        if type(value) is tuple and not in_string and (start := _DENSE_ARRAY.search(written)):
            array = dense_array(parse_type(start[1]), to_attribute(value))
            filled[-1] = written[: start.start()] + array.text.removesuffix(">")
        elif value is not None:
            filled.append(escape(_as_text(value)) if in_string else spell(value))
    text = _joined(filled)
    try:
        attribute = parse_attribute(text)
    except MalformedError as error:
        raise MalformedError(f"{error}, in `{shorten(one_line(text), 80)}`") from None
    # A matched `3` is an i64. Only the rule's own digits still wait for a type.
    is_own = not any(isinstance(hole, Attribute) and not hole.is_plain_number for hole in pieces)
    is_untyped = attribute.kind in ("integer", "float") and _NUMBER.fullmatch(attribute.text)
    return plain_number(attribute.text) if is_own and is_untyped else attribute


def _keyword(word: str) -> Attribute | None:
    return parse_attribute(word) if cursor.WORD.fullmatch(word) else None


def _about_other_parts(known: Term, theory: Theory) -> Iterator[str]:
    """What one known part of a string says about another."""
    subject, part = known.args[0], known.args[1].value
    for builtin in STARTS_WITH, ENDS_WITH, CONTAINS:
        for asked in theory.calls_of(builtin):
            other = asked.args[1].value
            if asked is known or asked.args[0] is not subject or None in (part, other):
                continue
            both_true = theory.use(known).true, theory.use(asked).true
            if builtin in (known.builtin, CONTAINS) and builtin.evaluate(part, other):
                yield implies(*both_true)
            elif builtin is known.builtin is not CONTAINS and not builtin.evaluate(other, part):
                yield neg(both(*both_true))


def _part_test(name: str, evaluate: Callable[[str, str], bool]) -> Builtin:
    return Builtin(
        name,
        [STR, STR],
        BOOL,
        evaluate,
        reach=Reach.ARGUMENTS,
        model=PARTIAL,
        relates=_about_other_parts,
    )


STARTS_WITH = _part_test("starts_with", str.startswith)
ENDS_WITH = _part_test("ends_with", str.endswith)
CONTAINS = _part_test("contains", str.__contains__)
LOWER = Builtin("lower", [STR], STR, str.lower, reach=Reach.ARGUMENTS, model=TOTAL)
UPPER = Builtin("upper", [STR], STR, str.upper, reach=Reach.ARGUMENTS, model=TOTAL)
SPLIT = Builtin(
    "split",
    [STR, STR],
    STRS,
    lambda text, mark: tuple(text.split(mark)) if mark else None,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
)
LENGTH = Builtin(
    "length",
    [STR],
    INT,
    len,
    reach=Reach.ARGUMENTS,
    model=TOTAL,
    implies=not_negative,
    wording=Wording("len"),
)
KEYWORD = Builtin("keyword", [STR], ATTR, _keyword, reach=Reach.ARGUMENTS, model=PARTIAL)
TEXT = Builtin(
    "text",
    [ANY],
    STR,
    for_exact_numbers(_fill_text),
    reach=Reach.ARGUMENTS,
    model=uninterpreted(absent=never, by_value=False),
    wording=UNSPELT,
    variadic=True,
)
MLIR = Builtin(
    "mlir",
    [ANY],
    ATTR,
    for_exact_numbers(_fill_mlir),
    reach=Reach.ARGUMENTS,
    model=uninterpreted(absent=never, by_value=False),
    wording=UNSPELT,
    variadic=True,
    ignores_shapes=True,
)
