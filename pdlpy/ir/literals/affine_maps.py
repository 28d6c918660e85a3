"""The one parser of affine maps and affine sets."""

import re
from collections.abc import Hashable
from functools import cached_property

from pdlpy import limits
from pdlpy.ir.affine import AffineMap, Expression, Input, Operator, combine, depth_of
from pdlpy.ir.attributes import Attribute, Contents, contents_of
from pdlpy.ir.literals.cursor import WORD, Cursor, MalformedError, integer

_DIGITS = re.compile(r"0x[0-9a-fA-F]+|\d+")
_PRODUCTS = Operator.MULTIPLY, Operator.FLOOR_DIVIDE, Operator.CEIL_DIVIDE, Operator.MODULO


class AffineContents(Contents):
    """An `affine_map<...>` or `affine_set<...>`. One that cannot be read is compared as text."""

    @cached_property
    def canonical(self) -> Hashable:
        try:
            return _AffineParser(self.text).whole()
        except MalformedError:
            return self.squeezed


def affine_map_of(attribute: Attribute | None) -> AffineMap | None:
    contents = contents_of(attribute) if attribute else None
    if isinstance(contents, AffineContents) and isinstance(contents.canonical, AffineMap):
        return contents.canonical
    return None


class _AffineParser:
    def __init__(self, text: str) -> None:
        self.cursor = Cursor(text)
        self.inputs: dict[str, Input] = {}

    def whole(self) -> Hashable:
        cursor = self.cursor
        cursor.need(WORD, "affine_map")
        cursor.expect("<")
        dimensions = self.declare("(", is_symbol=False)
        symbols = self.declare("[", is_symbol=True) if cursor.at("[") else 0
        if cursor.accept(":"):
            return "set", dimensions, symbols, tuple(cursor.separated("(", self.constraint))
        cursor.expect("->")
        return AffineMap(dimensions, symbols, tuple(cursor.separated("(", self.total)))

    def declare(self, bracket: str, is_symbol: bool) -> int:
        names = self.cursor.separated(bracket, lambda: self.cursor.need(WORD, "a name"))
        for position, name in enumerate(names):
            self.inputs[name] = Input(is_symbol, position)
        return len(names)

    def constraint(self) -> tuple[Expression, bool]:
        """An expression that is at least zero, and whether it is exactly zero."""
        left = self.total()
        for mark in "==", ">=", "<=":
            if self.cursor.accept(mark):
                right = self.total()
                larger, smaller = (right, left) if mark == "<=" else (left, right)
                return _combined(Operator.ADD, larger, _negated(smaller)), mark == "=="
        raise self.cursor.fail("a comparison")

    def total(self) -> Expression:
        value = self.product()
        while self.cursor.at(("+", "-")):
            subtracts = self.cursor.at("-")
            self.cursor.move(self.cursor.pos + 1)
            summand = self.product()
            value = _combined(Operator.ADD, value, _negated(summand) if subtracts else summand)
        return value

    def product(self) -> Expression:
        value = self.factor()
        while operator := next(
            (product for product in _PRODUCTS if self.cursor.accept(product.value)), None
        ):
            value = _combined(operator, value, self.factor())
        return value

    def factor(self) -> Expression:
        cursor, negative = self.cursor, False
        while cursor.accept("-"):
            negative = not negative
        if cursor.accept("("):
            value = self.total()
            cursor.expect(")")
        elif digits := cursor.take(_DIGITS):
            value = integer(digits)
        elif (name := cursor.take(WORD)) in self.inputs:
            value = self.inputs[name]
        else:
            raise cursor.fail("a dimension")
        return _negated(value) if negative else value


def _negated(value: Expression) -> Expression:
    return _combined(Operator.MULTIPLY, value, -1)


def _combined(operator: Operator, left: Expression, right: Expression) -> Expression:
    value = combine(operator, left, right)
    if depth_of(value) > limits.AFFINE_DEPTH:
        raise MalformedError("this expression is too long")
    return value
