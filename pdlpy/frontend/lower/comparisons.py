"""Prepares the sides of a comparison, and finds those whose sorts or kinds never let it be true.

Most such comparisons are errors already. These are the ones that `build` accepts.
"""

from collections.abc import Sequence

from pdlpy.dialects.attribute_kinds import ANY_KIND, AttributeKind, Cases, Prefixed
from pdlpy.frontend.lower.scope import Scope
from pdlpy.ir.attributes import number_of, string_of
from pdlpy.ir.literals.parameters import FLAG_SETS
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.rules import arithmetic, build, numbers
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.printer import converted_from, value_text
from pdlpy.rules.sorts import (
    ANY,
    ATTR,
    BOOL,
    FLOAT,
    INT,
    NOTHING,
    NUMBER,
    OP,
    ROUNDED,
    STR,
    TYPE,
    VALUE,
    Sort,
)
from pdlpy.rules.terms import literal, make_term
from pdlpy.source import suggestion

_ALIKE = {INT, FLOAT, ROUNDED, NUMBER, BOOL}, {OP, VALUE}


def as_held(constant: Term, attribute: Term, scope: Scope) -> Term:
    """A constant that is compared with an op's attribute, spelt as that op would hold it."""
    is_comparable = constant.is_literal and constant.sort is ATTR and constant.value is not None
    if not (is_comparable and attribute.builtin is fn.ATTR_OF and attribute.args[1].constant):
        return constant
    op, key = attribute.args
    return literal(scope.definition(op).kind_of(key.value).usual(constant.value))


def with_a_number(left: Term, right: Term) -> tuple[Term, Term]:
    """An ordering needs numbers. This pairs the side that is an attribute with one."""
    return left if left.sort is ATTR else right, literal(0)


def ordered(left: Term, operator: str, right: Term) -> Term:
    """Floats compare with integers exactly, but only integers know the bounds of a size."""
    sides = left, right
    has_size = any(side.sort in (INT, NUMBER) and not side.constant for side in sides)
    if any(map(arithmetic.is_float, sides)) or not (has_size or left.sort is right.sort is INT):
        return _ordered_as(FLOAT, left, operator, right)
    on_integers = _ordered_as(INT, left, operator, right)
    if not any(map(numbers.is_open, sides)):
        return on_integers
    return numbers.by_kind(sides, on_integers, _ordered_as(FLOAT, left, operator, right), BOOL)


def _ordered_as(sort: Sort, left: Term, operator: str, right: Term) -> Term:
    low, high = (
        build.convert(side, INT) if sort is INT else build.as_float(side) for side in (left, right)
    )
    if ">" in operator:
        low, high = high, low
    if "=" in operator:
        return make_term(fn.LE if sort is INT else fn.FLOAT_LE, low, high)
    return make_term(fn.LT if sort is INT else fn.FLOAT_LT, low, high)


def why_never_equal(first: Term, second: Term, scope: Scope) -> str | None:
    return _why(first, second, scope) or _why(second, first, scope)


def why_never_among(value: Term, items: Term, scope: Scope) -> str | None:
    if items.builtin is fn.LIST_OF:
        reasons = (why_never_equal(value, item, scope) for item in items.args)
        return next(filter(None, reasons), None)
    kind = _kind(items, scope)
    if (
        value.constant
        and value.sort is STR
        and (flags := _flags(kind))
        and value.value not in flags
    ):
        return f"the flags are {', '.join(flags)}"
    if kind.is_text:
        return f"the attribute is {kind.description}, not a list"
    sorts = _item_sorts(items) if items.sort.item else {ANY}
    if not any(_may_equal(value.sort, sort) for sort in sorts):
        return f"the list cannot hold {value.sort.description}"
    return None


