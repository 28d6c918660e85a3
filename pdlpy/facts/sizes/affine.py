"""Evaluates an affine map on sums of unknowns."""

import re
from collections.abc import Sequence

from pdlpy import limits
from pdlpy.facts.sizes import linear
from pdlpy.facts.sizes.linear import Sum
from pdlpy.ir.literals.cursor import WORD, Cursor, MalformedError, integer

_DIGITS = re.compile(r"0x[0-9a-fA-F]+|\d+")
_MAP_NAME = re.compile(r"[^\W\d][\w$]*")
_SUMS = {"+": linear.add, "-": linear.subtract}
_PRODUCTS = {
    "*": linear.multiply,
    "floordiv": linear.floor_divide,
    "ceildiv": linear.ceil_divide,
    "mod": linear.modulo,
}


def apply_map(text: str, operands: Sequence[Sum]) -> list[Sum]:
    """The results of an `affine_map<...>`, or none if it cannot be read."""
    cursor = Cursor(text)

    def factor() -> Sum:
        negative = False
        while cursor.accept("-"):
            negative = not negative
        if cursor.accept("("):
            value = total()
            cursor.expect(")")
        elif digits := cursor.take(_DIGITS):
            value = linear.constant(integer(digits))
        elif (name := cursor.take(_MAP_NAME)) in values:
            value = values[name]
        else:
            raise cursor.fail("a dimension")
        return linear.negate(value) if negative else value

    def product() -> Sum:
        value = factor()
        while operator := next((word for word in _PRODUCTS if cursor.accept(word)), None):
            value = _PRODUCTS[operator](value, factor())
        return value

    def total() -> Sum:
        value = product()
        while sign := next((mark for mark in _SUMS if cursor.accept(mark)), None):
            value = _SUMS[sign](value, product())
        return value

    try:
        cursor.expect("affine_map")
        cursor.expect("<")
        names = WORD.findall(cursor.brackets() + (cursor.brackets() if cursor.at("[") else ""))
        cursor.expect("->")
        if len(names) != len(operands) or text.count("(") > limits.ATTRIBUTE_DEPTH:
            return []
        values = dict(zip(names, operands))
        return cursor.separated("(", total)
    except MalformedError:
        return []