def _why(first: Term, other: Term, scope: Scope) -> str | None:
    if first.sort.item and other.sort.item and first.builtin is fn.LIST_OF:
        sorts = _item_sorts(other)
        odd = (
            item for item in first.args if not any(_may_equal(item.sort, sort) for sort in sorts)
        )
        item = next(odd, None)
        return f"the other list cannot hold {item.sort.description}" if item else None
    if first.builtin is fn.AS_ATTR and not _may_equal(first.args[0].sort, other.sort):
        return f"the attribute is made of {first.args[0].sort.description}"
    if first.sort is ATTR and first.constant and first.value is not None:
        number = number_of(first.value)
        if other.sort in (INT, FLOAT) and number is None:
            return f"{first.value} is not a number"
        if other.sort is BOOL and str(first.value.type) != "i1":
            return f"{first.value} is neither true nor false"
    if first.builtin and first.builtin.words and other.constant and other.sort is STR:
        return _why_no_word(other.value, first.builtin.words, str(first.builtin))
    if first.builtin is fn.DTYPE and other.constant and other.sort is TYPE:
        is_shaped = other.value and other.value.container not in (None, "vector")
        return f"a dtype is never a {other.value.container}" if is_shaped else None
    return _why_not_of_kind(_kind(converted_from(first), scope), first, other)


def _why_not_of_kind(kind: AttributeKind, first: Term, other: Term) -> str | None:
    if kind is ANY_KIND:
        return None
    is_wrong = {STR: kind.is_text is False, TYPE: True}.get(other.sort, False)
    if other.sort in (INT, FLOAT, ROUNDED, NUMBER, BOOL):
        is_wrong = kind.is_number is False
    elif other.sort is ATTR and first.sort is ATTR and other.constant and other.value:
        is_wrong = not kind.accepts(parse_attribute(kind.respell(other.value.text)))
    if is_wrong:
        wanted = value_text(other.value) if other.is_literal else other.sort.description
        return f"the attribute is {kind.description}, never {wanted}"
    if other.sort is not STR or not other.constant or other.value is None:
        return None
    if isinstance(kind, Cases):
        return _why_no_word(other.value, tuple(kind.numbers), "the attribute")
    if isinstance(kind, Prefixed) and kind.cases and not kind.many:
        return _why_no_word(other.value, kind.cases, "the attribute")
    if isinstance(kind, Prefixed) and (flags := _flags(kind)):
        written = other.value.replace(",", " ").split()
        if stray := [word for word in written if word not in (*flags, "none")]:
            return _why_no_word(stray[0], flags, "a flag")
        usual = string_of(parse_attribute(kind.spell(", ".join(written))))
        return None if usual == other.value else f'these flags read as "{usual}"'
    return None


def _why_no_word(word: str | None, words: Sequence[str], subject: str) -> str | None:
    if word is None or word in words:
        return None
    return f'{subject} is one of {", ".join(words)}, never "{word}"{suggestion(word, words)}'


def _kind(attribute: Term, scope: Scope) -> AttributeKind:
    """The kind that the definition of a matched op gives one of its attributes."""
    if attribute.builtin is fn.OR_ELSE:
        return ANY_KIND  # its default can be of any kind
    if attribute.builtin is not fn.ATTR_OF or not attribute.args[1].constant:
        return ANY_KIND
    op, key = attribute.args
    return scope.definition(op).kind_of(key.value)


def cases_of(kind: AttributeKind) -> tuple[str, ...]:
    """The words that such an attribute can be, as far as they are known."""
    if isinstance(kind, Cases):
        return tuple(kind.numbers)
    if not isinstance(kind, Prefixed):
        return ()
    return (*_flags(kind), "none") if is_a_set_of_flags(kind) else tuple(kind.cases)


def is_a_set_of_flags(kind: AttributeKind) -> bool:
    return bool(_flags(kind))


def _flags(kind: AttributeKind) -> tuple[str, ...]:
    names = FLAG_SETS.get(kind.prefix[1:]) if isinstance(kind, Prefixed) else None
    return (*names.flags, *filter(None, [names.everything])) if names else ()


def _item_sorts(items: Term) -> set[Sort]:
    if items.builtin is fn.LIST_OF:
        return {item.sort for item in items.args} or {ANY}
    if items.builtin is fn.JOIN:
        inner = (_item_sorts(part) if part.sort.item else {part.sort} for part in items.args)
        return {sort for sorts in inner for sort in sorts}
    return {items.sort.item or ANY}


def _may_equal(first: Sort, second: Sort) -> bool:
    both = {first, second}
    if both & {ANY, NOTHING, ATTR} or any(both <= alike for alike in _ALIKE):
        return True
    if first.item and second.item:
        return _may_equal(first.item, second.item)
    return first is second or (STR in both and any(sort.parse for sort in both))
